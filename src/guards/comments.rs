//! A comment has its parent's audience, and never a wider one.

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Next, Tools};

use super::{
    create::{settle, taken},
    lock, memo_name,
    memos::alone,
    names::new_id,
    read_memo,
};
use crate::{api::*, versions};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(create);
}

async fn create(
    cx: Context,
    mut input: MemoCreateMemoCommentInput,
    next: Next<MemoCreateMemoCommentInput>,
) -> Result<Memo, Error> {
    let id = new_id(input.comment_id.as_deref())?;
    input.comment_id = Some(id.clone());
    // So that the parent is neither hidden nor deleted between the read and the write.
    let cx = lock(&cx, &input.memo).await?;
    let parent = read_memo(&cx, &input.memo).await?;
    let body = &mut input.body;
    let other_visibility = body.visibility.is_some() && body.visibility != parent.visibility;
    let other_space =
        body.space.as_ref().is_some_and(|space| !space.is_empty() && *space != parent.space);
    if other_visibility || other_space {
        return Err(not_its_own(&parent).advise("Leave `visibility` and `space` out."));
    }
    body.visibility.clone_from(&parent.visibility);
    body.space = Some(parent.space.clone()).filter(|space| !space.is_empty());

    let (name, content) = (memo_name(&id)?, body.content.clone());
    let stored = async {
        let memo = read_memo(&cx, &name).await?;
        Ok(Some(memo).filter(|memo| memo.content == content && memo.parent == parent.name))
    };
    let mut comment = match next.run(&cx, input).await {
        Ok(comment) => comment,
        Err(error) if error.status() == Some(StatusCode::INTERNAL_SERVER_ERROR) => {
            return Err(cause_of(&cx, &id, content.len()).await.unwrap_or(error));
        }
        Err(error) => settle(error, "commentId", &id, stored).await?,
    };
    comment.parent.clone_from(&parent.name);
    Ok(alone(&cx, comment).await)
}

/// Only some versions repeat a comment's `parent` as a relation.
pub(super) fn drop_parent_link(memo: &mut Memo) {
    memo.relations.retain(|link| {
        link.r#type != Some(RelationType::Comment)
            || link.memo.as_ref().is_none_or(|comment| comment.name != memo.name)
    });
}

/// Older versions answer a bare 500 to a comment that is too long or whose id is taken.
async fn cause_of(cx: &Context, id: &str, bytes: usize) -> Option<Error> {
    if let Some(limit) =
        versions::limits(cx).await.ok()?.content_bytes.filter(|limit| bytes > *limit)
    {
        let message = format!("The comment is too long: {bytes} bytes, and Memos takes {limit}.");
        return Some(Error::arguments(message));
    }
    read_memo(cx, id).await.ok().map(|_| taken("commentId", id))
}

/// Refuses a change that would show a comment to people who cannot read its parent.
pub(super) async fn check_audience(
    cx: &Context,
    comment: &Memo,
    change: &MemoUpdateMemoBody,
) -> Result<(), Error> {
    let visibility = change.visibility.as_ref().or(comment.visibility.as_ref());
    let changes_audience =
        visibility != comment.visibility.as_ref() || change.space.value().is_some();
    if !changes_audience || visibility == Some(&Visibility::Private) {
        return Ok(());
    }
    let parent = read_memo(cx, &comment.parent).await?;
    let space = change.space.value().unwrap_or(&comment.space);
    let is_within = match (&parent.visibility, visibility) {
        (Some(Visibility::Public), _) => true,
        (Some(Visibility::Protected), Some(Visibility::Protected | Visibility::Space)) => true,
        (Some(Visibility::Space), Some(Visibility::Space)) => *space == parent.space,
        _ => false,
    };
    if is_within { Ok(()) } else { Err(not_its_own(&parent)) }
}

fn not_its_own(parent: &Memo) -> Error {
    let visibility = parent.visibility.as_ref().map_or("unknown", Visibility::as_str);
    Error::refused(format!(
        "A comment has the audience of its memo, and {} has the visibility {visibility}.",
        parent.name
    ))
}
