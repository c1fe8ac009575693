//! `--profile notes` beside the server that it stands in for, on a real Memos 0.27 to 0.29.

use std::collections::BTreeSet;

use rmcp::model::{ReadResourceRequestParams, ResourceContents, Tool};
use serde_json::{Value, json};

use crate::support::{Client, Memos, Release, http_transport, is_live};

async fn both(memos: &Memos) -> (Client, Client) {
    let theirs =
        Client::over(http_transport(&format!("{}/mcp", memos.url), &memos.ana.token, &[])).await;
    (theirs, memos.tools_as(&memos.ana, &["--profile", "notes"]).await)
}

async fn former_memos() -> Memos {
    let memos = Memos::start().await;
    assert!(is_live() && memos.release <= Release::V0_29, "this needs a real Memos 0.27 to 0.29");
    memos
}

async fn seed(memos: &Memos) {
    let note = |day, content| {
        let time = format!("2026-01-0{day}T00:00:00Z");
        json!({"content": content, "visibility": "PROTECTED", "createTime": time, "updateTime": time})
    };
    memos
        .ana
        .memo_with("a", note(1, "#tea #jam/red [link](https://example.com)\n- [ ] `brew`"))
        .await;
    memos.ana.memo_with("b", note(2, "More #tea")).await;
    memos.ana.memo_with("c", note(3, "Plain")).await;
    memos.ben.memo_with("bens", note(4, "Ben's #tea")).await;
    memos.ben.memo("secret", "#secret").await;
    memos.ana.patch("memos/b", json!({"pinned": true})).await;
    memos.comment(&memos.ben, "a", "remark", "Nice").await;
    memos.ana.file("linked", "a.txt", b"abc", Some("a")).await;
}

/// The result without the differences that the manual lists, and without what two runs cannot share.
async fn data(client: &Client, tool: &str, arguments: &Value) -> Option<Value> {
    let result = client.raw(tool, arguments.clone()).await.unwrap();
    if result.is_error == Some(true) {
        return None;
    }
    let mut value: Value =
        serde_json::from_str(&result.content[0].as_text().unwrap().text).unwrap();
    if tool == "search_memos" && value.is_object() {
        value = value["memos"].take();
    }
    let is_only_a_list =
        value.as_object().is_some_and(|keys| keys.len() == 1 && keys.values().all(Value::is_array));
    if is_only_a_list {
        value = value.as_object().unwrap().values().next().unwrap().clone();
    }
    normalise(&mut value);
    match (tool, &mut value) {
        ("search_memos", Value::Array(memos)) => {
            memos.iter_mut().for_each(|memo| *memo = memo["name"].take())
        }
        ("list_memo_relations", Value::Array(relations)) => relations.sort_by_key(Value::to_string),
        ("create_memo" | "create_memo_comment", memo) => {
            memo["name"] = memo["name"].is_string().into()
        }
        ("delete_memo", Value::Object(keys)) => drop(keys.remove("content")),
        _ => {}
    }
    Some(value)
}

fn normalise(value: &mut Value) {
    let now = jiff::Timestamp::now().as_second();
    match value {
        Value::Number(time) if time.as_i64().is_some_and(|time| (now - time).abs() < 600) => {
            *value = "now".into()
        }
        Value::Array(items) => items.iter_mut().for_each(normalise),
        Value::Object(fields) => {
            fields.retain(|key, _| key != "storage_type" && key != "previous_content");
            fields.values_mut().for_each(normalise);
        }
        _ => {}
    }
}

