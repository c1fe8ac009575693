//! Undoing a change of many memos: in a number of requests that grows with them, and in parts.

use std::time::{Duration, Instant};

use memos_mcp::api;
use memos_mcp::runtime::{Context, Error, Hints, ToolInfo};
use serde_json::{Value, json};

use crate::Folder;
use crate::support::{Direct, Fate, Memos, Release, assert_mentions, each, reply};
use crate::undo::undo_of;

/// Set `UNDO_MEMOS` for a larger run.
fn how_many() -> usize {
    std::env::var("UNDO_MEMOS").map_or(150, |count| count.parse().unwrap())
}

async fn hide_many(memos: &Memos, tools: &Direct, count: usize) -> Value {
    let names: Vec<String> = (0..count).map(|n| format!("m{n}")).collect();
    for id in &names {
        memos.ana.memo_with(id, json!({"content": "x", "visibility": "PUBLIC"})).await;
    }
    tools.ok("update_memos", json!({"names": names, "visibility": "PRIVATE"})).await
}

async fn private(memos: &Memos) -> usize {
    memos.ana.memos("filter=visibility==%22PRIVATE%22").await.len()
}

#[tokio::test]
async fn one_edited_memo_does_not_hold_up_the_others() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
    let names: Vec<String> = (0..30).map(|n| format!("m{n}")).collect();
    for id in &names {
        ana.memo(id, "Buy milk").await;
    }
    let change = json!({"names": names, "replace": {"old": "milk", "new": "tea"}, "pinned": true});
    let change = tools.ok("update_memos", change).await;
    let edited = ana.patch("memos/m7", json!({"content": "Buy coffee"})).await;
    let undone = tools.ok("undo_change", undo_of(&change)).await;
    let [clash] = each(&undone["not_restored"], "")[..] else { panic!("{undone}") };
    assert_mentions(clash, &["memos/m7", "Buy coffee"]);
    assert_eq!(ana.get("memos/m7").await, edited);
    let all = ana.memos("").await;
    assert_eq!(all.iter().filter(|it| it["content"] == "Buy milk").count(), 29);

    // A repeat leaves alone what it is done with, unless that was redone.
    ana.patch("memos/m7", json!({"content": "Buy tea"})).await;
    ana.patch("memos/m8", json!({"content": "Buy tea"})).await;
    ana.patch("memos/m9", json!({"content": "Buy coffee"})).await;
    let repeat = tools.ok("undo_change", undo_of(&change)).await;
    assert_eq!(repeat.get("not_restored"), None);
    assert_eq!([ana.content("m7").await, ana.content("m8").await], ["Buy milk", "Buy tea"]);
}

#[tokio::test]
async fn redoing_a_part_opens_it_again() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let tools = memos.direct(&history.flags());
    let hiding = hide_many(&memos, &tools, 3).await;
    memos.ana.patch("memos/m0", json!({"content": "x 4711"})).await;
    let undone = tools.ok("undo_change", undo_of(&hiding)).await;
    tools.ok("undo_change", undo_of(&undone)).await;
    assert_eq!(private(&memos).await, 3);
    tools.ok("undo_change", undo_of(&hiding)).await;
    assert_eq!(private(&memos).await, 1);
}

#[tokio::test]
async fn hiding_many_is_undone_in_one_call_of_three_requests_each() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let mut tools = memos.direct(&history.flags());
    let hiding = hide_many(&memos, &tools, how_many()).await;
    tools.tap.take();
    let start = Instant::now();
    tools.caller.deadline = Some(start + Duration::from_secs(50));
    let undone = tools.ok("undo_change", undo_of(&hiding)).await;
    let sent = tools.tap.take().len();
    println!("{} memos: {sent} requests in {:?}", how_many(), start.elapsed());
    assert_eq!((undone.get("not_restored"), private(&memos).await), (None, 0));
    assert!(sent <= 3 * how_many() + 5, "{sent}");
}

