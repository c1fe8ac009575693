//! Files. Memos deletes any that a memo's new list leaves out, and takes any that it names.

use http::StatusCode;
use memos_mcp_tools::{Context, Empty, Error, Next, Tools};

use super::{
    all_attachments, attachment_name,
    create::{settle, taken},
    lock,
    locks::lock_all,
    memo_name,
    memos::claim,
    names::{new_id, some_of},
    threads::audience_for_additions,
};
use crate::api::{self, *};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(set).wrap(create).wrap(delete);
}

pub(super) fn label(file: &Attachment) -> String {
    format!("{} {:?}", file.name, file.filename)
}

async fn read(cx: &Context, name: &str) -> Result<Attachment, Error> {
    let input = AttachmentGetAttachmentInput { attachment: name.to_owned() };
    api::attachment_get_attachment(cx, input).await
}

/// Locks files by their full names, once each is seen to exist and to be in no memo.
pub(super) async fn claim_loose(cx: &Context, names: Vec<String>) -> Result<Context, Error> {
    if names.is_empty() {
        return Ok(cx.clone());
    }
    let cx = lock_all(cx, names.clone()).await;
    let mut held_elsewhere = Vec::new();
    for name in &names {
        let unusable =
            |error: Error| error.advise(format!("{name} cannot be used; nothing was changed."));
        let file = read(&cx, name).await.map_err(unusable)?;
        if !file.memo.is_empty() {
            held_elsewhere.push(format!("{} of {}", label(&file), file.memo));
        }
    }
    if !held_elsewhere.is_empty() {
        return Err(Error::refused(format!(
            "Nothing was changed: this would take {} from the memo that has it. Refer to that memo \
             instead, or upload the original again; files are never moved.",
            some_of(&held_elsewhere)
        )));
    }
    Ok(cx)
}

/// A file is as public as the memo that has it.
async fn check_audience(cx: &Context, memo: Option<&Memo>) -> Result<(), Error> {
    if let Some(memo) = memo {
        audience_for_additions(cx, memo).await?;
    }
    Ok(())
}

async fn set(
    cx: Context,
    mut input: MemoSetMemoAttachmentsInput,
    next: Next<MemoSetMemoAttachmentsInput>,
) -> Result<Empty, Error> {
    let mut wanted = Vec::new();
    for file in &mut input.body.attachments {
        file.name = attachment_name(&file.name)?;
        wanted.push(file.name.clone());
    }
    let (cx, memo) = claim(&cx, &input.memo).await?;
    check_audience(&cx, memo.as_ref()).await?;
    let mut present = match memo {
        Some(memo) => memo.attachments,
        None => all_attachments(&cx, &input.memo).await?,
    };
    let mut added = wanted.clone();
    added.retain(|name| present.iter().all(|file| file.name != *name));
    let has_added = !added.is_empty();
    let cx = claim_loose(&cx, added).await?;
    if has_added {
        // Another program may have added a file during those checks, and it would be deleted.
        present = all_attachments(&cx, &input.memo).await?;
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
    next.run(&cx, input).await
}

async fn create(
    mut cx: Context,
    mut input: AttachmentCreateAttachmentInput,
    next: Next<AttachmentCreateAttachmentInput>,
) -> Result<Attachment, Error> {
    let id = new_id(input.attachment_id.as_deref())?;
    input.attachment_id = Some(id.clone());
    let memo = input.body.memo.take().filter(|memo| !memo.is_empty());
    let memo = memo.as_deref().map(memo_name).transpose()?;
    if let Some(memo) = &memo {
        let claimed;
        (cx, claimed) = claim(&cx, memo).await?;
        check_audience(&cx, claimed.as_ref()).await?;
    }
    input.body.memo.clone_from(&memo);
    let filename = input.body.filename.clone();
    let stored = async { Ok(Some(read(&cx, &id).await?).filter(|file| file.filename == filename)) };
    let mut file = match next.run(&cx, input).await {
        Ok(file) => file,
        // Memos answers a bare 500 to an id that is taken.
        Err(error) if error.status() == Some(StatusCode::INTERNAL_SERVER_ERROR) => {
            return Err(read(&cx, &id).await.map_or(error, |_| taken("attachmentId", &id)));
        }
        Err(error) => settle(error, "attachmentId", &id, stored).await?,
    };
    // Older versions link the file, but leave that out of the reply.
    file.memo = memo.unwrap_or_default();
    Ok(file)
}

async fn delete(
    mut cx: Context,
    input: AttachmentDeleteAttachmentInput,
    next: Next<AttachmentDeleteAttachmentInput>,
) -> Result<Empty, Error> {
    match read(&cx, &input.attachment).await {
        Ok(file) if !file.memo.is_empty() => cx = lock(&cx, &file.memo).await?,
        Err(error) if error.status() != Some(StatusCode::FORBIDDEN) => return Err(error),
        // One's own file can be in a memo that one may no longer read.
        _ => {}
    }
    next.run(&cx, input).await
}
