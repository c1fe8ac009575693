//! `edit_memo`: changing part of a note without reading or rewriting the rest.

use memos_mcp_tools::{Context, Error, Hints, ToolInfo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{draft::Draft, given};
use crate::{
    api::{self, Memo, MemoUpdateMemoBody, MemoUpdateMemoInput},
    guards, versions,
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "edit_memo",
    title: "Edit Memo",
    description: "Change part of a memo's text, such as ticking a box, or add to its end, without \
        reading it first. All edits apply, in order, or none. Returns the changed lines.",
    toolset: "memos",
    hints: Hints::CHANGE,
};

/// Each edit is a pass over the note, made while other writers wait.
const MAX_EDITS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Input {
    /// memos/ID
    name: String,
    edits: Option<Vec<Edit>>,
    /// Text to add, starting on a new line.
    append: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Edit {
    /// Exact text that occurs once.
    old: String,
    new: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    lines: Vec<String>,
}

pub(super) async fn edit_memo(cx: Context, input: Input) -> Result<Output, Error> {
    let (edits, append) = (input.edits.unwrap_or_default(), given(input.append));
    if edits.is_empty() && append.is_none() {
        return Err(Error::arguments("Give `edits`, `append` or both."));
    }
    if edits.len() > MAX_EDITS {
        return Err(Error::arguments(format!("One call takes up to {MAX_EDITS} edits.")));
    }
    let (cx, memo) = guards::read_for_change(&cx, &input.name).await?;
    let mut draft = Draft::new(&memo.content);
    for (index, Edit { old, new }) in edits.iter().enumerate() {
        let refusal = |problem| {
            Error::refused(format!("Nothing was changed: `edits[{index}].old` {problem}."))
        };
        draft.replace(old, new).map_err(refusal)?;
    }
    if let Some(text) = append {
        draft.append(&text);
    }
    if draft.text() != memo.content {
        store(&cx, &memo, draft.text()).await?;
    }
    Ok(Output { lines: draft.changed_lines().into_iter().map(str::to_owned).collect() })
}

/// Gives `memo` a new text. The size limit costs requests to learn, so only a refusal asks for it.
pub(super) async fn store(cx: &Context, memo: &Memo, content: &str) -> Result<Memo, Error> {
    let body = MemoUpdateMemoBody { content: Some(content.to_owned()), ..Default::default() };
    let update = MemoUpdateMemoInput { memo: memo.name.clone(), body, ..Default::default() };
    let error = match api::memo_update_memo(cx, update).await {
        Err(error)
            if error.status().is_some_and(|status| status.is_client_error())
                && error.retry_after().is_none() =>
        {
            error
        }
        result => return result,
    };
    let limit = versions::limits(cx).await.ok().and_then(|limits| limits.content_bytes);
    Err(limit.filter(|limit| content.len() > *limit).map_or(error, |limit| {
        Error::refused(format!(
            "Nothing was changed: the text would be {} bytes, and Memos takes {limit}. This memo has {} \
             bytes left. Shorten it, or go on in a new memo.",
            content.len(),
            limit.saturating_sub(memo.content.len())
        ))
    }))
}
