//! What merging and moving have in common: where text may go, and the addresses in it.

use memos_mcp_tools::{Context, Error};

use super::plan::Write;
use crate::{
    api::{Attachment, Memo, State},
    client::{self, id_of},
    guards::{self, Audience, Readers},
    markdown::{Document, containing, places_of_file, spliced},
};

/// Reads a memo that text is to leave or enter.
pub(super) async fn read(cx: &Context, name: &str) -> Result<Memo, Error> {
    let memo = guards::read_memo(cx, name).await?;
    guards::check_may_change(cx, &memo).await?;
    if !memo.parent.is_empty() {
        return Err(Error::refused(format!("{name} is a comment, and this works only on memos.")));
    }
    Ok(memo)
}

pub(super) async fn check_may_take_from(
    cx: &Context,
    target: &Memo,
    source: &Memo,
) -> Result<(), Error> {
    if target.state == Some(State::Archived) {
        return Err(Error::refused(format!("{} is archived. Restore it first.", target.name)));
    }
    let Some(readers) = Readers::gained(cx, source, target).await? else { return Ok(()) };
    let audience = |memo: &Memo| match memo.state {
        Some(State::Archived) => "archived".to_owned(),
        _ => Audience::of(memo).visibility.to_string(),
    };
    Err(Error::refused(format!(
        "{} is {} and {} is {}, where {readers} can read it. So more people would see the text. \
         Go the other way, or change one of the two first.",
        source.name,
        audience(source),
        target.name,
        audience(target),
    )))
}

/// Plans a copy of the file for `target`, and returns the text with the copy in its place.
pub(super) fn with_copy(text: &str, file: &Attachment, target: &mut Write) -> String {
    let copy = target.copy(file);
    spliced(text, places_of_file(text, &file.name).into_iter().map(|place| (place, id_of(&copy))))
}

/// The text with its links to any of the memos `from` leading to the memo `to`.
pub(super) async fn relinked(cx: &Context, text: &str, from: &[String], to: &str) -> String {
    let document = Document::parse(text);
    let mut addresses = document.addresses();
    addresses.extend(document.links.iter().map(|link| link.target.clone()));
    let mut places = Vec::new();
    for range in addresses.into_iter().filter(|it| containing(&document.code, it.start).is_none()) {
        let address = &text[range.clone()];
        let page = address.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
        let Some(name) = from.iter().find(|name| id_of(name) == id_of(page)) else { continue };
        let is_ours = page.strip_prefix('/') == Some(name)
            || client::name_at(cx, address).await.is_ok_and(|found| found.as_ref() == Some(name));
        if is_ours {
            let end = range.start + page.len();
            places.push(end - id_of(name).len()..end);
        }
    }
    places.sort_by_key(|place| place.start);
    spliced(text, places.into_iter().map(|place| (place, id_of(to))))
}

pub(super) fn would_become_code(name: &str) -> Error {
    Error::refused(format!(
        "A task or a tag in {name} would no longer be read as one. Check its indentation and its \
         code blocks."
    ))
}

pub(super) fn nothing_changed(error: Error) -> Error {
    error.advise("Nothing was changed.")
}

/// A repeat finishes the job, unless Memos refuses the write itself.
pub(super) fn unfinished(error: Error) -> Error {
    if error.status() == Some(http::StatusCode::BAD_REQUEST) && !client::is_clash(&error) {
        return error.advise("Nothing is lost, but a repeat would be refused too.");
    }
    error.advise("Nothing is lost. Repeat the call to finish.")
}
