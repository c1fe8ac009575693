//! Writes that are interrupted: by a lost reply, a failed step, another writer or the client.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, ClientRequest, Request};
use rmcp::service::PeerRequestOptions;
use serde_json::{Value, json};

use crate::line::{Line, says_unknown};
use crate::proxy::{Fault, Gate};
use crate::scene::TEXT;
use crate::support::{Memos, Release, assert_mentions, on_each_memos};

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

#[tokio::test]
async fn a_target_deleted_between_the_check_and_the_write_costs_no_other_reference() {
    on_each_memos(async |memos| {
        let (ana, line) = (&memos.ana, Line::up(memos, &[]).await);
        for id in ["new", "t0", "t1", "t2"] {
            ana.memo(id, "x").await;
        }
        ana.refer("abc", &["t0", "t1", "t2"]).await;
        let gate = Arc::new(Gate::default());
        line.proxy.fail("PATCH", "/relations", 1, Fault::Delay(gate.clone()));
        let link = json!({"name": "memos/abc", "related_memo": "memos/new"});
        let (outcome, ()) = tokio::join!(line.tools.call("create_memo_relation", link), async {
            gate.reached.notified().await;
            ana.delete("memos/t0").await;
            gate.release.notify_one();
        });
        let expected = if outcome.is_ok() { &["new", "t1", "t2"][..] } else { &["t1", "t2"] };
        assert_eq!(ana.references("abc").await, expected, "{outcome:?}");
    })
    .await;
}
