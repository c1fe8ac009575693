//! Bodies whose schema does not say all that goes on the wire.

#![allow(clippy::unwrap_used)]

use memos_mcp_codegen::{Checked, document::Document, report::Source};
use serde_json::{Value, json};

use crate::harness::{call, fixture, keys};

include!("cases/bodies.generated.rs");

/// Each part, on one line and from its name on.
fn sent_parts(tool: &'static str, body: Value) -> Vec<String> {
    let wire = call(tools, tool).wire(json!({"body": body}));
    let parts = wire.split("form-data; name=").skip(1);
    parts.map(|part| part.split("\r\n--").next().unwrap().replace("\r\n", "|")).collect()
}

#[test]
fn a_part_is_written_as_its_encoding_says() {
    assert_eq!(
        sent_parts("parts", json!({"tags": ["a", "b"], "xml": "<a/>", "word": "w"})),
        [
            r#""tags"||a,b"#,
            r#""xml"|Content-Type: application/xml||<a/>"#,
            r#""word"|Content-Type: application/json; charset=utf-8||"w""#,
        ]
    );
}

#[test]
fn a_string_with_a_media_type_is_a_file() {
    assert_eq!(
        sent_parts("parts", json!({"table": {"text": "a,b"}})),
        [r#""table"; filename="table"|Content-Type: text/csv||a,b"#]
    );
}

#[test]
fn an_empty_schema_takes_a_file_or_a_value() {
    let raw = |value| sent_parts("parts", json!({"raw": value}));
    let file = r#""raw"; filename="raw"|Content-Type: application/octet-stream||hi"#;
    assert_eq!(raw(json!({"base64": "aGk="})), [file]);
    assert_eq!(raw(json!([{"text": "hi"}, {"text": "hi"}])), [file, file]);
    assert_eq!(raw(json!({"a": 1})), [r#""raw"|Content-Type: application/json||{"a":1}"#]);
    let wire = call(tools, "raw").wire(json!({"body": {"text": "hi"}}));
    assert_eq!(wire, "PUT /raw\ncontent-type: application/octet-stream\n\nhi");
}

#[test]
fn further_fields_may_be_files() {
    let file = r#""a"; filename="a"|Content-Type: application/octet-stream||hi"#;
    assert_eq!(sent_parts("only_files", json!({"a": {"text": "hi"}})), [file]);
    assert_eq!(
        sent_parts("files", json!({"book": {}, "a": {"text": "hi"}})),
        [r#""book"|Content-Type: application/json||{}"#, file]
    );
}

#[test]
fn a_curation_chooses_among_bodies_and_is_told_of_the_choice() {
    assert_eq!(keys(&call(tools, "either").arguments()["body"]["properties"]), ["cover"]);
    assert_eq!(
        call(tools, "either_as_json").wire(json!({"body": {"title": "Emma"}})),
        "POST /either\ncontent-type: application/json\n\n{\"title\":\"Emma\"}"
    );
    let document = Document::load(fixture("cases/bodies.yaml")).unwrap();
    let report = |more: &str| {
        let curation = Source::new("tools.toml", format!("[[tool]]\noperation = 'either'\n{more}"));
        match Checked::curated(&document, &curation) {
            Ok(checked) => checked.warnings().to_string(),
            Err(errors) => errors.to_string(),
        }
    };
    assert!(report("").contains("`either` sends `multipart/form-data`, not `application/json`"));
    assert_eq!(report("media_type = 'multipart/form-data'"), "");
    assert!(report("media_type = 'json'").contains("use `application/json` or `multipart/"));
}

#[test]
fn a_required_body_may_be_null_if_it_is_nullable() {
    assert!(call(tools, "nullable").wire(json!({"body": null})).ends_with("\n\nnull"));
    assert!(call(tools, "nullable").refusal(json!({})).contains("required"));
}

#[test]
fn a_read_only_or_hidden_field_is_not_a_further_value() {
    let open = call(tools, "open");
    assert!(open.wire(json!({"body": {"a": "b"}})).ends_with(r#"{"a":"b"}"#));
    for key in ["id", "owner"] {
        let refusal = format!("`body.{key}`: this field cannot be set, so leave it out.");
        assert_eq!(open.refusal(json!({"body": {key: "1"}})), refusal);
        assert!(!open.arguments().to_string().contains(&format!("\"{key}\"")));
    }
}
