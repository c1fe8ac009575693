//! One page of a search's results, within the result budget.

use std::{cmp::Reverse, collections::BTreeMap};

use jiff::tz::TimeZone;
use memos_mcp_tools::{CUT_NOTICE, Context, Error};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    dates,
    hit::Hit,
    input::{Detail, GroupBy, Input},
    notice::{self, NotSearched},
};
use crate::{
    api::Memo,
    client,
    search::{Results, Search, Source, Token},
    zone,
};

/// Room for what is added after a result is measured: keys, and the notice to a caller with no token.
const SPARE_BYTES: usize = 100;
const NEAR_CUT_NOTICE: &str = "`near` is cut to fit the size limit.";
const GROUPS_CUT_NOTICE: &str = "`groups` is cut to fit the size limit.";

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    pub memos: Vec<Hit>,
    /// How many memos have all the terms, on all pages.
    pub total: usize,
    /// These have only some of the words, or have them misspelt or inside longer words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near: Vec<Hit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<Group>>,
    /// Files whose text could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_searched: Vec<NotSearched>,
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
    group_by: Option<GroupBy>,
    size: usize,
    budget: usize,
}

pub(super) struct Page {
    pub output: Output,
    pub next: Option<Token>,
    pub is_empty: bool,
    /// What must have been read in this call for the output to be shown.
    pub sources: Vec<Source>,
    pub changes: usize,
}

impl Output {
    /// The memos of which it has the whole text, with only their name and text.
    pub(super) fn whole_texts(&self) -> impl Iterator<Item = Memo> {
        self.memos.iter().chain(&self.near).filter_map(|hit| {
            Some(Memo { content: hit.content.clone()?, name: hit.name.clone(), ..Memo::default() })
        })
    }

    pub(super) fn names(&self) -> impl ExactSizeIterator<Item = String> {
        self.memos.iter().map(|hit| hit.name.clone())
    }
}

impl View {
    pub fn new(cx: &Context, input: &Input) -> Result<Self, Error> {
        Ok(Self {
            zone: zone::time_zone()?,
            detail: input.detail.unwrap_or(Detail::Lines),
            has_unread_archive: false,
            group_by: input.group_by,
            size: client::page_size(input.page_size),
            budget: cx.max_result_bytes().unwrap_or(usize::MAX),
        })
    }

    pub fn page(&self, search: &Search, results: &Results, is_first: bool) -> Page {
        let mut output = Output { total: results.all.len(), ..Output::default() };
        let mut sources = Vec::new();
        let is_empty =
            results.all.is_empty() && (search.criteria.like.is_none() || results.near.is_empty());
        let mut notices = notice::about_the_search(search, results);
        if is_first && is_empty {
            notices.extend(notice::what_would_help(search, results, self.has_unread_archive));
        }
        if is_first && !search.criteria.query.is_empty() {
            output.not_searched =
                notice::not_searched(results, self.budget / 4, &mut sources, &mut notices);
        }
        if let Some(group_by) = self.group_by.filter(|_| is_first) {
            let mut groups = self.groups(group_by, search, results);
            let share = if self.detail == Detail::None { self.budget } else { self.budget / 2 };
            let mut room =
                share.saturating_sub(size(&(&output, &notices, GROUPS_CUT_NOTICE)) + SPARE_BYTES);
            let count = groups.len();
            groups.truncate(groups.iter().take_while(|group| take(&mut room, size(group))).count());
            notices.extend((groups.len() < count).then(|| GROUPS_CUT_NOTICE.to_owned()));
            output.groups = Some(groups);
        }

        let mut next = None;
        if self.detail == Detail::None {
            // A count may lag, but a small one would tell of single memos, and is cheap to check.
            let few = results.all.iter().filter(|_| results.all.len() <= self.size);
            sources.extend(few.map(|note| Source::new(note, note)));
        } else {
            let tokens = (1..=self.size.min(results.ahead.len()))
                .filter_map(|count| results.token_after(count));
            let token_bytes = tokens.map(|token| token.to_string().len()).max().unwrap_or(0);
            let room = self
                .budget
                .saturating_sub(size(&(&output, &notices, CUT_NOTICE)) + token_bytes + SPARE_BYTES);
            let is_cut = self.add_hits(search, results, room, &mut output, &mut sources);
            next = results.token_after(output.memos.len());
            if is_cut {
                notices.push(if next.is_some() { CUT_NOTICE } else { NEAR_CUT_NOTICE }.to_owned());
            }
        }
        output.next_page_token = next.as_ref().map(Token::to_string);
        output.notice = (!notices.is_empty()).then(|| notices.join(" "));
        Page { output, next, is_empty, sources, changes: results.changes() }
    }

    /// Adds the page's memos, and the near ones if it is the last. Returns whether any did not fit.
    fn add_hits(
        &self,
        search: &Search,
        results: &Results,
        mut room: usize,
        output: &mut Output,
        sources: &mut Vec<Source>,
    ) -> bool {
        let memos = results.ahead.iter().take(self.size).map(|found| (found, false));
        let near = results
            .near
            .iter()
            .filter(|_| results.ahead.len() <= self.size)
            .map(|found| (found, true));
        for (number, (&found, is_near)) in memos.chain(near).enumerate() {
            let (mut hit, its_sources) = Hit::new(self, search, results, found, is_near);
            if !take(&mut room, size(&hit)) {
                if number > 0 {
                    return true;
                }
                // The first is always shown. Only its own text may pass the budget.
                let own_text = hit.content.as_ref().map_or(0, size);
                hit.shorten((size(&hit) - own_text).saturating_sub(room));
                room = 0;
            }
            sources.extend(its_sources);
            if is_near { &mut output.near } else { &mut output.memos }.push(hit);
        }
        false
    }

    /// Months are in the calendar's order, and tags most used first.
    fn groups(&self, group_by: GroupBy, search: &Search, results: &Results) -> Vec<Group> {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for note in &results.all {
            let keys = match group_by {
                GroupBy::Month => &vec![dates::month(search.criteria.by.time(note), &self.zone)],
                GroupBy::Tag => &note.tags,
            };
            for key in keys {
                *counts.entry(key.clone()).or_default() += 1;
            }
        }
        let mut groups: Vec<Group> =
            counts.into_iter().map(|(key, count)| Group { key, count }).collect();
        if matches!(group_by, GroupBy::Tag) {
            groups.sort_by_key(|group| Reverse(group.count));
        }
        groups
    }
}

/// The bytes that an item takes in a list.
pub(super) fn size(item: &impl Serialize) -> usize {
    serde_json::to_vec(item).map_or(0, |json| json.len() + ",".len())
}

/// Takes `bytes` from `room`, if it has them.
pub(super) fn take(room: &mut usize, bytes: usize) -> bool {
    let fits = bytes <= *room;
    if fits {
        *room -= bytes;
    }
    fits
}
