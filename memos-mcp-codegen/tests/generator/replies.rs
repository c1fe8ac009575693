//! Replies of several statuses and media types, and replies that stray from their document.

use memos_mcp_tools::Outcome;
use serde_json::{Value, json};

use crate::harness::{Call, call};

include!("cases/replies.generated.rs");

#[test]
fn each_success_status_is_decoded() {
    for (status, reply) in [(200, json!({"title": "Emma"})), (202, json!({"job": 7}))] {
        assert_eq!(call(tools, "save").answered(status, &reply).result(json!({})), reply);
    }
    assert_eq!(call(tools, "save").result(json!({})), json!({"ok": true}));
}

#[test]
fn nulls_new_values_and_new_fields_are_survived() {
    let reply = json!({"title": null, "state": "rare", "tags": ["a", null], "added": {"a": 1}});
    assert_eq!(
        call(tools, "save").answered(200, &reply).result(json!({})),
        json!({"state": "rare", "tags": ["a"], "added": {"a": 1}})
    );
    let none = call(tools, "list").answered(200, &Value::Null);
    assert_eq!(none.result(json!({})), json!({"result": []}));
}

#[test]
fn a_list_goes_under_a_key_and_a_wide_integer_in_a_string() {
    let list = call(tools, "list").answered(200, &json!([{"id": i64::MAX}]));
    assert_eq!(list.result(json!({})), json!({"result": [{"id": "9223372036854775807"}]}));
}

fn block(media_type: &'static str, reply: &'static [u8]) -> Option<Value> {
    let cover = Call { status: 200, media_type, reply: reply.into(), ..call(tools, "cover") };
    match cover.run(json!({})).0 {
        Outcome::Blocks(blocks) => serde_json::to_value(blocks.first()?).ok(),
        _ => None,
    }
}

#[test]
fn other_media_become_content_blocks() {
    assert_eq!(call(tools, "cover").wire(json!({})), "GET /cover\naccept: image/png, text/plain");
    assert_eq!(
        block("text/plain; charset=utf-8", b"hi"),
        Some(json!({"type": "text", "text": "hi"}))
    );
    for (media_type, kind) in [("image/png", "image"), ("audio/wav", "audio")] {
        let expected = json!({"type": kind, "data": "/wA=", "mimeType": media_type});
        assert_eq!(block(media_type, b"\xff\0"), Some(expected));
    }
    assert_eq!(block("application/zip", b"\xff\0").unwrap()["resource"]["blob"], "/wA=");
}

#[test]
fn an_undescribed_reply_may_be_anything_but_a_web_page() {
    let export = |media_type, reply: &'static str| {
        Call { status: 200, media_type, reply: reply.into(), ..call(tools, "export") }
            .run(json!({}))
            .0
    };
    assert_eq!(export("application/json", "[1]"), Outcome::Json(r#"{"result":[1]}"#.into()));
    assert_eq!(
        json!(export("text/csv", "a,b").into_result().content),
        json!([{"type": "text", "text": "a,b"}])
    );
    let page = export("text/html", "<html>Sign in</html>");
    assert!(
        matches!(&page, Outcome::Failure(error) if error.to_string().contains("web page")),
        "{page:?}"
    );
}
