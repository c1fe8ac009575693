//! Listing and calling tools, and the log of calls.

use std::{borrow::Cow, pin::pin, time::Instant};

use memos_mcp_tools::{Error, ErrorKind, Outcome};
use rmcp::{
    ErrorData,
    model::{
        CacheScope, CallToolRequestParams, CallToolResult, JsonObject, ListToolsResult,
        LoggingLevel, LoggingMessageNotificationParam,
    },
};

use super::request::{Request, protocol_error};
use crate::{
    lock,
    splice::{Filling, is_one_line},
};

/// The list changes only when the server is restarted.
const LIST_LIFETIME_MS: u64 = 5 * 60 * 1000;

pub fn list(request: Request<'_>) -> ListToolsResult {
    let short_list = request.server.short_list(&request.admission.narrowing);
    let tools = match (short_list, &request.admission.slot) {
        (Some(tools), _) => tools,
        (None, Some(slot)) => {
            slot.fill(Filling::Tools(request.server.listing(&request.admission.narrowing)));
            Vec::new()
        }
        (None, None) => request.tools().iter().map(|tool| tool.definition().clone()).collect(),
    };
    ListToolsResult::with_all_items(tools)
        .with_ttl_ms(LIST_LIFETIME_MS)
        .with_cache_scope(CacheScope::Private)
}

pub async fn call(
    request: Request<'_>,
    params: CallToolRequestParams,
) -> Result<CallToolResult, ErrorData> {
    let (server, narrowing, start) = (request.server, &request.admission.narrowing, Instant::now());
    let (tool, permission) = server.resolve(&params.name, narrowing).map_err(protocol_error)?;
    let arguments = params.arguments.unwrap_or_default();
    let logged = server.acting_tool(tool, &arguments);
    let outcome = match permission {
        Ok(()) => run(&request, tool, arguments).await,
        Err(error) => Outcome::Failure(error),
    };
    log(&request, logged, &outcome, start).await;
    Ok(match (outcome, &request.admission.slot) {
        (Outcome::Json(json), Some(slot)) if is_one_line(&json) => {
            slot.fill(Filling::Structured(json));
            CallToolResult::success(Vec::new())
        }
        (outcome, _) => outcome.into_result(),
    })
}

async fn run(request: &Request<'_>, tool: &str, arguments: JsonObject) -> Outcome {
    let shutdown = &request.server.shutdown;
    let _running = shutdown.calls.token();
    if let Err(error) = request.verify().await {
        return Outcome::Failure(error);
    }
    if shutdown.cancel_calls.is_cancelled() {
        let message = "The server is stopping, and did nothing.";
        return Outcome::Failure(Error::new(ErrorKind::Cancelled, message));
    }
    let (caller, narrowing) = (request.caller.clone(), &request.admission.narrowing);
    let mut call = pin!(request.server.call(tool, arguments, caller, narrowing));
    match shutdown.cancel_calls.run_until_cancelled(&mut call).await {
        Some(outcome) => outcome,
        None => {
            request.caller.cancellation.cancel();
            call.await
        }
    }
}

/// Logs a call here, and to a client that asked. An error's text may quote what was sent or
/// stored, so only its kind is logged.
async fn log(request: &Request<'_>, tool: &'static str, outcome: &Outcome, start: Instant) {
    let (level, status) = match outcome {
        Outcome::Failure(error) => (LoggingLevel::Error, status(error.kind())),
        _ => (LoggingLevel::Info, "ok".into()),
    };
    let ms = (start.elapsed().as_secs_f64() * 1e4).round() / 10.0;
    tracing::info!(tool = %tool, status = %status, ms);

    let of_connection = || *lock(&request.handler.connection.as_ref()?.log_level);
    let wanted = request.rmcp.meta.log_level().or_else(of_connection);
    if wanted.is_some_and(|least| level as u8 >= least as u8) && !request.admission.result_only {
        let data = serde_json::json!({ "tool": tool, "status": status, "ms": ms });
        let message = LoggingMessageNotificationParam::new(level, data);
        // A client that has gone away needs no log.
        Box::pin(request.rmcp.peer.notify_logging_message(message)).await.ok();
    }
}

fn status(kind: ErrorKind) -> Cow<'static, str> {
    match kind {
        ErrorKind::Status(status) => status.as_str().to_owned().into(),
        kind => format!("{kind:?}").to_lowercase().into(),
    }
}
