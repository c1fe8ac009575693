//! The cuts that a handler allows in its result, and making them.

use rmcp::model::{ContentBlock, JsonObject};
use serde_json::{Value, json};

use super::{Draft, Remarks, size};
use crate::pointer;

const CUT: &str = "Cut to fit the size limit";

type Resume = dyn Fn(usize, &Value) -> WayOn + Send + Sync;

/// A part of a result that may give way to the budget. See [`Context::may_cut`](crate::Context::may_cut).
///
/// ```
/// use memos_mcp_tools::{Context, Cut};
///
/// fn allow_cuts(cx: &Context, first_row: usize) {
///     cx.may_cut(Cut::field("/blurb"));
///     cx.may_cut(Cut::page("/books", "next", move |shown, _| (first_row + shown).to_string()));
/// }
/// ```
pub struct Cut {
    /// A JSON pointer into the result.
    place: &'static str,
    kind: Kind,
    /// The key that says how to go on, which no selection removes.
    pub(super) token: Option<&'static str>,
}

enum Kind {
    Field,
    List { advice: String },
    Resumed(Box<Resume>),
    Text(Box<dyn Fn(usize) -> String + Send + Sync>),
}

/// How to get the items that were cut from a list.
#[derive(Debug, Clone, Default)]
pub struct WayOn {
    /// How many items to show, if fewer than fit.
    pub shown: Option<usize>,
    /// An object of keys to set in the result. Null removes a key.
    pub keys: Value,
    /// What the notice tells the model to do.
    pub advice: String,
}

impl Cut {
    /// A field that is left out whole.
    pub fn field(place: &'static str) -> Self {
        Self { place, kind: Kind::Field, token: None }
    }

    /// A list that loses its last items. The notice counts them, and ends with `advice`.
    pub fn list(place: &'static str, advice: impl Into<String>) -> Self {
        Self { place, kind: Kind::List { advice: advice.into() }, token: None }
    }

    /// A list that goes on from the token in the key `token`. `token_at` is given the index of the
    /// first item that is left out, and that item with all its fields.
    pub fn page(
        place: &'static str,
        token: &'static str,
        token_at: impl Fn(usize, &Value) -> String + Send + Sync + 'static,
    ) -> Self {
        Self::resumed(place, Some(token), move |index, item| WayOn {
            keys: json!({ token: token_at(index, item) }),
            advice: "The page token resumes at the next item.".to_owned(),
            shown: None,
        })
    }

    /// Like [`page`](Self::page), for a list that goes on in another way.
    pub fn resumed(
        place: &'static str,
        token: Option<&'static str>,
        resume: impl Fn(usize, &Value) -> WayOn + Send + Sync + 'static,
    ) -> Self {
        Self { place, kind: Kind::Resumed(Box::new(resume)), token }
    }

    /// The first block of text in a [`Content`](crate::Content). `advice` is given how many of
    /// its bytes are shown, and its words follow as a block of their own.
    pub fn text(advice: impl Fn(usize) -> String + Send + Sync + 'static) -> Self {
        Self { place: "", kind: Kind::Text(Box::new(advice)), token: None }
    }

    /// The way on from an item, if this is the list at `place` and it has one.
    pub(crate) fn way_on(&self, place: &str, index: usize, item: &Value) -> Option<WayOn> {
        let Kind::Resumed(resume) = &self.kind else { return None };
        (self.place == place).then(|| resume(index, item))
    }

    pub(crate) fn resumes(&self, place: &str) -> bool {
        self.place == place && matches!(self.kind, Kind::Resumed(_))
    }
}

