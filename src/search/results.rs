//! Matches and orders the notes of a notebook. It sends no request.

use std::{
    cmp::{Ordering, Reverse},
    collections::HashSet,
    rc::Rc,
};

use memos_mcp_search::{Matcher, Query, Text, Weights};

use super::{
    call::Search,
    criteria::Criteria,
    file::Body,
    note::{Note, ThreadState},
    notebook::Notebook,
    token::Token,
};
use crate::client;

/// `memos` and `near` have this many between them, if they can.
const ENOUGH: usize = 10;
/// Other phrasings may find what the query cannot, however many memos that has.
const NEAR_WITH_ALSO: usize = 4;
/// What scores less than this share of the best memo is hardly ever the answer.
const LEAST_SHARE_OF_THE_BEST: f32 = 0.25;
/// Two texts on different subjects can share about this much.
const LEAST_LIKENESS: f32 = 0.25;

#[derive(Clone, Copy)]
pub(crate) struct Match<'a> {
    pub note: &'a Note,
    /// With `like` and among duplicates, from 0 to 1.
    pub score: f32,
}

/// A query, measured against the candidates.
#[derive(Clone)]
pub(crate) struct Ranking {
    pub matcher: Rc<Matcher>,
    weights: Weights,
}

pub(crate) struct Results<'a> {
    /// Every memo that the arguments other than `query` let through.
    pub candidates: Vec<&'a Note>,
    /// Those that have all the terms.
    pub all: Vec<&'a Note>,
    /// The ones of `all` that no earlier page had, in order.
    pub ahead: Vec<Match<'a>>,
    pub near: Vec<Match<'a>>,
    pub duplicates: Vec<Vec<Match<'a>>>,
    pub ranking: Ranking,
    pub near_ranking: Ranking,
    search: &'a Search<'a>,
    notebook: &'a Notebook,
    criteria: &'a Criteria,
    walk: u32,
    shown_before: usize,
}

/// What a search could not look through.
#[derive(Default)]
pub(crate) struct Unread<'a> {
    pub older_memos: bool,
    pub others_notes: bool,
    /// How many memos' comments.
    pub threads: usize,
    pub files: usize,
    /// Whether waiting will not help, because the notebook is larger than search may hold.
    pub is_too_large: bool,
    pub problem: Option<&'a str>,
}

impl Ranking {
    pub fn score<'a>(&self, texts: impl IntoIterator<Item = &'a Text>) -> f32 {
        self.matcher.score(texts, &self.weights)
    }
}

