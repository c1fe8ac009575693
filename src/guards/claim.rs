//! Locking a memo and reading it, in order to change it.

use std::{
    future::Future,
    sync::{Arc, Mutex},
};

use http::StatusCode;
use memos_mcp_tools::{Context, Error};

use super::{call::in_a_call, locks::lock_memo};
use crate::{
    Options,
    api::{self, Memo, MemoGetMemoInput, Role},
    client::{self, unpoisoned},
};

/// Memos reports a clash only if another write falls within its own handling of ours.
const TRIES: usize = 8;

/// The memo of this name, bare or full, through every wrapper.
pub async fn read_memo(cx: &Context, memo: &str) -> Result<Memo, Error> {
    api::memo_get_memo(cx, MemoGetMemoInput { memo: memo.to_owned() }).await
}

/// A memo that was read under its lock, which the next guard takes in place of reading it again.
#[derive(Clone)]
struct JustRead {
    name: String,
    memo: Arc<Mutex<Option<Memo>>>,
}

/// Locks a memo and reads it. Make the change through the context that is returned.
pub async fn read_for_change(cx: &Context, memo: &str) -> Result<(Context, Memo), Error> {
    let (cx, name) = (in_a_call(cx.clone()), client::memo_name(memo)?);
    // Done before the memo is read, to keep the time between that read and the write short.
    client::me(&cx).await?;
    let cx = lock_memo(&cx, &name).await?.with(JustRead { name, memo: Arc::default() });
    let memo = read_memo(&cx, memo).await?;
    Ok((cx, memo))
}

/// Keeps what [`read_for_change`] read as Memos gave it, since a wrapper may alter it.
pub(super) fn keep_for_change(cx: &Context, memo: &Memo) {
    if let Some(read) = cx.get::<JustRead>().filter(|read| read.name == memo.name) {
        *unpoisoned(&read.memo) = Some(memo.clone());
    }
}

/// Gives `change` the memo under its lock, and does so again if Memos reports a clash.
pub async fn edit<T, F: Future<Output = Result<T, Error>>>(
    cx: &Context,
    memo: &str,
    change: impl Fn(Context, Memo) -> F,
) -> Result<T, Error> {
    let mut tries = 1;
    loop {
        let (cx, memo) = read_for_change(cx, memo).await?;
        match change(cx, memo).await {
            Err(error) if client::is_clash(&error) && tries < TRIES => tries += 1,
            result => return result,
        }
    }
}

/// A memo that the caller may change, under its lock.
pub(super) struct Claim {
    pub cx: Context,
    /// `None` if the caller cannot read it, such as their comment on a private memo.
    pub memo: Option<Memo>,
    /// Whether the change was worked out from this very state, by way of [`read_for_change`].
    pub is_fresh: bool,
}

pub(super) async fn claim(cx: &Context, memo: &str) -> Result<Claim, Error> {
    let name = client::memo_name(memo)?;
    let me = client::me(cx).await?;
    let cx = lock_memo(cx, &name).await?;
    let just_read = cx.get::<JustRead>().filter(|read| read.name == name);
    let just_read = just_read.and_then(|read| unpoisoned(&read.memo).take());
    let is_fresh = just_read.is_some();
    let read = match just_read {
        Some(memo) => Ok(memo),
        None => client::memo(&cx, &name).await,
    };
    match read {
        Ok(memo) => {
            check_may_change(&cx, &memo).await?;
            Ok(Claim { cx, memo: Some(memo), is_fresh })
        }
        Err(error) if error.status() != Some(StatusCode::FORBIDDEN) => Err(error),
        // Memos lets no one but an admin change another's memo, so it can decide.
        Err(_) if Options::of(&cx).edit_others || me.role == Some(Role::User) => {
            Ok(Claim { cx, memo: None, is_fresh })
        }
        Err(_) => Err(belongs_to(&name, "another person")),
    }
}

/// Refuses another person's memo, unless the operator lets an admin change those.
pub async fn check_may_change(cx: &Context, memo: &Memo) -> Result<(), Error> {
    if Options::of(cx).edit_others || memo.creator == client::me(cx).await?.name {
        return Ok(());
    }
    Err(belongs_to(&memo.name, &memo.creator))
}

fn belongs_to(name: &str, owner: &str) -> Error {
    Error::refused(format!(
        "{name} belongs to {owner}, so it was not changed. You can comment on it or react to it. \
         The operator can let an admin change other people's memos with --edit-others."
    ))
}
