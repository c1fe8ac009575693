//! What each tool sends to Memos: how many requests, and whether they fit its hints.

use std::collections::BTreeSet;

use memos_mcp::runtime::Outcome;
use serde_json::{Value, json};

use crate::support::{Direct, Memos, Release, each};
use crate::{Folder, on_each_kind};

/// A result that is not JSON, such as a file's text, is null.
async fn call(tools: &Direct, tool: &str, arguments: Value) -> Result<Value, String> {
    let arguments = serde_json::from_value(arguments).unwrap();
    match tools.tools.call(tool, arguments, tools.caller.clone()).await {
        Outcome::Blocks(_) => Ok(Value::Null),
        outcome => outcome.into_json().map_err(|error| error.to_string()),
    }
}

async fn count(tools: &Direct, tool: &str, arguments: Value) -> (usize, Result<Value, String>) {
    tools.tap.take();
    let outcome = call(tools, tool, arguments).await;
    // The version is asked for at first, and again every 30 seconds.
    let is_about_version = |path: &str| {
        path.ends_with("/profile") || path.ends_with("/spaces") || path.contains("/-/")
    };
    (tools.tap.take().iter().filter(|it| !is_about_version(it.uri.path())).count(), outcome)
}

/// A call of each tool, and the most requests that it may send.
fn calls() -> Vec<(&'static str, Value, usize)> {
    let memo = || json!({"memo": "a"});
    vec![
        ("auth_get_current_user", json!({}), 1),
        ("user_list_memo_views", json!({}), 2),
        ("memo_list_memos", json!({}), 1),
        ("memo_get_memo", memo(), 1),
        ("memo_create_memo", json!({"body": {"content": "x"}}), 1),
        ("memo_update_memo", json!({"memo": "a", "body": {"content": "y #t"}}), 3),
        ("edit_memo", json!({"name": "a", "append": "z"}), 3),
        ("update_memos", json!({"names": ["a", "b"], "pinned": true}), 7),
        ("list_tags", json!({}), 2),
        ("rename_tag", json!({"from": "t", "to": "u"}), 7),
        ("memo_create_memo_comment", json!({"memo": "a", "body": {"content": "x"}}), 3),
        ("memo_list_memo_comments", memo(), 1),
        ("attach_file", json!({"memo": "a", "filename": "g.txt", "text": "x"}), 3),
        (
            "attachment_create_attachment",
            json!({"body": {"filename": "g.txt", "content": "aGk="}}),
            1,
        ),
        ("attachment_list_attachments", json!({}), 1),
        ("attachment_get_attachment", json!({"attachment": "f"}), 2),
        ("read_attachment", json!({"name": "f"}), 3),
        (
            "memo_set_memo_attachments",
            json!({"memo": "b", "body": {"attachments": [{"name": "f"}]}}),
            5,
        ),
        ("memo_list_memo_attachments", memo(), 2),
        ("attachment_delete_attachment", json!({"attachment": "f"}), 3),
        ("create_memo_relation", json!({"name": "a", "related_memo": "b"}), 4),
        ("memo_list_memo_relations", memo(), 2),
        ("delete_memo_relation", json!({"name": "a", "related_memo": "b"}), 3),
        (
            "memo_set_memo_relations",
            json!({"memo": "b", "body": {"relations": [{"relatedMemo": {"name": "a"}}]}}),
            4,
        ),
        (
            "memo_upsert_memo_reaction",
            json!({"memo": "a", "body": {"reaction": {"reactionType": "👍"}}}),
            3,
        ),
        ("memo_list_memo_reactions", memo(), 2),
        ("memo_delete_memo_reaction", json!({"memo": "a", "reaction": "1"}), 3),
        // Each asks whether its target has a share link.
        ("move_text", json!({"moves": [{"from": "a", "lines": ["z"], "to": "b"}]}), 8),
        ("merge_memos", json!({"name": "a", "from": ["c"]}), 9),
        ("memo_delete_memo", json!({"memo": "c"}), 4),
    ]
}

async fn notebook(memos: &Memos) {
    for id in ["a", "b", "c"] {
        memos.ana.memo(id, id).await;
    }
    memos.ana.file("f", "f.txt", b"x", None).await;
}

#[tokio::test]
async fn each_tool_sends_what_it_needs_and_no_more() {
    let memos = Memos::playing(Release::V0_30).await;
    let memos = if crate::support::is_live() { Memos::start().await } else { memos };
    notebook(&memos).await;
    let tools = memos.direct(&[]);
    tools.ok("auth_get_current_user", json!({})).await;
    let mut untested: BTreeSet<&str> = tools.tools.iter().map(|tool| tool.info().name).collect();
    for (tool, arguments, most) in calls() {
        let (sent, outcome) = count(&tools, tool, arguments).await;
        assert_eq!(outcome.err(), None, "{tool}");
        assert!((1..=most).contains(&sent), "{tool} sent {sent}");
        untested.remove(tool);
    }
    // The first has its counts among its own tests, and these versions have no Spaces.
    assert_eq!(untested, ["search_memos", "space_list_spaces"].into());
}

/// Each thing that the notebook holds, on a line of its own.
async fn contents(memos: &Memos) -> BTreeSet<String> {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let mut lines = BTreeSet::new();
    for memo in [memos.ana.memos("").await, memos.ana.memos("state=ARCHIVED").await].concat() {
        let name = memo["name"].as_str().unwrap();
        for field in ["content", "state", "pinned", "visibility"] {
            lines.insert(format!("{name} {field} {}", memo[field]));
        }
        for (list, key) in [
            ("attachments", "/name"),
            ("relations", "/relatedMemo/name"),
            ("reactions", "/reactionType"),
        ] {
            let keys = items(&memo[list]).into_iter().map(|item| item.pointer(key).cloned());
            lines.extend(keys.map(|key| format!("{name} {list} {}", key.unwrap())));
        }
        let comments = items(&memos.ana.get(&format!("{name}/comments")).await["memos"]);
        lines.extend(comments.iter().map(|it| format!("{} {}", it["name"], it["content"])));
    }
    let files = items(&memos.ana.get("attachments").await["attachments"]);
    lines.extend(files.iter().map(|file| file["name"].to_string()));
    lines
}

