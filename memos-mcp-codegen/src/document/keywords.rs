//! The keywords that hold plain values, read however they were spelt.

use serde_json::{Number, Value};

use super::Object;
use super::node::Node;

/// A scalar as text. YAML reads `version: 1.0` and `name: 404` as numbers.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

pub(super) fn boolean(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| match value.as_str()?.to_ascii_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    })
}

/// A number, as an integer if it is whole and a float holds it exactly.
fn number(value: &Value) -> Option<Number> {
    let number = value.as_number().cloned().or_else(|| value.as_str()?.trim().parse().ok())?;
    let is_whole = |float: &f64| number.is_f64() && float.fract() == 0.0 && float.abs() < 9e15;
    Some(number.as_f64().filter(is_whole).map_or(number.clone(), |whole| (whole as i64).into()))
}

pub(super) fn copy_texts(node: &Node, keys: &[&str], out: &mut Object) {
    for &key in keys {
        out.extend(node.raw(key).and_then(text).map(|text| (key.into(), text.into())));
    }
}

/// Copies the flags that are true.
pub(super) fn copy_flags(node: &Node, keys: &[&str], out: &mut Object) {
    let set = keys.iter().filter(|key| node.flag(key) == Some(true));
    out.extend(set.map(|&key| (key.into(), true.into())));
}

/// The JSON type that a type's name stands for, and the format that the name implies.
pub(super) fn json_type(name: &str) -> Option<(&'static str, Option<&'static str>)> {
    Some(match name.trim().to_ascii_lowercase().as_str() {
        "string" | "str" | "text" => ("string", None),
        "integer" | "int" => ("integer", None),
        "number" | "float" | "double" | "decimal" => ("number", None),
        "boolean" | "bool" => ("boolean", None),
        "array" | "list" => ("array", None),
        "object" | "map" | "dict" => ("object", None),
        "null" => ("null", None),
        "int32" => ("integer", Some("int32")),
        "int64" | "long" => ("integer", Some("int64")),
        "file" | "binary" => ("string", Some("binary")),
        "date" => ("string", Some("date")),
        "datetime" | "date-time" => ("string", Some("date-time")),
        "uuid" => ("string", Some("uuid")),
        _ => return None,
    })
}

pub(super) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// An enum value or default as a value of the schema's type, if it can be one.
pub(super) fn coerce(value: &Value, kind: &str) -> Option<Value> {
    match kind {
        "string" => text(value).map(Value::from),
        "boolean" => boolean(value).map(Value::from),
        "number" => number(value).map(Value::from),
        "integer" => number(value).filter(|number| !number.is_f64()).map(Value::from),
        _ => (type_of(value) == kind).then(|| value.clone()),
    }
}

/// A number or boolean that stands for text, as it was written: `1.10` is not `1.1`.
pub(super) fn as_written(node: &Node) -> Value {
    let spelling = (node.value.is_number() || node.value.is_boolean()).then(|| node.spelling());
    spelling.flatten().map_or_else(|| node.value.clone(), Value::from)
}

/// Copies the keywords that narrow a value of type `kind`.
pub(super) fn copy_limits(node: &Node, kind: &str, out: &mut Object) {
    let counts = match kind {
        "string" => {
            copy_texts(node, &["format", "pattern"], out);
            out.extend(content_format(node).map(|format| ("format".into(), format.into())));
            if node.raw("contentEncoding").is_none() {
                copy_texts(node, &["contentMediaType"], out);
            }
            ["minLength", "maxLength"]
        }
        "array" => {
            copy_flags(node, &["uniqueItems"], out);
            ["minItems", "maxItems"]
        }
        "object" => ["minProperties", "maxProperties"],
        "integer" | "number" => return copy_bounds(node, kind, out),
        _ => return,
    };
    for key in counts {
        let count = node.raw(key).and_then(number).filter(Number::is_u64);
        out.extend(count.map(|count| (key.into(), count.into())));
    }
}

/// The 3.0 format for what 3.1 says with `contentEncoding` and `contentMediaType`.
fn content_format(node: &Node) -> Option<&'static str> {
    let is_text = |media: &str| ["text/", "json", "xml", "jwt"].iter().any(|it| media.contains(it));
    match (node.str("contentEncoding"), node.str("contentMediaType")) {
        (Some("base64"), _) => Some("byte"),
        (Some("binary"), _) => Some("binary"),
        (None, Some(media)) if !is_text(media) && node.get("format").is_none() => Some("binary"),
        _ => None,
    }
}

fn copy_bounds(node: &Node, kind: &str, out: &mut Object) {
    copy_texts(node, &["format"], out);
    let read = |key| node.raw(key).and_then(number);
    out.extend(read("multipleOf").map(|factor| ("multipleOf".into(), factor.into())));
    let ends = [("minimum", "exclusiveMinimum", 1.0), ("maximum", "exclusiveMaximum", -1.0)];
    for (key, exclusive_key, inward) in ends {
        let tightness = |bound: &Number| bound.as_f64().unwrap_or_default() * inward;
        let (bound, is_exclusive) = match (read(key), read(exclusive_key)) {
            (Some(closed), Some(open)) if tightness(&closed) > tightness(&open) => (closed, false),
            (_, Some(open)) => (open, true),
            (Some(closed), None) => (closed, node.flag(exclusive_key) == Some(true)),
            (None, None) => continue,
        };
        // Tools that count in floats write the ends of the 64-bit range a little outside it.
        if kind == "integer" && bound.is_f64() && tightness(&bound).abs() >= i64::MAX as f64 {
            continue;
        }
        out.insert(key.into(), bound.into());
        if is_exclusive {
            out.insert(exclusive_key.into(), true.into());
        }
    }
}

/// Writes the first example, in whichever of the three ways it is given.
pub(super) fn copy_example(node: &Node, out: &mut Object) {
    let example =
        node.raw("example").or(node.raw("x-example")).or_else(|| match node.raw("examples")? {
            Value::Object(named) => named.values().next()?.get("value"),
            list => list.get(0),
        });
    out.extend(example.map(|example| ("example".into(), example.clone())));
}
