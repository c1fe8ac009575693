//! What a search asks for: the test that decides it here, and a filter that narrows it on Memos.

use std::{cmp::Reverse, collections::BTreeSet};

use memos_mcp_search::{Query, Text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{file::File, locate::searchable_pieces, note::Note};
use crate::{
    api::{Memo, Visibility},
    client::{self, Dialect, quote},
    markdown::{passages::fold, tags},
};

/// A few words narrow as well as many, and each is one more pass over every memo for Memos.
const NARROWING_TERMS: usize = 3;
const MAX_ALTERNATIVES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "a doc comment here becomes text that a model must read")]
pub enum By {
    Created,
    Updated,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "a doc comment here becomes text that a model must read")]
pub enum Has {
    Pinned,
    Image,
    File,
    Comments,
    Location,
    NoTags,
}

/// The memo that `links_to` names.
pub(crate) struct Link {
    pub name: String,
    /// The memos that have a reference to it now.
    pub(super) sources: Vec<String>,
}

pub(crate) struct Criteria {
    pub query: Query,
    /// The query with its other phrasings, if it has any. It ranks `near`.
    pub with_also: Option<Query>,
    /// If there are any, only these memos and the memos of these comments.
    pub names: BTreeSet<String>,
    pub visibility: Vec<Visibility>,
    pub duplicates: bool,
    /// Whether to look among the normal memos, the archived ones, or both.
    pub archived: &'static [bool],
    pub tag: Option<String>,
    pub after: Option<i64>,
    pub before: Option<i64>,
    pub by: By,
    pub creator: Option<String>,
    pub open_tasks: bool,
    pub has: Vec<Has>,
    pub like: Option<Memo>,
    pub links_to: Option<Link>,
    pub best_first: bool,
}

impl Criteria {
    /// Whether a note meets everything but the query and the state.
    pub(super) fn admits(&self, note: &Note) -> bool {
        let time = self.by.time(note);
        let has_tag =
            |wanted: String| note.tags.iter().any(|tag| tags::under(&fold(tag), &wanted).is_some());
        self.after.is_none_or(|after| time >= after)
            && self.before.is_none_or(|before| time < before)
            && self.creator.as_ref().is_none_or(|creator| *creator == note.creator)
            && (note.open_tasks > 0 || !self.open_tasks)
            && (self.visibility.is_empty()
                || note.visibility.as_ref().is_some_and(|own| self.visibility.contains(own)))
            && self.has.iter().all(|has| has.holds_for(note))
            && self.tag.as_deref().map(fold).is_none_or(has_tag)
            && self.links_to.as_ref().is_none_or(|link| {
                note.name != link.name && self.searched(note).any(|note| link.is_in(note))
            })
    }

    /// A memo, and those of its comments that count: with a `creator`, only that person's.
    pub fn searched<'a>(&self, root: &'a Note) -> impl Iterator<Item = &'a Note> + Clone + use<'a> {
        let is_anyones = self.creator.is_none();
        root.with_thread().filter(move |note| is_anyones || note.creator == root.creator)
    }

    /// Everything in which a word finds this memo.
    pub(super) fn texts<'a>(&'a self, root: &'a Note) -> impl Iterator<Item = &'a Text> + Clone {
        self.searched(root).flat_map(Note::texts)
    }

    /// What `near` is ranked by, and shows the lines of.
    pub fn near_query(&self) -> &Query {
        self.with_also.as_ref().unwrap_or(&self.query)
    }

    pub(super) fn needs_parts(&self) -> bool {
        !self.query.is_empty() || self.links_to.is_some()
    }

    /// Whether [`Self::filter`] lets every match through. Databases differ in what they take for
    /// the same letter, so none is trusted with words or tags.
    pub(super) fn is_filter_enough(&self) -> bool {
        !self.needs_parts() && self.tag.is_none() && self.like.is_none()
    }

    /// Lets through the matches that have the words and the tag as they were typed.
    pub(super) fn filter(&self, dialect: Dialect) -> Option<String> {
        let field = if self.by == By::Updated { "updated_ts" } else { "created_ts" };
        let time =
            |test, bound: Option<i64>| Some(format!("{field} {test} {}", dialect.time(bound?)));
        let tag = self.tag.as_ref().map(|tag| format!("#{tag}"));
        let audiences: Vec<String> = self.visibility.iter().map(|it| quote(it.as_str())).collect();
        let tests = [
            (!audiences.is_empty()).then(|| format!("visibility in [{}]", audiences.join(", "))),
            self.creator.as_ref().map(|creator| format!("creator == {}", quote(creator))),
            time(">=", self.after),
            time("<", self.before),
            self.has.contains(&Has::Pinned).then(|| "pinned".to_owned()),
            // Not `has_incomplete_tasks`, which is an SQL error on MariaDB.
            contains("[ ]").filter(|_| self.open_tasks),
            tag.and_then(|tag| contains(&tag)),
            self.links_to.as_ref().and_then(|link| contains(client::id_of(&link.name))),
        ];
        let mut terms = self.query.terms();
        terms.retain(|alternatives| alternatives.len() <= MAX_ALTERNATIVES);
        terms.sort_by_key(|alternatives| Reverse(alternatives.iter().map(|term| term.len()).min()));
        let terms = terms.iter().take(NARROWING_TERMS).filter_map(|alternatives| {
            let tests: Option<Vec<String>> =
                alternatives.iter().map(|term| contains(term)).collect();
            Some(format!("({})", tests?.join(" || ")))
        });
        let tests: Vec<String> = tests.into_iter().flatten().chain(terms).collect();
        (!tests.is_empty()).then(|| tests.join(" && "))
    }
}

fn contains(text: &str) -> Option<String> {
    let longest = searchable_pieces(text).max_by_key(|piece| piece.len())?;
    Some(format!("content.contains({})", quote(longest)))
}

impl By {
    pub(crate) fn time(self, note: &Note) -> i64 {
        match self {
            Self::Created => note.created,
            Self::Updated => note.updated,
        }
    }
}

impl Has {
    fn holds_for(self, note: &Note) -> bool {
        match self {
            Self::Pinned => note.is_pinned,
            Self::Image => note.files.iter().any(File::is_picture),
            Self::File => !note.files.is_empty(),
            Self::Comments => note.comment_count > 0,
            Self::Location => note.place.is_some(),
            Self::NoTags => note.tags.is_empty(),
        }
    }
}

impl Link {
    pub fn to(memo: &Memo) -> Self {
        Self { name: memo.name.clone(), sources: client::incoming_references(memo) }
    }

    /// Whether a memo or comment itself has the link.
    pub fn is_in(&self, note: &Note) -> bool {
        note.references.contains(&self.name) || self.position_in(&note.content).is_some()
    }

    /// Where a text has the memo's URL, its `memo://` URI or its name.
    pub fn position_in(&self, text: &str) -> Option<usize> {
        let id = client::id_of(&self.name);
        let is_link = |&at: &usize| {
            let (before, after) = (&text[..at], &text[at + id.len()..]);
            (before.ends_with("memos/") || before.ends_with("/m/"))
                && !after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '-')
        };
        text.match_indices(id).map(|(at, _)| at).find(is_link)
    }
}
