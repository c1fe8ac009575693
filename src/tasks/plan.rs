//! The writes that a tool means to make, as data. All are worked out and checked before one is sent.

use memos_mcp_tools::{Context, Error};

use super::edit::{new_text, store};
use crate::{
    api::{self, *},
    client::{self, Part, id_of},
    guards::{self, Audience},
};

/// Memos takes at least this much text, whatever its settings. Asking for more costs requests.
const ALWAYS_FITS: usize = 8192;

/// One memo as it is, and as it would be.
pub(crate) struct Write {
    /// `None` for a memo that is to be made, or that the caller cannot read.
    pub before: Option<Memo>,
    pub after: Memo,
    /// The files of other memos that it gets copies of. `after` lists the copies.
    pub copied: Vec<Attachment>,
    pub added_references: Vec<String>,
    pub dropped_references: Vec<String>,
}

impl Write {
    pub fn new(before: Option<Memo>, after: Memo) -> Self {
        let (added_references, dropped_references) = Default::default();
        Self { before, after, copied: Vec::new(), added_references, dropped_references }
    }

    /// One that changes nothing yet.
    pub fn of(memo: Memo) -> Self {
        Self::new(Some(memo.clone()), memo)
    }

    /// Plans a copy of a file, since not every version can move one. Returns the copy's name.
    pub fn copy(&mut self, file: &Attachment) -> String {
        // The same on every try, so that no file is copied twice.
        let hash = client::stable_hash(&[&*self.after.name, &file.name].concat());
        let (name, memo) = (format!("attachments/{hash:016x}"), self.after.name.clone());
        if self.after.attachments.iter().all(|it| it.name != name) {
            self.after.attachments.push(Attachment { name: name.clone(), memo, ..file.clone() });
            self.copied.push(file.clone());
        }
        name
    }

    /// The write as the gate reads it.
    pub fn for_the_gate(&self) -> guards::Write<'_> {
        let mut after = self.after.clone();
        if !self.added_references.is_empty() {
            let mut targets = client::references(&after);
            self.change_references(&mut targets);
            after = guards::referring_to(&after, &targets);
        }
        guards::Write { before: self.before.as_ref(), after, ..Default::default() }
    }

    fn change_references(&self, targets: &mut Vec<String>) {
        targets.retain(|name| !self.dropped_references.contains(name));
        targets.extend_from_slice(&self.added_references);
    }

    /// Makes the memo what `after` says, unless it is no longer as it was planned from. What adds
    /// goes before what removes, so a call that stops between two requests loses nothing.
    pub async fn carry_out(&self, cx: &Context) -> Result<Option<String>, Error> {
        let after = &self.after;
        let before = match &self.before {
            Some(before) => before,
            None => &self.create(cx).await?,
        };
        // A text may show only files that its memo already has.
        let copies = &after.attachments[after.attachments.len() - self.copied.len()..];
        for (file, copy) in self.copied.iter().zip(copies) {
            upload_copy(cx, file, copy).await?;
        }
        if !self.added_references.is_empty() {
            guards::change_references(cx, &after.name, |all| self.change_references(all)).await?;
        }
        let mut notice = None;
        if (&after.content, &after.state, &after.location)
            != (&before.content, &before.state, &before.location)
        {
            let update = |cx, now| self.update(cx, before, now);
            notice = guards::notice_of(&guards::edit(cx, &after.name, update).await?.extra);
        }
        for file in &before.attachments {
            if after.attachments.iter().all(|kept| kept.name != file.name) {
                let file = AttachmentDeleteAttachmentInput { attachment: file.name.clone() };
                api::attachment_delete_attachment(cx, file).await?;
            }
        }
        Ok(notice)
    }

    async fn create(&self, cx: &Context) -> Result<Memo, Error> {
        let Memo { name, content, visibility, space, .. } = self.after.clone();
        let content = if self.copied.is_empty() { content } else { String::new() };
        let body =
            MemoCreateMemoBody { content, visibility, space: Some(space), ..Default::default() };
        let memo_id = Some(id_of(&name).to_owned());
        api::memo_create_memo(cx, MemoCreateMemoInput { memo_id, body }).await
    }

    async fn update(&self, cx: Context, before: &Memo, now: Memo) -> Result<Memo, Error> {
        let is_as_planned = now.content == before.content
            && (Audience::of(&now), &now.state) == (Audience::of(before), &before.state);
        if !is_as_planned {
            return Err(Error::refused(format!("{} was edited during this call.", now.name)));
        }
        let mut update = new_text(&now, self.after.content.clone());
        update.body.content.take_if(|content| *content == now.content);
        update.body.state = self.after.state.clone().filter(|_| self.after.state != now.state);
        if let Some(place) = self.after.location.clone().filter(|_| now.location.is_none()) {
            update.body.location = memos_mcp_tools::Nullable::Value(LocationInput {
                placeholder: Some(place.placeholder),
                latitude: Some(place.latitude),
                longitude: Some(place.longitude),
            });
        }
        store(&cx, &now, update).await
    }
}

/// Checks writes that belong together and carry the notebook's own text, with one question for all.
pub(super) async fn check_all(cx: &Context, writes: &[Write]) -> Result<(), Error> {
    let texts = TextCheck::default();
    for write in writes {
        texts.check(cx, write).await?;
    }
    let writes: Vec<_> = writes.iter().map(Write::for_the_gate).collect();
    guards::check_plan(cx, &writes, guards::Source::Notebook).await
}

async fn upload_copy(cx: &Context, file: &Attachment, copy: &Attachment) -> Result<(), Error> {
    client::pace(cx).await?;
    let bytes = client::download(cx, file, Part::Whole).await?.bytes;
    let mut upload = client::upload_request(&file.filename, &file.r#type, &bytes);
    upload.attachment_id = Some(id_of(&copy.name).to_owned());
    upload.body.memo = Some(copy.memo.clone());
    upload.body.motion_media =
        serde_json::from_value(serde_json::json!(file.motion_media)).unwrap_or(None);
    upload.body.media_metadata =
        serde_json::from_value(serde_json::json!(file.media_metadata)).unwrap_or(None);
    api::attachment_create_attachment(cx, upload).await.map(drop)
}

/// Fails where a planned text would. It asks Memos for its limit at most once, and only for a text
/// that may pass it.
#[derive(Default)]
pub(super) struct TextCheck(tokio::sync::OnceCell<Option<usize>>);

impl TextCheck {
    pub async fn check(&self, cx: &Context, write: &Write) -> Result<(), Error> {
        let (before, memo) = (write.before.as_ref().map_or("", |it| &it.content), &write.after);
        if before == memo.content {
            return Ok(());
        }
        client::HiddenTags::of(cx).check_none_is_added(before, &memo.content)?;
        let bytes = memo.content.len();
        if bytes <= ALWAYS_FITS {
            return Ok(());
        }
        let ask = || async { client::limits(cx).await.map(|limits| limits.content_bytes) };
        match *self.0.get_or_try_init(ask).await? {
            Some(limit) if bytes > limit => Err(Error::refused(format!(
                "The text of {} would be {bytes} bytes, and Memos takes {limit}.",
                memo.name
            ))),
            _ => Ok(()),
        }
    }
}
