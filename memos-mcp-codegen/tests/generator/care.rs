//! A generated write asks before it destroys, says what it did, and is recorded.

#![allow(clippy::unwrap_used)]

use std::sync::Mutex;

use memos_mcp_tools::{Caller, Credentials, ErrorKind, Risky};
use serde_json::{Value, json};

use crate::stand_in::{StandIn, block_on, json_reply, reply};

include!("cases/writes.generated.rs");

/// One user, whose nested values and lists a PATCH replaces whole.
fn api() -> StandIn {
    let boss = json!({"login": "bo", "age": 50});
    let user = json!({"login": "ada", "pin": "stored-pin", "salary": 9000, "tags": ["a", "b"], "boss": boss});
    let user = Mutex::new(user);
    StandIn::new(tools, move |request| {
        let mut user = user.lock().unwrap();
        if request.method() == "GET" {
            return json_reply(&user);
        }
        if let Ok(Value::Object(patch)) = serde_json::from_slice(request.body()) {
            if patch.contains_key("age") {
                user["tags"] = json!(["b"]);
            }
            user.as_object_mut().unwrap().extend(patch);
        }
        reply(204, &[], "")
    })
}

fn methods(api: &StandIn) -> Vec<String> {
    api.requests().iter().map(|request| request.method().to_string()).collect()
}

#[test]
fn an_update_says_what_changed_and_what_it_dropped() {
    let api = api();
    let result = api.result("update_user", json!({"who": "1", "login": "ava"}));
    assert_eq!(result, json!({"ok": true, "changed": {"login": {"from": "ada", "to": "ava"}}}));
    assert_eq!(methods(&api), ["GET", "PATCH", "GET"]);

    let result = api.result("update_user", json!({"who": "1", "age": 3, "boss": {"login": "cy"}}));
    assert_eq!(result["changed"]["boss.age"], json!({"from": 50, "to": null}));
    assert_eq!(result["changed"]["tags"], json!({"from": ["a", "b"], "to": ["b"]}));
    let notice = result["notice"].as_str().unwrap();
    assert!(
        notice.contains("`boss.age`") && notice.contains("`tags`") && !notice.contains("login"),
        "{notice}"
    );
}

#[test]
fn what_an_item_of_a_list_lost_is_named_even_if_the_list_is_reordered() {
    let (kept, edited) = (json!({"id": 1}), json!({"id": 2, "boss": {"login": "cy"}}));
    let before = json!([kept, {"id": 2, "boss": {"login": "bo", "age": 50}}]);
    for (after, changes) in [(json!([kept, edited]), 2), (json!([edited, kept]), 3)] {
        let lists = Mutex::new(vec![after, before.clone()]);
        let api = StandIn::new(tools, move |request| match request.method().as_str() {
            "GET" => json_reply(&json!({"staff": lists.lock().unwrap().pop()})),
            _ => reply(204, &[], ""),
        });
        let result = api.result("update_user", json!({"who": "1", "boss": {"login": "cy"}}));
        assert_eq!(result["changed"]["staff.1.boss.age"], json!({"from": 50, "to": null}));
        assert_eq!(result["changed"].as_object().unwrap().len(), changes, "{result}");
        assert!(result["notice"].to_string().contains("from `staff.1.boss.age`."), "{result}");
    }
}

#[test]
fn an_item_that_is_made_again_under_a_new_id_is_dropped_only_if_it_differs() {
    let before = json!([{"id": 1, "created": "Monday", "login": "bo"}]);
    for (login, is_dropped) in [("bo", false), ("cy", true)] {
        let after = json!([{"id": 2, "created": "Friday", "login": login}]);
        let lists = Mutex::new(vec![after, before.clone()]);
        let api = StandIn::new(tools, move |request| match request.method().as_str() {
            "GET" => json_reply(&json!({"staff": lists.lock().unwrap().pop()})),
            _ => reply(204, &[], ""),
        });
        let result = api.result("update_user", json!({"who": "1", "age": 3}));
        assert_eq!(result["changed"]["staff"]["from"], before);
        assert_eq!(result.get("notice").is_some(), is_dropped, "{result}");
    }
}

#[test]
fn a_put_of_what_was_not_there_has_no_notice() {
    let api = StandIn::new(tools, |request| {
        reply(if request.method() == "GET" { 404 } else { 204 }, &[], "")
    });
    assert_eq!(api.result("lock_user", json!({"user": "1"})), json!({"ok": true}));
    assert_eq!(methods(&api), ["GET", "PUT"]);
    let result = api.result("update_user", json!({"who": "1", "age": 3}));
    assert!(result["notice"].to_string().contains("could not be read"), "{result}");
}

