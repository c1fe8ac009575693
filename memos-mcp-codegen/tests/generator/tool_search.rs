//! Finding, describing and calling generated tools through the four tools.

#![allow(clippy::unwrap_used)]

use memos_mcp_codegen::Checked;
use memos_mcp_tools::{Error, ToolInfo, ToolSearch};
use serde_json::{Value, json};

use crate::{
    harness::document,
    queries::tracker,
    stand_in::{StandIn, block_on},
};

fn call_without(
    api: &StandIn,
    withheld: &str,
    tool: &str,
    arguments: Value,
) -> Result<Value, Error> {
    let permit =
        |tool: &ToolInfo| if tool.name == withheld { Err(Error::refused("off")) } else { Ok(()) };
    let (search, arguments) =
        (ToolSearch::new(api.tools.clone()), serde_json::from_value(arguments).unwrap());
    block_on(search.call(tool, arguments, api.caller.clone(), &permit)).into_json()
}

pub fn call(api: &StandIn, tool: &str, arguments: Value) -> Result<Value, Error> {
    call_without(api, "", tool, arguments)
}

/// One of the JSON examples in the manual.
fn manual_example(index: usize) -> Value {
    let manual = include_str!("../../../docs/large-apis.md");
    let mut examples = manual.split("```").filter_map(|block| block.strip_prefix("json\n"));
    serde_json::from_str(examples.nth(index).unwrap()).unwrap()
}

#[test]
fn the_manuals_question_has_the_manuals_answer() {
    assert_eq!(call(&tracker(120), "call_read_tool", manual_example(1)), Ok(manual_example(2)));
}

fn names(found: &Value) -> Vec<&str> {
    found["tools"].as_array().unwrap().iter().map(|hit| hit["name"].as_str().unwrap()).collect()
}

#[test]
fn a_hit_has_its_signature_and_is_followed_by_what_supplies_its_ids() {
    let api = tracker(0);
    let found =
        call(&api, "find_tools", json!({"query": "close the ticket about the door"})).unwrap();
    assert_eq!(names(&found)[..3], ["edit_ticket", "list_tickets", "search_projects"]);
    assert_eq!(found["tools"][0], manual_example(0));
    assert_eq!(found["tools"][1]["returns"], "a list of {id, number, title, due, closed, labels}");
    assert!(api.requests().is_empty());
}

#[test]
fn a_tool_that_is_not_on_offer_is_never_named() {
    let api = tracker(0);
    let without = |tool, arguments| call_without(&api, "list_tickets", tool, arguments);
    let found = without("find_tools", json!({"query": "list tickets"})).unwrap();
    let described = without("describe_tool", json!({"name": "edit_ticket"})).unwrap();
    let unknown = without("describe_tool", json!({"name": "list_ticket"})).unwrap_err();
    assert!(!format!("{found} {described} {unknown}").contains("list_tickets"));
    for tool in ["describe_tool", "call_read_tool", "call_write_tool"] {
        assert_eq!(without(tool, json!({"name": "list_tickets"})), Err(Error::refused("off")));
    }
}

#[test]
fn a_write_is_found_by_its_fields_and_its_result_can_be_cut_down() {
    let api = tracker(0);
    assert_eq!(
        names(&call(&api, "find_tools", json!({"query": "state"})).unwrap())[0],
        "edit_ticket"
    );
    let arguments = json!({"project_id": 1, "index": 6, "body": {}});
    let edit = |field| {
        call(
            &api,
            "call_write_tool",
            json!({"name": "edit_ticket", "arguments": arguments, "fields": [field]}),
        )
    };
    assert!(edit("titel").unwrap_err().to_string().contains("Did you mean `title`?"));
    assert!(api.requests().is_empty());
    assert_eq!(edit("title"), Ok(json!({"title": "Ticket 6", "changed": {}})));
}

#[test]
fn an_id_comes_from_where_all_such_things_are_listed() {
    let replying = |schema| json!({"responses": {"200": {"content": {"application/json": {"schema": schema}}}}});
    let named = |name| json!({"$ref": format!("#/components/schemas/{name}")});
    let listing = |name| json!({"get": replying(json!({"items": named(name)}))});
    let write =
        json!({"requestBody": {"content": {"application/json": {"schema": named("Page")}}}});
    let with = |field: &str| json!({"properties": {field: {"type": "string"}}});
    let document = document(&json!({
        "openapi": "3.0.3",
        "paths": {
            "/people": listing("Person"),
            "/user/teams": listing("Team"),
            "/orgs/{org}/teams/search": listing("Team"),
            "/teams/{id}/members": listing("Person"),
            "/teams/{id}/members/{member}": {"put": write, "delete": {}},
            "/home": {"get": replying(named("Page")), "put": write},
        },
        "components": {"schemas": {"Person": with("login"), "Team": with("id"), "Page": with("etag")}},
    }));
    let module: String = Checked::all(&document).expand().unwrap().split_whitespace().collect();
    for (tool, argument, supplier, field) in [
        ("get_teams_by_id_members", "id", "get_orgs_by_org_teams_search", "id"),
        ("put_teams_by_id_members_by_member", "member", "get_people", "login"),
        ("delete_teams_by_id_members_by_member", "member", "get_teams_by_id_members", "login"),
        ("put_home", "body.etag", "get_home", "etag"),
    ] {
        let name = format!("name:{tool:?}");
        let tables = module.split("implrt::Operation").find(|it| it.contains(&name)).unwrap();
        let row = format!("argument:{argument:?},supplier:{supplier:?},field:{field:?}");
        assert!(tables.contains(&row), "{row} in {tables}");
    }
}

