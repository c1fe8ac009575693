//! What a model sees of a reply: its data within the budget, and what it needs to go on.

pub(crate) mod selection;
mod tolerant;
mod window;

use bytes::Bytes;
use http::Response;
use rmcp::model::JsonObject;
use serde_json::Value;

pub(crate) use self::tolerant::{UNEXPECTED, conform};
use crate::{
    Credentials, Error, NOTICE_KEY, budget,
    endpoint::{By, Endpoint},
    error::excerpt,
    paging::{Bookmark, Cursor, READ_FROM, Sequel},
    pointer,
    schema::{Kind, Shape},
};

/// Room for the keys that are added to a cut result, its notice and its position.
const ENVELOPE_BYTES: usize = 480;
/// However small the budget, each part of a result makes this much headway.
const MIN_PART_BYTES: usize = 256;
const MAX_HEADER_CHARS: usize = 4000;

/// A result before it is cut.
pub(crate) struct Draft<'a> {
    pub endpoint: &'a Endpoint,
    /// The shape that the output schema promises, whose names the added keys avoid.
    pub shape: &'a Shape,
    pub data: Value,
    pub headers: JsonObject,
    pub notices: Vec<String>,
    /// The call that gave the data. A write has none, since it must not be made again.
    pub cursor: Option<Cursor>,
    pub sequel: Sequel,
}

impl Draft<'_> {
    pub fn finish(mut self, max_bytes: Option<usize>) -> Result<Value, Error> {
        self.notices.extend(self.sequel.problem.map(str::to_owned));
        let next = self.sequel.next.take().map(Cursor::into_arguments);
        let added = budget::size(&(&self.headers, &self.notices));
        let whole = budget::size(&(&self.data, &next)) + added + ENVELOPE_BYTES / 4;
        let from = self.cursor.as_ref().map_or("", |cursor| &cursor.bookmark.position).to_owned();
        let max_bytes = max_bytes.unwrap_or(usize::MAX);
        if from.is_empty() && whole <= max_bytes {
            return Ok(self.assemble(next));
        }
        // The arguments come back in `next_arguments`, and a page token also in its own field.
        let again = self.cursor.clone().map(Cursor::into_arguments);
        let arguments = budget::size(&again).max(budget::size(&next));
        let reserved = added + 2 * arguments + ENVELOPE_BYTES;
        let rest = self.cut(&from, max_bytes.saturating_sub(reserved).max(MIN_PART_BYTES))?;
        let next = match (rest, self.cursor.take()) {
            (None, _) => next,
            (Some(position), Some(cursor)) => {
                let bookmark = Bookmark { position, ..cursor.bookmark };
                Some(Cursor { bookmark, ..cursor }.into_arguments())
            }
            (Some(_), None) => None,
        };
        Ok(self.assemble(next))
    }

    /// Leaves one part of the data, and returns where the rest starts.
    fn cut(&mut self, from: &str, room: usize) -> Result<Option<String>, Error> {
        let has_items =
            self.endpoint.paging.is_some_and(|it| self.data.pointer(it.items).is_some());
        let token = self.next_field().and_then(|next| self.data.pointer(next)).cloned();
        let (part, rest) =
            window::take(self.data.take(), &pointer::steps(from), room).ok_or_else(|| {
                Error::arguments(format!(
                    "`{READ_FROM}`: the reply has no {}, so it may have changed. Leave \
                     `{READ_FROM}` out to start again.",
                    excerpt(from, 80)
                ))
            })?;
        let rest = rest.map(|rest| pointer::join(&rest));
        let mut part = match part {
            Value::Object(part) => part,
            _ => JsonObject::new(),
        };
        if let Some((index, true)) = item_at(self.endpoint, from) {
            // Under the list's own key, the rest of an item would pass for another item.
            let key = free_key(self.shape, &JsonObject::new(), "continued");
            self.notices.push(format!("`{key}` holds more of item {index} of this page."));
            part = JsonObject::from_iter([(key, part.into())]);
        }
        if has_items {
            self.mend_listing(&mut part, token, rest.as_deref());
        }
        self.notices.extend(rest.as_deref().map(|rest| self.cut_notice(rest)));
        self.data = part.into();
        Ok(rest)
    }

    /// The field in which the API says how to get its next page.
    fn next_field(&self) -> Option<&'static str> {
        match self.endpoint.paging?.by {
            By::Token { next, .. } | By::Link { field: Some(next), .. } => Some(next),
            _ => None,
        }
    }

    /// Keeps what the API says of its next page from skipping the rest of this one.
    fn mend_listing(&self, part: &mut JsonObject, token: Option<Value>, rest: Option<&str>) {
        let Some(paging) = self.endpoint.paging else { return };
        if pointer::get(part, paging.items).is_none() {
            pointer::set(part, paging.items, Value::Array(Vec::new()));
        }
        if let Some(more) = paging.more.filter(|_| rest.is_some()) {
            pointer::set(part, more, true.into());
        }
        let Some(next) = self.next_field() else { return };
        let token = match (rest, paging.by, &self.cursor) {
            (None, ..) => token,
            (Some(rest), By::Token { argument, .. }, Some(cursor)) if self.is_text(next) => {
                let shown = item_at(self.endpoint, rest)
                    .map_or(0, |(index, is_inside)| index + usize::from(is_inside));
                let page = pointer::get(&cursor.arguments, argument).and_then(Value::as_str);
                Some(budget::token_at(shown, page.unwrap_or_default()).into())
            }
            (Some(_), ..) => None,
        };
        pointer::remove(part, next);
        if let Some(token) = token {
            pointer::set(part, next, token);
        }
    }

    fn is_text(&self, field: &str) -> bool {
        let Kind::Object(object) = &self.shape.kind else { return false };
        let field = field.strip_prefix('/').and_then(|name| object.field(name));
        field.is_some_and(|field| matches!(field.shape.kind, Kind::String))
    }

    fn cut_notice(&self, rest: &str) -> String {
        let place = excerpt(rest, 80);
        match (&self.cursor, item_at(self.endpoint, rest).zip(self.endpoint.paging)) {
            (None, _) => format!(
                "The call succeeded: do not repeat it. Its result is cut at {place} to fit the \
                 size limit."
            ),
            (Some(_), Some(((index, true), paging))) => format!(
                "Cut at {place} to fit the size limit. Call again with `next_arguments` for the \
                 rest, or end their `{READ_FROM}` in {}/{} to skip the rest of this item.",
                paging.items,
                index + 1
            ),
            (Some(_), _) => format!(
                "Cut at {place} to fit the size limit. Call again with `next_arguments` for the \
                 rest."
            ),
        }
    }

    fn assemble(self, next: Option<JsonObject>) -> Value {
        let Value::Object(mut result) = self.data else { return self.data };
        let total = self
            .sequel
            .total
            .filter(|_| self.endpoint.paging.is_none_or(|it| it.total != Some("/total")));
        let additions = [
            ("total", total.map(Value::from)),
            ("next_arguments", next.map(Value::from)),
            ("headers", (!self.headers.is_empty()).then(|| self.headers.into())),
            (NOTICE_KEY, (!self.notices.is_empty()).then(|| self.notices.join(" ").into())),
        ];
        for (key, value) in additions {
            if let Some(value) = value {
                result.insert(free_key(self.shape, &result, key), value);
            }
        }
        result.into()
    }
}

