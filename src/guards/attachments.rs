//! Files. Memos deletes any that a memo's new list leaves out, and takes any that it names.

use http::StatusCode;
use memos_mcp_tools::{Context, Empty, Error};

use super::{
    SavedFile, Step,
    claim::{Claim, claim},
    ids::{settle, taken},
    locks::{lock_loose_files, lock_memo},
    record,
    threads::prepare_to_add,
};
use crate::{
    api::*,
    client::{self, attachment_name, memo_name, new_id, some_of},
};

pub(super) fn label(file: &Attachment) -> String {
    format!("{} {}", file.name, client::quote(&file.filename))
}

/// The call that gives a memo these files, in this order.
pub fn request(memo: &str, names: Vec<String>) -> MemoSetMemoAttachmentsInput {
    let attachments = names.into_iter().map(|name| MemoSetMemoAttachmentsBodyAttachments { name });
    let body = MemoSetMemoAttachmentsBody { attachments: attachments.collect(), name: None };
    MemoSetMemoAttachmentsInput { memo: memo.to_owned(), body }
}

/// The files of these full names under their lock, if each exists and is in no memo.
pub(super) async fn claim_loose(
    cx: &Context,
    names: &[String],
) -> Result<(Context, Vec<Attachment>), Error> {
    if names.is_empty() {
        return Ok((cx.clone(), Vec::new()));
    }
    let cx = lock_loose_files(cx).await?;
    let mut files = Vec::new();
    for name in names {
        let unusable =
            |error: Error| error.advise(format!("{name} cannot be used; nothing was changed."));
        files.push(client::attachment(&cx, name).await.map_err(unusable)?);
    }
    let taken = files.iter().filter(|file| !file.memo.is_empty());
    let taken: Vec<String> =
        taken.map(|file| format!("{} of {}", label(file), file.memo)).collect();
    if !taken.is_empty() {
        return Err(Error::refused(format!(
            "Nothing was changed: this would take {} from the memo that has it. Refer to that memo \
             instead, or upload the original again; files are never moved.",
            some_of(&taken)
        )));
    }
    Ok((cx, files))
}

/// Claims a memo to add a file to it. A file is as public as the memo that has it.
async fn claim_to_add(cx: &Context, memo: &str) -> Result<(Context, Option<Memo>), Error> {
    let Claim { cx, memo, .. } = claim(cx, memo).await?;
    match memo {
        Some(memo) => Ok((prepare_to_add(&cx, &memo).await?.0, Some(memo))),
        None => Ok((cx, None)),
    }
}

pub(super) async fn set(
    cx: Context,
    mut input: MemoSetMemoAttachmentsInput,
) -> Result<Empty, Error> {
    let mut wanted = Vec::new();
    for file in &mut input.body.attachments {
        file.name = attachment_name(&file.name)?;
        wanted.push(file.name.clone());
    }
    let (cx, memo) = claim_to_add(&cx, &input.memo).await?;
    let mut present = match &memo {
        Some(memo) => memo.attachments.clone(),
        None => {
            record::check_needs_no_record(&cx, &input.memo)?;
            client::files_of(&cx, &input.memo).await?
        }
    };
    let mut added = wanted.clone();
    added.retain(|name| present.iter().all(|file| file.name != *name));
    let (cx, added) = claim_loose(&cx, &added).await?;
    if !added.is_empty() {
        // Another program may have added a file during those checks, and it would be deleted.
        present = client::files_of(&cx, &input.memo).await?;
    }
    let left_out = present.iter().filter(|file| !wanted.contains(&file.name));
    let left_out: Vec<String> = left_out.map(label).collect();
    if !left_out.is_empty() {
        return Err(Error::refused(format!(
            "Nothing was changed: Memos would delete the files that the list leaves out: {}. \
             Name them too, or delete them first with attachment_delete_attachment.",
            some_of(&left_out)
        )));
    }
    let mut steps = Vec::new();
    if let Some(memo) = &memo {
        steps.extend([Step::touch(memo), Step::file_order(memo)]);
        steps.extend(added.iter().map(|file| Step::link(file, memo)));
    }
    record::write(&cx, steps, client::send(&cx, &input)).await
}

