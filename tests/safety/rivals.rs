//! Calls that run at the same time, in one process or two.

use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::future::join_all;
use memos_mcp::runtime::{Limits, Progress};
use memos_mcp::{Caller, Credentials};
use serde_json::{Value, json};

use crate::support::{Direct, Fate, Memos, Release, assert_mentions, each, reply};
use crate::{Folder, on_each_kind};

#[tokio::test]
async fn two_processes_keep_every_append_and_record_it() {
    let (memos, history) = (Memos::start().await, Folder::new());
    memos.ana.memo("a", "start").await;
    let processes = [memos.stdio(&history.flags()).await, memos.stdio(&history.flags()).await];
    let append = |n: usize| {
        processes[n % 2].ok("edit_memo", json!({"name": "a", "append": format!("line {n}")}))
    };
    let results = join_all((0..200).map(append)).await;
    let content = memos.ana.content("a").await;
    assert_eq!(content.lines().collect::<std::collections::BTreeSet<_>>().len(), 201);

    for n in [0, 101, 199] {
        processes[(n + 1) % 2].ok("undo_change", json!({"change": results[n]["change"]})).await;
    }
    let kept = content.lines().filter(|line| !["line 0", "line 101", "line 199"].contains(line));
    assert_eq!(memos.ana.content("a").await, kept.collect::<Vec<_>>().join("\n"));
}

#[tokio::test]
async fn an_edit_is_applied_again_after_a_clash() {
    let memos = Memos::start().await;
    let tools = memos.direct(&[]);
    memos.ana.memo("a", "start #old").await;
    for (tool, arguments) in [
        ("edit_memo", json!({"name": "a", "append": "more"})),
        ("update_memos", json!({"names": ["a"], "replace": {"old": "start", "new": "begin"}})),
        ("rename_tag", json!({"from": "old", "to": "new"})),
    ] {
        tools.tap.once(
            "PATCH",
            Fate::Answer(reply(400, r#"{"code":9,"message":"memo state changed: x"}"#)),
        );
        tools.ok(tool, arguments).await;
    }
    assert_eq!(memos.ana.content("a").await, "begin #new\nmore");
}

fn random_call(rng: &mut Rng, round: usize) -> (&'static str, Value) {
    let [memo, other] = [(); 2].map(|()| format!("m{round}-{}", rng.u8(..3)));
    let [file, second] = [(); 2].map(|()| json!({"name": format!("f{round}-{}", rng.u8(..3))}));
    let comment = format!("c{round}-{}", rng.u8(..2));
    let calls = [
        (
            "memo_create_memo",
            json!({"memoId": memo, "body": {"content": "x", "pinned": true, "attachments": [file]}}),
        ),
        (
            "memo_set_memo_attachments",
            json!({"memo": memo, "body": {"attachments": [second, file]}}),
        ),
        (
            "memo_create_memo_comment",
            json!({"memo": memo, "commentId": comment, "body": {"content": "x"}}),
        ),
        ("memo_create_memo_comment", json!({"memo": comment, "body": {"content": "x"}})),
        ("attach_file", json!({"memo": comment, "filename": "f.txt", "text": "x"})),
        ("update_memos", json!({"names": [memo, other, comment], "visibility": "PRIVATE"})),
        (
            "memo_update_memo",
            json!({"memo": memo, "force": true, "body": {"visibility": "PUBLIC"}}),
        ),
        ("merge_memos", json!({"name": memo, "from": [other]})),
        ("create_memo_relation", json!({"name": memo, "related_memo": other})),
        ("attachment_delete_attachment", json!({"attachment": file["name"]})),
        ("memo_delete_memo", json!({"memo": memo, "force": true})),
        ("edit_memo", json!({"name": memo, "append": "x"})),
    ];
    rng.choice(calls).unwrap()
}

/// A call that waits for a lock which is never released fails at its deadline, with these words.
#[tokio::test]
async fn random_parallel_calls_never_wait_for_each_other() {
    on_each_kind(async |memos| {
        let (history, mut rng) = (Folder::new(), Rng::with_seed(memos.release as u64));
        let processes = [memos.direct(&history.flags()), memos.direct(&[])];
        let mut succeeded = 0;
        for round in 0..8 {
            memos.ana.memo(&format!("m{round}-0"), "x").await;
            for file in 0..3 {
                memos.ana.file(&format!("f{round}-{file}"), "f.txt", b"x", None).await;
            }
            let calls: Vec<_> = (0..24).map(|_| random_call(&mut rng, round)).collect();
            let calls = calls
                .into_iter()
                .enumerate()
                .map(|(n, (tool, it))| processes[n % 2].call(tool, it));
            for outcome in join_all(calls).await {
                assert!(!format!("{outcome:?}").contains("still changing"), "{outcome:?}");
                succeeded += usize::from(outcome.is_ok());
            }
        }
        assert!(succeeded > 40, "{succeeded}");
    })
    .await;
}

#[tokio::test]
async fn one_users_wait_holds_up_no_other_and_sends_progress() {
    let memos = Memos::start().await;
    let mut ana = memos.direct(&[]);
    ana.tools.set_limits(Limits { in_flight: 1, ..Limits::default() });
    let throttled = format!("Bearer {}", memos.ana.token);
    ana.tap.decide(move |request| match request.headers["authorization"] == throttled {
        true => {
            let mut refusal = reply(429, "{}");
            refusal.headers_mut().insert("retry-after", 30.into());
            Fate::Answer(refusal)
        }
        false => Fate::Pass,
    });
    let (report, mut reports) = tokio::sync::mpsc::unbounded_channel();
    ana.caller.progress = Some(Progress::new(move |_, _| {
        report.send(()).unwrap();
        std::future::ready(())
    }));
    let caller = Caller::local(Credentials::bearer(&memos.ben.token).unwrap());
    let ben = Direct { tools: ana.tools.clone(), tap: ana.tap.clone(), caller };
    tokio::select! {
        outcome = ana.call("memo_list_memos", json!({})) => panic!("did not wait: {outcome:?}"),
        _ = async { reports.recv().await; ben.ok("memo_list_memos", json!({})).await } => {}
    }
    assert_eq!(
        ana.tap
            .take()
            .iter()
            .filter(|it| it.headers["authorization"].to_str().unwrap().ends_with(&memos.ana.token))
            .count(),
        1
    );
}

#[tokio::test]
async fn bulk_work_leaves_room_under_the_rate_limit_and_says_how_to_go_on() {
    let memos = Memos::playing(Release::V0_31).await;
    let names: Vec<String> = (0..300).map(|n| format!("m{n}")).collect();
    for name in &names {
        memos.ana.memo(name, "x").await;
    }
    let mut tools = memos.direct(&[]);
    tools.caller.deadline = Some(Instant::now() + Duration::from_secs(50));
    let result = tools.ok("update_memos", json!({"names": names, "pinned": true})).await;
    let done = each(&result["updated"], "").len();
    assert!((450..470).contains(&tools.tap.take().len()) && done > 200, "{result}");
    assert_eq!(memos.ana.memos("filter=pinned").await.len(), done);
    assert_mentions(
        result["notice"].as_str().unwrap(),
        &["rate limit", &format!("from memos/m{done} on")],
    );

    let mut late = memos.direct(&[]);
    late.caller.deadline = Some(Instant::now());
    let error = late.refused("update_memos", json!({"names": names[done..], "pinned": true})).await;
    assert_mentions(&error, &["give up", &format!("from memos/m{done} on")]);
}
