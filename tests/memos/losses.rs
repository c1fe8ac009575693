//! Each way that Memos loses data: first shown through bare REST, then tried through the tools.

use futures_util::future::join_all;
use serde_json::json;

use crate::scene::{TEXT, assert_intact, files_body, full_memo, references_body, scenario, sorted};
use crate::support::{Release, Rest, assert_mentions};

#[tokio::test]
async fn a_file_left_out_of_the_list() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        for id in ["bare", "ours"] {
            full_memo(ana, id).await;
            ana.file(&format!("{id}-new"), "new.txt", b"new", None).await;
        }
        ana.patch("memos/bare/attachments", files_body(&["bare-new"])).await;
        assert!(!ana.exists("attachments/bare-file").await);

        for body in [files_body(&["ours-new"]), json!({"attachments": []})] {
            let error = tools
                .refused("memo_set_memo_attachments", json!({"memo": "ours", "body": body}))
                .await;
            assert_mentions(&error, &["attachments/ours-file", "attachment_delete_attachment"]);
        }
        for body in [json!({}), json!({"attachments": null})] {
            tools.refused("memo_set_memo_attachments", json!({"memo": "ours", "body": body})).await;
        }
        assert_intact(ana, "ours").await;
    })
    .await;
}

async fn live_photo(owner: &Rest, memo: &str) {
    owner.memo(memo, "photo").await;
    for (role, kind) in [("STILL", "image/png"), ("VIDEO", "video/quicktime")] {
        let motion = json!({"family": "APPLE_LIVE_PHOTO", "role": role, "groupId": memo});
        let body = json!({"filename": role, "type": kind, "content": "AAAA", "memo": format!("memos/{memo}"), "motionMedia": motion});
        owner.post(&format!("attachments?attachmentId={memo}-{role}"), body).await;
    }
}

#[tokio::test]
async fn half_of_a_live_photo() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        live_photo(ana, "bare").await;
        ana.patch("memos/bare/attachments", files_body(&["bare-STILL"])).await;
        assert!(
            !ana.exists("attachments/bare-STILL").await
                && !ana.exists("attachments/bare-VIDEO").await
        );

        live_photo(ana, "ours").await;
        let arguments = json!({"memo": "ours", "body": files_body(&["ours-STILL"])});
        assert_mentions(
            &tools.refused("memo_set_memo_attachments", arguments).await,
            &["attachments/ours-VIDEO"],
        );
        assert_eq!(sorted(ana.files("ours").await), ["ours-STILL", "ours-VIDEO"]);
    })
    .await;
}

#[tokio::test]
async fn a_file_of_another_memo() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        full_memo(ana, "bare").await;
        ana.memo("taker", "x").await;
        ana.send("PATCH", "memos/taker/attachments", files_body(&["bare-file"])).await;
        assert_eq!(ana.files("bare").await.is_empty(), memos.release <= Release::V0_30);

        full_memo(ana, "ours").await;
        ana.memo("empty", "x").await;
        let mut body = files_body(&["ours-file"]);
        let error = tools
            .refused("memo_set_memo_attachments", json!({"memo": "empty", "body": body}))
            .await;
        assert_mentions(&error, &["attachments/ours-file", "memos/ours"]);
        body["content"] = "x".into();
        assert_mentions(
            &tools.refused("memo_create_memo", json!({"body": body})).await,
            &["attachments/ours-file"],
        );
        assert_intact(ana, "ours").await;
    })
    .await;
}

#[tokio::test]
async fn an_empty_list_or_a_null_in_an_update() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        full_memo(ana, "bare").await;
        let after = ana.patch("memos/bare", json!({"content": null, "attachments": [], "relations": null})).await;
        assert_eq!(after["content"], "");
        assert!(!ana.exists("attachments/bare-file").await && ana.references("bare").await.is_empty());

        full_memo(ana, "ours").await;
        for list in ["attachments", "relations"] {
            let error = tools.refused("memo_update_memo", json!({"memo": "ours", "body": {"pinned": true, list: []}})).await;
            assert_mentions(&error, &[list]);
            // Whether this counts as absent or as unknown, it must clear nothing.
            tools.call("memo_update_memo", json!({"memo": "ours", "body": {"pinned": true, list: null}})).await.ok();
        }
        let body = json!({"pinned": true, "content": null, "visibility": null, "state": null, "createTime": null});
        tools.ok("memo_update_memo", json!({"memo": "ours", "body": body})).await;
        assert_eq!(ana.get("memos/ours").await["pinned"], true);
        assert_intact(ana, "ours").await;
    })
    .await;
}

