//! What happens around every tool call, whichever tool it is.

use std::{collections::HashSet, sync::Arc};

use memos_mcp_tools::{Context, Error, Outcome, ToolCall, Tools};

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
    tools.keep_items_whole().wrap_calls(move |cx, call: ToolCall| {
        let is_ours = ours.contains(call.tool().info().name);
        run(cx, call, is_ours)
    });
}

async fn run(cx: Context, mut call: ToolCall, is_ours: bool) -> Result<Outcome, Error> {
    let tool = call.tool().info().name;
    let cx = guards::begin_call(&cx, Some(tool));
    if is_ours {
        refuse_a_filter_on_hidden_text(&cx, &call)?;
        arguments::prepare(&cx, &mut call).await?;
    }
    if LISTINGS.contains(&tool) && client::is_anonymous(&cx).await {
        cx.notice("No token was given, so this has only what is public.");
    }
    call.run(cx.clone()).await.map_err(|error| match Call::of(&cx).and_then(|it| it.recorded()) {
        Some(change) => error.advise(format!("What may have been done is the change {change}.")),
        None => error,
    })
}

/// How long a filter takes, or whether it fails, could tell what a hidden memo says.
fn refuse_a_filter_on_hidden_text(cx: &Context, call: &ToolCall) -> Result<(), Error> {
    let has_filter = call.arguments.get("filter").is_some_and(|it| !it.is_null() && it != "");
    if has_filter && !client::HiddenTags::of(cx).is_empty() {
        return Err(Error::refused(
            "With hidden tags (--hide-tags), no tool takes a `filter`. Use search_memos.",
        ));
    }
    Ok(())
}
