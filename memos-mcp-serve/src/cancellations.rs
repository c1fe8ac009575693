//! `notifications/cancelled` for requests that have no session, where rmcp drops it.
//!
//! Without a session, a request is known only by its id and its sender. Two clients of one user
//! may use the same id at the same time. Neither request is cancelled then.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use http::{HeaderMap, HeaderValue, header};
use rmcp::model::RequestId;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::{identity::Identity, lock};

/// The requests that are running without a session.
#[derive(Clone, Default)]
pub struct Cancellations(Arc<Mutex<HashMap<Key, Vec<Arc<CancellationToken>>>>>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    identity: Identity,
    user_agent: Option<HeaderValue>,
    id: RequestId,
}

/// The running requests of one sender.
#[derive(Clone)]
pub struct Sender {
    all: Cancellations,
    identity: Identity,
    user_agent: Option<HeaderValue>,
}

/// Keeps a request open to cancelling until it is dropped.
pub struct Registration {
    all: Cancellations,
    key: Key,
    token: Arc<CancellationToken>,
}

impl Cancellations {
    pub fn of_sender(&self, identity: Identity, headers: &HeaderMap) -> Sender {
        let user_agent = headers.get(header::USER_AGENT).cloned();
        Sender { all: self.clone(), identity, user_agent }
    }
}

impl Sender {
    pub fn register(self, id: RequestId, token: CancellationToken) -> Registration {
        let key = Key { identity: self.identity, user_agent: self.user_agent, id };
        let token = Arc::new(token);
        lock(&self.all.0).entry(key.clone()).or_default().push(Arc::clone(&token));
        Registration { all: self.all, key, token }
    }

    /// If `message` is a cancellation, cancels the request that it names.
    pub fn act_on(&self, message: &[u8]) {
        let Some(id) = cancelled_id(message) else { return };
        let key = Key { identity: self.identity.clone(), user_agent: self.user_agent.clone(), id };
        if let Some([only]) = lock(&self.all.0).get(&key).map(Vec::as_slice) {
            only.cancel();
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut running = lock(&self.all.0);
        let Some(tokens) = running.get_mut(&self.key) else { return };
        tokens.retain(|token| !Arc::ptr_eq(token, &self.token));
        if tokens.is_empty() {
            running.remove(&self.key);
        }
    }
}

fn cancelled_id(message: &[u8]) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Notification {
        method: String,
        params: Params,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Params {
        request_id: RequestId,
    }

    // Spares every other message a second parse.
    memchr::memmem::find(message, b"requestId")?;
    let Notification { method, params } = serde_json::from_slice(message).ok()?;
    (method == "notifications/cancelled").then_some(params.request_id)
}
