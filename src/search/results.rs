//! Matches and orders the notes of a notebook. It sends no request.

use std::{
    cmp::{Ordering, Reverse},
    collections::{HashMap, HashSet},
};

use memos_mcp_search::{Matcher, Text, Weights};

use super::{
    criteria::Criteria,
    note::{Body, Note},
    notebook::Notebook,
    token::Token,
};
use crate::client;

/// `memos` and `near` have this many between them, if they can.
const ENOUGH: usize = 10;
/// Any two texts in one language share about this much.
const LEAST_LIKENESS: f32 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Match<'a> {
    pub note: &'a Note,
    /// With `like`, from 0 to 1.
    pub score: f32,
}

pub(crate) struct Results<'a> {
    /// Every memo that the arguments other than `query` let through.
    pub candidates: Vec<&'a Note>,
    /// Those that have all the terms.
    pub all: Vec<&'a Note>,
    /// The ones of `all` that no earlier page had, in order.
    pub ahead: Vec<Match<'a>>,
    pub near: Vec<Match<'a>>,
    pub matcher: Matcher,
    pub weights: Weights,
    notebook: &'a Notebook,
    criteria: &'a Criteria,
    walk: u32,
    shown_before: usize,
}

/// What a search could not look through.
#[derive(Default)]
pub(crate) struct Unread<'a> {
    pub older_memos: bool,
    /// How many memos' comments.
    pub threads: usize,
    pub files: usize,
    /// Whether waiting will not help, because the notebook is larger than search may hold.
    pub is_too_large: bool,
    pub problem: Option<&'a str>,
}

impl<'a> Results<'a> {
    /// `listed` has the only memos to look at, with their places, if Memos' own filter was enough.
    pub(super) fn new(
        notebook: &'a Notebook,
        criteria: &'a Criteria,
        like: Option<&Text>,
        listed: Option<&HashMap<String, usize>>,
        token: Option<&Token>,
    ) -> Self {
        let mut candidates: Vec<&Note> = match listed {
            Some(listed) => listed.keys().filter_map(|name| notebook.notes.get(name)).collect(),
            None => notebook.notes.values().collect(),
        };
        candidates
            .retain(|note| criteria.archived.contains(&note.is_archived) && criteria.admits(note));
        let matcher = Matcher::new(&notebook.vocabulary, &criteria.query);
        let weights = match token {
            Some(token) => token.weights.clone(),
            None if criteria.query.is_empty() => Weights::default(),
            None => matcher.weigh(candidates.iter().map(|note| note.texts())),
        };
        let (mut all, rest): (Vec<&Note>, Vec<&Note>) =
            candidates.iter().partition(|note| matcher.has_all(note.texts()));

        // Among memos of one second, the order is Memos' own, which is the same in every process.
        let order = |found: &Match| {
            let note = found.note;
            let place = listed.and_then(|listed| listed.get(&note.name));
            Reverse((
                criteria.by.time(note),
                note.created,
                !note.is_archived,
                Reverse(place),
                note.row,
            ))
        };
        let best_first = |a: &Match, b: &Match| {
            b.score.total_cmp(&a.score).then_with(|| order(a).cmp(&order(b)))
        };
        let scored = |note: &'a Note| Match { note, score: matcher.score(note.texts(), &weights) };

        let mut near: Vec<Match> = match like {
            Some(model) => most_like(notebook, criteria, model, &std::mem::take(&mut all)),
            None if all.len() < ENOUGH => {
                rest.into_iter().map(scored).filter(|found| found.score > 0.0).collect()
            }
            None => Vec::new(),
        };
        near.sort_unstable_by(best_first);
        near.truncate(ENOUGH.saturating_sub(all.len()));

        let ranked = |&note: &&'a Note| {
            if criteria.best_first { scored(note) } else { Match { note, score: 0.0 } }
        };
        let mut ahead: Vec<Match> = all.iter().map(ranked).collect();
        ahead.sort_unstable_by(best_first);
        if let Some(token) = token {
            leave_out_earlier_pages(&mut ahead, token, notebook, criteria);
        }
        let (walk, shown_before) =
            token.map_or_else(|| (fastrand::u32(..), 0), |token| (token.walk, token.shown));
        Self {
            candidates,
            all,
            ahead,
            near,
            matcher,
            weights,
            notebook,
            criteria,
            walk,
            shown_before,
        }
    }

    /// For [`Search::confirm`](super::Search::confirm).
    pub fn changes(&self) -> usize {
        self.notebook.changes
    }

    /// The token that goes on after the first `count` of `ahead`, if there are more.
    pub fn token_after(&self, count: usize) -> Option<Token> {
        let next = self.ahead.get(count)?;
        Some(Token {
            walk: self.walk,
            shown: self.shown_before.saturating_add(count),
            score: next.score,
            time: self.criteria.by.time(next.note),
            id: client::id_of(&next.note.name).to_owned(),
            weights: if self.criteria.best_first {
                self.weights.clone()
            } else {
                Weights::default()
            },
        })
    }

    /// Whether the words are in a memo that another argument rules out.
    pub fn has_match_ruled_out(&self) -> bool {
        let is_in_state = |note: &&Note| self.criteria.archived.contains(&note.is_archived);
        !self.criteria.query.is_empty()
            && self
                .notebook
                .notes
                .values()
                .filter(is_in_state)
                .any(|note| self.matcher.has_all(note.texts()))
    }

    /// Whether the same search finds something among the archived memos that have been read.
    pub fn has_archived_match(&self) -> bool {
        let mut archived = self.notebook.notes.values().filter(|note| note.is_archived);
        archived.any(|note| {
            self.criteria.admits(note)
                && (self.matcher.has_all(note.texts())
                    || self.near.is_empty()
                        && self.matcher.score(note.texts(), &self.weights) > 0.0)
        })
    }

    pub fn unread(&self) -> Unread<'a> {
        let (notebook, states) = (self.notebook, self.criteria.archived);
        let is_cut = states.iter().any(|&archived| notebook.is_cut(archived));
        let mut unread = Unread {
            older_memos: is_cut || states.iter().any(|&archived| !notebook.was_listed(archived)),
            is_too_large: is_cut || !notebook.has_room_for_parts(),
            problem: notebook.problem.as_deref(),
            ..Unread::default()
        };
        for note in self.candidates.iter().filter(|_| self.criteria.needs_parts()) {
            let files = note.with_thread().flat_map(|note| &note.files);
            unread.files += files.filter(|file| matches!(file.body, Body::Unread(_))).count();
            unread.threads += usize::from(
                note.comment_count > 0 && (note.thread_read.is_none() || note.thread_failed),
            );
        }
        unread
    }
}

