//! The tools of the server that Memos had from 0.27 to 0.29, with its names, arguments and result
//! keys. Each only translates: the guarded handlers do the work.

mod attachments;
mod memos;
mod pages;
mod reactions;
mod relations;

use memos_mcp_tools::{NameClash, Tools};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Adds 15 of the 19. The others are task tools.
pub(crate) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    attachments::add(tools)?;
    memos::add(tools)?;
    reactions::add(tools)?;
    relations::add(tools)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MemoName {
    /// memos/ID
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct Deleted {
    deleted: bool,
    /// The text that a deleted memo had.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

const DELETED: Deleted = Deleted { deleted: true, content: None, notice: None };
