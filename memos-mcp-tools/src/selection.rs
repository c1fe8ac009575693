//! The `fields` argument: keeping only the named parts of a result.

use serde_json::Value;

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
            let below: Vec<&str> = rests.filter_map(|rest| rest.strip_prefix('.')).collect();
            keep(field, &below);
            !below.is_empty()
        }),
        _ => {}
    }
}
