//! What happens around every tool call, whichever tool it is.

use std::{collections::HashSet, sync::Arc};

use memos_mcp_tools::{Context, Error, NOTICE_KEY, Outcome, ToolCall, Tools};
use serde_json::{Map, Value};

use crate::{
    arguments, client,
    guards::{self, Call},
};

/// The tools whose result could be taken for all that there is.
const LISTINGS: [&str; 6] = [
    "memo_list_memos",
    "list_memos",
    "search_memos",
    "list_tags",
    "memo_list_memo_comments",
    "list_memo_comments",
];

/// Call this last: the arguments of tools that an embedder adds later are left as they are.
pub(crate) fn add(tools: &mut Tools) {
    let ours: Arc<HashSet<&str>> = Arc::new(tools.iter().map(|tool| tool.info().name).collect());
    tools.wrap_calls(move |cx, call: ToolCall| {
        let is_ours = ours.contains(call.tool().info().name);
        run(cx, call, is_ours)
    });
}

async fn run(cx: Context, mut call: ToolCall, is_ours: bool) -> Result<Outcome, Error> {
    let tool = call.tool().info().name;
    let cx = guards::begin_call(&cx, Some(tool));
    let mut notices = Vec::new();
    if is_ours {
        notices.extend(arguments::prepare(&cx, &mut call).await?);
    }
    let result = call.run(cx.clone()).await;

    let call = Call::of(&cx);
    let change = call.and_then(|call| call.recorded());
    let outcome = result.map_err(|error| match change {
        Some(change) => error.advise(format!("What may have been done is the change {change}.")),
        None => error,
    })?;
    if let Some(cause) = call.and_then(|call| call.unrecorded.get()) {
        notices.push(format!("This is not in the history, so it cannot be undone. {cause}"));
    }
    if LISTINGS.contains(&tool) && client::is_anonymous(&cx).await {
        notices.push("No token was given, so this has only what is public.".to_owned());
    }
    Ok(amend(outcome, change, notices))
}

fn amend(outcome: Outcome, change: Option<&str>, mut notices: Vec<String>) -> Outcome {
    let Outcome::Json(text) = &outcome else { return outcome };
    if change.is_none() && notices.is_empty() {
        return outcome;
    }
    let Ok(mut result) = serde_json::from_str::<Map<String, Value>>(text) else { return outcome };
    if let Some(change) = change {
        result.entry("change").or_insert(change.into());
    }
    if let Some(Value::String(said)) = result.get(NOTICE_KEY) {
        notices.insert(0, said.clone());
    }
    if !notices.is_empty() {
        result.insert(NOTICE_KEY.to_owned(), notices.join(" ").into());
    }
    Outcome::Json(Value::Object(result).to_string())
}