#[test]
fn a_search_without_hits_says_what_there_is() {
    for query in ["zebra", "", "\"", &"zebra ".repeat(10_000)] {
        let found = call(&tracker(0), "find_tools", json!({ "query": query })).unwrap();
        assert!(
            found["notice"].as_str().unwrap().ends_with("There are 5 tools, for: api."),
            "{found}"
        );
    }
}

#[test]
fn a_description_has_the_input_schema_and_the_results_fields() {
    let api = tracker(0);
    let described = call(&api, "describe_tool", json!({"name": "get_ticket"})).unwrap();
    assert_eq!(
        described["input_schema"],
        json!(api.tools.get("get_ticket").unwrap().definition().input_schema)
    );
    assert!(
        described["returns"]
            .as_str()
            .unwrap()
            .ends_with("due: string, labels: [{id: integer, name: string}]}")
    );
}

#[test]
fn the_read_caller_reaches_no_write() {
    let api = tracker(0);
    let edit = json!({"name": "edit_ticket", "arguments": {"project_id": 1, "index": 2, "body": {"state": "open"}}});
    let refusal = call(&api, "call_read_tool", edit.clone()).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "`edit_ticket` may change something, so call it through `call_write_tool`."
    );
    let nested = json!({"name": "call_write_tool", "arguments": edit});
    assert!(
        call(&api, "call_read_tool", nested)
            .unwrap_err()
            .to_string()
            .starts_with("No tool is called")
    );
    assert!(api.requests().is_empty());
    call(&api, "call_write_tool", edit).unwrap();
    assert_eq!(api.uris(), ["/projects/1/tickets/2"; 3]);
}

#[test]
fn a_call_has_the_checks_and_the_result_of_a_direct_one() {
    let api = tracker(45);
    for arguments in
        [json!({"project_id": "1"}), json!({"project": 1}), json!({"project_id": 1, "page": "x"})]
    {
        let direct = api.outcome("list_tickets", arguments.clone()).into_json();
        for given in [arguments.to_string().into(), arguments] {
            assert_eq!(
                call(&api, "call_read_tool", json!({"name": "list_tickets", "arguments": given})),
                direct
            );
        }
    }
}

#[test]
fn the_list_has_the_four_tools_and_the_pinned_one() {
    let listed = ToolSearch::new(tracker(0).tools).definitions(&|_| Ok(()));
    let names: Vec<_> = listed.iter().map(|tool| &tool.name).collect();
    assert_eq!(
        names,
        ["find_tools", "describe_tool", "call_read_tool", "call_write_tool", "search_projects"]
    );
    let hints = |at: usize| {
        listed[at].annotations.as_ref().map(|it| (it.read_only_hint, it.destructive_hint))
    };
    assert_eq!(
        [hints(2), hints(3)],
        [Some((Some(true), Some(false))), Some((Some(false), Some(true)))]
    );
    assert!(json!(listed[..4]).to_string().len() < 5000);
}

#[cfg(feature = "cli")]
#[test]
fn new_takes_tags_and_names_them_for_a_large_document() {
    let folder = tempfile::tempdir().unwrap();
    let operation =
        |at| json!({"get": {"tags": ["All", if at < 3 { "Pet Shop" } else { "other" }]}});
    let paths: Value = (0..81).map(|at| (format!("/p{at}"), operation(at))).collect();
    let document = json!({"openapi": "3.0.3", "paths": paths}).to_string();
    std::fs::write(folder.path().join("api.json"), document).unwrap();
    let new = |arguments: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_memos-mcp-codegen"));
        command.current_dir(&folder).args(["new", "--spec", "api.json"]).args(arguments);
        let output = command.output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(
        new(&["large", "--all"])
            .contains("`new --tags` some of: all (81), other (78), pet-shop (3).")
    );
    assert!(new(&["typo", "--tags", "pet-shops"]).contains("did you mean `pet-shop`?"));
    assert!(new(&["small", "--tags", "Pet Shop"]).starts_with("Wrote small: 3 tools"));
    let curation = std::fs::read_to_string(folder.path().join("small/tools.toml")).unwrap();
    assert_eq!(curation.matches("\n[[tool]]").count(), 3);
}
