//! Reading one memo, and claiming it for a change.

use std::sync::{Arc, Mutex};

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Next, Tools};

use super::{comments, lock, me, memo_name};
use crate::{
    Options,
    api::{self, *},
    versions,
};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(get);
}

/// The memo of this name, bare or full.
pub async fn read_memo(cx: &Context, memo: &str) -> Result<Memo, Error> {
    api::memo_get_memo(cx, MemoGetMemoInput { memo: memo.to_owned() }).await
}

/// A memo read under its lock, which the next guard takes in place of reading it again.
#[derive(Clone)]
struct JustRead(Arc<Mutex<Option<Memo>>>);

/// Locks a memo and reads it. Make the change through the context that is returned.
pub async fn read_for_change(cx: &Context, memo: &str) -> Result<(Context, Memo), Error> {
    // Asked first, to keep the time between the read and the write short.
    me(cx).await?;
    let cx = lock(cx, memo).await?;
    let memo = read_memo(&cx, memo).await?;
    Ok((cx.with(JustRead(Arc::new(Mutex::new(Some(memo.clone()))))), memo))
}

/// Whether the operator lets an admin change what other people wrote.
pub(super) fn edits_others(cx: &Context) -> bool {
    cx.get::<Options>().is_some_and(|options| options.edit_others)
}

/// Locks a memo and reads it, if the caller may change it.
///
/// The memo is `None` if the caller cannot read it, such as their comment on a private memo.
pub(super) async fn claim(cx: &Context, memo: &str) -> Result<(Context, Option<Memo>), Error> {
    let name = memo_name(memo)?;
    let edits_others = edits_others(cx);
    let me = me(cx).await?;
    let cx = lock(cx, &name).await?;
    let just_read = cx.get().and_then(|JustRead(slot)| slot.lock().ok()?.take());
    let read = match just_read.filter(|memo| memo.name == name) {
        Some(memo) => Ok(memo),
        None => read_memo(&cx, &name).await,
    };
    let owner = match read {
        Ok(memo) if edits_others || memo.creator == me.name => return Ok((cx, Some(memo))),
        Ok(memo) => memo.creator,
        Err(error) if error.status() != Some(StatusCode::FORBIDDEN) => return Err(error),
        // Memos lets no one but an admin change another's memo, so it can decide.
        Err(_) if edits_others || me.role == Some(Role::User) => return Ok((cx, None)),
        Err(_) => "another person".to_owned(),
    };
    Err(Error::refused(format!(
        "{name} belongs to {owner}, so it was not changed. You can comment on it or react to it. \
         The operator can let an admin change other people's memos with --edit-others."
    )))
}

/// A memo as it is returned on its own.
pub(super) async fn alone(cx: &Context, mut memo: Memo) -> Memo {
    comments::drop_parent_link(&mut memo);
    memo.url = versions::memo_url(cx, &memo.name).await;
    memo
}

async fn get(
    cx: Context,
    input: MemoGetMemoInput,
    next: Next<MemoGetMemoInput>,
) -> Result<Memo, Error> {
    let memo = next.run(&cx, input).await?;
    Ok(alone(&cx, memo).await)
}
