//! An update changes the fields given, and no others.

use serde_json::json;

use crate::scene::{OLD, TEXT, assert_intact, full_memo, scenario};
use crate::support::assert_mentions;

#[tokio::test]
async fn each_field_changes_alone() {
    scenario(async |memos, tools| {
        full_memo(&memos.ana, "abc").await;
        let place = json!({"placeholder": "Rome", "latitude": 41.9, "longitude": 12.5});
        let changes = json!([
            ["pinned", true],
            ["visibility", "PROTECTED"],
            ["createTime", OLD],
            ["updateTime", OLD],
            ["location", place],
            ["state", "ARCHIVED"],
            ["pinned", false],
            ["state", "NORMAL"],
        ]);
        for change in changes.as_array().unwrap() {
            let (field, value) = (change[0].as_str().unwrap(), &change[1]);
            let mut expected = memos.ana.get("memos/abc").await;
            expected[field] = value.clone();
            let reply =
                tools.ok("memo_update_memo", json!({"memo": "abc", "body": {field: value}})).await;
            let after = memos.ana.get("memos/abc").await;
            if let Some(derived) = expected.get_mut("displayTime") {
                *derived = after["displayTime"].clone();
            }
            assert_eq!(after, expected, "{field}");
            assert_eq!(reply.get("previousContent"), None);
        }
    })
    .await;
}

#[tokio::test]
async fn new_content_moves_the_update_time_and_returns_the_old_text() {
    scenario(async |memos, tools| {
        for (id, mask) in [("a", json!(null)), ("b", json!("content"))] {
            memos
                .ana
                .memo_with(id, json!({"content": TEXT, "createTime": OLD, "updateTime": OLD}))
                .await;
            let reply = tools
                .ok(
                    "memo_update_memo",
                    json!({"memo": id, "updateMask": mask, "body": {"content": "new"}}),
                )
                .await;
            assert_eq!(
                (&reply["content"], &reply["previousContent"]),
                (&json!("new"), &json!(TEXT))
            );
            let after = memos.ana.get(&format!("memos/{id}")).await;
            assert_eq!(after["createTime"], OLD);
            assert_ne!(after["updateTime"], OLD);
        }
        tools
            .ok(
                "memo_update_memo",
                json!({"memo": "a", "body": {"content": "dated", "updateTime": OLD}}),
            )
            .await;
        assert_eq!(memos.ana.get("memos/a").await["updateTime"], OLD);

        let reply =
            tools.ok("memo_update_memo", json!({"memo": "a", "body": {"content": ""}})).await;
        assert_eq!(
            (reply["previousContent"].as_str(), memos.ana.content("a").await.as_str()),
            (Some("dated"), "")
        );
    })
    .await;
}

#[tokio::test]
async fn a_mask_narrows_the_body_in_either_spelling() {
    scenario(async |memos, tools| {
        for (id, mask) in [("a", "pinned,create_time"), ("b", "pinned, createTime")] {
            memos.ana.memo(id, TEXT).await;
            let body = json!({"pinned": true, "createTime": OLD, "content": "unmasked"});
            let reply = tools
                .ok("memo_update_memo", json!({"memo": id, "updateMask": mask, "body": body}))
                .await;
            let after = memos.ana.get(&format!("memos/{id}")).await;
            assert_eq!(
                [&after["pinned"], &after["createTime"], &after["content"]],
                [&json!(true), &json!(OLD), &json!(TEXT)]
            );
            assert_eq!(reply.get("previousContent"), None);
        }
    })
    .await;
}

#[tokio::test]
async fn null_clears_the_location() {
    scenario(async |memos, tools| {
        full_memo(&memos.ana, "abc").await;
        tools.ok("memo_update_memo", json!({"memo": "abc", "body": {"location": null}})).await;
        let after = memos.ana.get("memos/abc").await;
        assert_eq!((after.get("location"), after["content"].as_str()), (None, Some(TEXT)));
    })
    .await;
}

