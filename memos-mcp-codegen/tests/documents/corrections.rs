//! Correcting a document with an OpenAPI Overlay.

use memos_mcp_codegen::{Checked, document::Document};
use serde_json::json;

use crate::{Folder, yaml};

const API: &str = "openapi: 3.0.3
paths:
  /pets:
    get:
      tags: [pets]
      parameters:
        - {name: debug, in: query}
        - {name: trace, in: query}
        - {name: version, in: query, schema: {type: string, enum: [1.10, 2.0]}}
      responses: {200: {content: {application/json: {schema: {$ref: 'types.yaml#/Pet'}}}}}
components: {schemas: {Toy: {properties: {size: {type: integer}}}}}
";

fn corrected(actions: &str) -> Result<Document, String> {
    let overlay = format!("overlay: 1.1.0\nextends: ../api.yaml\nactions:\n{actions}");
    let files =
        [("api.yaml", API), ("types.yaml", "Pet: {type: object}"), ("fix/it.yaml", &overlay)];
    Folder::with(&files).load("fix/it.yaml")
}

#[test]
fn actions_update_copy_and_remove_in_order() {
    let document = corrected(
        "- {target: $.components.schemas.Toy.properties.size, update: {type: string, default: 1.50}}
- target: $.paths.*.get.parameters[?@.name == 'debug' || match(@.name, 'tr.*')]
  remove: true
- target: $.paths['/pets'].get.parameters
  update: {name: page, in: query}
- {target: $.paths.*.get, update: {tags: [more], operationId: listPets}}
- {target: $.components.schemas, update: {Ball: {}}}
- {target: $.components.schemas.Ball, copy: $.components.schemas.Toy}",
    )
    .unwrap();
    let (get, schemas) =
        (&document.root()["paths"]["/pets"]["get"], &document.root()["components"]["schemas"]);
    assert_eq!(get["tags"], json!(["pets", "more"]));
    assert_eq!(get["operationId"], "listPets");
    let names: Vec<_> =
        get["parameters"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["version", "page"]);
    // Numbers that stand for text keep their spelling, wherever they were written.
    assert_eq!(get["parameters"][0]["schema"]["enum"], json!(["1.10", "2.0"]));
    assert_eq!(schemas["Ball"]["properties"]["size"], yaml("{type: string, default: '1.50'}"));
    assert_eq!(schemas["Pet"]["type"], "object");
    assert!(document.is_overlaid());
    assert_eq!(document.files().len(), 3);
}

#[test]
fn the_manuals_overlay_applies() {
    let manual = include_str!("../../../docs/documents.md");
    let overlay = manual.split("```").find_map(|block| block.strip_prefix("yaml\n")).unwrap();
    let document =
        Folder::with(&[("api.yaml", API), ("it.yaml", overlay)]).load("it.yaml").unwrap();
    assert_eq!(
        document.root()["components"]["schemas"]["Toy"]["properties"]["size"]["type"],
        "string"
    );
}

#[test]
fn an_action_that_matches_nothing_is_an_error_at_its_target() {
    let expected = "\
error: `$.paths['/pet'].get` matches nothing in the document
 --> fix/it.yaml:4:3
  |
4 | - target: $.paths['/pet'].get
  |   ^^^^^^^^^^^^^^^^^^^^^^^^^^^
  |
  = help: correct the path, or remove the action if the document no longer needs it";
    assert_eq!(corrected("- target: $.paths['/pet'].get\n  remove: true").unwrap_err(), expected);
}

#[test]
fn a_flaw_that_an_overlay_adds_is_shown_in_the_overlay() {
    let document = corrected("- {target: $..schema, update: {$ref: '#/nowhere'}}").unwrap();
    let curation =
        memos_mcp_codegen::report::Source::new("tools.toml", "[[tool]]\noperation = 'GET /pets'");
    let report = Checked::curated(&document, &curation).err().unwrap().to_string();
    assert!(report.contains("it.yaml:4:"), "{report}");
}

#[test]
fn a_wrong_action_names_its_cause() {
    let deep = format!("- {{target: '$[?{}@.a{}]', remove: true}}", "(".repeat(50), ")".repeat(50));
    let doubling = "- {target: $.paths.*.get.tags, copy: $.paths.*.get.tags}\n".repeat(40);
    let cases = [
        ("", "has no `actions`"),
        ("- {update: {}}", "needs a `target`"),
        ("- {target: $.paths}", "needs one of `update`"),
        ("- {target: $.paths, updates: {}}", "has no key `updates`"),
        ("- {target: $.paths./pets, remove: true}", "is not JSONPath"),
        ("- {target: $, remove: true}", "the root cannot be removed"),
        ("- {target: $.paths, update: text}", "cannot merge string into the object at `/paths`"),
        ("- {target: $.paths, copy: $..name}", "exactly one value"),
        (&deep, "levels of brackets"),
        (&doubling.replace("get.tags", "get.parameters"), "more than the limit of 64 MiB"),
    ];
    for (actions, expected) in cases {
        let error = corrected(actions).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_overlay_extends_a_local_file_or_another_overlay() {
    let with = |extends: &str| {
        let overlay = |extends: &str, tag: &str| {
            format!("overlay: 1.0.0\n{extends}\nactions: [{{target: $..tags, update: {tag}}}]")
        };
        let (first, second) = (overlay("extends: api.yaml", "a"), overlay(extends, "b"));
        Folder::with(&[("api.yaml", API), ("a.yaml", &first), ("b.yaml", &second)]).load("b.yaml")
    };
    let both = with("extends: ./a.yaml").unwrap();
    assert_eq!(both.root()["paths"]["/pets"]["get"]["tags"], json!(["pets", "a", "b"]));
    for (extends, expected) in [
        ("", "does not say which document"),
        ("extends: https://example.com/api.yaml", "never fetched"),
        ("extends: lost.yaml", "is not a file"),
        ("extends: b.yaml", "over 16 overlays"),
    ] {
        let error = with(extends).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
