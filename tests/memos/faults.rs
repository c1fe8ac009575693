//! Faults between the tools and Memos: a true, short error, and the next call works.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, ClientRequest, Request};
use rmcp::service::PeerRequestOptions;
use serde_json::{Value, json};

use crate::proxy::{Fault, Gate, Proxy};
use crate::scene::{TEXT, names};
use crate::support::{Client, Memos, Release, assert_mentions, on_each_memos, program};

struct Line {
    proxy: Proxy,
    tools: Client,
}

impl Line {
    /// The program behind a proxy that is not started yet, and the memo `abc`.
    async fn down(memos: &Memos, flags: &[&str]) -> Self {
        memos.ana.memo("abc", TEXT).await;
        let proxy = Proxy::stopped(memos);
        let tools = Client::of_program(program(&proxy.url, &memos.ana.token).args(flags)).await;
        Self { proxy, tools }
    }

    async fn up(memos: &Memos, flags: &[&str]) -> Self {
        let mut line = Self::down(memos, flags).await;
        line.proxy.start();
        line.assert_works().await;
        line
    }

    async fn assert_works(&self) {
        self.proxy.heal();
        assert_eq!(
            self.tools.ok("memo_get_memo", json!({"memo": "abc"})).await["name"],
            "memos/abc"
        );
    }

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
            .unwrap()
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

fn says_unknown(error: &str) -> bool {
    ["unknown", "may have", "may or may not"].iter().any(|words| error.contains(words))
}

/// Writes that leave a trace each time they are done, with their method.
fn writes(mark: &str) -> [(&'static str, &'static str, Value); 4] {
    [
        ("POST", "memo_create_memo", json!({"body": {"content": mark}})),
        ("POST", "memo_create_memo_comment", json!({"memo": "abc", "body": {"content": mark}})),
        (
            "POST",
            "attachment_create_attachment",
            json!({"body": {"filename": mark, "content": "aGk=", "memo": "memos/abc"}}),
        ),
        ("PATCH", "edit_memo", json!({"name": "memos/abc", "append": mark})),
    ]
}

async fn traces(memos: &Memos, mark: &str) -> usize {
    let mut all = memos.ana.memos("").await;
    if memos.release < Release::V26_11_2 {
        let comments = memos.ana.get("memos/abc/comments?pageSize=100").await;
        all.extend(
            comments.get("comments").unwrap_or(&comments["memos"]).as_array().unwrap().clone(),
        );
    }
    let files = memos.ana.get("attachments").await;
    let in_text: usize =
        all.iter().map(|memo| memo["content"].as_str().unwrap().matches(mark).count()).sum();
    in_text
        + files["attachments"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|file| file["filename"] == mark)
            .count()
}

#[tokio::test]
async fn a_write_whose_reply_is_lost_happens_once_and_the_caller_is_told_the_truth() {
    on_each_memos(async |memos| {
        let line = Line::up(memos, &[]).await;
        for (round, fault) in
            [Fault::LoseReply, Fault::CutReply, Fault::TimeOut, Fault::LoseRequest]
                .into_iter()
                .enumerate()
        {
            let mark = format!("mark{round}");
            for (method, tool, arguments) in writes(&mark) {
                let before = traces(memos, &mark).await;
                line.proxy.fail(method, "", 1, fault.clone());
                let outcome = line.tools.call(tool, arguments).await;
                assert!(!line.proxy.heal());
                match (traces(memos, &mark).await - before, outcome) {
                    (1, Ok(_)) | (0, Err(_)) => {}
                    (1, Err(error)) if says_unknown(&error) => {}
                    (count, outcome) => {
                        panic!("{tool}, round {round}: done {count} times, and {outcome:?}")
                    }
                }
            }
        }
    })
    .await;
}

#[tokio::test]
async fn text_that_a_lost_reply_would_have_returned_is_not_lost_with_it() {
    let memos = Memos::start().await;
    let line = Line::up(&memos, &[]).await;
    line.proxy.fail("PATCH", "", 1, Fault::LoseReply);
    let updated =
        line.tools.ok("memo_update_memo", json!({"memo": "abc", "body": {"content": "new"}})).await;
    assert_eq!(updated["previousContent"], TEXT);
    line.proxy.fail("DELETE", "", 1, Fault::LoseReply);
    assert_eq!(line.tools.ok("memo_delete_memo", json!({"memo": "abc"})).await["content"], "new");
    assert!(!line.proxy.heal() && !memos.ana.exists("memos/abc").await);
}

#[tokio::test]
async fn a_create_whose_second_step_fails_leaves_nothing_or_names_it() {
    let memos = Memos::start().await;
    let line = Line::up(&memos, &[]).await;
    memos.ana.file("f", "f.txt", b"x", None).await;
    line.proxy.fail("PATCH", "", usize::MAX, Fault::Page(500));
    let body =
        json!({"content": "half", "pinned": true, "attachments": [{"name": "attachments/f"}]});
    let error = line.tools.refused("memo_create_memo", json!({"body": body})).await;
    for left in memos.ana.memos("").await.iter().filter(|memo| memo["content"] == "half") {
        assert_mentions(&error, &[left["name"].as_str().unwrap()]);
    }
    assert!(memos.ana.exists("attachments/f").await);
}

#[tokio::test]
async fn a_guard_that_cannot_look_lets_nothing_through() {
    let memos = Memos::start().await;
    let line = Line::up(&memos, &[]).await;
    memos.ana.file("f", "f.txt", b"x", Some("abc")).await;
    line.proxy.fail("GET", "/memos", usize::MAX, Fault::Page(500));
    line.tools.refused("memo_delete_memo", json!({"memo": "abc"})).await;
    line.tools
        .refused("memo_set_memo_attachments", json!({"memo": "abc", "body": {"attachments": []}}))
        .await;
    assert_eq!(memos.ana.files("abc").await, ["f"]);
}

/// A cancelled call gets no reply in which to say so, so the change must be finished.
#[tokio::test]
async fn cancelling_a_create_between_its_steps_does_not_leave_it_half_done() {
    let memos = Memos::start().await;
    let line = Line::up(&memos, &[]).await;
    let gate = Arc::new(Gate::default());
    line.proxy.fail("POST", "", 1, Fault::Hold(gate.clone()));
    let arguments =
        serde_json::from_value(json!({"memoId": "half", "body": {"content": "x", "pinned": true}}))
            .unwrap();
    let request = ClientRequest::CallToolRequest(Request::new(
        CallToolRequestParams::new("memo_create_memo").with_arguments(arguments),
    ));
    let call = line
        .tools
        .mcp
        .send_cancellable_request(request, PeerRequestOptions::no_options())
        .await
        .unwrap();
    gate.reached.notified().await;
    call.cancel(None).await.unwrap();
    // Messages are read in order, so the cancellation has arrived once this is answered.
    line.assert_works().await;
    gate.release.notify_one();
    for _ in 0..200 {
        let (status, memo) = memos.ana.send("GET", "memos/half", Value::Null).await;
        if status == 404 || memo["pinned"] == true {
            return;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    panic!("the memo was created and never pinned");
}
