//! What a handler is given: the caller, and the way to the API.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use http::{Extensions, Request, Response};
use schemars::Schema;
use serde_json::Value;

use super::{Audit, CallState, Upstream, exchange, state::Gathered};
use crate::{
    Callable, Caller, Credentials, Cut, Error, ErrorKind, FromReply, Next, ReplyBody, Risky,
    ToolOutput, endpoint::Endpoint, reply, schema::Shapes,
};

/// Often enough to keep a client from timing out while a call waits.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);

/// One caller's way to the API. Clones are cheap.
#[derive(Clone)]
pub struct Context {
    shared: Arc<Shared>,
    caller: Arc<Caller>,
    scope: Option<Arc<Extensions>>,
    /// The call of a tool that this is a part of. A program's own typed calls are in none.
    call: Option<Arc<CallState>>,
    /// Whether what is returned through this context becomes that call's result.
    is_direct: bool,
    pub(super) is_background: bool,
}

/// What all the calls of one tool set have in common.
#[derive(Clone)]
pub(crate) struct Shared {
    pub upstream: Upstream,
    /// The `Next` of each operation that has wrappers.
    pub wrappers: Extensions,
    /// What the application provided.
    pub values: Extensions,
    pub audit: Option<Arc<Audit>>,
}

impl Context {
    pub(crate) fn new(shared: Arc<Shared>, caller: Caller) -> Self {
        let caller = Arc::new(caller);
        Self { shared, caller, scope: None, call: None, is_direct: false, is_background: false }
    }

    /// Calls an operation through all its wrappers. The result is whole: the budget is only
    /// for what a model reads.
    pub async fn call<I: Callable>(&self, input: I) -> Result<I::Result, Error> {
        Self { is_direct: false, ..self.clone() }.through_wrappers(input).await
    }

    /// A context for work that outlives the call. It has no deadline, is not cancelled with the
    /// call, and its requests take no turn from any call.
    #[must_use]
    pub fn in_background(&self) -> Self {
        let Caller { credentials, local, extensions, risky, .. } = self.caller().clone();
        let caller = Caller { credentials, local, extensions, risky, ..Caller::default() };
        Self { is_background: true, ..Self::new(Arc::clone(&self.shared), caller) }
    }

    pub(crate) fn is_audited(&self) -> bool {
        self.shared.audit.is_some()
    }

    pub(crate) fn upstream(&self) -> &Upstream {
        &self.shared.upstream
    }

    /// The context for the handler of `call`.
    pub(crate) fn handling(&self, call: &Arc<CallState>) -> Self {
        Self { call: Some(Arc::clone(call)), is_direct: true, ..self.clone() }
    }

    pub(crate) fn outside_the_call(self) -> Self {
        Self { call: None, is_direct: false, ..self }
    }

    /// Reads or changes what the call has gathered, if this context is in one.
    pub(crate) fn with_call<T>(&self, function: impl FnOnce(&mut Gathered) -> T) -> Option<T> {
        Some(function(&mut self.call.as_ref()?.gathered()))
    }

    fn direct_call(&self) -> Option<&CallState> {
        self.call.as_deref().filter(|_| self.is_direct)
    }

    pub(crate) async fn through_wrappers<I: Callable>(&self, input: I) -> Result<I::Result, Error> {
        self.shared.wrappers.get::<Next<I>>().unwrap_or(&Next::REQUEST).run(self, input).await
    }

    pub(crate) async fn request<O: FromReply + ToolOutput>(
        &self,
        endpoint: &'static Endpoint,
        writes: bool,
        request: Request<Bytes>,
    ) -> Result<O, Error> {
        let reply = self.send(endpoint, writes, request).await?;
        self.decode(reply.clone(), writes).or_else(|error| {
            let (mended, error) = self.mend(&reply, O::reply_schema, error)?;
            O::from_reply(mended).map_err(|_| error)
        })
    }

