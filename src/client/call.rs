//! What is asked once in a call, such as who the caller is.
//!
//! Memos treats a wrong or expired token as none, and answers with what the public may see.

use std::{collections::HashSet, sync::Arc};

use http::StatusCode;
use memos_mcp_tools::{Context, Error};
use tokio::sync::OnceCell;

use super::{hidden::Findings, send};
use crate::{
    Options,
    api::{AuthGetCurrentUserInput, User},
};

#[derive(Default)]
pub(super) struct CallMemory {
    me: OnceCell<Arc<User>>,
    pub hidden: Findings,
    /// The memos and comments under which the caller has archived a comment.
    pub over_archived: OnceCell<HashSet<String>>,
}

/// The context for a new call.
pub fn begin_call(cx: &Context) -> Context {
    cx.with(Arc::new(CallMemory::default()))
}

/// Outside a call, nothing is remembered.
pub(super) fn call_memory(cx: &Context) -> Arc<CallMemory> {
    cx.get::<Arc<CallMemory>>().cloned().unwrap_or_default()
}

/// The caller. A wrong token, or none, is an error.
pub async fn me(cx: &Context) -> Result<Arc<User>, Error> {
    call_memory(cx).me.get_or_try_init(|| ask(cx)).await.cloned()
}

async fn ask(cx: &Context) -> Result<Arc<User>, Error> {
    let reply = send(cx, &AuthGetCurrentUserInput::default()).await?;
    let nobody =
        || Error::from_status(StatusCode::UNAUTHORIZED, "Memos knows no user by this token");
    reply.user.map(Arc::new).ok_or_else(nobody)
}

/// Fails unless the caller has a good token, or means to read only what is public.
pub async fn check_token(cx: &Context) -> Result<(), Error> {
    let may_have_none = !cx.is_local() || Options::of(cx).anonymous;
    if !(may_have_none && cx.credentials().is_empty()) {
        me(cx).await?;
    }
    Ok(())
}

/// Whether Memos knows no user for this caller.
pub async fn is_anonymous(cx: &Context) -> bool {
    // An embedder's middleware may sign in a caller who has no credentials.
    cx.credentials().is_empty() && me(cx).await.is_err()
}
