//! The listings: each reads a page and one item more, and can be resumed at any item.

use futures_util::TryFutureExt;
use http::StatusCode;
use memos_mcp_tools::{Context, Error};

use super::{
    Call,
    reads::{is_not_public, with_token_checked},
    results::{count_long_lists, page},
};
use crate::{
    api::*,
    client::{self, Rows, id_of},
};

/// No memo's JSON is shorter, so a budget says how many are worth asking for.
const MIN_MEMO_BYTES: usize = 140;

pub(super) async fn memos(
    cx: Context,
    mut input: MemoListMemosInput,
) -> Result<ListMemosResponse, Error> {
    if let Some(filter) = &mut input.filter {
        let names_me = filter.contains("\"me\"") || filter.contains("'me'");
        let me = if names_me { Some(client::me(&cx).await?) } else { None };
        *filter = client::as_meant(filter, me.as_ref().map(|me| me.name.as_str()));
    }
    let size = memos_worth_reading(&cx, input.page_size);
    let rows = client::list_memos(&cx, &input, size + 1).await;
    let (memos, next_page_token) = page_of_memos(&cx, rows, size).await?;
    Ok(ListMemosResponse { memos, next_page_token, ..Default::default() })
}

pub(super) async fn comments(
    cx: Context,
    input: MemoListMemoCommentsInput,
) -> Result<ListMemoCommentsResponse, Error> {
    let size = memos_worth_reading(&cx, input.page_size);
    let rows = client::list_comments(&cx, &input.memo, input.page_token.as_deref(), size + 1).await;
    let rows = with_memo_checked(&cx, &input.memo, rows).await;
    let (memos, next_page_token) = page_of_memos(&cx, rows, size).await?;
    Ok(ListMemoCommentsResponse { memos, next_page_token, ..Default::default() })
}

fn memos_worth_reading(cx: &Context, asked: Option<i32>) -> usize {
    match cx.max_result_bytes() {
        Some(budget) if cx.named_fields().is_empty() => {
            client::page_size(asked).min(budget / MIN_MEMO_BYTES + 2)
        }
        _ => client::page_size(asked),
    }
}

async fn page_of_memos(
    cx: &Context,
    rows: Result<Rows<Memo>, Error>,
    size: usize,
) -> Result<(Vec<Memo>, String), Error> {
    let rows = with_token_checked(cx, rows, |rows| rows.items.iter().any(is_not_public)).await?;
    let (mut memos, token) = page(cx, "/memos", rows, size);
    let named = cx.named_fields();
    for memo in &mut memos {
        count_long_lists(cx, memo, &named);
        if named.iter().any(|path| path == "url") {
            memo.url = client::memo_url(cx, &memo.name).await;
        }
    }
    Ok((memos, token))
}

pub(super) async fn files(
    cx: Context,
    input: AttachmentListAttachmentsInput,
) -> Result<ListAttachmentsResponse, Error> {
    let size = client::page_size(input.page_size);
    let rows = client::list_files(&cx, &input, size + 1).await?;
    let (attachments, next_page_token) = page(&cx, "/attachments", rows, size);
    Ok(ListAttachmentsResponse { attachments, next_page_token, ..Default::default() })
}

pub(super) async fn files_of_memo(
    cx: Context,
    input: MemoListMemoAttachmentsInput,
) -> Result<ListMemoAttachmentsResponse, Error> {
    let rows = client::files_of(&cx, &input.memo).and_then(|files| {
        client::list_unordered(files, |file| file.name.clone(), input.page_token.as_deref())
    });
    let rows = rows.await;
    let rows = with_token_checked(&cx, rows, |_| false).await?;
    let (attachments, next_page_token) = page(&cx, "/attachments", rows, usize::MAX);
    Ok(ListMemoAttachmentsResponse { attachments, next_page_token, ..Default::default() })
}

pub(super) async fn relations(
    cx: Context,
    input: MemoListMemoRelationsInput,
) -> Result<ListMemoRelationsResponse, Error> {
    let read = |page_token| async {
        let input = MemoListMemoRelationsInput { page_token, ..input.clone() };
        client::send(&cx, &input).await.map(|page| (page.relations, page.next_page_token))
    };
    let rows = client::every(read)
        .and_then(|all| client::list_unordered(all, both_ends, input.page_token.as_deref()));
    let rows = with_memo_checked(&cx, &input.memo, rows.await).await;
    let rows = with_token_checked(&cx, rows, |_| false).await?;
    let (relations, next_page_token) = page(&cx, "/relations", rows, usize::MAX);
    if let Some(call) = Call::of(&cx).filter(|_| input.page_token.is_none_or(|it| it.is_empty())) {
        call.lists_relations_of.set(client::memo_name(&input.memo)?).ok();
    }
    Ok(ListMemoRelationsResponse { relations, next_page_token, ..Default::default() })
}

fn both_ends(relation: &MemoRelation) -> String {
    let ends = relation.memo.iter().chain(&relation.related_memo);
    let kind = relation.r#type.as_ref().map(RelationType::as_str);
    ends.map(|end| id_of(&end.name)).chain(kind).collect::<Vec<_>>().join(".")
}

pub(super) async fn reactions(
    cx: Context,
    input: MemoListMemoReactionsInput,
) -> Result<ListMemoReactionsResponse, Error> {
    let read = |page_token| async {
        let input = MemoListMemoReactionsInput { page_token, ..input.clone() };
        client::send(&cx, &input).await.map(|page| (page.reactions, page.next_page_token))
    };
    let token = input.page_token.as_deref();
    let rows = client::list_by_name(read, |one| one.name.clone(), token, usize::MAX).await;
    let rows = with_token_checked(&cx, rows, |_| false).await?;
    let (reactions, next_page_token) = page(&cx, "/reactions", rows, usize::MAX);
    Ok(ListMemoReactionsResponse { reactions, next_page_token, ..Default::default() })
}

/// For a memo that is missing or hidden, some versions fail with 500 and others list nothing.
async fn with_memo_checked<T>(
    cx: &Context,
    memo: &str,
    rows: Result<Rows<T>, Error>,
) -> Result<Rows<T>, Error> {
    let is_in_doubt = match &rows {
        Ok(rows) => rows.items.is_empty(),
        Err(error) => error.status() == Some(StatusCode::INTERNAL_SERVER_ERROR),
    };
    if is_in_doubt {
        client::memo(cx, memo).await?;
    }
    rows
}
