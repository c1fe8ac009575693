//! The listings: each reads a page and one item more, and cuts that to the budget.

use futures_util::TryFutureExt;
use http::StatusCode;
use memos_mcp_tools::{Context, Error, Extra, Operation};

use super::{
    Field,
    call::is_for_model,
    note_shown,
    reads::{is_not_public, with_token_checked},
    results::{add_notice, count_long_lists, cut, note_result},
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
    let selection = input.fields.as_deref().unwrap_or_default();
    let size = memos_worth_reading(&cx, input.page_size, selection);
    let rows = client::list_memos(&cx, &input, size + 1).await;
    let (memos, next_page_token, extra) =
        page_of_memos::<MemoListMemosInput>(&cx, rows, size, selection).await?;
    Ok(ListMemosResponse { memos, next_page_token, extra })
}

pub(super) async fn comments(
    cx: Context,
    input: MemoListMemoCommentsInput,
) -> Result<ListMemoCommentsResponse, Error> {
    let size = memos_worth_reading(&cx, input.page_size, &[]);
    let rows = client::list_comments(&cx, &input.memo, input.page_token.as_deref(), size + 1).await;
    let rows = with_memo_checked(&cx, &input.memo, rows).await;
    let (memos, next_page_token, extra) =
        page_of_memos::<MemoListMemoCommentsInput>(&cx, rows, size, &[]).await?;
    Ok(ListMemoCommentsResponse { memos, next_page_token, extra, ..Default::default() })
}

fn memos_worth_reading(cx: &Context, asked: Option<i32>, selection: &[String]) -> usize {
    match cx.max_result_bytes() {
        Some(budget) if selection.is_empty() => {
            client::page_size(asked).min(budget / MIN_MEMO_BYTES + 2)
        }
        _ => client::page_size(asked),
    }
}

async fn page_of_memos<I: Operation>(
    cx: &Context,
    rows: Result<Rows<Memo>, Error>,
    size: usize,
    selection: &[String],
) -> Result<(Vec<Memo>, String, Extra), Error> {
    let mut rows =
        with_token_checked(cx, rows, |rows| rows.items.iter().any(is_not_public)).await?;
    rows.items.iter_mut().for_each(|memo| count_long_lists(cx, memo));
    let (memos, token, mut extra) = cut(cx, rows, size, selection);
    if is_for_model::<I>(cx) {
        memos.iter().for_each(|memo| note_result(cx, memo, selection));
    }
    let selects = |list: &str| selection.iter().any(|path| path.starts_with(list));
    let lacks_selected_list = |memo: &Memo| {
        (memo.attachment_count > 0 && selects("attachments"))
            || (memo.relation_count > 0 && selects("relations"))
            || (memo.reaction_count > 0 && selects("reactions"))
    };
    if memos.iter().any(lacks_selected_list) {
        add_notice(&mut extra, "Long lists are left out; memo_get_memo gives their counts.");
    }
    Ok((memos, token, extra))
}

pub(super) async fn files(
    cx: Context,
    input: AttachmentListAttachmentsInput,
) -> Result<ListAttachmentsResponse, Error> {
    let size = client::page_size(input.page_size);
    let rows = client::list_files(&cx, &input, size + 1).await?;
    let (attachments, next_page_token, extra) = cut(&cx, rows, size, &[]);
    Ok(ListAttachmentsResponse { attachments, next_page_token, extra, ..Default::default() })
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
    let (attachments, next_page_token, extra) = cut(&cx, rows, usize::MAX, &[]);
    Ok(ListMemoAttachmentsResponse { attachments, next_page_token, extra })
}

pub(super) async fn relations(
    cx: Context,
    input: MemoListMemoRelationsInput,
) -> Result<ListMemoRelationsResponse, Error> {
    let page = |page_token| async {
        let input = MemoListMemoRelationsInput { page_token, ..input.clone() };
        client::send(&cx, &input).await.map(|page| (page.relations, page.next_page_token))
    };
    let rows = client::every(page)
        .and_then(|all| client::list_unordered(all, both_ends, input.page_token.as_deref()));
    let rows = with_memo_checked(&cx, &input.memo, rows.await).await;
    let rows = with_token_checked(&cx, rows, |_| false).await?;
    let (relations, next_page_token, extra) = cut(&cx, rows, usize::MAX, &[]);
    let is_whole =
        input.page_token.is_none_or(|token| token.is_empty()) && next_page_token.is_empty();
    if is_whole && is_for_model::<MemoListMemoRelationsInput>(&cx) {
        let name = client::memo_name(&input.memo)?;
        let shown = Memo { name, relations: relations.clone(), ..Default::default() };
        note_shown(&cx, &shown, &[Field::References]);
    }
    Ok(ListMemoRelationsResponse { relations, next_page_token, extra })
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
    let page = |page_token| async {
        let input = MemoListMemoReactionsInput { page_token, ..input.clone() };
        client::send(&cx, &input).await.map(|page| (page.reactions, page.next_page_token))
    };
    let token = input.page_token.as_deref();
    let rows = client::list_by_name(page, |one| one.name.clone(), token, usize::MAX).await;
    let rows = with_token_checked(&cx, rows, |_| false).await?;
    let (reactions, next_page_token, extra) = cut(&cx, rows, usize::MAX, &[]);
    Ok(ListMemoReactionsResponse { reactions, next_page_token, extra, ..Default::default() })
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
