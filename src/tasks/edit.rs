//! `edit_memo`: changing part of a note without reading or rewriting the rest.

use memos_mcp_tools::{Context, Cut, Error, Hints, ToolInfo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{draft::Draft, given};
use crate::{
    api::{self, Memo, MemoUpdateMemoBody, MemoUpdateMemoInput},
    client, guards,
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

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// memos/ID
    pub name: String,
    pub edits: Option<Vec<Edit>>,
    /// Text to add on a new line, above any closing line of tags.
    pub append: Option<String>,
    /// A heading: append at the end of its section.
    pub under: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// Exact text that occurs once.
    pub old: String,
    pub new: String,
    /// Replace every occurrence.
    pub all: Option<bool>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub lines: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

pub(super) async fn edit_memo(cx: Context, input: Input) -> Result<Output, Error> {
    let (edits, append) = (input.edits.unwrap_or_default(), given(input.append));
    if edits.is_empty() && append.is_none() {
        return Err(Error::arguments("Give `edits`, `append` or both."));
    }
    if edits.len() > MAX_EDITS {
        return Err(Error::arguments(format!("One call takes up to {MAX_EDITS} edits.")));
    }
    let under = given(input.under);
    if under.is_some() && append.is_none() {
        return Err(Error::arguments("`under` says where `append` goes, so give `append` too."));
    }
    guards::edit(&cx, &input.name, |cx, memo| {
        let draft = apply(&memo, &edits, append.as_deref(), under.as_deref());
        async move {
            let draft = draft?;
            if draft.text() != memo.content {
                store(&cx, &memo, new_text(&memo, draft.text().to_owned())).await?;
            }
            Ok(draft)
        }
    })
    .await
    .map(|draft| {
        cx.may_cut(Cut::list("/lines", "All edits were made."));
        Output {
            lines: draft.changed_lines().into_iter().map(str::to_owned).collect(),
            notice: None,
        }
    })
}

fn apply(
    memo: &Memo,
    edits: &[Edit],
    append: Option<&str>,
    under: Option<&str>,
) -> Result<Draft, Error> {
    let refusal = |argument: &str, problem: String| {
        Error::refused(format!("Nothing was changed: `{argument}` {problem}."))
    };
    let mut draft = Draft::new(&memo.content);
    for (index, Edit { old, new, all }) in edits.iter().enumerate() {
        let edited = draft.replace(old, new, *all == Some(true));
        edited.map_err(|problem| refusal(&format!("edits[{index}].old"), problem))?;
    }
    if let Some(text) = append {
        draft.append(text, under).map_err(|problem| refusal("under", problem))?;
    }
    Ok(draft)
}

pub(super) fn new_text(memo: &Memo, content: String) -> MemoUpdateMemoInput {
    let body = MemoUpdateMemoBody { content: Some(content), ..Default::default() };
    MemoUpdateMemoInput { memo: memo.name.clone(), body, ..Default::default() }
}

/// Updates `memo`. The size limit costs requests to learn, so only a refusal asks for it.
pub(super) async fn store(
    cx: &Context,
    memo: &Memo,
    update: MemoUpdateMemoInput,
) -> Result<Memo, Error> {
    let bytes = update.body.content.as_ref().map_or(0, String::len);
    let error = match api::memo_update_memo(cx, update).await {
        Err(error)
            if error.status().is_some_and(|status| status.is_client_error())
                && bytes > memo.content.len()
                && !client::is_clash(&error)
                && error.retry_after().is_none() =>
        {
            error
        }
        result => return result,
    };
    let limit = client::limits(cx).await.ok().and_then(|limits| limits.content_bytes);
    Err(limit.filter(|limit| bytes > *limit).map_or(error, |limit| {
        Error::refused(format!(
            "Nothing was changed: the text would be {bytes} bytes, and Memos takes {limit}. This memo has {} \
             bytes left. Shorten it, or go on in a new memo.",
            limit.saturating_sub(memo.content.len())
        ))
    }))
}
