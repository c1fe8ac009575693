//! Showing a large value a part at a time.
//!
//! The parts, in order, hold everything once: their lists and texts join up, and their objects
//! merge. A list is cut between items, unless one item is too large for a part of its own.

use serde_json::{Map, Value};

use super::size;

/// Fields up to this size come first, so that the first part says what the value is.
const SMALL_FIELD_BYTES: usize = 512;
/// With less room than this, a field is not begun.
const MIN_ROOM: usize = 200;

/// Steps from a value to a field, an item or a byte of text.
pub(super) type Position = Vec<String>;

/// As much of `value` from `from` on as `room` bytes hold, and where the rest starts. It is never
/// empty while anything is left. `None` if the value has no such position.
pub(super) fn take(
    value: &Value,
    from: &[String],
    room: usize,
) -> Option<(Value, Option<Position>)> {
    let (first, deeper) = match from.split_first() {
        Some((first, deeper)) => (Some(first.as_str()), deeper),
        None => (None, from),
    };
    let start = || first.map_or(Some(0), |first| first.parse().ok());
    match value {
        Value::String(text) if deeper.is_empty() => of_text(text, start()?, room),
        Value::Array(items) => of_list(items, start()?, deeper, room),
        Value::Object(fields) => of_object(fields, first, deeper, room),
        scalar => first.is_none().then(|| (scalar.clone(), None)),
    }
}

fn of_text(text: &str, start: usize, room: usize) -> Option<(Value, Option<Position>)> {
    let start = (0..=start.min(text.len())).rfind(|at| text.is_char_boundary(*at))?;
    let rest = &text[start..];
    let mut used = "\"\"".len();
    let too_far = rest.char_indices().find(|(at, letter)| {
        used += if letter.is_ascii() { size(letter) - "\"\"".len() } else { letter.len_utf8() };
        used > room && *at > 0
    });
    Some(match too_far {
        Some((end, _)) => (rest[..end].into(), Some(vec![(start + end).to_string()])),
        None => (rest.into(), None),
    })
}

fn of_list(
    items: &[Value],
    start: usize,
    deeper: &[String],
    room: usize,
) -> Option<(Value, Option<Position>)> {
    let (count, mut room) = (items.len(), room.saturating_sub("[]".len()));
    let mut shown = Vec::new();
    for (index, item) in items.iter().enumerate().skip(start) {
        let needed = size(item) + ",".len();
        if deeper.is_empty() && needed <= room {
            room -= needed;
            shown.push(item.clone());
        } else if shown.is_empty() {
            let (part, rest) = take(item, deeper, room)?;
            let next_item = (index + 1 < count).then(|| vec![(index + 1).to_string()]);
            let rest = rest.map(|rest| below(index.to_string(), rest)).or(next_item);
            return Some((vec![part].into(), rest));
        } else {
            return Some((shown.into(), Some(vec![index.to_string()])));
        }
    }
    Some((shown.into(), None))
}

fn of_object(
    fields: &Map<String, Value>,
    start: Option<&str>,
    mut deeper: &[String],
    room: usize,
) -> Option<(Value, Option<Position>)> {
    let mut fields: Vec<_> = fields.iter().map(|(key, it)| (size(it), key.clone(), it)).collect();
    fields.sort_by_key(|(bytes, ..)| *bytes > SMALL_FIELD_BYTES);
    let start = start.map_or(Some(0), |start| fields.iter().position(|it| it.1 == start))?;
    let mut room = room.saturating_sub("{}".len());
    let mut shown = Map::new();
    for (bytes, key, field) in fields.into_iter().skip(start) {
        room = room.saturating_sub(size(&key) + ":,".len());
        if deeper.is_empty() && bytes <= room {
            room -= bytes;
            shown.insert(key, field.clone());
            continue;
        }
        if !shown.is_empty() && (room < MIN_ROOM || bytes <= SMALL_FIELD_BYTES) {
            return Some((shown.into(), Some(vec![key])));
        }
        let (part, rest) = take(field, std::mem::take(&mut deeper), room)?;
        room = room.saturating_sub(size(&part));
        shown.insert(key.clone(), part);
        if let Some(rest) = rest {
            return Some((shown.into(), Some(below(key, rest))));
        }
    }
    Some((shown.into(), None))
}

fn below(step: String, mut rest: Position) -> Position {
    rest.insert(0, step);
    rest
}
