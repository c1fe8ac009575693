//! The task tools, which do a person's whole job in one call.
//!
//! Give an input to [`Context::call`], or name its type in [`Tools::wrap`]. The fields mean what the
//! tool's arguments mean, and `memos-mcp tools --json` describes them.

#![allow(missing_docs, reason = "a doc comment here becomes text that a model must read")]

mod attach;
pub(crate) mod bulk;
mod carry;
#[cfg(feature = "history")]
mod changes;
mod draft;
mod edit;
mod merge;
mod move_text;
mod plan;
mod read_file;
mod relations;
mod search;
mod share;
mod tags;
mod text_change;
mod typed;
mod update;
pub(crate) mod walk;

use memos_mcp_tools::{Context, Error, NameClash, Tools, resource_id};

pub use self::typed::*;
use crate::client;

pub(crate) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    tools.provide(read_file::LongTexts::new());
    search::prepare(tools);
    tools
        .add_callable::<SearchMemosInput>(search::INFO)?
        .add_callable::<ListTagsInput>(tags::LIST)?
        .add_callable::<RenameTagInput>(tags::RENAME)?
        .add_callable::<EditMemoInput>(edit::INFO)?
        .add_callable::<UpdateMemosInput>(update::INFO)?
        .add_callable::<MergeMemosInput>(merge::INFO)?
        .add_callable::<MoveTextInput>(move_text::INFO)?
        .add_callable::<CreateMemoRelationInput>(relations::CREATE)?
        .add_callable::<DeleteMemoRelationInput>(relations::DELETE)?
        .add_callable::<ShareMemoInput>(share::INFO)?
        .add_callable::<AttachFileInput>(attach::INFO)?
        .add_callable::<ReadAttachmentInput>(read_file::INFO)?;
    Ok(())
}

#[cfg(feature = "history")]
pub(crate) fn add_history_tools(tools: &mut Tools) -> Result<(), NameClash> {
    tools
        .add_callable::<ListChangesInput>(changes::LIST)?
        .add_callable::<UndoChangeInput>(changes::UNDO)?;
    Ok(())
}

/// Models write `""` for an argument that they do not use.
pub(crate) fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

/// The full name for a `creator` argument, which is `me` or a username.
async fn creator_name(cx: &Context, creator: Option<String>) -> Result<Option<String>, Error> {
    Ok(match creator.as_deref().map(str::trim) {
        None | Some("") => None,
        Some("me") => Some(client::me(cx).await?.name.clone()),
        Some(user) => {
            Some(format!("users/{}", resource_id("users/{user}", user.trim_start_matches('@'))?))
        }
    })
}