#[tokio::test]
#[ignore = "needs a real Memos 0.27 to 0.29"]
async fn the_same_calls_give_the_same_data() {
    let (first, second) = (former_memos().await, former_memos().await);
    tokio::join!(seed(&first), seed(&second));
    let (theirs, ours) = (both(&first).await.0, both(&second).await.1);
    let (a, file) = (json!({"name": "memos/a"}), json!({"name": "attachments/linked"}));
    let pair = json!({"name": "memos/a", "related_memo": "memos/b"});
    let mut called = BTreeSet::new();
    let mut compare = async |tool: &'static str, arguments: Value, succeeds: bool| {
        let expected = data(&theirs, tool, &arguments).await;
        assert_eq!(expected.is_some(), succeeds, "{tool} {arguments}");
        assert_eq!(data(&ours, tool, &arguments).await, expected, "{tool} {arguments}");
        called.insert(tool);
    };
    for (tool, arguments) in [
        ("list_memos", json!({})),
        ("list_memos", json!({"page_size": 2, "page": 1})),
        ("list_memos", json!({"page_size": 0, "page": -1, "order_by_pinned": true})),
        ("list_memos", json!({"filter": "tag in [\"jam\"]"})),
        ("get_memo", a.clone()),
        ("get_memo", json!({"name": "memos/remark"})),
        ("search_memos", json!({"query": "TEA", "sort": "newest"})),
        ("list_tags", json!({})),
        ("list_memo_comments", a.clone()),
        ("list_memo_comments", json!({"name": "memos/b"})),
        ("list_attachments", json!({})),
        ("list_attachments", json!({"memo": "memos/b"})),
        ("get_attachment", file.clone()),
        ("create_memo_relation", pair.clone()),
        ("create_memo_relation", pair.clone()),
        ("list_memo_relations", a.clone()),
        ("list_memo_relations", json!({"name": "memos/b", "type": "REFERENCE"})),
        ("list_memo_relations", json!({"name": "memos/remark"})),
        ("delete_memo_relation", pair.clone()),
        ("delete_memo_relation", pair),
        ("upsert_reaction", json!({"name": "memos/a", "reaction_type": "👍"})),
        ("list_reactions", a.clone()),
        ("delete_reaction", json!({"id": 1})),
        ("list_reactions", a.clone()),
        (
            "update_memo",
            json!({"name": "memos/c", "content": "", "state": "ARCHIVED", "visibility": "PUBLIC"}),
        ),
        ("update_memo", json!({"name": "memos/a", "content": "New #text", "pinned": true})),
        ("list_memos", json!({"state": "ARCHIVED"})),
        ("delete_attachment", file),
        ("delete_memo", json!({"name": "memos/c"})),
        ("create_memo", json!({"content": "#new"})),
        ("create_memo_comment", json!({"name": "memos/bens", "content": "Thanks"})),
    ] {
        compare(tool, arguments, true).await;
    }
    for memos in [&first, &second] {
        memos.ana.file("loose", "b.txt", b"b", None).await;
    }
    compare(
        "link_attachment_to_memo",
        json!({"name": "attachments/loose", "memo": "memos/b"}),
        true,
    )
    .await;
    for (tool, arguments) in [
        ("get_memo", json!({"name": "memos/c"})),
        ("get_memo", json!({"name": "memos/secret"})),
        ("create_memo", json!({"content": ""})),
        ("update_memo", a),
        ("create_memo_relation", json!({"name": "memos/a", "related_memo": "memos/a"})),
        ("upsert_reaction", json!({"name": "memos/a", "reaction_type": "no"})),
        ("delete_reaction", json!({"id": 99})),
    ] {
        compare(tool, arguments, false).await;
    }
    assert_eq!(called.len(), 19);
}

#[tokio::test]
#[ignore = "needs a real Memos 0.27 to 0.29"]
async fn arguments_and_resources_are_the_same() {
    let memos = former_memos().await;
    seed(&memos).await;
    let (theirs, ours) = both(&memos).await;
    let arguments = |tool: &Tool| -> BTreeSet<String> {
        tool.input_schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
            .map(|(name, _)| name.clone())
            .collect()
    };
    let our_tools = ours.tools().await;
    for tool in theirs.tools().await {
        let same = our_tools.iter().find(|ours| ours.name == tool.name).unwrap();
        let has_more =
            ["search_memos", "list_tags", "delete_memo", "update_memo"].contains(&&*tool.name);
        assert!(arguments(&tool).is_subset(&arguments(same)), "{}", tool.name);
        assert_eq!(arguments(&tool) != arguments(same), has_more, "{}", tool.name);
    }
    for uri in ["memo://memos/a", "memo://memos/c", "memo://memos/remark"] {
        let text = async |client: &Client| {
            let read = client.mcp.read_resource(ReadResourceRequestParams::new(uri)).await.unwrap();
            let ResourceContents::TextResourceContents { text, .. } = &read.contents[0] else {
                panic!("no text")
            };
            text.clone()
        };
        assert_eq!(text(&ours).await, text(&theirs).await);
    }
}
