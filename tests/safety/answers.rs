//! Answers that were wrong or oversized, and names and settings as people give them.

use serde_json::{Value, json};

use crate::on_each_kind;
use crate::support::{Memos, Output, Release, assert_mentions, each, on_each_memos};

#[tokio::test]
async fn long_lists_are_counts_and_a_write_echoes_no_long_text() {
    on_each_kind(async |memos| {
        memos.ana.memo("post", "A short memo").await;
        for n in 0..25 {
            memos.comment(&memos.ana, "post", &format!("c{n}"), "x").await;
            memos.ana.file(&format!("f{n}"), "f.txt", b"x", Some("post")).await;
        }
        memos.ana.memo("long", &"word ".repeat(1000)).await;
        let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "1000"]).await;
        let memo = tools.ok("memo_get_memo", json!({"memo": "post"})).await;
        let listed = tools
            .ok(
                "memo_list_memos",
                json!({"orderBy": "create_time asc", "filter": "content.contains(\"short\")"}),
            )
            .await;
        for memo in [&memo, &listed["memos"][0]] {
            assert_eq!([&memo["commentCount"], &memo["attachmentCount"]], [25, 25]);
        }
        let pinned =
            tools.ok("memo_update_memo", json!({"memo": "long", "body": {"pinned": true}})).await;
        let edited =
            tools.ok("edit_memo", json!({"name": "post", "append": "a line\n".repeat(500)})).await;
        assert!(
            [memo, listed, pinned, edited].iter().all(|result| result.to_string().len() <= 1000)
        );
    })
    .await;
}