fn most_like<'a>(
    notebook: &Notebook,
    criteria: &Criteria,
    model: &Text,
    notes: &[&'a Note],
) -> Vec<Match<'a>> {
    let texts: Vec<&Text> = notes.iter().map(|note| &note.words).collect();
    let likeness = notebook.vocabulary.likeness(model, &texts);
    let is_model =
        |note: &Note| criteria.like.as_ref().is_some_and(|model| model.name == note.name);
    let all = notes.iter().zip(likeness).map(|(&note, score)| Match { note, score });
    all.filter(|found| found.score >= LEAST_LIKENESS && !is_model(found.note)).collect()
}

fn leave_out_earlier_pages(
    ahead: &mut Vec<Match>,
    token: &Token,
    notebook: &Notebook,
    criteria: &Criteria,
) {
    let walk = notebook.walks.iter().find(|walk| walk.id == token.walk);
    if let Some(shown) = walk.and_then(|walk| walk.shown.get(..token.shown)) {
        let shown: HashSet<&String> = shown.iter().collect();
        ahead.retain(|found| !shown.contains(&found.note.name));
        return;
    }
    let against_token = |found: &Match| {
        found.score.total_cmp(&token.score).then(criteria.by.time(found.note).cmp(&token.time))
    };
    ahead.retain(|found| against_token(found) != Ordering::Greater);
    // If the memo that came next has gone, those that tie with it come again.
    let mut tied = ahead.iter().take_while(|found| against_token(found) == Ordering::Equal);
    let next = tied.position(|found| client::id_of(&found.note.name) == token.id);
    ahead.drain(..next.unwrap_or(0));
}
