//! Deleting a memo, which is for good and takes more than the memo.

use http::StatusCode;
use memos_mcp_tools::{Context, Error, NOTICE_KEY, Next, Tools};

use super::{
    attachments, memo_name,
    memos::claim,
    names::{id_of, some_of},
    read_memo,
    threads::{self, Audience},
};
use crate::{api::*, versions};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(delete);
}

async fn delete(
    cx: Context,
    mut input: MemoDeleteMemoInput,
    next: Next<MemoDeleteMemoInput>,
) -> Result<MemoDeleteMemoOutput, Error> {
    let name = memo_name(&input.memo)?;
    let (cx, memo) = claim(&cx, &name).await?;
    let thread = if memo.is_some() { threads::thread(&cx, &name).await? } else { Vec::new() };
    if input.force.take() != Some(true) {
        let losses = match &memo {
            Some(memo) => lost_with(&cx, memo, &thread).await?,
            None => vec!["any files and comments, which you cannot read,".to_owned()],
        };
        if !losses.is_empty() {
            return Err(Error::refused(format!(
                "Not deleted: {name} would take {} with it, for good. To keep them, archive it \
                 (state ARCHIVED). To delete it all the same, pass force: true.",
                losses.join(" and ")
            )));
        }
    }
    if let Some(memo) = &memo {
        // What outlives the memo becomes a memo of its own, in the feed of all who can read it.
        threads::narrow(&cx, &thread, &Audience::of(memo)).await;
    }
    if let Err(error) = next.run(&cx, input).await
        && !(error.is_outcome_unknown() && is_gone(&cx, &name).await)
    {
        return Err(error);
    }

    let mut output = remains(memo.unwrap_or_default());
    let mut survivors = Vec::new();
    for comment in thread {
        if !is_gone(&cx, &comment.name).await {
            survivors.push(comment.name);
        }
    }
    if !survivors.is_empty() {
        let notice = format!("Memos kept these comments and replies: {}.", some_of(&survivors));
        output.extra.insert(NOTICE_KEY.to_owned(), notice.into());
    }
    Ok(output)
}

/// What it takes to make a memo again after a mistake, apart from its files and comments.
fn remains(mut memo: Memo) -> MemoDeleteMemoOutput {
    let mut output = MemoDeleteMemoOutput { ok: true, content: memo.content, ..Default::default() };
    memo.relations.retain(|link| link.r#type != Some(RelationType::Comment));
    let Memo { create_time, visibility, pinned, space, location, relations, .. } = memo;
    let rest =
        Memo { create_time, visibility, pinned, space, location, relations, ..Default::default() };
    if let Ok(serde_json::Value::Object(fields)) = serde_json::to_value(rest) {
        output.extra.extend(fields);
    }
    output
}

async fn is_gone(cx: &Context, name: &str) -> bool {
    read_memo(cx, name).await.is_err_and(|error| error.status() == Some(StatusCode::NOT_FOUND))
}

async fn lost_with(cx: &Context, memo: &Memo, thread: &[Memo]) -> Result<Vec<String>, Error> {
    let files: Vec<String> = memo.attachments.iter().map(attachments::label).collect();
    let archived = versions::archived_comments(cx, id_of(&memo.name)).await?;
    // Some versions leave archived comments out of the listing, but keep their links.
    let linked = memo.relations.iter().filter(|link| link.r#type == Some(RelationType::Comment));
    let linked = linked.filter_map(|link| Some(link.memo.as_ref()?.name.clone()));
    let mut comments: Vec<String> =
        thread.iter().chain(&archived).map(|comment| comment.name.clone()).chain(linked).collect();
    comments.sort();
    comments.dedup();
    let losses = [("its files", files), ("its comments", comments)];
    let losses = losses.into_iter().filter(|(_, names)| !names.is_empty());
    Ok(losses.map(|(what, names)| format!("{what} ({})", some_of(&names))).collect())
}
