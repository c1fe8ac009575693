//! One search: brings the caller's notebook up to date, as far as time allows, and looks through it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use memos_mcp_search::{Field, Text};
use memos_mcp_tools::{Context, Error};
use tokio::time::{Instant, timeout_at};

use super::{
    criteria::{By, Criteria},
    moment::Moment,
    pinpoint::LARGE_PAGE,
    reader::{self, listing},
    results::Results,
    shelf::Shelved,
    token::{ShownHits, Token},
};
use crate::{
    api::{self, MemoListMemosInput},
    client,
};

/// How long a search waits for the notebook before it answers from what it has.
const LONGEST_WAIT: Duration = Duration::from_secs(4);
/// How many memos to ask for, of those that have the words as typed, and of those last changed.
const EXACT_MEMOS: i32 = 100;
const RECENT_MEMOS: i32 = 10;
const ARCHIVED_MEMOS: i32 = 50;
const WALKS_REMEMBERED: usize = 8;

pub(crate) struct Search<'a> {
    pub criteria: &'a Criteria,
    /// The caller's full name. Empty if they have no token.
    pub me: String,
    pub(super) cx: &'a Context,
    pub(super) shelved: Arc<Shelved>,
    pub(super) began: Moment,
    /// When to stop waiting and answer. The shell has no such time.
    pub(super) deadline: Option<Instant>,
    /// The only memos to look at, with their places, if Memos' own filter was enough.
    listed: Option<HashMap<String, usize>>,
    like: Option<Text>,
}

impl<'a> Search<'a> {
    pub async fn begin(cx: &'a Context, criteria: &'a Criteria) -> Result<Self, Error> {
        let deadline = cx.time_left().map(|_| Instant::now() + LONGEST_WAIT);
        client::check_token(cx).await?;
        let me = if client::is_anonymous(cx).await {
            String::new()
        } else {
            client::me(cx).await?.name.clone()
        };
        let shelved = Shelved::open(cx, &me);
        let read =
            |content| shelved.fill(|notebook| notebook.vocabulary.read(content, Field::BODY));
        let like = criteria.like.as_ref().map(|memo| read(&memo.content));
        let mut search =
            Self { criteria, me, cx, shelved, began: Moment::now(), deadline, listed: None, like };

        if criteria.is_filter_enough() {
            search.listed = search.read_exact_matches().await?;
            if search.listed.is_some() {
                return Ok(search);
            }
        }
        let is_first = search.want_notebook();
        if is_first {
            search.shelved.notebook().written_mark = client::written_since(cx, usize::MAX).0;
        }
        if search.shelved.notebook().has_work() {
            reader::start(cx, &search.shelved);
        }
        if !criteria.is_filter_enough() {
            search.read_news().await?;
        }
        search.follow_writes().await?;
        search.wait_for_reader().await;
        Ok(search)
    }

    /// Calls `show` with the results as the notebook now has them.
    pub fn results<T>(&self, token: Option<&Token>, show: impl FnOnce(&Results) -> T) -> T {
        let notebook = self.shelved.notebook();
        show(&Results::new(
            &notebook,
            self.criteria,
            self.like.as_ref(),
            self.listed.as_ref(),
            token,
        ))
    }

    /// How many times the notebook has changed.
    pub fn changes(&self) -> usize {
        self.shelved.notebook().changes
    }

    /// Whether the results rest on the notebook, which may not all have been read.
    pub fn uses_notebook(&self) -> bool {
        self.listed.is_none()
    }

    /// Notes the memos of the page that ends at `token`, so that no later page repeats them.
    pub fn remember_page(&self, token: &Token, names: impl ExactSizeIterator<Item = String>) {
        let walks = &mut self.shelved.notebook().walks;
        let known =
            walks.iter().position(|walk| walk.id == token.walk).and_then(|at| walks.remove(at));
        let mut walk = known.unwrap_or(ShownHits { id: token.walk, shown: Vec::new() });
        let before = token.shown.saturating_sub(names.len());
        // It is shorter if another process gave one of the pages.
        if walk.shown.len() >= before {
            walk.shown.truncate(before);
            walk.shown.extend(names);
            walks.push_front(walk);
            walks.truncate(WALKS_REMEMBERED);
        }
    }

    /// Reads the newest archived memos, to tell whether they would help. Returns whether any are unread.
    pub async fn glance_at_archive(&self) -> Result<bool, Error> {
        if self.me.is_empty() {
            return Ok(false);
        }
        let asked = Moment::now();
        let page = api::memo_list_memos(self.cx, listing(true, ARCHIVED_MEMOS)).await?;
        self.shelved.fill(|notebook| notebook.put(page.memos, asked));
        Ok(!page.next_page_token.is_empty() && !self.shelved.notebook().was_listed(true))
    }

