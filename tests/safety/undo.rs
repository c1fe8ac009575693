//! An undo takes back its own change and no other, and exposes nothing.

use serde_json::{Value, json};

use crate::support::{Direct, Memos, Release, assert_mentions, each};
use crate::{Folder, on_each_kind};

pub fn undo_of(result: &Value) -> Value {
    json!({"change": result["change"].as_str().expect("a change")})
}

pub async fn not_restored(tools: &Direct, result: &Value) -> String {
    tools.ok("undo_change", undo_of(result)).await["not_restored"].to_string()
}

#[tokio::test]
async fn later_edits_survive_and_a_clash_changes_nothing_in_its_memo() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
    for id in ["a", "b"] {
        ana.memo(id, "Buy milk\nCall Ada").await;
    }
    let edited = tools
        .ok("update_memos", json!({"names": ["a", "b"], "replace": {"old": "milk", "new": "tea"}}))
        .await;
    ana.patch("memos/a", json!({"content": "Buy tea\nCall Ada today\nPack", "pinned": true})).await;
    ana.patch("memos/b", json!({"content": "Buy coffee\nCall Ada"})).await;
    let clash = not_restored(&tools, &edited).await;
    assert_mentions(&clash, &["memos/b", "Buy milk", "Buy tea", "Buy coffee"]);
    assert_eq!(ana.content("a").await, "Buy milk\nCall Ada today\nPack");
    assert_eq!(ana.content("b").await, "Buy coffee\nCall Ada");
    let edit = json!({"name": "b", "edits": [{"old": "coffee", "new": "cocoa"}]});
    let later = tools.ok("edit_memo", edit).await;
    let clash = tools.refused("undo_change", undo_of(&edited)).await;
    assert_mentions(&clash, &[later["change"].as_str().unwrap()]);

    ana.patch("memos/b", json!({"content": "Buy tea\nCall Ada"})).await;
    let undone = tools.ok("undo_change", undo_of(&edited)).await;
    let memo = ana.get("memos/a").await;
    assert_eq!(
        [&memo["content"], &memo["pinned"]],
        [&json!("Buy milk\nCall Ada today\nPack"), &json!(true)]
    );
    assert_mentions(&tools.ok("undo_change", undo_of(&edited)).await.to_string(), &["already"]);

    tools.ok("undo_change", undo_of(&undone)).await;
    assert_eq!(ana.content("b").await, "Buy tea\nCall Ada");
    tools.ok("undo_change", undo_of(&edited)).await;
    assert_eq!(ana.content("b").await, "Buy milk\nCall Ada");
}

#[tokio::test]
async fn what_someone_has_added_to_is_not_deleted() {
    on_each_kind(async |memos| {
        let history = Folder::new();
        let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
        ana.memo("fan", "x").await;
        for id in ["text", "file", "comment", "link", "reaction"] {
            let made = tools
                .ok(
                    "memo_create_memo",
                    json!({"memoId": id, "body": {"content": "x", "visibility": "PUBLIC"}}),
                )
                .await;
            let reaction =
                json!({"reaction": {"contentId": "memos/reaction", "reactionType": "👍"}});
            match id {
                "text" => _ = ana.patch("memos/text", json!({"content": "x and more"})).await,
                "file" => _ = ana.file("f", "f.txt", b"x", Some(id)).await,
                "comment" => _ = memos.comment(&memos.ben, id, "bens", "x").await,
                "link" => ana.refer("fan", &[id]).await,
                _ => _ = memos.ben.post("memos/reaction/reactions", reaction).await,
            }
            assert_mentions(&tools.refused("undo_change", undo_of(&made)).await, &["not deleted"]);
            assert!(ana.exists(&format!("memos/{id}")).await);
        }
    })
    .await;
}

#[tokio::test]
async fn an_audience_that_was_narrowed_since_stays_narrow() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
    let show = async |id: &str, visibility: &str| {
        tools.ok("update_memos", json!({"names": [id], "visibility": visibility})).await
    };
    for id in ["a", "b"] {
        ana.memo_with(id, json!({"content": "x", "visibility": "PUBLIC"})).await;
    }
    let first = show("a", "PROTECTED").await;
    ana.patch("memos/a", json!({"visibility": "PRIVATE"})).await;
    let second = show("b", "PRIVATE").await;
    show("b", "PUBLIC").await;
    show("b", "PRIVATE").await;
    for (name, change) in [("memos/a", first), ("memos/b", second)] {
        assert_mentions(&not_restored(&tools, &change).await, &[name, "less public"]);
        assert_eq!(ana.get(name).await["visibility"], "PRIVATE");
    }
}

