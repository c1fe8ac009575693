//! Carrying out the plan for each memo: bringing it back, changing it back, or removing it.

use futures_util::TryFutureExt;
use memos_mcp_tools::Error;

use super::{
    Undo, fields,
    plan::{Plan, Revert},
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
        for (name, saved) in &plan.restore {
            if self.begun.contains(*name) && self.find(name).await?.is_some() {
                continue;
            }
            // Some versions refuse a text that shows a file which the memo does not have yet.
            let has_files =
                self.effect.files.iter().any(|file| file.before.is_some_and(|it| it.memo == *name));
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
                if !plan.restores(&saved.parent) {
                    self.attempt(name, self.prepare_for_reply(saved)).await?;
                }
                let body = MemoCreateMemoCommentBody { content, ..Default::default() };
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

    /// A memo comes before its comments, which can be no more public than it is.
    pub(super) async fn restore_fields(&self, plan: &Plan<'_>) -> Result<(), Error> {
        for (name, saved) in &plan.restore {
            self.attempt(name, self.finish(plan, name, saved)).await?;
        }
        for revert in &plan.revert {
            self.attempt(revert.name, self.revert(revert)).await?;
        }
        Ok(())
    }

    async fn finish(&self, plan: &Plan<'_>, name: &str, saved: &SavedMemo) -> Result<(), Error> {
        let is_comment = !saved.parent.is_empty();
        self.update(name, |now| {
            let mut wanted = saved.clone();
            if !now.content.is_empty() {
                wanted.content.clone_from(&now.content);
            }
            if is_comment {
                wanted.audience = SavedMemo::of(now).audience;
            }
            Ok(fields::update(now, &wanted, false).map(forced))
        })
        .await?;
        // On its own, since Memos may refuse it, and the comment's text must be back all the same.
        let parent = self.effect.memos.iter().find(|it| it.key == saved.parent);
        let parent = parent.filter(|it| it.after.is_none()).and_then(|it| it.before);
        if parent.is_some_and(|parent| saved.audience.is_within(&parent.audience))
            && !self.was_shared_again(name)
        {
            // Where a comment only shows its memo's visibility, its replies take the stored one.
            let rule = client::release(self.cx).await?.comment_visibility();
            let mut replies = plan.restore.iter().filter(|(_, reply)| reply.parent == name);
            let hands_down = rule == CommentVisibility::HandedDown
                && saved.audience.visibility != Visibility::Private
                && replies.all(|(_, reply)| saved.audience.is_within(&reply.audience));
            self.update(name, |now| {
                let wanted = SavedMemo { audience: saved.audience.clone(), ..*SavedMemo::of(now) };
                Ok(fields::update(now, &wanted, hands_down).map(forced))
            })
            .await?;
        }
        Ok(())
    }

    /// Whether an earlier try widened this memo, so that a narrower audience is someone's choice.
    /// That try's last write may not have been sent.
    fn was_shared_again(&self, name: &str) -> bool {
        self.earlier_steps.iter().rev().skip(1).any(|step| match step {
            Step::Memo { name: shared, before: Some(before), after: Some(after) } => {
                shared == name && !after.audience.is_within(&before.audience)
            }
            _ => false,
        })
    }

    async fn revert(&self, revert: &Revert<'_>) -> Result<(), Error> {
        let Revert { name, before, after, may_widen, update_time } = revert;
        let rule = client::release(self.cx).await?.comment_visibility();
        let shows_its_memos = rule == CommentVisibility::HandedDown && !before.parent.is_empty();
        self.update(name, |now| {
            let reverted =
                fields::revert(now, before, after, *may_widen).map_err(Error::refused)?;
            if let Some(reason) = reverted.withheld {
                self.leave(name, reason);
            }
            let mut wanted = SavedMemo {
                update_time: update_time.clone(),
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
                && wanted.audience == before.audience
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

    /// Deletes what the change made, a comment before its memo.
    pub(super) async fn remove_additions(&self, plan: &Plan<'_>) -> Result<(), Error> {
        for (name, made) in plan.remove.iter().rev() {
            let removal = guards::edit(self.cx, name, |cx, now| async move {
                if let Some(what) = self.addition_to(&now, made).await? {
                    return Err(Error::refused(format!(
                        "It has {what} since, so it is not deleted."
                    )));
                }
                api::memo_delete_memo(
                    &cx,
                    MemoDeleteMemoInput { memo: now.name, force: Some(true) },
                )
                .await
            });
            self.attempt(name, removal).await?;
        }
        self.remove_files().await
    }
}

/// The comments of a memo that comes back were as public as it was.
fn forced(update: MemoUpdateMemoInput) -> MemoUpdateMemoInput {
    MemoUpdateMemoInput { force: Some(true), ..update }
}
