//! What `diff` learns from the tools of two documents.

#![allow(clippy::unwrap_used)]

use std::fs;

use memos_mcp_codegen::{Inputs, document::Document, report::Source};

const PETS: &str = "openapi: 3.0.3
paths:
  /pets:
    get:
      responses: {200: {content: {application/json: {schema: {properties: {count: {type: integer}}}}}}}
    post:
      operationId: addPet
      parameters: []
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
components:
  schemas:
    Pet:
      required: [kind]
      properties: {kind: {type: string}, name: {type: string, nullable: true}}
      discriminator: {propertyName: kind, mapping: {cat: Cat}}
    Cat: {allOf: [{$ref: '#/components/schemas/Pet'}, {properties: {lives: {type: integer}}}]}
    Dog: {allOf: [{$ref: '#/components/schemas/Pet'}]}
";

fn load(text: &str) -> Document {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("api.yaml"), text).unwrap();
    Document::load(folder.path().join("api.yaml")).unwrap()
}

fn breaks(from: &str, to: &str, curation: Option<&str>) -> Vec<String> {
    assert!(PETS.contains(from), "{from}");
    let curation = curation.map(|text| Source::new("tools.toml", text));
    let inputs = Inputs { document: load(PETS), curation };
    let diff = inputs.diff(&load(&PETS.replacen(from, to, 1))).unwrap();
    diff.changes.iter().filter(|change| change.is_break()).map(ToString::to_string).collect()
}

#[test]
fn a_change_that_only_the_tools_show_is_a_break() {
    let cases = [
        (
            "lives: {type: integer}",
            "lives: {type: string}",
            "addPet: argument `body.lives` is retyped from integer to string",
        ),
        ("Dog: {allOf", "Dog: {x-allOf", "addPet: value \"Dog\" of argument `body.kind` is gone"),
        ("{cat: Cat}", "{tom: Cat}", "addPet: value \"cat\" of argument `body.kind` is gone"),
        (
            ", nullable: true",
            "",
            "addPet: argument `body.name` is retyped from string or null to string",
        ),
        (
            "application/json",
            "application/xml",
            "GET /pets: the result is retyped from object to text or bytes",
        ),
        (
            "application/json",
            "text/event-stream",
            "GET /pets: the operation can no longer be a tool: its reply is an event stream \
             (`text/event-stream`), which need never end",
        ),
        (
            "get:",
            "get:\n      operationId: count",
            "GET /pets: the operation has its tool `get_pets` renamed to `count`",
        ),
    ];
    for (from, to, expected) in cases {
        assert_eq!(breaks(from, to, None), [expected]);
    }
    let taken = breaks("paths:", "paths:\n  /a: {put: {operationId: add_pet}}", None);
    assert!(taken[0].contains("has its tool `add_pet` renamed to `add_pet_"), "{taken:?}");
}

#[test]
fn a_break_that_both_comparisons_find_is_said_once() {
    for (from, to) in [("count: {type: integer}", ""), ("name:", "nane:"), ("addPet", "newPet")] {
        assert_eq!(breaks(from, to, None).len(), 1, "{from}");
    }
}

#[test]
fn a_curation_that_no_longer_passes_is_a_break() {
    assert_eq!(
        breaks("name:", "nick:", Some("[[tool]]\noperation = 'addPet'\nhide = ['body.name']")),
        ["tools.toml no longer passes `check`: `body` has no field `name`"]
    );
}

#[test]
fn what_no_caller_must_give_is_no_break() {
    let cases = [
        ("[]", "[{name: Accept, in: header, required: true}]"),
        ("[]", "[{name: v, in: query, required: true, schema: {default: 1}}]"),
        ("[kind]\n      properties: {", "[kind, age]\n      properties: {age: {default: 1}, "),
        ("    Dog:", "    Eel: {allOf: [{$ref: '#/components/schemas/Pet'}]}\n    Dog:"),
    ];
    for (from, to) in cases {
        assert_eq!(breaks(from, to, None), [""; 0], "{to}");
    }
}
