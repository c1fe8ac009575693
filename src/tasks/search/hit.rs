//! What a result shows of one memo.

use std::cmp::Reverse;

use memos_mcp_search::{Field, Matcher, Query, Text, Vocabulary};
use memos_mcp_tools::support::is_unset;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    dates,
    input::Detail,
    page::{View, size},
};
use crate::{
    markdown::{self, passages, whole_lines},
    search::{Body, Criteria, File, Link, Match, Note, Results, Search, Source},
};

const LINES_PER_MEMO: usize = 5;
const PARTS_PER_MEMO: usize = 3;
const LINES_PER_PART: usize = 3;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hit {
    pub name: String,
    pub date: String,
    pub title: String,
    /// Only with `detail` full.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub lines: Vec<String>,
    /// How many more lines match, or tasks are open.
    #[serde(skip_serializing_if = "is_unset")]
    pub more_lines: usize,
    /// The comments, files and `location` that match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub found_in: Vec<FoundIn>,
    /// How many it has.
    #[serde(skip_serializing_if = "is_unset")]
    pub files: usize,
    /// How many it has.
    #[serde(skip_serializing_if = "is_unset")]
    pub comments: usize,
    /// Only with `like`. 1 is the same words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub likeness: Option<f64>,
    /// Only on other people's memos.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creator: Option<String>,
    /// Only when the state is ALL.
    #[serde(skip_serializing_if = "is_unset")]
    pub archived: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundIn {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filename: Option<String>,
    pub lines: Vec<String>,
}

/// Where else than in a memo's own text a word can be.
enum Part<'a> {
    Comment,
    Place(&'a str),
    File(&'a File),
}

impl Hit {
    /// The hit, and the memo and comments from which it shows something.
    pub(super) fn new(
        view: &View,
        search: &Search,
        results: &Results,
        found: Match,
        is_near: bool,
    ) -> (Self, Vec<Source>) {
        let (note, criteria) = (found.note, search.criteria);
        // A memo that has every term shows no near misses.
        let is_shown = |text: &Text| {
            if is_near {
                results.matcher.score([text], &results.weights) > 0.0
            } else {
                results.matcher.has_any(text)
            }
        };
        let mut title = markdown::title(&note.content);
        // A photo is often posted with no words.
        if let Some(file) = note.files.first().filter(|_| title.is_empty()) {
            title = markdown::title(&file.filename);
        }
        let (lines, more_lines) = if criteria.open_tasks {
            open_tasks(&note.content, &title, &criteria.query)
        } else if view.detail == Detail::Lines
            && (criteria.query.is_empty() || is_shown(&note.words))
        {
            lines(&note.content, criteria, LINES_PER_MEMO)
        } else {
            (Vec::new(), 0)
        };

        let mut parts = matching_parts(note, criteria.links_to.as_ref(), is_shown);
        let score =
            |texts: &[&Text]| results.matcher.score(texts.iter().copied(), &results.weights);
        parts.sort_by_cached_key(|(_, _, texts)| Reverse(score(texts).to_bits()));
        parts.truncate(PARTS_PER_MEMO);
        let owners = std::iter::once(note).chain(parts.iter().map(|(owner, ..)| *owner));
        let sources = owners.map(|owner| Source::new(note, owner)).collect();

        let hit = Self {
            name: note.name.clone(),
            date: dates::day(criteria.by.time(note), &view.zone),
            title,
            content: (view.detail == Detail::Full).then(|| note.content.clone()),
            lines,
            more_lines,
            found_in: parts
                .iter()
                .map(|(owner, part, _)| FoundIn::new(owner, part, criteria, is_shown))
                .collect(),
            files: note.files.len(),
            comments: note.comment_count,
            likeness: criteria
                .like
                .is_some()
                .then(|| f64::from((found.score * 100.0).round()) / 100.0),
            creator: (note.creator != search.me).then(|| note.creator.clone()),
            archived: criteria.archived.len() > 1 && note.is_archived,
        };
        (hit, sources)
    }

    /// Drops lines, and then parts, until about `bytes` are saved.
    pub(super) fn shorten(&mut self, bytes: usize) {
        let mut saved = 0;
        while saved < bytes {
            if let Some(line) = self.lines.pop() {
                saved += size(&line);
                self.more_lines += 1;
            } else if let Some(part) = self.found_in.pop() {
                saved += size(&part);
            } else {
                return;
            }
        }
    }
}

impl FoundIn {
    fn new(
        owner: &Note,
        part: &Part,
        criteria: &Criteria,
        is_shown: impl Fn(&Text) -> bool,
    ) -> Self {
        let lines = |text| lines(text, criteria, LINES_PER_PART).0;
        match part {
            Part::Comment => {
                Self { name: owner.name.clone(), filename: None, lines: lines(&owner.content) }
            }
            Part::Place(place) => {
                Self { name: "location".to_owned(), filename: None, lines: lines(place) }
            }
            Part::File(file) => {
                let text = match &file.body {
                    Body::Text(text, words) if is_shown(words) => text,
                    _ => &file.filename,
                };
                let filename = Some(passages::around(&file.filename, 0).to_owned());
                Self { name: file.name.clone(), filename, lines: lines(text) }
            }
        }
    }
}

/// Each part that matches, with the memo or comment that it belongs to, and its texts.
fn matching_parts<'a>(
    root: &'a Note,
    link: Option<&Link>,
    is_shown: impl Fn(&Text) -> bool,
) -> Vec<(&'a Note, Part<'a>, Vec<&'a Text>)> {
    let mut parts = Vec::new();
    for comment in &root.thread {
        if is_shown(&comment.words) || link.is_some_and(|link| link.is_in(comment)) {
            parts.push((comment, Part::Comment, vec![&comment.words]));
        }
    }
    for note in root.with_thread() {
        if let Some((place, words)) = note.place.as_ref().filter(|(_, words)| is_shown(words)) {
            parts.push((note, Part::Place(place), vec![words]));
        }
        for file in note.files.iter().filter(|file| file.texts().any(&is_shown)) {
            parts.push((note, Part::File(file), file.texts().collect()));
        }
    }
    parts
}

/// The lines to show of a text, and how many more match.
fn lines(text: &str, criteria: &Criteria, most: usize) -> (Vec<String>, usize) {
    let (lines, more) = match criteria.links_to.as_ref().and_then(|link| link.position_in(text)) {
        Some(at) if criteria.query.is_empty() => {
            let line = whole_lines(text, at..at);
            (vec![passages::around(&text[line.clone()], at - line.start)], 0)
        }
        _ => passages::matching(text, &criteria.query, most),
    };
    (lines.into_iter().map(str::to_owned).collect(), more)
}

/// Words of the title chose the note. Any others may be choosing among its tasks.
fn open_tasks(content: &str, title: &str, query: &Query) -> (Vec<String>, usize) {
    let all = markdown::open_tasks(content);
    let mut chosen = Vec::new();
    if !query.is_empty() {
        let mut vocabulary = Vocabulary::default();
        let title = vocabulary.read(title, Field::BODY);
        let tasks: Vec<Text> = all.iter().map(|task| vocabulary.read(task, Field::BODY)).collect();
        let matcher = Matcher::new(&vocabulary, query);
        chosen.extend(
            all.iter()
                .zip(&tasks)
                .filter(|(_, task)| matcher.has_all([&title, task]))
                .map(|(line, _)| *line),
        );
    }
    let shown = if chosen.is_empty() { &all } else { &chosen };
    (
        shown.iter().map(|task| passages::start_of(task).to_owned()).collect(),
        all.len() - shown.len(),
    )
}
