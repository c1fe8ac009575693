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
use crate::support::{Fate, Memos, Release, assert_mentions, each};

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

/// Adds so many memos that listing them all is no longer as cheap as asking what has changed.
async fn enlarge(memos: &Memos, count: usize) {
    for number in 0..count {
        let time = format!("2020-01-01T{:02}:{:02}:00Z", number / 60 % 24, number % 60);
        let body = json!({"content": "Filler", "createTime": time, "updateTime": time});
        memos.ana.memo_with(&format!("f{number}"), body).await;
    }
}

async fn let_pass(seconds: u64) {
    pause();
    sleep(Duration::from_secs(seconds)).await;
    resume();
}

#[tokio::test]
async fn a_small_notebook_is_true_at_each_search_and_no_file_is_read_again() {
    let (memos, tools) = notebook().await;
    search(&memos, &tools, json!({"query": "walk"}), true).await;
    paths(&memos);
    for (arguments, total, requests) in [
        (json!({"query": "walking"}), 120, 3),
        (json!({"query": "otters"}), 1, 3),
        (json!({"query": "herons"}), 1, 3),
        (json!({"query": "which walk had a zebra"}), 0, 4),
        (json!({"tag": "out", "detail": "none"}), 120, 2),
        (json!({"before": "2026-01-08"}), 7, 2),
    ] {
        let result = search(&memos, &tools, arguments.clone(), true).await;
        assert_eq!([&result["total"], &result["as_of"]], [&json!(total), &Value::Null]);
        assert_eq!(paths(&memos).len(), requests, "{arguments}");
    }
    memos.ana.patch("memos/m3", json!({"content": "kingfisher"})).await;
    memos.ana.patch("memos/c", json!({"content": "kingfisher"})).await;
    let result =
        search(&memos, &tools, json!({"query": "kingfishers", "sort": "newest"}), true).await;
    assert_eq!(ids(&result["memos"]), ["m3", "m1"]);
}

