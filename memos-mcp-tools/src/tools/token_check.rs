//! The read that tells a good token from a wrong one, and whose it is.

use futures_util::future::BoxFuture;
use http::StatusCode;
use serde_json::Value;

use crate::{Context, Empty, Error, ErrorKind, Operation, endpoint::Place};

/// What the `[token]` table of a curation says. Generated code provides it to its tools, and a
/// server finds it there.
#[derive(Clone, Copy)]
pub struct TokenCheck {
    read: fn(Context) -> BoxFuture<'static, Result<Value, Error>>,
    /// Where the API takes the token.
    pub place: Place,
    /// The web page that makes a token: a URL, or a path on the API's host.
    pub page: Option<&'static str>,
    /// The JSON pointer to the field of the reply that names the person.
    pub identity: Option<&'static str>,
    /// What goes before the token in its header, in place of `Bearer `.
    pub prefix: Option<&'static str>,
    /// Plain text for the sign-in page.
    pub help: Option<&'static str>,
}

impl TokenCheck {
    /// A check that calls the operation `I` with no arguments.
    pub fn new<I: Operation + Default>(page: Option<&'static str>) -> Self {
        let single = I::ENDPOINT.security.iter().find_map(|schemes| match schemes {
            [scheme] => Some(scheme.place),
            _ => None,
        });
        Self {
            read: |cx| Box::pin(read::<I>(cx)),
            place: single.unwrap_or(Place::Bearer),
            page,
            identity: None,
            prefix: None,
            help: None,
        }
    }

    /// Sets the pointer to the field that names the person.
    #[must_use]
    pub fn identity(self, pointer: &'static str) -> Self {
        Self { identity: Some(pointer), ..self }
    }

    /// Sets what goes before the token.
    #[must_use]
    pub fn prefix(self, prefix: &'static str) -> Self {
        Self { prefix: Some(prefix), ..self }
    }

    /// Sets the words for the sign-in page.
    #[must_use]
    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    /// Asks the API whose token this is. A wrong token is an error with the status 401.
    pub async fn identify(self, cx: Context) -> Result<Option<String>, Error> {
        let reply = (self.read)(cx).await.map_err(|error| match error.kind() {
            // Some APIs answer a wrong token with 403. Others use 403 for a rate limit.
            ErrorKind::Status(StatusCode::FORBIDDEN) if error.retry_after().is_none() => {
                Error::new(ErrorKind::Status(StatusCode::UNAUTHORIZED), error.to_string())
            }
            _ => error,
        })?;
        Ok(match self.identity.and_then(|pointer| reply.pointer(pointer)) {
            Some(Value::String(name)) if !name.is_empty() => Some(name.clone()),
            Some(Value::Number(number)) => Some(number.to_string()),
            _ => None,
        })
    }
}

/// The reply as it is. Any success vouches for the token, whatever the document says of its shape.
async fn read<I: Operation + Default>(cx: Context) -> Result<Value, Error> {
    let reply = cx.send(&I::ENDPOINT, false, I::default().to_request()?).await?;
    Ok(cx.decode::<Empty>(reply, false)?.undocumented.unwrap_or_default())
}
