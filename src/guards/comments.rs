//! A comment has its parent's audience, and never a wider one.

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Next, Tools};

use super::{
    create::{settle, taken},
    lock, memo_name,
    memos::alone,
    names::new_id,
    read_memo,
    threads::{Audience, audience_for_additions, wider_than_its_memo},
};
use crate::{
    api::{self, *},
    versions,
};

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
    let audience = audience_for_additions(&cx, &parent).await?;
    let body = &mut input.body;
    let other_visibility = body.visibility.as_ref().is_some_and(|own| *own != audience.visibility);
    let other_space =
        body.space.as_ref().is_some_and(|own| !own.is_empty() && *own != audience.space);
    if other_visibility || other_space {
        return Err(not_its_own(&audience).advise("Leave `visibility` and `space` out."));
    }
    body.visibility = Some(audience.visibility.clone());
    body.space = Some(audience.space.clone()).filter(|space| !space.is_empty());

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
    if !Audience::of(&comment).is_within(&audience) {
        // Memos copied a visibility that it stores for the parent and does not show.
        let undo = MemoDeleteMemoInput { memo: comment.name.clone(), force: Some(true) };
        let left = |error: Error| error.advise(format!("Delete {name}: its audience is too wide."));
        api::memo_delete_memo(&cx, undo).await.map_err(left)?;
        return Err(wider_than_its_memo(&parent.name));
    }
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

pub(super) fn not_its_own(audience: &Audience) -> Error {
    let visibility = &audience.visibility;
    Error::refused(format!("A comment has the audience of its memo, which is {visibility}."))
}
