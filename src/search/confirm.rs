//! Reads again, with the caller's token, all that a result is about to show.

use std::collections::{BTreeMap, BTreeSet};

use memos_mcp_tools::Error;

use super::{
    call::Search,
    moment::Moment,
    note::Note,
    pinpoint::{self, Locator},
    reader::{self, unless_hidden},
};
use crate::api::{self, MemoGetMemoInput};

/// If more hits than this have gone, the rest of the notebook is likely to be out of date too.
const MANY_GONE: usize = 10;
/// Up to this many, listing a memo's comments costs about as much as reading one.
const SHORT_THREAD: usize = 50;

/// A memo or comment from which a result shows something.
pub(crate) struct Source {
    root: String,
    name: String,
    parent: String,
    read: Moment,
    has_many_siblings: bool,
}

impl Source {
    /// `note` is `root`, or one of its comments.
    pub fn new(root: &Note, note: &Note) -> Self {
        Self {
            root: root.name.clone(),
            name: note.name.clone(),
            parent: note.parent.clone(),
            read: note.read,
            has_many_siblings: root.thread.len() > SHORT_THREAD,
        }
    }
}

impl Search<'_> {
    /// Reads the sources that this call has not read yet. Returns whether a result that was made
    /// from them when the notebook had had `changes` changes still stands.
    pub async fn confirm(&self, mut sources: Vec<Source>, changes: usize) -> Result<bool, Error> {
        sources.retain(|source| source.read < self.began);
        if sources.is_empty() {
            return Ok(true);
        }
        let (memos, comments): (Vec<Source>, Vec<Source>) =
            sources.into_iter().partition(|source| source.name == source.root);
        let names: BTreeSet<String> = memos.into_iter().map(|source| source.name).collect();
        let locators = Locator::all(&self.shelved.notebook(), names.iter());
        if pinpoint::reread(self.cx, &self.shelved, locators, !self.me.is_empty()).await?
            > MANY_GONE
        {
            self.shelved.notebook().doubt_listings();
            self.want_notebook();
        }
        self.reread_comments(&comments).await?;
        if self.shelved.notebook().changes == changes {
            return Ok(true);
        }
        // A memo may have come with new comments or files.
        self.wait_for_reader().await;
        Ok(false)
    }

    async fn reread_comments(&self, comments: &[Source]) -> Result<(), Error> {
        let mut by_parent: BTreeMap<&str, Vec<&Source>> = BTreeMap::new();
        for comment in comments
            .iter()
            .filter(|comment| self.shelved.notebook().notes.contains_key(&comment.root))
        {
            by_parent.entry(&comment.parent).or_default().push(comment);
        }
        for (parent, comments) in by_parent {
            let (root, asked) = (&comments[0].root, Moment::now());
            if !comments[0].has_many_siblings {
                let listed = reader::comments(self.cx, parent).await?;
                self.shelved.fill(|notebook| {
                    notebook.put_comments(root, listed, asked, |old| old.parent == parent)
                });
                continue;
            }
            for Source { name, .. } in comments {
                let read =
                    api::memo_get_memo(self.cx, MemoGetMemoInput { memo: name.clone() }).await;
                let read =
                    unless_hidden(read)?.filter(|memo| memo.parent == parent).into_iter().collect();
                self.shelved.fill(|notebook| {
                    notebook.put_comments(root, read, asked, |old| old.name == *name)
                });
            }
        }
        Ok(())
    }
}
