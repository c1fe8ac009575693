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

use crate::{
    Backend, Caller, Context, Credentials, Error, ErrorKind, ReplyBody,
    endpoint::{Endpoint, Scheme},
    reply::{self, media_type},
};

/// Long enough for an API that is being restarted, short enough not to be felt when it is down.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
/// Rate limits are mostly counted by the minute.
const LONGEST_WAIT_TO_READ: Duration = Duration::from_secs(65);
/// A write may rest on a read, which grows stale while it waits.
const LONGEST_WAIT_TO_WRITE: Duration = Duration::from_secs(10);
const MAX_ERROR_BYTES: usize = 1 << 20;
/// How many requests of background work the API is sent at once, beside those of calls.
const IN_BACKGROUND: usize = 2;

/// The bounds that a tool set keeps to. Name the fields that you mean, and end with
/// `..Limits::default()`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The size at which a result is cut. 0 means no limit.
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
    background_turns: Arc<Semaphore>,
}

impl Upstream {
    pub fn new(backend: Backend, mut limits: Limits) -> Self {
        // A deadline must fit in an `Instant`.
        limits.timeout = limits.timeout.min(Duration::from_secs(365 * 24 * 60 * 60));
        let turns = Arc::new(Semaphore::new(limits.in_flight.clamp(1, Semaphore::MAX_PERMITS)));
        Self { backend, limits, turns, background_turns: Arc::new(Semaphore::new(IN_BACKGROUND)) }
    }

    fn too_slow(&self) -> Error {
        let seconds = self.limits.timeout.as_secs_f32();
        let message = format!("The API timed out: no reply in {seconds} s (see --timeout)");
        Error::new(ErrorKind::Interrupted, message)
    }

    async fn turn(&self, is_background: bool) -> Result<SemaphorePermit<'_>, Error> {
        let turn = if is_background {
            Ok(self.background_turns.acquire().await)
        } else {
            timeout(self.limits.timeout, self.turns.acquire()).await
        };
        turn.ok().and_then(Result::ok).ok_or_else(|| {
            let busy = "The API is busy with other calls, and nothing was sent. Try again shortly.";
            Error::new(ErrorKind::Unreachable, busy)
        })
    }

    async fn fetch(
        &self,
        credentials: &Credentials,
        redirects: &[u16],
        request: Request<Bytes>,
    ) -> Result<Response<Bytes>, Error> {
        let (mut head, body) = self.send(credentials, redirects, request).await?.into_parts();
        let body = read_body(body, self.limits.max_reply_bytes).await?;
        let body = media_type::decompress(&mut head.headers, body, self.limits.max_reply_bytes)?;
        Ok(Response::from_parts(head, body))
    }

    /// Sends a request, and turns a status that is no success, nor one of `redirects`, into an error.
    async fn send(
        &self,
        credentials: &Credentials,
        redirects: &[u16],
        request: Request<Bytes>,
    ) -> Result<Response<ReplyBody>, Error> {
        let reply = self.backend.send(request).await?;
        if reply.status().is_success() || redirects.contains(&reply.status().as_u16()) {
            return Ok(reply);
        }
        let (mut head, body) = reply.into_parts();
        // The status is the answer, whatever became of the body.
        let body = read_body(body, MAX_ERROR_BYTES).await.unwrap_or_default();
        let body = media_type::decompress(&mut head.headers, body, MAX_ERROR_BYTES);
        Err(reply::failure(&head, &body.unwrap_or_default(), credentials))
    }
}

pub(crate) async fn open(
    upstream: &Upstream,
    caller: &Caller,
    mut request: Request<Bytes>,
) -> Result<Response<ReplyBody>, Error> {
    identify(caller, &caller.credentials, &[], &mut request)?;
    let reply = timeout(upstream.limits.timeout, upstream.send(&caller.credentials, &[], request));
    reply.await.map_err(|_| upstream.too_slow())?
}

/// Sends a request with the credentials that its endpoint takes, and reads the whole reply.
pub(crate) async fn fetch(
    cx: &Context,
    upstream: &Upstream,
    endpoint: Option<&Endpoint>,
    request: Request<Bytes>,
) -> Result<Response<Bytes>, Error> {
    let security = endpoint.map_or(&[][..], |endpoint| endpoint.security);
    let Some(with_token) = Box::pin(cx.credentials().with_token(security, cx, None)).await? else {
        return fetch_as(cx, upstream, cx.credentials(), endpoint, request).await;
    };
    Box::pin(async {
        match fetch_as(cx, upstream, &with_token, endpoint, request.clone()).await {
            // A token can end before its time. The API has not acted, so a write is sent again too.
            Err(error) if error.status() == Some(StatusCode::UNAUTHORIZED) => {
                let renewed = cx.credentials().with_token(security, cx, Some(&with_token));
                fetch_as(cx, upstream, &renewed.await?.ok_or(error)?, endpoint, request).await
            }
            other => other,
        }
    })
    .await
}

/// Sends a request, and again after a failure that may pass. A write is sent again only when it
/// is certain that the API did not act on it.
async fn fetch_as(
    cx: &Context,
    upstream: &Upstream,
    credentials: &Credentials,
    endpoint: Option<&Endpoint>,
    mut request: Request<Bytes>,
) -> Result<Response<Bytes>, Error> {
    let (security, redirects) = endpoint.map(|it| (it.security, it.redirects)).unwrap_or_default();
    identify(cx.caller(), credentials, security, &mut request)?;
    let reads = request.method().is_safe();
    let mut time_for_replies = upstream.limits.timeout;
    let mut time_for_waits = if reads { LONGEST_WAIT_TO_READ } else { LONGEST_WAIT_TO_WRITE };
    let mut pauses = RETRY_PAUSES.into_iter();
    loop {
        // The turn is given back before any wait, so that one caller's wait holds up no other.
        let turn = upstream.turn(cx.is_background).await?;
        let sent = Instant::now();
        let attempt =
            timeout(time_for_replies, upstream.fetch(credentials, redirects, request.clone()));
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
    credentials: &Credentials,
    security: &[&[Scheme]],
    request: &mut Request<Bytes>,
) -> Result<(), Error> {
    if !caller.extensions.is_empty() {
        request.extensions_mut().extend(caller.extensions.clone());
    }
    crate::backend::allow_extra_headers(caller, request);
    credentials.apply(security, request)
}

/// Reads a reply's body whole, unless it is over `max_bytes`.
pub async fn read_body(mut body: ReplyBody, max_bytes: usize) -> Result<Bytes, Error> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let mut whole = Vec::with_capacity(announced.min(max_bytes));
    while let Some(frame) = body.frame().await {
        let Ok(data) = frame?.into_data() else { continue };
        if announced.max(whole.len() + data.len()) > max_bytes {
            return Err(too_large(max_bytes));
        }
        whole.extend_from_slice(&data);
    }
    Ok(whole.into())
}

pub(crate) fn too_large(max_bytes: usize) -> Error {
    let message = format!(
        "The API accepted the request, but its reply is over the limit of {:.0} MiB. \
         Do not repeat a change; for a read, ask for less.",
        max_bytes as f64 / f64::from(1 << 20)
    );
    Error::new(ErrorKind::Undecodable, message)
}