#[tokio::test]
async fn under_a_rate_limit_each_call_gets_further() {
    let (memos, history) = (Memos::playing(Release::V0_31).await, Folder::new());
    let hiding = hide_many(&memos, &memos.direct(&history.flags()), 210).await;
    for left in [110, 10, 0] {
        // A new process has the allowance of a new minute.
        let mut tools = memos.direct(&history.flags());
        tools.caller.deadline = Some(Instant::now() + Duration::from_secs(50));
        match tools.call("undo_change", undo_of(&hiding)).await {
            Ok(_) => assert_eq!(left, 0),
            Err(error) => assert_mentions(&error, &[&format!("{left} memos"), "Repeat"]),
        }
        assert_eq!(private(&memos).await, left);
    }
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Import {
    count: usize,
}

/// Makes many memos in one change, as an import does. Every tenth has a file and a comment.
async fn import(cx: Context, input: Import) -> Result<api::Memo, Error> {
    for n in 0..input.count {
        let mut create = api::MemoCreateMemoInput::default();
        (create.memo_id, create.body.content) = (Some(format!("m{n}")), format!("Note {n}"));
        let memo = api::memo_create_memo(&cx, create).await?.name;
        if n % 10 == 0 {
            let mut upload = api::AttachmentCreateAttachmentInput::default();
            (upload.body.filename, upload.body.content) = ("f.txt".into(), "eA==".into());
            upload.body.memo = Some(memo.clone());
            api::attachment_create_attachment(&cx, upload).await?;
            let mut comment = api::MemoCreateMemoCommentInput { memo, ..Default::default() };
            (comment.comment_id, comment.body.content) = (Some(format!("c{n}")), "remark".into());
            api::memo_create_memo_comment(&cx, comment).await?;
        }
    }
    Ok(api::Memo::default())
}

#[tokio::test]
async fn many_new_memos_go_in_parts_and_none_is_read_twice() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let (ana, mut tools, count) = (&memos.ana, memos.direct(&history.flags()), how_many());
    let (name, hints) = ("import", Hints::REPLACE);
    let info = ToolInfo { name, title: name, description: name, toolset: "memos", hints };
    tools.tools.add(info, import).unwrap();
    let made = tools.ok(name, json!({"count": count})).await;
    ana.patch("memos/m10", json!({"content": "Note 10, mine now"})).await;
    ana.patch("memos/c20", json!({"content": "my remark"})).await;

    let (mut sent, start) = (0, Instant::now());
    let undone = loop {
        let tools = memos.direct(&history.flags());
        let mut allowed = count;
        tools.tap.decide(move |_| {
            allowed = allowed.saturating_sub(1);
            if allowed > 0 { Fate::Pass } else { Fate::Answer(reply(500, "{}")) }
        });
        let outcome = tools.call("undo_change", undo_of(&made)).await;
        sent += tools.tap.take().len();
        assert!(sent < 7 * count, "{sent} requests");
        match outcome {
            Ok(undone) => break undone,
            Err(error) => assert_mentions(&error, &["Repeat it to go on"]),
        }
    };
    println!("{count} memos: {sent} requests in {:?}", start.elapsed());
    assert!(sent > 2 * count, "it was never stopped");
    assert_mentions(&undone["not_restored"].to_string(), &["memos/m10", "memos/c20"]);
    assert_eq!(ana.memos("").await.len(), 2);
    assert_eq!([ana.content("c10").await, ana.content("c20").await], ["remark", "my remark"]);
    assert_eq!([ana.files("m10").await.len(), ana.files("m20").await.len()], [1, 1]);
}

#[tokio::test]
async fn a_small_budget_cuts_the_lists_and_loses_no_change() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let flags = [&history.flags()[..], &["--max-result-bytes", "1000"]].concat();
    let hiding = hide_many(&memos, &memos.direct(&history.flags()), 12).await;
    let tools = memos.tools_as(&memos.ana, &flags).await;
    for n in 0..12 {
        tools.ok("edit_memo", json!({"name": format!("m{n}"), "append": "4711"})).await;
    }
    let undone = tools.ok("undo_change", undo_of(&hiding)).await;
    assert!((1..12).contains(&each(&undone["not_restored"], "").len()), "{undone}");
    assert_mentions(undone["notice"].as_str().unwrap(), &["not restored either"]);

    let (mut arguments, mut pages) = (json!({}), Vec::new());
    while pages.is_empty() || !arguments["page_token"].is_null() {
        let page = tools.ok("list_changes", arguments.clone()).await;
        pages.push(each(&page["changes"], "/change").len());
        arguments["page_token"] = page["next_page_token"].clone();
    }
    assert!(pages.len() > 1 && pages.iter().sum::<usize>() == 13, "{pages:?}");
}
