//! The functions that generated `serde` and `schemars` attributes name.

use schemars::Schema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Object, UNLISTED};

/// Reads any value, and removes the fields with these keys at every depth.
pub fn without<'de, D: Deserializer<'de>>(keys: &[&str], from: D) -> Result<Value, D::Error> {
    let mut whole = Value::deserialize(from)?;
    remove_keys(keys, &mut whole);
    Ok(whole)
}

pub(crate) fn remove_keys(keys: &[&str], whole: &mut Value) {
    let mut stack = vec![whole];
    while let Some(value) = stack.pop() {
        match value {
            Value::Array(items) => stack.extend(items),
            Value::Object(fields) => {
                fields.retain(|key, _| !keys.contains(&key.as_str()));
                stack.extend(fields.values_mut());
            }
            _ => {}
        }
    }
}

/// Whether a value is its type's default.
pub fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A JSON value as a constant, which costs the compiler less than `json!`.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "the variants are JSON's own types")]
pub enum Json {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
    Text(&'static str),
    Texts(&'static [&'static str]),
    List(&'static [Json]),
    Object(&'static [(&'static str, Json)]),
}

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => flag.into(),
            Json::Int(number) => number.into(),
            Json::Uint(number) => number.into(),
            Json::Float(number) => number.into(),
            Json::Text(text) => text.into(),
            Json::Texts(texts) => texts.into(),
            Json::List(items) => items.into(),
            Json::Object(fields) => fields.iter().copied().collect(),
        }
    }
}

/// Adds keywords to a schema, and to the schemas of its items and values.
pub fn keywords(keywords: &'static [(&'static str, Json)]) -> impl FnMut(&mut Schema) {
    move |schema| merge(schema.ensure_object(), keywords)
}

fn merge(schema: &mut Object, keywords: &[(&str, Json)]) {
    for (key, value) in keywords {
        match (schema.get_mut(*key), value) {
            (Some(Value::Object(inner)), Json::Object(below)) if *key != "default" => {
                merge(inner, below);
            }
            _ => {
                schema.insert((*key).to_owned(), (*value).into());
            }
        }
    }
}

/// Marks a field as accepted, but not shown to a model.
pub fn unlisted(schema: &mut Schema) {
    schema.insert(UNLISTED.into(), true.into());
}
