//! rmcp's sessions, bounded in number and bound to the caller who opened them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Once, Weak},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderMap, Method, Request, StatusCode, request::Parts};
use http_body_util::{BodyExt, Full};
use memos_mcp_tools::Credentials;
use rmcp::transport::streamable_http_server::{
    SessionId, SessionManager, StreamableHttpServerConfig, StreamableHttpService,
    session::local::LocalSessionManager,
};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::{Refusal, Reply, end_stream_when};
use crate::{Handler, Server, identity::Identity, lock, message::Envelope};

const MAX_SESSIONS: usize = 1024;
const MAX_SESSIONS_PER_CALLER: usize = 64;
/// A session with an open stream is not idle.
const MAX_IDLE: Duration = Duration::from_secs(30 * 60);
const IDLE_CHECK: Duration = Duration::from_secs(60);
/// How long a result is kept for a client whose stream broke.
const REPLAY_WINDOW: Duration = Duration::from_secs(5);

pub struct Sessions {
    service: StreamableHttpService<Handler, LocalSessionManager>,
    manager: Arc<LocalSessionManager>,
    owners: Arc<Owners>,
    /// Started by the first session, since there may be no runtime before it.
    expiry: Once,
    stopping: CancellationToken,
}

type Owners = Mutex<HashMap<SessionId, Owner>>;

struct Owner {
    identity: Identity,
    last_seen: Instant,
    /// Each open reply holds a clone.
    in_use: Arc<()>,
}

/// Whether a request opens or names a session. Any other is served without one.
pub fn applies(head: &Parts, body: &[u8]) -> bool {
    head.method != Method::POST
        || session_id(&head.headers).is_some()
        || Envelope::of(body).method.as_deref() == Some("initialize")
}

fn session_id(headers: &HeaderMap) -> Option<SessionId> {
    Some(String::from_utf8_lossy(headers.get("mcp-session-id")?.as_bytes()).into())
}

impl Sessions {
    pub fn new(server: &Arc<Server>, config: StreamableHttpServerConfig) -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(MAX_IDLE);
        manager.session_config.completed_cache_ttl = REPLAY_WINDOW;
        manager.session_config.sse_retry = None;
        let (manager, stopping) = (Arc::new(manager), server.shutdown.begun.clone());
        let server = Arc::clone(server);
        let handler = move || Ok(Handler::connected(Arc::clone(&server), Credentials::default()));
        let service = StreamableHttpService::new(handler, Arc::clone(&manager), config);
        Self { service, manager, owners: Arc::default(), expiry: Once::new(), stopping }
    }

    pub async fn answer(
        &self,
        request: Request<Full<Bytes>>,
        identity: Identity,
    ) -> Result<Reply, Refusal> {
        let method = request.method().clone();
        let Some(id) = session_id(request.headers()) else {
            return match method {
                Method::POST => self.open(request, identity).await,
                _ => Err(Refusal::method()),
            };
        };
        let in_use = match lock(&self.owners).get_mut(&id) {
            Some(owner) if owner.identity == identity => {
                owner.last_seen = Instant::now();
                Arc::clone(&owner.in_use)
            }
            // Another caller's session looks like no session at all.
            _ => {
                let message = "No such session. Send `initialize` to start one.";
                return Err(Refusal::new(StatusCode::NOT_FOUND, message));
            }
        };
        let hold = move |frame| {
            let _ = &in_use;
            frame
        };
        let reply = self.service.handle(request).await.map(|body| body.map_frame(hold).boxed());
        if method != Method::GET {
            return Ok(reply);
        }
        Ok(end_stream_when(reply, self.stopping.clone().cancelled_owned()))
    }

    async fn open(
        &self,
        request: Request<Full<Bytes>>,
        identity: Identity,
    ) -> Result<Reply, Refusal> {
        self.expiry.call_once(|| {
            tokio::spawn(expire(Arc::downgrade(&self.owners), Arc::clone(&self.manager)));
        });
        self.make_room(&identity).await?;
        let reply = self.service.handle(request).await;
        if let Some(id) = session_id(reply.headers()) {
            let owner = Owner { identity, last_seen: Instant::now(), in_use: Arc::default() };
            lock(&self.owners).insert(id, owner);
        }
        Ok(reply)
    }

    /// Many clients never end their sessions, so a caller at its limit loses its least recently used one.
    async fn make_room(&self, identity: &Identity) -> Result<(), Refusal> {
        let live = self.manager.sessions.read().await;
        let surplus: Vec<SessionId> = {
            let mut owners = lock(&self.owners);
            owners.retain(|id, _| live.contains_key(id));
            let mut own: Vec<_> =
                owners.iter().filter(|(_, owner)| owner.identity == *identity).collect();
            own.sort_unstable_by_key(|(_, owner)| std::cmp::Reverse(owner.last_seen));
            own.into_iter().skip(MAX_SESSIONS_PER_CALLER - 1).map(|(id, _)| id.clone()).collect()
        };
        if live.len() - surplus.len() >= MAX_SESSIONS {
            return Err(Refusal::busy());
        }
        drop(live);
        for id in surplus {
            self.manager.close_session(&id).await.ok();
        }
        Ok(())
    }
}

/// Ends idle sessions. rmcp's own timer restarts on each notification, heard or not, so it would
/// keep an abandoned subscriber for as long as anything changes.
async fn expire(owners: Weak<Owners>, manager: Arc<LocalSessionManager>) {
    loop {
        sleep(IDLE_CHECK).await;
        let Some(owners) = owners.upgrade() else { return };
        let is_idle = |_: &SessionId, owner: &mut Owner| {
            if Arc::strong_count(&owner.in_use) > 1 {
                owner.last_seen = Instant::now();
            }
            owner.last_seen.elapsed() >= MAX_IDLE
        };
        let idle: Vec<_> = lock(&owners).extract_if(is_idle).collect();
        for (id, _) in idle {
            manager.close_session(&id).await.ok();
        }
    }
}
