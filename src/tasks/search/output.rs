//! One page of a search's results, and which of its parts may give way to the budget.

use std::{cmp::Reverse, collections::BTreeMap};

use jiff::tz::TimeZone;
use memos_mcp_tools::{Context, Cut, Delivered, Error, json_size};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    dates,
    hit::{Hit, Hits, List},
    input::{Detail, GroupBy, Input},
    notice::{self, NotSearched},
};
use crate::{
    api::Memo,
    client,
    guards::{self, Field},
    search::{Note, Results, Search, Token, Unconfirmed},
    zone,
};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    pub memos: Vec<Hit>,
    /// How many memos have all the terms, on all pages.
    pub total: usize,
    /// With `open_tasks`: how many those memos have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<usize>,
    /// These have only some of the words, or have them misspelt or inside longer words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near: Vec<Hit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicates: Option<Vec<Vec<Hit>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<Group>>,
    /// The `names` that do not exist.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_found: Vec<String>,
    /// Files whose text could not be read, or not all of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_searched: Vec<NotSearched>,
    /// When counts and misses were last true, if not now. The hits themselves are as they are now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_page_token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Group {
    pub key: String,
    pub count: usize,
}

/// How the caller wants the results shown.
pub(super) struct View {
    pub zone: TimeZone,
    pub detail: Detail,
    pub has_unread_archive: bool,
    pub is_for_a_model: bool,
    group_by: Option<GroupBy>,
    size: usize,
    /// Hits past this many bytes would be cut, so they are not worth reading again.
    budget: usize,
}

pub(super) struct Page {
    pub is_empty: bool,
    /// What must be read before the output may be shown.
    pub unconfirmed: Unconfirmed,
    output: Output,
    /// The token that resumes at each of `memos`.
    tokens: Vec<Token>,
}

impl View {
    pub fn new(cx: &Context, input: &Input) -> Result<Self, Error> {
        Ok(Self {
            zone: zone::time_zone()?,
            detail: input.detail.unwrap_or(Detail::Lines),
            has_unread_archive: false,
            is_for_a_model: cx.makes_result(),
            group_by: input.group_by,
            size: client::page_size(input.page_size),
            budget: cx.max_result_bytes().unwrap_or(usize::MAX),
        })
    }

    pub fn is_count(&self) -> bool {
        self.detail == Detail::None || self.group_by.is_some()
    }

    pub fn page(&self, search: &Search, results: &Results, is_first: bool) -> Page {
        let (criteria, all) = (search.criteria, &results.all);
        let mut hits =
            Hits { view: self, search, results, unconfirmed: Unconfirmed::new(search), count: 0 };
        let mut notices = Vec::from_iter(notice::still_unread(&results.unread()));
        let mut output = Output {
            total: all.len(),
            tasks: criteria.open_tasks.then(|| all.iter().map(|note| note.open_tasks).sum()),
            not_found: results.not_found(),
            as_of: results.as_of().map(|seconds| dates::time(seconds, &self.zone)),
            ..Output::default()
        };
        if self.detail != Detail::None {
            self.add_hits(&mut hits, &mut output);
        } else if all.len() <= self.size {
            // A count may lag, but a small one would tell of single memos, and is cheap to check.
            all.iter().for_each(|note| hits.unconfirmed.add(note, note));
        }
        if criteria.duplicates {
            let groups = results.duplicates.iter().take(self.size).map(|group| {
                group.iter().take(self.size.max(2)).map(|&it| hits.hit(it, List::Alike)).collect()
            });
            output.duplicates = Some(groups.collect());
            notices.extend(notice::more_duplicates(&results.duplicates, self.size));
        }
        let mut unconfirmed = hits.unconfirmed;
        let is_empty = all.is_empty()
            && results.duplicates.is_empty()
            && (criteria.like.is_none() || results.near.is_empty());
        if is_first {
            output.groups = self.group_by.map(|by| self.groups(by, search, all, &mut unconfirmed));
            if is_empty {
                notices.extend(notice::what_would_help(search, results, self.has_unread_archive));
            }
            output.not_searched =
                notice::not_searched(search, results, &mut unconfirmed, &mut notices);
        }
        output.notice = (!notices.is_empty()).then(|| notices.join(" "));
        let tokens = (0..output.memos.len()).filter_map(|at| results.token_after(at)).collect();
        Page { is_empty, unconfirmed, output, tokens }
    }