    /// A reply that differs from its document, made to fit its type, so that a tool's wrappers
    /// can pass it on. A typed caller gets only the error, which quotes no omitted field.
    fn mend(
        &self,
        reply: &Response<Bytes>,
        schema: fn() -> Option<Schema>,
        error: Error,
    ) -> Result<(Response<Bytes>, Error), Error> {
        let schema = schema().filter(|_| error.kind() == ErrorKind::Undecodable);
        let Some((data, differences)) =
            schema.and_then(|schema| reply::conform(&Shapes::new(&schema), reply))
        else {
            return Err(error);
        };
        let data = data.to_string();
        let error = reply::quoting(error, &self.credentials().redact(&data));
        if !self.makes_result() {
            return Err(error);
        }
        self.notice(differences);
        Ok((Response::new(data.into()), error))
    }

    pub(crate) async fn send(
        &self,
        endpoint: &Endpoint,
        writes: bool,
        mut request: Request<Bytes>,
    ) -> Result<Response<Bytes>, Error> {
        if let Some(call) = self.direct_call() {
            call.add_link_query(&mut request)?;
        }
        let reply = self.exchange(Some(endpoint), writes, request).await?;
        if let Some(call) = self.direct_call() {
            call.gathered().reply = reply.clone();
        }
        if reply.status().is_redirection() {
            return Err(reply::redirect(&reply, self.credentials()));
        }
        Ok(reply)
    }

    /// The way that every request takes. A write passes the gate, and is recorded before it is sent.
    async fn exchange(
        &self,
        endpoint: Option<&Endpoint>,
        writes: bool,
        mut request: Request<Bytes>,
    ) -> Result<Response<Bytes>, Error> {
        if self.caller().dry_run && (writes || endpoint.is_some()) {
            self.credentials().apply(endpoint.map_or(&[], |it| it.security), &mut request)?;
            return Err(self.not_sent(&request));
        }
        if endpoint.is_some_and(|it| it.confirm) && self.risky() != Risky::Allow {
            self.gate(self.risk_of(&request))?;
        }
        let mut line = None;
        if writes {
            if let Some(audit) = &self.shared.audit {
                line = Some(Box::pin(audit.begin(self, &request)).await?);
            }
            self.with_call(|call| call.has_written = true);
        }
        let result = exchange::fetch(self, &self.shared.upstream, endpoint, request).await;
        if let Some(line) = line {
            line.finish(&result);
        }
        result
    }

    /// Decodes a successful reply. `was_write` lets an error say that the change was made.
    pub fn decode<O: FromReply>(
        &self,
        reply: Response<Bytes>,
        was_write: bool,
    ) -> Result<O, Error> {
        O::from_reply(reply)
            .map_err(|error| reply::undecodable(error, was_write, self.credentials()))
    }

    /// Sends a request that no operation describes, with the caller's credentials, and reads the
    /// whole reply. Its URI is relative to the API's root, and a failing status is an error.
    pub async fn fetch(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Error> {
        self.exchange(None, !request.method().is_safe(), request).await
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

    /// The size at which this call's result will be cut, as a hint for how much to fetch. It is
    /// `None` if there is no limit, or if the output goes to a typed caller.
    pub fn max_result_bytes(&self) -> Option<usize> {
        let is_cut = self.direct_call().is_some_and(|call| !call.view.is_page);
        Some(self.upstream().limits.max_result_bytes).filter(|bytes| is_cut && *bytes > 0)
    }

    /// Whether what is returned through this context becomes the result of a tool's call.
    pub fn makes_result(&self) -> bool {
        self.direct_call().is_some_and(|call| !call.view.is_typed)
    }

    /// The paths that the caller selects from the result, tests or counts by, as a hint for what
    /// to fetch. In a listing, they start at an item.
    pub fn named_fields(&self) -> Vec<String> {
        self.direct_call().map(|call| call.gathered().named.clone()).unwrap_or_default()
    }

    /// Says how the result may be cut if it is over the budget. Cuts are made in the order in
    /// which they were given, until it fits.
    pub fn may_cut(&self, cut: Cut) {
        if let Some(call) = self.direct_call() {
            call.gathered().remarks.cuts.push(cut);
        }
    }

    /// Adds a sentence to the `notice` of the tool's result, from any depth of its call.
    pub fn notice(&self, sentence: impl Into<String>) {
        self.with_call(|call| call.remarks.add_notice(sentence.into()));
    }

    /// Adds a key to the tool's result, which neither `fields` nor a cut removes. Null takes it
    /// away again.
    pub fn annotate(&self, key: &str, value: Value) {
        self.with_call(|call| call.remarks.set(key, value));
    }
}
