//! What a result shows of one memo.

use memos_mcp_search::{Field, Matcher, Query, Text, Vocabulary};
use memos_mcp_tools::support::is_unset;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    dates,
    input::Detail,
    output::View,
    parts::{self, AttachedFile, Comment, FoundIn},
};
use crate::{
    api::Visibility,
    markdown::{self, passages, tag_edits, whole_lines},
    search::{Match, Note, Ranking, Results, Search, Unconfirmed},
};

/// The first hits are most often the answer, so they show more.
const LEADING_HITS: usize = 3;
const LINES_UNDER_A_TITLE: usize = 3;
const SHORT_THREAD: usize = 2;
const SHORT_THREAD_BYTES: usize = 300;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hit {
    pub name: String,
    pub date: String,
    /// Left out where `lines` or `content` starts with it.
    #[serde(skip_serializing_if = "is_unset")]
    pub title: String,
    /// Only with `detail` full.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub lines: Vec<String>,
    /// How many more lines match, or tasks are open.
    #[serde(skip_serializing_if = "is_unset")]
    pub more_lines: usize,
    /// How many are open, if `lines` does not have them all.
    #[serde(skip_serializing_if = "is_unset")]
    pub tasks: usize,
    /// The comments, files and `location` that match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub found_in: Vec<FoundIn>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// How many it has.
    #[serde(skip_serializing_if = "is_unset")]
    pub files: usize,
    /// The first of its files that are not in `found_in`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<AttachedFile>,
    /// How many it has.
    #[serde(skip_serializing_if = "is_unset")]
    pub comments: usize,
    /// Its latest comments, oldest first: with `detail` full, or if they are short.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thread: Vec<Comment>,
    /// Only with `like` and `duplicates`. 1 is the same words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub likeness: Option<f64>,
    /// Only on other people's memos.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creator: Option<String>,
    /// Only if it is not PRIVATE.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub space: String,
    /// Only when the state is ALL.
    #[serde(skip_serializing_if = "is_unset")]
    pub archived: bool,
}

/// Which list of the result a hit is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum List {
    Memos,
    /// Most of these are not the answer, so they are shown briefly.
    Near,
    Alike,
}

/// Makes the hits of one page, and notes the memos and comments from which they show something.
pub(super) struct Hits<'a> {
    pub view: &'a View,
    pub search: &'a Search<'a>,
    pub results: &'a Results<'a>,
    pub unconfirmed: Unconfirmed,
    /// How many hits it has made.
    pub count: usize,
}

impl<'a> Hits<'a> {
    pub fn hit(&mut self, found: Match, list: List) -> Hit {
        let (note, criteria) = (found.note, self.search.criteria);
        self.unconfirmed.add(note, note);
        self.count += 1;
        let is_leading = self.count <= LEADING_HITS;
        let mut title = markdown::title(&note.content);
        // A photo is often posted with no words.
        if let Some(file) = note.files.first().filter(|_| title.is_empty()) {
            title = markdown::title(&file.filename);
        }
        let is_full = self.view.detail == Detail::Full && list != List::Near;
        let (lines, more_lines) = if criteria.open_tasks {
            open_tasks(&note.content, &title, &criteria.query)
        } else if !is_full && (!criteria.query.has_terms() || self.shows(&note.words, list)) {
            let most = match list {
                List::Near if is_leading => 3,
                List::Near => 1,
                _ => 5,
            };
            let (mut lines, more) =
                self.lines(&note.content, &markdown::plain(&note.content), list, most);
            // A title alone says that the answer is in this memo, and not what it is.
            if let [only] = &lines[..]
                && is_leading
                && criteria.query.has_terms()
                && markdown::title(only) == title
            {
                lines.extend(lines_after(&note.content, only));
            }
            (lines, more)
        } else {
            (Vec::new(), 0)
        };
        let first_shown = if is_full { Some(&note.content) } else { lines.first() };
        if self.view.is_for_a_model && first_shown.is_some_and(|it| markdown::title(it) == title) {
            title.clear();
        }
        let mut thread = if is_full { self.thread(note) } else { Vec::new() };
        let found_in = self.found_in(note, list, &thread);
        // A comment often answers or corrects its memo, in none of the query's words.
        let is_by_its_text = criteria.query.has_terms() && !lines.is_empty() && found_in.is_empty();
        if is_leading && is_by_its_text && criteria.creator.is_none() && has_short_thread(note) {
            thread = self.thread(note);
        }
        let is_found = |name: &str| found_in.iter().any(|part| part.name == name);
        let shared = note.visibility.as_ref().filter(|it| **it != Visibility::Private);
        Hit {
            name: note.name.clone(),
            date: dates::day(criteria.by.time(note), &self.view.zone),
            title,
            content: is_full.then(|| note.content.clone()),
            lines,
            more_lines,
            tasks: if criteria.open_tasks && more_lines > 0 { note.open_tasks } else { 0 },
            location: note.place.as_deref().filter(|_| !is_found("location")).map(parts::label),
            files: note.files.len(),
            attachments: parts::attached(note.files.iter().filter(|file| !is_found(&file.name))),
            found_in,
            comments: note.comment_count,
            thread,
            likeness: (list == List::Alike)
                .then(|| f64::from((found.score * 100.0).round()) / 100.0),
            creator: (note.creator != self.search.me).then(|| note.creator.clone()),
            visibility: shared.map(|visibility| visibility.as_str().to_owned()),
            space: note.space.clone(),
            archived: criteria.archived.len() > 1 && note.is_archived,
        }
    }

    pub fn ranking(&self, list: List) -> &'a Ranking {
        if list == List::Near { &self.results.near_ranking } else { &self.results.ranking }
    }

    /// Whether a text is why its memo is in the list. A memo that has every term shows no near misses.
    pub fn shows(&self, text: &Text, list: List) -> bool {
        let ranking = self.ranking(list);
        if list == List::Near { ranking.score([text]) > 0.0 } else { ranking.matcher.has_any(text) }
    }

    /// The lines to show of a text, and how many more match. `plain` is the text without markup.
    pub fn lines(&self, text: &str, plain: &str, list: List, most: usize) -> (Vec<String>, usize) {
        let criteria = self.search.criteria;
        let query = if list == List::Near { criteria.near_query() } else { &criteria.query };
        let (lines, more) = match criteria.links_to.as_ref().and_then(|it| it.position_in(text)) {
            Some(at) if !query.has_terms() => {
                let line = whole_lines(text, at..at);
                (vec![passages::around(&text[line.clone()], at - line.start)], 0)
            }
            _ => passages::matching(text, plain, query, most),
        };
        (lines.into_iter().map(str::to_owned).collect(), more)
    }
}

fn has_short_thread(note: &Note) -> bool {
    let bytes: usize = note.thread.iter().map(|comment| comment.content.len()).sum();
    (1..=SHORT_THREAD).contains(&note.thread.len()) && bytes <= SHORT_THREAD_BYTES
}

fn lines_after(content: &str, title_line: &str) -> Vec<String> {
    let after = content.lines().skip_while(|line| line.trim_end() != title_line).skip(1);
    let telling = after.filter(|line| !line.trim().is_empty() && !tag_edits::is_only_tags(line));
    telling.take(LINES_UNDER_A_TITLE).map(|line| passages::around(line, 0).to_owned()).collect()
}

/// Words of the title chose the note. Any others may be choosing among its tasks.
fn open_tasks(content: &str, title: &str, query: &Query) -> (Vec<String>, usize) {
    let all = markdown::open_tasks(content);
    let mut chosen = Vec::new();
    if query.has_terms() {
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
