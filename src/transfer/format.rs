//! What an exported note has beside its text. docs/export.md describes it.

use std::collections::BTreeMap;

use memos_mcp_tools::{Error, support::is_unset};
use pulldown_cmark::LinkType;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{
    api::{LocationInput, Visibility},
    markdown::{Link, passages::fold},
};

/// Raise it when an older program would misread a note.
pub(super) const VERSION: u64 = 1;
/// Between these is a list of links for the reader, which is no part of the memo.
const LIST_START: &str = "<!-- attached -->";
const LIST_END: &str = "<!-- end of attached -->";

#[derive(Default, Serialize)]
pub(super) struct FrontMatter {
    pub created: Option<String>,
    pub updated: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub pinned: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub archived: bool,
    /// Only an exported note has this.
    pub memos: Option<Origin>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Origin {
    pub format: u64,
    pub name: String,
    pub visibility: Option<Visibility>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment_on: Option<String>,
    /// Only for a comment by someone else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<LocationInput>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<File>,
    /// For each path that the text links to, what the memo has in its place.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct File {
    pub name: String,
    pub filename: String,
    pub r#type: String,
    /// From the top of the folder.
    pub path: String,
}

/// The whole file for a note, with `list` below its text.
pub(super) fn note(front: &FrontMatter, text: &str, list: &[String]) -> Result<String, Error> {
    let front = serde_saphyr::to_string(front).map_err(|error| Error::other(error.to_string()))?;
    let mut note = format!("---\n{front}---\n{text}\n");
    // A text that has the marks itself gets an empty list, since only the last one is dropped.
    if !list.is_empty() || text.lines().any(|line| is_mark(line, LIST_START)) {
        note += &format!("\n{LIST_START}\n\n{}\n\n{LIST_END}\n", list.join("\n\n"));
    }
    Ok(note)
}

/// The memo's text, from what follows the front matter. What was typed in or below the list stays.
pub(super) fn text_in(body: &str) -> String {
    let mut lines: Vec<&str> = body.strip_suffix('\n').unwrap_or(body).split('\n').collect();
    if let Some(start) = lines.iter().rposition(|line| is_mark(line, LIST_START))
        && let Some(length) = lines[start..].iter().position(|line| is_mark(line, LIST_END))
    {
        let is_typed = |line: &&str| {
            let line = line.trim();
            !(line.is_empty() || line.contains("](") || line.starts_with('<'))
        };
        let typed: Vec<&str> =
            lines[start..start + length].iter().copied().filter(is_typed).collect();
        let has_gap = start > 0 && lines[start - 1].trim().is_empty();
        lines.splice(start - usize::from(has_gap)..=start + length, typed);
    }
    lines.join("\n")
}

fn is_mark(line: &str, mark: &str) -> bool {
    line.split_whitespace().eq(mark.split_whitespace())
}

/// Whether a link may lead to a file in the folder.
pub(super) fn is_path(link: &Link) -> bool {
    let has_scheme = link.url.split('/').next().is_some_and(|start| start.contains(':'));
    match link.form {
        LinkType::WikiLink { .. } => true,
        LinkType::Autolink | LinkType::Email => false,
        _ => !(has_scheme || link.url.starts_with("//") || link.url.starts_with('#')),
    }
}

/// The same for all paths that some system takes for one file.
pub(super) fn path_key(path: &str) -> String {
    fold(path).nfc().collect()
}
