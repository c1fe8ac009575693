//! Keeping comments, replies and their files within the audience of the memo that they are under.
//!
//! Memos stores a visibility on each comment, and no version keeps all of them in step.

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
};

use futures_util::{StreamExt, stream};
use http::StatusCode;
use memos_mcp_tools::{Context, Error};

use super::{Audience, Step, gate::SHOWS_NOTHING, locks::lock_memo, record};
use crate::{
    Options,
    api::{Memo, MemoUpdateMemoBody, MemoUpdateMemoInput, Visibility},
    client::{self, CommentVisibility},
};

/// Far deeper than people reply, and an end to a thread that loops.
pub(super) const MAX_DEPTH: usize = 64;
const WRITES_AT_ONCE: usize = 4;

/// What a memo is a comment on, and so on upwards, each under its lock. The top one comes first.
pub(super) async fn ancestors(cx: &Context, memo: &Memo) -> Result<(Context, Vec<Memo>), Error> {
    let (mut cx, mut parent, mut ancestors) = (cx.clone(), memo.parent.clone(), Vec::new());
    while !parent.is_empty() && ancestors.len() < MAX_DEPTH {
        cx = lock_memo(&cx, &parent).await?;
        let ancestor = client::memo(&cx, &parent).await?;
        parent.clone_from(&ancestor.parent);
        ancestors.insert(0, ancestor);
    }
    Ok((cx, ancestors))
}

/// The position and the audience of the least public of a chain of memos.
pub(super) fn narrowest(chain: &[Memo]) -> Option<(usize, Audience)> {
    let audiences = chain.iter().map(Audience::of).enumerate();
    audiences.reduce(|least, next| if least.1.is_within(&next.1) { least } else { next })
}

/// The audience of what is added to a memo, and a context in which it cannot change. A comment
/// that Memos has left wider than its memo is narrowed first, since a reply or a file would take
/// after it.
pub(super) async fn prepare_to_add(
    cx: &Context,
    memo: &Memo,
) -> Result<(Context, Audience), Error> {
    let (cx, mut chain) = ancestors(cx, memo).await?;
    chain.push(memo.clone());
    let (position, audience) = narrowest(&chain).unwrap_or_else(|| (0, Audience::of(memo)));
    if !Audience::of(memo).is_within(&audience)
        && narrow(&cx, &chain[position + 1..], &audience).await?.contains(&memo.name)
    {
        return Err(wider_than_its_memo(&memo.name));
    }
    Ok((cx, audience))
}

pub(super) fn wider_than_its_memo(comment: &str) -> Error {
    Error::refused(format!(
        "Nothing was added: {comment} has a wider audience than the memo that it is under, and \
         what is added to it would too. Use that memo instead."
    ))
}

/// Narrows the comments that are wider than `audience`, and names those that are not the caller's
/// to change. Each comment comes after the one that it answers.
pub(super) async fn narrow(
    cx: &Context,
    comments: &[Memo],
    audience: &Audience,
) -> Result<Vec<String>, Error> {
    let rule = client::release(cx).await?.comment_visibility();
    let is_wider = |comment: &Memo| !Audience::of(comment).is_within(audience);
    // Where a comment's stored visibility is handed down, its replies show what that is.
    let mut stored: HashMap<&str, &Memo> = HashMap::new();
    if rule == CommentVisibility::HandedDown {
        stored.extend(comments.iter().filter(|reply| is_wider(reply)).map(|it| (&*it.parent, it)));
    }
    let due: Vec<&Memo> =
        comments.iter().filter(|one| is_wider(one) || stored.contains_key(&*one.name)).collect();

    let mut unchanged: HashSet<&str> = HashSet::new();
    let (mut done, failure) = (0, &OnceLock::<Error>::new());
    for level in levels(&due) {
        let mut writes = Vec::new();
        for comment in level {
            // Writing to such a reply would only copy its parent's wider value.
            let is_stuck = rule != CommentVisibility::Own && unchanged.contains(&*comment.parent);
            let was = stored.get(&*comment.name).map_or(&comment.visibility, |it| &it.visibility);
            writes.push(async move {
                let before = Memo { visibility: was.clone(), ..comment.clone() };
                let is_set = match failure.get() {
                    Some(_) => None,
                    None if is_stuck => Some(Ok(false)),
                    None => Some(set_audience(cx, &before, audience).await),
                };
                (comment, is_set)
            });
        }
        let mut writes = stream::iter(writes).buffer_unordered(WRITES_AT_ONCE);
        while let Some((comment, is_set)) = writes.next().await {
            match is_set {
                None => continue,
                Some(Ok(true)) => {}
                Some(Ok(false)) => drop(unchanged.insert(&comment.name)),
                // The writes in flight are finished, and no other is begun.
                Some(Err(error)) => {
                    failure.get_or_init(|| error);
                    continue;
                }
            }
            done += 1;
            cx.progress(0, 0).await;
        }
        if let Some(error) = failure.get().cloned() {
            return Err(error.advise(format!("{} comments are still to do.", due.len() - done)));
        }
    }
    let still_wider = due.into_iter().filter(|one| is_wider(one) && unchanged.contains(&*one.name));
    Ok(still_wider.map(|comment| comment.name.clone()).collect())
}

/// Some versions report a comment's parent's audience, and go by a stored one when they show its
/// start or its reactions. This makes the stored one what is reported.
pub(super) async fn store_reported_audience(cx: &Context, memo: &Memo) -> Result<(), Error> {
    if !memo.parent.is_empty()
        && memo.visibility != Some(Visibility::Public)
        && client::release(cx).await?.comment_visibility() == CommentVisibility::HandedDown
    {
        set_audience(cx, memo, &Audience::of(memo)).await?;
    }
    Ok(())
}

/// Splits comments into runs in which none answers another.
fn levels<'a>(comments: &[&'a Memo]) -> Vec<Vec<&'a Memo>> {
    let mut depths: HashMap<&str, usize> = HashMap::new();
    let mut levels: Vec<Vec<&Memo>> = Vec::new();
    for &comment in comments {
        let depth = depths.get(&*comment.parent).map_or(0, |depth| depth + 1);
        depths.insert(&comment.name, depth);
        match levels.get_mut(depth) {
            Some(level) => level.push(comment),
            None => levels.push(vec![comment]),
        }
    }
    levels
}

/// Writes an audience to one comment. Returns whether the comment is now within it.
pub(super) async fn set_audience(
    cx: &Context,
    comment: &Memo,
    audience: &Audience,
) -> Result<bool, Error> {
    if comment.creator != client::me(cx).await?.name && !Options::of(cx).edit_others {
        return Ok(false);
    }
    client::pace(cx).await?;
    let mut after = Memo { visibility: Some(audience.visibility.clone()), ..comment.clone() };
    let mut body =
        MemoUpdateMemoBody { visibility: after.visibility.clone(), ..Default::default() };
    if audience.visibility == Visibility::Space {
        after.space.clone_from(&audience.space);
        body.space = audience.space.clone().into();
    }
    let input = MemoUpdateMemoInput { memo: comment.name.clone(), body, ..Default::default() };
    let steps = Vec::from_iter((after != *comment).then(|| Step::update(comment, &after)));
    match record::write(cx, SHOWS_NOTHING, steps, client::send(cx, &input)).await {
        Ok(now) => Ok(Audience::of(&now).is_within(audience)),
        Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(true),
        Err(error) if error.status() == Some(StatusCode::FORBIDDEN) => Ok(false),
        Err(error) => Err(error),
    }
}
