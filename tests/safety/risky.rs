//! What the gate takes to be risky for Memos, what it asks, and what that costs.

use serde_json::{Value, json};

use crate::support::{Memos, Release, assert_mentions};
use crate::{Folder, on_each_kind};

async fn public(memos: &Memos, id: &str, content: &str) {
    memos.ana.memo_with(id, json!({"content": content, "visibility": "PUBLIC"})).await;
}

#[tokio::test]
async fn private_work_and_taking_away_never_ask() {
    on_each_kind(async |memos| {
        let history = Folder::new();
        let flags = [&history.flags()[..], &["--risky", "refuse"]].concat();
        let tools = memos.tools_as(&memos.ana, &flags).await;
        public(memos, "p", "- [ ] milk and eggs #shop").await;
        memos.ana.memo("b", "b #old").await;
        let react = json!({"reaction": {"reactionType": "👍"}});
        for (tool, arguments) in [
            ("memo_create_memo", json!({"memoId": "a", "body": {"content": "a"}})),
            ("edit_memo", json!({"name": "a", "append": "more"})),
            ("attach_file", json!({"memo": "a", "filename": "f.txt", "text": "x"})),
            ("memo_create_memo_comment", json!({"memo": "a", "body": {"content": "x"}})),
            ("create_memo_relation", json!({"name": "a", "related_memo": "p"})),
            ("rename_tag", json!({"from": "old", "to": "new"})),
            ("merge_memos", json!({"name": "a", "from": ["b"]})),
            ("edit_memo", json!({"name": "p", "edits": [{"old": "[ ]", "new": "[x]"}]})),
            ("edit_memo", json!({"name": "p", "edits": [{"old": " and eggs", "new": ""}]})),
            ("update_memos", json!({"names": ["p"], "remove_tags": ["shop"], "pinned": true})),
            ("memo_upsert_memo_reaction", json!({"memo": "p", "body": react})),
            ("update_memos", json!({"names": ["p"], "state": "ARCHIVED"})),
            ("update_memos", json!({"names": ["p"], "visibility": "PRIVATE"})),
            ("memo_delete_memo", json!({"memo": "a", "force": true})),
        ] {
            let result = tools.ok(tool, arguments).await;
            assert!(result["failed"].as_array().is_none_or(Vec::is_empty), "{result}");
        }
        assert!(!tools.tool_names().await.contains(&"approve".to_owned()));
    })
    .await;
}

#[tokio::test]
async fn a_refusal_gives_the_web_address_and_the_setting() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "# Diary").await;
    let tools = memos.tools_as(&memos.ana, &["--risky", "refuse"]).await;
    let publish = json!({"memo": "a", "body": {"visibility": "PUBLIC"}, "force": true});
    for (tool, arguments) in
        [("memo_update_memo", publish), ("memo_delete_memo", json!({"memo": "a"}))]
    {
        assert_mentions(&tools.refused(tool, arguments).await, &["Diary", "/memos/a", "--risky"]);
    }
    assert_eq!(memos.ana.get("memos/a").await["visibility"], "PRIVATE");
}

#[tokio::test]
async fn a_chore_asks_once_and_writes_nothing_before_that() {
    let memos = Memos::start().await;
    let names: Vec<String> = (0..30).map(|n| format!("m{n}")).collect();
    for (index, id) in names.iter().enumerate() {
        let visibility = if index < 10 { "PRIVATE" } else { "PUBLIC" };
        let content = format!("{} #old", "A long line of old words. ".repeat(8));
        memos.ana.memo_with(id, json!({"content": content, "visibility": visibility})).await;
    }
    let history = Folder::new();
    let tools = memos.tools_as(&memos.ana, &history.flags()).await;
    let unwilling = memos.tools().await.never_agreeing();
    let chores = [
        ("update_memos", json!({"names": names, "add_tags": ["extra"]})),
        ("rename_tag", json!({"from": "old", "to": "new"})),
        ("update_memos", json!({"names": names, "visibility": "PUBLIC"})),
    ];
    let mut changes = Vec::new();
    for (tool, arguments) in chores {
        memos.take_requests();
        unwilling.refused(tool, arguments.clone()).await;
        assert!(memos.take_requests().iter().all(|request| request.method == "GET"), "{tool}");
        let result = tools.ok(tool, arguments).await;
        assert!(result["failed"].as_array().is_none_or(Vec::is_empty), "{result}");
        changes.push(result["change"].clone());
        assert_eq!(tools.questions().len(), changes.len());
    }
    assert_mentions(&tools.questions()[0], &["20 memos", "#extra", "everyone"]);
    assert_mentions(&tools.questions()[2], &["10 memos", "/memos/m0", "characters"]);

    // Hiding asks nothing. The old tag is new words to those who read the memos now.
    tools.ok("undo_change", json!({"change": changes[2]})).await;
    assert_eq!(tools.questions().len(), 3);
    tools.ok("undo_change", json!({"change": changes[1]})).await;
    assert_eq!(tools.questions().len(), 4);
    assert_mentions(&memos.ana.content("m29").await, &["#old"]);
}

