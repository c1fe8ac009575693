//! The read that tells a good token from a wrong one.

use futures_util::future::BoxFuture;
use http::StatusCode;

use crate::{Context, Error, ErrorKind, Operation, endpoint::Place};

/// What the `[token]` table of a curation says. Generated code provides it to its tools, and a
/// server finds it there.
#[derive(Clone, Copy)]
pub struct TokenCheck {
    read: fn(Context) -> BoxFuture<'static, Result<(), Error>>,
    /// Where the API takes the token.
    pub place: Place,
    /// The web page that makes a token: a URL, or a path on the API's host.
    pub page: Option<&'static str>,
}

impl TokenCheck {
    /// A check that calls the operation `I` with no arguments.
    pub fn new<I: Operation + Default>(page: Option<&'static str>) -> Self {
        let single = I::ENDPOINT.security.iter().find_map(|schemes| match schemes {
            [scheme] => Some(scheme.place),
            _ => None,
        });
        Self {
            read: |cx| Box::pin(async move { cx.call(I::default()).await.map(|_| ()) }),
            place: single.unwrap_or(Place::Bearer),
            page,
        }
    }

    /// Asks the API. A wrong token is an error with the status 401.
    pub async fn run(self, cx: Context) -> Result<(), Error> {
        let Err(error) = (self.read)(cx).await else { return Ok(()) };
        match error.kind() {
            // Some APIs answer a wrong token with 403. Others use 403 for a rate limit.
            ErrorKind::Status(StatusCode::FORBIDDEN) if error.retry_after().is_none() => {
                Err(Error::new(ErrorKind::Status(StatusCode::UNAUTHORIZED), error.to_string()))
            }
            _ => Err(error),
        }
    }
}
