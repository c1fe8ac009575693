//! What `diff` says of each kind of change.

use memos_mcp_codegen::{Inputs, compare::diff, report::Source};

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

fn report(from: &str, to: &str, curation: Option<&str>) -> String {
    assert!(PETS.contains(from), "{from}");
    between(PETS, &PETS.replace(from, to), curation)
}

fn between(old: &str, new: &str, curation: Option<&str>) -> String {
    let curation = curation.map(|text| Source::new("tools.toml", text));
    let diff = Inputs { document: load(old), curation }.diff(&load(new)).unwrap();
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
            "note: removePet: the operation is renamed to `deleteAnimal`\n\
             break: removePet: the operation has its tool `remove_pet` renamed to `delete_animal`",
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
            "schema: {type: integer}",
            "schema: {type: number}",
            "note: listPets: argument `limit` has changed from integer to number",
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

const SAME: &str = "0 breaks, 0 other changes\n";

#[test]
fn a_curation_limits_the_report_to_what_its_tools_show() {
    let hiding = Some("[[tool]]\noperation = 'addPet'\nhide = ['body.kind', 'body.mother']");
    for (from, to) in [("removePet", "deleteAnimal"), ("int32", "int64"), ("cat, dog", "cat")] {
        assert_eq!(report(from, to, hiding), SAME);
    }
    assert_eq!(
        report("required: []", "required: [kind]", hiding),
        "break: addPet: argument `body.kind` is newly required\n1 break, 0 other changes\n"
    );
    let omitting = Some("[schema.Pet]\nomit = ['id']\n[[tool]]\noperation = 'listPets'");
    assert_eq!(report("int32", "int64", omitting), SAME);
    assert_ne!(report("colour:", "color:", omitting), SAME);
}

#[test]
fn how_a_type_is_put_together_is_no_change() {
    let reply = |schema: &str| {
        format!(
            "paths: {{/a: {{get: {{responses: {{200: {{content: {{application/json: {{schema: {schema}}}}}}}}}}}}}}}"
        )
    };
    let whole = reply("{properties: {a: {properties: {x: {type: string}, y: {type: integer}}}}}");
    let split = reply(
        "{allOf: [{properties: {a: {properties: {x: {type: string}}}}}, \
         {properties: {a: {properties: {y: {type: integer}}}}}]}",
    );
    assert_eq!(between(&whole, &split, None), SAME);
    assert_eq!(between(&split, &whole, None), SAME);
    let retyped = between(&whole, &split.replace("integer", "boolean"), None);
    assert!(retyped.starts_with("break: GET /a: result field `a.y` is retyped"), "{retyped}");
}

#[test]
fn a_change_of_authentication_is_judged_by_the_secrets_that_callers_hold() {
    let with = |security: &str| {
        let schemes = "components:\n  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}, \
                       jwt: {type: http, scheme: bearer}}\n";
        format!("security: {security}\n{}", PETS.replace("components:\n", schemes))
    };
    let cases = [
        ("[]", "[{jwt: []}]", "break", "none to JWT (bearer)"),
        ("[{key: []}]", "[{jwt: []}]", "break", "KEY (header X-Key) to JWT (bearer)"),
        (
            "[{jwt: []}]",
            "[{jwt: [], key: []}]",
            "break",
            "JWT (bearer) to JWT (bearer) with KEY (header X-Key)",
        ),
        (
            "[{jwt: []}]",
            "[{jwt: []}, {key: []}]",
            "note",
            "JWT (bearer) to JWT (bearer) or KEY (header X-Key)",
        ),
        ("[{jwt: []}]", "[]", "note", "JWT (bearer) to none"),
    ];
    for (old, new, level, words) in cases {
        let report = between(&with(old), &with(new), None);
        let expected = format!(
            "{level}: listPets: authentication has changed from {words}\n    also in addPet, removePet\n"
        );
        assert!(report.starts_with(&expected), "{report}");
    }
    assert_eq!(between(&with("[]"), &with("[{}, {jwt: []}]"), None), SAME);
}

/// A ring of `count` schemas, each with an operation of its own.
fn ring(count: usize, operations: usize, kind: &str) -> String {
    let reference = |at: usize| format!("{{$ref: '#/components/schemas/S{}'}}", at % count);
    let path = |at| {
        let content = format!("{{application/json: {{schema: {}}}}}", reference(at));
        format!("  /s{at}: {{get: {{responses: {{200: {{content: {content}}}}}}}}}\n")
    };
    let schema = |at| {
        format!(
            "    S{at}: {{properties: {{size: {{type: {kind}}}, next: {}}}}}\n",
            reference(at + 1)
        )
    };
    let paths: String = (0..operations).map(path).collect();
    format!(
        "paths:\n{paths}components:\n  schemas:\n{}",
        (0..count).map(schema).collect::<String>()
    )
}

#[test]
fn linked_types_are_traced_to_a_bounded_number_of_operations() {
    let diff = diff(&load(&ring(200, 200, "string")), &load(&ring(200, 200, "boolean")), None);
    assert_eq!(diff.changes.len(), 200 * 11);
    let report = diff.to_string();
    assert!(report.ends_with("GET /s9 and more\n200 breaks, 0 other changes\n"), "{report}");
    assert!(report.lines().all(|line| line.len() < 250), "{report}");
}

#[test]
fn rings_of_different_lengths_are_not_paired_in_every_way() {
    let report = between(&ring(40, 1, "string"), &ring(41, 1, "string"), None);
    assert!(report.contains("cannot be compared"), "{report}");
}

#[test]
fn many_renamed_parameters_are_each_found() {
    let with = |stem: &str| {
        let parameters: Vec<_> =
            (0..300).map(|at| format!("{{name: {stem}{at}, in: query}}")).collect();
        format!("paths: {{/a: {{get: {{parameters: [{}]}}}}}}", parameters.join(", "))
    };
    let report = between(&with("filter_"), &with("filters_"), None);
    assert!(report.contains("`filter_299` is renamed to `filters_299`"), "{report}");
    assert!(report.ends_with("300 breaks, 0 other changes\n"), "{report}");
}