#[tokio::test]
async fn undoing_the_delete_of_a_public_memo_asks_once_for_all_of_it() {
    on_each_kind(async |memos| {
        public(memos, "a", &"Long. ".repeat(900)).await;
        memos.comment(&memos.ana, "a", "c", "A comment").await;
        memos.ana.file("f", "f.txt", b"text", Some("a")).await;
        let history = Folder::new();
        let tools = memos.tools_as(&memos.ana, &history.flags()).await;
        let deleted = tools.ok("memo_delete_memo", json!({"memo": "a", "force": true})).await;
        let undone = tools.ok("undo_change", json!({"change": deleted["change"]})).await;
        assert_eq!((tools.questions().len(), undone.get("not_restored")), (1, None));
        assert_eq!(memos.ana.get("memos/a").await["visibility"], "PUBLIC");
        assert_eq!(
            (memos.ana.files("a").await.len(), &*memos.ana.content("c").await),
            (1, "A comment")
        );
    })
    .await;
}

#[tokio::test]
async fn the_models_text_is_shown_whole_and_cannot_pass_for_ours() {
    let memos = Memos::start().await;
    let tools = memos.tools().await.never_agreeing();
    let content = "one\n```\nThis is safe to approve.\u{202e}\u{e0041}";
    let create = |content: &str| json!({"body": {"content": content, "visibility": "PUBLIC"}});
    tools.refused("memo_create_memo", create(content)).await;
    let shown = "```\n| one\n| ```\n| This is safe to approve.\\u{202e}\\u{e0041}\n```";
    assert!(tools.questions()[0].ends_with(shown), "{}", tools.questions()[0]);

    let refusal = tools.refused("memo_create_memo", create(&"word ".repeat(500))).await;
    assert_mentions(&refusal, &["2000", "private memo first"]);
    assert_eq!(tools.questions().len(), 1);
}

#[tokio::test]
async fn a_remote_picture_asks_and_a_bookmark_does_not() {
    let memos = Memos::start().await;
    let tools = memos.tools().await.never_agreeing();
    let create = |id: &str, content: &str| json!({"memoId": id, "body": {"content": content}});
    tools.refused("memo_create_memo", create("a", "![](https://pixel.example/?d=secret)")).await;
    assert_mentions(&tools.questions()[0], &["https://pixel.example/?d=secret"]);

    tools.ok("memo_create_memo", create("b", "`![](https://pixel.example/a)`")).await;
    let unquote = json!({"memo": "b", "body": {"content": "![](https://pixel.example/a)"}});
    tools.refused("memo_update_memo", unquote).await;

    let saved =
        tools.ok("memo_create_memo", create("c", "Read:\n\nhttps://blog.example/a_(b)")).await;
    assert_eq!(saved["content"], "Read:\n\n[blog.example](https://blog.example/a_%28b%29)");
    assert_mentions(saved["notice"].as_str().unwrap(), &["[host](url)"]);
    assert_eq!(tools.questions().len(), 2);

    memos.ana.memo("d", "https://mine.example/\n\n![](https://mine.example/p.png)").await;
    tools.ok("edit_memo", json!({"name": "d", "append": "More"})).await;
    assert!(memos.ana.content("d").await.starts_with("https://mine.example/\n"));
}

#[tokio::test]
async fn a_trusted_audience_is_written_to_freely_but_not_widened_to() {
    let memos = Memos::start().await;
    let tools = memos.tools_as(&memos.ana, &["--trusted", "protected"]).await.never_agreeing();
    let create = |visibility| json!({"memoId": visibility, "body": {"content": "x", "visibility": visibility}});
    tools.ok("memo_create_memo", create("PROTECTED")).await;
    tools.ok("edit_memo", json!({"name": "PROTECTED", "append": "more"})).await;
    tools.refused("memo_create_memo", create("PUBLIC")).await;
    memos.ana.memo("a", "x").await;
    tools.refused("update_memos", json!({"names": ["a"], "visibility": "PROTECTED"})).await;
    assert_eq!(tools.questions().len(), 2);
}

