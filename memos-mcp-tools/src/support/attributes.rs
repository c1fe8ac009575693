//! The functions that generated `serde` and `schemars` attributes name.

use schemars::Schema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Object;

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

/// Adds the keywords of a JSON object to a schema, and to the schemas of its items and values.
pub fn keywords(json: &str) -> impl FnMut(&mut Schema) {
    move |schema| merge(schema.ensure_object(), serde_json::from_str(json).unwrap_or_default())
}

fn merge(schema: &mut Object, keywords: Object) {
    for (key, value) in keywords {
        match (schema.get_mut(&key), value) {
            (Some(Value::Object(inner)), Value::Object(below)) if key != "default" => {
                merge(inner, below);
            }
            (_, value) => {
                schema.insert(key, value);
            }
        }
    }
}