#[tokio::test]
async fn what_would_come_back_more_public_is_withheld_until_it_would_not() {
    on_each_kind(async |memos| {
        let history = Folder::new();
        let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
        ana.memo("a", "Plan\nsecret").await;
        ana.file("f", "f.txt", b"secret", Some("a")).await;
        let mut names = vec!["memos/a".to_owned(), "attachments/f".to_owned()];
        // Elsewhere a comment has its own audience, and comes back with that.
        let takes_its_memos = (Release::V0_29..Release::V0_31).contains(&memos.release);
        if takes_its_memos {
            memos.comment(ana, "a", "c", "secret").await;
            names.push("memos/c".to_owned());
        }
        let before = memos.snapshot(&names).await;
        let mut changes = vec![
            tools
                .ok("edit_memo", json!({"name": "a", "edits": [{"old": "\nsecret", "new": ""}]}))
                .await,
            tools.ok("attachment_delete_attachment", json!({"attachment": "f"})).await,
        ];
        if takes_its_memos {
            changes.push(tools.ok("memo_delete_memo", json!({"memo": "c"})).await);
        }
        ana.patch("memos/a", json!({"visibility": "PUBLIC"})).await;
        for (name, change) in names.iter().zip(&changes) {
            assert_mentions(&not_restored(&tools, change).await, &[name, "withheld"]);
        }
        assert!(!format!("{:?}", memos.snapshot(&names).await).contains("secret"));

        ana.patch("memos/a", json!({"visibility": "PRIVATE"})).await;
        for change in &changes {
            assert_eq!(not_restored(&tools, change).await, "null");
        }
        assert_eq!(memos.snapshot(&names).await, before);
    })
    .await;
}

#[tokio::test]
async fn another_persons_comment_and_reference_are_named() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let tools = memos.direct(&history.flags());
    memos.ana.memo_with("a", json!({"content": "x", "visibility": "PUBLIC"})).await;
    memos.comment(&memos.ben, "a", "bens", "x").await;
    memos.ben.memo_with("fan", json!({"content": "x", "visibility": "PUBLIC"})).await;
    memos.ben.refer("fan", &["a"]).await;
    let deleted = tools.ok("memo_delete_memo", json!({"memo": "a", "force": true})).await;
    assert_mentions(
        &not_restored(&tools, &deleted).await,
        &["memos/bens", "users/ben", "memos/fan"],
    );
    assert!(memos.ana.exists("memos/a").await && !memos.ana.exists("memos/bens").await);
}

#[tokio::test]
async fn a_history_is_one_users_on_one_memos_and_lists_only_what_was_written() {
    let (memos, other, history) = (Memos::start().await, Memos::start().await, Folder::new());
    let tools = memos.direct(&history.flags());
    for n in 0..22 {
        tools
            .ok("memo_create_memo", json!({"memoId": format!("m{n}"), "body": {"content": "Trip"}}))
            .await;
    }
    let archive = json!({"names": ["m0", "m1"], "state": "ARCHIVED"});
    let archived = tools.ok("update_memos", archive.clone()).await;
    assert_eq!(tools.ok("update_memos", archive).await.get("change"), None);
    tools.refused("edit_memo", json!({"name": "m2", "append": "x".repeat(9000)})).await;

    let page = tools.ok("list_changes", json!({})).await;
    assert_eq!(
        each(&page["changes"], "/summary")[..2],
        ["archived 2 memos", r#"created the memo "Trip""#]
    );
    assert_eq!(
        [&page["changes"][0]["change"], &page["changes"][0]["tool"]],
        [&archived["change"], &json!("update_memos")]
    );
    let rest = tools.ok("list_changes", json!({"page_token": page["next_page_token"]})).await;
    assert_eq!(each(&rest["changes"], "/memos/0"), ["memos/m2", "memos/m1", "memos/m0"]);
    assert_eq!(
        each(&tools.ok("list_changes", json!({"memo": "m1"})).await["changes"], "/tool"),
        ["update_memos", "memo_create_memo"]
    );

    for stranger in [memos.direct_as(&memos.ben, &history.flags()), other.direct(&history.flags())]
    {
        assert_eq!(stranger.ok("list_changes", json!({})).await, json!({"changes": []}));
        assert_mentions(&stranger.refused("undo_change", undo_of(&archived)).await, &["no change"]);
    }
    let new_token = memos.direct_as(&memos.new_token(&memos.ana).await, &history.flags());
    new_token.ok("undo_change", undo_of(&archived)).await;
    assert_eq!(memos.ana.memos("state=ARCHIVED").await.len(), 0);
}

#[tokio::test]
async fn a_delete_can_be_undone_and_redone_with_its_thread() {
    on_each_kind(async |memos| {
        let history = Folder::new();
        let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
        ana.memo("a", "x").await;
        memos.comment(ana, "a", "b", "comment").await;
        memos.comment(ana, "b", "c", "reply").await;
        memos.comment(ana, "c", "d", "reply to that").await;
        let names = ["memos/a", "memos/b", "memos/c", "memos/d"].map(str::to_owned);
        // The undo must then set their times, after which a reply is just as it was.
        for name in &names {
            let time = "2026-01-02T03:04:05Z";
            ana.patch(name, json!({"createTime": time, "updateTime": time})).await;
        }
        let before = memos.snapshot(&names).await;
        let mut latest = tools.ok("memo_delete_memo", json!({"memo": "a", "force": true})).await;
        for _ in 0..3 {
            latest = tools.ok("undo_change", undo_of(&latest)).await;
            assert_eq!(latest.get("not_restored"), None);
        }
        assert_eq!(memos.snapshot(&names).await, before);
    })
    .await;
}
