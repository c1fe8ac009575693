//! Paging memos so that changing the ones already returned skips none of the rest.

mod cursor;
mod order;

use std::collections::HashSet;

use jiff::fmt::temporal::Pieces;
use memos_mcp_tools::{CUT_NOTICE, Context, Error, Extra, NOTICE_KEY, Next, Tools};
use serde::Serialize;

pub(super) use self::{cursor::Cursor, order::Order};
use crate::{
    api::*,
    versions::{self, Dialect},
};

/// The most that Memos returns at once.
pub const MAX_PAGE_SIZE: i32 = 1000;
const DEFAULT_PAGE_SIZE: usize = 50;
/// Asked for beyond a page, since memos of the token's second that were returned come again.
const SPARE_ROWS: usize = 10;
/// No memo's JSON is shorter, so a budget says how many are worth asking for.
const MIN_MEMO_BYTES: usize = 140;

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(|cx: Context, input: MemoListMemosInput, next: Next<_>| async move {
        versions::with_dialect(&cx, |dialect| list(&cx, &input, &next, dialect)).await
    });
}

/// The seconds since 1970 of an RFC 3339 time.
pub fn seconds(time: &str) -> i64 {
    // A `Timestamp` ends a day before the year 9999 does, which people use for "never".
    let read = || {
        let pieces = Pieces::parse(time).ok()?;
        let civil = pieces.date().to_datetime(pieces.time()?);
        let since = civil.duration_since(jiff::civil::date(1970, 1, 1).into()).as_secs();
        Some(since - i64::from(pieces.to_numeric_offset()?.seconds()))
    };
    read().unwrap_or_default()
}

/// The page token that resumes a listing of memos at this one.
pub fn token_at(dialect: Dialect, order_by: Option<&str>, memo: &Memo) -> Result<String, Error> {
    Ok(Order::parse(order_by, dialect)?.place(memo).to_string())
}

/// The page size asked for, within what Memos allows, or the same default on every version.
pub fn page_size(asked: Option<i32>) -> usize {
    let asked = asked.and_then(|asked| usize::try_from(asked.min(MAX_PAGE_SIZE)).ok());
    asked.filter(|size| *size > 0).unwrap_or(DEFAULT_PAGE_SIZE)
}

/// Cuts `items` to a page that fits the budget. Returns the token for the rest, and the notice
/// if the budget is what cut it.
pub(super) fn cut<T: Serialize>(
    cx: &Context,
    items: &mut Vec<T>,
    size: usize,
    fields: &[String],
    token_at: impl Fn(&T) -> String,
) -> (String, Extra) {
    let page = &items[..size.min(items.len())];
    let kept = cx.fit(page, fields);
    let mut extra = Extra::default();
    if kept < page.len() {
        extra.insert(NOTICE_KEY.to_owned(), CUT_NOTICE.into());
    }
    let token = items.get(kept).map(token_at).unwrap_or_default();
    items.truncate(kept);
    (token, extra)
}

async fn list(
    cx: &Context,
    input: &MemoListMemosInput,
    next: &Next<MemoListMemosInput>,
    dialect: Dialect,
) -> Result<ListMemosResponse, Error> {
    let order = Order::parse(input.order_by.as_deref(), dialect)?;
    let cursor = Cursor::parse(input.page_token.as_deref(), order)?;
    let fields = input.fields.as_deref().unwrap_or_default();
    let mut size = page_size(input.page_size);
    if let Some(budget) = cx.max_result_bytes().filter(|_| fields.is_empty()) {
        size = size.min(budget / MIN_MEMO_BYTES + 2);
    }
    let walk = Walk { cx, input, next, dialect, order };
    let (mut memos, past) = walk.read(cursor.as_ref(), size).await?;
    let (mut next_page_token, extra) =
        cut(cx, &mut memos, size, fields, |memo| order.place(memo).to_string());
    if let Some(past) = past.filter(|_| next_page_token.is_empty()) {
        next_page_token = past.to_string();
    }
    Ok(ListMemosResponse { memos, next_page_token, extra })
}

