//! What a document says of how to use a tool, and where it is loose or untrue.

use memos_mcp_tools::Credentials;
use serde_json::json;

use crate::{
    harness::{Call, call, keys},
    stand_in::{StandIn, reply},
};

include!("cases/usage.generated.rs");

#[test]
fn a_credential_that_is_listed_as_a_parameter_or_a_field_is_no_argument() {
    assert_eq!(call(tools, "list_alerts").arguments().get("token"), None);
    assert_eq!(keys(&call(tools, "set_alert").arguments()), ["id", "body"]);
    assert_eq!(keys(&call(tools, "add_alert").arguments()["body"]["properties"]), ["text"]);
    assert_eq!(keys(&call(tools, "accept").arguments()), ["token"], "this one is data");

    let credentials = Credentials::bearer("s3cret").unwrap();
    let list = Call { credentials, ..call(tools, "list_alerts") };
    assert_eq!(list.wire(json!({})), "GET /alerts\nauthorization: Bearer s3cret");
}

#[test]
fn examples_titles_and_both_descriptions_reach_the_model() {
    let arguments = call(tools, "list_alerts").arguments();
    let words = |name: &str| arguments[name]["description"].clone();
    assert_eq!(words("since"), r#"The oldest to show. A number and a unit. Example: "3d""#);
    assert_eq!(words("level"), "1: Low, Can wait; 2: High. One of 1, 2.");
    assert_eq!(words("teams"), r#""ops": Operations."#);
    assert_eq!(words("zone"), r#"Example: "Europe/Berlin""#);
    let body = &call(tools, "add_alert").arguments()["body"];
    assert_eq!(body["properties"]["text"]["description"], r#"Example: "Disk full""#);
}

#[test]
fn a_constant_body_can_be_flat() {
    let close = call(tools, "close_alert");
    assert_eq!(keys(&close.arguments()), ["id"]);
    assert!(close.wire(json!({"id": "7"})).ends_with(r#"{"state":{"type":"CLOSED"}}"#));
}

#[test]
fn a_value_with_no_constraint_names_every_type() {
    let set = call(tools, "set_alert");
    let schema = set.arguments()["body"]["properties"]["detail"].take();
    assert!(schema["anyOf"].as_array().unwrap().iter().all(|kind| kind["type"].is_string()));
    for detail in [json!("5"), json!(5.5), json!(true), json!({"a": [1]}), json!([[1], "b"])] {
        assert!(jsonschema::is_valid(&schema, &detail), "{detail}");
        let sent = set.wire(json!({"id": "7", "body": {"state": {}, "detail": detail}}));
        assert!(sent.ends_with(&format!(r#""detail":{detail}}}"#)), "{sent}");
    }
}

#[test]
fn a_whole_number_is_taken_where_an_id_is_text() {
    let close = call(tools, "close_alert");
    assert!(close.wire(json!({"id": 1})).starts_with("PUT /alerts/1\n"));
    assert!(close.refusal(json!({"id": 1.10})).contains("expected a string"));
}

#[test]
fn a_large_table_can_be_read_in_parts_however_it_is_labelled() {
    let table = "id,name\n".to_owned() + &"1,Zo\u{eb}\n".repeat(9000);
    let latin: Vec<u8> = table.chars().map(|letter| letter as u8).collect();
    for (label, bytes, text) in [
        ("application/.csv", table.clone().into_bytes(), table.clone()),
        ("application/vnd.ms-excel", table.clone().into_bytes(), table.clone()),
        ("text/csv", latin, table.replace('\u{eb}', "\u{fffd}")),
    ] {
        let api = StandIn::giving(tools, reply(200, &[("content-type", label)], bytes));
        let parts = api.results("export", json!({}));
        let joined: String = parts.iter().filter_map(|part| part["text"].as_str()).collect();
        assert!(joined == text, "{label}");
    }
}
