//! Creating a memo: every field takes effect, and no memo is left behind unnamed.

use std::future::Future;

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Next, Tools};

use super::{
    attachment_name, attachments, memo_name, memos::alone, names::new_id, read_memo, relations,
    seconds,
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

    let MemoCreateMemoBody { content, pinned, state, create_time, update_time, .. } =
        input.body.clone();
    let stored =
        async { Ok(Some(read_memo(&cx, &name).await?).filter(|memo| memo.content == content)) };
    let memo = match next.run(&cx, input).await {
        Ok(memo) => memo,
        Err(error) if has_links && error.status() != Some(StatusCode::CONFLICT) => {
            match stored.await {
                Ok(Some(_)) => {
                    return Err(error.advise(format!(
                        "{name} was created, but may lack its files or references. Do not create it again."
                    )));
                }
                absent => settle(error, "memoId", &id, async { absent }).await?,
            }
        }
        Err(error) => settle(error, "memoId", &id, stored).await?,
    };

    // Memos ignores the first two when it creates a memo, and the times in some cases.
    let body = MemoUpdateMemoBody {
        pinned: pinned.filter(|pinned| *pinned != memo.pinned),
        state: state.filter(|state| Some(state) != memo.state.as_ref()),
        create_time: create_time.filter(|time| seconds(time) != seconds(&memo.create_time)),
        // Linking moves it, after the reply's copy was made.
        update_time: update_time
            .filter(|time| has_links || seconds(time) != seconds(&memo.update_time)),
        ..Default::default()
    };
    if body == MemoUpdateMemoBody::default() {
        return Ok(alone(&cx, memo).await);
    }
    let change = MemoUpdateMemoInput { memo: name.clone(), body, ..Default::default() };
    api::memo_update_memo(&cx, change).await.map_err(|error| {
        error.advise(format!(
            "{name} was created, but `pinned`, `state` and the times may not be set. Update it; do not \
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
