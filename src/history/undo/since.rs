//! What has happened to a memo since the change, beyond its own fields.

use std::collections::HashSet;

use memos_mcp_tools::Error;

use super::{Undo, found};
use crate::{
    api::{Memo, State, Visibility},
    client::{self, seconds, some_of},
    guards::{SavedMemo, Step},
    history::words::surplus,
};

/// A link's time is by Memos' clock, and a change's by ours.
const CLOCKS_DIFFER_SECONDS: i64 = 60;

/// Only what the undo of one memo depends on is looked up.
#[derive(Default)]
pub(super) struct Since {
    /// Why its visibility must not widen.
    pub stays_hidden: Option<&'static str>,
    pub has_new_comments: bool,
    pub has_a_link: bool,
    /// A share link that is younger than the change.
    pub has_a_new_link: bool,
}

/// All that a change wrote. Its effect would lack a reply that it deleted and made again.
#[derive(Default)]
pub(super) struct Known<'a> {
    /// Of memos and files.
    pub names: HashSet<&'a str>,
    references: HashSet<(&'a str, &'a str)>,
    reactions: HashSet<(&'a str, &'a str, &'a str)>,
}

impl<'a> Known<'a> {
    pub fn of(steps: &'a [Step]) -> Self {
        let mut known = Self::default();
        for step in steps {
            match step {
                Step::Memo { name, .. } | Step::File { name, .. } => known.names.insert(name),
                Step::Reference { from, to, .. } => known.references.insert((from, to)),
                Step::Reaction { memo, creator, emoji, .. } => {
                    known.reactions.insert((memo, creator, emoji))
                }
                Step::FileOrder { .. } => continue,
            };
        }
        known
    }
}

impl Undo<'_> {
    pub(super) async fn since(
        &self,
        now: &Memo,
        before: &SavedMemo,
        after: &SavedMemo,
    ) -> Result<Since, Error> {
        let mut since = Since::default();
        let widens = !before.audience.is_within(&after.audience);
        let unarchives = now.state == Some(State::Archived) && after.archived && !before.archived;
        if self.was_hidden_again(&now.name) {
            since.stays_hidden = Some("it was made less public since, so its visibility stays.");
        }
        if unarchives || !surplus(&before.content, &after.content).is_empty() {
            (since.has_a_link, since.has_a_new_link) = self.links_of(now).await?;
        }
        let is_shared = before.audience.visibility != Visibility::Private;
        if (widens || (unarchives && is_shared))
            && now.parent.is_empty()
            && client::may_have_comments(self.cx, now).await?
        {
            since.has_new_comments = self.has_thread_changed(now).await?;
        }
        Ok(since)
    }

    /// Whether the memo has a share link, and whether one was made after the change.
    pub(super) async fn links_of(&self, memo: &Memo) -> Result<(bool, bool), Error> {
        let links = found(client::live_links(self.cx, &memo.name).await)?.unwrap_or_default();
        let earliest = self.change.time - CLOCKS_DIFFER_SECONDS;
        Ok((!links.is_empty(), links.iter().any(|link| seconds(&link.create_time) >= earliest)))
    }

    /// A record names only the direct comments, so the times have to tell the rest.
    async fn has_thread_changed(&self, memo: &Memo) -> Result<bool, Error> {
        let is_later = |time: &str| seconds(time) > self.change.time;
        for comment in client::thread(self.cx, memo, usize::MAX).await?.comments {
            if is_later(&comment.create_time) || is_later(&comment.update_time) {
                return Ok(true);
            }
            for file in comment.attachments.into_iter().filter(|it| is_later(&it.create_time)) {
                // A file that an undo brought back has a new time too.
                if !self.history.run(move |store| store.has_file(&file.name)).await? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether a later change made the memo less public.
    fn was_hidden_again(&self, name: &str) -> bool {
        self.later.get(name).into_iter().flatten().any(|(_, step)| match step {
            Step::Memo { before: Some(before), after: Some(after), .. } => {
                !before.audience.is_within(&after.audience)
            }
            _ => false,
        })
    }

    /// A sentence to follow a clash. Empty if no later change is kept.
    pub(super) fn later_changes(&self, name: &str) -> String {
        let Some(steps) = self.later.get(name) else { return String::new() };
        let mut ids: Vec<String> = steps.iter().map(|(id, _)| (*id).to_owned()).collect();
        ids.dedup();
        format!(" Later changes to it, newest first: {}.", some_of(&ids))
    }

    /// What a memo has that this change knows nothing of, and that deleting it would lose.
    pub(super) async fn addition_to(
        &self,
        now: &Memo,
        saved: &SavedMemo,
    ) -> Result<Option<String>, Error> {
        if now.content != saved.content || SavedMemo::of(now).location != saved.location {
            return Ok(Some("been edited".to_owned()));
        }
        let mut new: Vec<String> = now.attachments.iter().map(|file| file.name.clone()).collect();
        if needs_force(now) {
            let thread = client::thread(self.cx, now, usize::MAX).await?;
            new.extend(
                thread.comments.into_iter().map(|comment| comment.name).chain(thread.unread),
            );
        }
        new.retain(|name| !self.known.names.contains(&**name));
        let is_new = |from: &str, to: &str| !self.known.references.contains(&(from, to));
        for to in client::references(now).into_iter().filter(|to| is_new(&now.name, to)) {
            new.push(format!("a reference to {to}"));
        }
        for from in
            client::incoming_references(now).into_iter().filter(|from| is_new(from, &now.name))
        {
            new.push(format!("a reference from {from}"));
        }
        // Older versions keep a deleted memo's reactions, and show them if its name comes back.
        let is_back = self.change.undoes.is_some();
        for reaction in now.reactions.iter().filter(|_| !is_back) {
            let key = (&*now.name, &*reaction.creator, &*reaction.reaction_type);
            if !self.known.reactions.contains(&key) {
                new.push(format!("a reaction by {}", reaction.creator));
            }
        }
        Ok((!new.is_empty()).then(|| format!("been added to ({})", some_of(&new))))
    }
}

/// Whether more than the memo goes with it. If it seems not to, the guard of a delete makes sure.
pub(super) fn needs_force(memo: &Memo) -> bool {
    memo.comment_count > 0
        || !memo.attachments.is_empty()
        || !client::incoming_references(memo).is_empty()
}
