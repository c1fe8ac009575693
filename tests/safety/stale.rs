//! A write never overwrites what its caller has not seen, or did not mean.

use serde_json::{Value, json};

use crate::support::{Fate, Memos, assert_mentions, reply};

fn rewrite(id: &str) -> Value {
    json!({"memo": id, "body": {"content": "the model's", "visibility": "PUBLIC"}})
}

async fn edit_in_the_web_app(memos: &Memos, id: &str) {
    let edit = json!({"content": "first\nthe person's", "visibility": "PRIVATE"});
    memos.ana.patch(&format!("memos/{id}"), edit).await;
}

#[tokio::test]
async fn what_changed_since_it_was_shown_is_returned_and_not_overwritten() {
    let memos = Memos::start().await;
    let tools = memos.direct(&[]);
    for (id, tool, arguments, is_shown) in [
        ("a", "memo_get_memo", json!({"memo": "a"}), true),
        ("b", "memo_list_memos", json!({}), true),
        ("c", "memo_update_memo", json!({"memo": "c", "body": {"pinned": true}}), true),
        ("d", "memo_list_memos", json!({"fields": ["name", "tags"]}), false),
        ("e", "search_memos", json!({"query": "first"}), false),
        ("f", "auth_get_current_user", json!({}), false),
    ] {
        memos.ana.memo_with(id, json!({"content": "first", "visibility": "PUBLIC"})).await;
        tools.ok(tool, arguments).await;
        edit_in_the_web_app(&memos, id).await;
        if is_shown {
            let refusal = tools.refused("memo_update_memo", rewrite(id)).await;
            assert_mentions(&refusal, &[r"first\nthe person's", "PRIVATE"]);
            assert_eq!(memos.ana.content(id).await, "first\nthe person's");
        }
        tools.ok("memo_update_memo", rewrite(id)).await;
    }
}

#[tokio::test]
async fn an_edit_goes_through_and_does_not_count_as_seeing() {
    let memos = Memos::start().await;
    let tools = memos.direct(&["--profile", "notes"]);
    memos.ana.memo_with("a", json!({"content": "first", "visibility": "PUBLIC"})).await;
    tools.ok("get_memo", json!({"name": "a"})).await;
    edit_in_the_web_app(&memos, "a").await;

    tools.ok("edit_memo", json!({"name": "a", "append": "more"})).await;
    tools.ok("update_memos", json!({"names": ["a"], "pinned": true})).await;
    tools.ok("update_memos", json!({"names": ["a"], "pinned": false})).await;
    let publish =
        tools.refused("update_memos", json!({"names": ["a"], "visibility": "PUBLIC"})).await;
    assert_mentions(&publish, &["PRIVATE"]);
    assert_mentions(
        &tools.refused("update_memo", json!({"name": "a", "content": "x"})).await,
        &["more"],
    );

    memos.ana.patch("memos/a", json!({"content": "longer now"})).await;
    assert_mentions(&tools.refused("delete_memo", json!({"name": "a"})).await, &["longer now"]);
}

#[tokio::test]
async fn each_caller_has_seen_only_what_they_were_shown() {
    let memos = Memos::start().await;
    memos.ben.memo_with("a", json!({"content": "first", "visibility": "PUBLIC"})).await;
    let served = memos.serve(&[]).await;
    let (ana, ben) = (served.client(&memos.ana.token).await, served.client(&memos.ben.token).await);
    ben.ok("memo_get_memo", json!({"memo": "a"})).await;
    memos.ben.patch("memos/a", json!({"content": "second"})).await;
    ana.ok("memo_get_memo", json!({"memo": "a"})).await;
    assert_mentions(&ben.refused("memo_update_memo", rewrite("a")).await, &["second"]);
}

#[tokio::test]
async fn a_reference_that_was_added_since_is_not_dropped() {
    let memos = Memos::start().await;
    let tools = memos.direct(&[]);
    for id in ["a", "b", "c"] {
        memos.ana.memo(id, "x").await;
    }
    tools.ok("memo_list_memo_relations", json!({"memo": "a"})).await;
    memos.ana.refer("a", &["b"]).await;
    let set = json!({"memo": "a", "body": {"relations": [{"relatedMemo": {"name": "c"}}]}});
    assert_mentions(&tools.refused("memo_set_memo_relations", set).await, &["memos/b"]);
    assert_eq!(memos.ana.references("a").await, ["b"]);
}

#[tokio::test]
async fn padding_erases_no_location() {
    let memos = Memos::start().await;
    let tools = memos.direct(&[]);
    let place = json!({"placeholder": "Rome", "latitude": 41.9, "longitude": 12.5});
    memos.ana.memo_with("a", json!({"content": "x", "location": place})).await;
    let zeros = json!({"placeholder": "", "latitude": 0, "longitude": 0});
    for body in [
        json!({"content": "y", "location": null, "pinned": null}),
        json!({"pinned": true, "location": null}).to_string().into(),
        json!({"content": "z", "location": zeros}),
        json!({"location": zeros}),
    ] {
        let result = tools.ok("memo_update_memo", json!({"memo": "a", "body": body})).await;
        assert_mentions(result["notice"].as_str().unwrap(), &["`location`", "ignored"]);
        assert_eq!(memos.ana.get("memos/a").await["location"], place);
    }
    tools
        .refused(
            "memo_update_memo",
            json!({"memo": "a", "body": {"location": null, "space": null}}),
        )
        .await;
    let masked = json!({"memo": "a", "updateMask": "location,pinned", "body": {"location": null, "pinned": false}});
    assert_eq!(tools.ok("memo_update_memo", masked).await.get("location"), None);
}

#[tokio::test]
async fn an_empty_reply_is_no_memo() {
    let memos = Memos::start().await;
    let tools = memos.direct(&["--edit-others"]);
    memos.ana.memo("a", "x").await;
    memos.ana.file("f", "f.txt", b"x", Some("a")).await;
    for blank in ["", "{}", "null", r#"{"ok":true}"#] {
        tools.tap.decide(move |request| {
            match request.method == "GET" && request.uri.path().ends_with("/memos/a") {
                true => Fate::Answer(reply(200, blank)),
                false => Fate::Pass,
            }
        });
        for tool in ["memo_get_memo", "memo_delete_memo"] {
            assert_mentions(&tools.refused(tool, json!({"memo": "a"})).await, &["proxy"]);
        }
    }
    tools.tap.once("DELETE", Fate::Answer(reply(200, "")));
    tools.refused("memo_delete_memo", json!({"memo": "a", "force": true})).await;
    tools.tap.once("GET", Fate::Answer(reply(200, "")));
    tools.refused("memo_list_memos", json!({})).await;
    assert_eq!(memos.ana.files("a").await, ["f"]);
}

#[tokio::test]
async fn a_delete_that_answers_500_after_it_worked_returns_the_text() {
    let memos = Memos::start().await;
    let tools = memos.direct(&[]);
    memos.ana.memo("a", "the only copy").await;
    tools
        .tap
        .once("DELETE", Fate::AnswerAfter(reply(500, r#"{"message":"storage cleanup failed"}"#)));
    assert_eq!(
        tools.ok("memo_delete_memo", json!({"memo": "a"})).await["content"],
        "the only copy"
    );
}
