//! Brings into the notebook what this process has written, so that it is found at once.

use std::collections::{BTreeSet, HashMap};

use memos_mcp_tools::Error;

use super::{
    call::{Search, until},
    pinpoint::{self, LARGE_PAGE, Locator},
    reader::{self, unless_hidden},
};
use crate::{
    api::{self, MemoGetMemoInput},
    client,
};

/// Past these, reading the whole notebook again costs less than asking for each memo.
const MAX_KNOWN: usize = 1000;
const MAX_UNKNOWN: usize = 30;

impl Search<'_> {
    pub(super) async fn follow_writes(&self) -> Result<(), Error> {
        let old_mark = self.shelved.notebook().written_mark;
        let (mark, mut writes) = client::written_since(self.cx, old_mark);
        // The target was read in this call, so it may know of references that the notebook does not.
        if let Some((link, writes)) = self.criteria.links_to.as_ref().zip(writes.as_mut()) {
            let notebook = self.shelved.notebook();
            let is_known =
                |name: &String| notebook.notes.get(name).is_some_and(|note| link.is_in(note));
            let is_read =
                self.criteria.archived.iter().all(|&archived| notebook.was_listed(archived));
            let new = link.sources.iter().filter(|name| is_read && !is_known(name));
            writes.extend(new.map(|name| client::Write { name: name.clone(), is_own: true }));
        }
        let is_followed = match writes {
            Some(writes) => writes.is_empty() || self.read_written(writes).await?,
            None => false,
        };
        if !is_followed {
            let mut notebook = self.shelved.notebook();
            notebook.doubt_listings();
            notebook.doubt_threads();
            drop(notebook);
            self.want_notebook();
        }
        self.shelved.notebook().written_mark = mark;
        Ok(())
    }

    /// Returns `false` if there are too many.
    async fn read_written(&self, writes: Vec<client::Write>) -> Result<bool, Error> {
        let names: BTreeSet<String> = writes.iter().map(|write| write.name.clone()).collect();
        let locators = Locator::all(&self.shelved.notebook(), names.iter());
        if locators.len() > MAX_KNOWN {
            return Ok(false);
        }
        pinpoint::reread(self.cx, &self.shelved, locators, !self.me.is_empty()).await?;
        let new = names.len().saturating_sub(self.known_roots(&names).len());
        if new > 0 {
            self.read_recent(i32::try_from(new + 1).map_or(LARGE_PAGE, |new| new.min(LARGE_PAGE)))
                .await?;
        }

        // A name that is still unknown is a deleted memo, a backdated one or a new comment. Only
        // the caller's own are fetched, since other people's are usually private.
        let known = self.known_roots(&names);
        let own = writes.iter().filter(|write| write.is_own && !known.contains_key(&write.name));
        let unknown: BTreeSet<&String> = own.map(|write| &write.name).collect();
        if unknown.len() > MAX_UNKNOWN {
            return Ok(false);
        }
        let (mut locators, mut parents) = (Vec::new(), BTreeSet::new());
        for name in unknown {
            let memo = api::memo_get_memo(self.cx, MemoGetMemoInput { memo: name.clone() }).await;
            match unless_hidden(memo)? {
                Some(memo) if memo.parent.is_empty() => locators.push(Locator::of(&memo)),
                Some(comment) => parents.extend([comment.parent]),
                None => {}
            }
        }
        // Only a listing says whether a memo is among those that this caller searches.
        pinpoint::reread(self.cx, &self.shelved, locators, !self.me.is_empty()).await?;

        let mut roots = self.known_roots(&names);
        let commented =
            roots.iter().filter(|(name, root)| name != root).map(|(_, root)| root.clone());
        let commented: Vec<String> =
            commented.chain(self.known_roots(&parents).into_values()).collect();
        for root in commented {
            self.shelved.notebook().edit(&root, |note, _| note.thread_read = None);
            roots.insert(root.clone(), root);
        }
        // The reader would come to these too, but it may have much else to read first.
        if self.criteria.needs_parts() && *self.shelved.is_reading.borrow() {
            let roots: BTreeSet<String> = roots.into_values().collect();
            until(
                self.deadline,
                reader::read_parts(self.cx, &self.shelved, roots.into_iter().collect()),
            )
            .await;
        }
        Ok(true)
    }

    /// For each name that the notebook has, the memo that it is or that it is a comment under.
    fn known_roots(&self, names: &BTreeSet<String>) -> HashMap<String, String> {
        let notebook = self.shelved.notebook();
        let all = notebook
            .notes
            .values()
            .flat_map(|root| root.with_thread().map(move |note| (note, root)));
        let named = all.filter(|(note, _)| names.contains(&note.name));
        named.map(|(note, root)| (note.name.clone(), root.name.clone())).collect()
    }
}
