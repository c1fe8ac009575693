//! Working out from one page of a listing how to ask for the next.
//!
//! A short page is never taken for the last, since an API may cap the size that was asked for.

mod bookmark;
mod link;
pub(crate) mod token;

use std::hash::{DefaultHasher, Hash, Hasher};

use http::{HeaderMap, StatusCode};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

pub(crate) use self::{
    bookmark::{Bookmark, READ_FROM},
    link::undeclared,
};
use crate::{
    Error,
    endpoint::{By, Endpoint, Paging},
    pointer,
    schema::{Kind, Shapes},
};

const TOTAL_HEADERS: [&str; 2] = ["x-total-count", "x-total"];
const NO_WAY_ON: &str = "The API may have more items, but this tool knows no way to the next \
    page. Ask for more at once, or narrow the request.";
const REPEATED: &str = "The API gave the same items again, so it has no further page to give.";

/// What asks for one page, or for the rest of one.
#[derive(Clone, Default)]
pub(crate) struct Cursor {
    pub arguments: JsonObject,
    pub bookmark: Bookmark,
}

/// What a page says of the pages after it.
#[derive(Default)]
pub(crate) struct NextPage {
    pub next: Option<Cursor>,
    pub total: Option<u64>,
    /// Why the listing may go on although there is no `next`.
    pub problem: Option<&'static str>,
    /// The page was the one before it again, and has been emptied.
    pub was_repeat: bool,
}

/// One page, and the call that gave it.
pub(crate) struct Fetched<'a> {
    pub endpoint: &'a Endpoint,
    pub paging: Paging,
    pub input: &'a Shapes,
    pub cursor: &'a Cursor,
    pub headers: &'a HeaderMap,
}

impl Cursor {
    /// Names the first page if no page is named. Some APIs would otherwise give every item, and
    /// then some of them again as page 2.
    pub fn name_first_page(&mut self, endpoint: &Endpoint, input: &Shapes) {
        let Some(paging) = endpoint.paging else { return };
        let By::Page { argument, first: Some(first) } = paging.by else { return };
        let fetched = Fetched { endpoint, paging, input, cursor: self, headers: &HeaderMap::new() };
        if fetched.number(argument).is_none() {
            self.arguments = fetched.with(argument, &first.to_string()).arguments;
        }
    }

    /// Whether an error only says that the page before this one was the last.
    pub fn is_past_the_end(&self, error: &Error) -> bool {
        self.bookmark.previous_page.is_some() && error.status() == Some(StatusCode::NOT_FOUND)
    }

    /// The arguments of a tool call.
    pub fn into_arguments(mut self) -> JsonObject {
        let bookmark = self.bookmark.to_string();
        if !bookmark.is_empty() {
            self.arguments.insert(READ_FROM.to_owned(), bookmark.into());
        }
        self.arguments
    }
}