struct Walk<'a> {
    cx: &'a Context,
    input: &'a MemoListMemosInput,
    next: &'a Next<MemoListMemosInput>,
    dialect: Dialect,
    order: Order,
}

impl Walk<'_> {
    /// A page from the cursor on. If more follow, also the next memo or the place past the page.
    async fn read(
        &self,
        cursor: Option<&Cursor>,
        size: usize,
    ) -> Result<(Vec<Memo>, Option<Cursor>), Error> {
        let count = size + 1;
        let (mut memos, mut has_more) = self.read_once(cursor, count).await?;
        // The largest page may have had no room for them all.
        while has_more
            && memos.len() < count
            && let Some(last) = memos.last().map(|memo| self.order.place(memo))
        {
            // Asking for the next memo alone would cost Memos a quarter as much as this page.
            if let [.., before, _] = &memos[..]
                && memos.len() == size
                && let Some(past) = last.clone().past(&self.order.place(before))
            {
                return Ok((memos, Some(past)));
            }
            let more;
            (more, has_more) = self.read_once(Some(&last), count - memos.len() + 1).await?;
            let known: HashSet<String> = memos.iter().map(|memo| memo.name.clone()).collect();
            memos.extend(more.into_iter().filter(|memo| !known.contains(&memo.name)));
            if memos.len() == known.len() && has_more {
                return Err(Error::other("The memos changed while they were listed. Try again."));
            }
        }
        Ok((memos, None))
    }

    /// Memos from the cursor on, and whether there are more.
    async fn read_once(
        &self,
        cursor: Option<&Cursor>,
        count: usize,
    ) -> Result<(Vec<Memo>, bool), Error> {
        let asked = count + if cursor.is_some() { SPARE_ROWS } else { 0 };
        let mut request = MemoListMemosInput {
            page_size: Some(
                i32::try_from(asked).map_or(MAX_PAGE_SIZE, |size| size.min(MAX_PAGE_SIZE)),
            ),
            page_token: None,
            order_by: self.order.to_argument(),
            ..self.input.clone()
        };
        if let Some(cursor) = cursor {
            request.filter = Some(versions::all_of(&self.bound(cursor), request.filter.as_deref()));
        }
        let mut memos = Vec::new();
        loop {
            let page = self.next.run(self.cx, request.clone()).await?;
            memos.extend(page.memos);
            let has_more = !page.next_page_token.is_empty();
            let places = memos.iter().map(|memo| self.order.place(memo));
            let start = match cursor {
                None => Some(0),
                Some(cursor) if has_more => cursor.resume_at(places),
                Some(cursor) => Some(cursor.resume_in_whole(places)),
            };
            let is_largest = request.page_size == Some(MAX_PAGE_SIZE);
            // `read` fetches what the largest page has no room for, more cheaply than a next page.
            let enough = if is_largest { 2 } else { count };
            match start {
                Some(start) if !has_more || memos.len() - start >= enough => {
                    memos.drain(..start);
                    return Ok((memos, has_more));
                }
                _ if is_largest => {
                    request.page_token = Some(advance(request.page_token, page.next_page_token)?);
                }
                // Many memos share the cursor's second. Memos' tokens fix the page size, so
                // starting again with the largest takes fewer requests than following them.
                _ => (request.page_size, memos) = (Some(MAX_PAGE_SIZE), Vec::new()),
            }
        }
    }

    /// The filter for all that is not before the cursor's second.
    fn bound(&self, cursor: &Cursor) -> String {
        let field = if self.order.by_update { "updated_ts" } else { "created_ts" };
        let onwards = if self.order.ascending { ">=" } else { "<=" };
        let time = format!("{field} {onwards} {}", self.dialect.time(cursor.seconds));
        match (self.order.pinned_first, cursor.is_ahead) {
            (false, _) => time,
            (true, true) => format!("(!pinned || {time})"),
            (true, false) => format!("!pinned && {time}"),
        }
    }
}

/// Memos' next token, unless following it would never end.
pub(super) fn advance(previous: Option<String>, next: String) -> Result<String, Error> {
    if previous.as_ref() == Some(&next) {
        return Err(Error::other(
            "Memos gave the same page again, so the listing cannot be finished.",
        ));
    }
    Ok(next)
}