#[tokio::test]
async fn what_memos_would_drop_in_silence_is_refused() {
    scenario(async |memos, tools| {
        full_memo(&memos.ana, "abc").await;
        let mistakes = [
            (json!({"visibility": "FRIENDS"}), "PROTECTED"),
            (json!({"visibility": "VISIBILITY_UNSPECIFIED"}), "visibility"),
            (json!({"state": "DELETED"}), "ARCHIVED"),
            (json!({"tags": ["x"]}), "tags"),
            (json!({"pined": true}), "pinned"),
            (json!({"location": {"lat": 1}}), "lat"),
            (json!({"name": "memos/abc-target", "content": "x"}), "name"),
            (json!({}), "body"),
        ];
        for (body, hint) in mistakes {
            assert_mentions(
                &tools.refused("memo_update_memo", json!({"memo": "abc", "body": body})).await,
                &[hint],
            );
        }
        tools
            .ok(
                "memo_update_memo",
                json!({"memo": "abc", "body": {"name": "memos/abc", "pinned": true}}),
            )
            .await;
        assert_intact(&memos.ana, "abc").await;
        assert_eq!(memos.ana.content("abc-target").await, "target");
    })
    .await;
}

#[tokio::test]
async fn arguments_are_read_as_clients_really_send_them() {
    scenario(async |memos, tools| {
        memos.ana.memo("abc", TEXT).await;
        let body = json!({"pinned": "true", "visibility": "", "content": "123"}).to_string();
        tools.ok("memo_update_memo", json!({"memo": "memos/abc", "updateMask": "", "body": body})).await;
        let after = memos.ana.get("memos/abc").await;
        assert_eq!((&after["pinned"], &after["content"]), (&json!(true), &json!("123")));
        let blanks = json!({"pageSize": "5", "pageToken": "", "filter": "", "orderBy": "", "state": "", "fields": null});
        assert_eq!(tools.ok("memo_list_memos", blanks).await["memos"][0]["name"], "memos/abc");
    })
    .await;
}

#[tokio::test]
async fn blanks_written_for_unused_fields_erase_nothing() {
    scenario(async |memos, tools| {
        full_memo(&memos.ana, "abc").await;
        let body = json!({"pinned": true, "content": "", "space": "", "createTime": "", "state": ""});
        tools.refused("memo_update_memo", json!({"memo": "abc", "body": body})).await;
        assert_intact(&memos.ana, "abc").await;

        let body = json!({"pinned": true, "space": "", "createTime": "", "updateTime": "", "location": ""});
        tools.ok("memo_update_memo", json!({"memo": "abc", "body": body})).await;
        assert_intact(&memos.ana, "abc").await;

        for arguments in [
            json!({"memo": "abc", "updateMask": " ", "body": {"content": "", "pinned": true}}),
            json!({"memo": "abc", "body": {"content": "", "space": ""}}),
        ] {
            tools.refused("memo_update_memo", arguments).await;
        }
        let meant = json!({"memo": "abc", "updateMask": "content,pinned", "body": {"content": "", "pinned": true}});
        assert_eq!(tools.ok("memo_update_memo", meant).await["previousContent"], TEXT);
        assert_eq!(memos.ana.content("abc").await, "");
    })
    .await;
}

#[tokio::test]
async fn part_of_a_location_keeps_the_rest() {
    scenario(async |memos, tools| {
        let mut place = json!({"placeholder": "Rome", "latitude": 41.9, "longitude": 12.5});
        memos.ana.memo_with("abc", json!({"content": "x", "location": place})).await;
        place["placeholder"] = "Roma".into();
        for part in [json!({"placeholder": "Roma"}), json!({})] {
            tools.ok("memo_update_memo", json!({"memo": "abc", "body": {"location": part}})).await;
            assert_eq!(memos.ana.get("memos/abc").await["location"], place);
        }
    })
    .await;
}
