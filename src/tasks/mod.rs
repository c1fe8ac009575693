//! Tools that do a person's whole job in a few words, built on the guarded handlers.

mod attach;
mod bulk;
mod draft;
mod edit;
mod folder;
mod read_file;
mod search;
mod tags;
mod update;
pub(crate) mod walk;

use memos_mcp_tools::{Context, Error, Extra, NOTICE_KEY, NameClash, Tools, resource_id};

use serde::Serialize;

use crate::{guards, markdown::tags::is_invisible, versions::quote};

pub(crate) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    tools
        .add(search::INFO, search::search_memos)?
        .add(tags::LIST, tags::list_tags)?
        .add(tags::RENAME, tags::rename_tag)?
        .add(edit::INFO, edit::edit_memo)?
        .add(update::INFO, update::update_memos)?
        .add(attach::INFO, attach::attach_file)?
        .add(read_file::INFO, read_file::read_attachment)?;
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
        Some("me") => Some(guards::me(cx).await?.name.clone()),
        Some(user) => {
            Some(format!("users/{}", resource_id("users/{user}", user.trim_start_matches('@'))?))
        }
    })
}

/// Cuts a listing that has no pages down to the result budget, and returns the notice if it did.
pub(crate) fn keep_what_fits(
    cx: &Context,
    items: &mut Vec<impl Serialize>,
    advice: &str,
) -> Option<String> {
    let left_out = items.drain(cx.fit(items, &[])..).count();
    (left_out > 0)
        .then(|| format!("Cut to fit the size limit: {left_out} more are left out. {advice}"))
}

/// A filter that lets through every memo with this tag or a child of it, in any case.
///
/// Memos' tag test differs by version in case and children, so the tag is sought as text. The test
/// adds the memos whose text spells it with invisible characters.
fn may_have_tag(tag: &str) -> String {
    let (text, listed) = (quote(&format!("#{tag}")), quote(&tag.replace(is_invisible, "")));
    format!("(content.contains({text}) || tag in [{listed}])")
}

/// What a guard had to say about a change that it let through.
pub(crate) fn notice_of(extra: &Extra) -> Option<String> {
    Some(extra.get(NOTICE_KEY)?.as_str()?.to_owned())
}
