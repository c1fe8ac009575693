//! Streamable HTTP: what a request must pass before rmcp sees it.

mod body;
mod origin;
mod reply;
mod sessions;

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderValue, Method, Request, StatusCode, header, request::Parts};
use http_body::Body;
use http_body_util::{BodyExt, Full};
use memos_mcp_tools::{Caller, Credentials, Error};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub use self::origin::PublicUrl;
use self::sessions::Sessions;
pub(crate) use self::{
    body::Bodies,
    origin::check_origin,
    reply::{Refusal, Reply, end_stream_when, plain},
};
#[cfg(feature = "oauth")]
pub(crate) use self::{origin::is_loopback, reply::reply};
use crate::{
    Handler, Server,
    cancellations::Cancellations,
    checks::is_rejection,
    handler::Admission,
    identity::Identity,
    message,
    narrowing::{Narrowing, Route},
    splice::Slot,
};

/// The largest request from a caller who has not passed the server's credential check.
const MAX_ANONYMOUS_BYTES: usize = 1 << 20;

/// How an [`Endpoint`] serves. Name the fields that you mean, and end with `..Default::default()`.
#[derive(Debug, Clone)]
pub struct EndpointOptions {
    /// The address that clients use, if it is not on loopback.
    pub public_url: Option<PublicUrl>,
    /// Whether clients of revisions before 2026-07-28 get sessions, which they need to subscribe.
    pub sessions: bool,
    /// The largest request body.
    pub max_request_bytes: usize,
    /// How many requests may be running or waiting. More are refused with 503.
    pub max_in_progress: u16,
}

impl Default for EndpointOptions {
    fn default() -> Self {
        Self {
            public_url: None,
            sessions: false,
            max_request_bytes: message::MAX_BYTES,
            max_in_progress: message::MAX_IN_PROGRESS,
        }
    }
}

/// A [`Server`] as a tower service, for `Router::nest_service("/mcp", endpoint)`.
///
/// Extensions that a middleware puts on a request reach an in-process backend. A middleware that
/// signs users in should add a [`UserId`](crate::UserId).
#[derive(Clone)]
pub struct Endpoint(Arc<Gate>);

struct Gate {
    server: Arc<Server>,
    options: EndpointOptions,
    queue: Arc<Semaphore>,
    bodies: Bodies,
    cancellations: Cancellations,
    stateless: StreamableHttpService<Handler, NeverSessionManager>,
    sessions: Option<Sessions>,
}

impl Endpoint {
    pub(crate) fn new(server: Arc<Server>, options: EndpointOptions) -> Self {
        // The gate checks hosts and sizes itself.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(usize::MAX)
            .with_sse_retry(None)
            .with_json_response(true);
        let shared = Arc::clone(&server);
        Self(Arc::new(Gate {
            queue: Arc::new(Semaphore::new(options.max_in_progress.into())),
            bodies: Bodies::new(options.max_request_bytes),
            cancellations: Cancellations::default(),
            sessions: options.sessions.then(|| Sessions::new(&server, config.clone())),
            stateless: StreamableHttpService::new(
                move || Ok(Handler::stateless(Arc::clone(&shared))),
                Arc::default(),
                config.with_legacy_session_mode(false),
            ),
            server,
            options,
        }))
    }

    /// Ends the open subscriptions, which would hold up a graceful shutdown for ever, and waits
    /// for the calls in flight. Later requests get 503 once those calls have ended.
    pub async fn shut_down(&self) {
        self.drain().await;
        self.0.server.shutdown.drained.cancel();
    }

    /// Waits for the calls in flight, even those whose clients have gone.
    pub(crate) async fn drain(&self) {
        let Gate { server, queue, options, .. } = &*self.0;
        server.shutdown.begun.cancel();
        let _whole_queue = queue.acquire_many(options.max_in_progress.into()).await;
        queue.close();
    }
}

impl<B: Body<Data = Bytes> + Send + 'static> tower::Service<Request<B>> for Endpoint {
    type Response = Reply;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Reply, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let gate = Arc::clone(&self.0);
        Box::pin(async move { Ok(gate.answer(request).await.unwrap_or_else(Refusal::into_reply)) })
    }
}

