//! Faults between the tools and Memos: a true, short error, and the next call works.

use serde_json::json;

use crate::line::{Line, says_unknown};
use crate::proxy::Fault;
use crate::scene::names;
use crate::support::{Memos, Release, assert_mentions};

impl Line {
    async fn assert_read_fails(&self, hints: &[&str]) {
        let error = self.tools.refused("memo_get_memo", json!({"memo": "abc"})).await;
        assert_mentions(&error, hints);
        assert!(
            error.len() < 500 && !error.contains("<html") && !error.contains("memos_pat_"),
            "{error}"
        );
    }

    /// The same error is due whether or not the version is known yet.
    async fn assert_reported(fault: Fault, flags: &[&str], hints: &[&str]) {
        let memos = Memos::start().await;
        let mut line = Self::down(&memos, flags).await;
        line.proxy.start();
        for _ in 0..2 {
            line.proxy.fail_all(fault.clone());
            line.assert_read_fails(hints).await;
            line.assert_works().await;
        }
    }
}

#[tokio::test]
async fn a_refused_connection_and_a_restart() {
    let memos = Memos::start().await;
    let mut line = Line::down(&memos, &[]).await;
    assert!(!line.tools.tools().await.is_empty());
    line.assert_read_fails(&["refused", &line.proxy.url]).await;
    line.proxy.start();
    line.assert_works().await;

    line.proxy.stop().await;
    let error = line.tools.refused("memo_create_memo", json!({"body": {"content": "x"}})).await;
    assert!(error.contains("refused") && !says_unknown(&error), "nothing was sent: {error}");
    line.proxy.start();
    line.assert_works().await;

    line.proxy.stop().await;
    line.proxy.start();
    line.assert_works().await;
}

#[tokio::test]
async fn a_hang() {
    Line::assert_reported(Fault::Hang, &["--timeout", "2"], &["--timeout"]).await;
}

#[tokio::test]
async fn a_cut_reply() {
    Line::assert_reported(Fault::CutReply, &[], &["reply"]).await;
}

#[tokio::test]
async fn an_endless_reply() {
    Line::assert_reported(Fault::Endless, &[], &["reply", "MiB"]).await;
}

#[tokio::test]
async fn a_proxys_error_page() {
    Line::assert_reported(Fault::Page(502), &[], &["502"]).await;
}

#[tokio::test]
async fn a_login_page() {
    Line::assert_reported(Fault::Page(200), &[], &["web page"]).await;
    Line::assert_reported(Fault::Page(401), &[], &["401", "web page"]).await;
}

#[tokio::test]
async fn a_login_page_is_not_taken_for_a_successful_write() {
    let memos = Memos::start().await;
    let line = Line::up(&memos, &[]).await;
    memos.ana.file("f", "f.txt", b"x", None).await;
    line.proxy.fail("DELETE", "", usize::MAX, Fault::Page(200));
    for (tool, arguments) in [
        ("memo_delete_memo", json!({"memo": "abc"})),
        ("attachment_delete_attachment", json!({"attachment": "f"})),
    ] {
        assert_mentions(&line.tools.refused(tool, arguments).await, &["web page"]);
    }
}

#[tokio::test]
async fn a_redirect_takes_the_token_nowhere() {
    let elsewhere = Memos::playing(Release::V0_30).await;
    Line::assert_reported(
        Fault::Redirect(elsewhere.url.clone()),
        &[],
        &["redirect", &elsewhere.url],
    )
    .await;
    assert!(
        elsewhere
            .take_requests()
            .iter()
            .all(|request| !request.headers.contains_key("authorization"))
    );
}

#[tokio::test]
async fn a_read_is_tried_again() {
    let memos = Memos::start().await;
    let line = Line::up(&memos, &[]).await;
    for fault in [Fault::LoseRequest, Fault::CutReply, Fault::Page(502), Fault::Page(503)] {
        line.proxy.fail("GET", "/memos", 1, fault);
        assert_eq!(
            names(&line.tools.ok("memo_list_memos", json!({})).await["memos"]),
            ["memos/abc"]
        );
        assert!(!line.proxy.heal());
    }
}
