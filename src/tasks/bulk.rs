//! One change to many memos: each with its own outcome, at a pace that Memos accepts.

use std::{future::Future, time::Duration};

use http::StatusCode;
use memos_mcp_tools::{Context, Error, ErrorKind};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

/// Memos counts requests by the minute, so a longer wait is some other limit.
const LONGEST_WAIT: Duration = Duration::from_secs(65);
const TRIES: usize = 3;

#[derive(Default)]
pub(super) struct Report {
    pub(super) changed: Vec<String>,
    pub(super) failed: Vec<Failure>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Failure {
    name: String,
    error: String,
}

impl Report {
    pub(super) fn record(&mut self, name: String, outcome: Result<(), Error>) {
        match outcome {
            Ok(()) => self.changed.push(name),
            Err(error) => self.failed.push(Failure { name, error: error.to_string() }),
        }
    }

    /// Cuts the names down to the result budget, failures last, and returns the notice if it did.
    pub(super) fn keep_what_fits(&mut self, cx: &Context) -> Option<String> {
        let (changed, failed) = (self.changed.len(), self.failed.len());
        let failures = self.failed.iter().map(|failure| json!(failure));
        let entries: Vec<Value> =
            failures.chain(self.changed.iter().map(|name| json!(name))).collect();
        let fitting = cx.fit(&entries, &[]);
        self.failed.truncate(fitting);
        self.changed.truncate(fitting.saturating_sub(failed));
        (fitting < entries.len())
            .then(|| format!("The lists are cut to fit the size limit. In all, {changed} succeeded and {failed} failed."))
    }
}

/// Changes the memos in turn, until the call is cancelled or no other could succeed.
pub(super) async fn each<F: Future<Output = Result<(), Error>>>(
    cx: &Context,
    names: Vec<String>,
    change: impl Fn(String) -> F,
) -> Report {
    let total = names.len();
    let mut report = Report::default();
    let mut has_stopped = false;
    for (index, name) in names.into_iter().enumerate() {
        if has_stopped || cx.is_cancelled() {
            report.record(name, Err(Error::other("Not tried.")));
            continue;
        }
        let outcome = patiently(cx, || change(name.clone())).await;
        has_stopped = outcome.as_ref().is_err_and(would_recur);
        report.record(name, outcome);
        cx.progress(index + 1, total).await;
    }
    report
}

/// Waits out a rate limit. Memos did nothing with a request that it refused for one.
async fn patiently<F: Future<Output = Result<(), Error>>>(
    cx: &Context,
    change: impl Fn() -> F,
) -> Result<(), Error> {
    for _ in 1..TRIES {
        let Err(error) = change().await else { return Ok(()) };
        let Some(wait) = error.retry_after().filter(|wait| *wait <= LONGEST_WAIT) else {
            return Err(error);
        };
        cx.caller()
            .cancellation
            .run_until_cancelled(tokio::time::sleep(wait))
            .await
            .ok_or(error)?;
    }
    change().await
}

fn would_recur(error: &Error) -> bool {
    error.retry_after().is_some()
        || error.is_outcome_unknown()
        || matches!(
            error.kind(),
            ErrorKind::Unreachable | ErrorKind::Status(StatusCode::UNAUTHORIZED)
        )
}
