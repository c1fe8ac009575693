//! Who is making a call, and the ways in which they can be reached while it runs.

use std::{
    future::Future,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use futures_util::future::BoxFuture;
use rmcp::{RoleServer, model::ProgressNotificationParam, service::RequestContext};
use tokio_util::sync::CancellationToken;

use crate::{Approval, Credentials, Risky, endpoint::Scheme};

/// MCP clients commonly give up on a call after 60 seconds.
const TIME_FOR_A_CALL: Duration = Duration::from_secs(50);

/// Who is making a call. The default is an anonymous remote caller.
#[derive(Clone, Default)]
pub struct Caller {
    /// Sent with each request to the API.
    pub credentials: Credentials,
    /// Whether the caller is the operator, on this machine: over stdio or the shell.
    pub local: bool,
    /// What the API calls this person, if a check of their credentials has told.
    pub name: Option<Arc<str>>,
    /// Whether the call came over MCP, where a risky write asks unless the operator chose otherwise.
    pub is_model: bool,
    /// Narrows what the operator's setting does with risky writes. A middleware can set it, with a
    /// `Risky` among the extensions of an HTTP request.
    pub risky: Risky,
    /// The person's yes, when a call is run again after they were asked.
    pub approval: Option<Approval>,
    /// Tools that are not on offer to this caller, and so are not used on their behalf.
    pub withheld: Vec<&'static str>,
    /// The call ends with a description of its request, and does not send it.
    pub dry_run: bool,
    /// Tells apart the callers who share credentials: a connection, a session or a sign-in.
    pub session: Option<Arc<str>>,
    /// Copied into each request, so that an in-process API sees what a middleware decided.
    pub extensions: http::Extensions,
    /// Cancelled when the client gives up.
    pub cancellation: CancellationToken,
    /// Where progress goes, if the client asked for it.
    pub progress: Option<Progress>,
    /// When a long call should stop and say how to go on, so that its client still hears that.
    pub deadline: Option<Instant>,
}

impl Caller {
    /// The operator, with these credentials.
    pub fn local(credentials: Credentials) -> Self {
        Self { credentials, local: true, ..Self::default() }
    }

    /// The sender of an MCP request. Over HTTP that is whoever the request's own headers name;
    /// only on other transports is it the operator.
    pub fn from_request(
        request: &RequestContext<RoleServer>,
        schemes: &[Scheme],
        operator: &Credentials,
    ) -> Self {
        let progress = request.meta.get_progress_token().map(|token| {
            let peer = request.peer.clone();
            let last = Mutex::new((0.0, None));
            Progress::new(move |done, total| {
                let peer = peer.clone();
                let mut last = crate::unpoisoned(&last);
                // MCP wants each figure above the one before, also while a call only waits.
                last.0 = f64::max(done as f64, last.0 + 0.001);
                if total > 0 {
                    last.1 = Some(total as f64);
                }
                let mut update = ProgressNotificationParam::new(token.clone(), last.0);
                update.total = last.1;
                // A client that has gone away needs no progress.
                async move { drop(peer.notify_progress(update).await) }
            })
        });
        let cancellation = request.ct.clone();
        let (credentials, local, extensions) = match request.extensions.get() {
            Some(http::request::Parts { headers, extensions, .. }) => {
                (Credentials::from_headers(headers, schemes), false, extensions.clone())
            }
            None => (operator.clone(), true, http::Extensions::new()),
        };
        let parts = request.extensions.get::<http::request::Parts>();
        let session =
            parts.and_then(|it| Some(it.headers.get("mcp-session-id")?.to_str().ok()?.into()));
        let risky = extensions.get().copied().unwrap_or_default();
        let caller = Self { credentials, local, session, extensions, risky, ..Self::default() };
        Self { is_model: true, cancellation, progress, ..caller }.with_fresh_deadline()
    }

    pub(crate) fn with_fresh_deadline(self) -> Self {
        Self { deadline: Some(Instant::now() + TIME_FOR_A_CALL), ..self }
    }

    /// Who this is, for a log: their name, or else a label that tells their credentials from others.
    pub fn person(&self) -> String {
        self.name.as_deref().map_or_else(|| self.credentials.label(), str::to_owned)
    }
}

/// Receives how many steps of a call are done, and how many there are.
#[derive(Clone)]
pub struct Progress(Arc<dyn Fn(usize, usize) -> BoxFuture<'static, ()> + Send + Sync>);

impl Progress {
    /// Reports through a function of the steps done and the total.
    pub fn new<F, Fut>(report: F) -> Self
    where
        F: Fn(usize, usize) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = ()> + Send + 'static,
    {
        Self(Arc::new(move |done, total| Box::pin(report(done, total))))
    }

    pub(crate) async fn report(&self, done: usize, total: usize) {
        (self.0)(done, total).await;
    }
}
