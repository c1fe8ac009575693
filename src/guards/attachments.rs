//! Files. Memos deletes any that a memo's new list leaves out, and takes any that it names.

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use http::StatusCode;
use memos_mcp_tools::{Context, Empty, Error, Risk};

use super::{
    SavedFile, Step,
    claim::{Claim, claim},
    gate::{self, Passed, SHOWS_NOTHING, Write},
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

/// For a question, since the name of a file says nothing of what was put in it.
pub(super) fn uploaded_earlier(file: &Attachment) -> String {
    format!("the {} bytes that were uploaded earlier as {}", file.size, label(file))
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
            record::check_unreadable(&cx, &input.memo, &input.body)?;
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
    let passed = match &memo {
        Some(memo) => {
            steps.extend([Step::touch(memo), Step::file_order(memo)]);
            steps.extend(added.iter().map(|file| Step::link(file, memo)));
            let chosen = added.iter().map(uploaded_earlier).collect();
            check_added(&cx, memo, added, chosen).await?
        }
        None => record::check_unreadable(&cx, &input.memo, &input.body)?,
    };
    record::write(&cx, passed, steps, client::send(&cx, &input)).await
}

async fn check_added(
    cx: &Context,
    memo: &Memo,
    files: Vec<Attachment>,
    chosen: Vec<String>,
) -> Result<Passed, Error> {
    let after = Memo { attachments: [memo.attachments.clone(), files].concat(), ..memo.clone() };
    gate::check(cx, Write { chosen, ..Write::of(memo, after) }).await
}

/// What a reader of an upload sees beside its name. Of a long text, that is only enough for the
/// gate to find it too long.
fn chosen_for(input: &AttachmentCreateAttachmentInput, is_id_chosen: bool) -> Vec<String> {
    const ENCODED_BYTES: usize = 16_000;
    let content = &input.body.content;
    let start = content.get(..ENCODED_BYTES).unwrap_or(content);
    let bytes = STANDARD_PAD_INDIFFERENT.decode(start).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let is_text =
        !text.trim_end_matches('\u{fffd}').contains(['\u{fffd}', '\0']) && !text.is_empty();
    let content = match is_text {
        true => format!("the text: {text}"),
        false => format!("about {} bytes that are not text", content.len() / 4 * 3),
    };
    let id = input.attachment_id.iter().filter(|_| is_id_chosen).map(|id| format!("the id {id}"));
    let media_type =
        input.body.r#type.iter().filter(|it| !it.is_empty()).map(|it| format!("the type {it}"));
    id.chain(media_type).chain([content]).collect()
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
    let size = decoded_size(&input.body.content);
    let stored = || async {
        let file = client::attachment(&cx, &id).await?;
        let is_this = file.filename == planned.filename && file.memo == planned.memo;
        // Memos re-encodes photos.
        let may_hold = file.r#type.starts_with("image/") || file.size.parse().unwrap_or(0) == size;
        Ok(Some(file).filter(|_| is_this && may_hold))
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
    let chosen = chosen_for(&input, may_be_a_repeat);
    let passed = match &memo {
        Some(memo) => check_added(&cx, memo, vec![planned.clone()], chosen).await?,
        None if planned.memo.is_empty() => SHOWS_NOTHING,
        None => {
            let words =
                format!("Add this file to {}, which others may read and you cannot:", planned.memo);
            gate::check_other(
                &cx,
                words,
                &format!("{}\n{}", planned.filename, chosen.join("\n")),
                "",
            )?
        }
    };
    let file = match record::write(&cx, passed, vec![step], client::upload(&cx, input)).await {
        Ok(file) => file,
        Err(error) => settle(error, "attachmentId", &id, stored()).await?,
    };
    // Older versions link the file, but leave that out of the reply.
    Ok(Attachment { memo: planned.memo, ..file })
}

fn decoded_size(base64: &str) -> usize {
    base64.bytes().filter(|byte| *byte != b'=' && !byte.is_ascii_whitespace()).count() * 3 / 4
}

pub(super) async fn delete(
    mut cx: Context,
    input: AttachmentDeleteAttachmentInput,
) -> Result<Empty, Error> {
    let name = attachment_name(&input.attachment)?;
    client::me(&cx).await?;
    let mut steps = Vec::new();
    let passed = match client::attachment(&cx, &name).await {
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
            let what =
                format!("the file {} ({name}, {} bytes)", Risk::name(&file.filename), file.size);
            gate::check_delete(&cx, None, &what).await?
        }
        // One's own file can be in a memo that one may no longer read.
        Err(error) if error.status() == Some(StatusCode::FORBIDDEN) => {
            record::check_unreadable(&cx, &name, &"delete it")?
        }
        Err(error) => return Err(error),
    };
    match record::write(&cx, passed, steps, client::send(&cx, &input)).await {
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
