//! The `fields` argument: keeping only the named parts of a result.

use serde_json::Value;

use super::UNEXPECTED;

/// The path that stands for every field.
pub(crate) const ALL_FIELDS: &str = "*";

/// Keeps what the dotted paths name. Lists are passed through, and no paths keep everything.
pub(crate) fn keep(value: &mut Value, paths: &[impl AsRef<str>]) {
    match value {
        _ if paths.is_empty() => {}
        Value::Array(items) => items.iter_mut().for_each(|item| keep(item, paths)),
        Value::Object(fields) => fields.retain(|key, field| {
            let rests = paths.iter().filter_map(|path| path.as_ref().strip_prefix(key.as_str()));
            if rests.clone().any(str::is_empty) {
                return true;
            }
            // It holds this object's own fields, where they had the wrong type.
            if key == UNEXPECTED {
                keep(field, paths);
                return field.as_object().is_none_or(|kept| !kept.is_empty());
            }
            let below: Vec<&str> = rests.filter_map(|rest| rest.strip_prefix('.')).collect();
            keep(field, &below);
            !below.is_empty()
        }),
        _ => {}
    }
}
