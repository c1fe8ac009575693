//! References within a file and between files.

use memos_mcp_codegen::document::FLAW;
use serde_json::json;

use crate::{Folder, flaw, load, warnings};

fn many_files() -> Folder {
    let root = "openapi: 3.0.0
paths:
  /pets: {$ref: 'paths/all%20pets.yaml'}
components:
  schemas:
    Animal: {$ref: './types/pet.json'}
    Toy: {type: string}
";
    let pets = "get:
  parameters:
    - $ref: '../common.yaml#/limit'
  responses:
    200:
      content:
        application/json:
          schema: {$ref: '../types/../types/pet.json'}
";
    let pet = r##"{"properties": {
  "mother": {"$ref": "#"},
  "toy": {"$ref": "../common.yaml#/Toy"},
  "label": {"$ref": "../api.yaml#/components/schemas/Toy"}
}}"##;
    let common = "limit:\n  name: limit\n  in: query\nToy:\n  type: object\n";
    let files = [("paths/all pets.yaml", pets), ("types/pet.json", pet), ("common.yaml", common)];
    Folder::with(&[&[("api.yaml", root)], &files[..]].concat())
}

#[test]
fn many_files_become_one_with_each_schema_once() {
    let document = many_files().load("api.yaml").unwrap();
    let to = |name: &str| json!({ "$ref": format!("#/components/schemas/{name}") });
    let get = &document.root()["paths"]["/pets"]["get"];
    assert_eq!(get["parameters"][0]["name"], "limit");
    assert_eq!(get["responses"]["200"]["content"]["application/json"]["schema"], to("Animal"));
    let properties = json!({ "mother": to("Animal"), "toy": to("Toy2"), "label": to("Toy") });
    let schemas = json!({
        "Animal": { "type": "object", "properties": properties },
        "Toy": { "type": "string" },
        "Toy2": { "type": "object" },
    });
    assert_eq!(document.root()["components"]["schemas"], schemas);
    assert_eq!(document.files().len(), 4);
}

#[test]
fn a_part_is_located_where_it_was_written() {
    let folder = many_files();
    let document = folder.load("api.yaml").unwrap();
    let place = |pointer| folder.relative(document.locate(pointer).unwrap());
    assert_eq!(place("/paths/~1pets/get"), "paths/all pets.yaml:1");
    assert_eq!(place("/paths/~1pets/get/parameters/0/in"), "common.yaml:3");
    assert_eq!(place("/components/schemas/Animal/properties/toy/nothing"), "types/pet.json:3");
}

#[test]
fn a_dangling_reference_is_shown_with_the_nearest_name() {
    let text = "openapi: 3.0.0 # café
components:
  schemas:
    Pet: {type: object}
    Pets:
      items:
        $ref: '#/components/schemas/Pte'
";
    let folder = Folder::with(&[("api.yaml", text)]);
    let document = folder.load("api.yaml").unwrap();
    let marker = &document.root()["components"]["schemas"]["Pets"]["items"][FLAW];
    let expected = "\
error: the reference `#/components/schemas/Pte` leads nowhere
 --> api.yaml:7:9
  |
7 |         $ref: '#/components/schemas/Pte'
  |         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  |
  = help: did you mean `Pet`?";
    assert_eq!(folder.relative(document.flaw(marker).unwrap().diagnostic()), expected);
}

#[test]
fn a_reference_that_cannot_be_followed_is_a_flaw_of_its_schema() {
    let cases = [
        ("'https://pets.invalid/pet.json'", "is a URL or an absolute path, which is never fetched"),
        ("'//pets.invalid/pet.json'", "is a URL or an absolute path"),
        ("/pet.json", "is a URL or an absolute path"),
        ("absent.yaml", "there is no such file"),
        ("broken.yaml", "broken.yaml` as YAML"),
        ("folder", "is not a file"),
        ("'#/components/schemas/It'", "in a circle"),
        ("#/components/schemas/Unquoted", "a `$ref` must be text"),
    ];
    for (reference, cause) in cases {
        let text = format!("openapi: 3.0.0\ncomponents:\n schemas:\n  It:\n   $ref: {reference}");
        let files = [("api.yaml", &*text), ("broken.yaml", "a: [1"), ("folder/a", "")];
        let document = Folder::with(&files).load("api.yaml").unwrap();
        let message = flaw(&document, &document.root()["components"]["schemas"]["It"]);
        assert!(message.contains(cause), "{reference}: {message}");
    }
}

#[test]
fn a_path_whose_file_is_missing_is_named_and_the_file_watched() {
    let document = load("paths: {/pets: {$ref: pets.yaml}}");
    assert!(
        warnings(&document)[0].starts_with("the operations of `/pets` are left out: cannot read")
    );
    assert!(document.files()[1].ends_with("pets.yaml"));
}

#[test]
fn ids_anchors_and_nested_definitions_resolve_without_fetching() {
    let document = load(
        "components:
          schemas:
            A: {$id: 'https://pets.invalid/a', type: string}
            B: {$anchor: bee, type: integer}
            It:
              $defs: {C: {type: boolean}}
              anyOf: [{$ref: 'https://pets.invalid/a'}, {$ref: '#bee'}, {$ref: '#/$defs/C'}]",
    );
    let targets = ["A", "B", "C"].map(|it| json!({ "$ref": format!("#/components/schemas/{it}") }));
    assert_eq!(document.root()["components"]["schemas"]["It"]["anyOf"], json!(targets));
}

#[test]
fn a_shared_response_keeps_one_type() {
    let document = load(
        "paths: {/a: {get: &get {responses: {200: {$ref: '#/components/responses/Page'}}}, put: *get}}
        \ncomponents: {responses: {Page: {content: {application/json: {schema: {properties: {n: {}}}}}}}}",
    );
    for method in ["get", "put"] {
        let content = &document.root()["paths"]["/a"][method]["responses"]["200"]["content"];
        assert_eq!(content["application/json"]["schema"]["$ref"], "#/components/schemas/Page");
    }
}

#[test]
fn a_long_chain_of_schemas_needs_no_stack() {
    let link =
        |n: usize| format!("  S{n}: {{items: {{$ref: '#/definitions/S{}'}}}}\n", (n + 1) % 3000);
    let document = load(&format!("definitions:\n{}", (0..3000).map(link).collect::<String>()));
    assert_eq!(document.root()["components"]["schemas"].as_object().unwrap().len(), 3000);
}

#[test]
fn properties_may_refer_to_the_mapping_that_holds_their_schema() {
    let document = load("definitions: {A: {properties: {$ref: '#/definitions'}}}");
    let properties = &document.root()["components"]["schemas"]["A"]["properties"];
    assert_eq!(*properties, json!({ "A": { "$ref": "#/components/schemas/A" } }));
}