#[test]
fn a_delete_that_is_read_through_its_list_shows_its_own_item() {
    let users = json!([{"id": 7, "login": "ada", "age": 8}, {"id": 8, "login": "bo"}]);
    let listed = users.clone();
    let api = StandIn::new(tools, move |request| match request.method().as_str() {
        "GET" => json_reply(&listed),
        _ => reply(204, &[], ""),
    });
    for (member, at) in [("8", 1), ("ada", 0)] {
        assert_eq!(api.result("expel_user", json!({"member": member}))["previous"], users[at]);
    }
}

#[test]
fn with_read_with_false_a_write_is_one_request() {
    let api = api();
    assert_eq!(api.result("replace_user", json!({"id": "1"})), json!({"ok": true}));
    assert_eq!(methods(&api), ["PUT"]);
}

#[test]
fn a_delete_returns_what_was_there_within_the_budget_and_without_what_is_omitted() {
    let previous = &api().result("delete_user", json!({"id": "1"}))["previous"];
    assert_eq!((&previous["login"], previous.get("salary")), (&json!("ada"), None));

    let large = StandIn::new(tools, |request| match request.method().as_str() {
        "GET" => json_reply(&json!({"age": 3, "login": "x".repeat(90_000)})),
        _ => reply(204, &[], ""),
    });
    let result = large.with_budget(2000).result("delete_user", json!({"id": "1"}));
    assert!(result.to_string().len() <= 2000 && result["previous"]["age"] == 3, "{result}");
}

#[test]
fn a_write_goes_ahead_and_says_so_if_its_read_fails_or_is_not_on_offer() {
    let failing = StandIn::new(tools, |request| {
        reply(if request.method() == "GET" { 403 } else { 204 }, &[], "")
    });
    let mut narrowed = api();
    narrowed.caller.withheld.push("get_user");
    for (api, sent) in [(failing, &["GET", "DELETE"][..]), (narrowed, &["DELETE"])] {
        let result = api.result("delete_user", json!({"id": "1"}));
        assert!(result["notice"].to_string().contains("could not be read"), "{result}");
        assert!(result.get("previous").is_none() && methods(&api) == sent);
    }
}

#[test]
fn a_delete_is_held_over_mcp_for_a_tool_and_for_a_typed_call() {
    let mut api = api();
    api.caller.is_model = true;
    let held = api.outcome("delete_user", json!({"id": "1"})).into_json().unwrap_err();
    let input = DeleteUserInput { id: "1".into(), ..Default::default() };
    let typed = block_on(delete_user(&api.tools.context(api.caller.clone()), input)).unwrap_err();
    assert_eq!((held.kind(), typed.kind()), (ErrorKind::Held, ErrorKind::Held));
    assert!(held.to_string().contains("DELETE /users/1"), "{held}");

    api.tools.set_risky(Risky::Allow);
    api.caller.risky = Risky::Refuse;
    assert!(api.error("delete_user", json!({"id": "1"})).contains("--risky"));
    assert!(methods(&api).iter().all(|method| method == "GET"));
    api.result("unlock_user", json!({"user": "1"}));
}

#[test]
fn the_audit_file_has_each_write_and_no_secret() {
    let (mut api, folder) = (api(), tempfile::tempdir().unwrap());
    let path = folder.path().join("audit.jsonl");
    api.tools.set_audit(&path).unwrap();
    for token in ["anas-token", "bens-token"] {
        api.caller = Caller::local(Credentials::bearer(token).unwrap());
        api.result("get_user", json!({"id": "1"}));
        api.result(
            "update_user",
            json!({"who": "1", "login": token, "code": "new-pin", "salary": 7777}),
        );
    }
    let text = std::fs::read_to_string(&path).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let first = &lines[0];
    assert!(lines.len() == 2 && first["person"] != lines[1]["person"], "{text}");
    let facts =
        ["tool", "method", "path", "outcome", "approval"].map(|key| first[key].as_str().unwrap());
    assert_eq!(facts, ["update_user", "PATCH", "/users/1", "ok", "not asked"]);
    assert_eq!(
        (&first["arguments"]["who"], &first["previous"]["login"]),
        (&json!("1"), &json!("ada"))
    );
    for secret in ["bens-token", "new-pin", "stored-pin", ":7777", ":9000"] {
        assert!(!text.contains(secret), "{secret} is in {text}");
    }
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);

    api.requests();
    drop(folder);
    assert!(api.error("delete_user", json!({"id": "1"})).contains("audit file"));
    assert_eq!(methods(&api), ["GET"]);
}

#[test]
fn a_dry_run_shows_the_request_without_secrets_and_sends_nothing() {
    let mut api = api();
    api.caller =
        Caller { dry_run: true, ..Caller::local(Credentials::bearer("anas-token").unwrap()) };
    let shown = api.error("update_user", json!({"who": "a b", "login": "ava", "code": "12"}));
    for part in ["PATCH /users/a%20b\n", "authorization: [secret]", r#""pin":"[secret]""#, "ava"] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
    assert!(api.error("get_user", json!({"id": "1"})).starts_with("GET /users/1"));
    assert!(api.requests().is_empty());
}