#[tokio::test]
async fn a_larger_notebook_is_asked_only_what_changed_and_says_as_of_when() {
    let (memos, tools) = notebook().await;
    enlarge(&memos, 400).await;
    let first = search(&memos, &tools, json!({"query": "walk"}), false).await;
    assert_eq!([&first["total"], &first["as_of"]], [&json!(120), &Value::Null]);
    let_pass(120).await;
    memos.ana.memo("new", "Bought a kettle").await;
    memos.ana.patch("memos/m5", json!({"content": "Coffee"})).await;
    paths(&memos);
    for (query, expected) in [("coffee", "m5"), ("otters", "m2")] {
        let result = search(&memos, &tools, json!({"query": query}), true).await;
        assert_eq!(ids(&result["memos"]), [expected]);
        assert!(result["as_of"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
        assert!(paths(&memos).len() <= 3, "{query}");
    }
    assert_eq!(search(&memos, &tools, json!({"query": "kettles"}), true).await["total"], 1);

    // A miss and a count are worth listing everything.
    memos.comment(&memos.ana, "m9", "late", "A badger").await;
    let badger = search(&memos, &tools, json!({"query": "badger"}), true).await;
    assert_eq!((ids(&badger["memos"]), &badger["as_of"]), (vec!["m9"], &Value::Null));
    for day in 10..110 {
        memos.ana.delete(&format!("memos/m{day}")).await;
    }
    let_pass(120).await;
    let count = search(&memos, &tools, json!({"tag": "out", "detail": "none"}), true).await;
    assert_eq!([&count["total"], &count["as_of"]], [&json!(19), &Value::Null]);
}

#[tokio::test]
async fn a_groups_key_is_read_again_however_old_the_count_is() {
    let (memos, mut tools) = notebook().await;
    enlarge(&memos, 400).await;
    let body = json!({"content": "#divorce", "visibility": "PROTECTED", "updateTime": "2020-01-01T00:00:00Z"});
    memos.ben.memo_with("bens", body).await;
    // Listing takes so long that it will not be done again soon.
    tools.wrap(|cx, input: MemoListMemosInput, next: Next<_>| async move {
        sleep(Duration::from_secs(if input.filter.is_none() { 1 } else { 0 })).await;
        next.run(&cx, input).await
    });
    let by_tag = json!({"detail": "none", "group_by": "tag", "query": "-zebra"});
    let before = search(&memos, &tools, by_tag.clone(), false).await;
    assert_eq!(each(&before["groups"], "/key"), ["out", "divorce"]);
    memos.ben.patch("memos/bens", json!({"visibility": "PRIVATE"})).await;
    let after = search(&memos, &tools, by_tag, false).await;
    assert_eq!(each(&after["groups"], "/key"), ["out"]);
    assert!(after["as_of"].is_string());
}

#[tokio::test]
async fn own_writes_are_found_at_once_in_a_larger_notebook() {
    let (memos, tools) = notebook().await;
    enlarge(&memos, 400).await;
    let caller = Caller::local(Credentials::bearer(&memos.ana.token).unwrap());
    search(&memos, &tools, json!({"query": "walk"}), false).await;
    let long_ago = "2019-01-01T00:00:00Z";
    for (tool, arguments, total) in [
        (
            "memo_create_memo_comment",
            json!({"memo": "c", "commentId": "r", "body": {"content": "otter"}}),
            2,
        ),
        ("edit_memo", json!({"name": "r", "edits": [{"old": "otter", "new": "stoat"}]}), 1),
        ("attach_file", json!({"memo": "m3", "filename": "f.txt", "text": "otter"}), 2),
        (
            "memo_create_memo",
            json!({"memoId": "b", "body": {"content": "otter", "createTime": long_ago, "updateTime": long_ago}}),
            3,
        ),
        ("update_memos", json!({"names": ["b"], "state": "ARCHIVED"}), 2),
        ("update_memos", json!({"names": ["b"], "state": "NORMAL"}), 3),
    ] {
        tools
            .call(tool, serde_json::from_value(arguments).unwrap(), caller.clone())
            .await
            .into_json()
            .unwrap();
        assert_eq!(
            search(&memos, &tools, json!({"query": "otters"}), false).await["total"],
            total,
            "{tool}"
        );
    }
}

#[tokio::test]
async fn every_thread_is_read_again_within_a_week_and_until_then_as_of_says_so() {
    let (memos, tools) = notebook().await;
    for day in 10..40 {
        memos.comment(&memos.ana, &format!("m{day}"), &format!("c{day}"), "swan").await;
    }
    let swans = || {
        search(&memos, &tools, json!({"query": "swans", "detail": "none", "page_size": 1}), true)
    };
    assert_eq!(swans().await["total"], 30);
    for day in 10..40 {
        memos.ana.patch(&format!("memos/c{day}"), json!({"content": "goose"})).await;
    }
    let_pass(120).await;
    paths(&memos);
    let soon = swans().await;
    assert!(soon["as_of"].is_string() && soon["total"].as_u64() < Some(30), "{soon}");
    assert_eq!(paths(&memos).iter().filter(|path| path.ends_with("/comments")).count(), 5);
    for _hour in 0..8 * 24 {
        let_pass(3600).await;
        search(&memos, &tools, json!({"names": ["m0"]}), true).await;
    }
    swans().await;
    let_pass(10).await;
    assert_eq!(swans().await["total"], 0);
}

#[tokio::test]
async fn an_idle_callers_notes_leave_the_memory() {
    let (memos, tools) = notebook().await;
    for (seconds, downloads) in [(0, 1), (3600, 0), (3 * 3600, 1)] {
        let_pass(seconds).await;
        assert_eq!(paths(&memos), [""; 0]);
        assert_eq!(search(&memos, &tools, json!({"query": "otter"}), false).await["total"], 1);
        assert_eq!(paths(&memos).iter().filter(|it| it.starts_with("/file/")).count(), downloads);
    }
}

#[tokio::test]
async fn comments_take_one_listing_where_memos_has_one() {
    let memos = Memos::playing(Release::V26_11_2).await;
    for number in 0..350 {
        memos.ana.memo(&format!("m{number}"), "Walk").await;
        memos.comment(&memos.ana, &format!("m{number}"), &format!("c{number}"), "heron").await;
    }
    memos.comment(&memos.ana, "c7", "reply", "otter").await;
    let tools = memos.direct(&[]);
    assert_eq!(tools.ok("search_memos", json!({"query": "herons"})).await["total"], 350);
    let requests = tools.tap.take().len();
    assert!(requests <= 10, "{requests}");
    memos.ana.patch("memos/reply", json!({"content": "badger"})).await;
    let edited = tools.ok("search_memos", json!({"query": "badgers"})).await;
    assert_eq!((ids(&edited["memos"]), &edited["as_of"]), (vec!["m7"], &Value::Null));
}

#[tokio::test]
async fn reading_in_two_processes_leaves_room_under_the_rate_limit_and_waits_out_a_refusal() {
    let memos = Memos::playing(Release::V0_31).await;
    for number in 0..320 {
        memos.ana.memo(&format!("m{number}"), "Walk").await;
        memos.comment(&memos.ana, &format!("m{number}"), &format!("c{number}"), "heron").await;
    }
    let both = [memos.direct(&[]).tools, memos.direct(&[]).tools];
    paths(&memos);
    pause();
    for tools in &both {
        let mut caller = Caller::local(Credentials::bearer(&memos.ana.token).unwrap());
        caller.deadline = Some(Instant::now() + Duration::from_secs(10));
        tools
            .call("search_memos", rmcp::object!({"query": "heron"}), caller)
            .await
            .into_json()
            .unwrap();
    }
    sleep(Duration::from_secs(50)).await;
    let in_a_minute = paths(&memos).len();
    assert!((200..=300).contains(&in_a_minute), "{in_a_minute}");

    // This wait is longer than the calls that began the reading had.
    memos.server().throttle(1, 20);
    sleep(Duration::from_secs(300)).await;
    for tools in &both {
        let all = search(&memos, tools, json!({"query": "heron", "page_size": 1}), true).await;
        assert_eq!([&all["total"], &all["notice"]], [&json!(320), &Value::Null]);
    }
}

#[tokio::test]
async fn background_reading_takes_no_turn_from_a_call() {
    let memos = Memos::playing(Release::V0_30).await;
    memos.ana.memo("a", "Walk").await;
    let tools = memos.direct(&[]);
    tools.ok("auth_get_current_user", json!({})).await;
    let is_whole_listing =
        |uri: &http::Uri| uri.path().ends_with("/memos") && !uri.to_string().contains("filter");
    tools.tap.decide(
        move |request| if is_whole_listing(&request.uri) { Fate::Hang } else { Fate::Pass },
    );
    pause();
    let searches = (0..50).map(|number| {
        let token = &*format!("memos_pat_{number}").leak();
        memos.server().add_token(token, &memos.ana.token);
        let mut caller = Caller::local(Credentials::bearer(token).unwrap());
        caller.deadline = Some(Instant::now() + Duration::from_secs(50));
        tools.tools.call("search_memos", rmcp::object!({"query": "walk"}), caller)
    });
    let began = tokio::time::Instant::now();
    for outcome in futures_util::future::join_all(searches).await {
        assert_eq!(outcome.into_json().unwrap()["total"], 1);
    }
    tools.ok("memo_get_memo", json!({"memo": "a"})).await;
    assert!(began.elapsed() < Duration::from_secs(5));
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
    assert!(!failed.to_string().contains("No memo has"), "{failed}");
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