    /// Asks for what this search needs and is missing or old. Returns whether nothing was asked for before.
    pub(super) fn want_notebook(&self) -> bool {
        let mut notebook = self.shelved.notebook();
        let is_first = [false, true]
            .iter()
            .all(|&state| !notebook.was_listed(state) && !notebook.is_being_listed(state));
        for &archived in self.criteria.archived {
            notebook.want_listing(archived);
        }
        if self.criteria.needs_parts() {
            notebook.want_parts();
        }
        is_first
    }

    fn was_listed(&self) -> bool {
        let notebook = self.shelved.notebook();
        self.criteria.archived.iter().all(|&archived| notebook.was_listed(archived))
    }

    /// Reads the memos that may have changed since the notebook was read, and that matter here.
    async fn read_news(&self) -> Result<(), Error> {
        let exact = if self.like.is_some() { None } else { self.read_exact_matches().await? };
        let is_thin =
            self.like.is_some() || exact.is_some_and(|exact| exact.len() < RECENT_MEMOS as usize);
        // The hits will then be other forms and near misses, which no filter can ask for.
        let is_by_words = self.like.is_some() || !self.criteria.query.is_empty();
        if is_thin && is_by_words && self.criteria.archived == [false] && self.was_listed() {
            self.read_recent(RECENT_MEMOS).await?;
        }
        Ok(())
    }

    pub(super) async fn read_recent(&self, count: i32) -> Result<(), Error> {
        self.read_while_news(by_update_time(listing(false, count))).await?;
        Ok(())
    }

    /// Reads what Memos' own filter finds. Returns the names and places, if that was all of it.
    async fn read_exact_matches(&self) -> Result<Option<HashMap<String, usize>>, Error> {
        let size = if self.was_listed() { EXACT_MEMOS } else { LARGE_PAGE };
        let mut all = Some(Vec::new());
        for &archived in self.criteria.archived {
            let names = client::with_dialect(self.cx, |dialect| {
                let input = MemoListMemosInput {
                    filter: self.criteria.filter(dialect),
                    ..listing(archived, size)
                };
                // With words, the notebook has the best hits already, unless they have just changed.
                let is_by_update =
                    self.criteria.by == By::Updated || !self.criteria.query.is_empty();
                self.read_while_news(if is_by_update { by_update_time(input) } else { input })
            });
            all = all.zip(names.await?).map(|(all, names)| [all, names].concat());
        }
        Ok(all.map(|names| names.into_iter().zip(0..).collect()))
    }

    /// Reads a listing's first page, and goes on while a page ends with a memo that is new or
    /// changed. Returns the names, if it came to the end.
    async fn read_while_news(
        &self,
        mut input: MemoListMemosInput,
    ) -> Result<Option<Vec<String>>, Error> {
        // Until the notebook has been read, everything is news, and the reader will come to it.
        let may_go_on = self.was_listed();
        let mut names = Vec::new();
        loop {
            let asked = Moment::now();
            let page = api::memo_list_memos(self.cx, input.clone()).await?;
            names.extend(page.memos.iter().map(|memo| memo.name.clone()));
            let is_news = self.shelved.fill(|notebook| notebook.put(page.memos, asked));
            if page.next_page_token.is_empty() {
                return Ok(Some(names));
            }
            if !(may_go_on && is_news) || self.is_out_of_time() {
                return Ok(None);
            }
            (input.page_token, input.page_size) = (Some(page.next_page_token), Some(LARGE_PAGE));
        }
    }

    fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }

    /// Waits until all that is wanted has been read, or reading has failed, or it is time to answer.
    pub(super) async fn wait_for_reader(&self) {
        let mut is_reading = self.shelved.is_reading.subscribe();
        while self.uses_notebook() && self.shelved.notebook().has_work() {
            reader::start(self.cx, &self.shelved);
            // A large notebook takes minutes to read again. Only the first searches wait for that.
            let since =
                if self.was_listed() { self.shelved.notebook().reading_since } else { None };
            let deadline =
                self.deadline.map(|own| since.map_or(own, |since| own.min(since + LONGEST_WAIT)));
            let has_ended =
                until(deadline, is_reading.wait_for(|is_reading| !is_reading)).await.is_some();
            if !has_ended || self.shelved.notebook().problem.is_some() {
                return;
            }
        }
    }
}

/// Runs `work` until the deadline. `None` if that came first.
pub(super) async fn until<T>(
    deadline: Option<Instant>,
    work: impl Future<Output = T>,
) -> Option<T> {
    match deadline {
        Some(deadline) => timeout_at(deadline, work).await.ok(),
        None => Some(work.await),
    }
}

fn by_update_time(listing: MemoListMemosInput) -> MemoListMemosInput {
    MemoListMemosInput { order_by: Some("update_time desc".to_owned()), ..listing }
}