impl<'a> Results<'a> {
    pub(super) fn new(
        search: &'a Search<'a>,
        notebook: &'a Notebook,
        like: Option<&Text>,
        token: Option<&Token>,
    ) -> Self {
        let (criteria, listed) = (search.criteria, search.listed.as_ref());
        let mut candidates: Vec<&Note> = match listed {
            Some(listed) => listed.keys().filter_map(|name| notebook.notes.get(name)).collect(),
            None => notebook.notes.values().collect(),
        };
        candidates
            .retain(|note| criteria.archived.contains(&note.is_archived) && criteria.admits(note));
        let rank_by = |query: &Query, token: Option<&Token>| {
            let matcher = Rc::new(Matcher::new(&notebook.state.vocabulary, query));
            let weights = match token {
                Some(token) => token.weights.clone(),
                None if !query.has_terms() => Weights::default(),
                None => matcher.weigh(candidates.iter().map(|note| criteria.texts(note))),
            };
            Ranking { matcher, weights }
        };
        let ranking = rank_by(&criteria.query, token);
        let near_ranking = criteria
            .with_also
            .as_ref()
            .map_or_else(|| ranking.clone(), |query| rank_by(query, None));
        let (mut all, mut rest): (Vec<&Note>, Vec<&Note>) =
            candidates.iter().partition(|note| ranking.matcher.has_all(criteria.texts(note)));

        // Among memos of one second, the order is Memos' own, which is the same in every process.
        let order = |note: &Note| {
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
            b.score.total_cmp(&a.score).then_with(|| order(a.note).cmp(&order(b.note)))
        };

        let (mut near, mut duplicates) = (Vec::new(), Vec::new());
        let has_also = criteria.with_also.is_some();
        if let Some(model) = like {
            near = most_like(notebook, criteria, model, &std::mem::take(&mut all));
        } else if criteria.duplicates {
            all.sort_unstable_by_key(|note| order(note));
            duplicates = duplicates_among(notebook, &std::mem::take(&mut all));
        } else if all.len() < ENOUGH || has_also {
            let scored =
                |&note: &&'a Note| Match { note, score: near_ranking.score(criteria.texts(note)) };
            rest.retain(|note| !ranking.matcher.rules_out(criteria.texts(note)));
            near = rest.iter().map(scored).collect();
            let scores = all.iter().map(scored).chain(near.iter().copied()).map(|it| it.score);
            let least = scores.fold(0.0, f32::max) * LEAST_SHARE_OF_THE_BEST;
            near.retain(|found| found.score > least);
        }
        near.sort_unstable_by(best_first);
        let is_second_best = has_also && !all.is_empty();
        near.truncate(if is_second_best {
            NEAR_WITH_ALSO
        } else {
            ENOUGH.saturating_sub(all.len())
        });

        let ranked = |&note: &&'a Note| {
            let score = if criteria.best_first { ranking.score(criteria.texts(note)) } else { 0.0 };
            Match { note, score }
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
            duplicates,
            ranking,
            near_ranking,
            search,
            notebook,
            criteria,
            walk,
            shown_before,
        }
    }

    /// Those of the `names` that were asked for and that the caller cannot read.
    pub fn not_found(&self) -> Vec<String> {
        let names = &self.criteria.names;
        names.difference(&self.notebook.known_of(names)).cloned().collect()
    }

    /// The second since 1970 at which counts and misses were last true, if it was before this call.
    pub fn as_of(&self) -> Option<i64> {
        let states = self.criteria.archived.iter().filter(|_| self.search.listed.is_none());
        let listings = states.filter_map(|&it| self.notebook.listings[usize::from(it)].read);
        let threads = self.searched_roots().filter(|note| !note.thread.is_empty());
        let oldest = listings.chain(threads.map(|note| note.thread_read)).min()?;
        (oldest < self.search.began).then(|| oldest.seconds())
    }

    /// The memos whose comments and files could change the result.
    fn searched_roots(&self) -> impl Iterator<Item = &'a Note> {
        let (criteria, listed) = (self.criteria, &self.search.listed);
        // A link can be in the comments of a memo that is no candidate without them.
        let is_all = criteria.links_to.is_some() && listed.is_none();
        let all = self.notebook.notes.values().take_while(move |_| is_all);
        let all = all.filter(|note| criteria.archived.contains(&note.is_archived));
        all.chain(
            self.candidates.iter().copied().take_while(move |_| criteria.needs_parts() && !is_all),
        )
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
                self.ranking.weights.clone()
            } else {
                Weights::default()
            },
        })
    }

    /// Whether the words are in a memo that another argument rules out.
    pub fn has_match_ruled_out(&self) -> bool {
        let is_in_state = |note: &&Note| self.criteria.archived.contains(&note.is_archived);
        self.criteria.query.has_terms()
            && self
                .notebook
                .notes
                .values()
                .filter(is_in_state)
                .any(|note| self.ranking.matcher.has_all(self.criteria.texts(note)))
    }

    /// Whether the same search finds something among the archived memos that have been read.
    pub fn has_archived_match(&self) -> bool {
        let mut archived = self.notebook.notes.values().filter(|note| note.is_archived);
        archived.any(|note| {
            self.criteria.admits(note)
                && (self.ranking.matcher.has_all(self.criteria.texts(note))
                    || self.near.is_empty()
                        && self.near_ranking.score(self.criteria.texts(note)) > 0.0)
        })
    }

    pub fn unread(&self) -> Unread<'a> {
        let state = &self.notebook.state;
        let mut unread = Unread { problem: state.problem.as_deref(), ..Unread::default() };
        for &archived in self.criteria.archived.iter().filter(|_| self.search.listed.is_none()) {
            let listing = &self.notebook.listings[usize::from(archived)];
            unread.older_memos |= listing.is_cut || listing.read.is_none();
            unread.is_too_large |= listing.is_cut;
        }
        unread.others_notes =
            state.lacks_others && self.criteria.creator.as_ref() != Some(&state.me);
        unread.is_too_large |= unread.others_notes;
        for root in self.searched_roots() {
            let is_unread = matches!(root.thread_state, ThreadState::Unread | ThreadState::Failed);
            unread.threads += usize::from(is_unread);
            for note in self.criteria.searched(root) {
                let files = note.files.iter().filter(|it| matches!(it.body, Body::Unread)).count();
                unread.files += files;
                unread.is_too_large |=
                    files > 0 && !state.has_room_for_files(note.creator == state.me);
            }
        }
        unread
    }
}

fn duplicates_among<'a>(notebook: &Notebook, notes: &[&'a Note]) -> Vec<Vec<Match<'a>>> {
    let texts: Vec<&Text> = notes.iter().map(|note| &note.words).collect();
    let mut groups = Vec::new();
    for same_words in notebook.state.vocabulary.duplicates(&texts) {
        let mut split: Vec<Vec<Match>> = Vec::new();
        for (number, score) in same_words {
            let found = Match { note: notes[number], score };
            let fits = |group: &&mut Vec<Match>| {
                group.iter().take(ENOUGH).all(|it| !differ(it.note, found.note))
            };
            match split.iter_mut().find(fits) {
                Some(group) => group.push(found),
                None => split.push(vec![found]),
            }
        }
        groups.extend(split.into_iter().filter(|group| group.len() > 1));
    }
    // Short notes are alike by habit, so the long ones come first.
    groups.sort_by_key(|group| Reverse(group[0].note.content.len()));
    groups
}

/// Memos with the same words are no duplicates if their files or places differ, as receipts do.
fn differ(a: &Note, b: &Note) -> bool {
    let same_files = a.files.iter().map(|file| file.size).eq(b.files.iter().map(|file| file.size));
    let both_have_files = !a.files.is_empty() && !b.files.is_empty();
    (both_have_files && !same_files)
        || (a.place.is_some() && b.place.is_some() && a.place != b.place)
}

fn most_like<'a>(
    notebook: &Notebook,
    criteria: &Criteria,
    model: &Text,
    notes: &[&'a Note],
) -> Vec<Match<'a>> {
    let texts: Vec<&Text> = notes.iter().map(|note| &note.words).collect();
    let likeness = notebook.state.vocabulary.likeness(model, &texts);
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
    let walk = notebook.state.walks.iter().find(|walk| walk.id == token.walk);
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