pub(super) async fn create(
    cx: Context,
    mut input: AttachmentCreateAttachmentInput,
) -> Result<Attachment, Error> {
    let may_be_a_repeat = input.attachment_id.as_ref().is_some_and(|id| !id.is_empty());
    let id = new_id(input.attachment_id.as_deref())?;
    input.attachment_id = Some(id.clone());
    let given = input.body.memo.take().filter(|memo| !memo.is_empty());
    input.body.memo = given.as_deref().map(memo_name).transpose()?;
    let (cx, memo) = match &input.body.memo {
        Some(memo) => claim_to_add(&cx, memo).await?,
        None => (cx, None),
    };
    let planned = Attachment {
        name: attachment_name(&id)?,
        filename: input.body.filename.clone(),
        memo: input.body.memo.clone().unwrap_or_default(),
        ..Default::default()
    };
    let stored = || async {
        let file = client::attachment(&cx, &id).await?;
        let is_this = file.filename == planned.filename && file.memo == planned.memo;
        Ok(Some(file).filter(|file| is_this && may_hold(file, &input.body.content)))
    };
    if may_be_a_repeat {
        match stored().await.map_err(|error: Error| (error.status(), error)) {
            Ok(Some(file)) => return Ok(file),
            Ok(None) | Err((Some(StatusCode::FORBIDDEN), _)) => {
                return Err(taken("attachmentId", &id));
            }
            Err((Some(StatusCode::NOT_FOUND), _)) => {}
            Err((_, error)) => return Err(error),
        }
    }
    let after = Some(SavedFile::of(&planned, memo.as_ref()));
    let step = Step::File { name: planned.name.clone(), before: None, after };
    let file = match record::write(&cx, vec![step], client::send(&cx, &input)).await {
        Ok(file) => file,
        Err(error) => settle(error, "attachmentId", &id, stored()).await?,
    };
    // Older versions link the file, but leave that out of the reply.
    Ok(Attachment { memo: planned.memo, ..file })
}

/// Whether a stored file has the size of this base64 text. Memos re-encodes photos.
fn may_hold(file: &Attachment, encoded: &str) -> bool {
    let digits = encoded.bytes().filter(|byte| *byte != b'=' && !byte.is_ascii_whitespace());
    file.r#type.starts_with("image/") || file.size.parse().unwrap_or(0) == digits.count() * 3 / 4
}

pub(super) async fn delete(
    mut cx: Context,
    input: AttachmentDeleteAttachmentInput,
) -> Result<Empty, Error> {
    let name = attachment_name(&input.attachment)?;
    client::me(&cx).await?;
    let mut steps = Vec::new();
    match client::attachment(&cx, &name).await {
        Ok(file) => {
            let mut memo = None;
            if !file.memo.is_empty() {
                cx = lock_memo(&cx, &file.memo).await?;
                if record::is_recording(&cx) {
                    memo = client::memo(&cx, &file.memo).await.map(Some).or_else(|error| {
                        if error.status() == Some(StatusCode::FORBIDDEN) {
                            Ok(None)
                        } else {
                            Err(error)
                        }
                    })?;
                }
            }
            let before = Some(SavedFile::of(&file, memo.as_ref()));
            steps.push(Step::File { name: name.clone(), before, after: None });
            if let Some(memo) = memo.filter(|memo| memo.attachments.len() > 1) {
                steps.push(Step::file_order(&memo));
            }
        }
        // One's own file can be in a memo that one may no longer read.
        Err(error) if error.status() == Some(StatusCode::FORBIDDEN) => {
            record::check_needs_no_record(&cx, &name)?;
        }
        Err(error) => return Err(error),
    }
    match record::write(&cx, steps, client::send(&cx, &input)).await {
        Err(error) if may_have_worked(&error) && is_gone(client::attachment(&cx, &name).await) => {
            Ok(Empty::default())
        }
        result => result,
    }
}

/// Memos can answer 500 after a delete has worked, if it then fails to remove a stored file.
pub(super) fn may_have_worked(error: &Error) -> bool {
    error.is_outcome_unknown() || error.status().is_some_and(|status| status.is_server_error())
}

pub(super) fn is_gone<T>(read: Result<T, Error>) -> bool {
    read.is_err_and(|error| error.status() == Some(StatusCode::NOT_FOUND))
}
