//! Listing and calling tools, and the log of calls.

use std::{borrow::Cow, pin::pin, time::Instant};

use memos_mcp_tools::{Answer, Asking, Caller, Error, ErrorKind, Outcome};
use rmcp::{
    ErrorData,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, JsonObject,
        ListToolsResult, LoggingLevel, LoggingMessageNotificationParam,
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
    let (server, narrowing) = (request.server, &request.admission.narrowing);
    let tools = match (server.short_list(narrowing, &request.caller), &request.admission.slot) {
        (Some(tools), _) => tools,
        (None, Some(slot)) => {
            slot.fill(Filling::Tools(server.listing(narrowing, &request.caller)));
            Vec::new()
        }
        (None, None) => {
            let offered = request.tools();
            let definitions = offered.iter().map(|tool| tool.definition().clone());
            let mut tools: Vec<_> =
                definitions.chain(server.approve_tool(narrowing, &request.caller)).collect();
            tools.sort_by(|one, other| one.name.cmp(&other.name));
            tools
        }
    };
    ListToolsResult::with_all_items(tools)
        .with_ttl_ms(LIST_LIFETIME_MS)
        .with_cache_scope(CacheScope::Private)
}

pub async fn call(
    request: Request<'_>,
    params: CallToolRequestParams,
) -> Result<CallToolResponse, ErrorData> {
    let (server, admission) = (request.server, &request.admission);
    if !server.tools.is_approve(&params.name) {
        server.resolve(&params.name, &admission.narrowing).map_err(protocol_error)?.1.ok();
    }
    let can_reach_client = request.handler.connection.is_some() && !admission.result_only;
    let asking = Asking { params, request: &request.rmcp, can_reach_client };
    let run = |name, arguments, caller| run_and_log(&request, name, arguments, caller);
    Ok(match (server.tools.answer(asking, request.caller.clone(), run).await, &admission.slot) {
        (Answer::Done(Outcome::Json(json)), Some(slot)) if is_one_line(&json) => {
            slot.fill(Filling::Structured(json));
            CallToolResult::success(Vec::new()).into()
        }
        (Answer::Done(outcome), _) => outcome.into_result().into(),
        (Answer::Form(form), _) => form.into(),
    })
}

/// A call that was held runs again through here, so it is again held to what is on offer.
async fn run_and_log(
    request: &Request<'_>,
    name: String,
    arguments: JsonObject,
    caller: Caller,
) -> Outcome {
    let (server, start) = (request.server, Instant::now());
    let (tool, permission) = match server.resolve(&name, &request.admission.narrowing) {
        Ok(resolved) => resolved,
        Err(error) => return Outcome::Failure(error),
    };
    let logged = server.acting_tool(tool, &arguments);
    let verified = match permission {
        Ok(()) => request.verify().await,
        refused => refused,
    };
    let caller = Caller { name: server.name_of(&caller), ..caller };
    let person = caller.person();
    let outcome = match verified {
        Ok(()) => run(request, tool, arguments, caller).await,
        Err(error) => Outcome::Failure(error),
    };
    log(request, logged, &person, &outcome, start).await;
    outcome
}

async fn run(
    request: &Request<'_>,
    tool: &'static str,
    arguments: JsonObject,
    caller: Caller,
) -> Outcome {
    let shutdown = &request.server.shutdown;
    let _running = shutdown.calls.token();
    if shutdown.cancel_calls.is_cancelled() {
        let message = "The server is stopping, and did nothing.";
        return Outcome::Failure(Error::new(ErrorKind::Cancelled, message));
    }
    let mut call = pin!(request.server.call(tool, arguments, caller, &request.admission.narrowing));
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
async fn log(
    request: &Request<'_>,
    tool: &'static str,
    person: &str,
    outcome: &Outcome,
    start: Instant,
) {
    let (level, status) = match outcome {
        Outcome::Failure(error) => (LoggingLevel::Error, status(error.kind())),
        _ => (LoggingLevel::Info, "ok".into()),
    };
    let ms = (start.elapsed().as_secs_f64() * 1e4).round() / 10.0;
    tracing::info!(tool = %tool, status = %status, ms, person);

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
