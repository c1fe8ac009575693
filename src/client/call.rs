//! Who the caller is, asked once in a call.
//!
//! Memos treats a wrong or expired token as none, and answers with what the public may see.

use std::sync::Arc;

use http::StatusCode;
use memos_mcp_tools::{Context, Error};
use tokio::sync::OnceCell;

use super::send;
use crate::{
    Options,
    api::{AuthGetCurrentUserInput, User},
};

#[derive(Clone, Default)]
struct Identity(Arc<OnceCell<Arc<User>>>);

/// A context that asks Memos who the caller is at most once.
pub fn begin_call(cx: &Context) -> Context {
    cx.with(Identity::default())
}

/// The caller. A wrong token, or none, is an error.
pub async fn me(cx: &Context) -> Result<Arc<User>, Error> {
    match cx.get::<Identity>() {
        Some(Identity(known)) => known.get_or_try_init(|| ask(cx)).await.cloned(),
        None => ask(cx).await,
    }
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
