//! Merging what schemars writes for a struct with a flattened enum into one plain object.

use std::borrow::Cow;

use schemars::Schema;
use serde_json::{Map, Value, json};

use crate::support::FORMS;

/// Flattened types nest, and could refer to each other for ever.
const MAX_DEPTH: usize = 8;

/// A schema whose root, if it is a choice of objects, is marked as an object, to be merged.
pub(super) fn root_union(schema: &Schema) -> Cow<'_, Schema> {
    if branches(schema.as_value()).is_none() {
        return Cow::Borrowed(schema);
    }
    let mut schema = schema.clone();
    schema.insert("type".into(), "object".into());
    Cow::Owned(schema)
}

/// A schema in which no object has `allOf`, `oneOf` or `anyOf` beside its own fields.
pub(super) fn objects(root: &Value) -> Cow<'_, Value> {
    let definitions = &root["$defs"];
    let named = definitions.as_object().into_iter().flatten();
    if !is_combined(root) && !named.clone().any(|(_, schema)| is_combined(schema)) {
        return Cow::Borrowed(root);
    }
    let mut whole = merged(root, definitions, 0);
    whole["$defs"] = named.map(|(name, it)| (name.clone(), merged(it, definitions, 0))).collect();
    Cow::Owned(whole)
}

fn branches(schema: &Value) -> Option<&Vec<Value>> {
    schema["oneOf"].as_array().or(schema["anyOf"].as_array())
}

fn is_combined(schema: &Value) -> bool {
    schema["type"] == "object" && (branches(schema).is_some() || schema["allOf"].is_array())
}

fn names(list: &Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn merged(schema: &Value, definitions: &Value, depth: usize) -> Value {
    if depth == 0 && !is_combined(schema) || depth > MAX_DEPTH || !schema.is_object() {
        return schema.clone();
    }
    let below = |part: &Value| merged(part, definitions, depth + 1);
    let referent =
        schema["$ref"].as_str().and_then(|name| definitions.get(name.strip_prefix("#/$defs/")?));
    let parts: Vec<Value> =
        schema["allOf"].as_array().into_iter().flatten().chain(referent).map(below).collect();
    let choices: Vec<Value> = branches(schema).into_iter().flatten().map(below).collect();

    let mut fields = Map::new();
    for (name, field) in [schema].into_iter().chain(&parts).chain(&choices).flat_map(properties) {
        let known = fields.entry(name.clone()).or_insert_with(|| field.clone());
        if known != field {
            *known = json!({ "anyOf": [known.take(), field] });
        }
    }
    let required = [schema].into_iter().chain(&parts).flat_map(|part| names(&part["required"]));
    let mut whole =
        json!({"type": "object", "properties": fields, "required": required.collect::<Value>()});
    for key in ["title", "description", "additionalProperties"] {
        if let Some(value) = schema.get(key) {
            whole[key] = value.clone();
        }
    }
    if choices.len() > 1 {
        let forms: Vec<_> = choices.iter().map(form).collect();
        whole[FORMS] = json!({"forms": forms, "exclusive": true});
    }
    whole
}

fn form(branch: &Value) -> Value {
    let tags = properties(branch).filter(|(_, field)| field["const"].is_string());
    let tags: Value = tags.map(|(name, field)| (name.clone(), json!([field["const"]]))).collect();
    let own: Vec<_> = properties(branch).map(|(name, _)| name).collect();
    json!({"tags": tags, "required": names(&branch["required"]), "own": own})
}
