//! What search asks of Memos, and when. The clock is the test's own, so nothing here takes time.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use memos_mcp::{
    Backend, Caller, Credentials, Error, Options, Tools,
    api::{AttachmentGetAttachmentInput, MemoListMemoCommentsInput, MemoListMemosInput},
    runtime::{ErrorKind, Next},
};
use serde_json::{Value, json};
use tokio::time::{pause, resume, sleep};

use super::ids;
use crate::support::{Memos, Release, assert_mentions};

/// 120 memos on as many days, with a comment on one and a file on another.
async fn notebook() -> (Memos, Tools) {
    let memos = Memos::playing(Release::V0_30).await;
    for day in 0..120 {
        let time = format!("2026-0{}-{:02}T00:00:00Z", day / 28 + 1, day % 28 + 1);
        let body =
            json!({"content": format!("Walk {day} #out"), "createTime": time, "updateTime": time});
        memos.ana.memo_with(&format!("m{day}"), body).await;
    }
    memos.comment(&memos.ana, "m1", "c", "heron").await;
    memos.ana.file("f", "f.txt", b"otter", Some("m2")).await;
    let backend = Backend::in_process(memos.server().router());
    (memos, memos_mcp::tools(backend, &Options::default()).unwrap())
}

/// A search as an MCP client makes it, or as the shell does if it has no limit.
async fn search(memos: &Memos, tools: &Tools, arguments: Value, has_limit: bool) -> Value {
    let mut caller = Caller::local(Credentials::bearer(&memos.ana.token).unwrap());
    caller.deadline = has_limit.then(|| Instant::now() + Duration::from_secs(50));
    let arguments = serde_json::from_value(arguments).unwrap();
    tools.call("search_memos", arguments, caller).await.into_json().unwrap()
}

fn paths(memos: &Memos) -> Vec<String> {
    memos.take_requests().iter().map(|request| request.uri.path().to_owned()).collect()
}

#[tokio::test]
async fn a_later_search_takes_few_requests_and_reads_no_file_again() {
    let (memos, tools) = notebook().await;
    search(&memos, &tools, json!({"query": "walk"}), true).await;
    paths(&memos);
    for (arguments, total, requests) in [
        (json!({"query": "walk"}), 120, 2),
        (json!({"query": "walking"}), 120, 4),
        (json!({"query": "otters"}), 1, 4),
        (json!({"query": "herons"}), 1, 5),
        (json!({"query": "which walk had a zebra"}), 0, 4),
        (json!({"tag": "out", "detail": "none"}), 120, 2),
        (json!({"before": "2026-01-08"}), 7, 2),
    ] {
        assert_eq!(search(&memos, &tools, arguments.clone(), true).await["total"], total);
        assert_eq!(paths(&memos).len(), requests, "{arguments}");
    }

    memos.ana.patch("memos/m3", json!({"content": "kingfisher"})).await;
    memos.ana.patch("memos/c", json!({"content": "kingfisher"})).await;
    pause();
    sleep(Duration::from_secs(3600)).await;
    resume();
    assert_eq!(paths(&memos), [""; 0]);
    let result =
        search(&memos, &tools, json!({"query": "kingfishers", "sort": "newest"}), true).await;
    assert_eq!(ids(&result["memos"]), ["m3", "m1"]);
    assert!(paths(&memos).iter().all(|path| !path.contains("attachments")));
}

#[tokio::test]
async fn a_slow_notebook_is_answered_in_time_and_read_on() {
    let (memos, mut tools) = notebook().await;
    tools.wrap(|cx, input: MemoListMemosInput, next: Next<_>| async move {
        if input.filter.is_none() && input.order_by.is_none() {
            sleep(Duration::from_secs(20)).await;
        }
        next.run(&cx, input).await
    });
    pause();
    let began = tokio::time::Instant::now();
    let early = search(&memos, &tools, json!({"query": "\"Walk 77\" OR herons"}), true).await;
    assert!(began.elapsed() <= Duration::from_secs(5));
    assert_eq!(ids(&early["memos"]), ["m77"]);
    assert_mentions(early["notice"].as_str().unwrap(), &["unread", "older memos"]);

    let from_the_shell = search(&memos, &tools, json!({"query": "herons"}), false).await;
    assert_eq!(
        (ids(&from_the_shell["memos"]), &from_the_shell["notice"]),
        (vec!["m1"], &Value::Null)
    );
}

#[tokio::test]
async fn slow_comments_rest_before_they_are_read_again() {
    let (memos, mut tools) = notebook().await;
    tools.wrap(|cx, input: MemoListMemoCommentsInput, next: Next<_>| async move {
        sleep(Duration::from_secs(100)).await;
        next.run(&cx, input).await
    });
    pause();
    let mut readings = 0;
    for (seconds, expected) in [(70, 0), (200, 1), (800, 1), (200, 2)] {
        search(&memos, &tools, json!({"query": "walk"}), true).await;
        sleep(Duration::from_secs(seconds)).await;
        readings += paths(&memos).iter().filter(|path| path.ends_with("/comments")).count();
        assert_eq!(readings, expected, "after a wait of {seconds} s");
    }
}

#[tokio::test]
async fn a_failure_while_reading_is_told_and_tried_again() {
    let (memos, mut tools) = notebook().await;
    let failures = Arc::new(AtomicBool::new(true));
    let is_failing = failures.clone();
    tools.wrap(move |cx, input: MemoListMemoCommentsInput, next: Next<_>| {
        let fails = is_failing.load(Ordering::Relaxed);
        async move {
            if fails {
                return Err(Error::new(ErrorKind::Unreachable, "No route"));
            }
            next.run(&cx, input).await
        }
    });
    let failed = search(&memos, &tools, json!({"query": "heron"}), false).await;
    assert_mentions(failed["notice"].as_str().unwrap(), &["comments on 1 memo", "No route"]);
    failures.store(false, Ordering::Relaxed);
    assert_eq!(search(&memos, &tools, json!({"query": "heron"}), false).await["total"], 1);
}

#[tokio::test]
async fn what_a_wrapper_hides_is_not_found_or_counted() {
    let (memos, mut tools) = notebook().await;
    tools.wrap(|cx, input: MemoListMemosInput, next: Next<_>| async move {
        let mut page = next.run(&cx, input).await?;
        page.memos.retain(|memo| !memo.content.contains('7'));
        Ok(page)
    });
    tools.wrap(|_, _: MemoListMemoCommentsInput, _: Next<_>| async { Err(Error::refused("No.")) });
    tools.wrap(|_, _: AttachmentGetAttachmentInput, _: Next<_>| async {
        Err(Error::refused("No."))
    });
    let all = json!({"query": "walk", "group_by": "tag", "detail": "none"});
    let all = search(&memos, &tools, all, true).await;
    assert_eq!([&all["total"], &all["groups"][0]["count"]], [99, 99]);

    let caller = Caller::local(Credentials::bearer(&memos.ana.token).unwrap());
    let edit = rmcp::object!({"name": "m7", "append": "badger"});
    tools.call("edit_memo", edit, caller).await.into_json().unwrap();
    let hidden =
        search(&memos, &tools, json!({"query": "77 OR heron OR otter OR badger"}), true).await;
    assert_eq!([&hidden["total"], &hidden["near"]], [&json!(0), &Value::Null]);
}
