//! One change to many memos: each with its own outcome, at a pace that Memos accepts.

use std::{future::Future, sync::OnceLock};

use futures_util::{StreamExt, stream};
use http::StatusCode;
use memos_mcp_tools::{Context, Cut, Error, ErrorKind, Risky};
use schemars::JsonSchema;
use serde::Serialize;

use super::plan::Write;
use crate::{client, guards};

/// Hides the time that requests spend on the network. SQLite writes one at a time whatever we do.
const MEMOS_AT_ONCE: usize = 4;
pub(crate) const NOT_TRIED: &str = "Not tried.";

/// What became of each memo, in the order in which they were named.
pub(crate) struct Report<T> {
    pub done: Vec<(String, T)>,
    pub failed: Vec<Failure>,
    /// Why the last memos were not tried, and the first of them.
    pub stopped: Option<(String, String)>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Failure {
    pub name: String,
    pub error: String,
}

impl<T> Report<T> {
    /// Asks once for the writes that were planned. A dry run asks nobody, but can be refused.
    pub(super) async fn pass_the_gate(
        mut self,
        cx: &Context,
        is_dry_run: bool,
        planned: impl Fn(&T) -> &Write,
    ) -> Result<Self, Error> {
        if is_dry_run && cx.risky() != Risky::Refuse {
            return Ok(self);
        }
        let writes: Vec<_> = self.done.iter().map(|(_, it)| planned(it).for_the_gate()).collect();
        let passed = guards::check_first(cx, &writes).await?;
        for (name, _) in self.done.split_off(passed) {
            self.not_tried(name, format!("One call checks who can read {passed} memos at most."));
        }
        Ok(self)
    }

    /// Takes the memos that got through this stage through the next. The others stay as they are.
    pub async fn then<U, F: Future<Output = Result<U, Error>>>(
        self,
        cx: &Context,
        change: impl Fn(String) -> F,
    ) -> Report<U> {
        let names = self.done.into_iter().map(|(name, _)| name).collect();
        let mut next = each(cx, names, Stage::Writing, change).await;
        next.failed.splice(..0, self.failed);
        Report { stopped: next.stopped.or(self.stopped), ..next }
    }

    fn not_tried(&mut self, name: String, reason: String) {
        self.stopped.get_or_insert((reason, name.clone()));
        self.failed.push(Failure { name, error: NOT_TRIED.to_owned() });
    }
}

/// Progress must only grow, so only the writing reports it.
#[derive(PartialEq)]
pub(crate) enum Stage {
    Planning,
    Writing,
}

/// Works on the memos, until the call has to stop or no other could succeed.
pub(crate) async fn each<T, F: Future<Output = Result<T, Error>>>(
    cx: &Context,
    names: Vec<String>,
    stage: Stage,
    change: impl Fn(String) -> F,
) -> Report<T> {
    let total = names.len();
    let reason_to_stop = OnceLock::new();
    let attempt = |name: String| async {
        if reason_to_stop.get().is_some() {
            return (name, None);
        }
        let cancelled = || Error::refused("The call was cancelled.");
        let pace = if cx.is_cancelled() { Err(cancelled()) } else { client::pace(cx).await };
        if let Err(reason) = pace {
            reason_to_stop.get_or_init(|| reason.to_string());
            return (name, None);
        }
        let outcome = change(name.clone()).await;
        if outcome.as_ref().is_err_and(would_recur) {
            reason_to_stop.get_or_init(|| format!("The call stopped at the error of {name}."));
        }
        (name, Some(outcome))
    };
    let mut outcomes = stream::iter(names).map(attempt).buffered(MEMOS_AT_ONCE);
    let mut report = Report { done: Vec::new(), failed: Vec::new(), stopped: None };
    while let Some((name, outcome)) = outcomes.next().await {
        match outcome {
            Some(Ok(value)) => report.done.push((name, value)),
            Some(Err(error)) => report.failed.push(Failure { name, error: error.to_string() }),
            None => {
                report.not_tried(name, reason_to_stop.get().cloned().unwrap_or_default());
                continue;
            }
        }
        if stage == Stage::Writing {
            cx.progress(report.done.len() + report.failed.len(), total).await;
        }
    }
    report
}

pub(crate) fn would_recur(error: &Error) -> bool {
    error.retry_after().is_some()
        || error.is_outcome_unknown()
        || matches!(
            error.kind(),
            ErrorKind::Unreachable | ErrorKind::Status(StatusCode::UNAUTHORIZED)
        )
}

/// Lets the lists of memos that succeeded give way to the budget, and last the failures.
pub(super) fn allow_cuts(cx: &Context, lists: &[&'static str], succeeded: usize, failed: usize) {
    for list in lists.iter().chain(&["/failed"]) {
        cx.may_cut(Cut::list(list, format!("In all, {succeeded} succeeded and {failed} failed.")));
    }
}
