//! A new comment has its memo's audience or, where Memos can keep that, a narrower one.

use http::StatusCode;
use memos_mcp_tools::{Context, Error};

use super::{
    Audience, Step,
    gate::{self, Passed, Write},
    ids::{made_earlier, settle},
    locks::lock_memo,
    patch, record, results,
    threads::{self, wider_than_its_memo},
};
use crate::{
    api::*,
    client::{self, CommentVisibility, memo_name, new_id},
};

pub(super) async fn create(
    cx: Context,
    mut input: MemoCreateMemoCommentInput,
) -> Result<Memo, Error> {
    let may_be_a_repeat = input.comment_id.as_ref().is_some_and(|id| !id.is_empty());
    let id = new_id(input.comment_id.as_deref())?;
    input.comment_id = Some(id.clone());
    input.memo = memo_name(&input.memo)?;
    client::me(&cx).await?;
    // So that the parent is neither hidden nor deleted between the read and the write.
    let cx = lock_memo(&cx, &input.memo).await?;
    let parent = client::memo(&cx, &input.memo).await?;
    let (cx, audience) = threads::prepare_to_add(&cx, &parent).await?;
    let rule = client::release(&cx).await?.comment_visibility();
    let own = give_audience(&mut input.body, &audience, rule)?;

    // Such a reply gets a visibility that Memos stores for its parent and does not show. So it is
    // made empty, and gets its text once its audience is known to be right.
    let starts_empty = !parent.parent.is_empty()
        && audience.visibility != Visibility::Public
        && rule == CommentVisibility::HandedDown;
    gate::make_bookmarks_plain(&cx, "", &mut input.body.content);
    let content = input.body.content.clone();
    let write = Write {
        ancestors: std::slice::from_ref(&parent),
        chosen: may_be_a_repeat.then(|| format!("the id {id}")).into_iter().collect(),
        ..Write::new_memo(planned(&input, &id)?)
    };
    let passed = gate::check(&cx, write).await?;
    if starts_empty {
        input.body.content.clear();
    }
    let is_this = |memo: &Memo| {
        memo.parent == parent.name
            && [&content, &input.body.content].contains(&&memo.content)
            && (own == audience || Audience::of(memo).is_within(&own))
    };
    let earlier =
        if may_be_a_repeat { made_earlier(&cx, "commentId", &id, is_this).await? } else { None };
    let mut comment = match earlier {
        Some(comment) => comment,
        None => insert(&cx, passed, &input, &id, is_this).await?,
    };
    if starts_empty && comment.content != content {
        comment = fill(&cx, &parent, comment, &audience, content).await?;
    }
    Ok(results::written(&cx, comment).await)
}

/// Fills in from the memo what the caller left out, and returns the comment's audience.
fn give_audience(
    body: &mut MemoCreateMemoCommentBody,
    memos: &Audience,
    rule: CommentVisibility,
) -> Result<Audience, Error> {
    let visibility = body.visibility.clone().unwrap_or(memos.visibility.clone());
    let space = body.space.take().filter(|space| !space.is_empty());
    let own = Audience { visibility, space: space.unwrap_or(memos.space.clone()) };
    let may_differ = rule == CommentVisibility::Own && own.space == memos.space;
    if own != *memos && !(may_differ && own.is_within(memos)) {
        return Err(not_its_own(memos).advise("Leave `visibility` and `space` out."));
    }
    body.visibility = Some(own.visibility.clone());
    body.space = Some(own.space.clone()).filter(|space| !space.is_empty());
    Ok(own)
}

fn planned(input: &MemoCreateMemoCommentInput, id: &str) -> Result<Memo, Error> {
    Ok(Memo {
        name: memo_name(id)?,
        parent: input.memo.clone(),
        content: input.body.content.clone(),
        visibility: input.body.visibility.clone(),
        space: input.body.space.clone().unwrap_or_default(),
        ..Default::default()
    })
}

async fn insert(
    cx: &Context,
    passed: Passed,
    input: &MemoCreateMemoCommentInput,
    id: &str,
    is_this: impl Fn(&Memo) -> bool,
) -> Result<Memo, Error> {
    let planned = planned(input, id)?;
    match record::write(cx, passed, vec![Step::create(&planned)], client::send(cx, input)).await {
        // Older versions leave `parent` out of the reply.
        Ok(comment) => client::tidy(cx, Memo { parent: planned.parent, ..comment }).await,
        // They also answer a bare 500 to a comment that is too long.
        Err(error) if error.status() == Some(StatusCode::INTERNAL_SERVER_ERROR) => {
            let bytes = planned.content.len();
            let limit = client::limits(cx).await.ok().and_then(|limits| limits.content_bytes);
            Err(limit.filter(|limit| bytes > *limit).map_or(error, |limit| {
                Error::arguments(format!(
                    "The comment is too long: {bytes} bytes, and Memos takes {limit}."
                ))
            }))
        }
        Err(error) => {
            let stored = async { Ok(Some(client::memo(cx, id).await?).filter(is_this)) };
            settle(error, "commentId", id, stored).await
        }
    }
}

/// Gives an empty reply its text, or removes it if it cannot have that or the right audience.
async fn fill(
    cx: &Context,
    parent: &Memo,
    reply: Memo,
    audience: &Audience,
    content: String,
) -> Result<Memo, Error> {
    let name = reply.name.clone();
    let filling = async {
        if threads::narrow(cx, &[parent.clone(), reply.clone()], audience).await?.contains(&name) {
            return Err(wider_than_its_memo(&parent.name));
        }
        let body = MemoUpdateMemoBody { content: Some(content), ..Default::default() };
        let input = MemoUpdateMemoInput { memo: name.clone(), body, ..Default::default() };
        let reply = Memo { visibility: Some(audience.visibility.clone()), ..reply };
        patch::send(cx, &reply, &input).await
    };
    let error = match filling.await {
        Ok(reply) => return Ok(reply),
        Err(error) => error,
    };
    let removal = MemoDeleteMemoInput { memo: name.clone(), force: None };
    if error.is_outcome_unknown() || client::send(cx, &removal).await.is_err() {
        let id = client::id_of(&name);
        let advice = format!("{name} may be empty. To finish, repeat with `commentId` \"{id}\".");
        return Err(error.advise(advice));
    }
    Err(error)
}

pub(super) fn not_its_own(audience: &Audience) -> Error {
    let visibility = &audience.visibility;
    Error::refused(format!("A comment has the audience of its memo, which is {visibility}."))
}
