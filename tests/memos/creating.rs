//! What a new memo is given takes effect, and a failed call leaves none behind.

use serde_json::json;

use crate::scene::{OLD, assert_intact, files_body, full_memo, references_body, scenario};
use crate::support::assert_mentions;

#[tokio::test]
async fn every_offered_field_takes_effect() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        ana.memo("target", "x").await;
        ana.file("f", "f.txt", b"hi", None).await;
        let plain = json!({
            "content": "All of it", "visibility": "PROTECTED", "pinned": true, "state": "ARCHIVED", "createTime": OLD,
            "updateTime": "2021-01-01T00:00:00Z", "location": {"placeholder": "Rome", "latitude": 41.9, "longitude": 12.5},
        });
        let mut body = plain.clone();
        body["attachments"] = files_body(&["f"])["attachments"].take();
        body["relations"] = references_body(&["target"])["relations"].take();
        let reply = tools.ok("memo_create_memo", json!({"memoId": "abc", "body": body})).await;
        let stored = ana.get("memos/abc").await;
        for (field, value) in plain.as_object().unwrap() {
            assert_eq!((&stored[field], &reply[field]), (value, value), "{field}");
        }
        assert_eq!(ana.files("abc").await, ["f"]);
        assert_eq!(ana.references("abc").await, ["target"]);
    })
    .await;
}

#[tokio::test]
async fn a_memo_is_private_and_plain_unless_told() {
    scenario(async |memos, tools| {
        for (extra, pinned, state) in [
            (json!({}), false, "NORMAL"),
            (json!({"pinned": true}), true, "NORMAL"),
            (json!({"state": "ARCHIVED"}), false, "ARCHIVED"),
        ] {
            let mut body = extra;
            body["content"] = "x".into();
            let reply = tools.ok("memo_create_memo", json!({"body": body})).await;
            let name = reply["name"].as_str().unwrap();
            let stored = memos.ana.get(name).await;
            assert_eq!(
                [&stored["pinned"], &stored["state"], &stored["visibility"]],
                [&json!(pinned), &json!(state), &json!("PRIVATE")]
            );
        }
    })
    .await;
}

#[tokio::test]
async fn a_bad_file_or_reference_leaves_no_memo_and_costs_no_file() {
    scenario(async |memos, tools| {
        memos.ana.file("good", "good.txt", b"hi", None).await;
        let mut with_both = references_body(&["typo"]);
        with_both["attachments"] = files_body(&["good"])["attachments"].take();
        for mut body in [files_body(&["good", "typo"]), references_body(&["typo"]), with_both] {
            body["content"] = "x".into();
            assert_mentions(
                &tools.refused("memo_create_memo", json!({"body": body})).await,
                &["typo"],
            );
            assert!(memos.ana.memos("").await.is_empty());
            assert!(memos.ana.exists("attachments/good").await);
        }
    })
    .await;
}

#[tokio::test]
async fn a_taken_id_leaves_its_memo_alone() {
    scenario(async |memos, tools| {
        full_memo(&memos.ana, "abc").await;
        let again = json!({"memoId": "abc", "body": {"content": "other", "state": "ARCHIVED"}});
        assert_mentions(&tools.refused("memo_create_memo", again).await, &["exists"]);
        assert_intact(&memos.ana, "abc").await;
    })
    .await;
}

#[tokio::test]
async fn text_over_the_limit_is_refused_with_the_limit() {
    scenario(async |memos, tools| {
        memos.ana.memo("abc", "x").await;
        let body = json!({"content": "é".repeat(4097)});
        let calls = [
            ("memo_create_memo", json!({"body": body})),
            ("memo_update_memo", json!({"memo": "abc", "body": body})),
            ("memo_create_memo_comment", json!({"memo": "abc", "body": body})),
        ];
        for (tool, arguments) in calls {
            assert_mentions(&tools.refused(tool, arguments).await.replace(',', ""), &["8192"]);
        }
        tools.ok("memo_create_memo", json!({"body": {"content": "é".repeat(4096)}})).await;
    })
    .await;
}

#[tokio::test]
async fn any_text_comes_back_as_it_was_written() {
    scenario(async |memos, tools| {
        for content in ["null", "{\"a\": 1}", "  a\r\n\tb \\ \" %2F 🙂 日本語 \u{2028}\n\n", "true"]
        {
            let made = tools.ok("memo_create_memo", json!({"body": {"content": content}})).await;
            assert_eq!(memos.ana.get(made["name"].as_str().unwrap()).await["content"], content);
            assert_eq!(
                tools.ok("memo_get_memo", json!({"memo": made["name"]})).await["content"],
                content
            );
        }
    })
    .await;
}
