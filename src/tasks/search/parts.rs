//! What a hit shows of its memo's comments, files and place.

use std::cmp::Reverse;

use memos_mcp_search::Text;
use memos_mcp_tools::support::is_unset;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    dates,
    hit::{Hits, List},
};
use crate::{
    markdown::{self, passages},
    search::{Body, File, Note},
};

const FILES_NAMED: usize = 5;
const LINES_OF_A_PART: usize = 3;
const COMMENTS_SHOWN: usize = 20;

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundIn {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filename: Option<String>,
    /// Left out only where you wrote both this and its memo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creator: Option<String>,
    pub lines: Vec<String>,
    /// How many more of its lines match.
    #[serde(skip_serializing_if = "is_unset")]
    pub more_lines: usize,
    /// Read by OCR, so letters and digits may be wrong.
    #[serde(skip_serializing_if = "is_unset")]
    pub machine_read: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AttachedFile {
    pub name: String,
    pub filename: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Comment {
    pub name: String,
    pub creator: String,
    pub date: String,
    pub content: String,
    /// The comment that it answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<AttachedFile>,
}

/// Where else than in a memo's own text a word can be.
enum Part<'a> {
    Comment,
    Place(&'a str),
    File(&'a File),
}

/// The name of a file or a place, cut if it is very long.
pub(super) fn label(name: &str) -> String {
    passages::around(name, 0).to_owned()
}

pub(super) fn attached<'a>(files: impl Iterator<Item = &'a File>) -> Vec<AttachedFile> {
    let named =
        |file: &File| AttachedFile { name: file.name.clone(), filename: label(&file.filename) };
    files.take(FILES_NAMED).map(named).collect()
}

impl Hits<'_> {
    pub(super) fn thread(&mut self, root: &Note) -> Vec<Comment> {
        self.unconfirmed.add_thread(root);
        let latest = &root.thread[root.thread.len().saturating_sub(COMMENTS_SHOWN)..];
        let shown = |comment: &Note| {
            self.unconfirmed.add(root, comment);
            Comment {
                name: comment.name.clone(),
                creator: comment.creator.clone(),
                date: dates::day(comment.created, &self.view.zone),
                content: comment.content.clone(),
                parent: (comment.parent != root.name).then(|| comment.parent.clone()),
                attachments: attached(comment.files.iter()),
            }
        };
        latest.iter().map(shown).collect()
    }

    /// The parts that match best, but for the comments that `thread` has whole.
    pub(super) fn found_in(&mut self, root: &Note, list: List, thread: &[Comment]) -> Vec<FoundIn> {
        let mut parts = self.matching_parts(root, list);
        parts.retain(|(owner, part, _)| {
            !matches!(part, Part::Comment) || thread.iter().all(|shown| shown.name != owner.name)
        });
        let score = |texts: &[&Text]| self.ranking(list).score(texts.iter().copied());
        parts.sort_by_cached_key(|(_, _, texts)| Reverse(score(texts).to_bits()));
        let most = if list == List::Near { 2 } else { 3 };
        parts.truncate(most);
        let mut found = Vec::new();
        for (owner, part, _) in parts {
            self.unconfirmed.add(root, owner);
            let lines = |text: &str, plain: &str| self.lines(text, plain, list, LINES_OF_A_PART);
            let is_all_mine = owner.creator == self.search.me && root.creator == self.search.me;
            let mut shown = FoundIn {
                name: owner.name.clone(),
                filename: None,
                creator: (!is_all_mine).then(|| owner.creator.clone()),
                lines: Vec::new(),
                more_lines: 0,
                machine_read: false,
            };
            (shown.lines, shown.more_lines) = match part {
                Part::Comment => lines(&owner.content, &markdown::plain(&owner.content)),
                Part::Place(place) => {
                    shown.name = "location".into();
                    lines(place, place)
                }
                Part::File(file) => {
                    (shown.name, shown.filename) = (file.name.clone(), Some(label(&file.filename)));
                    match &file.body {
                        Body::Text(read, words, _) if self.shows(words, list) => {
                            shown.machine_read = read.is_machine_read;
                            lines(&read.text, &read.text)
                        }
                        _ => lines(&file.filename, &file.filename),
                    }
                }
            };
            found.push(shown);
        }
        found
    }

    /// Each part that matches, with the memo or comment that it belongs to, and its texts.
    fn matching_parts<'n>(
        &self,
        root: &'n Note,
        list: List,
    ) -> Vec<(&'n Note, Part<'n>, Vec<&'n Text>)> {
        let criteria = self.search.criteria;
        let is_shown = |text: &Text| self.shows(text, list);
        let mut parts = Vec::new();
        for note in criteria.searched(root) {
            let has_link = || criteria.links_to.as_ref().is_some_and(|link| link.is_in(note));
            if note.name != root.name && (is_shown(&note.words) || has_link()) {
                parts.push((note, Part::Comment, vec![&note.words]));
            }
            if let Some(place) = note.place.as_ref().filter(|_| is_shown(&note.place_words)) {
                parts.push((note, Part::Place(place), vec![&note.place_words]));
            }
            for file in note.files.iter().filter(|file| file.texts().any(is_shown)) {
                parts.push((note, Part::File(file), file.texts().collect()));
            }
        }
        parts
    }
}
