//! Allow-lists, flat bodies, new names, default fields and rules for many tools.

use serde_json::json;

use crate::{
    harness::{call, keys},
    stand_in::{StandIn, json_reply},
};

include!("cases/tracker.generated.rs");

#[test]
fn only_keeps_what_it_names_and_what_a_call_needs() {
    assert_eq!(
        keys(&call(tools, "list_issues").arguments()),
        ["state", "page", "fields", "read_from"]
    );
    assert_eq!(keys(&call(tools, "edit_issue").arguments()), ["number", "title", "text"]);
}

#[test]
fn a_flat_body_and_new_names_leave_the_wire_as_it_was() {
    assert_eq!(
        call(tools, "edit_issue").wire(json!({"number": 7, "title": "a", "text": "b"})),
        "PATCH /issues/7\ncontent-type: application/json\n\n{\"title\":\"a\",\"body\":\"b\",\"source\":\"mcp\"}"
    );
}

#[test]
fn default_fields_give_way_to_the_callers() {
    let issues = json!([{"number": 1, "title": "a", "user": {"login": "ana"}}]);
    let list = call(tools, "list_issues").answered(200, &issues);
    assert_eq!(list.result(json!({}))["result"], json!([{"number": 1, "user": {"login": "ana"}}]));
    assert_eq!(list.result(json!({"fields": ["title"]}))["result"], json!([{"title": "a"}]));
    assert_eq!(list.result(json!({"fields": ["*"]}))["result"], issues);
}

#[test]
fn keep_drops_other_fields_even_new_ones_and_in_a_reply_that_differs() {
    let user = json!({"login": "ana", "email": "a@example.org", "added": 1});
    for number in [json!(1), json!("1")] {
        let edit =
            call(tools, "edit_issue").answered(200, &json!({"number": number, "user": user}));
        assert_eq!(
            edit.result(json!({"number": 1, "title": "a"}))["user"],
            json!({"login": "ana"})
        );
    }
}

#[test]
fn a_rule_applies_to_the_tools_that_it_matches() {
    let tools = StandIn::giving(tools, json_reply(&json!([]))).tools;
    let told = tools
        .iter()
        .map(|it| (it.info().toolset, json!(it.definition().annotations)["openWorldHint"].take()));
    assert_eq!(told.collect::<Vec<_>>(), [("api", json!(false)), ("reading", json!(true))]);
    assert_eq!(tools.instructions(), Some("Issues are named by number."));
}
