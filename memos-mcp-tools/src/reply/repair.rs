//! Decoding a reply that departs from its document in a harmless way.
//!
//! Only the place that failed is touched, so valid nulls elsewhere stay where they are.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

/// Each repair is a pass over the reply, and covers that place in every item of a list.
const MAX_REPAIRS: usize = 32;

pub(crate) fn decode<T: DeserializeOwned>(text: &str) -> Option<T> {
    // Servers send null, or nothing, for an empty list or object.
    if matches!(text.trim(), "" | "null") {
        for empty in ["null", "{}", "[]"] {
            if let Ok(decoded) = serde_json::from_str(empty) {
                return Some(decoded);
            }
        }
        return None;
    }
    let mut value: Value = serde_json::from_str(text).ok()?;
    for _ in 0..MAX_REPAIRS {
        let error = match serde_path_to_error::deserialize(&value) {
            Ok(decoded) => return Some(decoded),
            Err(error) => error,
        };
        if !repair(&mut value, &error.path().iter().collect::<Vec<_>>()) {
            break;
        }
    }
    None
}

/// Drops the nulls at a path and turns `1.0` there into `1`. Returns whether anything changed.
fn repair(value: &mut Value, path: &[&Segment]) -> bool {
    match (value, path) {
        (Value::Array(items), [Segment::Seq { .. }, rest @ ..]) => {
            let before = items.len();
            items.retain(|item| !(rest.is_empty() && item.is_null()));
            let dropped = items.len() < before;
            items.iter_mut().fold(dropped, |changed, item| repair(item, rest) | changed)
        }
        (Value::Object(fields), [Segment::Map { key }, rest @ ..]) => match fields.get_mut(key) {
            // All of this object's nulls, since a map can have any number of them.
            Some(Value::Null) if rest.is_empty() => {
                fields.retain(|_, field| !field.is_null());
                true
            }
            Some(field) => repair(field, rest),
            None => false,
        },
        (number, []) => whole_number(number).map(|whole| *number = whole.into()).is_some(),
        _ => false,
    }
}

/// The integer that a float such as `5.0` stands for. Above 2^53, a float no longer says which.
pub(crate) fn whole_number(value: &Value) -> Option<i64> {
    let float = value.as_f64().filter(|_| value.is_f64())?;
    (float.fract() == 0.0 && float.abs() < 2f64.powi(53)).then_some(float as i64)
}
