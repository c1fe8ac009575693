//! The listings other than memos. Each is read whole, since Memos can only page them by offset.

use std::{collections::HashSet, future::Future};

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Extra, Next, Operation, Tools};
use serde::Serialize;

use super::{
    MAX_PAGE_SIZE,
    comments::drop_parent_link,
    names::id_of,
    paging::{Cursor, Order, advance, cut, page_size},
    read_memo,
};
use crate::api::{self, *};

/// Wraps a listing that has no time to go by. Its token names the first item not returned, and
/// if that item is gone the listing starts again: it may repeat, and never skips.
macro_rules! resume_by_name {
    ($tools:ident, $input:ty, $items:ident, $key:expr $(, $page_size:ident)?) => {
        $tools.wrap(move |cx: Context, input: $input, next: Next<$input>| async move {
            let asked: Option<i32> = None$(.or(input.$page_size))?;
            let size = asked.map_or(usize::MAX, |_| page_size(asked));
            let mut items = every(|page_token| {
                let mut input = input.clone();
                input.page_token = page_token;
                $(input.$page_size = None;)?
                async { next.run(&cx, input).await.map(|page| (page.$items, page.next_page_token)) }
            })
            .await?;
            let resume = items.iter().map($key).position(|key| Some(key) == input.page_token);
            items.drain(..resume.unwrap_or(0));
            let mut page = <$input as Operation>::Output::default();
            (page.next_page_token, page.extra) = cut(&cx, &mut items, size, &[], $key);
            page.$items = items;
            Ok(page)
        })
    };
}

pub(super) fn add(tools: &mut Tools) {
    resume_by_name!(tools, MemoListMemoAttachmentsInput, attachments, |file: &Attachment| file
        .name
        .clone());
    resume_by_name!(tools, MemoListMemoReactionsInput, reactions, |one: &Reaction| one
        .name
        .clone());
    resume_by_name!(tools, MemoListMemoRelationsInput, relations, both_ends);
    resume_by_name!(tools, SpaceListSpacesInput, spaces, |one: &Space| one.name.clone(), page_size);
    let member = |member: &SpaceMember| member.name.clone();
    resume_by_name!(tools, SpaceListSpaceMembersInput, space_members, member, page_size);
    let invitation = |invitation: &SpaceInvitation| invitation.name.clone();
    resume_by_name!(
        tools,
        SpaceListSpaceInvitationsInput,
        space_invitations,
        invitation,
        page_size
    );
    resume_by_name!(
        tools,
        SpaceListUserSpaceInvitationsInput,
        space_invitations,
        invitation,
        page_size
    );
    tools.wrap(comments).wrap(attachments).wrap(relations);
}

fn both_ends(relation: &MemoRelation) -> String {
    let ends = relation.memo.iter().chain(&relation.related_memo);
    let kind = relation.r#type.as_ref().map(RelationType::as_str);
    ends.map(|end| id_of(&end.name)).chain(kind).collect::<Vec<_>>().join(".")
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
    let input = MemoListMemoAttachmentsInput { memo: memo.to_owned(), page_token: None };
    Ok(api::memo_list_memo_attachments(cx, input).await?.attachments)
}

/// Every relation from and to a memo.
pub async fn all_relations(cx: &Context, memo: &str) -> Result<Vec<MemoRelation>, Error> {
    let input = MemoListMemoRelationsInput { memo: memo.to_owned(), page_token: None };
    Ok(api::memo_list_memo_relations(cx, input).await?.relations)
}

/// Every reaction to a memo, oldest first.
pub async fn all_reactions(cx: &Context, memo: &str) -> Result<Vec<Reaction>, Error> {
    let input = MemoListMemoReactionsInput { memo: memo.to_owned(), page_token: None };
    Ok(api::memo_list_memo_reactions(cx, input).await?.reactions)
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
    cut(cx, items, page_size(size), &[], |item| place(item).to_string())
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
    let all = all.await;
    check_memo_is_real(&cx, &input.memo, all.as_ref().map(Vec::len)).await?;
    let mut memos = all?;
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

async fn relations(
    cx: Context,
    input: MemoListMemoRelationsInput,
    next: Next<MemoListMemoRelationsInput>,
) -> Result<ListMemoRelationsResponse, Error> {
    let memo = input.memo.clone();
    let page = next.run(&cx, input).await;
    check_memo_is_real(&cx, &memo, page.as_ref().map(|page| page.relations.len())).await?;
    page
}

/// For a memo that is missing or hidden, some versions fail with 500 and others list nothing.
async fn check_memo_is_real(
    cx: &Context,
    memo: &str,
    listed: Result<usize, &Error>,
) -> Result<(), Error> {
    let is_in_doubt = match listed {
        Ok(count) => count == 0,
        Err(error) => error.status() == Some(StatusCode::INTERNAL_SERVER_ERROR),
    };
    if is_in_doubt {
        read_memo(cx, memo).await?;
    }
    Ok(())
}
