//! Typed wrappers for what a version lacks, cuts short or would drop in silence.

use memos_mcp_tools::{Context, Error, Next, Nullable, Tools};

use super::{
    Dialect, all_of, comments_are_memos, detector,
    message::{read_json, segment},
    quote, release, with_dialect,
};
use crate::{
    api::{self, *},
    guards,
};

/// Up to 0.30, reading one memo's files stops here without a word.
const SILENT_FILE_LIMIT: usize = 100;

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(list_memos).wrap(create_memo).wrap(update_memo).wrap(get_memo);
    tools.wrap(list_memo_attachments).wrap(list_attachments);
}

async fn list_memos(
    cx: Context,
    input: MemoListMemosInput,
    next: Next<MemoListMemosInput>,
) -> Result<ListMemosResponse, Error> {
    let page = next.run(&cx, input.clone()).await?;
    if page.memos.iter().all(|memo| memo.parent.is_empty()) {
        return Ok(page);
    }
    // Comments in a listing are the only sign of an upgrade to 26.11.2.
    detector(&cx)?.doubt();
    next.run(&cx, input).await
}

async fn create_memo(
    cx: Context,
    input: MemoCreateMemoInput,
    next: Next<MemoCreateMemoInput>,
) -> Result<Memo, Error> {
    let body = &input.body;
    if body.space.is_some() || body.visibility == Some(Visibility::Space) {
        require_spaces(&cx).await?;
    }
    next.run(&cx, input).await
}

async fn update_memo(
    cx: Context,
    mut input: MemoUpdateMemoInput,
    next: Next<MemoUpdateMemoInput>,
) -> Result<Memo, Error> {
    let body = &mut input.body;
    if body.space.value().is_some() || body.visibility == Some(Visibility::Space) {
        require_spaces(&cx).await?;
    } else if body.space == Nullable::Null && require_spaces(&cx).await.is_err() {
        // The memo is in no Space already, and this version would refuse the key.
        body.space = Nullable::Absent;
    }
    let memo = next.run(&cx, input).await?;
    // The change is made, so failing to complete its reply must not fail the call.
    Ok(with_all_files(&cx, memo.clone()).await.unwrap_or(memo))
}

async fn require_spaces(cx: &Context) -> Result<(), Error> {
    if release(cx).await?.has_spaces {
        return Ok(());
    }
    detector(cx)?.doubt();
    let release = release(cx).await?;
    if release.has_spaces { Ok(()) } else { Err(release.no_spaces()) }
}

async fn get_memo(
    cx: Context,
    input: MemoGetMemoInput,
    next: Next<MemoGetMemoInput>,
) -> Result<Memo, Error> {
    with_all_files(&cx, next.run(&cx, input).await?).await
}

/// A listing has all of a memo's files on every version, so a cut list is completed from one.
async fn with_all_files(cx: &Context, mut memo: Memo) -> Result<Memo, Error> {
    if memo.attachments.len() != SILENT_FILE_LIMIT {
        return Ok(memo);
    }
    let listed = if memo.parent.is_empty() {
        let (created, state) = (guards::seconds(&memo.create_time), &memo.state);
        let same_second = |dialect: Dialect| {
            guards::every(move |page_token| async move {
                let input = MemoListMemosInput {
                    filter: Some(format!("created_ts == {}", dialect.time(created))),
                    page_size: Some(guards::MAX_PAGE_SIZE),
                    page_token,
                    state: state.clone(),
                    ..Default::default()
                };
                api::memo_list_memos(cx, input).await.map(|page| (page.memos, page.next_page_token))
            })
        };
        with_dialect(cx, same_second).await?
    } else {
        guards::all_comments(cx, &memo.parent).await?
    };
    if let Some(listed) = listed.into_iter().find(|one| one.name == memo.name) {
        memo.attachments = listed.attachments;
    }
    Ok(memo)
}

async fn list_memo_attachments(
    cx: Context,
    input: MemoListMemoAttachmentsInput,
    next: Next<MemoListMemoAttachmentsInput>,
) -> Result<ListMemoAttachmentsResponse, Error> {
    let memo = input.memo.clone();
    let mut page = next.run(&cx, input).await?;
    if page.attachments.len() == SILENT_FILE_LIMIT && page.next_page_token.is_empty() {
        page.attachments = guards::read_memo(&cx, &memo).await?.attachments;
    }
    Ok(page)
}

/// From 26.11.2, the listing has everyone's files unless it is told otherwise.
async fn list_attachments(
    cx: Context,
    mut input: AttachmentListAttachmentsInput,
    next: Next<AttachmentListAttachmentsInput>,
) -> Result<ListAttachmentsResponse, Error> {
    if comments_are_memos(&cx).await? {
        let mine = format!("creator == {}", quote(&guards::me(&cx).await?.name));
        input.filter = Some(all_of(&mine, input.filter.as_deref()));
    }
    next.run(&cx, input).await
}

/// The archived comments on a memo that neither its relations nor its comments' listing show.
pub async fn archived_comments(cx: &Context, id: &str) -> Result<Vec<Memo>, Error> {
    if !comments_are_memos(cx).await? {
        return Ok(Vec::new());
    }
    let path = format!("/memos/{}/comments?state=ARCHIVED", segment(id));
    Ok(read_json::<ListMemoCommentsResponse>(cx, &path).await?.memos)
}
