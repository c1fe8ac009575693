//! A small notes server that speaks Memos' REST API, shared by the examples and the tests.
//!
//! It keeps Memos' sharp edges on purpose, such as the calls that delete files, because the tools
//! exist to guard them. `cargo xtask live` holds it to the same scenarios as a real Memos.

mod files;
mod filter;
mod links;
mod listing;
mod memos;
mod release;
mod routes;
mod shares;
mod spaces;
mod store;
mod term;
mod text;
mod wire;

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, Uri, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::broadcast;

pub use release::Release;
use store::Store;
use wire::{Call, Fault};

/// The token of `users/ana`, an administrator.
pub const ANA_TOKEN: &str = "memos_pat_ana";
/// The token of `users/ben`, an ordinary user.
pub const BEN_TOKEN: &str = "memos_pat_ben";

/// A request as it arrived.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    /// `Null` if there was none.
    pub body: Value,
}

/// A handle to one server; its clones share the notes.
#[derive(Clone)]
pub struct NotesServer(Arc<Mutex<Store>>);

impl Default for NotesServer {
    fn default() -> Self {
        Self::new(Release::V0_30)
    }
}

impl NotesServer {
    pub fn new(release: Release) -> Self {
        Self(Arc::new(Mutex::new(Store::new(release))))
    }

    pub fn router(&self) -> Router {
        Router::new()
            .fallback(answer)
            .layer(DefaultBodyLimit::max(256 << 20))
            .with_state(self.clone())
    }

    pub fn release(&self) -> Release {
        self.store().release
    }

    /// Becomes another release and keeps the notes. Event streams end, as in a restart.
    pub fn upgrade(&self, release: Release) {
        self.end_event_streams();
        let mut store = self.store();
        store.release = release;
        store.version = release.version().into();
    }

    /// Changes the version string alone: a build from source says `dev` or `26.11`.
    pub fn report_version(&self, version: &str) {
        self.store().version = version.into();
    }

    /// Refuses anonymous reads from now on.
    pub fn make_private(&self) {
        self.store().private = true;
    }

    /// Treats a token as no token from now on, as Memos does once one expires.
    pub fn expire(&self, token: &str) {
        self.store().tokens.retain(|(known, _)| *known != token);
    }

    /// Lets a user in with another token too.
    pub fn add_token(&self, token: &'static str, beside: &str) {
        let tokens = &mut self.store().tokens;
        let user = tokens.iter().find(|(known, _)| *known == beside).map(|(_, user)| *user);
        tokens.extend(user.map(|user| (token, user)));
    }

    /// Answers the next `count` requests with 429 and this `Retry-After`.
    pub fn throttle(&self, count: usize, retry_after_seconds: u64) {
        self.store().throttle = (count, retry_after_seconds);
    }

    pub fn end_event_streams(&self) {
        self.store().events = broadcast::Sender::new(store::EVENT_BACKLOG);
    }

    /// The requests since the last call of this method.
    pub fn take_requests(&self) -> Vec<Recorded> {
        std::mem::take(&mut self.store().requests)
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn answer(
    State(server): State<NotesServer>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    // Lets parallel callers interleave in process, as they would over a socket.
    tokio::task::yield_now().await;
    let mut store = server.store();
    let request =
        Recorded { method, uri, headers, body: serde_json::from_slice(&body).unwrap_or_default() };
    let response = routes::route(&mut store, &request).into_response();
    store.requests.push(request);
    response
}

fn event_stream(store: &Store, call: &Call) -> Result<Response, Fault> {
    let user = call.signed_in()?;
    let events = stream::unfold(store.events.subscribe(), move |mut events| async move {
        loop {
            let event = events.recv().await.ok()?;
            if event.only_for.is_none_or(|owner| owner == user || user == store::ADMIN) {
                return Some((format!("data: {}\n\n", event.data), events));
            }
        }
    });
    let lines = stream::iter([": connected\n\n".to_owned()]).chain(events).map(Ok::<_, Infallible>);
    Ok(([(header::CONTENT_TYPE, "text/event-stream")], Body::from_stream(lines)).into_response())
}
