//! Tools that do a person's whole job in a few words, built on the guarded handlers.

mod attach;
mod bulk;
#[cfg(feature = "history")]
mod changes;
mod draft;
mod edit;
mod folder;
mod merge;
mod read_file;
pub(crate) mod relations;
mod search;
mod tags;
mod text_change;
mod update;
pub(crate) mod walk;

use memos_mcp_tools::{Context, Error, NameClash, Tools, resource_id};

use crate::{
    client::{self, quote},
    markdown::tags::is_invisible,
};

pub(crate) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    tools
        .add(search::INFO, search::search_memos)?
        .add(tags::LIST, tags::list_tags)?
        .add(tags::RENAME, tags::rename_tag)?
        .add(edit::INFO, edit::edit_memo)?
        .add(update::INFO, update::update_memos)?
        .add(merge::INFO, merge::merge_memos)?
        .add(relations::CREATE, relations::create)?
        .add(relations::DELETE, relations::delete)?
        .add(attach::INFO, attach::attach_file)?
        .add(read_file::INFO, read_file::read_attachment)?;
    Ok(())
}

#[cfg(feature = "history")]
pub(crate) fn add_history_tools(tools: &mut Tools) -> Result<(), NameClash> {
    tools.add(changes::LIST, changes::list_changes)?.add(changes::UNDO, changes::undo_change)?;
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

/// A filter that lets through every memo with this tag or a child of it, in any case.
///
/// Memos' tag test differs by version in case and children, so the tag is sought as text. The test
/// adds the memos whose text spells it with invisible characters.
fn may_have_tag(tag: &str) -> String {
    let (text, listed) = (quote(&format!("#{tag}")), quote(&tag.replace(is_invisible, "")));
    format!("(content.contains({text}) || tag in [{listed}])")
}
