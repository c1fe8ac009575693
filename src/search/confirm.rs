//! Reads chosen memos and comments again: those that a result shows, names or has just written.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use memos_mcp_tools::Error;

use super::{
    call::Search,
    clock::Moment,
    listing::Need,
    locate::{self, Locator},
    note::{Note, ThreadState},
    notebook::{Notebook, Part},
    requests::{AT_ONCE, unless_hidden},
};
use crate::api::{self, Memo, MemoGetMemoInput};

/// If more hits than this have gone, the rest of the copy is likely to be out of date too.
const MANY_GONE: usize = 10;
/// Up to this many, listing a memo's comments costs about as much as reading one.
const SHORT_THREAD: usize = 50;
/// How far up from a reply its memo is looked for.
const DEEPEST_REPLY: usize = 20;

/// What is needed as it is now, and has not been read in this call.
#[derive(Default)]
pub(crate) struct Unconfirmed {
    since: Moment,
    memos: BTreeSet<String>,
    threads: BTreeSet<String>,
    /// Comments in long threads, each with its memo and its parent.
    comments: BTreeMap<String, (String, String)>,
}

impl Unconfirmed {
    pub fn new(search: &Search) -> Self {
        Self { since: search.began, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.memos.is_empty() && self.threads.is_empty() && self.comments.is_empty()
    }

    /// Whether the memo has been read in this call, or is about to be.
    pub fn covers(&self, root: &Note) -> bool {
        root.read > self.since || self.memos.contains(&root.name)
    }

    /// `note` is `root`, or one of its comments.
    pub fn add(&mut self, root: &Note, note: &Note) {
        if root.read < self.since {
            self.memos.insert(root.name.clone());
        }
        if note.read > self.since || note.name == root.name {
            return;
        }
        if root.thread.len() > SHORT_THREAD {
            self.comments.insert(note.name.clone(), (root.name.clone(), note.parent.clone()));
        } else {
            self.threads.insert(root.name.clone());
        }
    }

    /// Also finds the comments on a memo that the copy does not have yet.
    pub fn add_thread(&mut self, root: &Note) {
        let is_worth_it =
            root.thread.len() <= SHORT_THREAD || root.thread_state == ThreadState::Unread;
        if root.comment_count > 0 && root.thread_read < self.since && is_worth_it {
            self.threads.insert(root.name.clone());
        }
    }
}

impl Notebook {
    /// Each of these memos and comments that it has, after the memo that it is or is under.
    fn find<'a>(
        &'a self,
        names: &'a BTreeSet<String>,
    ) -> impl Iterator<Item = (&'a Note, &'a Note)> {
        let roots = self.notes.values().take_while(|_| !names.is_empty());
        let all = roots.flat_map(|root| root.with_thread().map(move |note| (root, note)));
        all.filter(|(_, note)| names.contains(&note.name))
    }

    pub(super) fn known_of(&self, names: &BTreeSet<String>) -> BTreeSet<String> {
        self.find(names).map(|(_, note)| note.name.clone()).collect()
    }
}

impl Search<'_> {
    /// Afterwards, each of these has been read in this call or has left the copy.
    pub async fn confirm(&self, unconfirmed: Unconfirmed) -> Result<(), Error> {
        if self.read(unconfirmed).await? > MANY_GONE {
            self.list_if_due(Need::Doubt).await?;
        }
        // A memo may have come with new comments or files.
        self.wait_for_reader().await;
        Ok(())
    }

    pub(super) fn roots_of(&self, names: &BTreeSet<String>) -> BTreeSet<String> {
        self.copy.notebook().find(names).map(|(root, _)| root.name.clone()).collect()
    }

    /// Reads these memos and comments, whether the copy has them or not.
    pub(super) async fn read_again(&self, mut names: BTreeSet<String>) -> Result<(), Error> {
        let (mut unconfirmed, mut parents) = (Unconfirmed::new(self), BTreeSet::new());
        let mut wanted = names.clone();
        for _ in 0..DEEPEST_REPLY {
            let known = self.copy.notebook().known_of(&wanted);
            let unknown: Vec<String> = wanted.difference(&known).cloned().collect();
            let found = stream::iter(unknown).map(|name| self.get(name)).buffered(AT_ONCE);
            let found: Vec<Option<Memo>> = found.try_collect().await?;
            let (memos, comments): (Vec<Memo>, Vec<Memo>) =
                found.into_iter().flatten().partition(|memo| memo.parent.is_empty());
            // Only a listing says whether a memo is among those that this caller searches.
            locate::read(self, memos.iter().map(Locator::of).collect()).await?;
            wanted = comments.into_iter().map(|comment| comment.parent).collect();
            if wanted.is_empty() {
                break;
            }
            parents.extend(wanted.iter().cloned());
        }
        names.extend(parents.iter().cloned());
        for (root, note) in self.copy.notebook().find(&names) {
            unconfirmed.add(root, note);
            if parents.contains(&note.name) {
                unconfirmed.threads.insert(root.name.clone());
            }
        }
        self.read(unconfirmed).await.map(|_| ())
    }

    /// Returns how many memos have gone.
    async fn read(&self, unconfirmed: Unconfirmed) -> Result<usize, Error> {
        let Unconfirmed { memos, mut threads, comments, .. } = unconfirmed;
        let locators = Locator::all(&self.copy.notebook(), memos.iter());
        let gone = locate::read(self, locators).await?;
        threads.retain(|root| self.copy.notebook().notes.contains_key(root));
        self.requests
            .parts(threads.into_iter().map(|root| Part::Thread { root }).collect())
            .await?;
        for (name, (root, parent)) in comments {
            let asked = self.copy.clock.now();
            let comment = self.get(name.clone()).await?.filter(|memo| memo.parent == parent);
            self.copy.fill(|notebook| {
                notebook
                    .put_comments(&root, Vec::from_iter(comment), asked, |old| old.name == name);
            });
        }
        Ok(gone)
    }

    async fn get(&self, memo: String) -> Result<Option<Memo>, Error> {
        unless_hidden(api::memo_get_memo(&self.requests.cx, MemoGetMemoInput { memo }).await)
    }
}
