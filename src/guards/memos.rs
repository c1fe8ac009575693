//! Reading, changing and deleting one memo.

use std::sync::{Arc, Mutex};

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Next, Nullable, Tools};

use super::{
    all_comments, attachments, comments, lock, me, memo_name,
    names::{id_of, some_of},
};
use crate::{
    Options,
    api::{self, *},
    versions,
};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(get).wrap(update).wrap(delete);
}

/// The memo of this name, bare or full.
pub async fn read_memo(cx: &Context, memo: &str) -> Result<Memo, Error> {
    api::memo_get_memo(cx, MemoGetMemoInput { memo: memo.to_owned() }).await
}

/// A memo read under its lock, which the next guard takes in place of reading it again.
#[derive(Clone)]
struct JustRead(Arc<Mutex<Option<Memo>>>);

/// Locks a memo and reads it. Make the change through the context that is returned.
pub async fn read_for_change(cx: &Context, memo: &str) -> Result<(Context, Memo), Error> {
    // Asked first, to keep the time between the read and the write short.
    me(cx).await?;
    let cx = lock(cx, memo).await?;
    let memo = read_memo(&cx, memo).await?;
    Ok((cx.with(JustRead(Arc::new(Mutex::new(Some(memo.clone()))))), memo))
}

/// Locks a memo and reads it, if the caller may change it.
///
/// The memo is `None` only for an admin who may edit other people's memos and cannot read this one.
pub(super) async fn claim(cx: &Context, memo: &str) -> Result<(Context, Option<Memo>), Error> {
    let name = memo_name(memo)?;
    let edits_others = cx.get::<Options>().is_some_and(|options| options.edit_others);
    let me = me(cx).await?;
    let cx = lock(cx, &name).await?;
    let just_read = cx.get().and_then(|JustRead(slot)| slot.lock().ok()?.take());
    let read = match just_read.filter(|memo| memo.name == name) {
        Some(memo) => Ok(memo),
        None => read_memo(&cx, &name).await,
    };
    let owner = match read {
        Ok(memo) if edits_others || memo.creator == me.name => return Ok((cx, Some(memo))),
        Ok(memo) => memo.creator,
        Err(error) if error.status() != Some(StatusCode::FORBIDDEN) => return Err(error),
        Err(_) if edits_others => return Ok((cx, None)),
        Err(_) => "another person".to_owned(),
    };
    Err(Error::refused(format!(
        "{name} belongs to {owner}, so it was not changed. You can comment on it or react to it. \
         The operator can let an admin change other people's memos with --edit-others."
    )))
}

/// A memo as it is returned on its own.
pub(super) async fn alone(cx: &Context, mut memo: Memo) -> Memo {
    comments::drop_parent_link(&mut memo);
    memo.url = versions::memo_url(cx, &memo.name).await;
    memo
}

async fn get(
    cx: Context,
    input: MemoGetMemoInput,
    next: Next<MemoGetMemoInput>,
) -> Result<Memo, Error> {
    let memo = next.run(&cx, input).await?;
    Ok(alone(&cx, memo).await)
}

async fn update(
    cx: Context,
    mut input: MemoUpdateMemoInput,
    next: Next<MemoUpdateMemoInput>,
) -> Result<Memo, Error> {
    // Memos reads an empty Space as none, and a model may write "" for a field that it skips.
    if input.body.space.value().is_some_and(String::is_empty) {
        input.body.space = Nullable::Absent;
    }
    let (cx, before) = claim(&cx, &input.memo).await?;
    if may_blank_by_accident(&input) && before.as_ref().is_none_or(|memo| !memo.content.is_empty())
    {
        return Err(Error::refused(
            "Nothing was changed: the empty `content` would erase the memo's text. Leave it out, \
             or send it alone if that is what you mean.",
        ));
    }
    if let Some(comment) = before.as_ref().filter(|memo| !memo.parent.is_empty()) {
        comments::check_audience(&cx, comment, &input.body).await?;
    }
    let (name, content) = (input.memo.clone(), input.body.content.clone());
    let replaces_text =
        |memo: &Memo| before.as_ref().is_some_and(|old| old.content != memo.content);
    let mut memo = match next.run(&cx, input).await {
        // The text that was replaced exists only here, so it is worth finding out.
        Err(error) if error.is_outcome_unknown() && content.is_some() => {
            let now = read_memo(&cx, &name).await.ok();
            now.filter(|memo| Some(&memo.content) == content.as_ref() && replaces_text(memo))
                .ok_or(error)?
        }
        result => result?,
    };
    if replaces_text(&memo) || Some(&memo.content) == content.as_ref() {
        memo.previous_content = before.map(|old| old.content).unwrap_or_default();
    }
    Ok(alone(&cx, memo).await)
}

/// Some models write "" for every field that they do not use.
fn may_blank_by_accident(input: &MemoUpdateMemoInput) -> bool {
    let alone = MemoUpdateMemoBody {
        content: Some(String::new()),
        name: input.body.name.clone(),
        ..Default::default()
    };
    input.body.content == alone.content
        && input.body != alone
        && input.update_mask.as_deref().is_none_or(str::is_empty)
}

async fn delete(
    cx: Context,
    mut input: MemoDeleteMemoInput,
    next: Next<MemoDeleteMemoInput>,
) -> Result<MemoDeleteMemoOutput, Error> {
    let name = memo_name(&input.memo)?;
    let (cx, memo) = claim(&cx, &name).await?;
    if input.force.take() != Some(true) {
        let losses = match &memo {
            Some(memo) => lost_with(&cx, memo).await?,
            None => vec!["what you cannot read in it".to_owned()],
        };
        if !losses.is_empty() {
            return Err(Error::refused(format!(
                "Not deleted: {name} would take {} with it, for good. To keep them, archive it \
                 (state ARCHIVED). To delete it all the same, pass force: true.",
                losses.join(" and ")
            )));
        }
    }
    if let Err(error) = next.run(&cx, input).await {
        let is_gone = error.is_outcome_unknown()
            && read_memo(&cx, &name)
                .await
                .is_err_and(|now| now.status() == Some(StatusCode::NOT_FOUND));
        if !is_gone {
            return Err(error);
        }
    }
    let content = memo.map(|memo| memo.content).unwrap_or_default();
    Ok(MemoDeleteMemoOutput { ok: true, content, ..Default::default() })
}

async fn lost_with(cx: &Context, memo: &Memo) -> Result<Vec<String>, Error> {
    let files: Vec<String> = memo.attachments.iter().map(attachments::label).collect();
    let listed = all_comments(cx, &memo.name).await?;
    let archived = versions::archived_comments(cx, id_of(&memo.name)).await?;
    // Some versions leave archived comments out of the listing, but keep their links.
    let linked = memo.relations.iter().filter(|link| link.r#type == Some(RelationType::Comment));
    let linked = linked.filter_map(|link| Some(link.memo.as_ref()?.name.clone()));
    let mut comments: Vec<String> =
        (listed.into_iter().chain(archived)).map(|comment| comment.name).chain(linked).collect();
    comments.sort();
    comments.dedup();
    let losses = [("its files", files), ("its comments", comments)];
    let losses = losses.into_iter().filter(|(_, names)| !names.is_empty());
    Ok(losses.map(|(what, names)| format!("{what} ({})", some_of(&names))).collect())
}
