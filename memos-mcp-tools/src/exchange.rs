//! One request and its reply: credentials, limits, and trying again where that is safe.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body::Body;
use http_body_util::BodyExt;
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep, timeout, timeout_at},
};

use crate::{Backend, Caller, Error, ErrorKind, ReplyBody, endpoint::Scheme, reply};

/// Long enough for an API that is being restarted, short enough not to be felt when it is down.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
const MAX_ERROR_BYTES: usize = 1 << 20;

/// The bounds that a tool set keeps to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The size at which a listing is cut. 0 means no limit.
    pub max_result_bytes: usize,
    /// How long one request to the API may take, with its reply.
    pub timeout: Duration,
    /// The largest reply that is read.
    pub max_reply_bytes: usize,
    /// How many requests the API is sent at once. The others wait their turn.
    pub in_flight: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_result_bytes: 25_000,
            timeout: Duration::from_secs(30),
            max_reply_bytes: 64 << 20,
            in_flight: 16,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Upstream {
    pub backend: Backend,
    pub limits: Limits,
    turns: Arc<Semaphore>,
}

impl Upstream {
    pub fn new(backend: Backend, mut limits: Limits) -> Self {
        // A deadline must fit in an `Instant`.
        limits.timeout = limits.timeout.min(Duration::from_secs(365 * 24 * 60 * 60));
        let turns = Arc::new(Semaphore::new(limits.in_flight.clamp(1, Semaphore::MAX_PERMITS)));
        Self { backend, limits, turns }
    }

    fn too_slow(&self) -> Error {
        let seconds = self.limits.timeout.as_secs_f32();
        let message = format!("The API timed out: no reply in {seconds} s (see --timeout)");
        Error::new(ErrorKind::Interrupted, message)
    }

    /// Sends a request, and turns a failing status into an error.
    async fn send(
        &self,
        caller: &Caller,
        request: Request<Bytes>,
    ) -> Result<Response<ReplyBody>, Error> {
        let reply = self.backend.send(request).await?;
        if reply.status().is_success() {
            return Ok(reply);
        }
        let (head, body) = reply.into_parts();
        // The status is the answer, whatever became of the body.
        let body = read_body(body, MAX_ERROR_BYTES).await.unwrap_or_default();
        Err(reply::failure(&head, &body, &caller.credentials))
    }
}

pub(crate) async fn open(
    upstream: &Upstream,
    caller: &Caller,
    mut request: Request<Bytes>,
) -> Result<Response<ReplyBody>, Error> {
    identify(caller, &[], &mut request)?;
    let reply = timeout(upstream.limits.timeout, upstream.send(caller, request));
    reply.await.map_err(|_| upstream.too_slow())?
}

pub(crate) async fn fetch(
    upstream: &Upstream,
    caller: &Caller,
    security: &[&[Scheme]],
    mut request: Request<Bytes>,
) -> Result<Response<Bytes>, Error> {
    identify(caller, security, &mut request)?;
    let Ok(_turn) = timeout(upstream.limits.timeout, upstream.turns.acquire()).await else {
        let message = "The API is busy with other calls, and nothing was sent. Try again shortly.";
        return Err(Error::new(ErrorKind::Unreachable, message));
    };
    let reads = request.method().is_safe();
    let deadline = Instant::now() + upstream.limits.timeout;
    let mut pauses = RETRY_PAUSES.into_iter();
    loop {
        let attempt = timeout_at(deadline, async {
            let (head, body) = upstream.send(caller, request.clone()).await?.into_parts();
            Ok(Response::from_parts(head, read_body(body, upstream.limits.max_reply_bytes).await?))
        });
        let error = match attempt.await.unwrap_or_else(|_| Err(upstream.too_slow())) {
            Ok(reply) => return Ok(reply),
            Err(error) => error,
        };
        let passing =
            error.is_outcome_unknown() || error.status() == Some(StatusCode::SERVICE_UNAVAILABLE);
        let safe_to_repeat = error.kind() == ErrorKind::Unreachable || (reads && passing);
        match pauses.next() {
            Some(pause) if safe_to_repeat && Instant::now() + pause < deadline => {
                sleep(pause).await;
            }
            _ if !reads && error.is_outcome_unknown() => {
                return Err(error.advise(
                    "Whether the change was made is unknown: check before trying it again.",
                ));
            }
            _ => return Err(error),
        }
    }
}

fn identify(
    caller: &Caller,
    security: &[&[Scheme]],
    request: &mut Request<Bytes>,
) -> Result<(), Error> {
    if !caller.extensions.is_empty() {
        request.extensions_mut().extend(caller.extensions.clone());
    }
    caller.credentials.apply(security, request)
}

/// Reads a reply's body whole, unless it is over `max_bytes`.
pub async fn read_body(mut body: ReplyBody, max_bytes: usize) -> Result<Bytes, Error> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let mut whole = Vec::with_capacity(announced.min(max_bytes));
    while let Some(frame) = body.frame().await {
        let Ok(data) = frame?.into_data() else { continue };
        if announced.max(whole.len() + data.len()) > max_bytes {
            let message = format!(
                "The API accepted the request, but its reply is over the limit of {:.0} MiB. \
                 Do not repeat a change; for a read, ask for less.",
                max_bytes as f64 / f64::from(1 << 20)
            );
            return Err(Error::new(ErrorKind::Undecodable, message));
        }
        whole.extend_from_slice(&data);
    }
    Ok(whole.into())
}
