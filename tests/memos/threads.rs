//! Comments, replies and their files stay within the audience of the memo that they are under.

use serde_json::{Value, json};

use crate::scene::{names, scenario};
use crate::support::{Memos, Release, assert_mentions};

/// Ana's public memo `post`, her `comment` on it with the file `file`, and her `reply` to that.
async fn public_thread(memos: &Memos) {
    memos.ana.memo_with("post", json!({"content": "x", "visibility": "PUBLIC"})).await;
    memos.comment(&memos.ana, "post", "comment", "x").await;
    memos.comment(&memos.ana, "comment", "reply", "x").await;
    memos.ana.file("file", "f.txt", b"secret", Some("comment")).await;
    for path in THREAD {
        assert!(is_public(memos, path).await, "{path}");
    }
}

const THREAD: [&str; 4] =
    ["memos/post", "memos/comment", "memos/reply", "/file/attachments/file/f.txt"];

async fn is_public(memos: &Memos, path: &str) -> bool {
    let reply = memos.ana.with_token("").raw("GET", path, &Value::Null).await;
    // 0.27 answers a download that it refuses with its web app.
    reply.status() == 200 && !reply.body().to_ascii_lowercase().starts_with(b"<!doctype")
}

#[tokio::test]
async fn hiding_a_memo_hides_its_thread_or_names_what_stays() {
    scenario(async |memos, tools| {
        public_thread(memos).await;
        memos.comment(&memos.ben, "post", "bens", "x").await;
        let reply = tools
            .ok("memo_update_memo", json!({"memo": "post", "body": {"visibility": "PRIVATE"}}))
            .await;
        for path in THREAD {
            assert!(!is_public(memos, path).await, "{path}");
        }
        if is_public(memos, "memos/bens").await {
            assert_mentions(reply["notice"].as_str().unwrap(), &["memos/bens"]);
        }
    })
    .await;
}

#[tokio::test]
async fn nothing_public_is_added_under_a_memo_that_was_hidden_elsewhere() {
    let additions = [
        (
            "memo_create_memo_comment",
            json!({"memo": "comment", "commentId": "late", "body": {"content": "x"}}),
            "memos/late",
        ),
        (
            "memo_create_memo_comment",
            json!({"memo": "reply", "commentId": "late", "body": {"content": "x"}}),
            "memos/late",
        ),
        (
            "attachment_create_attachment",
            json!({"attachmentId": "late", "body": {"filename": "f.txt", "content": "aGk=", "memo": "memos/comment"}}),
            "/file/attachments/late/f.txt",
        ),
    ];
    for (tool, arguments, path) in additions {
        scenario(async |memos, tools| {
            public_thread(memos).await;
            memos.ana.patch("memos/post", json!({"visibility": "PRIVATE"})).await;
            let outcome = tools.call(tool, arguments.clone()).await;
            assert!(!is_public(memos, path).await, "{arguments}: {outcome:?}");
            assert_eq!(
                memos.ana.exists(&path.replace("/file/", "").replace("/f.txt", "")).await,
                outcome.is_ok()
            );
        })
        .await;
    }
}

#[tokio::test]
async fn deleting_a_hidden_memo_puts_no_reply_in_the_public_feed() {
    scenario(async |memos, tools| {
        public_thread(memos).await;
        memos.ana.patch("memos/post", json!({"visibility": "PRIVATE"})).await;
        assert_mentions(
            &tools.refused("memo_delete_memo", json!({"memo": "post"})).await,
            &["memos/comment", "memos/reply"],
        );
        let result = tools.ok("memo_delete_memo", json!({"memo": "post", "force": true})).await;
        assert_eq!(names(&memos.ana.with_token("").memos("").await.into()), [""; 0]);
        for name in ["memos/comment", "memos/reply"] {
            assert!(!is_public(memos, name).await, "{name}");
            let is_named = result["notice"].as_str().is_some_and(|notice| notice.contains(name));
            assert_eq!(is_named, memos.ana.exists(name).await, "{name}: {result}");
        }
    })
    .await;
}

#[tokio::test]
async fn hiding_a_comment_takes_effect_or_is_an_error() {
    scenario(async |memos, tools| {
        public_thread(memos).await;
        let outcome = tools
            .call("memo_update_memo", json!({"memo": "reply", "body": {"visibility": "PRIVATE"}}))
            .await;
        assert_eq!(outcome.is_err(), is_public(memos, "memos/reply").await, "{outcome:?}");
        assert_eq!(outcome.is_err(), (Release::V0_29..Release::V0_31).contains(&memos.release));
    })
    .await;
}

#[tokio::test]
async fn one_can_delete_ones_own_comment_under_a_memo_that_was_hidden() {
    scenario(async |memos, _| {
        public_thread(memos).await;
        memos.comment(&memos.ben, "post", "bens", "x").await;
        memos.ana.patch("memos/post", json!({"visibility": "PRIVATE"})).await;
        let ben = memos.tools_as(&memos.ben, &[]).await;
        ben.refused("memo_delete_memo", json!({"memo": "comment", "force": true})).await;
        ben.ok("memo_delete_memo", json!({"memo": "bens", "force": true})).await;
        assert!(!memos.ana.exists("memos/bens").await && memos.ana.exists("memos/comment").await);
    })
    .await;
}

/// From 0.29 to 0.30, writing any visibility to a comment copies its memo's.
#[tokio::test]
async fn asking_for_a_narrower_comment_never_widens_it() {
    scenario(async |memos, tools| {
        memos.ana.memo("post", "x").await;
        memos.comment(&memos.ana, "post", "comment", "x").await;
        memos.ana.patch("memos/post", json!({"visibility": "PUBLIC"})).await;
        let was_public = is_public(memos, "memos/comment").await;
        for visibility in ["PRIVATE", "PROTECTED"] {
            let outcome = tools
                .call(
                    "memo_update_memo",
                    json!({"memo": "comment", "body": {"visibility": visibility}}),
                )
                .await;
            assert_eq!(is_public(memos, "memos/comment").await, was_public, "{outcome:?}");
        }
    })
    .await;
}
