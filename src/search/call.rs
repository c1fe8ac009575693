//! One search: has the caller's copy brought up to date, as far as time allows, and looks through it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use memos_mcp_search::Field;
use memos_mcp_tools::{Context, Error};
use tokio::time::{Instant, timeout_at};

use super::{
    clock::Moment,
    copies::SharedCopy,
    criteria::Criteria,
    reader,
    requests::Requests,
    results::Results,
    token::{ShownHits, Token},
};
use crate::{client, markdown};

/// How long a search waits for reading before it answers from what it has.
const LONGEST_WAIT: Duration = Duration::from_secs(4);
/// A listing that is quick on most machines is worth waiting for on a slow one.
const WAIT_FOR_QUICK_LISTING: Duration = Duration::from_secs(12);
/// A large notebook takes minutes to read. Later searches wait only for what has just come.
const WAIT_FOR_LONG_READING: Duration = Duration::from_secs(1);
const WALKS_REMEMBERED: usize = 32;

pub(crate) struct Search<'a> {
    pub criteria: &'a Criteria,
    /// The caller's full name. Empty if they have no token.
    pub me: String,
    pub(super) copy: Arc<SharedCopy>,
    pub(super) requests: Requests,
    pub(super) began: Moment,
    /// When to stop waiting and answer. The shell has no such time.
    pub(super) deadline: Option<Instant>,
    /// The only memos to look at, with their places, if this call has read all that could match.
    pub(super) listed: Option<HashMap<String, usize>>,
}

impl<'a> Search<'a> {
    pub async fn begin(cx: &Context, criteria: &'a Criteria) -> Result<Self, Error> {
        client::check_token(cx).await?;
        let me = if client::is_anonymous(cx).await {
            String::new()
        } else {
            client::me(cx).await?.name.clone()
        };
        let copy = SharedCopy::open(cx, &me)?;
        copy.restored.get_or_init(|| copy.restore()).await;
        let requests = Requests { cx: cx.clone(), copy: copy.clone(), is_background: false };
        let began = copy.clock.now();
        let is_quick = criteria.archived.iter().all(|&it| copy.notebook().listing(it).is_quick());
        let wait = if is_quick { WAIT_FOR_QUICK_LISTING } else { LONGEST_WAIT };
        let deadline = cx.time_left().map(|left| Instant::now() + wait.min(left / 2));
        let mut search = Self { criteria, me, copy, requests, began, deadline, listed: None };
        search.refresh().await?;
        Ok(search)
    }

    /// Calls `show` with the results as the copy now has them.
    pub fn results<T>(&self, token: Option<&Token>, show: impl FnOnce(&Results) -> T) -> T {
        let mut notebook = self.copy.notebook();
        // A memo that has gained a hidden tag is missing from the replies, and must not be counted.
        client::found_hidden(&self.requests.cx).iter().for_each(|name| notebook.remove(name));
        let like = self.criteria.like.as_ref().map(|memo| {
            notebook.state.vocabulary.read(&markdown::plain(&memo.content), Field::BODY)
        });
        show(&Results::new(self, &notebook, like.as_ref(), token))
    }

    /// Saves the copy, and leaves what is still to be read to the background.
    pub async fn end(self) {
        self.copy.save().await;
        if self.listed.is_none() {
            reader::start(&self.requests.cx, &self.copy);
        }
    }

    /// Notes the memos of the page that starts at `token`, so that no later page repeats them.
    pub fn remember_page(&self, token: &Token, names: impl Iterator<Item = String>) {
        let walks = &mut self.copy.notebook().state.walks;
        let known =
            walks.iter().position(|walk| walk.id == token.walk).and_then(|at| walks.remove(at));
        let mut walk = known.unwrap_or(ShownHits { id: token.walk, shown: Vec::new() });
        // It is shorter if another process gave one of the pages.
        if walk.shown.len() >= token.shown {
            walk.shown.truncate(token.shown);
            walk.shown.extend(names);
            walks.push_front(walk);
            walks.truncate(WALKS_REMEMBERED);
        }
    }

    /// Waits while the copy lacks something that this search needs, until reading fails or it is
    /// time to answer.
    pub(super) async fn wait_for_reader(&self) {
        let mut steps = self.copy.reading_since.subscribe();
        let soonest = Instant::now() + WAIT_FOR_LONG_READING;
        while self.listed.is_none() && self.lacks_something() {
            reader::start(&self.requests.cx, &self.copy);
            let Some(since) = *steps.borrow_and_update() else { return };
            let deadline = self.deadline.map(|own| own.min(soonest.max(since + LONGEST_WAIT)));
            let is_late = until(deadline, steps.changed()).await.is_none();
            if is_late || self.copy.notebook().state.problem.is_some() {
                return;
            }
        }
    }

    fn lacks_something(&self) -> bool {
        let (notebook, states) = (self.copy.notebook(), self.criteria.archived);
        let mut notes = notebook.notes.values().filter(|note| states.contains(&note.is_archived));
        states.iter().any(|&archived| !notebook.was_listed(archived))
            || (self.criteria.needs_parts()
                && notes.any(|note| notebook.unread_parts(note).next().is_some()))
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
