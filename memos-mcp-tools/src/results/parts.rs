//! A result that is read in parts, each with the `next_arguments` that lead to the one after it.

use rmcp::model::JsonObject;
use serde_json::Value;

use super::{
    Draft,
    paging::{Bookmark, Cursor, READ_FROM, token},
    window,
};
use crate::{
    Error,
    endpoint::{By, Paging},
    error::excerpt,
    pointer,
    schema::{Kind, Shape},
};

/// However small the budget, each part of a result makes this much headway.
const MIN_PART_BYTES: usize = 256;

/// What it takes to split a result.
pub(crate) struct Parts {
    pub paging: Option<Paging>,
    /// The call that gave the data. A write has none, since it must not be made again.
    pub cursor: Option<Cursor>,
}

impl Draft<'_> {
    /// Leaves as much of the data as fits, from the cursor's position on.
    pub(super) fn take_part(&mut self, parts: &Parts, max_bytes: usize) -> Result<(), Error> {
        let from = parts.cursor.as_ref().map_or("", |cursor| &cursor.bookmark.position);
        if from.is_empty() && self.size() <= max_bytes {
            return Ok(());
        }
        let whole = self.data.take();
        let remarks = (self.remarks.notices.clone(), self.remarks.keys.clone());
        let mut room = max_bytes.saturating_sub(self.size()).max(MIN_PART_BYTES);
        // The notice and the way on take room too, and how much depends on where the part ends.
        let rest = loop {
            let rest = self.try_part(parts, &whole, from, room)?;
            let excess = self.size().saturating_sub(max_bytes);
            if excess == 0 || room == MIN_PART_BYTES {
                break rest;
            }
            room = room.min(super::size(&self.data)).saturating_sub(excess).max(MIN_PART_BYTES);
            (self.remarks.notices, self.remarks.keys) = remarks.clone();
        };
        self.note_what_is_missing(parts, &whole, from, rest.as_deref());
        Ok(())
    }

    /// Makes the data one part of `whole`, and returns where the rest starts.
    fn try_part(
        &mut self,
        parts: &Parts,
        whole: &Value,
        from: &str,
        room: usize,
    ) -> Result<Option<String>, Error> {
        let (part, rest) = window::take(whole, &pointer::steps(from), room).ok_or_else(|| {
            Error::arguments(format!(
                "`{READ_FROM}`: the reply has no {}, so it may have changed. Leave `{READ_FROM}` \
                 out to start again.",
                excerpt(from, 80)
            ))
        })?;
        let rest = rest.map(|rest| pointer::join(&rest));
        let mut part = match part {
            Value::Object(part) => part,
            _ => JsonObject::new(),
        };
        let unknown = Shape::default();
        let shape = self.api_shape.unwrap_or(&unknown);
        if let Some((index, true)) = parts.item_at(from) {
            // Under the list's own key, the rest of an item would pass for another item.
            let key = shape.free_key(&JsonObject::new(), "continued");
            self.remarks.add_notice(format!("`{key}` holds more of item {index} of this page."));
            part = JsonObject::from_iter([(key, part.into())]);
        }
        parts.mend_listing(&mut part, whole, shape, rest.as_deref());
        if let Some(rest) = &rest {
            self.remarks.add_notice(parts.notice(rest));
            let next = parts.cursor.clone().map(|cursor| {
                let bookmark = Bookmark { position: rest.clone(), ..cursor.bookmark };
                Cursor { bookmark, ..cursor }.into_arguments()
            });
            self.remarks.set("next_arguments", next.into());
        }
        self.data = part.into();
        Ok(rest)
    }

    fn note_what_is_missing(&mut self, parts: &Parts, whole: &Value, from: &str, to: Option<&str>) {
        let items = parts.paging.map(|paging| paging.items);
        for (key, value) in whole.as_object().into_iter().flatten() {
            let place = pointer::join(&[key]);
            match value.as_array().filter(|_| Some(&*place) == items) {
                _ if self.data.get(key) == Some(value) => {}
                Some(list) if self.data[key].as_array().is_some_and(|it| !it.is_empty()) => {
                    let first = parts.item_at(from).map_or(0, |(index, _)| index);
                    let end = to.and_then(|to| parts.item_at(to)).map_or(list.len(), |it| it.0);
                    self.delivered.lists.push((place, (first..end).collect()));
                }
                _ => self.delivered.lost.push(place),
            }
        }
    }
}

impl Parts {
    /// Keeps what the API says of its next page from skipping the rest of this one.
    fn mend_listing(
        &self,
        part: &mut JsonObject,
        whole: &Value,
        shape: &Shape,
        rest: Option<&str>,
    ) {
        let Some(paging) = self.paging.filter(|it| whole.pointer(it.items).is_some()) else {
            return;
        };
        if pointer::get(part, paging.items).is_none() {
            pointer::set(part, paging.items, Value::Array(Vec::new()));
        }
        if let Some(more) = paging.more.filter(|_| rest.is_some()) {
            pointer::set(part, more, true.into());
        }
        let (By::Token { next, .. } | By::Link { field: Some(next), .. }) = paging.by else {
            return;
        };
        let field = next.strip_prefix('/').and_then(|name| shape.field(name));
        let is_text = field.is_some_and(|field| matches!(field.shape.kind, Kind::String));
        let token = match (rest, paging.by, &self.cursor) {
            (None, ..) => whole.pointer(next).cloned(),
            (Some(rest), By::Token { argument, .. }, Some(cursor)) if is_text => {
                let shown =
                    self.item_at(rest).map_or(0, |(index, inside)| index + usize::from(inside));
                let page = pointer::get(&cursor.arguments, argument).and_then(Value::as_str);
                Some(token::after(shown, page.unwrap_or_default()).into())
            }
            (Some(_), ..) => None,
        };
        pointer::remove(part, next);
        if let Some(token) = token {
            pointer::set(part, next, token);
        }
    }

    fn notice(&self, rest: &str) -> String {
        let place = excerpt(rest, 80);
        match (&self.cursor, self.item_at(rest).zip(self.paging)) {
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

    /// The item of a listing that a position is at, and whether it is inside that item.
    fn item_at(&self, position: &str) -> Option<(usize, bool)> {
        let below = position.strip_prefix(self.paging?.items)?.strip_prefix('/')?;
        let index = below.split('/').next()?;
        Some((index.parse().ok()?, below.len() > index.len()))
    }
}
