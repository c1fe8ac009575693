//! Taking back what a change did to references and reactions, and to the order of files.

use std::collections::HashSet;

use memos_mcp_tools::Error;

use super::{Undo, fields, plan::Plan};
use crate::{
    api::{self, *},
    client,
    guards::{self, SavedMemo, Step},
};

impl<'a> Undo<'a> {
    /// `made` has the memos that the change made, whose links go with them.
    pub(super) async fn plan_links(
        &self,
        plan: &mut Plan<'a>,
        made: &HashSet<&str>,
    ) -> Result<(), Error> {
        let is_due = |memo: &str| {
            !made.contains(memo) && !self.report.holds(memo) && !self.settled.contains(memo)
        };
        for order in self.effect.file_orders.iter().filter(|order| is_due(order.key)) {
            plan.file_orders.push((order.key, order.before.unwrap_or_default()));
        }
        for reference in self.effect.references.iter().filter(|it| is_due(it.key.0)) {
            let ((from, to), existed) = (reference.key, reference.before.is_some());
            if existed && !plan.wanted.contains_key(to) && self.find(to).await?.is_none() {
                let reason = format!("its reference to {to} is not restored, as that is gone.");
                self.report.leave(from, reason);
            } else {
                plan.references.entry(from).or_default().push((to, existed));
            }
        }
        let reactions = self.effect.reactions.iter().filter(|it| is_due(it.key.0));
        plan.reactions = reactions.map(|it| (it.key, it.before.is_some())).collect();
        Ok(())
    }

    pub(super) async fn restore_links(&self, plan: &Plan<'_>) -> Result<(), Error> {
        for (memo, had) in &plan.file_orders {
            let sort = |names: &mut Vec<String>| {
                // Files that were added since keep their places.
                let known: Vec<String> =
                    had.iter().filter(|name| names.contains(name)).cloned().collect();
                names
                    .iter_mut()
                    .filter(|name| had.contains(name))
                    .zip(known)
                    .for_each(|(slot, name)| *slot = name);
            };
            self.attempt(memo, self.set_files(plan, memo, sort)).await?;
        }
        for (from, targets) in &plan.references {
            self.attempt(from, self.set_references(plan, from, targets)).await?;
        }
        for &((memo, creator, emoji), existed) in &plan.reactions {
            self.attempt(memo, self.set_reaction(memo, creator, emoji, existed)).await?;
        }
        Ok(())
    }

    pub(super) async fn set_files(
        &self,
        plan: &Plan<'_>,
        memo: &str,
        change: impl Fn(&mut Vec<String>),
    ) -> Result<(), Error> {
        let before = guards::edit(self.cx, memo, |locked, now| {
            let present = SavedMemo::of(&now).files;
            let mut wanted = present.clone();
            change(&mut wanted);
            async move {
                if wanted != present {
                    let request = guards::set_files_request(memo, wanted);
                    api::memo_set_memo_attachments(&locked, request).await?;
                }
                Ok(now)
            }
        });
        self.keep_update_time(plan, &before.await?).await
    }

    async fn set_references(
        &self,
        plan: &Plan<'_>,
        from: &str,
        targets: &[(&str, bool)],
    ) -> Result<(), Error> {
        let change = |names: &mut Vec<String>| {
            names.retain(|name| !targets.contains(&(name, false)));
            names.extend(
                targets.iter().filter(|(_, existed)| *existed).map(|(to, _)| (*to).to_owned()),
            );
        };
        let only_removes = targets.iter().all(|(_, existed)| !existed);
        match guards::change_references(self.cx, from, change).await {
            Ok(before) => self.keep_update_time(plan, &before).await,
            Err(error) if only_removes && client::is_hidden(&error) => Ok(()),
            Err(error) => Err(error.advise("So its references are not as they were.")),
        }
    }

    /// Setting files or references moves a memo's update time. The plan sets it for its own memos.
    async fn keep_update_time(&self, plan: &Plan<'_>, before: &Memo) -> Result<(), Error> {
        if plan.wanted.contains_key(&*before.name) {
            return Ok(());
        }
        // An earlier try may have stopped between moving the time and setting it back.
        let mut steps = self.earlier.get(&*before.name).into_iter().flatten();
        let first = steps.find_map(|step| match step {
            Step::Memo { before: Some(saved), .. } => {
                (saved.content == before.content).then_some(&saved.update_time)
            }
            _ => None,
        });
        let update_time = first.unwrap_or(&before.update_time);
        self.update(&before.name, |now| {
            let wanted = SavedMemo { update_time: update_time.clone(), ..*SavedMemo::of(now) };
            Ok(fields::update(now, &wanted, false))
        })
        .await
    }

    async fn set_reaction(
        &self,
        memo: &str,
        creator: &str,
        emoji: &str,
        existed: bool,
    ) -> Result<(), Error> {
        let reactions = guards::read_memo(self.cx, memo).await?.reactions;
        let present =
            reactions.into_iter().find(|one| one.creator == creator && one.reaction_type == emoji);
        match present {
            None if existed && creator != self.me => {
                self.report.leave(memo, format!("only {creator} can give their {emoji} again."));
            }
            None if existed => {
                let mut input =
                    MemoUpsertMemoReactionInput { memo: memo.to_owned(), ..Default::default() };
                input.body.reaction.reaction_type = emoji.to_owned();
                api::memo_upsert_memo_reaction(self.cx, input).await?;
            }
            Some(reaction) if !existed => {
                let input =
                    MemoDeleteMemoReactionInput { memo: memo.to_owned(), reaction: reaction.name };
                api::memo_delete_memo_reaction(self.cx, input).await?;
            }
            _ => {}
        }
        Ok(())
    }
}
