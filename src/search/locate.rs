//! Asks for chosen memos, many to a request.
//!
//! Memos has no filter on a memo's name, so each is asked for by the second of its creation. An
//! import puts hundreds in one second, and there a piece of its text is asked for too.

use std::collections::HashMap;

use memos_mcp_tools::Error;

use super::{call::Search, notebook::Notebook, requests::listing};
use crate::{
    api::{self, Memo, MemoListMemosInput},
    client::{self, Dialect, quote},
};

/// The most that one request to Memos asks for.
pub(super) const LARGE_PAGE: i32 = 249;
/// A filter travels in a URL, and proxies commonly take 8 kB.
const MAX_URL_BYTES: usize = 6000;
const PIECE_BYTES: usize = 24;
const PIECES_TRIED: usize = 40;

/// How to ask for one memo.
pub(super) struct Locator {
    name: String,
    created: i64,
    is_archived: bool,
    piece: Option<String>,
}

impl Locator {
    pub fn of(memo: &Memo) -> Self {
        let is_archived = memo.state == Some(api::State::Archived);
        let (name, created) = (memo.name.clone(), client::seconds(&memo.create_time));
        Self { name, created, is_archived, piece: telling_piece(&memo.content, &[]) }
    }

    /// The locators of those names that the notebook has.
    pub fn all<'a>(notebook: &Notebook, names: impl Iterator<Item = &'a String>) -> Vec<Self> {
        let notes: Vec<_> = names.filter_map(|name| notebook.notes.get(name)).collect();
        let mut seconds: HashMap<i64, Vec<&str>> =
            notes.iter().map(|note| (note.created, Vec::new())).collect();
        for note in notebook.notes.values() {
            if let Some(texts) = seconds.get_mut(&note.created) {
                texts.push(&note.content);
            }
        }
        let locators = notes.into_iter().map(|note| {
            let crowd = seconds.get(&note.created).filter(|texts| texts.len() > 2);
            let piece = crowd.and_then(|texts| telling_piece(&note.content, texts));
            Self {
                name: note.name.clone(),
                created: note.created,
                is_archived: note.is_archived,
                piece,
            }
        });
        locators.collect()
    }

    fn test(&self, dialect: Dialect, with_piece: bool) -> String {
        let time = format!("created_ts == {}", dialect.time(self.created));
        match self.piece.as_ref().filter(|_| with_piece) {
            Some(piece) => format!("{time} && content.contains({})", quote(piece)),
            None => time,
        }
    }
}

/// Reads the memos into the notebook, and drops from it those that the caller can no longer list.
/// Returns how many those were.
pub(super) async fn read(search: &Search<'_>, mut locators: Vec<Locator>) -> Result<usize, Error> {
    let began = search.copy.clock.now();
    // One that does not come may have been archived or restored, or no longer has the text.
    for (with_piece, has_moved) in [(true, false), (true, true), (false, false), (false, true)] {
        for archived in
            [false, true].into_iter().filter(|archived| !search.me.is_empty() || !archived)
        {
            let is_asked = |locator: &&Locator| {
                (locator.is_archived != has_moved) == archived
                    && (with_piece || locator.piece.is_some())
            };
            let asked: Vec<&Locator> = locators.iter().filter(is_asked).collect();
            if !asked.is_empty() {
                client::with_dialect(&search.requests.cx, |dialect| {
                    read_filtered(search, archived, filters(&asked, dialect, with_piece))
                })
                .await?;
            }
        }
        let notebook = search.copy.notebook();
        locators.retain(|locator| {
            notebook.notes.get(&locator.name).is_none_or(|note| note.read < began)
        });
    }
    search.copy.fill(|notebook| locators.iter().for_each(|locator| notebook.remove(&locator.name)));
    Ok(locators.len())
}

async fn read_filtered(
    search: &Search<'_>,
    archived: bool,
    filters: Vec<String>,
) -> Result<(), Error> {
    for filter in filters {
        let input = MemoListMemosInput { filter: Some(filter), ..listing(archived, LARGE_PAGE) };
        client::every(|page_token| {
            search.requests.some(MemoListMemosInput { page_token, ..input.clone() })
        })
        .await?;
    }
    Ok(())
}

/// As few filters as let all the locators through.
fn filters(locators: &[&Locator], dialect: Dialect, with_piece: bool) -> Vec<String> {
    let mut tests: Vec<String> =
        locators.iter().map(|locator| locator.test(dialect, with_piece)).collect();
    tests.sort_unstable();
    tests.dedup();
    let mut filters: Vec<String> = Vec::new();
    let mut url_bytes = 0;
    for test in tests {
        let alternative = format!(" || {test}");
        let bytes: usize =
            alternative.bytes().map(|byte| if byte.is_ascii_alphanumeric() { 1 } else { 3 }).sum();
        match filters.last_mut() {
            Some(filter) if url_bytes + bytes <= MAX_URL_BYTES => {
                filter.push_str(&alternative);
                url_bytes += bytes;
            }
            _ => {
                filters.push(test);
                url_bytes = bytes;
            }
        }
    }
    filters
}

/// A short piece of `content` that few of `texts` have.
fn telling_piece(content: &str, texts: &[&str]) -> Option<String> {
    let mut pieces = Vec::new();
    for mut rest in searchable_pieces(content) {
        while !rest.is_empty() {
            let end = (0..=PIECE_BYTES.min(rest.len())).rfind(|&at| rest.is_char_boundary(at))?;
            pieces.push(&rest[..end]);
            rest = &rest[end..];
        }
    }
    let mut best: Option<(usize, &str)> = None;
    for piece in pieces.iter().step_by(pieces.len().div_ceil(PIECES_TRIED).max(1)) {
        let fewest = best.map_or(usize::MAX, |(count, _)| count);
        let count = texts.iter().filter(|text| text.contains(piece)).take(fewest).count();
        if count < fewest {
            best = Some((count, piece));
        }
        if count <= 1 {
            break;
        }
    }
    best.map(|(_, piece)| piece.to_owned())
}

/// The parts of a text that `content.contains` finds on every version and database. Where `%` and
/// `_` are wildcards they only let more through, but a backslash or a control character may not.
pub(super) fn searchable_pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == '\\' || c.is_control()).filter(|piece| !piece.is_empty())
}