#[tokio::test]
async fn a_mask_that_names_what_the_body_lacks() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        full_memo(ana, "bare").await;
        assert_eq!(ana.patch("memos/bare?updateMask=content,pinned", json!({"pinned": true})).await["content"], "");

        full_memo(ana, "ours").await;
        let before = ana.get("memos/ours").await;
        for lacking in ["content", "visibility", "state", "create_time", "createTime", "location", "space", "attachments", "relations", "*"] {
            let arguments = json!({"memo": "ours", "updateMask": format!("{lacking},pinned"), "body": {"pinned": true}});
            assert_mentions(&tools.refused("memo_update_memo", arguments).await, &["updateMask"]);
        }
        let blank = json!({"memo": "ours", "updateMask": "content", "body": {"content": null, "pinned": true}});
        tools.refused("memo_update_memo", blank).await;
        assert_eq!(ana.get("memos/ours").await, before);
    })
    .await;
}

#[tokio::test]
async fn a_mistyped_reference() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        full_memo(ana, "bare").await;
        let (status, _) =
            ana.send("PATCH", "memos/bare/relations", references_body(&["typo"])).await;
        assert_ne!(status, 200);
        assert_eq!(ana.references("bare").await.is_empty(), memos.release <= Release::V0_30);

        full_memo(ana, "ours").await;
        for name in ["memos/typo", "memos/", "users/ana", "memos/bare/attachments", ""] {
            let relations =
                json!([{"relatedMemo": {"name": "memos/bare"}}, {"relatedMemo": {"name": name}}]);
            tools
                .refused(
                    "memo_set_memo_relations",
                    json!({"memo": "ours", "body": {"relations": relations}}),
                )
                .await;
            tools
                .refused(
                    "create_memo_relation",
                    json!({"name": "memos/ours", "related_memo": name}),
                )
                .await;
        }
        for body in [json!({"relations": [{}]}), json!({"relations": null}), json!({})] {
            tools.refused("memo_set_memo_relations", json!({"memo": "ours", "body": body})).await;
        }
        let error = tools
            .refused(
                "memo_set_memo_relations",
                json!({"memo": "ours", "body": references_body(&["typo"])}),
            )
            .await;
        assert_mentions(&error, &["typo"]);
        assert_intact(ana, "ours").await;
    })
    .await;
}

/// Memos does not show such a reference, so no client can keep it through a write. The tools can
/// only leave out the writes that change nothing.
#[tokio::test]
async fn a_reference_to_a_memo_that_was_hidden() {
    scenario(async |memos, _| {
        let (ana, ben) = (&memos.ana, &memos.ben);
        let show = async |visibility: &str| {
            ana.patch("memos/hidden", json!({"visibility": visibility})).await
        };
        ana.memo_with("hidden", json!({"content": "x", "visibility": "PUBLIC"})).await;
        for id in ["seen", "bare", "ours"] {
            ben.memo(id, "x").await;
            ben.refer(id, &["hidden", "seen"]).await;
        }
        show("PRIVATE").await;
        let listed = ben.get("memos/bare/relations").await;
        ben.patch("memos/bare/relations", json!({"relations": listed["relations"]})).await;

        let tools = memos.tools_as(ben, &[]).await;
        tools
            .ok("create_memo_relation", json!({"name": "memos/ours", "related_memo": "memos/seen"}))
            .await;
        tools
            .ok("delete_memo_relation", json!({"name": "memos/ours", "related_memo": "memos/bare"}))
            .await;
        show("PUBLIC").await;
        assert_eq!(ben.references("bare").await, ["seen"]);
        assert_eq!(ben.references("ours").await, ["hidden", "seen"]);
    })
    .await;
}

#[tokio::test]
async fn references_past_the_first_page() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        let ids: Vec<_> = (10..65).map(|n| format!("t{n}")).collect();
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        for id in ids.iter().chain(&["bare", "ours", "t99"]) {
            ana.memo(id, "x").await;
        }
        ana.refer("bare", &ids).await;
        let listed = ana.get("memos/bare/relations").await;
        ana.patch("memos/bare/relations", json!({"relations": listed["relations"]})).await;
        assert_eq!(
            ana.references("bare").await.len(),
            if memos.release >= Release::V0_31 { 50 } else { 55 }
        );

        ana.refer("ours", &ids).await;
        tools
            .ok("create_memo_relation", json!({"name": "memos/ours", "related_memo": "memos/t99"}))
            .await;
        tools
            .ok("delete_memo_relation", json!({"name": "memos/ours", "related_memo": "memos/t10"}))
            .await;
        assert_eq!(ana.references("ours").await, [&ids[1..], &["t99"]].concat());
    })
    .await;
}

