//! Deleting a memo takes nothing else with it unless forced.

use memos_mcp::{Caller, Credentials, Options, api};
use serde_json::{Value, json};

use crate::scene::{TEXT, full_memo, scenario};
use crate::support::{Memos, assert_mentions};

#[tokio::test]
async fn a_plain_memo_goes_and_its_text_is_returned() {
    scenario(async |memos, tools| {
        memos.ana.memo("abc", TEXT).await;
        memos.ana.memo("other", "x").await;
        memos.ana.refer("abc", &["other"]).await;
        let Value::Object(mut expected) = tools.ok("memo_get_memo", json!({"memo": "abc"})).await
        else {
            panic!()
        };
        expected.retain(|key, _| ["createTime", "visibility", "relations"].contains(&key.as_str()));
        expected.extend([("ok".into(), true.into()), ("content".into(), TEXT.into())]);
        assert_eq!(
            tools.ok("memo_delete_memo", json!({"memo": "abc"})).await,
            Value::Object(expected)
        );
        assert!(!memos.ana.exists("memos/abc").await && memos.ana.exists("memos/other").await);
        assert!(
            tools
                .refused("memo_delete_memo", json!({"memo": "abc"}))
                .await
                .starts_with("404 Not Found: memo not found")
        );
    })
    .await;
}

#[tokio::test]
async fn files_alone_or_comments_alone_need_force() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        full_memo(ana, "filed").await;
        for id in ["discussed", "archived", "quiet"] {
            ana.memo_with(id, json!({"content": TEXT, "visibility": "PUBLIC"})).await;
            memos.comment(&memos.ben, id, &format!("{id}-comment"), "x").await;
        }
        ana.patch("memos/archived", json!({"state": "ARCHIVED"})).await;
        ana.memo("own", TEXT).await;
        memos.comment(ana, "own", "own-comment", "x").await;
        ana.patch("memos/own-comment", json!({"state": "ARCHIVED"})).await;
        for (id, at_stake) in [
            ("filed", "filed-file"),
            ("discussed", "discussed-comment"),
            ("archived", "comment"),
            ("own", "comment"),
        ] {
            assert_mentions(
                &tools.refused("memo_delete_memo", json!({"memo": id})).await,
                &[at_stake],
            );
            assert_eq!(
                tools.ok("memo_delete_memo", json!({"memo": id, "force": true})).await["content"],
                TEXT
            );
            assert!(!ana.exists(&format!("memos/{id}")).await);
        }
        // A comment's link to its parent is not a comment on it.
        let ben = memos.tools_as(&memos.ben, &[]).await;
        ben.ok("memo_delete_memo", json!({"memo": "quiet-comment"})).await;
        tools.ok("memo_delete_memo", json!({"memo": "quiet"})).await;
    })
    .await;
}

#[tokio::test]
async fn the_notes_profile_has_the_same_guard() {
    scenario(async |memos, _| {
        full_memo(&memos.ana, "abc").await;
        let tools = memos.tools_as(&memos.ana, &["--profile", "notes"]).await;
        assert_mentions(
            &tools.refused("delete_memo", json!({"name": "memos/abc"})).await,
            &["abc-file", "force"],
        );
        tools.ok("delete_memo", json!({"name": "memos/abc", "force": true})).await;
        assert!(!memos.ana.exists("memos/abc").await);
    })
    .await;
}

#[tokio::test]
async fn so_has_a_typed_caller() {
    let memos = Memos::start().await;
    full_memo(&memos.ana, "abc").await;
    let tools =
        memos_mcp::tools(memos_mcp::connect(&memos.url).unwrap(), &Options::default()).unwrap();
    let cx = tools.context(Caller::local(Credentials::bearer(&memos.ana.token).unwrap()));
    let error =
        api::memo_delete_memo(&cx, api::MemoDeleteMemoInput { memo: "abc".into(), force: None })
            .await
            .unwrap_err();
    assert_mentions(&error.to_string(), &["abc-file"]);
    assert!(memos.ana.exists("attachments/abc-file").await);
}

#[tokio::test]
async fn the_reply_has_what_it_takes_to_make_the_memo_again() {
    scenario(async |memos, tools| {
        let (when, place) = ("2020-02-02T02:02:02Z", json!({"placeholder": "Rome"}));
        let memo = json!({"content": "x", "createTime": when, "location": place});
        memos.ana.memo_with("abc", memo).await;
        memos.ana.memo("source", "y").await;
        memos.ana.refer("source", &["abc"]).await;
        let refusal = tools.refused("memo_delete_memo", json!({"memo": "abc"})).await;
        assert_mentions(&refusal, &["memos/source", "force"]);
        assert_eq!(memos.ana.references("source").await, ["abc"]);
        let gone = tools.ok("memo_delete_memo", json!({"memo": "abc", "force": true})).await;
        assert_eq!((&gone["createTime"], &gone["location"]), (&json!(when), &place));
        assert_eq!(gone["relations"][0]["memo"]["name"], "memos/source");
    })
    .await;
}
