//! Nulls in a merge patch, where null removes a field.
//!
//! Some models give null for every field that they do not use. So a null is sent only if its
//! field is nullable, or if it is all that the patch holds.

use rmcp::model::JsonObject;
use serde_json::Value;

use crate::{
    endpoint::Body,
    error::excerpt,
    schema::{Kind, Shape, Shapes},
};

/// Takes out the nulls that are not to be sent, and returns a sentence that names them.
pub(crate) fn ignore_nulls(
    input: &Shapes,
    body: &Body,
    arguments: &mut JsonObject,
) -> Option<String> {
    let is_in_body = |name: &str| match body.flat {
        [] => name == body.argument,
        flat => flat.iter().any(|(argument, _)| *argument == name),
    };
    let given = arguments.iter().filter(|(name, _)| is_in_body(name));
    if given.map(|(_, it)| leaves(it)).sum::<usize>() <= 1 {
        return None;
    }
    let mut ignored = Vec::new();
    remove(input, &input.root, arguments, "", &mut ignored);
    (!ignored.is_empty()).then(|| {
        format!(
            "Null was ignored for {}. To remove a field, call again with it as the only one.",
            excerpt(&ignored.join(", "), 600)
        )
    })
}

fn leaves(value: &Value) -> usize {
    value.as_object().map_or(1, |fields| fields.values().map(leaves).sum())
}

fn remove(
    input: &Shapes,
    shape: &Shape,
    fields: &mut JsonObject,
    above: &str,
    ignored: &mut Vec<String>,
) {
    let Kind::Object(object) = &input.resolve(shape).kind else { return };
    fields.retain(|name, value| {
        let Some(shape) = object.field(name).map(|it| &it.shape).or(object.rest.as_deref()) else {
            return true;
        };
        match value {
            Value::Null if shape.removable => {
                ignored.push(format!("`{above}{name}`"));
                false
            }
            // An object of nothing but ignored nulls would make the field where it is missing.
            Value::Object(below) if !below.is_empty() => {
                remove(input, shape, below, &format!("{above}{name}."), ignored);
                !below.is_empty() || above.is_empty() && !shape.removable
            }
            _ => true,
        }
    });
}
