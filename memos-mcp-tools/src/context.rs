//! What a handler is given: the caller, and the way to the API.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use http::{Extensions, Request, Response};
use serde::Serialize;

use crate::{
    Callable, Caller, Credentials, Error, FromReply, Next, ReplyBody, budget,
    endpoint::Endpoint,
    exchange::{self, Upstream},
    record::Record,
    reply,
};

/// Often enough to keep a client from timing out while a call waits.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);

/// One caller's way to the API. Clones are cheap.
#[derive(Clone)]
pub struct Context {
    shared: Arc<Shared>,
    caller: Arc<Caller>,
    scope: Option<Arc<Extensions>>,
    budget: Option<usize>,
    /// Belongs to one operation's call, and is not passed on to the calls that its wrappers make.
    record: Option<Arc<Record>>,
}

/// What all the calls of one tool set have in common.
#[derive(Clone)]
pub(crate) struct Shared {
    pub upstream: Upstream,
    /// Each operation's `Next`, and the values that the application provided.
    pub values: Extensions,
}

impl Context {
    pub(crate) fn new(shared: Arc<Shared>, caller: Caller) -> Self {
        let budget = Some(shared.upstream.limits.max_result_bytes).filter(|bytes| *bytes > 0);
        Self { shared, caller: Arc::new(caller), scope: None, budget, record: None }
    }

    /// Calls an operation through all its wrappers. The result is whole: the budget is only
    /// for what a model reads.
    pub async fn call<I: Callable>(&self, input: I) -> Result<I::Result, Error> {
        self.without_budget().call_within_budget(input).await
    }

    pub(crate) fn upstream(&self) -> &Upstream {
        &self.shared.upstream
    }

    pub(crate) fn without_budget(&self) -> Self {
        Self { budget: None, record: None, ..self.clone() }
    }

    pub(crate) fn recording(&self, record: &Arc<Record>) -> Self {
        Self { record: Some(Arc::clone(record)), ..self.clone() }
    }

    pub(crate) async fn call_within_budget<I: Callable>(
        &self,
        input: I,
    ) -> Result<I::Result, Error> {
        let wrapped = self.shared.values.get::<Next<I>>();
        if let Some(record) = self.record.as_ref().filter(|_| wrapped.is_some()) {
            record.note_wrapper();
        }
        wrapped.unwrap_or(&Next::REQUEST).run(self, input).await
    }

    pub(crate) async fn request<O: FromReply>(
        &self,
        endpoint: &'static Endpoint,
        request: Request<Bytes>,
    ) -> Result<O, Error> {
        let writes = !request.method().is_safe();
        self.decode(self.send(endpoint, request).await?, writes)
    }

    pub(crate) async fn send(
        &self,
        endpoint: &Endpoint,
        mut request: Request<Bytes>,
    ) -> Result<Response<Bytes>, Error> {
        if let Some(record) = &self.record {
            record.add_query(&mut request)?;
        }
        let reply = exchange::fetch(self, &self.shared.upstream, Some(endpoint), request).await?;
        if let Some(record) = &self.record {
            record.keep_reply(&reply);
        }
        if reply.status().is_redirection() {
            return Err(reply::redirect(&reply, self.credentials()));
        }
        Ok(reply)
    }

    /// Decodes a successful reply. `was_write` lets an error say that the change was made.
    pub fn decode<O: FromReply>(
        &self,
        reply: Response<Bytes>,
        was_write: bool,
    ) -> Result<O, Error> {
        O::from_reply(reply).map_err(|error| reply::undecodable(error, was_write, self.caller()))
    }

    /// Sends a request that no operation describes, with the caller's credentials, and reads the
    /// whole reply. Its URI is relative to the API's root, and a failing status is an error.
    pub async fn fetch(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Error> {
        exchange::fetch(self, &self.shared.upstream, None, request).await
    }

    /// Like [`fetch`](Self::fetch), but leaves the body to be read as a stream, with no deadline.
    pub async fn open(&self, request: Request<Bytes>) -> Result<Response<ReplyBody>, Error> {
        exchange::open(&self.shared.upstream, self.caller(), request).await
    }

    /// The value of this type given to [`with`](Self::with), or else to
    /// [`Tools::provide`](crate::Tools::provide).
    pub fn get<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.scope.as_ref().and_then(|scope| scope.get()).or_else(|| self.shared.values.get())
    }

    /// A context that carries `value` into every call made through it.
    #[must_use]
    pub fn with<T: Clone + Send + Sync + 'static>(&self, value: T) -> Self {
        let mut scope = self.scope.as_deref().cloned().unwrap_or_default();
        scope.insert(value);
        Self { scope: Some(Arc::new(scope)), ..self.clone() }
    }

    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The caller's credentials.
    pub fn credentials(&self) -> &Credentials {
        &self.caller().credentials
    }

    /// Whether the caller is the operator, on this machine.
    pub fn is_local(&self) -> bool {
        self.caller().local
    }

    /// Whether the client has given up. A tool that writes is never interrupted, so one with
    /// many steps should look between them.
    pub fn is_cancelled(&self) -> bool {
        self.caller().cancellation.is_cancelled()
    }

    /// Tells the client, if it asked, that `done` of `total` steps are done. A `total` of 0 says
    /// only that the call is still at work.
    pub async fn progress(&self, done: usize, total: usize) {
        if let Some(progress) = &self.caller().progress {
            progress.report(done, total).await;
        }
    }

    /// How long the client will still wait for this call, if it has a limit.
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.caller().deadline?.saturating_duration_since(Instant::now()))
    }

    /// Waits, and sends progress meanwhile. Returns `false` at once if the wait would outlast the
    /// client's patience, and as soon as the call is cancelled.
    pub async fn wait(&self, duration: Duration) -> bool {
        if self.time_left().is_some_and(|left| left < duration) {
            return false;
        }
        let mut left = duration;
        while !left.is_zero() {
            self.progress(0, 0).await;
            let nap = left.min(PROGRESS_INTERVAL);
            let slept = self.caller().cancellation.run_until_cancelled(tokio::time::sleep(nap));
            if slept.await.is_none() {
                return false;
            }
            left -= nap;
        }
        true
    }

    /// The most bytes that this call's result should have, if there is a limit.
    pub fn max_result_bytes(&self) -> Option<usize> {
        self.budget
    }

    /// How many of a listing's items fit the budget, showing only `fields` if any are given.
    /// The first item always fits.
    pub fn fit<T: Serialize>(&self, items: &[T], fields: &[String]) -> usize {
        self.budget.map_or(items.len(), |bytes| budget::fit(items, fields, bytes))
    }
}
