//! Decides what a search reads before it looks through the copy.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use memos_mcp_tools::Error;
use tokio::time::Instant;

use super::{
    call::{Search, until},
    criteria::By,
    listing::{LEAST_REST, Need, Pass},
    locate::LARGE_PAGE,
    note::ThreadState,
    notebook::Part,
    requests::listing,
};
use crate::{
    api::MemoListMemosInput,
    client::{self, MAX_PAGE_SIZE},
};

/// How many memos to ask for, of those that have changed or have the words as typed.
const NEWS_PAGE: i32 = 100;
const ARCHIVED_MEMOS: i32 = 50;
/// How far Memos' clock may be behind ours, in seconds, without a change waiting for the listing.
const CLOCK_MARGIN: i64 = 60;
/// Past these, listing the whole notebook costs less than asking for each memo that was written.
const MAX_KNOWN: usize = 1000;
const MAX_UNKNOWN: usize = 30;
/// The shell ends with its answer, so only waiting ever brings a large copy up to date there.
const OLDEST_FOR_THE_SHELL: Duration = Duration::from_secs(24 * 60 * 60);

impl Search<'_> {
    pub(super) async fn refresh(&mut self) -> Result<(), Error> {
        if !self.criteria.names.is_empty() {
            return self.read_named().await;
        }
        let states = self.criteria.archived;
        let is_small = states.iter().all(|&state| self.copy.notebook().listing(state).is_small());
        if self.criteria.is_filter_enough() && !is_small {
            self.listed = self.read_filtered().await?;
            if self.listed.is_some() {
                return Ok(());
            }
        }
        let (mark, known, unknown) = self.written();
        self.want_parts();
        self.list_if_due(Need::Routine).await?;
        if states.iter().any(|&archived| !self.copy.notebook().was_listed(archived)) {
            self.wait_for_reader().await;
        }
        for &archived in states {
            self.read_news(archived).await?;
        }
        self.read_written(known, unknown).await?;
        self.copy.notebook().state.written_mark = mark;
        self.wait_for_reader().await;
        Ok(())
    }

    /// Makes a count or a miss true now, where that is quick.
    pub async fn look_again(&self) -> Result<(), Error> {
        self.list_if_due(Need::Count).await?;
        self.wait_for_reader().await;
        Ok(())
    }

    /// Reads the newest archived memos, to tell whether they would help. Returns whether any are unread.
    pub async fn glance_at_archive(&self) -> Result<bool, Error> {
        if self.me.is_empty() {
            return Ok(false);
        }
        let rest = self.requests.page(true, Pass::default(), ARCHIVED_MEMOS).await?;
        Ok(rest.is_some() && !self.copy.notebook().was_listed(true))
    }

    async fn read_named(&mut self) -> Result<(), Error> {
        self.read_again(self.criteria.names.clone()).await?;
        let roots = self.roots_of(&self.criteria.names);
        if self.criteria.needs_parts() {
            let threads = roots.iter().map(|root| Part::Thread { root: root.clone() });
            self.requests.parts(threads.collect()).await?;
            self.read_files_of(&roots).await?;
        }
        self.listed = Some(roots.into_iter().zip(0..).collect());
        Ok(())
    }

    async fn read_files_of(&self, roots: &BTreeSet<String>) -> Result<(), Error> {
        let parts = {
            let notebook = self.copy.notebook();
            let roots = roots.iter().filter_map(|root| notebook.notes.get(root));
            roots.flat_map(|root| notebook.unread_parts(root)).collect()
        };
        until(self.deadline, self.requests.parts(parts)).await.unwrap_or(Ok(()))
    }

    /// Reads what Memos' own filter finds. Returns the names and places, if that was all of it.
    async fn read_filtered(&self) -> Result<Option<HashMap<String, usize>>, Error> {
        let mut all = Some(Vec::new());
        for &archived in self.criteria.archived {
            let size =
                if self.copy.notebook().was_listed(archived) { NEWS_PAGE } else { LARGE_PAGE };
            let page = client::with_dialect(&self.requests.cx, |dialect| {
                let filter = self.criteria.filter(dialect);
                self.requests.some(some_memos(archived, size, filter, self.criteria.by))
            });
            let (names, next_token) = page.await?;
            all = all.filter(|_| next_token.is_empty()).map(|all| [all, names].concat());
        }
        Ok(all.map(|names| names.into_iter().zip(0..).collect()))
    }

    fn want_parts(&self) {
        let mut notebook = self.copy.notebook();
        notebook.state.wants_parts |= self.criteria.needs_parts();
        if self.began.since(notebook.state.failures_retried) > LEAST_REST {
            notebook.state.failures_retried = self.began;
            notebook.retry_failures();
        }
    }

    /// Lists all memos in this call if that is quick, and else leaves it to the background.
    pub(super) async fn list_if_due(&self, need: Need) -> Result<(), Error> {
        for &archived in self.criteria.archived.iter().filter(|_| self.listed.is_none()) {
            let is_for_now = {
                let mut notebook = self.copy.notebook();
                let listing = notebook.listing(archived);
                if listing.read > Some(self.began)
                    || !listing.is_due(need, self.copy.opened, self.began)
                {
                    continue;
                }
                let is_too_old = |read| self.began.since(read) > OLDEST_FOR_THE_SHELL;
                listing.is_quick()
                    || (self.deadline.is_none() && listing.read.is_some_and(is_too_old))
            };
            let mut pass = Some(Pass::default());
            while let Some(next) = pass.clone().filter(|_| is_for_now) {
                match until(self.deadline, self.requests.page(archived, next, MAX_PAGE_SIZE)).await
                {
                    Some(page) => pass = page?,
                    None => break,
                }
            }
            if let Some(rest) = pass {
                self.copy.notebook().listing(archived).pass.get_or_insert(rest);
            }
            if self.criteria.needs_parts() {
                self.revisit_threads(archived, is_for_now).await?;
            }
        }
        Ok(())
    }

    async fn revisit_threads(&self, archived: bool, is_for_now: bool) -> Result<(), Error> {
        let all = client::release(&self.requests.cx).await?.comments_are_memos();
        let mut roots = self.copy.notebook().threads_to_revisit(archived, self.began, all);
        if is_for_now {
            let is_old = |root: &String| {
                self.copy.notebook().notes.get(root).is_some_and(|it| it.thread_read < self.began)
            };
            roots.retain(is_old);
            let threads = roots.into_iter().map(|root| Part::Thread { root }).collect();
            return until(self.deadline, self.requests.parts(threads)).await.unwrap_or(Ok(()));
        }
        let mut notebook = self.copy.notebook();
        for root in roots {
            notebook.notes.entry(root).and_modify(|note| note.thread_state = ThreadState::Due);
        }
        Ok(())
    }

    /// Unless all memos were just listed, reads those whose update time has moved. An edit need
    /// not move it, so the same request asks for those that have the words as they were typed.
    async fn read_news(&self, archived: bool) -> Result<(), Error> {
        let since = {
            let mut notebook = self.copy.notebook();
            let listing = notebook.listing(archived);
            if listing.read > Some(self.began) {
                return Ok(());
            }
            listing.read.map(|_| listing.news_read.seconds())
        };
        let mut page_token = None;
        loop {
            let page = client::with_dialect(&self.requests.cx, |dialect| {
                let changed = since
                    .map(|since| format!("updated_ts >= {}", dialect.time(since - CLOCK_MARGIN)));
                let exact =
                    self.criteria.filter(dialect).filter(|_| !self.criteria.is_filter_enough());
                let filter =
                    changed.into_iter().chain(exact).reduce(|a, b| format!("{a} || ({b})"));
                let input = some_memos(archived, NEWS_PAGE, filter, By::Updated);
                self.requests.some(MemoListMemosInput { page_token: page_token.clone(), ..input })
            });
            let (names, next_token) = page.await?;
            let mut notebook = self.copy.notebook();
            let last = names.last().and_then(|name| notebook.notes.get(name));
            let is_changed = last.zip(since).is_some_and(|(last, since)| last.updated >= since);
            if next_token.is_empty() || !is_changed {
                notebook.listing(archived).news_read = self.began;
                return Ok(());
            }
            if self.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return Ok(());
            }
            page_token = Some(next_token);
        }
    }

    /// The new mark in the log of this process's writes, and the names written since the old one:
    /// those that the copy has, and the caller's own that it lacks. `None` if they are too many.
    fn written(&self) -> (usize, Option<BTreeSet<String>>, BTreeSet<String>) {
        let notebook = self.copy.notebook();
        let (mark, writes) = client::written_since(&self.requests.cx, notebook.state.written_mark);
        if notebook.listings.iter().all(|it| it.read.is_none() && it.pass.is_none()) {
            return (mark, Some(BTreeSet::new()), BTreeSet::new());
        }
        let Some(mut writes) = writes else { return (mark, None, BTreeSet::new()) };
        // The target was read in this call, so it may know of references that the copy does not.
        if let Some(link) = &self.criteria.links_to {
            let is_known =
                |name: &String| notebook.notes.get(name).is_some_and(|it| link.is_in(it));
            let new = link.sources.iter().filter(|name| !is_known(name));
            writes.extend(new.map(|name| client::Write { name: name.clone(), is_own: true }));
        }
        let known = notebook.known_of(&writes.iter().map(|write| write.name.clone()).collect());
        // Other people's are usually private.
        let unknown = writes.into_iter().filter(|it| it.is_own && !known.contains(&it.name));
        let unknown = unknown.map(|write| write.name).collect();
        (mark, Some(known).filter(|known| known.len() <= MAX_KNOWN), unknown)
    }

    async fn read_written(
        &self,
        known: Option<BTreeSet<String>>,
        mut unknown: BTreeSet<String>,
    ) -> Result<(), Error> {
        // New memos have come by now. What is still unknown is deleted, backdated or a comment.
        let (known, arrived) = {
            let notebook = self.copy.notebook();
            (known.map(|known| notebook.known_of(&known)), notebook.known_of(&unknown))
        };
        unknown.retain(|name| !arrived.contains(name));
        let Some(mut names) = known.filter(|_| unknown.len() <= MAX_UNKNOWN) else {
            for note in self.copy.notebook().notes.values_mut() {
                if note.comment_count > 0 && note.thread_state == ThreadState::Read {
                    note.thread_state = ThreadState::Due;
                }
            }
            return self.list_if_due(Need::Doubt).await;
        };
        names.extend(unknown.into_iter().chain(arrived));
        self.read_again(names.clone()).await?;
        // The reader would come to these too, but it may have much else to read first.
        if self.criteria.needs_parts() && self.copy.reading_since.borrow().is_some() {
            self.read_files_of(&self.roots_of(&names)).await?;
        }
        Ok(())
    }
}

fn some_memos(archived: bool, size: i32, filter: Option<String>, by: By) -> MemoListMemosInput {
    let order_by = (by == By::Updated).then(|| "update_time desc".to_owned());
    MemoListMemosInput { filter, order_by, ..listing(archived, size) }
}
