//! Bringing back the files that a change deleted, and removing those that it added.

use std::collections::HashSet;

use memos_mcp_tools::Error;
use serde_json::{from_value, json};

use super::{
    Undo,
    fields::MORE_PUBLIC,
    found,
    plan::{FileReturn, Plan},
};
use crate::{
    api::{self, *},
    client::{self, id_of},
    guards::{Audience, SavedFile},
    markdown,
};

impl<'a> Undo<'a> {
    /// `made` has the memos that the change made, whose new files go with them.
    pub(super) async fn plan_files(
        &self,
        plan: &mut Plan<'a>,
        made: &HashSet<&str>,
    ) -> Result<(), Error> {
        let restored: HashSet<&str> = plan.restores.iter().map(|restore| restore.name).collect();
        for &file in self.effect.files.iter().filter(|file| !self.settled.contains(file.key)) {
            match (file.before, file.after) {
                (None, Some(added)) if made.contains(&*added.memo) => {}
                (Some(saved), after) if after.is_none() || !saved.memo.is_empty() => {
                    // An orphan's files go when it is deleted to be made again.
                    let is_orphans = plan.orphans.contains(&&*saved.memo);
                    let now = if is_orphans { None } else { self.find_file(file.key).await? };
                    if now.as_ref().is_some_and(|now| !now.memo.is_empty() || saved.memo.is_empty())
                    {
                        continue;
                    }
                    let is_safe = saved.memo.is_empty() || restored.contains(&*saved.memo);
                    if !is_safe && let Some(obstacle) = self.obstacle_to(plan, saved).await? {
                        self.report.leave(file.key, obstacle);
                    } else {
                        let is_loose = now.is_some();
                        plan.files.push(FileReturn { name: file.key, file: saved, is_loose });
                    }
                }
                _ => plan.file_removals.push(file),
            }
        }
        Ok(())
    }

    async fn obstacle_to(
        &self,
        plan: &Plan<'_>,
        file: &SavedFile,
    ) -> Result<Option<String>, Error> {
        if self.report.holds(&file.memo) && !plan.wanted.contains_key(&*file.memo) {
            return Ok(Some(format!("{}, which had it, stays as it is.", file.memo)));
        }
        let Some(memo) = self.find(&file.memo).await? else {
            return Ok(Some(format!("{}, which had it, is gone.", file.memo)));
        };
        let (_, has_a_new_link) = self.links_of(&memo).await?;
        let is_as_private =
            file.audience.as_ref().is_some_and(|had| Audience::of(&memo).is_within(had));
        let obstacle = format!("it is withheld from {}. {MORE_PUBLIC}", memo.name);
        Ok((has_a_new_link || !is_as_private).then_some(obstacle))
    }

    async fn find_file(&self, name: &str) -> Result<Option<Attachment>, Error> {
        client::pace(self.cx).await?;
        found(client::attachment(self.cx, name).await)
    }

    pub(super) async fn restore_files(&self, plan: &Plan<'_>) -> Result<(), Error> {
        for &FileReturn { name, file, is_loose } in &plan.files {
            let link = |names: &mut Vec<String>| names.push(name.to_owned());
            if is_loose {
                self.attempt(name, self.set_files(plan, &file.memo, link)).await?;
            } else {
                self.attempt(name, self.upload(name, file)).await?;
            }
        }
        Ok(())
    }

    async fn upload(&self, name: &str, saved: &SavedFile) -> Result<(), Error> {
        let (change, key) = (self.change.id.clone(), name.to_owned());
        let Some(bytes) = self.history.run(move |store| store.file(&change, &key)).await? else {
            return Err(Error::refused("its bytes were not in Memos, or were not yours to save."));
        };
        let mut upload = client::upload_request(&saved.filename, &saved.media_type, &bytes);
        upload.attachment_id = Some(id_of(name).to_owned());
        upload.body.memo = Some(saved.memo.clone());
        // Memos finds the other kind in the bytes, and refuses to be told of it.
        let live_photo = saved.motion_media.as_ref();
        let live_photo = live_photo.filter(|it| it.family == Some(MotionFamily::AppleLivePhoto));
        upload.body.motion_media = from_value(json!(live_photo)).unwrap_or(None);
        upload.body.media_metadata = from_value(json!(saved.media_metadata)).unwrap_or(None);
        let file = api::attachment_create_attachment(self.cx, upload).await?;
        if saved.media_metadata.is_some() && file.media_metadata != saved.media_metadata {
            self.report.lose(name, "it is back, but not all of its size, date, camera and place.");
        }
        Ok(())
    }

    async fn reason_to_keep(&self, name: &str, file: &SavedFile) -> Result<Option<String>, Error> {
        let deleted = self.effect.files.iter().filter(|it| it.after.is_none());
        if let Some(original) = deleted.map(|it| it.key).find(|it| self.report.names(it)) {
            return Ok(Some(format!("it stays until {original} is back.")));
        }
        let memo = if file.memo.is_empty() { None } else { self.find(&file.memo).await? };
        let memo = memo.unwrap_or_default();
        if !markdown::places_of_file(&memo.content, name).is_empty() {
            return Ok(Some(format!("the text of {} shows it.", memo.name)));
        }
        client::pace(self.cx).await?;
        let is_shown = client::is_shown_elsewhere(self.cx, name, &memo).await?;
        Ok(is_shown.then(|| "another memo or a comment shows it.".to_owned()))
    }

    /// Deletes the files that the change uploaded, and frees those that it put in a memo. Memos
    /// cannot take a file out of a memo, so such a file is deleted and uploaded again.
    pub(super) async fn remove_files(&self, plan: &Plan<'_>) -> Result<(), Error> {
        for file in &plan.file_removals {
            let Some(added) = file.after.filter(|it| !self.report.holds(&it.memo)) else {
                continue;
            };
            if self.has_the_only_copy(&plan.sources, &added.memo) {
                continue;
            }
            if let Some(reason) = self.reason_to_keep(file.key, added).await? {
                self.report.leave(file.key, reason);
                continue;
            }
            let is_gone = match self.find_file(file.key).await? {
                Some(now) if now.memo == added.memo => {
                    let removal = AttachmentDeleteAttachmentInput { attachment: now.name };
                    let removal = api::attachment_delete_attachment(self.cx, removal);
                    self.attempt(file.key, removal).await?
                }
                Some(now) if added.memo.is_empty() => {
                    self.report.clash(file.key, format!("It has been put in {} since.", now.memo));
                    false
                }
                now => now.is_none(),
            };
            if let Some(loose) = file.before.filter(|_| is_gone) {
                self.attempt(file.key, self.upload(file.key, loose)).await?;
            }
            self.report.finish(file.key);
        }
        Ok(())
    }
}
