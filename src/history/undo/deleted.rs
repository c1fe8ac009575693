//! Deciding which deleted memos and comments come back, and for whom.

use std::collections::{HashMap, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use memos_mcp_tools::Error;

use super::{
    MEMOS_AT_ONCE, Undo,
    plan::{Plan, Restore},
};
use crate::{
    api::{Memo, Visibility},
    client::{self, CommentVisibility, seconds},
    guards::{Audience, SavedMemo, Step},
};

impl<'a> Undo<'a> {
    pub(super) async fn plan_restores(&self, plan: &mut Plan<'a>) -> Result<(), Error> {
        let deleted = self.effect.memos.iter().filter(|memo| memo.after.is_none());
        let deleted: Vec<_> = deleted.filter_map(|memo| Some((memo.key, memo.before?))).collect();
        let reads: Vec<_> = deleted.iter().map(|(name, _)| self.find(name)).collect();
        let present: Vec<_> = stream::iter(reads).buffered(MEMOS_AT_ONCE).try_collect().await?;
        let present =
            deleted.iter().zip(present).filter_map(|((name, _), now)| Some((*name, now?)));
        let present: HashMap<&str, Memo> = present.collect();

        let mut positions: HashMap<&str, usize> = HashMap::new();
        for (name, saved) in deleted {
            if saved.share_links > 0 && (!present.contains_key(name) || self.was_begun(name)) {
                let loss = "its share links ended with it, and Memos cannot give their addresses \
                    back. Share it again.";
                self.report.lose(name, loss);
            }
            let Some(memo) = self.as_it_returns(plan, name, saved, &present).await? else {
                continue;
            };
            let parent = positions.get(&*memo.parent).and_then(|at| plan.restores.get(*at));
            let is_there = present.contains_key(name) && plan.orphans.last() != Some(&name);
            match self.restore(name, memo, parent, is_there).await? {
                Ok(restore) => {
                    positions.insert(name, plan.restores.len());
                    plan.wanted.insert(name, restore.memo.clone());
                    plan.restores.push(restore);
                }
                Err(obstacle) => {
                    plan.orphans.pop_if(|orphan| *orphan == name);
                    self.report.leave(name, obstacle);
                    self.report.hold(name);
                }
            }
        }
        Ok(())
    }

    /// `None` if nothing is to be written.
    async fn as_it_returns(
        &self,
        plan: &mut Plan<'a>,
        name: &'a str,
        saved: &SavedMemo,
        present: &HashMap<&str, Memo>,
    ) -> Result<Option<SavedMemo>, Error> {
        let latest = match present.get(name) {
            None => self.as_deleted_earlier(name).unwrap_or(saved).audience.clone(),
            Some(now) if self.was_begun(name) && now.parent == saved.parent => {
                return Ok(is_unfinished(now, saved).then(|| saved.clone()));
            }
            Some(now) if seconds(&now.create_time) != seconds(&saved.create_time) => {
                self.report.clash(name, "Another memo has its name now.");
                return Ok(None);
            }
            // The delete never reached it.
            Some(now) if now.parent == saved.parent && !plan.orphans.contains(&&*now.parent) => {
                return Ok(None);
            }
            Some(now) => {
                let has_a_place = plan.wanted.contains_key(&*saved.parent);
                if !has_a_place || !self.is_untouched(name, present).await? {
                    let reason = "it outlived what it answered, and stays as a memo of its own.";
                    self.report.leave(name, reason);
                    return Ok(None);
                }
                plan.orphans.push(name);
                Audience::of(now)
            }
        };
        Ok(Some(SavedMemo { audience: narrower(&saved.audience, &latest), ..saved.clone() }))
    }

    /// How a memo comes back, or why it does not. `parent` is given if that comes back too.
    async fn restore(
        &self,
        name: &'a str,
        mut memo: SavedMemo,
        parent: Option<&Restore<'_>>,
        is_there: bool,
    ) -> Result<Result<Restore<'a>, String>, Error> {
        if memo.creator != self.me {
            let author = &memo.creator;
            return Ok(Err(format!(
                "it was written by {author}, and only they can write it again."
            )));
        }
        let private = Audience { visibility: Visibility::Private, space: String::new() };
        if memo.parent.is_empty() {
            return Ok(Ok(Restore { name, memo, starts_as: private }));
        }
        let (inherited, parents) = match parent {
            Some(parent) => (parent.starts_as.clone(), parent.memo.audience.clone()),
            None => match self.find(&memo.parent).await? {
                Some(parent) if !self.report.holds(&parent.name) => {
                    (Audience::of(&parent), Audience::of(&parent))
                }
                _ => return Ok(Err(format!("{}, which it answered, is gone.", memo.parent))),
            },
        };
        let has_its_own =
            client::release(self.cx).await?.comment_visibility() == CommentVisibility::Own;
        let starts_as = if has_its_own { private } else { inherited };
        if !is_there && !starts_as.is_within(&memo.audience) {
            return Ok(Err(format!(
                "it was {} and would come back {}, so it is withheld.",
                memo.audience.visibility, starts_as.visibility
            )));
        }
        memo.audience = narrower(&memo.audience, &parents);
        Ok(Ok(Restore { name, memo, starts_as }))
    }

    /// Whether an earlier try began to bring the memo back.
    pub(super) fn was_begun(&self, name: &str) -> bool {
        let mut steps = self.earlier.get(name).into_iter().flatten();
        steps.any(|step| matches!(step, Step::Memo { before: None, .. }))
    }

    /// A reply that an earlier try deleted in order to make it again, as it was then.
    fn as_deleted_earlier(&self, name: &str) -> Option<&SavedMemo> {
        self.earlier.get(name)?.iter().rev().find_map(|step| match step {
            Step::Memo { before, after: None, .. } => before.as_deref(),
            _ => None,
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
}

/// Whether a memo that is coming back still lacks its last step.
fn is_unfinished(now: &Memo, saved: &SavedMemo) -> bool {
    if saved.parent.is_empty() {
        seconds(&now.create_time) != seconds(&saved.create_time)
    } else {
        now.content.is_empty() || now.content == saved.content
    }
}

/// The narrower of two audiences, or the private one if neither is within the other.
pub(super) fn narrower(one: &Audience, other: &Audience) -> Audience {
    if one.is_within(other) {
        one.clone()
    } else if other.is_within(one) {
        other.clone()
    } else {
        Audience { visibility: Visibility::Private, ..one.clone() }
    }
}
