//! From the JSON Schema that schemars writes to shapes.

use schemars::Schema;
use serde::Deserialize;
use serde_json::Value;

use super::{Field, Forms, Kind, Object, Pattern, Shape, Shapes, merge};
use crate::support::{FILE, FORMS, NULLABLE, REMARK, REMOVABLE, UNLISTED};

const BOUNDS: [&str; 9] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];

impl Shapes {
    pub fn new(schema: &Schema) -> Self {
        let root = &merge::objects(schema.as_value());
        let definitions = root["$defs"].as_object().into_iter().flatten();
        let named = definitions.map(|(name, schema)| (name.clone(), shape(schema))).collect();
        Self { root: shape(root), named }
    }

    /// The shapes of a tool's arguments, which are always an object.
    pub fn of_input(schema: &Schema) -> Self {
        match schema.get("type") {
            // The input is `()` or a unit struct.
            Some(kind) if kind == "null" => Self::new(
                &schemars::json_schema!({"type": "object", "additionalProperties": false}),
            ),
            _ => Self::new(&merge::root_union(schema)),
        }
    }
}

fn shape(schema: &Value) -> Shape {
    let mut shape = match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(branches) => union(branches),
        None => single(schema),
    };
    // One pass over the few keywords that are there is much quicker than asking for each.
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let text = value.as_str().filter(|text| !text.is_empty());
        match (keyword.as_str(), text) {
            ("description", Some(text)) => shape.description = Some(unwrap_lines(text)),
            ("format", Some(text)) => shape.format = Some(text.to_owned()),
            ("pattern", Some(text)) => shape.pattern = Some(Pattern::new(text)),
            (REMARK, Some(text)) => shape.remark = Some(text.to_owned()),
            ("default", _) if is_telling(value) => shape.default = Some(value.clone()),
            (NULLABLE, _) => shape.nullable |= *value == true,
            (REMOVABLE, _) => shape.removable |= *value == true,
            ("writeOnly", _) => shape.omitted |= *value == true,
            (FILE, _) => shape.is_file |= *value == true,
            ("uniqueItems", _) => shape.unique |= *value == true,
            (UNLISTED, _) => shape.unlisted |= *value == true,
            ("const", _) if !value.is_null() => shape.choices.push(value.clone()),
            ("enum", _) => {
                let choices = value.as_array().into_iter().flatten();
                shape.choices.extend(choices.filter(|choice| !choice.is_null()).cloned());
            }
            (bound, _) if value.is_number() && BOUNDS.contains(&bound) => {
                shape.bounds.insert(bound.to_owned(), value.clone());
            }
            _ => {}
        }
    }
    shape
}

/// The default of a derived `Default` tells a model nothing.
fn is_telling(default: &Value) -> bool {
    !matches!(default.to_string().as_str(), "null" | "false" | "0" | "\"\"" | "[]" | "{}")
}

/// Joins the lines that a doc comment was wrapped into, and keeps its paragraphs and lists.
fn unwrap_lines(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut after_blank = false;
    for line in text.lines().map(str::trim) {
        if !joined.is_empty() && !line.is_empty() {
            joined.push(if after_blank || line.starts_with(['-', '*']) { '\n' } else { ' ' });
        }
        after_blank = line.is_empty();
        joined.push_str(line);
    }
    joined
}

fn union(branches: &[Value]) -> Shape {
    let mut shapes: Vec<Shape> =
        branches.iter().filter(|branch| branch["type"] != "null").map(shape).collect();
    let optional = shapes.len() < branches.len();
    let is_word = |shape: &Shape| matches!(shape.kind, Kind::String) && !shape.choices.is_empty();
    let merged = if shapes.len() <= 1 {
        shapes.pop().unwrap_or_default()
    } else if shapes.iter().all(is_word) {
        // An enum whose variants have doc comments.
        let choices = shapes.into_iter().flat_map(|shape| shape.choices).collect();
        Shape { kind: Kind::String, choices, ..Shape::default() }
    } else {
        Shape { kind: Kind::Union(shapes), ..Shape::default() }
    };
    Shape { optional: optional || merged.optional, ..merged }
}

fn single(schema: &Value) -> Shape {
    if let Some(reference) = schema["$ref"].as_str() {
        let name = reference.strip_prefix("#/$defs/").unwrap_or(reference);
        let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        let kind = Kind::Named(name.replace("~1", "/").replace("~0", "~"));
        return Shape { kind, ..Shape::default() };
    }
    let names: Vec<&str> = match &schema["type"] {
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        name => name.as_str().into_iter().collect(),
    };
    let mut kinds: Vec<Kind> = names.iter().filter_map(|name| kind(name, schema)).collect();
    let kind = if kinds.len() > 1 {
        Kind::Union(kinds.into_iter().map(|kind| Shape { kind, ..Shape::default() }).collect())
    } else {
        kinds.pop().unwrap_or_default()
    };
    Shape { kind, optional: names.contains(&"null"), ..Shape::default() }
}

fn kind(name: &str, schema: &Value) -> Option<Kind> {
    Some(match name {
        "boolean" => Kind::Boolean,
        "integer" => Kind::Integer,
        "number" => Kind::Number,
        "string" => Kind::String,
        "array" => Kind::Array(Box::new(shape(&schema["items"]))),
        "object" => Kind::Object(object(schema)),
        _ => return None,
    })
}

fn object(schema: &Value) -> Object {
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let properties = schema["properties"].as_object().into_iter().flatten();
    let fields: Vec<Field> = properties
        .map(|(name, property)| Field {
            name: name.clone(),
            required: required.iter().any(|one| one == name),
            shape: shape(property),
        })
        .collect();
    let rest = match schema.get("additionalProperties") {
        Some(Value::Bool(false)) => None,
        Some(rest) => Some(Box::new(shape(rest))),
        // A struct that does not say would drop unknown keys in silence, so it is closed.
        None if !fields.is_empty() || schema.get("title").is_some() => None,
        None => Some(Box::default()),
    };
    Object { fields, rest, forms: Forms::deserialize(&schema[FORMS]).ok() }
}