    /// Adds the page's memos, and the near ones if it is the last.
    fn add_hits(&self, hits: &mut Hits, output: &mut Output) {
        let (results, mut bytes) = (hits.results, 0);
        for &found in results.ahead.iter().take(self.size) {
            let hit = hits.hit(found, List::Memos);
            bytes += json_size(&hit);
            output.memos.push(hit);
            if bytes > self.budget {
                break;
            }
        }
        output.next_page_token = results.token_after(output.memos.len()).map(|it| it.to_string());
        if output.next_page_token.is_none() {
            let list = if hits.search.criteria.like.is_some() { List::Alike } else { List::Near };
            let near = results.near.iter().take(self.size - output.memos.len());
            output.near = near.map(|&found| hits.hit(found, list)).collect();
            // With nothing to show, it matched only by a word's form in another language.
            let shows_why = |hit: &Hit| !hit.lines.is_empty() || !hit.found_in.is_empty();
            output.near.retain(|hit| list == List::Alike || shows_why(hit));
        }
    }

    /// Months are in the calendar's order, and tags most used first. Each key has a memo that is
    /// read in this call, so that none tells of a memo that has been made private.
    fn groups(
        &self,
        group_by: GroupBy,
        search: &Search,
        notes: &[&Note],
        unconfirmed: &mut Unconfirmed,
    ) -> Vec<Group> {
        let mut members: BTreeMap<String, Vec<&Note>> = BTreeMap::new();
        for note in notes {
            let keys = match group_by {
                GroupBy::Month => &vec![dates::month(search.criteria.by.time(note), &self.zone)],
                GroupBy::Tag => &note.tags,
            };
            for key in keys {
                members.entry(key.clone()).or_default().push(note);
            }
        }
        let mut groups = Vec::new();
        for (key, notes) in members {
            if !notes.iter().any(|note| unconfirmed.covers(note)) {
                unconfirmed.add(notes[0], notes[0]);
            }
            groups.push(Group { key, count: notes.len() });
        }
        if matches!(group_by, GroupBy::Tag) {
            groups.sort_by_key(|group| Reverse(group.count));
        }
        groups
    }
}

impl Page {
    pub fn deliver(self, cx: &Context, search: &Search) -> Output {
        let Self { output, tokens, .. } = self;
        if let Some(first) = tokens.first() {
            search.remember_page(first, output.memos.iter().map(|hit| hit.name.clone()));
        }
        let narrow = "Narrow the search to see them.";
        for place in ["/not_searched", "/near", "/duplicates"] {
            cx.may_cut(Cut::list(place, narrow));
        }
        cx.may_cut(Cut::page("/memos", "next_page_token", move |at, _| {
            tokens.get(at).map(Token::to_string).unwrap_or_default()
        }));
        for place in
            ["/memos/0/thread", "/memos/0/attachments", "/memos/0/found_in", "/memos/0/lines"]
        {
            cx.may_cut(Cut::list(place, "Read that memo for them."));
        }
        cx.may_cut(Cut::list("/groups", narrow));
        output
    }
}

/// Tells the check for an old copy which memos and comments the model has seen whole.
pub(super) fn note_delivered(cx: &Context, output: &Output, delivered: &Delivered) {
    let note = |list: &str, at: usize, name: &String, content: &String| {
        let memo = Memo { name: name.clone(), content: content.clone(), ..Memo::default() };
        guards::note_delivered(cx, delivered, Some((list, at)), &memo, &[Field::Content]);
    };
    let groups = output.duplicates.iter().flatten().enumerate();
    let lists = [("memos".to_owned(), &output.memos), ("near".to_owned(), &output.near)];
    for (list, hits) in groups.map(|(at, hits)| (format!("duplicates/{at}"), hits)).chain(lists) {
        for (at, hit) in hits.iter().enumerate() {
            hit.content.iter().for_each(|content| note(&list, at, &hit.name, content));
            for (number, comment) in hit.thread.iter().enumerate() {
                note(&format!("{list}/{at}/thread"), number, &comment.name, &comment.content);
            }
        }
    }
}