impl Fetched<'_> {
    pub fn next_page(&self, result: &mut Value) -> NextPage {
        let in_header = |name: &&str| self.headers.get(*name)?.to_str().ok()?.trim().parse().ok();
        let total = self.paging.total.and_then(|total| count(result.pointer(total)?));
        let total = total.max(TOTAL_HEADERS.iter().find_map(in_header));
        let previous = self.cursor.bookmark.previous_page;
        if let Some(Value::Array(items)) = result.pointer_mut(self.paging.items)
            && previous.is_some_and(|previous| previous == fingerprint(items))
        {
            items.clear();
            let next = self.second_page();
            let has_more = total.is_some_and(|total| total > self.cursor.bookmark.seen);
            let problem = (next.is_none() && has_more).then_some(REPEATED);
            return NextPage { next, total, problem, was_repeat: true };
        }
        match self.next(result, total) {
            Ok(None) if self.may_have_more(result, total) => {
                NextPage { total, problem: Some(NO_WAY_ON), ..NextPage::default() }
            }
            Ok(next) => NextPage { next, total, ..NextPage::default() },
            Err(problem) => NextPage { total, problem: Some(problem), ..NextPage::default() },
        }
    }

    fn next(&self, result: &Value, total: Option<u64>) -> Result<Option<Cursor>, &'static str> {
        let field = |place: Option<&str>| result.pointer(place?);
        let items = field(Some(self.paging.items)).and_then(Value::as_array);
        let items = items.map_or(&[][..], Vec::as_slice);
        if field(self.paging.more).is_some_and(|more| more == false) {
            return Ok(None);
        }
        let link = link::Header::read(self.headers);
        let (argument, number, seen) = match (self.paging.by, link.next) {
            (By::Token { argument, next }, _) => return Ok(self.token(argument, field(Some(next)))),
            (By::LastItem { argument, field }, _) => {
                return Ok(self.token(argument, items.last().and_then(|last| last.pointer(field))));
            }
            (By::Link { field: Some(place), .. }, _) => {
                let url = field(Some(place)).and_then(Value::as_str).filter(|url| !url.is_empty());
                return url.map(|url| self.follow(url)).transpose();
            }
            (By::Link { .. } | By::Nothing, url) => {
                return url.map(|url| self.follow(url)).transpose();
            }
            (_, Some(url)) if self.follow(url).is_ok() => return self.follow(url).map(Some),
            (_, None) if link.names_other_pages => return Ok(None),
            (By::Page { argument, first }, _) => {
                let page = self.number(argument);
                let pages_read =
                    page.map_or(1, |page| page.saturating_add((first == Some(0)).into()));
                if field(self.paging.pages).and_then(count).is_some_and(|all| pages_read >= all) {
                    return Ok(None);
                }
                // Where the first page's number is unknown, page 1 may be the second.
                let next = page.or(first).map_or(1, |page| page.saturating_add(1));
                (argument, next, self.cursor.bookmark.seen.saturating_add(items.len() as u64))
            }
            (By::Offset { argument, first }, _) => {
                let before = self.number(argument).unwrap_or(0).saturating_sub(first);
                let seen = before.saturating_add(items.len() as u64);
                (argument, seen.saturating_add(first), seen)
            }
        };
        // Some APIs give the size of the page as their total.
        let total = total.filter(|total| *total != items.len() as u64 || !self.may_be_full(*total));
        if items.is_empty() || total.is_some_and(|total| seen >= total) {
            return Ok(None);
        }
        let previous_page = Some(fingerprint(items));
        let bookmark = Bookmark { seen, previous_page, ..Bookmark::default() };
        Ok(Some(Cursor { bookmark, ..self.with(argument, &number.to_string()) }))
    }

    /// Whether a page that leads to no other shows signs of not being the last.
    fn may_have_more(&self, result: &Value, total: Option<u64>) -> bool {
        let items = result.pointer(self.paging.items).and_then(Value::as_array);
        let items = items.map_or(0, |items| items.len() as u64);
        match (self.paging.more.and_then(|more| result.pointer(more)), self.paging.by, total) {
            (Some(more), ..) => ![json!(null), json!(false), json!(""), json!(0)].contains(more),
            (None, By::Nothing, Some(total)) => total > items,
            // A limit that nobody named is the API's own, and those are round.
            _ => self.paging.size.is_some_and(|size| match self.number(size) {
                Some(limit) => limit > 0 && items == limit,
                None => items > 0 && items.is_multiple_of(10),
            }),
        }
    }

    /// Whether this many items could be a whole page: a round number, or one that was asked for.
    fn may_be_full(&self, items: u64) -> bool {
        items.is_multiple_of(5) || self.cursor.arguments.iter().any(|(name, given)| {
            let is_page = matches!(self.paging.by, By::Page { argument, .. } if argument.strip_prefix('/') == Some(name));
            !is_page && count(given) == Some(items)
        })
    }

    /// Page 2, if page 1 has just turned out to be the first.
    fn second_page(&self) -> Option<Cursor> {
        let By::Page { argument, first: None } = self.paging.by else { return None };
        let bookmark = self.cursor.bookmark.clone();
        (self.number(argument) == Some(1)).then(|| Cursor { bookmark, ..self.with(argument, "2") })
    }

    fn token(&self, argument: &str, token: Option<&Value>) -> Option<Cursor> {
        // APIs mark the end with no token, an empty one, 0, or the one that they were given.
        let text = match token? {
            Value::String(text) if !text.is_empty() => text.clone(),
            Value::Number(number) if number.as_u64() != Some(0) => number.to_string(),
            _ => return None,
        };
        // Some give the whole URL of the next page where their document says a token.
        if link::is_url(&text)
            && let Ok(next) = self.follow(&text)
        {
            return Some(next);
        }
        Some(self.with(argument, &text)).filter(|next| next.arguments != self.cursor.arguments)
    }

    /// The number that this call sent for an argument.
    fn number(&self, argument: &str) -> Option<u64> {
        let dotted = pointer::steps(argument).join(".");
        let default = self.endpoint.defaults.iter().find(|(path, _)| *path == dotted);
        match pointer::get(&self.cursor.arguments, argument) {
            Some(given) => count(given),
            None => count(&serde_json::from_str(default?.1).ok()?),
        }
    }

    /// This call's arguments with one changed.
    fn with(&self, argument: &str, text: &str) -> Cursor {
        let mut arguments = self.cursor.arguments.clone();
        let value = self.scalar(argument, text).unwrap_or_else(|| text.into());
        pointer::set(&mut arguments, argument, value);
        Cursor { arguments, bookmark: Bookmark::default() }
    }

    /// Text as the type of an argument, if there is such an argument and it holds one value.
    fn scalar(&self, argument: &str, text: &str) -> Option<Value> {
        match self.input.at(&pointer::steps(argument))?.kind {
            Kind::Array(_) | Kind::Object(_) => None,
            Kind::Integer | Kind::Number | Kind::Boolean => serde_json::from_str(text).ok(),
            _ => Some(text.into()),
        }
    }
}

/// A count, which APIs also write as text.
fn count(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

fn fingerprint(items: &[Value]) -> u32 {
    let mut hasher = DefaultHasher::new();
    items.hash(&mut hasher);
    hasher.finish() as u32
}
