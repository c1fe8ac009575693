//! The listings other than memos. Each is read whole, since Memos can only page them by offset.

use std::{collections::HashSet, future::Future};

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Extra, Next, Tools};
use serde::Serialize;

use super::{
    MAX_PAGE_SIZE,
    comments::drop_parent_link,
    paging::{Cursor, Order, advance, cut, page_size},
    read_memo,
};
use crate::api::{self, *};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(comments).wrap(attachments).wrap(relations);
}

/// Every comment on a memo, newest first.
pub async fn all_comments(cx: &Context, memo: &str) -> Result<Vec<Memo>, Error> {
    every(|page_token| async move {
        let page_size = Some(MAX_PAGE_SIZE);
        let input = MemoListMemoCommentsInput { memo: memo.to_owned(), page_size, page_token };
        api::memo_list_memo_comments(cx, input).await.map(|page| (page.memos, page.next_page_token))
    })
    .await
}

/// Every file of a memo, in display order.
pub async fn all_attachments(cx: &Context, memo: &str) -> Result<Vec<Attachment>, Error> {
    every(|page_token| async move {
        let input = MemoListMemoAttachmentsInput { memo: memo.to_owned(), page_token };
        let page = api::memo_list_memo_attachments(cx, input).await?;
        Ok((page.attachments, page.next_page_token))
    })
    .await
}

/// Every relation from and to a memo.
pub async fn all_relations(cx: &Context, memo: &str) -> Result<Vec<MemoRelation>, Error> {
    let input = MemoListMemoRelationsInput { memo: memo.to_owned(), page_token: None };
    Ok(api::memo_list_memo_relations(cx, input).await?.relations)
}

/// Every reaction to a memo, oldest first.
pub async fn all_reactions(cx: &Context, memo: &str) -> Result<Vec<Reaction>, Error> {
    every(|page_token| async move {
        let input = MemoListMemoReactionsInput { memo: memo.to_owned(), page_token };
        let page = api::memo_list_memo_reactions(cx, input).await?;
        Ok((page.reactions, page.next_page_token))
    })
    .await
}

/// The items of all pages, given a function from a token to a page and the next token.
pub async fn every<T, F: Future<Output = Result<(Vec<T>, String), Error>>>(
    page: impl Fn(Option<String>) -> F,
) -> Result<Vec<T>, Error> {
    let mut all = Vec::new();
    let mut token = None;
    loop {
        let (items, next) = page(token.clone()).await?;
        all.extend(items);
        if next.is_empty() {
            return Ok(all);
        }
        token = Some(advance(token, next)?);
    }
}

/// Cuts a whole listing down to the page that starts at the cursor, newest first.
fn keep_page<T: Serialize>(
    cx: &Context,
    items: &mut Vec<T>,
    cursor: Option<Cursor>,
    size: Option<i32>,
    name_and_time: impl Fn(&T) -> (&str, &str),
) -> (String, Extra) {
    let place = |item: &T| {
        let (name, time) = name_and_time(item);
        Cursor::new(Order::default(), name, time, false)
    };
    // A write between two of Memos' pages can repeat an item.
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(name_and_time(item).0.to_owned()));
    items.sort_by_cached_key(|item| place(item).rank());
    let start = cursor.map_or(0, |cursor| cursor.resume_in_whole(items.iter().map(place)));
    items.drain(..start);
    cut(cx, items, page_size(size), &[], place)
}

async fn comments(
    cx: Context,
    input: MemoListMemoCommentsInput,
    next: Next<MemoListMemoCommentsInput>,
) -> Result<ListMemoCommentsResponse, Error> {
    let cursor = Cursor::parse(input.page_token.as_deref(), Order::default())?;
    let all = every(|page_token| async {
        let page_size = Some(MAX_PAGE_SIZE);
        let input = MemoListMemoCommentsInput { page_token, page_size, ..input.clone() };
        next.run(&cx, input).await.map(|page| (page.memos, page.next_page_token))
    });
    let mut memos = of_a_real_memo(&cx, &input.memo, all.await).await?;
    memos.iter_mut().for_each(drop_parent_link);
    let (next_page_token, extra) =
        keep_page(&cx, &mut memos, cursor, input.page_size, |memo| (&memo.name, &memo.create_time));
    Ok(ListMemoCommentsResponse { memos, next_page_token, extra, ..Default::default() })
}

async fn attachments(
    cx: Context,
    input: AttachmentListAttachmentsInput,
    next: Next<AttachmentListAttachmentsInput>,
) -> Result<ListAttachmentsResponse, Error> {
    let cursor = Cursor::parse(input.page_token.as_deref(), Order::default())?;
    let all = every(|page_token| async {
        let page_size = Some(MAX_PAGE_SIZE);
        let input = AttachmentListAttachmentsInput { page_token, page_size, ..input.clone() };
        next.run(&cx, input).await.map(|page| (page.attachments, page.next_page_token))
    });
    let mut attachments = all.await?;
    // Memos' own order changes whenever a file is linked, and breaks no ties.
    attachments.sort_by(|a, b| a.name.cmp(&b.name));
    let (next_page_token, extra) =
        keep_page(&cx, &mut attachments, cursor, input.page_size, |file| {
            (&file.name, &file.create_time)
        });
    Ok(ListAttachmentsResponse { attachments, next_page_token, extra, ..Default::default() })
}

/// Newer versions page relations, and setting one page of them would drop the rest.
async fn relations(
    cx: Context,
    input: MemoListMemoRelationsInput,
    next: Next<MemoListMemoRelationsInput>,
) -> Result<ListMemoRelationsResponse, Error> {
    let all = every(|page_token| async {
        let input = MemoListMemoRelationsInput { page_token, ..input.clone() };
        next.run(&cx, input).await.map(|page| (page.relations, page.next_page_token))
    });
    let relations = of_a_real_memo(&cx, &input.memo, all.await).await?;
    Ok(ListMemoRelationsResponse { relations, ..Default::default() })
}

/// For a memo that is missing or hidden, some versions fail with 500 and others list nothing.
async fn of_a_real_memo<T>(
    cx: &Context,
    memo: &str,
    listing: Result<Vec<T>, Error>,
) -> Result<Vec<T>, Error> {
    let is_in_doubt = match &listing {
        Ok(items) => items.is_empty(),
        Err(error) => error.status() == Some(StatusCode::INTERNAL_SERVER_ERROR),
    };
    if is_in_doubt {
        read_memo(cx, memo).await?;
    }
    listing
}