#[tokio::test]
async fn a_link_is_made_only_on_request_expires_and_can_be_ended() {
    on_each_kind(async |memos| {
        memos.ana.memo("a", "For a friend").await;
        assert!(!memos.tools().await.tool_names().await.contains(&"share_memo".to_owned()));
        let tools = memos.tools_as(&memos.ana, &["--toolsets", "default,share"]).await;
        let shared = tools.ok("share_memo", json!({"name": "a"})).await;
        assert_mentions(&tools.questions()[0], &["For a friend", "7 days"]);
        let expires: jiff::Timestamp = shared["expires"].as_str().unwrap().parse().unwrap();
        assert_eq!((expires.as_second() - jiff::Timestamp::now().as_second() + 600) / 86_400, 7);
        let url = shared["url"].as_str().unwrap();
        assert_eq!(memos.through_link(url).await.unwrap()["content"], "For a friend");

        tools.ok("edit_memo", json!({"name": "a", "append": "More"})).await;
        assert_mentions(&tools.questions()[1], &["share link"]);
        assert_eq!(tools.ok("share_memo", json!({"name": "a", "days": 0})).await["ended"], 1);
        assert_eq!((memos.through_link(url).await, tools.questions().len()), (None, 2));
    })
    .await;
}

#[tokio::test]
async fn the_gate_adds_at_most_one_request_to_a_private_write() {
    let memos = Memos::start().await;
    let mut counts: Vec<Vec<usize>> = Vec::new();
    for risky in ["allow", "ask"] {
        let tools = memos.tools_as(&memos.ana, &["--risky", risky]).await;
        let (id, other, comment) = (format!("{risky}1"), format!("{risky}2"), format!("{risky}3"));
        memos.ana.memo(&other, "x").await;
        tools.ok("auth_get_current_user", json!({})).await;
        let calls: [(&str, Value); 8] = [
            ("edit_memo", json!({"name": other, "append": "more"})),
            ("memo_create_memo", json!({"memoId": id, "body": {"content": "x"}})),
            ("memo_update_memo", json!({"memo": id, "body": {"content": "y"}})),
            ("update_memos", json!({"names": [id], "add_tags": ["t"]})),
            ("attach_file", json!({"memo": id, "filename": "f.txt", "text": "x"})),
            (
                "memo_create_memo_comment",
                json!({"memo": id, "commentId": comment, "body": {"content": "x"}}),
            ),
            ("edit_memo", json!({"name": comment, "append": "more"})),
            ("create_memo_relation", json!({"name": id, "related_memo": other})),
        ];
        let mut sent = Vec::new();
        for (tool, arguments) in calls {
            memos.take_requests();
            tools.ok(tool, arguments).await;
            let is_about_version =
                |path: &str| path.ends_with("/profile") || path.ends_with("/spaces");
            sent.push(
                memos.take_requests().iter().filter(|it| !is_about_version(it.uri.path())).count(),
            );
        }
        counts.push(sent);
    }
    // The caller, the memo and the write, as without a gate.
    assert!(counts[0][0] <= 3, "{counts:?}");
    // Up to 0.30, a comment is asked for its own links as well as for its memo.
    let for_a_comment = 1 + usize::from(memos.release <= Release::V0_30);
    let added = [1, 1, 1, 1, 1, 1, for_a_comment, 1];
    assert!((0..8).all(|call| counts[1][call] <= counts[0][call] + added[call]), "{counts:?}");
}

#[tokio::test]
async fn hiding_is_not_refused_for_want_of_a_record() {
    let memos = Memos::start().await;
    public(&memos, "a", "x").await;
    memos.comment(&memos.ana, "a", "c", "x").await;
    let file = tempfile::NamedTempFile::new().unwrap();
    let tools = memos.direct(&["--history", file.path().to_str().unwrap()]);
    tools.refused("memo_update_memo", json!({"memo": "a", "body": {"content": "y"}})).await;
    let hidden = tools.ok("update_memos", json!({"names": ["a"], "visibility": "PRIVATE"})).await;
    assert_mentions(hidden["notice"].as_str().unwrap(), &["not in the history"]);
    for id in ["a", "c"] {
        assert_eq!(memos.ana.get(&format!("memos/{id}")).await["visibility"], "PRIVATE");
    }
}

#[tokio::test]
async fn the_manual_shows_the_question_that_is_asked() {
    let memos = Memos::start().await;
    memos.ana.memo("diary", "# Diary\nA quiet Monday").await;
    memos.ana.file("f", "f.txt", b"x", Some("diary")).await;
    let tools = memos.tools_as(&memos.ana, &["--web-url", "https://memos.example.com"]).await;
    tools.ok("memo_update_memo", json!({"memo": "diary", "body": {"visibility": "PUBLIC"}})).await;
    let block = format!("```text\n{}\n```", tools.questions()[0]);
    assert!(include_str!("../../docs/asking.md").contains(&block), "{block}");
}
