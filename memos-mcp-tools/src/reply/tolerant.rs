//! Returning a reply that is not as its document says, within the tool's output schema.
//!
//! A value of the wrong type is converted where that loses nothing. Otherwise it moves under
//! `unexpected`, in the object that holds it.

use std::collections::BTreeSet;

use bytes::Bytes;
use http::Response;
use serde_json::{Map, Value, json};

use super::{media_type, whole_number};
use crate::{
    error::excerpt,
    schema::{Kind, Object, Shape, Shapes},
};

pub(crate) const UNEXPECTED: &str = "unexpected";
const MAX_NAMED: usize = 5;

/// A reply's data within its shapes, and a sentence that says what differed. `None` if it is no
/// text, or text that is not JSON and may hold an omitted field.
pub(crate) fn conform(shapes: &Shapes, reply: &Response<Bytes>) -> Option<(Value, String)> {
    let (text, _, is_malformed) = media_type::charset(reply.headers()).decode(reply.body());
    let has_omitted = || shapes.omitted_below(&shapes.root).iter().any(|name| text.contains(name));
    let value = match serde_json::from_str(&text) {
        Ok(value) => value,
        Err(_) if is_malformed || text.is_empty() || has_omitted() => return None,
        Err(_) => Value::from(text),
    };
    Some(conform_json(shapes, value))
}

fn conform_json(reply: &Shapes, mut value: Value) -> (Value, String) {
    let mut conformer = Conformer { shapes: reply, path: Vec::new(), differences: BTreeSet::new() };
    let root = reply.resolve(&reply.root);
    if let (Kind::Object(_), Value::Array(items)) = (&root.kind, &mut value) {
        conformer.differences.insert("the reply is a list, not an object".to_owned());
        conformer.list(&reply.root, items);
        let key = root.free_key(&Map::new(), "result");
        value = json!({ key: value });
    } else if !conformer.value(&reply.root, &mut value) {
        value = json!({ root.free_key(&Map::new(), UNEXPECTED): value });
    }
    let mut named: Vec<_> = conformer.differences.into_iter().collect();
    if named.len() > MAX_NAMED {
        let others = named.drain(MAX_NAMED..).count();
        named.push(format!("and {others} more"));
    }
    let colon = if named.is_empty() { "" } else { ": " };
    (value, format!("The reply differs from the API's document{colon}{}.", named.join("; ")))
}

struct Conformer<'a> {
    shapes: &'a Shapes,
    /// The fields above the value in hand. Lists add no step, so that a place is named once.
    path: Vec<String>,
    differences: BTreeSet<String>,
}

impl Conformer<'_> {
    /// Returns false for a value that cannot stay in its place.
    fn value(&mut self, shape: &Shape, value: &mut Value) -> bool {
        let target = self.shapes.resolve(shape);
        let found = kind_of(value);
        match (&target.kind, &mut *value) {
            (Kind::Object(object), Value::Object(fields)) => self.object(target, object, fields),
            (Kind::Array(item), Value::Array(items)) => return self.list(item, items),
            (Kind::Any | Kind::Named(_) | Kind::Union(_), _) => self.drop_omitted(target, value),
            (Kind::String, Value::String(_))
            | (Kind::Boolean, Value::Bool(_))
            | (Kind::Number, Value::Number(_)) => {}
            (Kind::Integer, Value::Number(number)) if !number.is_f64() => {}
            (kind, _) => {
                let converted = convert(kind, value);
                self.note(found, kind, converted.is_some());
                match converted {
                    Some(converted) => *value = converted,
                    None => {
                        self.drop_omitted(target, value);
                        return false;
                    }
                }
            }
        }
        true
    }

    fn object(&mut self, shape: &Shape, object: &Object, fields: &mut Map<String, Value>) {
        let mut unexpected = Map::new();
        fields.retain(|key, value| {
            let shape = object.field(key).map(|field| &field.shape).or(object.rest.as_deref());
            let Some(shape) = shape.filter(|shape| !shape.omitted && !value.is_null()) else {
                return false;
            };
            self.path.push(excerpt(key, 40));
            let stays = self.value(shape, value);
            self.path.pop();
            if !stays {
                unexpected.insert(key.clone(), value.take());
            }
            stays
        });
        if !unexpected.is_empty() {
            fields.insert(shape.free_key(fields, UNEXPECTED), unexpected.into());
        }
    }

    /// An odd item among objects keeps its place, so that the items can still be counted.
    fn list(&mut self, item: &Shape, items: &mut Vec<Value>) -> bool {
        let target = self.shapes.resolve(item);
        items.retain(|value| !value.is_null() || item.optional || matches!(target.kind, Kind::Any));
        let mut stays = true;
        for value in items.iter_mut().filter(|value| !value.is_null()) {
            if self.value(item, value) {
                continue;
            }
            match target.kind {
                Kind::Object(_) => {
                    let key = target.free_key(&Map::new(), UNEXPECTED);
                    *value = json!({ key: value.take() });
                }
                _ => stays = false,
            }
        }
        stays
    }

    /// Where a value's own shape is unknown, omitted fields are known only by their names.
    fn drop_omitted(&self, shape: &Shape, value: &mut Value) {
        if (value.is_object() || value.is_array()) && !matches!(shape.kind, Kind::Any) {
            crate::support::remove_keys(&self.shapes.omitted_below(shape), value);
        }
    }

    fn note(&mut self, found: &str, expected: &Kind, is_converted: bool) {
        let place = match self.path.join(".") {
            path if path.is_empty() => "the reply".to_owned(),
            path => format!("`{path}`"),
        };
        let outcome = if is_converted { "converted" } else { "see `unexpected`" };
        let expected = expected.name().unwrap_or_default();
        self.differences.insert(format!("{place} has {found} for {expected} ({outcome})"));
    }
}

fn convert(kind: &Kind, value: &Value) -> Option<Value> {
    // Only text that is written back the same: `007` is no number.
    let parsed = value.as_str().and_then(|text| {
        let parsed: Value = serde_json::from_str(text).ok()?;
        (serde_json::to_string(&parsed).ok()? == text).then_some(parsed)
    });
    let value = parsed.as_ref().unwrap_or(value);
    match kind {
        Kind::String if value.is_number() || value.is_boolean() => Some(value.to_string().into()),
        Kind::Boolean if value.is_boolean() => Some(value.clone()),
        Kind::Number if value.is_number() => Some(value.clone()),
        Kind::Integer if value.is_i64() || value.is_u64() => Some(value.clone()),
        Kind::Integer => whole_number(value).map(Value::from),
        _ => None,
    }
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
