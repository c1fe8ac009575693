//! What `diff` says of each kind of change.

use memos_mcp_codegen::compare::{Curated, diff};

use crate::load;

pub const PETS: &str = "paths:
  /v1/pets:
    get:
      operationId: listPets
      parameters: [{name: limit, in: query, schema: {type: integer}}]
      responses: {200: {content: {application/json: {schema: {items: {$ref: '#/components/schemas/Pet'}}}}}}
    post:
      operationId: addPet
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
  /v1/pets/{pet}:
    delete: {operationId: removePet}
components:
  schemas:
    Pet:
      required: []
      properties:
        id: {type: integer, format: int32, readOnly: true}
        colour: {type: string}
        kind: {enum: [cat, dog]}
        mother: {$ref: '#/components/schemas/Pet'}
        chip: {oneOf: [{type: string}, {type: integer}]}
";

fn report(from: &str, to: &str, only: Option<&[Curated]>) -> String {
    assert!(PETS.contains(from), "{from}");
    let diff = diff(&load(PETS), &load(&PETS.replace(from, to)), only);
    assert_eq!(diff.breaks(), diff.to_string().contains("break: "));
    diff.to_string()
}

#[test]
fn each_kind_of_change_is_named_and_judged() {
    let cases = [
        ("delete: {operationId: removePet}", "{}", "break: removePet: the operation is gone"),
        (
            "removePet",
            "deleteAnimal",
            "break: removePet: the operation is renamed to `deleteAnimal`",
        ),
        (
            "delete:",
            "post:",
            "note: removePet: the operation has moved from `DELETE /v1/pets/{pet}` to `POST /v1/pets/{pet}`",
        ),
        (
            "removePet}",
            "removePet}\n    get: {}",
            "note: GET /v1/pets/{pet}: the operation is newly available",
        ),
        ("/v1/", "/api/v2/", "note: the API's root has moved from `/v1/` to `/api/v2/`"),
        ("{pet}", "{id}", "break: removePet: argument `pet` is renamed to `id`"),
        (
            "in: query",
            "in: query, required: true",
            "break: listPets: argument `limit` is newly required",
        ),
        (
            "in: query",
            "in: header",
            "note: listPets: argument `limit` has moved from `query` to `header`",
        ),
        (
            "schema: {type: integer}",
            "schema: {type: string}",
            "break: listPets: argument `limit` is retyped from integer to string",
        ),
        (
            "int32",
            "int64",
            "break: listPets: result field `id` is retyped from integer (int32) to integer (int64)",
        ),
        (
            "colour:",
            "color:",
            "break: listPets: result field `colour` is renamed to `color`\n    also in addPet",
        ),
        (
            "colour: {type: string}",
            "",
            "break: listPets: result field `colour` is gone\n    also in addPet",
        ),
        ("colour: {", "colour: {readOnly: true, ", "break: addPet: argument `body.colour` is gone"),
        (
            "required: []",
            "required: [id, kind]",
            "break: addPet: argument `body.kind` is newly required",
        ),
        (
            "colour:",
            "age: {}\n        colour:",
            "note: listPets: result field `age` is newly available\n    also in addPet",
        ),
        (
            "dog]",
            "dog, eel]",
            "note: listPets: value \"eel\" of result field `kind` is newly available\n    also in addPet",
        ),
        (
            "cat, dog",
            "cat",
            "note: listPets: value \"dog\" of result field `kind` is gone\nbreak: addPet: value \"dog\" of argument `body.kind` is gone",
        ),
        (
            "{type: integer}]}",
            "{type: integer}, {type: boolean}]}",
            "note: listPets: form `boolean` of result field `chip` is newly available\n    also in addPet",
        ),
    ];
    for (from, to, expected) in cases {
        let report = report(from, to, None);
        assert_eq!(report.trim_end().rsplit_once('\n').unwrap().0, expected);
    }
}

#[test]
fn the_name_of_a_type_is_no_change() {
    let renamed = load(&PETS.replace("/Pet'", "/Animal'").replace(" Pet:", " Animal:"));
    assert_eq!(diff(&load(PETS), &renamed, None).to_string(), "0 breaks, 0 other changes\n");
}

#[test]
fn a_curation_limits_the_report_to_its_tools() {
    let hidden = vec!["body.kind".to_owned()];
    let only = [Curated { operation: "POST /v1/pets".into(), at: None, hidden }];
    for (from, to) in [("removePet", "deleteAnimal"), ("int32", "int64"), ("cat, dog", "cat")] {
        assert_eq!(report(from, to, Some(&only)), "0 breaks, 0 other changes\n");
    }
    assert_eq!(
        report("required: []", "required: [kind]", Some(&only)),
        "break: addPet: argument `body.kind` is newly required\n1 break, 0 other changes\n"
    );
}