#[tokio::test]
async fn a_delete_without_force() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        for id in ["bare", "ours"] {
            full_memo(ana, id).await;
            memos.comment(&memos.ben, id, &format!("{id}-comment"), "mine").await;
        }
        ana.delete("memos/bare?force=false").await;
        assert!(!ana.exists("attachments/bare-file").await);
        assert_eq!(memos.ben.exists("memos/bare-comment").await, memos.release == Release::V0_31);

        for arguments in [
            json!({"memo": "ours"}),
            json!({"memo": "ours", "force": false}),
            json!({"memo": "ours", "force": "false"}),
        ] {
            let error = tools.refused("memo_delete_memo", arguments).await;
            assert_mentions(&error, &["ours-file", "ours-comment", "archiv", "force"]);
        }
        assert_intact(ana, "ours").await;
        assert!(ana.exists("memos/ours-comment").await);
    })
    .await;
}

#[tokio::test]
async fn a_slash_in_an_id() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        full_memo(ana, "bare").await;
        ana.patch("memos/bare%2Fattachments", json!({"pinned": true})).await;
        assert!(!ana.exists("attachments/bare-file").await);

        full_memo(ana, "ours").await;
        for id in
            ["ours/attachments", "memos/ours/attachments", "ours%2Fattachments", "ours/relations"]
        {
            tools.refused("memo_update_memo", json!({"memo": id, "body": {"pinned": true}})).await;
        }
        assert_intact(ana, "ours").await;
    })
    .await;
}

#[tokio::test]
async fn two_writers() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        ana.memo("bare", TEXT).await;
        let (first, second) = (ana.content("bare").await, ana.content("bare").await);
        ana.patch("memos/bare", json!({"content": first + " one"})).await;
        ana.patch("memos/bare", json!({"content": second + " two"})).await;
        assert!(!ana.content("bare").await.contains("one"));

        let ids: Vec<_> = (0..8).map(|n| format!("t{n}")).collect();
        ana.memo("ours", TEXT).await;
        for id in &ids {
            ana.memo(id, "x").await;
        }
        // Both spellings of the id must take the same turn.
        let name = |n: usize| ["ours", "memos/ours"][n % 2];
        let appends = ids
            .iter()
            .enumerate()
            .map(|(n, id)| tools.ok("edit_memo", json!({"name": name(n), "append": id})));
        let link = |(n, id)| {
            tools.ok(
                "create_memo_relation",
                json!({"name": name(n), "related_memo": format!("memos/{id}")}),
            )
        };
        tokio::join!(join_all(appends), join_all(ids.iter().enumerate().map(link)));
        let content = ana.content("ours").await;
        assert!(ids.iter().all(|id| content.contains(id)), "{content}");
        assert_eq!(ana.references("ours").await, ids);
    })
    .await;
}

#[tokio::test]
async fn a_file_added_after_the_list_was_read() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        for id in ["bare", "ours"] {
            full_memo(ana, id).await;
            ana.file(&format!("{id}-late"), "late.txt", b"late", Some(id)).await;
        }
        ana.patch("memos/bare/attachments", files_body(&["bare-file"])).await;
        assert!(!ana.exists("attachments/bare-late").await);

        let stale = json!({"memo": "ours", "body": files_body(&["ours-file"])});
        assert_mentions(&tools.refused("memo_set_memo_attachments", stale).await, &["ours-late"]);

        // A Set call may win or be refused, but it never falls between an upload and its check.
        for round in 0..6 {
            let reorder = json!({"memo": "ours", "body": files_body(&ana.files("ours").await)});
            let upload =
                json!({"body": {"filename": "f.txt", "content": "aGk=", "memo": "memos/ours"}});
            let (_, uploaded) =
                tokio::join!(tools.call("memo_set_memo_attachments", reorder), async {
                    for _ in 0..round * 4 {
                        tokio::task::yield_now().await;
                    }
                    tools.ok("attachment_create_attachment", upload).await
                });
            assert!(ana.exists(uploaded["name"].as_str().unwrap()).await);
        }
        assert_eq!(ana.files("ours").await.len(), 8);
    })
    .await;
}
