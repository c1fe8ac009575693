//! `edit_memo` changes what it is told to, or nothing.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::{assert_mentions, on_each_memos};

#[tokio::test]
async fn edits_and_an_append_change_only_their_lines() {
    on_each_memos(async |memos| {
        let old = json!({"content": "# List\n- [ ] tea\n- [ ] jam", "pinned": true, "updateTime": "2026-01-01T00:00:00Z"});
        memos.ana.memo_with("a", old).await;
        memos.ana.file("f", "f.txt", b"f", Some("a")).await;
        let tools = memos.tools().await;

        let edit = json!({"name": "memos/a", "edits": [{"old": "[ ] tea", "new": "[x] tea"}], "append": "- [ ] rye"});
        assert_eq!(tools.ok("edit_memo", edit).await, json!({"lines": ["- [x] tea", "- [ ] rye"]}));
        let memo = memos.ana.get("memos/a").await;
        assert_eq!(memo["content"], "# List\n- [x] tea\n- [ ] jam\n- [ ] rye");
        assert_eq!(memo["pinned"], true);
        assert_ne!(memo["updateTime"], "2026-01-01T00:00:00Z");
        assert_eq!(memos.ana.files("a").await, ["f"]);
    })
    .await;
}

#[tokio::test]
async fn a_refused_edit_changes_nothing() {
    on_each_memos(async |memos| {
        let content = format!("one\ntwo\ntwo\n{}", "é".repeat(4000));
        memos.ana.memo("a", &content).await;
        memos.ben.memo_with("b", json!({"content": "ben's", "visibility": "PUBLIC"})).await;
        let tools = memos.tools().await;
        let first = json!({"old": "one", "new": "1"});
        for (arguments, expected) in [
            (
                json!({"name": "a", "edits": [first, {"old": "three", "new": "3"}]}),
                &["edits[1].old", "not in the memo"][..],
            ),
            (
                json!({"name": "a", "edits": [{"old": "two", "new": "2"}], "append": "x"}),
                &["more than once"],
            ),
            (json!({"name": "a", "append": "x".repeat(180)}), &["8192", "180 bytes left"]),
            (json!({"name": "a", "edits": [], "append": ""}), &["edits", "append"]),
            (json!({"name": "a/attachments", "append": "x"}), &["not an id"]),
            (json!({"name": "nothing", "append": "x"}), &["404"]),
            (json!({"name": "b", "append": "x"}), &["--edit-others"]),
        ] {
            assert_mentions(&tools.refused("edit_memo", arguments).await, expected);
        }
        assert_eq!(memos.ana.content("a").await, content);
        assert_eq!(memos.ben.content("b").await, "ben's");
        tools.ok("edit_memo", json!({"name": "a", "append": "x".repeat(179)})).await;
    })
    .await;
}

#[tokio::test]
async fn twenty_parallel_appends_all_survive() {
    on_each_memos(async |memos| {
        memos.ana.memo("a", "line 00").await;
        let tools = memos.tools().await;
        let name = |number| if number % 2 == 0 { "a" } else { "memos/a" };
        let append = |number| {
            tools.ok(
                "edit_memo",
                json!({"name": name(number), "append": format!("line {number:02}")}),
            )
        };
        join_all((1..=20).map(append)).await;

        let content = memos.ana.content("a").await;
        let mut lines: Vec<&str> = content.lines().collect();
        lines.sort_unstable();
        assert_eq!(lines, (0..=20).map(|number| format!("line {number:02}")).collect::<Vec<_>>());
    })
    .await;
}
