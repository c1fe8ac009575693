//! The JSON Schema of a generated struct, as schemars' derive would write it.

use schemars::{Schema, SchemaGenerator, json_schema};

use crate::support::{Object, keywords};

type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

/// What a struct says of one field. A text that it does not have is empty.
pub struct Described {
    /// The word in its `json` attribute.
    pub mode: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// Its `schema` attribute.
    pub keywords: &'static str,
    /// The schema of its type.
    pub of_type: SchemaOf,
}

/// The schema of a struct with these `fields`. `others` has that of its field for other keys, if any.
pub fn schema(
    generator: &mut SchemaGenerator,
    doc: &str,
    own_keywords: &str,
    keys: &[&str],
    fields: &[Described],
    others: &[SchemaOf],
) -> Schema {
    let is_written = generator.contract().is_serialize();
    let (mut properties, mut required) = (Object::new(), Vec::new());
    for (key, field) in keys.iter().zip(fields) {
        if field.mode == "never_written" && is_written {
            continue;
        }
        if field.mode == "required" || field.mode == "or_default" && is_written {
            required.push(*key);
        }
        let mut property = annotated((field.of_type)(generator), field.doc, field.keywords);
        if field.mode == "never_written" {
            property.insert("writeOnly".into(), true.into());
        }
        properties.insert((*key).to_owned(), property.into());
    }
    let mut schema = json_schema!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    let additional = match others.first() {
        Some(of_map) => of_map(generator).remove("additionalProperties"),
        None => Some(false.into()),
    };
    if let Some(additional) = additional {
        schema.insert("additionalProperties".into(), additional);
    }
    annotated(schema, doc, own_keywords)
}

fn annotated(mut schema: Schema, doc: &str, json: &str) -> Schema {
    if !doc.is_empty() {
        let lines: Vec<_> = doc.lines().map(str::trim).collect();
        schema.insert("description".into(), lines.join("\n").into());
    }
    if !json.is_empty() {
        keywords(json)(&mut schema);
    }
    schema
}
