//! The `fields` argument: keeping only the named parts of a result.

use serde_json::Value;

use crate::reply::UNEXPECTED;

/// The path that stands for every field.
pub(crate) const ALL_FIELDS: &str = "*";

/// Which fields a result keeps. The default keeps all.
#[derive(Debug, Clone, Default)]
pub(crate) struct Selection {
    /// A JSON pointer to the items or the object that the paths start at.
    pub place: &'static str,
    pub paths: Vec<String>,
}

impl Selection {
    pub fn apply(&self, data: &mut Value) {
        if let Some(selected) = data.pointer_mut(self.place) {
            keep(selected, &self.paths);
        }
    }

    /// Whether all that is at a JSON pointer is kept.
    pub fn keeps(&self, pointer: &str) -> bool {
        if self.paths.is_empty() {
            return true;
        }
        let Some(below) = crate::pointer::below(pointer, self.place) else {
            return crate::pointer::below(self.place, pointer).is_none();
        };
        let mut steps = crate::pointer::steps(below);
        steps.retain(|step| step.parse::<usize>().is_err());
        self.paths.iter().any(|path| {
            let path: Vec<&str> = path.split('.').collect();
            steps.get(..path.len()).is_some_and(|start| *start == path)
        })
    }
}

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
