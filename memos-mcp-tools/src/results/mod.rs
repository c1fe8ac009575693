//! The one owner of what a model receives.
//!
//! A handler returns its whole data and gives its [`Remarks`]. Only this folder selects fields,
//! cuts to the budget, and adds `notice` and the way on. It then says what was [`Delivered`].

mod cut;
mod delivered;
mod media;
mod outcome;
pub(crate) mod paging;
mod parts;
pub(crate) mod selection;
mod window;

use std::io;

use serde::Serialize;
use serde_json::Value;

use self::selection::Selection;
pub(crate) use self::{cut::finish_blocks, media::Rendering, outcome::Output, parts::Parts};
pub use self::{
    cut::{Cut, WayOn},
    delivered::Delivered,
    media::{Media, Undescribed},
    outcome::{Content, Outcome, ToolOutput},
};
use crate::{Error, schema::Shape};

const NOTICE: &str = "notice";

/// What a call adds to its handler's data, and what it allows to be taken away.
#[derive(Default)]
pub(crate) struct Remarks {
    notices: Vec<String>,
    keys: Vec<(String, Value)>,
    pub cuts: Vec<Cut>,
}

impl Remarks {
    pub fn add_notice(&mut self, sentence: String) {
        if !self.notices.contains(&sentence) {
            self.notices.push(sentence);
        }
    }

    /// Null removes the key.
    pub fn set(&mut self, key: &str, value: Value) {
        self.keys.retain(|(known, _)| known != key);
        if !value.is_null() {
            self.keys.push((key.to_owned(), value));
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.keys.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    /// Takes in what another call has to say, but not its cuts.
    pub fn absorb(&mut self, other: &mut Self) {
        std::mem::take(&mut other.notices).into_iter().for_each(|it| self.add_notice(it));
    }

    pub fn adds_nothing(&self) -> bool {
        self.notices.is_empty() && self.keys.is_empty()
    }

    fn entries(&self) -> impl Iterator<Item = (&str, Value)> {
        let notice = (!self.notices.is_empty()).then(|| (NOTICE, self.notices.join(" ").into()));
        self.keys.iter().map(|(key, value)| (key.as_str(), value.clone())).chain(notice)
    }
}

/// A JSON result while it is being shaped.
pub(crate) struct Draft<'a> {
    data: Value,
    remarks: Remarks,
    /// The shape that the API's document promises, whose names the added keys avoid. Without one,
    /// the handler wrote the data, so its `notice` and the like mean what ours do.
    api_shape: Option<&'a Shape>,
    delivered: Delivered,
}

impl<'a> Draft<'a> {
    pub fn new(data: Value, remarks: Remarks, api_shape: Option<&'a Shape>) -> Self {
        Self { data, remarks, api_shape, delivered: Delivered::default() }
    }

    /// Selects, then makes the cuts that were allowed. If that is not enough, `parts` says how
    /// the result may be split anywhere.
    pub fn finish(
        mut self,
        selection: Selection,
        parts: Option<Parts>,
        max_bytes: usize,
    ) -> Result<(Outcome, Delivered), Error> {
        let cuts = std::mem::take(&mut self.remarks.cuts);
        if self.api_shape.is_none() {
            self.adopt_own_remarks();
        }
        let whole = (!selection.paths.is_empty() && !cuts.is_empty()).then(|| self.data.clone());
        selection.apply(&mut self.data);
        if let (Some(whole), Value::Object(data)) = (&whole, &mut self.data) {
            let tokens = cuts.iter().filter_map(|cut| cut.token);
            data.extend(tokens.filter_map(|key| Some((key.to_owned(), whole.get(key)?.clone()))));
        }
        self.delivered.selection = selection;
        self.make_cuts(&cuts, whole.as_ref(), max_bytes);
        if let Some(parts) = parts {
            self.take_part(&parts, max_bytes)?;
        }
        let additions = self.additions();
        if let Value::Object(data) = &mut self.data {
            data.extend(additions);
        }
        Ok((Outcome::Json(self.data.to_string()), self.delivered))
    }

    /// Moves what the handler wrote under our keys out of the data, where it could be lost.
    fn adopt_own_remarks(&mut self) {
        let Value::Object(data) = &mut self.data else { return };
        if let Some(Value::String(own)) = data.get(NOTICE).cloned() {
            data.remove(NOTICE);
            self.remarks.notices.insert(0, own);
        }
        for (key, value) in &mut self.remarks.keys {
            if let Some(own) = data.remove(key) {
                *value = own;
            }
        }
    }

    fn additions(&self) -> Vec<(String, Value)> {
        let Value::Object(data) = &self.data else { return Vec::new() };
        let unknown = Shape::default();
        let shape = self.api_shape.unwrap_or(&unknown);
        self.remarks.entries().map(|(key, value)| (shape.free_key(data, key), value)).collect()
    }

    /// The bytes that the result would have now.
    fn size(&self) -> usize {
        let added = self.additions().into_iter();
        size(&self.data) + added.map(|(key, it)| size(&key) + size(&it) + ":,".len()).sum::<usize>()
    }
}

/// As much of a value as `room` bytes hold, its small fields first, and whether that is not all.
pub(crate) fn start_of(value: &Value, room: usize) -> (Value, bool) {
    let part = (size(value) > room).then(|| window::take(value, &[], room)).flatten();
    part.map_or_else(|| (value.clone(), false), |(part, rest)| (part, rest.is_some()))
}

/// The bytes of a value's compact JSON.
pub fn size(value: &(impl Serialize + ?Sized)) -> usize {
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
