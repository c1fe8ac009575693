//! Listings whose page token names the next item.
//!
//! Memos' own tokens are offsets, so removing an item that was returned makes them skip another.

mod cursor;
mod memos;
mod offsets;
mod order;
mod speed;

use jiff::fmt::temporal::Pieces;
use memos_mcp_tools::Error;

pub(super) use self::{cursor::Cursor, offsets::list_by_offset, order::Order, speed::ListingSpeed};
pub use self::{
    memos::list_memos,
    offsets::{at_least, every, list_by_name, list_unordered},
};

/// The most that one call returns.
pub const MAX_PAGE_SIZE: i32 = 1000;
const DEFAULT_PAGE_SIZE: usize = 50;

/// A run of a listing's items, which can be resumed at any of them.
pub struct Rows<T> {
    pub items: Vec<T>,
    /// The token for a listing that starts at this item.
    pub token_at: Box<dyn Fn(&T) -> String + Send + Sync>,
    /// The token for what follows, if the items stop one short of those that were asked for.
    pub token_after: Option<String>,
}

impl<T> Rows<T> {
    pub(super) fn new(
        items: Vec<T>,
        token_at: impl Fn(&T) -> String + Send + Sync + 'static,
    ) -> Self {
        Self { items, token_at: Box::new(token_at), token_after: None }
    }
}

/// The page size asked for, within the limit, or the same default on every version.
pub fn page_size(asked: Option<i32>) -> usize {
    let asked = asked.and_then(|asked| usize::try_from(asked.min(MAX_PAGE_SIZE)).ok());
    asked.filter(|size| *size > 0).unwrap_or(DEFAULT_PAGE_SIZE)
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

/// Memos' next token, unless following it would never end.
pub(super) fn advance(previous: Option<String>, next: String) -> Result<String, Error> {
    if previous.as_ref() == Some(&next) {
        return Err(Error::other(
            "Memos gave the same page again, so the listing cannot be finished.",
        ));
    }
    Ok(next)
}