#[tokio::test]
async fn filters_mean_what_they_say() {
    on_each_memos(async |memos| {
        memos.ana.memo("plain", "x").await;
        memos.ana.memo("tasks", "- [ ] x").await;
        memos.ben.memo_with("bens", json!({"content": "- [ ] x", "visibility": "PUBLIC"})).await;
        let tools = memos.direct(&[]);
        for (filter, expected) in [
            (r#"creator == "me""#, &["memos/tasks", "memos/plain"][..]),
            ("creator == 'ben'", &["memos/bens"]),
            ("has_task_list == false", &["memos/plain"]),
            (r#"has_link != true && creator != "me""#, &["memos/bens"]),
        ] {
            match tools.call("memo_list_memos", json!({"filter": filter})).await {
                // Memos' own SQL for these fields fails there.
                Err(error) if error.contains("MariaDB") && filter.starts_with("has_") => {
                    assert!(error.contains("search_memos"), "{error}");
                }
                listed => {
                    assert_eq!(each(&listed.unwrap()["memos"], "/name"), expected, "{filter}")
                }
            }
        }
    })
    .await;
}

#[tokio::test]
async fn files_are_the_callers_own_and_comments_can_be_filtered_where_memos_can() {
    on_each_memos(async |memos| {
        for (user, id) in [(&memos.ana, "anas"), (&memos.ben, "bens")] {
            user.memo_with(id, json!({"content": "x", "visibility": "PUBLIC"})).await;
            user.file(id, "f.txt", b"x", Some(id)).await;
        }
        memos.comment(&memos.ben, "anas", "remark", "x").await;
        let tools = memos.direct(&[]);
        let files = tools.ok("attachment_list_attachments", json!({})).await;
        assert_eq!(each(&files["attachments"], "/name"), ["attachments/anas"]);
        assert_eq!(tools.ok("memo_get_memo", json!({"memo": "anas"})).await["commentCount"], 1);

        let under =
            tools.call("memo_list_memos", json!({"filter": r#"parent == "memos/anas""#})).await;
        let names = under.map(|listed| listed["memos"][0]["name"].clone());
        assert_eq!(names.ok(), (memos.release == Release::V26_11_2).then(|| "memos/remark".into()));
    })
    .await;
}

#[tokio::test]
async fn urls_and_either_word_name_a_memo() {
    let memos = Memos::start().await;
    let (url, tools) = (&memos.url, memos.direct(&["--web-url", "https://notes.example.com/m"]));
    memos.ana.memo("a", "x").await;
    memos.comment(&memos.ana, "a", "c", "x").await;
    memos.ana.file("f", "my file.txt", b"x", None).await;
    let name = async |tool, arguments: Value| tools.ok(tool, arguments).await["name"].take();
    for (given, meant) in [
        ("memo://memos/a".to_owned(), "memos/a"),
        (format!("{url}/memos/a?x=1#heading"), "memos/a"),
        ("https://NOTES.example.com/m/memos/a/".to_owned(), "memos/a"),
        (format!("{}/memos/a#c", url.replace("127.0.0.1", "localhost")), "memos/c"),
    ] {
        assert_eq!(name("memo_get_memo", json!({"memo": given})).await, meant);
        assert_eq!(name("memo_get_memo", json!({"name": given})).await, meant);
    }
    let edit =
        tools.ok("edit_memo", json!({"memo": format!("{url}/memos/a"), "append": url})).await;
    assert_eq!(edit["lines"], json!([url]));
    let files = json!([{"name": format!("{url}/file/attachments/f/my file.txt")}]);
    tools
        .ok("memo_set_memo_attachments", json!({"memo": "a", "body": {"attachments": files}}))
        .await;
    assert_eq!(memos.ana.files("a").await, ["f"]);
    assert_eq!(
        tools.ok("memo_get_memo", json!({"memo": "a"})).await["url"],
        "https://notes.example.com/m/memos/a"
    );

    let elsewhere = json!({"memo": "https://other.example.com/memos/a", "force": true});
    assert_mentions(
        &tools.refused("memo_delete_memo", elsewhere).await,
        &["this Memos", "--web-url"],
    );
    assert!(memos.ana.exists("memos/a").await);
}

#[tokio::test]
async fn settings_are_checked_at_start() {
    let (memos, home) = (Memos::start().await, tempfile::tempdir().unwrap());
    let run = async |variable: [&str; 2], arguments: &[&str]| {
        Output::of(
            memos.program().env("HOME", home.path()).env(variable[0], variable[1]).args(arguments),
        )
        .await
    };
    for (variable, cause) in [
        (["TZ", "Europe/Berlim"], "Europe/Berlim"),
        (["MEMOS_FILES", "~/missing"], "--files"),
        (["MEMOS_WEB_URL", "notes.example.com"], "--web-url"),
        (["MEMOS_HISTORY", "/dev/null/history"], "--history"),
    ] {
        let output = run(variable, &["stdio"]).await;
        assert_eq!(output.code, Some(1), "{output:?}");
        assert_mentions(&output.stderr, &[cause]);
    }
    assert_mentions(&run(["TZ", "Asia/Tokyo"], &["doctor"]).await.stdout, &["Asia/Tokyo"]);
    let client = crate::support::Client::of_program(memos.program().env("TZ", "Asia/Tokyo")).await;
    assert_mentions(
        client.mcp.peer_info().unwrap().instructions.as_ref().unwrap(),
        &["Asia/Tokyo"],
    );

    memos.ana.memo("a", "x").await;
    std::fs::write(home.path().join("f.txt"), "x").unwrap();
    let attached =
        run(["MEMOS_FILES", "~"], &["call", "attach_file", r#"{"memo": "a", "path": "f.txt"}"#])
            .await;
    assert_eq!((attached.code, memos.ana.files("a").await.len()), (Some(0), 1), "{attached:?}");
}

#[tokio::test]
async fn the_default_tools_cost_a_model_under_17000_bytes() {
    let (memos, history) = (Memos::start().await, crate::Folder::new());
    let listing = memos.run(&[&["tools", "--json"], &history.flags()[..]].concat()).await;
    let listing: serde_json::Value = serde_json::from_str(&listing.stdout).unwrap();
    let tools = listing["tools"].as_array().unwrap();
    assert!(tools.iter().any(|tool| tool["name"] == "undo_change"));
    let parts = tools.iter().flat_map(|it| [&it["name"], &it["description"], &it["inputSchema"]]);
    let bytes: usize = parts.map(|part| part.to_string().len()).sum();
    assert!(bytes < 17_000, "{bytes}");
}
