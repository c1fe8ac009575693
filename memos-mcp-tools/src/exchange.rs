//! One request and its reply: credentials, limits, and trying again where that is safe.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body::Body;
use http_body_util::BodyExt;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, sleep, timeout},
};

use crate::{Backend, Caller, Context, Error, ErrorKind, ReplyBody, endpoint::Scheme, reply};

/// Long enough for an API that is being restarted, short enough not to be felt when it is down.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
/// Rate limits are mostly counted by the minute.
const LONGEST_WAIT_TO_READ: Duration = Duration::from_secs(65);
/// A write may rest on a read, which grows stale while it waits.
const LONGEST_WAIT_TO_WRITE: Duration = Duration::from_secs(10);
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

    async fn turn(&self) -> Result<SemaphorePermit<'_>, Error> {
        let turn = timeout(self.limits.timeout, self.turns.acquire()).await;
        turn.ok().and_then(Result::ok).ok_or_else(|| {
            let busy = "The API is busy with other calls, and nothing was sent. Try again shortly.";
            Error::new(ErrorKind::Unreachable, busy)
        })
    }

    async fn fetch(
        &self,
        caller: &Caller,
        request: Request<Bytes>,
    ) -> Result<Response<Bytes>, Error> {
        let (head, body) = self.send(caller, request).await?.into_parts();
        Ok(Response::from_parts(head, read_body(body, self.limits.max_reply_bytes).await?))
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

/// Sends a request, and again after a failure that may pass. A write is sent again only when it
/// is certain that the API did not act on it.
pub(crate) async fn fetch(
    cx: &Context,
    upstream: &Upstream,
    security: &[&[Scheme]],
    mut request: Request<Bytes>,
) -> Result<Response<Bytes>, Error> {
    identify(cx.caller(), security, &mut request)?;
    let reads = request.method().is_safe();
    let mut time_for_replies = upstream.limits.timeout;
    let mut time_for_waits = if reads { LONGEST_WAIT_TO_READ } else { LONGEST_WAIT_TO_WRITE };
    let mut pauses = RETRY_PAUSES.into_iter();
    loop {
        // The turn is given back before any wait, so that one caller's wait holds up no other.
        let turn = upstream.turn().await?;
        let sent = Instant::now();
        let attempt = timeout(time_for_replies, upstream.fetch(cx.caller(), request.clone()));
        let error = match attempt.await.unwrap_or_else(|_| Err(upstream.too_slow())) {
            Ok(reply) => return Ok(reply),
            Err(error) => error,
        };
        drop(turn);
        time_for_replies = time_for_replies.saturating_sub(sent.elapsed());

        let may_pass =
            error.is_outcome_unknown() || error.status() == Some(StatusCode::SERVICE_UNAVAILABLE);
        let is_rate_limit = error.status() == Some(StatusCode::TOO_MANY_REQUESTS);
        match (pauses.next(), error.retry_after()) {
            (Some(_), Some(wait)) if is_rate_limit && wait <= time_for_waits => {
                if !cx.wait(wait).await {
                    return Err(error);
                }
                time_for_waits -= wait;
            }
            (Some(pause), _)
                if (error.kind() == ErrorKind::Unreachable || (reads && may_pass))
                    && pause < time_for_replies =>
            {
                sleep(pause).await;
                time_for_replies -= pause;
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
    crate::backend::allow_extra_headers(caller, request);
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
