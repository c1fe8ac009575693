//! The way that every write takes: it passes the gate, its steps are recorded, and only then is
//! it sent.

use std::{
    future::Future,
    sync::{Arc, atomic::Ordering},
};

use futures_util::future::BoxFuture;
use memos_mcp_tools::{Context, Error, ErrorKind, Risk};
use serde::Serialize;

use super::{
    Call, Step,
    gate::{self, Passed},
};
use crate::client;

/// Where steps are kept. Give one to the tools as an `Arc<dyn Recorder>`.
pub trait Recorder: Send + Sync {
    /// Stores the steps of one write durably, and returns the record's number.
    fn record<'a>(
        &'a self,
        cx: &'a Context,
        call: &'a Call,
        steps: &'a [Step],
    ) -> BoxFuture<'a, Result<i64, Error>>;

    /// Removes the record of a write that Memos did not carry out.
    fn forget(&self, record: i64) -> BoxFuture<'_, Result<(), Error>>;
}

pub(super) fn is_recording(cx: &Context) -> bool {
    cx.get::<Arc<dyn Recorder>>().is_some()
}

/// Records `steps`, and then awaits `send`.
pub(super) async fn write<T>(
    cx: &Context,
    _: Passed,
    steps: Vec<Step>,
    send: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    let history = cx.get::<Arc<dyn Recorder>>().zip(Call::of(cx)).filter(|_| !steps.is_empty());
    let mut record = None;
    if let Some((history, call)) = history {
        // A wrong token is not the history's failure.
        client::me(cx).await?;
        match history.record(cx, call, &steps).await {
            Ok(number) => {
                record = Some(number);
                call.recorded_writes.fetch_add(1, Ordering::Relaxed);
                cx.annotate("change", call.recorded().into());
            }
            Err(error) if steps.iter().any(Step::overwrites) => return Err(unrecorded(&error)),
            Err(error) => {
                cx.notice(format!("This is not in the history, so it cannot be undone. {error}"));
            }
        }
    }
    let result = send.await;
    client::note_written(cx, steps.iter().flat_map(Step::memos));
    if let (Some((history, call)), Some(record), Err(error)) = (history, record, &result)
        && changed_nothing(error)
        && history.forget(record).await.is_ok()
    {
        call.recorded_writes.fetch_sub(1, Ordering::Relaxed);
        cx.annotate("change", call.recorded().into());
    }
    result
}

/// Passes a change to what the caller cannot read. Nothing can say who else reads that, so it is
/// risky, and a history could not hold it.
pub(super) fn check_unreadable(
    cx: &Context,
    name: &str,
    change: &impl Serialize,
) -> Result<Passed, Error> {
    if is_recording(cx) {
        return Err(unrecorded(&format!("You cannot read {name}.")));
    }
    let words =
        format!("Make this change to {}, which others may read and you cannot:", Risk::name(name));
    gate::check_other(cx, words, &serde_json::to_string(change)?, "")
}

fn unrecorded(cause: &impl std::fmt::Display) -> Error {
    Error::refused(format!(
        "Not done, because the history cannot save what this would replace. {cause}"
    ))
    .advise("To go ahead with no undo, the operator can start this server with --history off.")
}

fn changed_nothing(error: &Error) -> bool {
    match error.kind() {
        ErrorKind::Arguments | ErrorKind::Refused | ErrorKind::Unreachable => true,
        ErrorKind::DryRun => true,
        ErrorKind::Status(status) => status.is_client_error(),
        _ => false,
    }
}
