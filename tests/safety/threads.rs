//! Hiding or deleting a memo reaches all of its thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use bytes::Bytes;
use http::Request;
use http_body_util::{BodyExt, Full};
use memos_mcp::{Backend, Caller, Credentials, Options};
use serde_json::json;

use crate::Folder;
use crate::support::{Memos, Release, assert_mentions, reply};

/// A public memo whose only replies are under archived comments, which 26.11.2 does not count.
async fn replies_under_archived_comments() -> Memos {
    let memos = Memos::playing(Release::V26_11_2).await;
    memos.ana.memo_with("post", json!({"content": "x", "visibility": "PUBLIC"})).await;
    for (parent, id) in [("post", "old"), ("old", "reply"), ("reply", "older"), ("older", "last")] {
        memos.comment(&memos.ana, parent, id, id).await;
    }
    for id in ["old", "older"] {
        memos.ana.patch(&format!("memos/{id}"), json!({"state": "ARCHIVED"})).await;
    }
    for id in ["post", "reply"] {
        assert_eq!(memos.ana.get(&format!("memos/{id}")).await["commentCount"], 0);
    }
    memos
}

#[tokio::test]
async fn replies_under_an_archived_comment_are_hidden_with_their_memo() {
    for (tool, arguments, is_half_done) in [
        ("memo_update_memo", json!({"memo": "post", "body": {"visibility": "PRIVATE"}}), false),
        ("update_memos", json!({"names": ["post"], "visibility": "PRIVATE"}), false),
        ("update_memos", json!({"names": ["post"], "visibility": "PRIVATE"}), true),
    ] {
        let memos = replies_under_archived_comments().await;
        if is_half_done {
            memos.ana.patch("memos/post", json!({"visibility": "PRIVATE"})).await;
        }
        let replies = ["memos/reply", "memos/last"].map(str::to_owned);
        assert_eq!(memos.public(&replies).await.len(), 2);
        memos.direct(&[]).ok(tool, arguments).await;
        assert_eq!(memos.public(&replies).await, [].into(), "{tool}");
    }
}

#[tokio::test]
async fn replies_under_an_archived_comment_are_recorded_when_deleted() {
    let (memos, history) = (replies_under_archived_comments().await, Folder::new());
    let tools = memos.direct(&history.flags());
    let deleted = tools.ok("memo_delete_memo", json!({"memo": "post", "force": true})).await;
    assert!(!memos.ana.exists("memos/last").await);
    let undone = tools.ok("undo_change", json!({"change": deleted["change"]})).await;
    for id in ["old", "reply", "older", "last"] {
        assert!(memos.ana.exists(&format!("memos/{id}")).await, "{id}: {undone}");
        assert_eq!(memos.ana.content(id).await, id);
    }
}

#[tokio::test]
async fn a_failure_among_a_threads_writes_lets_those_in_flight_finish() {
    let memos = Memos::playing(Release::V0_31).await;
    memos.ana.memo_with("post", json!({"content": "x", "visibility": "PUBLIC"})).await;
    let comments: Vec<String> = (0..10).map(|number| format!("memos/c{number}")).collect();
    for number in 0..10 {
        memos.comment(&memos.ana, "post", &format!("c{number}"), "x").await;
    }
    // The first write to a comment fails while the others are still on their way.
    let (begun, inner) = (Arc::new(AtomicUsize::new(0)), memos.backend());
    let count = begun.clone();
    let backend = Backend::new(tower::service_fn(move |request: Request<Bytes>| {
        let (count, inner) = (count.clone(), inner.clone());
        async move {
            if request.method() == "PATCH" && request.uri().path().contains("/memos/c") {
                let is_first = count.fetch_add(1, SeqCst) == 0;
                tokio::time::sleep(Duration::from_millis(if is_first { 100 } else { 400 })).await;
                if is_first {
                    let failure = reply(500, r#"{"message":"disk full"}"#);
                    return Ok(failure
                        .map(|it| Full::from(it).map_err(|never| match never {}).boxed_unsync()));
                }
            }
            inner.send(request).await
        }
    }));
    let tools = memos_mcp::tools(backend, &Options::default()).unwrap();
    let hide = json!({"memo": "post", "body": {"visibility": "PRIVATE"}});
    let caller = Caller::local(Credentials::bearer(&memos.ana.token).unwrap());
    let outcome =
        tools.call("memo_update_memo", serde_json::from_value(hide).unwrap(), caller).await;

    assert_eq!(begun.load(SeqCst), 4);
    assert_eq!(memos.public(&comments).await.len(), 7);
    assert_mentions(&outcome.into_json().unwrap_err().to_string(), &["disk full", "7 comments"]);
}
