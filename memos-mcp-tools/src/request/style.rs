//! How a value is spelled in a path, a query, a header, a cookie or a form.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::endpoint::{Parameter, Style};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Under `allowReserved`, what could end a value or change its meaning is still escaped.
const MEANINGFUL: &AsciiSet = &RESERVED
    .remove(b':')
    .remove(b'/')
    .remove(b'?')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b'=');

type Escape = fn(&str) -> String;

fn escape_sparingly(text: &str) -> String {
    utf8_percent_encode(text, MEANINGFUL).to_string()
}

pub(super) fn escape(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A string as it is, null as nothing, and anything else as JSON.
pub(super) fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        // A whole number that passed through a float is still whole to the API.
        Value::Number(number) if number.is_f64() => {
            number.as_f64().unwrap_or_default().to_string().into()
        }
        other => other.to_string().into(),
    }
}

pub(super) fn is_nested(value: &Value) -> bool {
    match value {
        Value::Object(_) => true,
        Value::Array(items) => items.iter().any(|item| item.is_object() || item.is_array()),
        _ => false,
    }
}

/// A value's items, with `between` joining an object's key to its value.
fn items(value: &Value, between: &str, escape: impl Fn(&str) -> String) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().map(|item| escape(&text(item))).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| format!("{}{between}{}", escape(key), escape(&text(field))))
            .collect(),
        scalar => vec![escape(&text(scalar))],
    }
}

/// A value as the one piece of text that a path segment or a header holds.
pub(super) fn joined(
    parameter: &Parameter,
    value: &Value,
    escape: impl Fn(&str) -> String + Copy,
) -> String {
    let Parameter { name, explode, .. } = *parameter;
    let items = items(value, if explode { "=" } else { "," }, escape);
    match parameter.style {
        Style::Json => escape(&value.to_string()),
        Style::Label => format!(".{}", items.join(if explode { "." } else { "," })),
        Style::Matrix if explode && value.is_object() => format!(";{}", items.join(";")),
        Style::Matrix if explode => format!(";{name}={}", items.join(&format!(";{name}="))),
        Style::Matrix => format!(";{name}={}", items.join(",")),
        Style::SpaceDelimited => items.join(&escape(" ")),
        Style::PipeDelimited => items.join(&escape("|")),
        Style::TabDelimited => items.join(&escape("\t")),
        Style::Simple | Style::Form | Style::DeepObject => items.join(","),
    }
}

/// Appends a value as the `name=value` pairs of a query, a cookie header or a form.
pub(super) fn pairs(parameter: &Parameter, value: &Value, lists: Lists, pairs: &mut Vec<String>) {
    let name = parameter.name;
    let escaped = if parameter.keeps_reserved { escape_sparingly } else { escape };
    let delimiter = match parameter.style {
        Style::Json => {
            return pairs.push(format!("{}={}", escape(name), escape(&value.to_string())));
        }
        Style::DeepObject => return bracketed(name, value, lists, escaped, pairs),
        _ if parameter.explode => {
            return match value {
                Value::Object(fields) => {
                    fields
                        .iter()
                        .for_each(|(key, field)| exploded(key, field, lists, escaped, pairs));
                }
                other => exploded(name, other, lists, escaped, pairs),
            };
        }
        Style::SpaceDelimited => "%20",
        Style::PipeDelimited => "%7C",
        Style::TabDelimited => "%09",
        Style::Simple | Style::Label | Style::Matrix | Style::Form => ",",
    };
    let items = items(value, delimiter, escaped);
    if !items.is_empty() {
        pairs.push(format!("{}={}", escape(name), items.join(delimiter)));
    }
}

/// How a list of scalars is written among bracketed keys, where OpenAPI does not say.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lists {
    /// `a[b]=1&a[b]=2`, as parsers of a query take it.
    Repeated,
    /// `a[b][0]=1&a[b][1]=2`. Parsers of nested forms keep only the last of a repeated key.
    Indexed,
}

/// Appends a value under its own name, which a list of scalars repeats.
pub(super) fn exploded(
    name: &str,
    value: &Value,
    lists: Lists,
    escaped: Escape,
    pairs: &mut Vec<String>,
) {
    bracketed(name, value, if is_nested(value) { lists } else { Lists::Repeated }, escaped, pairs);
}

/// Appends `name[key][0][key]=value` pairs.
fn bracketed(name: &str, value: &Value, lists: Lists, escaped: Escape, pairs: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                bracketed(&format!("{name}[{key}]"), field, lists, escaped, pairs);
            }
        }
        Value::Array(items) if lists == Lists::Indexed || is_nested(value) => {
            for (index, item) in items.iter().enumerate() {
                bracketed(&format!("{name}[{index}]"), item, lists, escaped, pairs);
            }
        }
        Value::Array(items) => {
            items.iter().for_each(|item| bracketed(name, item, lists, escaped, pairs))
        }
        scalar => pairs.push(format!("{}={}", escape(name), escaped(&text(scalar)))),
    }
}
