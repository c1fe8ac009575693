//! The documents that the generators and gateways are given.

use std::{collections::BTreeSet, fmt::Write, fs, path::Path};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::workspace;

/// The operations on memos, their files, references and reactions, without the upload.
pub const SHARED_OPERATIONS: usize = 17;

pub fn read(path: &Path) -> Result<Value> {
    let text = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
    let options = serde_saphyr::options! { strict_booleans: true, budget: None };
    Ok(serde_saphyr::from_str_with_options(&text, options)?)
}

pub fn memos() -> Result<Value> {
    read(&workspace::root().join("openapi/memos.yaml"))
}

/// Memos' document with the shared operations alone, and only the schemas that they reach.
pub fn shared_operations() -> Result<Value> {
    let mut document = memos()?;
    let parameters = document["components"]["parameters"].take();
    let mut paths = take_object(&mut document["paths"]);
    paths.retain(|path, _| path.starts_with("/memos") || path.starts_with("/attachments"));
    paths.retain(|path, _| !path.contains("/shares"));
    take_key(&mut paths["/attachments"], "post");
    // Not every peer follows a reference to a parameter, or gives a path's to its operations.
    for item in paths.values_mut() {
        let inherited = take_key(item, "parameters");
        for operation in item.as_object_mut().into_iter().flat_map(Map::values_mut) {
            let all = [&inherited, &operation["parameters"]].map(Value::as_array);
            let resolved = all.into_iter().flatten().flatten().map(|parameter| {
                referent(parameter).map_or(parameter, |name| &parameters[name]).clone()
            });
            operation["parameters"] = resolved.collect();
        }
    }
    document["paths"] = paths.into();

    let mut schemas = take_object(&mut document["components"]["schemas"]);
    let mut reached = BTreeSet::new();
    reach(&document["paths"], &schemas, &mut reached);
    schemas.retain(|name, _| reached.contains(name));
    document["components"] = json!({"schemas": schemas});
    Ok(document)
}

/// Memos' own document with the shared operations alone, and without the `default` responses
/// that progenitor cannot take.
pub fn shared_operations_of(path: &Path) -> Result<Value> {
    let (ours, mut document) = (shared_operations()?.to_string(), read(path)?);
    let mut paths = take_object(&mut document["paths"]);
    for operations in paths.values_mut().filter_map(Value::as_object_mut) {
        operations.retain(|_, operation| {
            take_key(&mut operation["responses"], "default");
            ours.contains(&format!("\"operationId\":{}", operation["operationId"]))
        });
    }
    paths.retain(|_, item| *item != json!({}));
    document["paths"] = paths.into();
    Ok(document)
}

fn take_object(value: &mut Value) -> Map<String, Value> {
    value.as_object_mut().map(std::mem::take).unwrap_or_default()
}

fn take_key(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|object| object.remove(key)).unwrap_or_default()
}

fn referent(value: &Value) -> Option<&str> {
    value["$ref"].as_str()?.rsplit('/').next()
}

fn reach(value: &Value, schemas: &Map<String, Value>, reached: &mut BTreeSet<String>) {
    match (referent(value), value) {
        (Some(name), _) if reached.insert(name.into()) => reach(&schemas[name], schemas, reached),
        (_, Value::Array(items)) => items.iter().for_each(|item| reach(item, schemas, reached)),
        (_, Value::Object(map)) => map.values().for_each(|item| reach(item, schemas, reached)),
        _ => {}
    }
}

/// Several copies of a document in one, which share no path, operation id or schema.
pub fn repeated(document: &Value, copies: usize) -> Result<Value> {
    let (mut paths, mut schemas) = (Map::new(), Map::new());
    for number in 0..copies {
        let text = (document.to_string())
            .replace("/schemas/", &format!("/schemas/V{number}"))
            .replace("Service_", &format!("{number}Service_"));
        let mut copy: Value = serde_json::from_str(&text)?;
        for (path, item) in take_object(&mut copy["paths"]) {
            paths.insert(format!("/v{number}{path}"), item);
        }
        for (name, schema) in take_object(&mut copy["components"]["schemas"]) {
            schemas.insert(format!("V{number}{name}"), schema);
        }
    }
    let mut whole = document.clone();
    (whole["paths"], whole["components"]["schemas"]) = (paths.into(), schemas.into());
    Ok(whole)
}

/// A `.proto` file with this many methods, each with messages of its own.
pub fn proto(methods: usize) -> Result<String> {
    let mut text = "syntax = \"proto3\";\npackage shelf.v1;\n".to_owned();
    text += "import \"google/api/annotations.proto\";\n";
    text += "import \"google/protobuf/timestamp.proto\";\n";
    let mut service = String::new();
    for n in 0..methods {
        writeln!(
            text,
            "// A book.\nmessage Book{n} {{\n  string name = 1;\n  // Its title.\n  string title = 2;\n  \
             repeated string tags = 3;\n  google.protobuf.Timestamp create_time = 4;\n}}\n\
             message UpdateBook{n}Request {{\n  Book{n} book = 1;\n  bool validate_only = 2;\n}}"
        )?;
        writeln!(
            service,
            "  // Changes a book.\n  rpc UpdateBook{n}(UpdateBook{n}Request) returns (Book{n}) {{\n    \
             option (google.api.http) = {{patch: \"/v1/{{book.name=books{n}/*}}\" body: \"book\"}};\n  }}"
        )?;
    }
    Ok(format!("{text}service ShelfService {{\n{service}}}\n"))
}
