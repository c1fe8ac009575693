//! `list_changes` and `undo_change`.

use jiff::Timestamp;
use memos_mcp_tools::{Context, Cut, Error, Hints, ToolInfo, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::{
    client,
    guards::Call,
    history::{self, Change},
};

pub(super) const LIST: ToolInfo = ToolInfo {
    name: "list_changes",
    title: "List Changes",
    description: "List your changes made through these tools, newest first.",
    toolset: "memos",
    hints: Hints::READ,
};

pub(super) const UNDO: ToolInfo = ToolInfo {
    name: "undo_change",
    title: "Undo Change",
    description: "Take back one call's changes to memos, comments, files, references and reactions. \
        Later edits are kept. An undo can be undone.",
    toolset: "memos",
    hints: Hints::REPLACE,
};

const PAGE_SIZE: usize = 20;
const MEMOS_NAMED: usize = 3;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListInput {
    /// Only those of this memo.
    pub name: Option<String>,
    pub page_token: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Changes {
    pub changes: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_page_token: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Entry {
    pub change: String,
    pub time: String,
    pub tool: String,
    pub summary: String,
    pub memos: Vec<String>,
    /// How many more memos it changed.
    #[serde(skip_serializing_if = "is_unset")]
    pub more_memos: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undone_by: Option<String>,
}

pub(super) async fn list_changes(cx: Context, input: ListInput) -> Result<Changes, Error> {
    let memo = given(input.name).as_deref().map(client::memo_name).transpose()?;
    let from = given(input.page_token).map(|token| token.parse()).transpose().map_err(|_| {
        Error::arguments("The page token is not from this listing. Leave it out to start again.")
    })?;
    let found = history::changes(&cx, memo, from, PAGE_SIZE + 1).await?;
    let changes = found.iter().take(PAGE_SIZE).map(entry).collect();
    let tokens: Vec<String> = found.iter().map(|change| change.number.to_string()).collect();
    let next_page_token = tokens.get(PAGE_SIZE).cloned();
    let token_at = move |index: usize, _: &_| tokens.get(index).cloned().unwrap_or_default();
    cx.may_cut(Cut::page("/changes", "next_page_token", token_at));
    Ok(Changes { changes, next_page_token })
}

fn entry(change: &Change) -> Entry {
    let mut memos = history::memos_of(change);
    let more_memos = memos.drain(memos.len().min(MEMOS_NAMED)..).count();
    Entry {
        change: change.id.clone(),
        time: Timestamp::from_second(change.time).unwrap_or_default().to_string(),
        tool: change.tool.clone(),
        summary: history::summary(change),
        memos,
        more_memos,
        undoes: change.undoes.clone(),
        undone_by: change.undone_by.clone(),
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoInput {
    /// From a write's result, or from list_changes.
    pub change: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Undone {
    /// Such as "the change that archived 30 memos".
    pub undid: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub not_restored: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

pub(super) async fn undo_change(cx: Context, input: UndoInput) -> Result<Undone, Error> {
    let change = history::change(&cx, &input.change).await?;
    let undid = format!("the change that {}", history::summary(&change));
    if let Some(undo) = &change.undone_by {
        let notice = Some(format!("It was already undone, by the change {undo}."));
        return Ok(Undone { undid, not_restored: Vec::new(), notice });
    }
    let not_restored = history::undo(&cx, &change).await?;
    cx.may_cut(Cut::list("/not_restored", "They are not restored either."));
    let has_written = Call::of(&cx).and_then(|call| call.recorded()).is_some();
    let notice = (!has_written).then(|| "This call changed nothing.".to_owned());
    Ok(Undone { undid, not_restored, notice })
}
