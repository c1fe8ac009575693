//! Deciding what becomes of each memo, and finding every clash before anything is written.

use std::collections::{HashMap, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use memos_mcp_tools::Error;

use super::{Undo, fields, found};
use crate::{
    api::Memo,
    client::{self, seconds, some_of},
    guards::{Audience, SavedMemo, Step},
    history::{Change, effect::NetMemo},
};

const READS_AT_ONCE: usize = 4;
const CLASHES_SHOWN: usize = 3;
/// How many of a memo's latest changes are looked at.
const LATER_CHANGES: usize = 100;

#[derive(Default)]
pub(super) struct Plan<'a> {
    /// Replies that outlived their memo and lost their place. They are deleted and made again.
    pub orphans: Vec<&'a str>,
    /// Deleted memos that come back, each after its parent.
    pub restore: Vec<(&'a str, SavedMemo)>,
    /// Deleted memos that do not.
    pub stay_deleted: HashSet<&'a str>,
    pub revert: Vec<Revert<'a>>,
    /// The memos that the change made.
    pub remove: Vec<(&'a str, &'a SavedMemo)>,
}

pub(super) struct Revert<'a> {
    pub name: &'a str,
    pub before: &'a SavedMemo,
    pub after: &'a SavedMemo,
    pub may_widen: bool,
    /// Chosen before the undo writes, since each write moves the memo's update time.
    pub update_time: String,
}

impl Plan<'_> {
    pub fn restores(&self, name: &str) -> bool {
        self.restore.iter().any(|(restored, _)| *restored == name)
    }

    pub fn removes(&self, name: &str) -> bool {
        self.remove.iter().any(|(removed, _)| *removed == name)
    }
}

impl<'a> Undo<'a> {
    pub(super) async fn plan(&self) -> Result<Plan<'a>, Error> {
        let mut reads = Vec::new();
        for memo in &self.effect.memos {
            let name = memo.key;
            reads
                .push(async move { Ok::<_, Error>(self.find(name).await?.map(|now| (name, now))) });
        }
        let present: Vec<_> = stream::iter(reads).buffered(READS_AT_ONCE).try_collect().await?;
        let present: HashMap<&str, Memo> = present.into_iter().flatten().collect();

