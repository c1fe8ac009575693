//! Taking back what a change did to files, references and reactions.

use std::collections::BTreeMap;

use memos_mcp_tools::Error;

use super::{Undo, fields, found, plan::Plan};
use crate::{
    api::{self, *},
    client::{self, id_of},
    guards::{self, Audience, SavedFile, SavedMemo, Step},
};

impl Undo<'_> {
    /// Gives each memo the files that it had, and the caller the loose files that they had.
    pub(super) async fn restore_files(&self, plan: &Plan<'_>) -> Result<(), Error> {
        for file in &self.effect.files {
            let Some(saved) = file.before else { continue };
            let is_unlinked_later = saved.memo.is_empty() && file.after.is_some();
            if is_unlinked_later || plan.stay_deleted.contains(&*saved.memo) {
                continue;
            }
            let now = found(client::attachment(self.cx, file.key).await)?;
            if now.as_ref().is_some_and(|now| !now.memo.is_empty() || saved.memo.is_empty()) {
                continue;
            }
            if let Some(reason) = self.obstacle_to_file(plan, saved).await? {
                self.leave(file.key, reason);
            } else if now.is_some() {
                let link = |names: &mut Vec<String>| names.push(file.key.to_owned());
                self.attempt(file.key, self.set_files(plan, &saved.memo, link)).await?;
            } else if self.attempt(file.key, self.upload(file.key, saved)).await? == Some(false) {
                self.leave(file.key, "its bytes were not in Memos, or were not yours to save.");
            }
        }
        Ok(())
    }

    async fn obstacle_to_file(
        &self,
        plan: &Plan<'_>,
        saved: &SavedFile,
    ) -> Result<Option<String>, Error> {
        if saved.memo.is_empty() || plan.restores(&saved.memo) {
            return Ok(None);
        }
        let Some(memo) = self.find(&saved.memo).await? else {
            return Ok(Some(format!("{}, which had it, is gone.", saved.memo)));
        };
        let now = Audience::of(&memo);
        let is_wider = !saved.audience.as_ref().is_some_and(|had| now.is_within(had));
        Ok(is_wider.then(|| {
            format!(
                "{} is now {}, which is more public than it was, so it is withheld.",
                memo.name, now.visibility
            )
        }))
    }

    /// Returns whether the history has its bytes.
    async fn upload(&self, name: &str, saved: &SavedFile) -> Result<bool, Error> {
        let (change, key) = (self.change.id.clone(), name.to_owned());
        let Some(bytes) = self.history.run(move |store| store.file(&change, &key)).await? else {
            return Ok(false);
        };
        let mut upload = client::upload_request(&saved.filename, &saved.media_type, &bytes);
        upload.attachment_id = Some(id_of(name).to_owned());
        upload.body.memo = Some(saved.memo.clone());
        upload.body.motion_media =
            serde_json::from_value(serde_json::json!(saved.motion_media)).unwrap_or(None);
        api::attachment_create_attachment(self.cx, upload).await.and(Ok(true))
    }

    /// Deletes the files that the change uploaded, and frees those that it put in a memo. Memos
    /// cannot take a file out of a memo, so such a file is deleted and uploaded again.
    pub(super) async fn remove_files(&self) -> Result<(), Error> {
        for file in &self.effect.files {
            let Some(after) =
                file.after.filter(|_| file.before.is_none_or(|it| it.memo.is_empty()))
            else {
                continue;
            };
            match found(client::attachment(self.cx, file.key).await)? {
                Some(now) if now.memo == after.memo => {
                    let removal = AttachmentDeleteAttachmentInput { attachment: now.name };
                    if self
                        .attempt(file.key, api::attachment_delete_attachment(self.cx, removal))
                        .await?
                        .is_none()
                    {
                        continue;
                    }
                }
                Some(_) => continue,
                None => {}
            }
            if let Some(loose) = file.before {
                self.attempt(file.key, self.upload(file.key, loose)).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn restore_links(&self, plan: &Plan<'_>) -> Result<(), Error> {
        let is_absent = |name: &str| plan.removes(name) || plan.stay_deleted.contains(name);
        for order in self.effect.file_orders.iter().filter(|order| !is_absent(order.key)) {
            let had = order.before.unwrap_or_default();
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
            self.attempt(order.key, self.set_files(plan, order.key, sort)).await?;
        }

        // For each memo, its targets and whether it referred to them.
        let mut references: BTreeMap<&str, Vec<(&str, bool)>> = BTreeMap::new();
        for reference in self.effect.references.iter().filter(|it| !is_absent(it.key.0)) {
            let ((from, to), existed) = (reference.key, reference.before.is_some());
            if existed && !plan.restores(to) && self.find(to).await?.is_none() {
                self.leave(
                    from,
                    format!("its reference to {to} is not restored, as that is gone."),
                );
            } else {
                references.entry(from).or_default().push((to, existed));
            }
        }
        for (from, targets) in references {
            self.attempt(from, self.set_references(plan, from, &targets)).await?;
        }

        for reaction in self.effect.reactions.iter().filter(|it| !is_absent(it.key.0)) {
            let (memo, creator, emoji) = reaction.key;
            self.attempt(memo, self.set_reaction(memo, creator, emoji, reaction.before.is_some()))
                .await?;
        }
        Ok(())
    }

    async fn set_files(
        &self,
        plan: &Plan<'_>,
        memo: &str,
        change: impl Fn(&mut Vec<String>),
    ) -> Result<(), Error> {
        let (cx, now) = guards::read_for_change(self.cx, memo).await?;
        let present: Vec<String> = now.attachments.iter().map(|file| file.name.clone()).collect();
        let mut wanted = present.clone();
        change(&mut wanted);
        if wanted != present {
            api::memo_set_memo_attachments(&cx, guards::set_files_request(memo, wanted)).await?;
        }
        drop(cx);
        self.keep_update_time(plan, &now).await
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
        if plan.restores(&before.name)
            || plan.revert.iter().any(|revert| revert.name == before.name)
        {
            return Ok(());
        }
        // An earlier try may have stopped between moving the time and setting it back.
        let first = self.earlier_steps.iter().find_map(|step| match step {
            Step::Memo { name, before: Some(saved), .. } if *name == before.name => {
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
                self.leave(memo, format!("only {creator} can give their {emoji} again."));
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