impl Gate {
    async fn answer<B: Body<Data = Bytes>>(&self, request: Request<B>) -> Result<Reply, Refusal> {
        let (mut head, body) = request.into_parts();
        check_origin(&head, self.options.public_url.as_ref())?;
        let route = Route::parse(head.uri.path()).ok_or_else(|| {
            let routes = "/mcp, /mcp/readonly, /mcp/x/TOOLSETS or /mcp/x/TOOLSETS/readonly";
            Refusal::new(StatusCode::NOT_FOUND, format!("Nothing is here. Use {routes}."))
        })?;
        let narrowing = Narrowing::of_request(&self.server, &route, &head.headers)
            .map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, error.to_string()))?;
        let result_only = !accepts_streams(&head.headers);
        match head.method {
            Method::POST => {}
            Method::GET | Method::HEAD if result_only => return Ok(self.description()),
            Method::GET | Method::DELETE if self.sessions.is_some() => {}
            _ => return Err(Refusal::method()),
        }

        body::check_declared(&head, self.options.max_request_bytes)?;
        let credentials = Credentials::from_headers(&head.headers, self.server.tools.schemes());
        let caller =
            Caller { credentials, extensions: head.extensions.clone(), ..Caller::default() };
        let checked = self.check(&caller).await?;
        let (body, mut permits) = self.read(&head, body, &caller, &checked).await?;
        permits.push(self.join_queue().await?);

        // rmcp serves only a client that names both types.
        let both = HeaderValue::from_static("application/json, text/event-stream");
        head.headers.insert(header::ACCEPT, both);
        let sessions = self.sessions.as_ref().filter(|_| sessions::applies(&head, &body));
        // A session may replay a result later, when the slot is gone.
        let slot = sessions.is_none().then(Slot::default);
        let identity = Identity::of(&caller);
        // On a public server, callers with no token are strangers to each other.
        let is_stranger = identity.is_anonymous() && self.options.public_url.is_some();
        let sender = (sessions.is_none() && !is_stranger)
            .then(|| self.cancellations.of_sender(identity.clone(), &head.headers));
        if let Some(sender) = &sender {
            sender.act_on(&body);
        }
        let listens = is_listen(&head.headers);
        head.extensions.insert(Admission {
            acknowledge: listens,
            narrowing,
            checked: Some(checked),
            slot: slot.clone(),
            result_only,
            sender,
            permits: Arc::new(Mutex::new(permits)),
        });
        let request = Request::from_parts(head, Full::new(body));
        let mut reply = match sessions {
            Some(sessions) => Box::pin(sessions.answer(request, identity)).await?,
            None => {
                let reply = Box::pin(self.stateless.handle(request)).await;
                reply::spliced(reply, slot.unwrap_or_default()).await
            }
        };
        if listens && reply::is_stream(&reply) {
            // The first event is rmcp's early acknowledgement.
            reply.body_mut().frame().await;
        }
        Ok(reply)
    }

    async fn join_queue(&self) -> Result<OwnedSemaphorePermit, Refusal> {
        let shutdown = &self.server.shutdown;
        if shutdown.begun.is_cancelled() {
            // Refused at once, a call could run on another replica beside one that is still
            // running here, and the two share no locks.
            shutdown.drained.cancelled().await;
            let message = "The server is stopping, and did nothing. Try again in a second.";
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message));
        }
        Arc::clone(&self.queue).try_acquire_owned().map_err(|_| Refusal::busy())
    }

    /// Refuses wrong credentials. If the check got no answer, its error is kept for the requests
    /// that need the API.
    async fn check(&self, caller: &Caller) -> Result<Result<(), Error>, Refusal> {
        // The permit is given back while the body is read, so slow senders cannot fill the queue.
        let _permit = self.join_queue().await?;
        match self.server.verify(caller).await {
            Err(error) if is_rejection(&error) => {
                Err(Refusal::new(StatusCode::UNAUTHORIZED, error.to_string()))
            }
            checked => Ok(checked),
        }
    }

    async fn read<B: Body<Data = Bytes>>(
        &self,
        head: &Parts,
        body: B,
        caller: &Caller,
        checked: &Result<(), Error>,
    ) -> Result<(Bytes, Vec<OwnedSemaphorePermit>), Refusal> {
        let limit = self.options.max_request_bytes;
        let anonymous = self.server.checks.is_some() && caller.credentials.is_empty();
        if limit <= MAX_ANONYMOUS_BYTES || (checked.is_ok() && !anonymous) {
            return self.bodies.read(head, body, limit).await;
        }
        self.bodies.read(head, body, MAX_ANONYMOUS_BYTES).await.map_err(|refusal| match checked {
            _ if refusal.status != StatusCode::PAYLOAD_TOO_LARGE => refusal,
            Err(error) => Refusal::new(StatusCode::SERVICE_UNAVAILABLE, error.to_string()),
            Ok(()) => Refusal::new(
                refusal.status,
                format!("A request over {MAX_ANONYMOUS_BYTES} bytes needs a token."),
            ),
        })
    }

    fn description(&self) -> Reply {
        let identity = &self.server.identity;
        let text = format!(
            "This is {} {}, a Model Context Protocol server.\n\
             Give this URL to an MCP client as a Streamable HTTP server, or POST JSON-RPC to it.\n",
            identity.name, identity.version
        );
        plain(StatusCode::OK, text)
    }
}

fn accepts_streams(headers: &HeaderMap) -> bool {
    let mut accepted = headers.get_all(header::ACCEPT).iter();
    accepted.any(|value| value.to_str().is_ok_and(|types| types.contains("text/event-stream")))
}

/// The headers can be trusted: from 2026-07-28, rmcp refuses a body that differs from them.
fn is_listen(headers: &HeaderMap) -> bool {
    headers.get("mcp-method").is_some_and(|method| method == "subscriptions/listen")
        && headers.get("mcp-protocol-version").is_some_and(|revision| revision >= "2026-07-28")
}