#[tokio::test]
async fn each_tool_does_what_its_hints_say() {
    let memos = Memos::start().await;
    notebook(&memos).await;
    let tools = memos.direct(&[]);
    for (tool, arguments, _) in calls() {
        let hints = tools.tools.get(tool).unwrap().info().hints;
        let before = contents(&memos).await;
        call(&tools, tool, arguments.clone()).await.unwrap();
        let wrote = tools.tap.take().iter().any(|request| request.method != "GET");
        assert_eq!(wrote, !hints.read_only, "{tool}");

        let after = contents(&memos).await;
        let lost: Vec<_> = before.difference(&after).collect();
        assert!(hints.destructive || lost.is_empty(), "{tool} lost {lost:?}");
        // A client may repeat such a call by itself. The second may fail, but must change nothing.
        if hints.idempotent {
            drop(call(&tools, tool, arguments).await);
            tools.tap.take();
            assert_eq!(contents(&memos).await, after, "{tool}");
        }
    }
}

#[tokio::test]
async fn the_notes_profile_and_the_history_add_few() {
    let (memos, history) = (Memos::start().await, Folder::new());
    notebook(&memos).await;
    let tools = memos.direct(&[&history.flags()[..], &["--profile", "notes"]].concat());
    let change = tools.ok("edit_memo", json!({"name": "c", "append": "x"})).await["change"].take();
    let name = || json!({"name": "a"});
    for (tool, arguments, most) in [
        ("edit_memo", json!({"name": "a", "append": "z"}), 3),
        ("list_changes", json!({}), 1),
        ("undo_change", json!({"change": change}), 4),
        ("list_memos", json!({}), 1),
        ("get_memo", name(), 1),
        ("create_memo", json!({"content": "x"}), 2),
        ("update_memo", json!({"name": "a", "pinned": true}), 3),
        ("create_memo_comment", json!({"name": "a", "content": "x"}), 3),
        ("list_memo_comments", name(), 1),
        ("list_memo_relations", name(), 2),
        ("list_attachments", json!({}), 2),
        ("get_attachment", json!({"name": "f"}), 3),
        ("link_attachment_to_memo", json!({"name": "f", "memo": "a"}), 7),
        ("delete_attachment", json!({"name": "f"}), 5),
        ("upsert_reaction", json!({"name": "a", "reaction_type": "👍"}), 5),
        ("list_reactions", name(), 1),
        ("delete_reaction", json!({"id": 1}), 4),
        ("delete_memo", json!({"name": "b"}), 5),
    ] {
        let (sent, outcome) = count(&tools, tool, arguments).await;
        assert_eq!(outcome.err(), None, "{tool}");
        assert!((1..=most).contains(&sent), "{tool} sent {sent}");
    }
}

#[tokio::test]
async fn threads_and_many_memos_cost_a_few_requests_for_each_write() {
    on_each_kind(async |memos| {
        let names: Vec<String> = (0..100).map(|n| format!("m{n}")).collect();
        for id in names.iter().map(String::as_str).chain(["post"]) {
            memos.ana.memo_with(id, json!({"content": "x", "visibility": "PUBLIC"})).await;
        }
        for n in 0..50 {
            memos.comment(&memos.ana, "post", &format!("c{n}"), "x").await;
        }
        let tools = memos.direct(&[]);
        tools.ok("auth_get_current_user", json!({})).await;
        let (refusing, refusal) = count(&tools, "memo_delete_memo", json!({"memo": "post"})).await;
        let hide = json!({"memo": "post", "body": {"visibility": "PRIVATE"}});
        let (hiding, hidden) = count(&tools, "memo_update_memo", hide).await;
        let (in_bulk, all) =
            count(&tools, "update_memos", json!({"names": names, "visibility": "PRIVATE"})).await;
        println!("refusing {refusing}, hiding {hiding}, in bulk {in_bulk}");
        assert!(
            refusal.is_err() && hidden.is_ok() && each(&all.unwrap()["updated"], "").len() == 100
        );
        // There, one listing finds the archived comments that `commentCount` leaves out.
        let listings = usize::from(memos.release == Release::V26_11_2);
        // Each memo is read and written, and then asked for its share links.
        assert!(refusing <= 4 && hiding <= 56 && in_bulk <= 302 + listings);
        assert!(!memos.ben.can_read("memos/c7").await);
    })
    .await;
}

#[tokio::test]
async fn a_page_of_comments_does_not_download_them_all() {
    let memos = Memos::start().await;
    memos.ana.memo("post", "x").await;
    for n in 0..330 {
        memos.comment(&memos.ana, "post", &format!("c{n}"), "x").await;
    }
    let tools = memos.direct(&[]);
    tools.ok("auth_get_current_user", json!({})).await;
    let (mut arguments, mut listed) = (json!({"memo": "post", "pageSize": 40}), BTreeSet::new());
    while listed.is_empty() || !arguments["pageToken"].is_null() {
        let (sent, page) = count(&tools, "memo_list_memo_comments", arguments.clone()).await;
        let page = page.unwrap();
        assert!(
            sent <= 2
                && each(&page["memos"], "/name").iter().all(|name| listed.insert(name.to_string()))
        );
        arguments["pageToken"] = page["nextPageToken"].clone();
    }
    assert_eq!(listed.len(), 330);
}
