//! Cutting a listing between items, for tools that shape their own results.
//!
//! The API's own token only names a page, so ours adds how many of its items were already shown.

use std::io;

use rmcp::model::JsonObject;
use serde::Serialize;
use serde_json::Value;

use crate::{pointer, result::selection};

/// The key under which a listing says that it was cut.
pub const NOTICE_KEY: &str = "notice";
/// What a listing says when it was cut and its token resumes it.
pub const CUT_NOTICE: &str = "Cut to fit the size limit. The page token resumes at the next item.";

/// Room for a listing's keys, its token and the notice.
const ENVELOPE_BYTES: usize = 320;
const TOKEN_MARK: &str = "~at";

/// The bytes of a value's compact JSON.
pub(crate) fn size(value: &(impl Serialize + ?Sized)) -> usize {
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}

struct Counter(usize);

impl io::Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// How many items fit, showing only `fields` if any are given. The first always does.
pub(crate) fn fit<T: Serialize>(items: &[T], fields: &[String], max_bytes: usize) -> usize {
    let shown_size = |item: &T| {
        if fields.is_empty() {
            return size(item);
        }
        let mut value = serde_json::to_value(item).unwrap_or_default();
        selection::keep(&mut value, fields);
        size(&value)
    };
    let mut used = ENVELOPE_BYTES;
    let fitting = items.iter().take_while(|item| {
        used += shown_size(item) + ",".len();
        used <= max_bytes
    });
    fitting.count().max(1).min(items.len())
}

/// The token that resumes the API's `page` after `shown` of its items.
pub(crate) fn token_at(shown: usize, page: &str) -> String {
    format!("{TOKEN_MARK}{shown}~{page}")
}

/// Turns such a token back into the API's own, and returns how many items were shown.
pub(crate) fn take_shown(arguments: &mut JsonObject, argument: &str) -> Option<usize> {
    let token = pointer::get(arguments, argument)?.as_str()?;
    let ours = token.strip_prefix(TOKEN_MARK).and_then(|rest| {
        let (shown, page) = rest.split_once('~')?;
        Some((shown.parse().ok()?, page))
    });
    let (shown, page) = ours.unwrap_or((0, token));
    match page.to_owned() {
        page if page.is_empty() => {
            pointer::remove(arguments, argument);
        }
        page => pointer::set(arguments, argument, page.into()),
    }
    (shown > 0).then_some(shown)
}

/// Where a cut listing is resumed.
pub(crate) struct Resumption<'a> {
    /// The field that gives the token.
    pub next: &'a str,
    /// The API's token for the page in hand.
    pub page: &'a str,
}

/// Leaves the items after the first `shown` that fit, and says so if that is not all of them.
pub(crate) fn cut_listing(
    listing: &mut Value,
    place: &str,
    shown: usize,
    resumption: Option<Resumption<'_>>,
    max_bytes: usize,
) {
    let Some(Value::Array(items)) = listing.pointer_mut(place) else { return };
    let mut items = items.split_off(shown.min(items.len()));
    let Value::Object(listing) = listing else { return };
    pointer::set(listing, place, Value::Array(Vec::new()));
    let beside = size(listing) - "[]".len();
    let page = resumption.as_ref().map_or("", |resumption| resumption.page);
    let kept = match size(&items) + beside <= max_bytes {
        true => items.len(),
        false => fit(&items, &[], max_bytes.saturating_sub(beside + page.len())),
    };
    let left_out = items.drain(kept..).count();
    pointer::set(listing, place, items.into());
    let notice = match resumption {
        _ if left_out == 0 => return,
        Some(Resumption { next, page }) => {
            pointer::set(listing, next, token_at(shown + kept, page).into());
            CUT_NOTICE.to_owned()
        }
        None => format!(
            "Cut to fit the size limit: the {left_out} items after these {kept} are left out, \
             and any token or link for a next page skips them. Ask for fewer at a time."
        ),
    };
    listing.insert(NOTICE_KEY.to_owned(), notice.into());
}
