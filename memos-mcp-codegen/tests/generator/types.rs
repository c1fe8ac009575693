//! Schemas as Rust types: what a model is shown, and what survives the trip to the API and back.

use memos_mcp_codegen::Checked;
use serde_json::{Value, json};

use crate::harness::{call, document, keys};

include!("cases/types.generated.rs");

fn fields() -> Value {
    call(tools, "echo").arguments()["body"]["properties"].take()
}

#[track_caller]
fn assert_round_trip(body: Value) {
    let echo = call(tools, "echo").answered(200, &body);
    let wire = echo.wire(json!({"body": body}));
    assert_eq!(wire.rsplit('\n').next().and_then(|sent| sent.parse().ok()), Some(body.clone()));
    assert_eq!(echo.result(json!({"body": {}})), body);
}

fn refusal(body: Value) -> String {
    call(tools, "echo").refusal(json!({"body": body}))
}

#[test]
fn schemas_have_nothing_that_a_client_refuses() {
    let definition = call(tools, "echo").definition();
    for schema in [&definition["inputSchema"], &definition["outputSchema"]] {
        assert_eq!(schema["type"], "object");
        assert!(schema.get("anyOf").is_none());
        let text = schema.to_string();
        for refused in [
            "$ref",
            "$defs",
            "nullable",
            "\"pattern\"",
            "\"format\"",
            "oneOf",
            "allOf",
            "\"type\":[",
        ] {
            assert!(!text.contains(refused), "{refused} in {text}");
        }
    }
    assert!(fields()["loose"]["items"].is_object());
}

#[test]
fn a_recursive_schema_is_cut_but_still_checked() {
    assert_eq!(fields()["tree"]["properties"]["left"]["type"], "object");
    assert_round_trip(json!({"tree": {"left": {"left": {"named": {"a": {"leaf": true}}}}}}));
    let error = refusal(json!({"tree": {"left": {"left": {"leaf": 3}}}}));
    assert_eq!(error, "`body.tree.left.left.leaf`: expected a boolean, got 3.");
}

#[test]
fn a_discriminated_union_is_one_object_with_a_tag() {
    let pet = fields()["pet"].take();
    assert_eq!(keys(&pet["properties"]), ["kind", "name", "lives", "tricks", "weeks"]);
    assert_eq!(pet["properties"]["kind"]["enum"], json!(["cat", "dog", "Kitten", "Pet"]));
    assert_eq!(pet["required"], json!(["kind"]));
    assert_eq!(
        pet["description"],
        "Give one form (? is optional): {kind=cat, lives} | {kind=dog, tricks?} | \
         {kind=Kitten, lives, weeks?} | {kind=Pet}"
    );
    assert_round_trip(json!({"pet": {"kind": "cat", "name": "Tib", "lives": 9}}));
    assert_round_trip(json!({"pet": {"kind": "dog", "tricks": true}}));
    assert_round_trip(json!({"pet": {"kind": "Kitten", "lives": 9, "weeks": 3}}));
    assert_round_trip(json!({"pet": {"kind": "Pet"}}));
}

#[test]
fn overlapping_parts_narrow_a_shared_field() {
    let overlap = fields()["overlap"].take();
    assert_eq!(
        overlap["properties"]["size"],
        json!({"type": "integer", "minimum": 1, "maximum": 9})
    );
    assert_eq!(overlap["required"], json!(["size", "a"]));
    assert_round_trip(json!({"overlap": {"size": 3, "a": "x"}}));
}

#[test]
fn a_contradiction_is_untyped() {
    assert_round_trip(json!({"contradiction": [1, "two"]}));
}

#[test]
fn enum_values_that_look_alike_stay_apart() {
    let values = ["a_b", "a__b", "", "-1", "Other"];
    assert_eq!(fields()["order"]["enum"], json!(values));
    for value in values {
        assert!(!matches!(AllOrder::from(value), AllOrder::Other(_)));
        assert_round_trip(json!({"order": value}));
    }
    assert!(refusal(json!({"order": "b"})).contains("is not allowed"));
}