impl Draft<'_> {
    /// Makes the cuts until the result fits. `whole` is the data from before any selection.
    pub(super) fn make_cuts(&mut self, cuts: &[Cut], whole: Option<&Value>, max_bytes: usize) {
        for (number, cut) in cuts.iter().enumerate() {
            if self.size() <= max_bytes {
                return;
            }
            match cut.kind {
                Kind::Field => self.leave_out(cut.place),
                Kind::Text(_) => {}
                _ => {
                    // A page makes headway, and a result is not cut down to nothing.
                    let keeps_one = cut.resumes(cut.place) || number + 1 == cuts.len();
                    self.shorten(cut, whole, keeps_one.into(), max_bytes);
                }
            }
        }
    }

    fn leave_out(&mut self, place: &str) {
        if self.data.as_object_mut().and_then(|data| pointer::remove(data, place)).is_some() {
            let name = pointer::steps(place).join(".");
            self.remarks.add_notice(format!("`{name}` is left out to fit the size limit."));
            self.delivered.lost.push(place.to_owned());
        }
    }

    fn shorten(&mut self, cut: &Cut, whole: Option<&Value>, fewest: usize, max_bytes: usize) {
        let list = self.data.pointer_mut(cut.place).and_then(Value::as_array_mut);
        let Some(mut items) = list.filter(|list| list.len() > fewest).map(std::mem::take) else {
            return;
        };
        let whole = whole.and_then(|whole| whole.pointer(cut.place)?.as_array()).unwrap_or(&items);
        // The bytes of the items before each item.
        let before: Vec<usize> = (items.iter())
            .scan(0, |bytes, item| Some(std::mem::replace(bytes, *bytes + size(item) + ",".len())))
            .collect();
        let room = max_bytes.saturating_sub(self.size());
        let mut shown = (before.partition_point(|bytes| *bytes <= room) - 1).max(fewest);
        let notices = self.remarks.notices.len();
        // The way on takes room too, and how much depends on where the list ends.
        loop {
            self.remarks.notices.truncate(notices);
            match cut.way_on(cut.place, shown, &whole[shown]) {
                Some(way) => {
                    shown = way.shown.map_or(shown, |fewer| fewer.clamp(fewest, shown));
                    self.set_keys(way.keys);
                    self.remarks.notices.push(format!("{CUT}. {}", way.advice));
                }
                None => self.remarks.notices.push(count_of(cut, shown, items.len())),
            }
            if shown == fewest || self.size() + before[shown] <= max_bytes {
                break;
            }
            shown -= 1;
        }
        items.truncate(shown);
        self.delivered.lists.push((cut.place.to_owned(), (0..shown).collect()));
        if let Some(list) = self.data.pointer_mut(cut.place) {
            *list = items.into();
        }
    }

    fn set_keys(&mut self, keys: Value) {
        let (Value::Object(data), Value::Object(keys)) = (&mut self.data, keys) else { return };
        for (key, value) in keys {
            if value.is_null() {
                data.remove(&key);
            } else {
                data.insert(key, value);
            }
        }
    }
}

fn count_of(cut: &Cut, shown: usize, all: usize) -> String {
    let name = pointer::steps(cut.place).join(".");
    let advice = if let Kind::List { advice } = &cut.kind { advice.as_str() } else { "" };
    let left_out = all - shown;
    format!("{CUT}: {left_out} of the {all} in `{name}` are left out. {advice}").trim_end().into()
}

/// Cuts the first text among content blocks, and adds the remarks as a block of JSON. With
/// `may_split`, no cut has to be given. Returns whether all the text is there.
pub(crate) fn finish_blocks(
    blocks: &mut Vec<ContentBlock>,
    mut remarks: Remarks,
    may_split: bool,
    max_bytes: usize,
) -> bool {
    let cuts = std::mem::take(&mut remarks.cuts);
    let keys: JsonObject = remarks.entries().map(|(key, value)| (key.to_owned(), value)).collect();
    if !keys.is_empty() {
        blocks.push(ContentBlock::text(Value::from(keys).to_string()));
    }
    let texts = || blocks.iter().enumerate().filter_map(|(at, it)| Some((at, &it.as_text()?.text)));
    let bytes: usize = texts().map(|(_, text)| text.len()).sum();
    let Some((at, text)) = texts().next().filter(|_| bytes > max_bytes) else { return true };
    let counted = |shown| format!("[Cut at {shown} of {} bytes.]", text.len());
    let given = cuts.iter().find_map(|cut| match &cut.kind {
        Kind::Text(advice) => Some(advice),
        _ => None,
    });
    let advice: &dyn Fn(usize) -> String = match given {
        Some(advice) => advice,
        None if may_split => &counted,
        None => return true,
    };
    let room = max_bytes.saturating_sub(bytes - text.len() + advice(text.len()).len());
    let ends = text.char_indices().skip(1).map(|(end, _)| end);
    // One character is always shown, so that reading on makes headway.
    let Some(end) = ends.clone().take_while(|end| *end <= room).last().or(ends.clone().next())
    else {
        return true;
    };
    let parts = [ContentBlock::text(&text[..end]), ContentBlock::text(advice(end))];
    blocks.splice(at..=at, parts);
    false
}
