//! Laying a checkout's API over a shipped document.

use memos_mcp_codegen::Inputs;
use memos_mcp_codegen::document::Document;
use memos_mcp_codegen::report::Source;
use serde_json::json;

use crate::changes::PETS;
use crate::{Folder, flaw, load, yaml};

/// The checkout has another root and its own name for the type, besides the `edits`.
fn overlaid(edits: &[(&str, &str)], varies: &[&str]) -> Result<Document, String> {
    let text = edits.iter().fold(PETS.to_owned(), |text, (from, to)| text.replace(from, to));
    let text =
        text.replace("/Pet'", "/Animal'").replace(" Pet:", " Animal:").replace("/v1", "/api");
    let folder = Folder::with(&[("new.yaml", &format!("openapi: 3.0.0\n{text}"))]);
    let tools =
        ["listPets", "addPet", "removePet"].map(|it| format!("[[tool]]\noperation = '{it}'\n"));
    let curation =
        Some(Source::new("tools.toml", format!("varies = {varies:?}\n{}", tools.concat())));
    let overlaid =
        Inputs { document: load(PETS), curation }.overlaid_with(&folder.load("new.yaml").unwrap());
    overlaid.map(|inputs| inputs.document).map_err(|report| folder.relative(report))
}

#[test]
fn the_shipped_document_keeps_its_paths_names_and_optional_fields() {
    let edits = [("required: []", "required: [kind]"), ("{pet}", "{id}")];
    assert_eq!(overlaid(&edits, &[]).unwrap().root(), load(PETS).root());
}

#[test]
fn what_the_checkout_adds_is_added_as_optional() {
    let toy = "  schemas:\n    Toy: {properties: {owner: {$ref: '#/components/schemas/Pet'}}}\n";
    let edits = [
        (
            "[{name: limit",
            "[{name: q, in: query, required: true, description: Words.}, {name: limit",
        ),
        ("required: []", "required: [toy]"),
        (
            "colour:",
            "toy: {$ref: '#/components/schemas/Toy'}\n        lost: {$ref: '#/a'}\n        colour:",
        ),
        ("  schemas:\n", toy),
        ("dog]", "dog, eel]"),
    ];
    let document = overlaid(&edits, &[]).unwrap();
    assert_eq!(
        document.root()["paths"]["/v1/pets"]["get"]["parameters"][1],
        yaml("{name: q, in: query, required: false, description: Words., schema: {type: string}}")
    );
    let schemas = &document.root()["components"]["schemas"];
    assert_eq!(schemas["Pet"].get("required"), None);
    assert_eq!(schemas["Pet"]["properties"]["kind"]["enum"], json!(["cat", "dog", "eel"]));
    assert_eq!(schemas["Pet"]["properties"]["toy"]["$ref"], "#/components/schemas/Toy");
    assert_eq!(schemas["Toy"]["properties"]["owner"]["$ref"], "#/components/schemas/Pet");
    assert_eq!(
        flaw(&document, &schemas["Pet"]["properties"]["lost"]),
        "the reference `#/a` leads nowhere"
    );
    assert!(
        document.locate("/components/schemas/Toy").unwrap().source.path().ends_with("new.yaml")
    );
    assert_eq!(document.files().len(), 2);
}

#[test]
fn a_renamed_operation_is_an_error_at_its_curation() {
    let expected = "\
error: the operation `removePet` is renamed to `erasePet` in `new.yaml`
  --> tools.toml:7:13
   |
 7 | operation = 'removePet'
   |             ^^^^^^^^^^^ curated here
   |
  ::: new.yaml:12:14
   |
12 |     delete: {operationId: erasePet}
   |              --------------------- as it is now
   |
   = help: did you mean `erasePet`? To support both, add \"removePet\" to `varies` and translate it at run time";
    assert_eq!(overlaid(&[("removePet", "erasePet")], &[]).unwrap_err(), expected);
}

#[test]
fn what_is_lacking_moved_or_retyped_must_be_in_varies() {
    let cases = [
        ("colour: {type: string}", "", "Pet.colour"),
        ("int32", "int64", "Pet.id"),
        ("cat, dog", "cat", "Pet.kind.dog"),
        ("in: query", "in: header", "listPets.limit"),
        ("delete:", "post:", "removePet"),
    ];
    for (from, to, name) in cases {
        let report = overlaid(&[(from, to)], &[]).unwrap_err();
        assert_eq!(report.matches("error:").count(), 1, "{report}");
        assert!(report.contains(&format!("add \"{name}\" to `varies`")), "{report}");
        assert_eq!(overlaid(&[(from, to)], &[name]).unwrap().root(), load(PETS).root());
    }
}

#[test]
fn what_varies_is_not_added() {
    let edits = [("dog]", "dog, eel, ant]")];
    let varies = ["Pet.kind.ant", "Pet.kind.eel"];
    assert_ne!(overlaid(&edits, &varies[..1]).unwrap().root(), load(PETS).root());
    assert_eq!(overlaid(&edits, &varies).unwrap().root(), load(PETS).root());
}

#[test]
fn new_forms_and_subtypes_are_added() {
    let shipped = "paths:
  /a: {post: {operationId: add, requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}}}
components:
  schemas:
    Pet: {oneOf: [{$ref: '#/components/schemas/Cat'}, {$ref: '#/components/schemas/Dog'}], discriminator: {propertyName: kind}}
    Cat: {properties: {kind: {type: string}, chip: {oneOf: [{type: string}, {type: integer}]}}}
    Dog: {properties: {kind: {type: string}}}
";
    let checkout = shipped.replace("Dog'}]", "Dog'}, {$ref: '#/components/schemas/Eel'}]");
    let checkout = checkout.replace("integer}]", "integer}, {type: boolean}]")
        + "    Eel: {properties: {kind: {type: string}, volts: {type: integer}}}";
    let curation = Some(Source::new("tools.toml", "[[tool]]\noperation = 'add'"));
    let inputs =
        Inputs { document: load(shipped), curation }.overlaid_with(&load(&checkout)).unwrap();
    assert_eq!(inputs.diff(&load(&checkout)).unwrap().to_string(), "0 breaks, 0 other changes\n");
}
