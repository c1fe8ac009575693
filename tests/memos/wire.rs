//! Checks a request against the published API of Memos 26.11.2, which cannot be run here.

use std::sync::LazyLock;

use axum::http::{HeaderMap, Method};
use serde_json::{Value, json};

use crate::support::notes_server::Recorded;

/// Their `required` lists describe replies: the handlers take any part of one in a request.
const PARTIAL_IN_REQUESTS: [&str; 3] = ["Memo", "Attachment", "Space"];

/// Every scenario is checked if this variable names the document, as `cargo xtask ci` has it.
const VARIABLE: &str = "MEMOS_WIRE_DOCUMENT";

static DOCUMENT: LazyLock<Option<Value>> = LazyLock::new(|| {
    let text = std::fs::read_to_string(std::env::var_os(VARIABLE)?).unwrap();
    let mut document: Value = serde_saphyr::from_str(&text).unwrap();
    for (name, schema) in document["components"]["schemas"].as_object_mut().unwrap() {
        tighten(schema, PARTIAL_IN_REQUESTS.contains(&name.as_str()));
    }
    Some(document)
});

/// Memos ignores unknown and read-only fields, so that sending one would be a silent loss.
fn tighten(schema: &mut Value, partial: bool) {
    let schema = schema.as_object_mut().unwrap();
    schema["properties"].as_object_mut().unwrap().retain(|_, field| field["readOnly"] != true);
    schema.insert("additionalProperties".into(), false.into());
    if partial {
        schema.remove("required");
    }
}

pub fn check(request: &Recorded) {
    if let Some(Err(flaw)) = DOCUMENT.as_ref().map(|document| validate(document, request)) {
        panic!("{} {} {}: {flaw}", request.method, request.uri, request.body);
    }
}

fn validate(document: &Value, request: &Recorded) -> Result<(), String> {
    let path = request.uri.path();
    // Downloads and the event stream are served outside the document, which also lacks share links.
    if path.starts_with("/file/") || path == "/api/sse" || path.contains("/shares") {
        return Ok(());
    }
    let method = request.method.as_str().to_lowercase();
    let mut paths = document["paths"].as_object().unwrap().iter();
    let operation = paths
        .find_map(|(template, item)| item.get(&method).filter(|_| fits(template, path)))
        .ok_or("no such operation")?;
    for (name, text) in form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes()) {
        let mut parameters = operation["parameters"].as_array().into_iter().flatten();
        let parameter = parameters
            .find(|it| it["name"] == *name && it["in"] == "query")
            .ok_or(format!("no parameter {name}"))?;
        let is_text = parameter["schema"]["type"] == "string";
        let value =
            if is_text { json!(text) } else { serde_json::from_str(&text).unwrap_or_default() };
        conform(&parameter["schema"], &value)?;
    }
    match operation.pointer("/requestBody/content/application~1json/schema") {
        Some(schema) => conform(
            &json!({"allOf": [schema], "components": document["components"]}),
            &request.body,
        ),
        None if request.body.is_null() => Ok(()),
        None => Err("the operation takes no body".into()),
    }
}

fn conform(schema: &Value, value: &Value) -> Result<(), String> {
    let validator =
        jsonschema::draft4::options().should_validate_formats(true).build(schema).unwrap();
    validator.validate(value).map_err(|error| error.to_string())
}

fn fits(template: &str, path: &str) -> bool {
    let verb = |segment: &str| segment.split_once(':').map(|(_, verb)| verb.to_owned());
    let segment_fits = |(wanted, given): (&str, &str)| match wanted {
        "*" => true,
        _ if wanted.starts_with('{') => !given.is_empty() && verb(wanted) == verb(given),
        _ => wanted == given,
    };
    template.split('/').count() == path.split('/').count()
        && template.split('/').zip(path.split('/')).all(segment_fits)
}

#[test]
#[ignore = "needs the OpenAPI document of Memos 26.11 in MEMOS_WIRE_DOCUMENT"]
fn the_check_refuses_what_older_releases_take() {
    let document = DOCUMENT.as_ref().expect("set MEMOS_WIRE_DOCUMENT");
    let verdict = |method, uri: &str, body| {
        validate(
            document,
            &Recorded { method, uri: uri.parse().unwrap(), headers: HeaderMap::new(), body },
        )
    };
    let reaction = |key: &str| json!({key: "memos/a", "reaction": {"reactionType": "x"}});
    assert_eq!(verdict(Method::POST, "/api/memos/a/reactions", reaction("parent")), Ok(()));
    assert!(verdict(Method::POST, "/api/memos/a/reactions", reaction("name")).is_err());
    assert!(verdict(Method::POST, "/api/memos", json!({"content": "x", "tags": []})).is_err());
    for uri in [
        "/api/v1/memos",
        "/api/memos/a/comments",
        "/api/users:stats",
        "/api/memos?state=GONE",
        "/api/memos?fields=name",
    ] {
        assert!(verdict(Method::GET, uri, Value::Null).is_err(), "{uri}");
    }
}
