//! Undoing an edit of a text that a person has edited since.

#[path = "../../src/history/merge/random_edits.rs"]
mod random_edits;

use serde_json::{Value, json};

use crate::Folder;
use crate::support::{Direct, Memos, assert_mentions, each};
use crate::undo::{not_restored, undo_of};

/// Makes a change of a new memo, lets a person write `now`, and undoes the change. `None` is a
/// clash, which must leave the text alone.
async fn undone(
    (memos, tools): (&Memos, &Direct),
    before: &str,
    (tool, mut arguments): (&str, Value),
    now: &str,
) -> Option<String> {
    let id = format!("m{}", fastrand::u64(..));
    memos.ana.memo(&id, before).await;
    match tool {
        "update_memos" => arguments["names"] = json!([id]),
        _ => arguments["memo"] = json!(id),
    }
    let change = tools.ok(tool, arguments).await;
    memos.ana.patch(&format!("memos/{id}"), json!({"content": now})).await;
    let outcome = tools.call("undo_change", undo_of(&change)).await;
    let text = memos.ana.content(&id).await;
    match &outcome {
        Ok(result) => assert_eq!(result.get("not_restored"), None),
        Err(clash) => {
            assert_mentions(clash, &[&id, "Nothing was changed", "that is now"]);
            assert_eq!(text, now);
        }
    }
    outcome.ok().map(|_| text)
}

#[tokio::test]
async fn edits_that_are_apart_are_kept_and_an_uncertain_place_is_left_alone() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let tools = memos.direct(&history.flags());
    let edit = |old: &str, new: &str| ("edit_memo", json!({"edits": [{"old": old, "new": new}]}));
    let tag = || ("update_memos", json!({"add_tags": ["ours"]}));
    for (before, change, now, expected) in [
        (
            "- [ ] pill\n- [ ] lunch\n- [ ] pill",
            edit("lunch\n- [ ]", "lunch\n- [x]"),
            "- [x] pill\n- [x] lunch\n- [x] pill",
            None,
        ),
        (
            "周一早上去北京开会，晚上和同事吃饭，然后坐火车回家。",
            edit("北京", "上海"),
            "周一早上去上海开会，晚上和同事吃饭，然后坐飞机回家。",
            Some("周一早上去北京开会，晚上和同事吃饭，然后坐飞机回家。"),
        ),
        (
            "Meet Ada on Monday at the cafe",
            edit("Monday", "Tuesday"),
            "Meet Ada on Tuesday at the library\nBring the lease",
            Some("Meet Ada on Monday at the library\nBring the lease"),
        ),
        ("Plan", tag(), "Plan\n\n#ours #mine", Some("Plan\n\n#mine")),
        ("Plan\n\n#old", tag(), "Plan\n\n#old #mine #ours", Some("Plan\n\n#old #mine")),
        ("Plan\nPack", tag(), "#ours\n\nPlan\nPack more", Some("Plan\nPack more")),
        ("Plan\nPack", tag(), "Plan #ours\nPack", Some("Plan\nPack")),
    ] {
        let text = undone((&memos, &tools), before, change, now).await;
        assert_eq!(text.as_deref(), expected, "{now}");
    }
}

#[tokio::test]
async fn random_later_edits_are_all_kept_or_the_memo_stays() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let tools = memos.direct(&history.flags());
    for seed in 0..100 {
        let case = random_edits::case(seed);
        let change = ("memo_update_memo", json!({"body": {"content": case.after}}));
        match undone((&memos, &tools), &case.before, change, &case.now).await {
            Some(text) => assert_eq!(text, case.expected, "seed {seed}: {case:#?}"),
            None => assert!(!case.is_apart, "seed {seed} clashes: {case:#?}"),
        }
    }
}

#[tokio::test]
async fn merged_text_stays_if_the_memo_that_it_came_from_is_gone() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
    ana.memo("keep", "Flat").await;
    ana.memo("twin", "The door code").await;
    ana.file("f", "lease.txt", b"x", Some("twin")).await;
    let merged = tools.ok("merge_memos", json!({"name": "keep", "from": ["twin"]})).await;
    ana.delete("memos/twin").await;
    assert_mentions(&not_restored(&tools, &merged).await, &["memos/keep", "does not get back"]);
    assert_eq!(ana.content("keep").await, "Flat\n\nThe door code");
    assert_eq!(ana.files("keep").await.len(), 1);
}

#[tokio::test]
async fn a_summary_says_what_was_done_and_names_few_memos() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let tools = memos.direct(&history.flags());
    let names: Vec<String> = (0..7).map(|n| format!("m{n}")).collect();
    for (id, tags) in names.iter().zip(["#code", "#code/rust #todo"].iter().cycle()) {
        memos.ana.memo(id, &format!("Ask Ada\n\n{tags}")).await;
    }
    tools.ok("rename_tag", json!({"from": "code", "to": "snippets"})).await;
    tools.ok("rename_tag", json!({"from": "todo", "to": "later"})).await;
    tools.ok("update_memos", json!({"names": names, "replace": {"old": "Ada", "new": "Bo"}})).await;
    let archived = tools.ok("update_memos", json!({"names": names, "state": "ARCHIVED"})).await;

    let changes = tools.ok("list_changes", json!({})).await["changes"].take();
    assert_eq!(
        each(&changes, "/summary"),
        [
            "archived 7 memos",
            r#"replaced "Ada" with "Bo" in 7 memos"#,
            "renamed #todo to #later in 3 memos",
            "renamed #code to #snippets in 7 memos",
        ]
    );
    assert_eq!((each(&changes[0]["memos"], "").len(), &changes[0]["more_memos"]), (3, &json!(4)));
    let undone = tools.ok("undo_change", undo_of(&archived)).await;
    assert_eq!(undone["undid"], "the change that archived 7 memos");
}
