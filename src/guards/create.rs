//! Creating a memo: every field takes effect, and no memo is left behind unnamed.

use std::future::Future;

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Next, Tools};

use super::{
    attachment_name, attachments, memo_name, memos::alone, names::new_id, read_memo, relations,
};
use crate::api::{self, *};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(create);
}

async fn create(
    cx: Context,
    mut input: MemoCreateMemoInput,
    next: Next<MemoCreateMemoInput>,
) -> Result<Memo, Error> {
    let id = new_id(input.memo_id.as_deref())?;
    let name = memo_name(&id)?;
    input.memo_id = Some(id.clone());
    input.body.space.take_if(|space| space.is_empty());

    // Older versions store the memo before they look at its links.
    let (mut files, mut targets) = (Vec::new(), Vec::new());
    for file in input.body.attachments.iter_mut().flatten() {
        file.name = attachment_name(&file.name)?;
        files.push(file.name.clone());
    }
    for relation in input.body.relations.iter_mut().flatten() {
        relation.related_memo.name = memo_name(&relation.related_memo.name)?;
        relation.memo = Some(MemoRefInput { name: name.clone() });
        relation.r#type = Some(RelationType::Reference);
        targets.push(relation.related_memo.name.clone());
    }
    let has_links = !files.is_empty() || !targets.is_empty();
    relations::check_targets(&cx, &targets).await?;
    let cx = attachments::claim_loose(&cx, files).await?;

    let (content, pinned) = (input.body.content.clone(), input.body.pinned);
    let state = input.body.state.clone();
    let stored =
        async { Ok(Some(read_memo(&cx, &name).await?).filter(|memo| memo.content == content)) };
    let memo = match next.run(&cx, input).await {
        Ok(memo) => memo,
        Err(error) if has_links && error.status() != Some(StatusCode::CONFLICT) => {
            return Err(match stored.await {
                Ok(Some(_)) => error.advise(format!(
                    "{name} was created, but may lack its files or references. Do not create it again."
                )),
                _ => error,
            });
        }
        Err(error) => settle(error, "memoId", &id, stored).await?,
    };

    // Memos ignores these two when it creates a memo.
    let pinned = pinned.filter(|pinned| *pinned != memo.pinned);
    let state = state.filter(|state| Some(state) != memo.state.as_ref());
    if pinned.is_none() && state.is_none() {
        return Ok(alone(&cx, memo).await);
    }
    let body = MemoUpdateMemoBody { pinned, state, ..Default::default() };
    let change = MemoUpdateMemoInput { memo: name.clone(), body, ..Default::default() };
    api::memo_update_memo(&cx, change).await.map_err(|error| {
        error.advise(format!(
            "{name} was created, but `pinned` and `state` may not be set. Update it; do not \
             create it again."
        ))
    })
}

/// Finds out whether a creation happened although its reply was lost. `stored` looks it up by
/// the id that it was sent with, and gives `None` for something else that has that id.
pub(super) async fn settle<T>(
    error: Error,
    id_argument: &str,
    id: &str,
    stored: impl Future<Output = Result<Option<T>, Error>>,
) -> Result<T, Error> {
    if !error.is_outcome_unknown() {
        return Err(error);
    }
    match stored.await {
        Ok(Some(created)) => Ok(created),
        Ok(None) => Err(taken(id_argument, id)),
        // Memos may still be working on it, so not finding it settles nothing.
        Err(_) => Err(error.advise(format!(
            "It is safe to repeat with `{id_argument}` \"{id}\", which cannot be used twice."
        ))),
    }
}

pub(super) fn taken(id_argument: &str, id: &str) -> Error {
    Error::from_status(StatusCode::CONFLICT, &format!("the id \"{id}\" already exists"))
        .advise(format!("Choose another `{id_argument}`, or leave it out."))
}
