//! Cutting a listing between items, and resuming it at the next one.
//!
//! The API's own token only names a page, so ours adds how many of its items were already shown.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Outcome, endpoint::Paging, selection};

/// The key under which a listing says that it was cut.
pub const NOTICE_KEY: &str = "notice";
/// What a listing says when it was cut and its token resumes it.
pub const CUT_NOTICE: &str = "Cut to fit the size limit. The page token resumes at the next item.";

/// Room for a listing's keys, its token and the notice.
const ENVELOPE_BYTES: usize = 320;
const TOKEN_MARK: &str = "~at";

pub(crate) fn fit<T: Serialize>(items: &[T], fields: &[String], max_bytes: usize) -> usize {
    let mut used = ENVELOPE_BYTES;
    let fitting = items.iter().take_while(|item| {
        used += size(item, fields) + ",".len();
        used <= max_bytes
    });
    fitting.count().max(1).min(items.len())
}

fn size(item: &impl Serialize, fields: &[String]) -> usize {
    if fields.is_empty() {
        return serde_json::to_vec(item).map_or(0, |json| json.len());
    }
    let mut value = serde_json::to_value(item).unwrap_or_default();
    selection::keep(&mut value, fields);
    value.to_string().len()
}

/// How much of a result the caller is to see.
#[derive(Default)]
pub(crate) struct View {
    paging: Option<Paging>,
    /// The API's token for the page being read.
    page: String,
    already_shown: usize,
    pub fields: Vec<String>,
}

impl View {
    /// Reads the caller's page token, and leaves the API's own in its place.
    pub fn take(paging: Option<Paging>, arguments: &mut Map<String, Value>) -> Self {
        let mut view = Self { paging, ..Self::default() };
        let Some((argument, _)) = paging.and_then(|paging| paging.tokens) else { return view };
        let Some(token) = arguments.get(argument).and_then(Value::as_str) else { return view };
        let ours = token.strip_prefix(TOKEN_MARK).and_then(|rest| {
            let (shown, page) = rest.split_once('~')?;
            Some((shown.parse().ok()?, page))
        });
        let (already_shown, page) = ours.unwrap_or((0, token));
        (view.already_shown, view.page) = (already_shown, page.to_owned());
        if view.page.is_empty() {
            arguments.remove(argument);
        } else {
            arguments.insert(argument.to_owned(), view.page.clone().into());
        }
        view
    }

    pub fn apply(&self, outcome: Outcome, max_bytes: Option<usize>) -> Outcome {
        let Outcome::Json(text) = &outcome else { return outcome };
        let max_bytes = max_bytes.unwrap_or(usize::MAX);
        let is_listing = self.paging.is_some() || text.starts_with(r#"{"result":["#);
        let needs_cut = is_listing && (text.len() > max_bytes || self.already_shown > 0);
        if !needs_cut && self.fields.is_empty() {
            return outcome;
        }
        let Ok(mut result) = serde_json::from_str::<Value>(text) else { return outcome };
        let key = self.paging.map_or("result", |paging| paging.items);
        match result.get_mut(key).filter(|_| is_listing) {
            Some(items) => selection::keep(items, &self.fields),
            None if is_listing => {}
            None => selection::keep(&mut result, &self.fields),
        }
        if needs_cut && let Value::Object(listing) = &mut result {
            self.cut(listing, key, max_bytes);
        }
        Outcome::Json(result.to_string())
    }

    fn cut(&self, listing: &mut Map<String, Value>, key: &str, max_bytes: usize) {
        let beside: usize =
            listing.iter().filter(|(name, _)| *name != key).map(|field| size(&field, &[])).sum();
        let Some(Value::Array(items)) = listing.get_mut(key) else { return };
        items.drain(..self.already_shown.min(items.len()));
        if size(items, &[]) + beside + key.len() + r#"{"":}"#.len() <= max_bytes {
            return;
        }
        let kept = fit(items, &[], max_bytes.saturating_sub(beside + self.page.len()));
        let left_out = items.drain(kept..).count();
        let notice = match self.paging.and_then(|paging| paging.tokens) {
            _ if left_out == 0 => return,
            Some((_, next)) => {
                let token = format!("{TOKEN_MARK}{}~{}", self.already_shown + kept, self.page);
                listing.insert(next.to_owned(), token.into());
                CUT_NOTICE.to_owned()
            }
            None => format!(
                "Cut to fit the size limit: the {left_out} items after these {kept} are left out, \
                 and any token or link for a next page skips them. Ask for fewer at a time."
            ),
        };
        listing.insert(NOTICE_KEY.to_owned(), notice.into());
    }
}
