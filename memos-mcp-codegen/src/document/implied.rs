//! The types that a schema with no `type` must mean. No later stage infers one.

use serde_json::Value;

use super::keywords::type_of;
use super::node::Node;

/// `values` are those of its `enum` or `const`.
pub(super) fn implied_types(node: &Node, values: Option<&[&Value]>) -> Vec<&'static str> {
    let Some(values) = values else { return implied_by_keywords(node).into_iter().collect() };
    let mut kinds: Vec<_> = values.iter().map(|value| type_of(value)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

fn implied_by_keywords(node: &Node) -> Option<&'static str> {
    let has = |keys: &[&str]| keys.iter().any(|key| node.raw(key).is_some());
    let requires_fields = node.value["required"].as_array().is_some_and(|it| !it.is_empty());
    let is_union = ["oneOf", "anyOf"].iter().any(|key| {
        let branches = node.value[key].as_array().into_iter().flatten();
        branches.filter(|branch| branch["type"] != "null").count() > 1
    });
    if requires_fields || has(&["properties", "additionalProperties", "patternProperties"]) {
        Some("object")
    } else if has(&["items", "prefixItems"]) {
        Some("array")
    } else if is_union {
        // Beside a union, a limit narrows the branches of its kind and leaves the others alone.
        None
    } else if has(&["minItems", "maxItems"]) {
        Some("array")
    } else if has(&["pattern", "minLength", "maxLength"]) || node.str("format") == Some("binary") {
        Some("string")
    } else if has(&["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]) {
        Some("number")
    } else if has(&["contentMediaType", "contentEncoding"]) && !has(&["$ref", "allOf"]) {
        Some("string")
    } else {
        None
    }
}