#[test]
fn nullable_enums_take_null() {
    let wire = call(tools, "echo").wire(json!({"body": {"order": null, "maybe": null}}));
    assert!(wire.ends_with(r#"{"order":null,"maybe":null}"#), "{wire}");
    assert!(refusal(json!({"maybe": 3})).contains("Use one of: 1, 2."));
}

#[test]
fn a_union_of_strings_is_a_string() {
    assert_eq!(
        fields()["model"],
        json!({"type": "string", "description": "Known values: small, large."})
    );
    assert_round_trip(json!({"model": "tiny"}));
}

#[test]
fn a_union_of_kinds_keeps_each_with_its_bounds() {
    assert_round_trip(json!({"prompt": "[1]"}));
    assert_round_trip(json!({"prompt": [1, 2]}));
    assert_eq!(refusal(json!({"prompt": [-1]})), "`body.prompt[0]`: expected at least 0, got -1.");
}

#[test]
fn read_only_fields_are_not_arguments_and_write_only_ones_are_not_results() {
    assert!(fields().get("id").or(fields().get("history")).is_none());
    assert!(refusal(json!({"id": "1"})).contains("unknown name"));
    let echo = call(tools, "echo").answered(200, &json!({"id": "1", "password": "hunter2"}));
    assert_eq!(echo.result(json!({"body": {"password": "hunter2"}})), json!({"id": "1"}));
}

#[test]
fn numbers_keep_their_spelling() {
    assert_eq!(fields()["ratio"], json!({"type": "number"}));
    assert_round_trip(json!({"ratio": 3}));
    assert_round_trip(json!({"ratio": 0.5}));
    let wire = call(tools, "echo").wire(json!({"body": {"count": u64::MAX}}));
    assert!(wire.ends_with(r#"{"count":18446744073709551615}"#), "{wire}");
}

#[test]
fn a_pattern_in_another_dialect_is_left_to_the_api() {
    assert_round_trip(json!({"email": "a@example.com"}));
}

#[test]
fn a_union_keeps_its_base_through_a_middle_type_and_its_branches_when_extended() {
    let to = |name: &str| json!({"$ref": format!("#/components/schemas/{name}")});
    let with = |field: &str| json!({"properties": {field: {"type": "string"}}});
    let schemas = json!({
        "Top": {"properties": {"top": {}}, "oneOf": [to("Leaf"), with("other")], "discriminator": {"propertyName": "top"}},
        "Middle": {"allOf": [to("Top"), with("middle")]},
        "Leaf": {"allOf": [to("Middle"), with("leaf")]},
        "Extended": {"allOf": [to("Top"), with("extension")]},
    });
    let body = json!({"properties": {"extended": to("Extended"), "leaf": to("Leaf")}});
    let operation = json!({"requestBody": {"content": {"application/json": {"schema": body}}}, "responses": {}});
    let paths = json!({"/": {"post": operation}});
    let document =
        document(&json!({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}}));
    let module = Checked::all(&document).expand().unwrap();
    let fields = |name: &str| -> Vec<&str> {
        let lines = module
            .lines()
            .map(str::trim)
            .skip_while(|line| *line != format!("pub struct {name} {{"));
        lines
            .take_while(|line| *line != "}")
            .filter_map(|line| Some(line.strip_prefix("pub ")?.split_once(':')?.0))
            .collect()
    };
    assert_eq!(fields("LeafInput"), ["top", "middle", "leaf"]);
    assert_eq!(fields("ExtendedInput"), ["top", "middle", "leaf", "other", "extension"]);
}

#[test]
fn one_branchs_field_may_be_a_further_value_of_another() {
    assert_round_trip(json!({"setting": {"value": 1}}));
    assert_round_trip(json!({"setting": {"value": "text"}}));
}

#[test]
fn a_pattern_between_slashes_has_its_flags() {
    assert_round_trip(json!({"word": "aBc"}));
    assert!(refusal(json!({"word": "a1"})).contains("does not match"));
}

#[test]
fn a_reply_that_fits_no_form_still_loses_its_write_only_fields() {
    let echo = call(tools, "echo").answered(200, &json!({"login": {"age": "old", "pin": "1"}}));
    assert_eq!(echo.result(json!({"body": {}})), json!({"login": {"age": "old"}}));
}

#[test]
fn a_float_in_a_reply_need_not_be_finite() {
    assert_eq!(fields()["weight"], json!({"type": "number"}));
    assert_round_trip(json!({"weight": 0.5}));
    for weight in ["NaN", "Infinity", "-Infinity"] {
        let echo = call(tools, "echo").answered(200, &json!({"weight": weight}));
        assert_eq!(echo.result(json!({"body": {}})), json!({"weight": weight}));
        assert!(echo.definition()["outputSchema"]["properties"].get("weight").is_none());
    }
}

#[test]
fn unions_that_double_with_each_level_are_cut_short_and_spare_other_tools() {
    let to = |level: usize| json!({"$ref": format!("#/components/schemas/S{level}")});
    let both = |level| json!({"properties": {"a": to(level), "b": to(level)}});
    let mut schemas: Value = (1..40).map(|level| (format!("S{level}"), both(level + 1))).collect();
    schemas["S0"] = json!({"oneOf": [both(0), {"properties": {"a": to(1)}}]});
    schemas["S40"] = json!({"type": "string"});
    let taking = |body| json!({"requestBody": {"content": {"application/json": {"schema": body}}}});
    let plain = json!({"oneOf": [{"type": "string"}, {"type": "boolean"}]});
    let paths = json!({"/": {"post": taking(to(0)), "put": taking(plain)}});
    let document =
        document(&json!({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}}));
    let checked = Checked::all(&document);
    assert!(checked.types() < 2_100 && checked.untyped_places() > 0, "{}", checked.types());
    assert!(checked.expand().unwrap().contains("pub enum PutBody"));
}
