//! An administrator's token may change anyone's memo; the tools do not, unless the operator says so.

use serde_json::{Value, json};

use crate::scene::{
    assert_intact, files_body, full_memo, names, references_body, scenario, scenario_with,
};
use crate::support::{Memos, assert_mentions};

fn changes(memo: &str) -> Vec<(&'static str, Value)> {
    let name = format!("memos/{memo}");
    vec![
        ("memo_update_memo", json!({"memo": memo, "body": {"pinned": true}})),
        ("memo_update_memo", json!({"memo": memo, "body": {"content": "mine"}})),
        ("edit_memo", json!({"name": name, "append": "mine"})),
        (
            "memo_set_memo_attachments",
            json!({"memo": memo, "body": files_body(&[format!("{memo}-file")])}),
        ),
        (
            "attachment_create_attachment",
            json!({"body": {"filename": "a.txt", "content": "aGk=", "memo": name}}),
        ),
        ("attach_file", json!({"memo": name, "filename": "a.txt", "text": "hi"})),
        ("create_memo_relation", json!({"name": name, "related_memo": "memos/own"})),
        ("delete_memo_relation", json!({"name": name, "related_memo": format!("{name}-target")})),
        ("memo_set_memo_relations", json!({"memo": memo, "body": references_body(&[])})),
        ("memo_delete_memo", json!({"memo": memo, "force": true})),
    ]
}

#[tokio::test]
async fn every_change_to_another_persons_memo_is_refused() {
    scenario(async |memos, tools| {
        full_memo(&memos.ben, "bens").await;
        memos.ana.memo("own", "x").await;
        let before = memos.ben.get("memos/bens").await;
        for (tool, arguments) in changes("bens") {
            assert_mentions(&tools.refused(tool, arguments).await, &["--edit-others"]);
        }
        tools.refused("attachment_delete_attachment", json!({"attachment": "bens-file"})).await;
        let bulk = tools
            .ok("update_memos", json!({"names": ["memos/bens", "memos/own"], "state": "ARCHIVED"}))
            .await;
        assert_eq!(bulk["failed"][0]["name"], "memos/bens");

        let notes = memos.tools_as(&memos.ana, &["--profile", "notes"]).await;
        memos.ana.file("loose", "a.txt", b"hi", None).await;
        notes.refused("update_memo", json!({"name": "memos/bens", "content": "mine"})).await;
        notes.refused("delete_memo", json!({"name": "memos/bens", "force": true})).await;
        notes
            .refused(
                "link_attachment_to_memo",
                json!({"name": "attachments/loose", "memo": "memos/bens"}),
            )
            .await;
        assert_eq!(memos.ben.get("memos/bens").await, before);
    })
    .await;
}

/// Up to 0.30 an administrator cannot read such a memo, yet may still write it.
#[tokio::test]
async fn so_is_every_change_to_their_private_or_archived_memo() {
    scenario(async |memos, tools| {
        memos.ana.memo("own", "x").await;
        for (id, hide) in [
            ("private", json!({"visibility": "PRIVATE"})),
            ("archived", json!({"state": "ARCHIVED"})),
        ] {
            full_memo(&memos.ben, id).await;
            let before = memos.ben.patch(&format!("memos/{id}"), hide).await;
            for (tool, arguments) in changes(id) {
                tools.refused(tool, arguments).await;
            }
            assert_eq!(memos.ben.get(&format!("memos/{id}")).await, before);
        }
    })
    .await;
}

#[tokio::test]
async fn the_operator_can_allow_it() {
    scenario_with(&["--edit-others"], async |memos, tools| {
        full_memo(&memos.ben, "bens").await;
        tools.ok("memo_update_memo", json!({"memo": "bens", "body": {"pinned": true}})).await;
        assert_eq!(memos.ben.get("memos/bens").await["pinned"], true);
        tools.refused("memo_delete_memo", json!({"memo": "bens"})).await;
        assert_intact(&memos.ben, "bens").await;
        tools.ok("memo_delete_memo", json!({"memo": "bens", "force": true})).await;
        assert!(!memos.ben.exists("memos/bens").await);
    })
    .await;
}

#[tokio::test]
async fn commenting_reacting_and_referring_are_free() {
    scenario(async |memos, tools| {
        full_memo(&memos.ben, "bens").await;
        let comment = tools
            .ok("memo_create_memo_comment", json!({"memo": "bens", "body": {"content": "nice"}}))
            .await;
        tools
            .ok(
                "memo_update_memo",
                json!({"memo": comment["name"], "body": {"content": "very nice"}}),
            )
            .await;
        tools
            .ok(
                "create_memo_relation",
                json!({"name": comment["name"], "related_memo": "memos/bens-target"}),
            )
            .await;
        let reaction = tools
            .ok(
                "memo_upsert_memo_reaction",
                json!({"memo": "bens", "body": {"reaction": {"reactionType": "👍"}}}),
            )
            .await;
        assert_eq!(memos.ben.get("memos/bens").await["reactions"][0]["creator"], "users/ana");
        tools
            .ok("memo_delete_memo_reaction", json!({"memo": "bens", "reaction": reaction["name"]}))
            .await;
        assert_eq!(memos.ben.get(comment["name"].as_str().unwrap()).await["content"], "very nice");
    })
    .await;
}

#[tokio::test]
async fn one_server_keeps_two_callers_apart() {
    let memos = Memos::start().await;
    let served = memos.serve(&[]).await;
    let (ana, ben) = (served.client(&memos.ana.token).await, served.client(&memos.ben.token).await);
    for (tools, id) in [(&ana, "anas"), (&ben, "bens")] {
        tools.ok("memo_create_memo", json!({"memoId": id, "body": {"content": id}})).await;
    }
    for (tools, own, other) in [(&ana, "anas", "bens"), (&ben, "bens", "anas")] {
        assert_eq!(
            names(&tools.ok("memo_list_memos", json!({})).await["memos"]),
            [format!("memos/{own}")]
        );
        tools.ok("memo_update_memo", json!({"memo": own, "body": {"pinned": true}})).await;
        tools.refused("memo_update_memo", json!({"memo": other, "body": {"content": "x"}})).await;
    }
}
