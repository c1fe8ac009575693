//! A short wait is waited out; a long one and a spent quota are reported.

use serde_json::json;

use crate::support::{Memos, Release, assert_mentions};

#[tokio::test]
async fn a_short_wait_is_waited_out_and_the_write_happens_once() {
    let memos = Memos::playing(Release::V0_31).await;
    let tools = memos.tools().await;
    // The first refusal falls on finding out the version, the second on the write itself.
    for (id, count) in [("a", 1), ("b", 2)] {
        memos.server().throttle(1, 1);
        tools.ok("memo_create_memo", json!({"body": {"content": id}})).await;
        assert_eq!(memos.ana.memos("").await.len(), count);
    }
}

#[tokio::test]
async fn a_long_wait_is_reported_with_its_length() {
    let memos = Memos::playing(Release::V26_10).await;
    let tools = memos.tools().await;
    for _before_and_after_the_version_is_known in 0..2 {
        memos.take_requests();
        memos.server().throttle(usize::MAX, 3600);
        assert_mentions(&tools.refused("memo_list_memos", json!({})).await, &["429", "3600"]);
        assert_eq!(memos.take_requests().len(), 1);
        memos.server().throttle(0, 0);
        tools.ok("memo_list_memos", json!({})).await;
    }
}

#[tokio::test]
async fn waiting_has_an_end() {
    let memos = Memos::playing(Release::V0_31).await;
    memos.server().throttle(usize::MAX, 0);
    assert_mentions(&memos.tools().await.refused("memo_list_memos", json!({})).await, &["429"]);
    assert!(memos.take_requests().len() <= 20);
}

#[tokio::test]
async fn a_spent_quota_is_never_retried() {
    let memos = Memos::playing(Release::V26_11_2).await;
    let error = memos
        .tools()
        .await
        .refused("memo_create_memo", json!({"body": {"content": "x".repeat(9000)}}))
        .await;
    assert_mentions(&error.replace(',', ""), &["8192"]);
    assert_eq!(memos.take_requests().iter().filter(|request| request.method == "POST").count(), 1);
}
