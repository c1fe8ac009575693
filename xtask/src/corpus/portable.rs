//! Whether a listed tool keeps to the subset that every MCP client takes.

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

const MAX_INPUT_BYTES: usize = 16 << 10;

const SHAPE: [&str; 6] =
    ["type", "description", "properties", "items", "additionalProperties", "anyOf"];
const INPUT_ONLY: [&str; 14] = [
    "required",
    "enum",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];

pub fn check(tool: &Value) -> Result<()> {
    let name = tool["name"].as_str().unwrap_or_default();
    let is_lower =
        name.starts_with(|c: char| c.is_ascii_lowercase()) && name == name.to_lowercase();
    ensure!(is_identifier(name) && is_lower, "its name is not portable");
    let words = tool["description"].as_str().unwrap_or_default().chars().count();
    ensure!((1..=1024).contains(&words), "its description has {words} characters");

    let input = &tool["inputSchema"];
    let bytes = input.to_string().len();
    ensure!(bytes <= MAX_INPUT_BYTES, "its input schema has {bytes} bytes");
    for argument in input["properties"].as_object().context("its input has no properties")?.keys() {
        ensure!(is_identifier(argument), "the argument name `{argument}` is not portable");
    }
    root(input, input_node).context("input")?;
    tool.get("outputSchema").map_or(Ok(()), |output| root(output, output_node).context("output"))
}

fn is_identifier(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn root(schema: &Value, check: fn(&Value) -> Result<()>) -> Result<()> {
    jsonschema::draft7::meta::validate(schema).map_err(|error| anyhow!("draft 7: {error}"))?;
    jsonschema::draft202012::meta::validate(schema).map_err(|error| anyhow!("2020-12: {error}"))?;
    ensure!(schema["type"] == "object" && schema.get("anyOf").is_none(), "the root is no object");
    walk(schema, check)
}

fn walk(schema: &Value, check: fn(&Value) -> Result<()>) -> Result<()> {
    check(schema)?;
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        walk(property, check).with_context(|| name.clone())?;
    }
    let rest = schema.get("additionalProperties").filter(|rest| !rest.is_boolean());
    let branches = schema["anyOf"].as_array().into_iter().flatten();
    branches.chain(schema.get("items")).chain(rest).try_for_each(|inner| walk(inner, check))
}

fn keywords(schema: &Value, extra: &[&str]) -> Result<()> {
    for key in schema.as_object().context("a schema is not an object")?.keys() {
        ensure!(SHAPE.contains(&&**key) || extra.contains(&&**key), "it has `{key}`");
    }
    Ok(())
}

fn input_node(schema: &Value) -> Result<()> {
    keywords(schema, &INPUT_ONLY)?;
    match schema.get("type") {
        Some(kind) => ensure!(kind.is_string() && kind != "null", "its type is {kind}"),
        None => ensure!(schema.get("anyOf").is_some(), "it has no type"),
    }
    ensure!(schema["type"] != "array" || schema.get("items").is_some(), "a list has no items");
    let listed = |key: &str| schema[key].as_array().into_iter().flatten();
    ensure!(listed("enum").all(Value::is_string), "an enum has a value that is not text");
    let is_declared =
        |name: &Value| name.as_str().and_then(|it| schema["properties"].get(it)).is_some();
    ensure!(listed("required").all(is_declared), "it requires a property that it lacks");
    Ok(())
}

/// A client fails a call whose result breaks the schema, so the schema must promise little.
fn output_node(schema: &Value) -> Result<()> {
    ensure!(schema["additionalProperties"] != false, "an object is closed");
    keywords(schema, &[])
}