        let (mut plan, mut clashes) = (Plan::default(), Vec::new());
        for &memo in &self.effect.memos {
            let clash = match (memo.before, memo.after, present.get(memo.key)) {
                (Some(before), None, _) => {
                    self.plan_return(&mut plan, memo.key, before, &present).await?
                }
                (Some(_), Some(_), None) => {
                    self.leave(memo.key, "it has been deleted or hidden since.");
                    None
                }
                (Some(before), Some(after), Some(now)) => {
                    self.plan_revert(&mut plan, memo, before, after, now).await?
                }
                (None, Some(made), Some(now)) => {
                    plan.remove.push((memo.key, made));
                    self.addition_to(now, made)
                        .await?
                        .map(|what| format!("It has {what} since, so it is not deleted."))
                }
                (None, _, _) => None,
            };
            let Some(mut clash) = clash else { continue };
            if clashes.len() < CLASHES_SHOWN {
                let later = self.later_changes(memo.key).await?;
                let ids: Vec<String> = later.into_iter().map(|change| change.id).collect();
                if !ids.is_empty() {
                    clash += &format!(" Later changes to it, newest first: {}.", some_of(&ids));
                }
            }
            clashes.push(format!("{}: {clash}", memo.key));
        }
        for file in &self.effect.files {
            if let (None, Some(made)) = (file.before, file.after)
                && made.memo.is_empty()
                && let Some(now) = found(client::attachment(self.cx, file.key).await)?
                && !now.memo.is_empty()
            {
                clashes.push(format!("{}: It has been put in {} since.", file.key, now.memo));
            }
        }
        if clashes.is_empty() {
            return Ok(plan);
        }
        let more = match clashes.drain(CLASHES_SHOWN.min(clashes.len())..).count() {
            0 => String::new(),
            more => format!(" {more} more clash too."),
        };
        Err(Error::refused(format!(
            "Nothing was changed: undoing this clashes with what was done since. {}{more} Undo the \
             later change first, or put it right by hand.",
            clashes.join(" ")
        )))
    }

    async fn plan_revert(
        &self,
        plan: &mut Plan<'a>,
        memo: NetMemo<'a>,
        before: &'a SavedMemo,
        after: &'a SavedMemo,
        now: &Memo,
    ) -> Result<Option<String>, Error> {
        let may_widen =
            before.audience.is_within(&after.audience) || !self.was_hidden_again(memo.key).await?;
        Ok(match fields::revert(now, before, after, may_widen) {
            Ok(reverted) => {
                let update_time = reverted.memo.update_time;
                plan.revert.push(Revert { name: memo.key, before, after, may_widen, update_time });
                None
            }
            Err(clash) => Some(clash),
        })
    }

    /// The changes to a memo that came after this one and still hold, newest first.
    async fn later_changes(&self, name: &str) -> Result<Vec<Change>, Error> {
        let mut later =
            crate::history::changes(self.cx, Some(name.to_owned()), None, LATER_CHANGES).await?;
        later.retain(|it| {
            it.number > self.change.number && it.undoes.is_none() && it.undone_by.is_none()
        });
        Ok(later)
    }

    /// Whether a later change made the memo less public.
    async fn was_hidden_again(&self, name: &str) -> Result<bool, Error> {
        let later = self.later_changes(name).await?;
        Ok(later.iter().flat_map(|change| &change.steps).any(|step| match step {
            Step::Memo { name: hidden, before: Some(before), after: Some(after) } => {
                hidden == name && !before.audience.is_within(&after.audience)
            }
            _ => false,
        }))
    }

    /// Decides about a memo that the change deleted. Returns the clash, if there is one.
    async fn plan_return(
        &self,
        plan: &mut Plan<'a>,
        name: &'a str,
        saved: &SavedMemo,
        present: &HashMap<&str, Memo>,
    ) -> Result<Option<String>, Error> {
        let mut saved = saved.clone();
        let obstacle = match present.get(name) {
            None => {
                if let Some(last) = self.as_deleted_earlier(name)
                    && last.audience.is_within(&saved.audience)
                {
                    saved.audience = last.audience.clone();
                }
                self.obstacle_to(plan, &saved).await?
            }
            Some(now) if self.begun.contains(name) && now.parent == saved.parent => {
                if is_unfinished(now, &saved) {
                    plan.restore.push((name, saved));
                }
                return Ok(None);
            }
            Some(now) if seconds(&now.create_time) != seconds(&saved.create_time) => {
                return Ok(Some("Another memo has its name now.".to_owned()));
            }
            // The delete never reached it.
            Some(now) if now.parent == saved.parent && !plan.orphans.contains(&&*now.parent) => {
                return Ok(None);
            }
            Some(now) => {
                if !plan.restores(&saved.parent) || !self.is_untouched(name, present).await? {
                    self.leave(
                        name,
                        "it outlived what it answered, and stays as a memo of its own.",
                    );
                    return Ok(None);
                }
                plan.orphans.push(name);
                if Audience::of(now).is_within(&saved.audience) {
                    saved.audience = Audience::of(now);
                }
                None
            }
        };
        match obstacle {
            None => plan.restore.push((name, saved)),
            Some(reason) => {
                plan.stay_deleted.insert(name);
                self.leave(name, reason);
            }
        }
        Ok(None)
    }

    /// A reply that an earlier try deleted in order to make it again, as it was then.
    fn as_deleted_earlier(&self, name: &str) -> Option<&SavedMemo> {
        self.earlier_steps.iter().rev().find_map(|step| match step {
            Step::Memo { name: deleted, before, after: None } if deleted == name => {
                before.as_deref()
            }
            _ => None,
        })
    }

    async fn obstacle_to(
        &self,
        plan: &Plan<'_>,
        saved: &SavedMemo,
    ) -> Result<Option<String>, Error> {
        if saved.creator != self.me {
            return Ok(Some(format!(
                "it was written by {}, and only they can write it again.",
                saved.creator
            )));
        }
        if saved.parent.is_empty() || plan.restores(&saved.parent) {
            return Ok(None);
        }
        Ok(match self.find(&saved.parent).await? {
            None => Some(format!("{}, which it answered, is gone.", saved.parent)),
            Some(parent) if !Audience::of(&parent).is_within(&saved.audience) => Some(format!(
                "it was {} and would come back {}, so it is withheld.",
                saved.audience.visibility,
                Audience::of(&parent).visibility
            )),
            Some(_) => None,
        })
    }

    /// Whether a reply and all that is under it are the caller's, and as the change left them.
    async fn is_untouched(&self, name: &str, present: &HashMap<&str, Memo>) -> Result<bool, Error> {
        let mut branch = HashSet::from([name]);
        for memo in &self.effect.memos {
            let Some(saved) =
                memo.before.filter(|it| memo.key == name || branch.contains(&*it.parent))
            else {
                continue;
            };
            branch.insert(memo.key);
            let Some(now) = present.get(memo.key) else {
                if self.as_deleted_earlier(memo.key).is_some() {
                    continue;
                }
                return Ok(false);
            };
            let has_others_reactions = now.reactions.iter().any(|one| one.creator != self.me);
            if now.creator != self.me
                || has_others_reactions
                || self.addition_to(now, saved).await?.is_some()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What a memo has that this change knows nothing of, and that deleting it would lose.
    pub(super) async fn addition_to(
        &self,
        now: &Memo,
        saved: &SavedMemo,
    ) -> Result<Option<String>, Error> {
        let effect = &self.effect;
        if now.content != saved.content || SavedMemo::of(now).location != saved.location {
            return Ok(Some("been edited".to_owned()));
        }
        let mut new: Vec<String> = now.attachments.iter().map(|file| file.name.clone()).collect();
        new.retain(|name| effect.files.iter().all(|file| file.key != name));
        let thread = client::thread(self.cx, now, usize::MAX).await?;
        let comments = thread.comments.into_iter().map(|comment| comment.name).chain(thread.unread);
        // Not from the effect, which lacks a reply that was deleted and made again just as it was.
        let written: HashSet<&String> = (self.change.steps.iter())
            .filter_map(|step| match step {
                Step::Memo { name, .. } => Some(name),
                _ => None,
            })
            .collect();
        new.extend(comments.filter(|name| !written.contains(name)));
        let is_new = |from: &str, to: &str| effect.references.iter().all(|it| it.key != (from, to));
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
            if effect.reactions.iter().all(|known| known.key != key) {
                new.push(format!("a reaction by {}", reaction.creator));
            }
        }
        Ok((!new.is_empty()).then(|| format!("been added to ({})", some_of(&new))))
    }
}

/// Whether a memo that is coming back still lacks its last step.
fn is_unfinished(now: &Memo, saved: &SavedMemo) -> bool {
    if saved.parent.is_empty() {
        seconds(&now.create_time) != seconds(&saved.create_time)
    } else {
        now.content.is_empty() || now.content == saved.content
    }
}
