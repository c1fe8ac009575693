//! The listing of memos, which a filter on the time can start anywhere.

use std::collections::HashSet;

use memos_mcp_tools::{Context, Error};
use tokio::time::Instant;

use super::{
    Cursor, Order, Rows, advance,
    speed::{LARGE_PAGE, SMALL_PAGE},
};
use crate::{
    api::{ListMemosResponse, Memo, MemoListMemosInput},
    client::{
        Dialect,
        detect::{look_again, release, with_dialect},
        filter::{all_of, names_parent},
        hidden::is_filtered,
        memory,
        memos::count_comments,
        send,
    },
};

/// Asked for beyond what is needed, since memos of a cursor's second that were returned come again.
const SPARE_ROWS: usize = 10;
/// With small pages, a long run of hidden memos would take many requests.
const LEAST_IF_FILTERED: usize = 100;

/// At least `count` memos from the input's token on, if there are that many.
pub async fn list_memos(
    cx: &Context,
    input: &MemoListMemosInput,
    count: usize,
) -> Result<Rows<Memo>, Error> {
    with_dialect(cx, |dialect| read(cx, input, count, dialect)).await
}

async fn read(
    cx: &Context,
    input: &MemoListMemosInput,
    count: usize,
    dialect: Dialect,
) -> Result<Rows<Memo>, Error> {
    let order = Order::parse(input.order_by.as_deref(), dialect)?;
    let cursor = Cursor::parse(input.page_token.as_deref(), order)?;
    let least = if is_filtered(cx) { LEAST_IF_FILTERED } else { 0 };
    let (release, speed) = (release(cx).await?, &memory(cx)?.listing_speed);
    let request_from = |cursor: Option<&Cursor>, rows: usize| MemoListMemosInput {
        filter: match cursor {
            Some(cursor) => Some(all_of(&onwards(cursor, dialect), input.filter.as_deref())),
            None => input.filter.clone(),
        },
        order_by: order.to_argument(),
        page_size: rows.max(least).min(speed.page_size(&release)).try_into().ok(),
        page_token: None,
        ..input.clone()
    };
    let spare = if cursor.is_some() { SPARE_ROWS } else { 0 };
    let mut request = request_from(cursor.as_ref(), count.saturating_add(spare));
    let mut memos: Vec<Memo> = Vec::new();
    loop {
        let (sent, asked) = (Instant::now(), super::page_size(request.page_size));
        let page = page(cx, &request).await;
        speed.note(asked, page.as_ref().map_or(0, |page| page.memos.len()), sent.elapsed());
        let page = page?;
        let (known, has_more) = (memos.len(), !page.next_page_token.is_empty());
        add_new(&mut memos, page.memos);
        let cursors = memos.iter().map(|memo| order.cursor_at(memo));
        let start = cursor.as_ref().map_or(Some(0), |at| at.position(cursors.clone(), !has_more));
        let missing = start.map_or(usize::MAX, |start| count.saturating_sub(memos.len() - start));
        // One memo more than Memos' largest page would cost a request, only to name it in a token.
        let stops_short = has_more && missing == 1 && count == LARGE_PAGE + 1;
        if !has_more || missing == 0 || stops_short {
            let last = cursors.clone().next_back().filter(|_| stops_short);
            let token_after = last.map(|last| Cursor { is_after: true, ..last }.to_string());
            memos.drain(..start.unwrap_or(0));
            let rows = Rows::new(memos, move |memo| order.cursor_at(memo).to_string());
            return Ok(Rows { token_after, ..rows });
        }

        // Going on from the last memo skips nothing if others are removed meanwhile, but reads its
        // second again. Where many share that second, Memos' own token is cheaper.
        let last = cursors.clone().next_back().filter(|_| memos.len() > known);
        let is_tied =
            |other: &Cursor| last.as_ref().is_some_and(|last| last.rank() == other.rank());
        let tied = cursors.rev().take(SPARE_ROWS + 1).take_while(is_tied).count();
        if last.is_some() && tied <= SPARE_ROWS {
            request = request_from(last.as_ref(), missing.saturating_add(tied));
        } else if last.is_some() && request.page_size < SMALL_PAGE.try_into().ok() {
            // Memos' token keeps the size of its page, so a larger page has to start anew.
            request = request_from(last.as_ref(), SMALL_PAGE);
        } else {
            request.page_token = Some(advance(request.page_token, page.next_page_token)?);
        }
    }
}

fn add_new(memos: &mut Vec<Memo>, mut page: Vec<Memo>) {
    if !memos.is_empty() {
        let recent = memos.iter().rev().take(2 * SMALL_PAGE);
        let known: HashSet<&str> = recent.map(|memo| memo.name.as_str()).collect();
        page.retain(|memo| !known.contains(memo.name.as_str()));
    }
    memos.append(&mut page);
}

async fn page(cx: &Context, request: &MemoListMemosInput) -> Result<ListMemosResponse, Error> {
    let mut page = send(cx, request).await?;
    // Comments that were not asked for are the only sign of an upgrade to 26.11.2.
    if page.memos.iter().any(|memo| !memo.parent.is_empty())
        && !request.filter.as_deref().is_some_and(names_parent)
    {
        look_again(cx).await?;
        page = send(cx, request).await?;
    }
    page.memos.iter_mut().for_each(count_comments);
    Ok(page)
}

/// The filter for all that is not before the cursor's second.
fn onwards(cursor: &Cursor, dialect: Dialect) -> String {
    let Order { by_update, ascending, pinned_first } = cursor.order;
    let field = if by_update { "updated_ts" } else { "created_ts" };
    let comparison = if ascending { ">=" } else { "<=" };
    let time = format!("{field} {comparison} {}", dialect.time(cursor.seconds));
    match (pinned_first, cursor.is_pinned_first) {
        (false, _) => time,
        (true, true) => format!("(!pinned || {time})"),
        (true, false) => format!("!pinned && {time}"),
    }
}
