//! Telling callers apart.

use memos_mcp_tools::{Caller, Credentials};

/// The user whom a host's middleware signed in, as an extension on the request.
///
/// An [`Endpoint`](crate::Endpoint) tells callers apart by their credentials. If your middleware
/// signs users in some other way, such as by a cookie, insert this too. Sessions, subscribers,
/// cancellations and remembered credential checks then belong to one user each.
///
/// ```
/// use axum::extract::Request;
/// use memos_mcp_serve::UserId;
///
/// async fn sign_in(mut request: Request) -> Request {
///     request.extensions_mut().insert(UserId("ana".into()));
///     request
/// }
/// let app = axum::Router::<()>::new().layer(axum::middleware::map_request(sign_in));
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct UserId(pub String);

/// Two requests with the same identity come from the same caller.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    pub credentials: Credentials,
    pub user: Option<UserId>,
}

impl Identity {
    pub fn of(caller: &Caller) -> Self {
        Self { credentials: caller.credentials.clone(), user: caller.extensions.get().cloned() }
    }

    pub fn is_anonymous(&self) -> bool {
        self.credentials.is_empty() && self.user.is_none()
    }
}
