//! What a memo looks like in a result, and which of its parts may give way to the budget.

use memos_mcp_tools::{Context, Cut, Extra, json_size};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    api::{Memo, RelationType},
    client::{self, Rows},
};

const NOTICE: &str = "notice";
/// A memo's list of files, relations or reactions is given as a count past this length.
const LONGEST_LIST: usize = 20;

/// Adds a sentence to what an output says beside its data, for a model or a typed caller.
pub fn add_notice(extra: &mut Extra, sentence: &str) {
    let notice = notice_of(extra).map_or(sentence.to_owned(), |said| format!("{said} {sentence}"));
    extra.insert(NOTICE.to_owned(), notice.into());
}

pub fn notice_of(extra: &Extra) -> Option<String> {
    Some(extra.get(NOTICE)?.as_str()?.to_owned())
}

/// The first `size` rows and the token for the rest. `place` is where the result has them.
pub(super) fn page<T: DeserializeOwned + 'static>(
    cx: &Context,
    place: &'static str,
    rows: Rows<T>,
    size: usize,
) -> (Vec<T>, String) {
    let Rows { mut items, token_at, token_after } = rows;
    let token = items.get(size).map(&token_at).or(token_after).unwrap_or_default();
    items.truncate(size);
    cx.may_cut(Cut::page(place, "nextPageToken", move |_, item| {
        T::deserialize(item).map(|item| token_at(&item)).unwrap_or_default()
    }));
    (items, token)
}

/// Gives counts in place of a memo's long lists, which have tools that page them. A list or a
/// count that is among the `named` fields is always given.
pub(super) fn count_long_lists(cx: &Context, memo: &mut Memo, named: &[String]) {
    let names = |field: &str| named.iter().any(|path| path.split('.').next() == Some(field));
    let budget = |list: &str| cx.max_result_bytes().filter(|_| !names(list));
    if is_long(&memo.relations, budget("relations")) {
        // `commentCount` stands for these.
        memo.relations.retain(|link| link.r#type != Some(RelationType::Comment));
    }
    memo.relation_count = count(&mut memo.relations, budget("relations"), names("relationCount"));
    memo.attachment_count =
        count(&mut memo.attachments, budget("attachments"), names("attachmentCount"));
    memo.reaction_count = count(&mut memo.reactions, budget("reactions"), names("reactionCount"));
}

fn is_long(items: &[impl Serialize], budget: Option<usize>) -> bool {
    let is_long = |budget| items.len() > LONGEST_LIST || json_size(items) > budget / 4;
    !items.is_empty() && budget.is_some_and(is_long)
}

fn count(items: &mut Vec<impl Serialize>, budget: Option<usize>, is_named: bool) -> i64 {
    let count = items.len().try_into().unwrap_or(i64::MAX);
    if is_long(items, budget) {
        items.clear();
    } else if !is_named {
        return 0;
    }
    count
}

/// Lets a write's result lose its texts, since the call did not ask for them. With no history,
/// the text at `previous` is the only copy, and stays.
pub fn may_lose_texts(cx: &Context, present: Option<&'static str>, previous: &'static str) {
    let previous = super::record::is_recording(cx).then_some(previous);
    present.into_iter().chain(previous).for_each(|place| cx.may_cut(Cut::field(place)));
}

/// A memo as an operation returns it on its own.
pub(super) async fn single(cx: &Context, mut memo: Memo) -> Memo {
    memo.url = client::memo_url(cx, &memo.name).await;
    count_long_lists(cx, &mut memo, &cx.named_fields());
    memo
}

/// A memo as a write returns it.
pub(super) async fn written(cx: &Context, memo: Memo) -> Memo {
    may_lose_texts(cx, Some("/content"), "/previousContent");
    single(cx, memo).await
}
