//! Creating something under an id that is chosen first, so that it is never created twice.

use std::future::Future;

use http::StatusCode;
use memos_mcp_tools::{Context, Error};

use crate::{api::Memo, client};

/// The caller's memo or comment that an earlier try of this call made. Any other with its id is
/// an error.
pub(super) async fn made_earlier(
    cx: &Context,
    id_argument: &str,
    id: &str,
    is_this: impl Fn(&Memo) -> bool,
) -> Result<Option<Memo>, Error> {
    match client::memo(cx, id).await {
        Ok(memo) if is_this(&memo) && memo.creator == client::me(cx).await?.name => Ok(Some(memo)),
        Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(None),
        Err(error) if error.status() != Some(StatusCode::FORBIDDEN) => Err(error),
        _ => Err(taken(id_argument, id)),
    }
}

/// Finds out whether a creation happened although its reply was lost. `stored` looks it up by
/// the id that it was sent with, and gives `None` for something else that has that id.
pub(super) async fn settle<T>(
    error: Error,
    id_argument: &str,
    id: &str,
    stored: impl Future<Output = Result<Option<T>, Error>>,
) -> Result<T, Error> {
    if !error.is_outcome_unknown() {
        return Err(error);
    }
    match stored.await {
        Ok(Some(created)) => Ok(created),
        Ok(None) => Err(taken(id_argument, id)),
        // Memos may still be working on it, so not finding it settles nothing.
        Err(_) => Err(error.advise(format!(
            "It is safe to repeat with `{id_argument}` \"{id}\", which cannot be used twice."
        ))),
    }
}

pub(super) fn taken(id_argument: &str, id: &str) -> Error {
    Error::from_status(StatusCode::CONFLICT, &format!("the id \"{id}\" already exists"))
        .advise(format!("Choose another `{id_argument}`, or leave it out."))
}
