//! An id is one path segment, bare or under its full name.

use serde_json::{Value, json};

use crate::catalogue::is_generated;
use crate::scene::{assert_intact, full_memo, scenario};
use crate::support::{Memos, Release};

const ID_ARGUMENTS: [&str; 7] =
    ["memo", "attachment", "reaction", "user", "space", "member", "invitation"];

/// The least that a schema requires, with every string `a`.
fn least(schema: &Value) -> Value {
    match schema["type"].as_str().unwrap() {
        "object" => {
            let required = schema["required"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|name| name.as_str().unwrap());
            Value::Object(
                required
                    .map(|name| (name.to_owned(), least(&schema["properties"][name])))
                    .collect(),
            )
        }
        "array" => json!([]),
        _ => schema.pointer("/enum/0").cloned().unwrap_or(json!("a")),
    }
}

#[tokio::test]
async fn every_tool_refuses_a_bad_id_before_any_request() {
    let memos = Memos::playing(Release::V0_31).await;
    let tools = memos.tools_as(&memos.ana, &["--toolsets", "all"]).await;
    // The first call of a connection checks the token, whatever its arguments.
    tools.ok("auth_get_current_user", json!({})).await;
    memos.take_requests();
    let mut tried = 0;
    for tool in tools.tools().await.iter().filter(|tool| is_generated(&tool.name)) {
        let schema = Value::Object((*tool.input_schema).clone());
        for argument in
            ID_ARGUMENTS.into_iter().filter(|name| schema["properties"].get(name).is_some())
        {
            let mut arguments = least(&schema);
            if tool.name.contains("_update_") && arguments["body"] == json!({}) {
                arguments["body"] = if argument == "memo" {
                    json!({"pinned": true})
                } else {
                    json!({"title": "x"})
                };
            }
            let is_required = arguments.get(argument).is_some();
            for id in ["a/b", "/", ".", "..", "../a", "a/", "memos/", "memos/..", "memos/a/b", ""] {
                if id.is_empty() && !is_required {
                    continue;
                }
                arguments[argument] = id.into();
                arguments.as_object_mut().unwrap().extend(
                    schema["properties"].get("force").map(|_| ("force".into(), true.into())),
                );
                let error = tools.refused(&tool.name, arguments.clone()).await;
                assert!(error.contains(argument), "{} {arguments}: {error}", tool.name);
                let sent: Vec<_> =
                    memos.take_requests().into_iter().map(|request| request.uri).collect();
                assert!(sent.is_empty(), "{} {arguments} sent {sent:?}", tool.name);
                tried += 1;
            }
        }
    }
    assert!(tried > 300, "only {tried} calls");
}

#[tokio::test]
async fn punctuation_in_an_id_stays_in_the_id() {
    scenario(async |memos, tools| {
        full_memo(&memos.ana, "abc").await;
        for id in [
            "abc?x=1",
            "abc#x",
            "abc%00",
            "abc%2F",
            "attachments/abc",
            r#"x" || pinned || name == "abc"#,
        ] {
            tools.refused("memo_get_memo", json!({"memo": id})).await;
            tools.refused("memo_list_memo_comments", json!({"memo": id})).await;
            tools.refused("memo_delete_memo", json!({"memo": id, "force": true})).await;
        }
        assert_intact(&memos.ana, "abc").await;
    })
    .await;
}
