//! Keeping a result within the budget. Only the text that a call asked for may pass it.

use memos_mcp_tools::{CUT_NOTICE, Context, Extra, NOTICE_KEY, Operation};
use serde::Serialize;

use super::{Field, call::is_for_model, note_shown};
use crate::{
    api::{Memo, RelationType},
    client::{self, Rows},
};

/// A memo's list of files, relations or reactions is given as a count past this length.
const LONGEST_LIST: usize = 20;

/// Adds a sentence to what a result says beside its data.
pub fn add_notice(extra: &mut Extra, sentence: &str) {
    let notice = notice_of(extra).map_or(sentence.to_owned(), |said| format!("{said} {sentence}"));
    extra.insert(NOTICE_KEY.to_owned(), notice.into());
}

pub fn notice_of(extra: &Extra) -> Option<String> {
    Some(extra.get(NOTICE_KEY)?.as_str()?.to_owned())
}

/// A page that fits the budget, the token for the rest, and the notice if the budget cut it.
pub(super) fn cut<T: Serialize>(
    cx: &Context,
    rows: Rows<T>,
    size: usize,
    fields: &[String],
) -> (Vec<T>, String, Extra) {
    let page = &rows.items[..size.min(rows.items.len())];
    let fitting = cx.fit(page, fields);
    let mut extra = Extra::default();
    if fitting < page.len() {
        add_notice(&mut extra, CUT_NOTICE);
    }
    let (items, token) = rows.into_page(fitting);
    (items, token, extra)
}

/// Cuts a list that has no pages down to the budget, and returns the notice if it did.
pub fn keep_what_fits(
    cx: &Context,
    items: &mut Vec<impl Serialize>,
    advice: &str,
) -> Option<String> {
    let left_out = items.drain(cx.fit(items, &[])..).count();
    (left_out > 0)
        .then(|| format!("Cut to fit the size limit: {left_out} more are left out. {advice}"))
}

/// Gives counts in place of a memo's long lists, which have tools that page them.
pub(super) fn count_long_lists(cx: &Context, memo: &mut Memo) {
    let Some(budget) = cx.max_result_bytes() else { return };
    if is_long(&memo.relations, budget) {
        // `commentCount` stands for these.
        memo.relations.retain(|link| link.r#type != Some(RelationType::Comment));
    }
    memo.relation_count = count_if_long(&mut memo.relations, budget);
    memo.attachment_count = count_if_long(&mut memo.attachments, budget);
    memo.reaction_count = count_if_long(&mut memo.reactions, budget);
}

fn is_long(items: &[impl Serialize], budget: usize) -> bool {
    items.len() > LONGEST_LIST || (!items.is_empty() && bytes(&items) > budget / 4)
}

fn count_if_long(items: &mut Vec<impl Serialize>, budget: usize) -> i64 {
    if !is_long(items, budget) {
        return 0;
    }
    std::mem::take(items).len().try_into().unwrap_or(i64::MAX)
}

pub(super) fn bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// Notes what a model is shown of a memo. With a `selection`, that is only the fields named.
pub(super) fn note_result(cx: &Context, memo: &Memo, selection: &[String]) {
    let mut fields = Field::ALL.to_vec();
    fields.retain(|field| selection.is_empty() || selection.iter().any(|name| name == field.key()));
    if memo.relation_count > 0 {
        fields.retain(|field| *field != Field::References);
    }
    note_shown(cx, memo, &fields);
}

/// Leaves the texts out of a write's reply if they do not fit, since the call did not ask for
/// them. Returns whether `content` is still there.
pub fn fit_reply(cx: &Context, memo: &mut Memo) -> bool {
    let is_over = |memo: &Memo| cx.max_result_bytes().is_some_and(|budget| bytes(memo) > budget);
    if !is_over(memo) {
        return true;
    }
    memo.content.clear();
    add_notice(&mut memo.extra, "Its text is left out to fit the size limit.");
    // With no history, this is the only copy.
    if is_over(memo) && super::record::is_recording(cx) {
        memo.previous_content.clear();
    }
    false
}

/// A memo as the operation `I` returns it on its own.
pub(super) async fn single<I: Operation>(cx: &Context, mut memo: Memo) -> Memo {
    memo.url = client::memo_url(cx, &memo.name).await;
    if is_for_model::<I>(cx) {
        count_long_lists(cx, &mut memo);
        if I::INFO.hints.read_only || fit_reply(cx, &mut memo) {
            note_result(cx, &memo, &[]);
        }
    }
    memo
}
