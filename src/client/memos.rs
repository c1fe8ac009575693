//! Reading one memo, whole and in the same form on every version.

use std::collections::HashSet;

use memos_mcp_tools::{Context, Error};

use super::{
    list_comments, list_memos, release, seconds, send, send::not_from_memos, threads::comment_links,
};
use crate::api::{
    Attachment, Memo, MemoGetMemoInput, MemoListMemosInput, MemoRelation, RelationType,
};

/// Up to 0.30, reading one memo's files stops here without a word.
pub(super) const SILENT_FILE_LIMIT: usize = 100;

/// The memo or comment of this name, bare or full.
pub async fn memo(cx: &Context, name: &str) -> Result<Memo, Error> {
    tidy(cx, send(cx, &MemoGetMemoInput { memo: name.to_owned() }).await?).await
}

/// Checks and completes a memo that Memos returned alone.
pub async fn tidy(cx: &Context, mut memo: Memo) -> Result<Memo, Error> {
    if memo.name.is_empty() {
        return Err(not_from_memos());
    }
    count_comments(&mut memo);
    if memo.attachments.len() == SILENT_FILE_LIMIT
        && let Some(files) = Box::pin(listed_files(cx, &memo)).await?
    {
        memo.attachments = files;
    }
    Ok(memo)
}

/// Gives the memo a `commentCount` on the versions that have only links, and drops the link with
/// which some of them repeat a comment's `parent`.
pub(super) fn count_comments(memo: &mut Memo) {
    let Memo { name, relations, .. } = memo;
    relations.retain(|link| {
        link.r#type != Some(RelationType::Comment)
            || link.memo.as_ref().is_none_or(|comment| comment.name != *name)
    });
    let linked = comment_links(memo).count().try_into().unwrap_or(i64::MAX);
    memo.comment_count = memo.comment_count.max(linked);
}

/// A listing has all of a memo's files on every version.
async fn listed_files(cx: &Context, memo: &Memo) -> Result<Option<Vec<Attachment>>, Error> {
    let listed = if memo.parent.is_empty() {
        let created = release(cx).await?.dialect().time(seconds(&memo.create_time));
        let filter = Some(format!("created_ts == {created}"));
        let input = MemoListMemosInput { filter, state: memo.state.clone(), ..Default::default() };
        list_memos(cx, &input, usize::MAX).await?
    } else {
        list_comments(cx, &memo.parent, None, usize::MAX).await?
    };
    let same = listed.items.into_iter().find(|listed| listed.name == memo.name);
    Ok(same.map(|listed| listed.attachments))
}

/// The memos that this one refers to. A memo has all its relations, however many pages they fill.
pub fn references(memo: &Memo) -> Vec<String> {
    other_ends(memo, |source, target| (source == memo.name).then_some(target))
}

/// The memos that refer to this one.
pub fn incoming_references(memo: &Memo) -> Vec<String> {
    other_ends(memo, |source, _| (source != memo.name).then_some(source))
}

fn other_ends<'a>(
    memo: &'a Memo,
    pick: impl Fn(&'a str, &'a str) -> Option<&'a str>,
) -> Vec<String> {
    let end =
        |link: &'a MemoRelation| pick(&link.memo.as_ref()?.name, &link.related_memo.as_ref()?.name);
    let links = memo.relations.iter().filter(|link| link.r#type != Some(RelationType::Comment));
    let mut seen = HashSet::new();
    links.filter_map(end).filter(|name| seen.insert(*name)).map(str::to_owned).collect()
}
