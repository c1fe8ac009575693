//! JSON pointers, where `serde_json` has no function for them.

use rmcp::model::JsonObject;
use serde_json::Value;

pub(crate) fn steps(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect()
}

pub(crate) fn join(steps: &[impl AsRef<str>]) -> String {
    let escaped = |step: &str| format!("/{}", step.replace('~', "~0").replace('/', "~1"));
    steps.iter().map(|step| escaped(step.as_ref())).collect()
}

/// The rest of `pointer`, if it leads to or into the value at `place`.
pub(crate) fn below<'a>(pointer: &'a str, place: &str) -> Option<&'a str> {
    pointer.strip_prefix(place).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn get<'a>(object: &'a JsonObject, pointer: &str) -> Option<&'a Value> {
    let steps = steps(pointer);
    let (first, rest) = steps.split_first()?;
    rest.iter().try_fold(object.get(first)?, |value, step| value.get(step))
}

/// Sets a field, making the objects above it that are missing.
pub(crate) fn set(object: &mut JsonObject, pointer: &str, value: Value) {
    let mut steps = steps(pointer);
    let Some(last) = steps.pop() else { return };
    let parent = steps.into_iter().try_fold(object, |object, step| {
        object.entry(step).or_insert_with(|| JsonObject::new().into()).as_object_mut()
    });
    if let Some(parent) = parent {
        parent.insert(last, value);
    }
}

pub(crate) fn remove(object: &mut JsonObject, pointer: &str) -> Option<Value> {
    let mut steps = steps(pointer);
    let last = steps.pop()?;
    let parent =
        steps.iter().try_fold(object, |object, step| object.get_mut(step)?.as_object_mut());
    parent?.remove(&last)
}
