//! Carrying out the plan for each memo: bringing it back, changing it back, or removing it.

use std::ptr;

use futures_util::{TryFutureExt, future::join_all};
use http::StatusCode;
use memos_mcp_tools::Error;

use super::{
    MEMOS_AT_ONCE, Undo, fields,
    plan::{Plan, Restore, Revert},
    since::needs_force,
};
use crate::{
    api::{self, *},
    client::{self, CommentVisibility, id_of, seconds},
    guards::{self, Audience, SavedMemo, Step},
};

impl Undo<'_> {
    /// Makes each deleted memo again under its own name. It stays private until it is whole.
    pub(super) async fn recreate_memos(&self, plan: &Plan<'_>) -> Result<(), Error> {
        for name in plan.orphans.iter().rev() {
            let removal = MemoDeleteMemoInput { memo: (*name).to_owned(), force: Some(true) };
            self.attempt(name, api::memo_delete_memo(self.cx, removal)).await?;
        }
        for Restore { name, memo: saved, starts_as, .. } in &plan.restores {
            if self.was_begun(name) && self.find(name).await?.is_some() {
                continue;
            }
            // Some versions refuse a text that shows a file which the memo does not have yet.
            let has_files = plan.files.iter().any(|returning| returning.file.memo == *name);
            let content = if has_files { String::new() } else { saved.content.clone() };
            let id = Some(id_of(name).to_owned());
            if saved.parent.is_empty() {
                // A date in 1970 tells a repeated undo that this memo is only half restored.
                let marker = if seconds(&saved.create_time) == 1 { 2 } else { 1 };
                let create_time = Some(format!("1970-01-01T00:00:0{marker}Z"));
                let body = MemoCreateMemoBody { content, create_time, ..Default::default() };
                let input = MemoCreateMemoInput { memo_id: id, body };
                self.attempt(name, api::memo_create_memo(self.cx, input)).await?;
            } else {
                if !plan.restores.iter().any(|parent| parent.name == saved.parent) {
                    self.attempt(name, self.prepare_for_reply(saved)).await?;
                }
                // Otherwise it takes its memo's.
                let rule = client::release(self.cx).await?.comment_visibility();
                let visibility =
                    (rule == CommentVisibility::Own).then(|| starts_as.visibility.clone());
                let body = MemoCreateMemoCommentBody { content, visibility, ..Default::default() };
                let input =
                    MemoCreateMemoCommentInput { memo: saved.parent.clone(), comment_id: id, body };
                let advice = "If its memo is archived, restore that and repeat the undo.";
                let create = api::memo_create_memo_comment(self.cx, input);
                self.attempt(name, create.map_err(|error| error.advise(advice))).await?;
            }
        }
        Ok(())
    }

    /// Where a reply takes its comment's stored visibility, that may be narrower than the comment
    /// shows. It is safe to widen while the comment has no other reply.
    async fn prepare_for_reply(&self, reply: &SavedMemo) -> Result<(), Error> {
        let rule = client::release(self.cx).await?.comment_visibility();
        if rule != CommentVisibility::HandedDown || reply.audience.visibility == Visibility::Private
        {
            return Ok(());
        }
        self.update(&reply.parent, |comment| {
            let is_due = !comment.parent.is_empty()
                && comment.creator == self.me
                && comment.comment_count == 0
                && Audience::of(comment) == reply.audience;
            Ok(fields::update(comment, &SavedMemo::of(comment), is_due).map(forced))
        })
        .await
    }

    pub(super) async fn restore_fields(&self, plan: &Plan<'_>) -> Result<(), Error> {
        for restore in &plan.restores {
            if !self.attempt(restore.name, self.finish(plan, restore)).await? {
                self.report.hold(restore.name);
            }
        }
        // A comment can be no more public than its memo, and moved text must first be back.
        let (dependent, free): (Vec<_>, Vec<_>) = plan.reverts.iter().partition(|revert| {
            !revert.now.parent.is_empty() || plan.sources.contains_key(&*revert.now.name)
        });
        for together in free.chunks(MEMOS_AT_ONCE).chain(dependent.chunks(1)) {
            let writes: Vec<_> = together.iter().map(|it| self.attempt_revert(plan, it)).collect();
            // Each runs to its end, even if another fails.
            join_all(writes).await.into_iter().collect::<Result<(), _>>()?;
        }
        Ok(())
    }

    async fn finish(&self, plan: &Plan<'_>, restore: &Restore<'_>) -> Result<(), Error> {
        let Restore { name, memo: saved, .. } = restore;
        let is_comment = !saved.parent.is_empty();
        // A person may have found it half restored, and taken it for private.
        let has_gained = |now: &Memo| {
            let has = SavedMemo::of(now);
            let mut parts = has.files.iter().chain(&has.comments);
            !(has.content.is_empty() || has.content == saved.content)
                || parts.any(|part| !self.known.names.contains(&**part))
        };
        self.update(name, |now| {
            let mut wanted = saved.clone();
            if !now.content.is_empty() {
                wanted.content.clone_from(&now.content);
            }
            let stays_hidden = has_gained(now) && !saved.audience.is_within(&Audience::of(now));
            if stays_hidden {
                self.report.leave(name, "it was added to while half restored, so it stays hidden.");
            }
            if is_comment || stays_hidden {
                wanted.audience = Audience::of(now);
            }
            Ok(fields::update(now, &wanted, false).map(forced))
        })
        .await?;
        // On its own, since Memos may refuse it, and the comment's text must be back all the same.
        if is_comment && !self.was_shared_again(name) {
            // Where a comment only shows its memo's visibility, its replies take the stored one.
            let rule = client::release(self.cx).await?.comment_visibility();
            let mut replies = plan.restores.iter().filter(|reply| reply.memo.parent == *name);
            let hands_down = rule == CommentVisibility::HandedDown
                && saved.audience.visibility != Visibility::Private
                && replies.all(|reply| saved.audience.is_within(&reply.memo.audience));
            self.update(name, |now| {
                let wanted = SavedMemo { audience: saved.audience.clone(), ..*SavedMemo::of(now) };
                Ok(fields::update(now, &wanted, hands_down)
                    .filter(|_| !has_gained(now))
                    .map(forced))
            })
            .await?;
        }
        Ok(())
    }

    /// Whether an earlier try widened this memo, so that a narrower audience is someone's choice.
    fn was_shared_again(&self, name: &str) -> bool {
        let steps = self.earlier.get(name).into_iter().flatten();
        let mut sent = steps.filter(|step| !self.last_step.is_some_and(|it| ptr::eq(it, **step)));
        sent.any(|step| match step {
            Step::Memo { before: Some(before), after: Some(after), .. } => {
                !after.audience.is_within(&before.audience)
            }
            _ => false,
        })
    }

    async fn attempt_revert(&self, plan: &Plan<'_>, revert: &Revert<'_>) -> Result<(), Error> {
        let name = &*revert.now.name;
        if let Some(planned) = plan.wanted.get(name)
            && !self.has_the_only_copy(&plan.sources, name)
            && self.attempt(name, self.revert(revert, planned)).await?
        {
            self.report.finish(name);
        } else {
            self.report.hold(name);
        }
        Ok(())
    }

    /// Decides again under the memo's lock, so that an edit since the plan is kept too.
    async fn revert(&self, revert: &Revert<'_>, planned: &SavedMemo) -> Result<(), Error> {
        let Revert { now: Memo { name, .. }, before, after, since } = revert;
        let rule = client::release(self.cx).await?.comment_visibility();
        let shows_its_memos = rule == CommentVisibility::HandedDown && !before.parent.is_empty();
        self.update(name, |now| {
            let reverted = fields::revert(now, before, after, since).map_err(Error::refused)?;
            reverted.withheld.iter().for_each(|reason| self.report.leave(name, reason));
            if reverted.is_text_withheld {
                self.report.hold(name);
            }
            let mut wanted = SavedMemo {
                // As planned, since each write of this undo has moved it.
                update_time: planned.update_time.clone(),
                comments: before.comments.clone(),
                ..reverted.memo
            };
            // Such a comment never showed more than its memo, so it has nothing to get back.
            if shows_its_memos && !wanted.audience.is_within(&Audience::of(now)) {
                wanted.audience = Audience::of(now);
            }
            // Even if it looks done: a comment may only show its parent's visibility, and hiding a
            // memo may have stopped before its comments.
            let sets_visibility = before.audience != after.audience
                && [&wanted.audience, &planned.audience] == [&before.audience; 2]
                && now.comment_count > 0;
            Ok(fields::update(now, &wanted, sets_visibility))
        })
        .await
    }

    /// Sends the update that `decide` makes of the memo as it is under its lock.
    pub(super) async fn update(
        &self,
        name: &str,
        decide: impl Fn(&Memo) -> Result<Option<MemoUpdateMemoInput>, Error>,
    ) -> Result<(), Error> {
        guards::edit(self.cx, name, |cx, now| {
            let update = decide(&now);
            async move {
                if let Some(update) = update? {
                    api::memo_update_memo(&cx, update).await?;
                }
                Ok(())
            }
        })
        .await
    }

    /// Deletes what the change made. A memo that stays keeps its comments.
    pub(super) async fn remove_memos(&self, plan: &Plan<'_>) -> Result<(), Error> {
        for thread in &plan.removals {
            let [(root, made), comments @ ..] = &thread[..] else { continue };
            let mut may_go = !self.has_the_only_copy(&plan.sources, root);
            if may_go
                && !comments.is_empty()
                && let Some(now) = self.find(root).await?
            {
                may_go = self.is_as_made(&now, made).await?;
            }
            for (name, made) in thread.iter().rev() {
                may_go = may_go
                    && self.attempt(name, self.remove(name, made)).await?
                    && !self.report.holds(name);
                if !may_go {
                    self.report.hold(name);
                }
            }
            if may_go {
                self.report.finish(root);
            }
        }
        Ok(())
    }

    async fn remove(&self, name: &str, made: &SavedMemo) -> Result<(), Error> {
        let removal = guards::edit(self.cx, name, |locked, now| async move {
            if self.is_as_made(&now, made).await? {
                let force = Some(needs_force(&now));
                api::memo_delete_memo(&locked, MemoDeleteMemoInput { memo: now.name, force })
                    .await?;
            }
            Ok(())
        });
        match removal.await {
            Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(()),
            outcome => outcome,
        }
    }

    /// If not, that is reported as a clash.
    async fn is_as_made(&self, now: &Memo, made: &SavedMemo) -> Result<bool, Error> {
        let Some(what) = self.addition_to(now, made).await? else { return Ok(true) };
        let later = self.later_changes(&now.name);
        self.report.clash(&now.name, format!("It has {what} since, so it is not deleted.{later}"));
        Ok(false)
    }
}

/// The comments of a memo that comes back were as public as it was.
fn forced(update: MemoUpdateMemoInput) -> MemoUpdateMemoInput {
    MemoUpdateMemoInput { force: Some(true), ..update }
}
