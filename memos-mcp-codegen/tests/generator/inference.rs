//! What `--all` infers, leaves out and advises.

#![allow(clippy::unwrap_used)]

use memos_mcp_codegen::{Checked, Listing, document::Document, report::Source};
use serde_json::{Value, json};

use crate::harness::document;

fn api(paths: Value) -> Document {
    let user = object(json!({"name": {"type": "string"}, "api_key": {"type": "string"}}));
    document(
        &json!({"openapi": "3.0.3", "paths": paths, "components": {"schemas": {"User": user}}}),
    )
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn content(schema: Value) -> Value {
    json!({"content": {"application/json": {"schema": schema}}})
}

fn list() -> Value {
    json!({"type": "array", "items": object(json!({"id": {"type": "integer"}}))})
}

fn post(id: &str, fields: Value, reply: Value) -> Value {
    json!({"operationId": id, "requestBody": content(object(fields)), "responses": {"200": content(reply)}})
}

fn paged(id: &str) -> Value {
    post(id, json!({"offset": {"type": "integer"}, "limit": {"type": "integer"}}), list())
}

fn listing(path: &str, method: &str, operation: Value) -> Listing {
    Checked::all(&api(json!({path: {method: operation}}))).listings()[0].clone()
}

/// `Some(true)` for a read, and `Some(false)` for a write with a comment that it may be one.
fn reading(path: &str, operation: Value) -> Option<bool> {
    let lines = listing(path, "post", operation).inferred;
    Some(lines.iter().find(|line| line.contains("read_only = true"))?.starts_with("hints"))
}

fn with(mut operation: Value, key: &str, value: Value) -> Value {
    operation[key] = value;
    operation
}

#[test]
fn a_post_is_a_read_only_on_strong_evidence() {
    let count = || json!({"type": "integer"});
    assert_eq!(
        listing("/runs/filter", "post", paged("read_runs")).inferred,
        ["hints = { read_only = true }", r#"paging = { offset = "body.offset" }"#]
    );
    assert_eq!(
        reading("/runs/count", post("count_runs", json!({"age": count()}), count())),
        Some(true)
    );
    assert_eq!(reading("/v1/runs:search", paged("")), Some(true));

    assert_eq!(reading("/runs/search", post("search", json!({}), list())), Some(false));
    assert_eq!(reading("/queue/get_runs", paged("get_runs")), Some(false));
    let statement = json!({"query": {"type": "string"}, "offset": count()});
    assert_eq!(reading("/db/query", post("query", statement, list())), Some(false));

    assert_eq!(reading("/runs", paged("runs")), None);
    assert_eq!(reading("/sql/query", paged("query")), None);
    assert_eq!(reading("/visits/count", post("increment_count", json!({}), count())), None);
    for id in ["create_filter", "saveSearch", "search_and_replace", "filter_delete"] {
        assert_eq!(reading("/runs/filter", paged(id)), None, "{id}");
    }
    assert_eq!(reading("/search", with(paged("search"), "summary", json!("Save a search"))), None);
    for status in ["201", "202"] {
        let responses = json!({"200": content(list()), status: {}});
        assert_eq!(reading("/search", with(paged("search"), "responses", responses)), None);
    }
}

#[test]
fn under_a_curation_nothing_becomes_a_read_unasked() {
    let api = api(json!({"/runs/filter": {"post": paged("read_runs")}}));
    let checked = |keys: &str| {
        let curation = format!("[[tool]]\noperation = 'read_runs'\n{keys}");
        Checked::curated(&api, &Source::new("tools.toml", curation)).unwrap()
    };
    assert!(checked("").expand().unwrap().contains("Hints::CHANGE"));
    let advice = checked("").advice().to_string();
    assert!(advice.contains("hints = { read_only = true }    # read_runs"), "{advice}");
    assert_eq!(checked("hints = { read_only = false }").advice().to_string(), "");
}

#[test]
fn all_leaves_out_what_is_marked_and_what_returns_the_callers_token() {
    let get = |reply: Value| json!({"responses": {"200": content(reply)}});
    let reason = |path, operation| listing(path, "get", operation).unsupported;
    for (key, value) in [("x-mcp", false), ("x-speakeasy-ignore", true), ("x-internal", true)] {
        let expected = format!("the document marks it `{key}: {value}`");
        assert_eq!(reason("/a", json!({key: value})), Some(expected));
        assert_eq!(reason("/a", json!({key: !value})), None);
    }
    let user = json!({"$ref": "#/components/schemas/User"});
    for (path, reply) in [("/current-user/token", json!({})), ("/me", user.clone())] {
        assert_eq!(reason(path, get(reply)).as_deref(), Some("it returns the caller's own token"));
    }
    assert_eq!(reason("/users/{id}", get(user)), None);
    assert_eq!(reason("/usage/tokens", get(object(json!({"token": {"type": "integer"}})))), None);

    let marked = api(json!({"/a": {"get": {"x-internal": true}}}));
    let curation = Source::new("tools.toml", "[[tool]]\noperation = 'GET /a'");
    assert_eq!(Checked::curated(&marked, &curation).unwrap().tools(), 1);
}

#[test]
fn each_piece_of_advice_has_a_line_that_settles_it() {
    let header = json!([{"name": "x-version", "in": "header", "schema": {"type": "string"}}]);
    let user = json!({"$ref": "#/components/schemas/User"});
    let truncated = object(json!({"items": list(), "truncated": {"type": "boolean"}}));
    let api = api(json!({
        "/users": {
            "parameters": header,
            "post": post("add", json!({"password": {"type": "string"}}), user),
            "get": {"operationId": "all", "responses": {"200": content(truncated)}},
        },
    }));
    let advice = Checked::all(&api).advice().to_string();
    let [omit, hide, header] =
        [r#""User".omit = ["api_key"]"#, r#"hide = ["body.password"]"#, r#"hide = ["x-version"]"#];
    for row in [&format!("{omit}    # add"), &format!("{hide}    # add"), header, "}    # all"] {
        assert!(advice.contains(row), "{row} in {advice}");
    }
    let curation = format!(
        "[schema]\n{omit}\n[[rule]]\n{header}\n[[tool]]\noperation = 'add'\n{hide}\n\
         [[tool]]\noperation = 'all'\npaging = false"
    );
    let settled = Checked::curated(&api, &Source::new("tools.toml", curation)).unwrap();
    assert_eq!(settled.advice().to_string(), "");
}

#[test]
fn a_change_to_what_has_no_get_is_shown_by_its_list_or_its_owner() {
    let api = api(json!({
        "/jobs/{job}/times": {"get": {"operationId": "times", "responses": {"200": content(list())}}},
        "/jobs/{job}/times/{time}": {"patch": {}, "delete": {}},
        "/teams/{team}": {"get": {"operationId": "team", "responses": {"200": content(object(json!({"size": {}})))}}},
        "/teams/{team}/limits": {"put": {}, "delete": {}},
    }));
    let all = Checked::all(&api);
    assert_eq!(all.listings()[1].inferred, [r#"read_with = "times""#]);
    assert_eq!(all.listings()[4].inferred, [r#"read_with = "team""#]);
    assert_eq!(all.listings()[2].inferred, [r#"read_with = "times""#]);
    assert_eq!(all.listings()[5].inferred, [""; 0], "the team is not what is deleted");
}

#[test]
fn an_id_comes_from_the_listing_that_shares_its_whole_name() {
    let runs = |id: &str| {
        let mut run = object(json!({"id": {"type": "string"}}));
        run["title"] = "Run".into();
        let reply = content(object(json!({"runs": {"type": "array", "items": run}})));
        json!({"get": {"operationId": id, "responses": {"200": reply}}})
    };
    let api = api(json!({
        "/flow_runs/list": runs("flow_runs"),
        "/task_runs/list": runs("task_runs"),
        "/task_runs/{id}": {"delete": {}},
    }));
    let code = Checked::all(&api).expand().unwrap();
    assert!(code.contains(r#"supplier: "task_runs""#), "{code}");
}