/// The item of a listing that a position is at, and whether it is inside that item.
fn item_at(endpoint: &Endpoint, position: &str) -> Option<(usize, bool)> {
    let below = position.strip_prefix(endpoint.paging?.items)?.strip_prefix('/')?;
    let index = below.split('/').next()?;
    Some((index.parse().ok()?, below.len() > index.len()))
}

/// `key`, with a `_` before it for as long as the API's own data has or may have that name.
pub(crate) fn free_key(shape: &Shape, data: &JsonObject, key: &str) -> String {
    let is_declared =
        |key: &str| matches!(&shape.kind, Kind::Object(it) if it.field(key).is_some());
    let mut key = key.to_owned();
    while data.contains_key(&key) || is_declared(&key) {
        key.insert(0, '_');
    }
    key
}

/// The reply's headers that a model is shown, with the caller's secrets blanked.
pub(crate) fn headers(
    endpoint: &Endpoint,
    reply: &Response<Bytes>,
    credentials: &Credentials,
) -> JsonObject {
    let shown = ["location", "link"].iter().chain(endpoint.headers).filter_map(|name| {
        let values = reply.headers().get_all(*name).iter();
        let values: Vec<_> = values.map(|it| String::from_utf8_lossy(it.as_bytes())).collect();
        let text = (!values.is_empty()).then(|| credentials.redact(&values.join(", ")))?;
        Some(((*name).to_owned(), excerpt(&text, MAX_HEADER_CHARS).into()))
    });
    shown.collect()
}
