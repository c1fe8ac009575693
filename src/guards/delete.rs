//! Deleting a memo, which takes more than the memo.

use std::collections::HashMap;

use memos_mcp_tools::{Context, Error};

use super::{
    Audience, Step,
    attachments::{self, is_gone, may_have_worked},
    claim::{Claim, claim},
    gate, record, refuse_if_stale,
    results::{self, add_notice},
    threads,
};
use crate::{
    api::*,
    client::{self, CommentVisibility, Thread, memo_name, some_of},
};

/// Enough to tell whether a memo has comments, and to name some replies too.
const REQUESTS_FOR_A_REFUSAL: usize = 2;
const A_COPY_IS_KEPT: &str =
    "The history keeps a copy until it expires, or the person runs `memos-mcp history --erase`.";

pub(super) async fn delete(
    cx: Context,
    mut input: MemoDeleteMemoInput,
) -> Result<MemoDeleteMemoOutput, Error> {
    let name = memo_name(&input.memo)?;
    let is_forced = input.force.take() == Some(true);
    let Claim { cx, memo, is_fresh } = claim(&cx, &name).await?;
    let Some(memo) = memo else {
        if !is_forced {
            return Err(refusal(&name, "any files and comments, which you cannot read,"));
        }
        let passed = record::check_unreadable(&cx, &name, &"delete it")?;
        let deleted = record::write(&cx, passed, Vec::new(), client::send(&cx, &input)).await?;
        return Ok(MemoDeleteMemoOutput { ok: true, ..deleted });
    };
    let max_requests = if is_forced { usize::MAX } else { REQUESTS_FOR_A_REFUSAL };
    let thread = client::thread(&cx, &memo, max_requests).await?;
    if !is_forced {
        check_nothing_else_is_lost(&memo, &thread)?;
        if !is_fresh {
            refuse_if_stale(&cx, &memo, &Memo { content: String::new(), ..memo.clone() })?;
        }
    }
    let passed = gate::check_delete(&cx, Some(&memo), "the memo ").await?;
    let survivors = narrow_survivors(&cx, &memo, &thread.comments).await?;

    let me = client::me(&cx).await?;
    let links =
        if record::is_recording(&cx) { client::live_links(&cx, &name).await?.len() } else { 0 };
    let mut steps = Step::delete(&memo, links, &me.name);
    steps.extend(thread.comments.iter().flat_map(|comment| Step::delete(comment, 0, &me.name)));
    let saves_files =
        record::is_recording(&cx) && steps.iter().any(|it| matches!(it, Step::File { .. }));
    let send = async {
        if saves_files {
            check_unchanged(&cx, &memo).await?;
        }
        client::send(&cx, &input).await
    };
    match record::write(&cx, passed, steps, send).await {
        Err(error) if !may_have_worked(&error) => return Err(error),
        Err(error) if !is_gone(client::memo(&cx, &name).await) => {
            let text = serde_json::Value::from(memo.content);
            return Err(error.advise(format!("In case it is gone, its text was: {text}")));
        }
        _ => {}
    }
    Ok(remains(&cx, memo, &survivors))
}

fn refusal(name: &str, losses: &str) -> Error {
    Error::refused(format!(
        "Not deleted: {name} would take {losses} with it. To keep them, archive it (state \
         ARCHIVED). To delete it all the same, pass force: true."
    ))
}

fn check_nothing_else_is_lost(memo: &Memo, thread: &Thread) -> Result<(), Error> {
    let comments = thread.comments.iter().map(|comment| &comment.name).chain(&thread.unread);
    let losses = [
        ("its files", memo.attachments.iter().map(attachments::label).collect::<Vec<_>>()),
        ("its comments", comments.cloned().collect()),
        ("the references to it from other memos", client::incoming_references(memo)),
    ];
    let losses = losses.into_iter().filter(|(_, names)| !names.is_empty());
    let losses: Vec<String> =
        losses.map(|(what, names)| format!("{what} ({})", some_of(&names))).collect();
    if losses.is_empty() { Ok(()) } else { Err(refusal(&memo.name, &losses.join(" and "))) }
}

/// What outlives the memo becomes a memo of its own, in the feed of all who can read it. So it is
/// narrowed first. Returns the names of what will outlive it.
async fn narrow_survivors(
    cx: &Context,
    memo: &Memo,
    thread: &[Memo],
) -> Result<Vec<String>, Error> {
    let release = client::release(cx).await?;
    let mut levels: HashMap<&str, usize> = HashMap::new();
    for comment in thread {
        let level = levels.get(&*comment.parent).map_or(1, |level| level + 1);
        levels.insert(&comment.name, level);
    }
    let survives =
        |comment: &Memo| levels.get(&*comment.name) > Some(&release.comment_levels_deleted());
    let survivors: Vec<&Memo> = thread.iter().filter(|comment| survives(comment)).collect();
    if survivors.is_empty() {
        return Ok(Vec::new());
    }
    let audience = Audience::of(memo);
    let mut relevant = thread.to_vec();
    relevant.retain(|comment| survives(comment) || comment.comment_count > 0);
    let not_deleted = |error: Error| error.advise(format!("{} was not deleted.", memo.name));
    threads::narrow(cx, &relevant, &audience).await.map_err(not_deleted)?;
    if release.comment_visibility() == CommentVisibility::HandedDown {
        // Such a reply has a stored visibility that nothing shows until its parent is gone.
        for reply in survivors.iter().filter(|reply| Audience::of(reply).is_within(&audience)) {
            if reply.visibility != Some(Visibility::Public) {
                threads::set_audience(cx, reply, &Audience::of(reply))
                    .await
                    .map_err(not_deleted)?;
            }
        }
    }
    Ok(survivors.into_iter().map(|survivor| survivor.name.clone()).collect())
}

/// Saving files takes time, in which the memo may have gained something that is not saved.
async fn check_unchanged(cx: &Context, saved: &Memo) -> Result<(), Error> {
    let now = client::memo(cx, &saved.name).await?;
    let facts =
        |memo: &Memo| (memo.content.clone(), memo.attachments.clone(), memo.relations.len());
    if facts(&now) == facts(saved) {
        return Ok(());
    }
    Err(Error::refused(format!(
        "Not deleted: {} changed during this call. Read it again.",
        now.name
    )))
}

/// What it takes to make a memo again after a mistake, apart from its files and comments.
fn remains(cx: &Context, mut memo: Memo, survivors: &[String]) -> MemoDeleteMemoOutput {
    memo.relations.retain(|link| link.r#type != Some(RelationType::Comment));
    let Memo { content, create_time, visibility, pinned, space, location, relations, .. } = memo;
    let mut rest =
        Memo { create_time, visibility, pinned, space, location, relations, ..Default::default() };
    results::count_long_lists(cx, &mut rest, &[]);
    let mut output = MemoDeleteMemoOutput { ok: true, content, ..Default::default() };
    if let Ok(serde_json::Value::Object(fields)) = serde_json::to_value(rest) {
        output.extra.extend(fields);
    }
    results::may_lose_texts(cx, None, "/content");
    if record::is_recording(cx) {
        add_notice(&mut output.extra, A_COPY_IS_KEPT);
    }
    if !survivors.is_empty() {
        let notice = format!("Memos kept these comments and replies: {}.", some_of(survivors));
        add_notice(&mut output.extra, &notice);
    }
    output
}
