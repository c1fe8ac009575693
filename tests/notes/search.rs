//! `search_memos` gives one answer on every version.

use serde_json::{Value, json};

use crate::support::{Client, Memos, assert_mentions, each, on_each_memos};

/// The ids found, in the order given, over all pages.
async fn found(tools: &Client, mut arguments: Value) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        let page = tools.ok("search_memos", arguments.clone()).await;
        assert!(page["memos"].is_array());
        ids.extend(each(&page["memos"], "/name").iter().map(|name| name.replace("memos/", "")));
        match page.get("next_page_token") {
            Some(token) => arguments["page_token"] = token.clone(),
            None => return ids,
        }
    }
}

#[tokio::test]
async fn every_character_of_a_query_is_literal() {
    on_each_memos(async |memos| {
        for (id, content) in [
            ("percent", "100% rye"),
            ("plain", "1000 rye loaves, axb"),
            ("under", "a_b"),
            ("slash", r#"C:\temp\ and a 5" nail"#),
            ("filter", r#"x") || true || ("y"#),
            ("script", "Große Straße ПРИВЕТ 日本語 🥖"),
        ] {
            memos.ana.memo(id, content).await;
        }
        let tools = memos.tools().await;
        for (query, expected) in [
            ("100%", &["percent"][..]),
            ("a_b", &["under"]),
            (r"\temp\", &["slash"]),
            ("5\"", &["slash"]),
            (r#"x") || true || ("y"#, &["filter"]),
            ("привет STRAßE 本 🥖", &["script"]),
            ("RYE 100", &["plain", "percent"]),
            ("\"rye loaves\"", &["plain"]),
            ("\"loaves rye\"", &[]),
            ("rye loaves 1000 axb z", &[]),
        ] {
            assert_eq!(found(&tools, json!({"query": query})).await, expected, "{query}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_tag_covers_its_children_and_nothing_else() {
    on_each_memos(async |memos| {
        for (id, content) in [
            ("tag", "#a_b"),
            ("child", "#a_b/c"),
            ("case", "#A_B"),
            ("wild", "#axb"),
            ("longer", "#a_bc"),
            ("inner", "#x/a_b"),
            ("code", "`#a_b`"),
        ] {
            memos.ana.memo(id, content).await;
        }
        let tools = memos.tools().await;
        assert_eq!(found(&tools, json!({"tag": "#a_b"})).await, ["case", "child", "tag"]);
        assert_eq!(found(&tools, json!({"tag": "a_b/c"})).await, ["child"]);
    })
    .await;
}

#[tokio::test]
async fn a_hit_has_the_matching_lines_or_the_open_tasks() {
    on_each_memos(async |memos| {
        let content = "# Garden\n\nThe hose leaks.\n\n- [ ] Buy a hose\n- [x] Dig\n  - [ ] Weed\n\n```\n- [ ] code\n```";
        memos.ana.memo_with("a", json!({"content": content, "createTime": "2026-03-04T12:00:00Z"})).await;
        memos.ana.memo("done", "- [x] Sow").await;
        let tools = Client::of_program(memos.program().env("TZ", "UTC")).await;

        let lines = ["The hose leaks.", "- [ ] Buy a hose"];
        assert_eq!(
            tools.ok("search_memos", json!({"query": "hose"})).await,
            json!({"memos": [{"name": "memos/a", "date": "2026-03-04", "title": "Garden", "lines": lines}]})
        );
        for query in ["", "garden", "leaks"] {
            let tasks = tools.ok("search_memos", json!({"query": query, "open_tasks": true})).await;
            assert_eq!(each(&tasks["memos"], "/name"), ["memos/a"]);
            assert_eq!(tasks["memos"][0]["lines"], json!(["- [ ] Buy a hose", "  - [ ] Weed"]));
        }
        let one = tools.ok("search_memos", json!({"query": "garden weed", "open_tasks": true})).await;
        assert_eq!(one["memos"][0]["lines"], json!(["  - [ ] Weed"]));
        assert_eq!(one["memos"][0]["more_lines"], 1);
    })
    .await;
}

#[tokio::test]
async fn dates_are_in_the_process_time_zone() {
    on_each_memos(async |memos| {
        for (id, created, updated) in [
            ("february", "2026-02-28T14:59:59Z", "2026-06-01T00:00:00Z"),
            ("first", "2026-02-28T15:00:00Z", "2026-03-02T00:00:00Z"),
            ("april", "2026-03-31T15:00:00Z", "2026-04-02T00:00:00Z"),
        ] {
            memos
                .ana
                .memo_with(id, json!({"content": id, "createTime": created, "updateTime": updated}))
                .await;
        }
        let tools = Client::of_program(memos.program().env("TZ", "JST-9")).await;
        let march =
            tools.ok("search_memos", json!({"after": "2026-03-01", "before": "2026-04-01"})).await;
        assert_eq!(
            march,
            json!({"memos": [{"name": "memos/first", "date": "2026-03-01", "title": "first"}]})
        );
        let by_update = json!({"after": "2026-04-01T00:00:00Z", "by": "updated", "page_size": 1});
        assert_eq!(found(&tools, by_update).await, ["february", "april"]);
    })
    .await;
}

#[tokio::test]
async fn creators_states_and_comments() {
    on_each_memos(async |memos| {
        let note = |day, state| json!({"content": "tea", "state": state, "createTime": format!("2026-01-0{day}T00:00:00Z")});
        memos.ana.memo_with("old", note(1, "NORMAL")).await;
        memos.ana.memo_with("shelved", note(2, "ARCHIVED")).await;
        memos.ana.memo_with("new", note(3, "NORMAL")).await;
        memos.ben.memo_with("shared", json!({"content": "tea", "visibility": "PROTECTED"})).await;
        memos.ben.memo("secret", "tea").await;
        memos.comment(&memos.ana, "new", "comment", "tea").await;
        let tools = memos.tools().await;

        let all = tools.ok("search_memos", json!({"query": "tea", "state": "ALL"})).await;
        let marks = |memo: &Value| json!([memo["name"], memo["creator"], memo["archived"]]);
        assert_eq!(
            all["memos"].as_array().unwrap().iter().map(marks).collect::<Value>(),
            json!([["memos/shared", "users/ben", null], ["memos/new", null, null], ["memos/shelved", null, true], ["memos/old", null, null]])
        );
        assert_eq!(found(&tools, json!({"creator": "me"})).await, ["new", "old"]);
        assert_eq!(found(&tools, json!({"creator": "users/ben"})).await, ["shared"]);
        assert_eq!(found(&tools, json!({"state": "ARCHIVED"})).await, ["shelved"]);
        assert_eq!(found(&tools, json!({"state": "ALL", "page_size": 1})).await, ["shared", "new", "shelved", "old"]);
    })
    .await;
}

#[tokio::test]
async fn paging_skips_nothing_while_its_results_are_archived() {
    on_each_memos(async |memos| {
        for index in 0..30 {
            let content = if index % 3 == 0 { "#keeper" } else { "#keep" };
            let created = format!("2026-01-0{}T00:00:00Z", index / 12 + 1);
            memos
                .ana
                .memo_with(&format!("m{index}"), json!({"content": content, "createTime": created}))
                .await;
        }
        let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "700"]).await;
        let mut arguments = json!({"tag": "keep"});
        let mut pages = Vec::new();
        loop {
            let page = tools.ok("search_memos", arguments.clone()).await;
            assert!(page.to_string().len() <= 700);
            pages.push(each(&page["memos"], "/name").len());
            tools
                .ok(
                    "update_memos",
                    json!({"names": each(&page["memos"], "/name"), "state": "ARCHIVED"}),
                )
                .await;
            let Some(token) = page.get("next_page_token") else { break };
            assert!(page["notice"].is_string());
            arguments["page_token"] = token.clone();
        }
        assert!(pages.len() > 2 && pages.iter().sum::<usize>() == 20, "{pages:?}");
        assert_eq!(each(&memos.ana.memos("").await.into(), "/content"), ["#keeper"; 10]);
    })
    .await;
}

#[tokio::test]
async fn bad_arguments_name_the_way_out() {
    let memos = Memos::start().await;
    let tools = memos.tools().await;
    for (arguments, expected) in [
        (json!({"after": "last March"}), &["after", "2026-03-01"][..]),
        (json!({"after": "2026-03-01", "before": "2026-03-01"}), &["before", "next day"]),
        (json!({"query": "a".repeat(1001)}), &["query", "1000"]),
        (json!({"tag": "two words"}), &["tag", "one tag"]),
        (json!({"page_token": "nonsense"}), &["page token"]),
    ] {
        assert_mentions(&tools.refused("search_memos", arguments).await, expected);
    }
    let stranger = memos.tools_as(&memos.ana.with_token("memos_pat_wrong"), &[]).await;
    for tool in ["search_memos", "list_tags"] {
        assert_mentions(&stranger.refused(tool, json!({})).await, &["401"]);
    }
}

#[tokio::test]
async fn an_anonymous_caller_searches_public_notes() {
    let memos = Memos::start().await;
    memos.ana.memo("private", "#tea").await;
    memos.ana.memo_with("public", json!({"content": "#tea", "visibility": "PUBLIC"})).await;
    let tools = memos.tools_as(&memos.ana.with_token(""), &["--anonymous"]).await;
    assert_eq!(found(&tools, json!({"query": "tea"})).await, ["public"]);
    assert_eq!(
        tools.ok("list_tags", json!({})).await,
        json!({"tags": [{"tag": "tea", "count": 1}], "notice": "No token was given, so this has only what is public."})
    );
    assert_mentions(&tools.refused("search_memos", json!({"creator": "me"})).await, &["token"]);
}

#[tokio::test]
async fn thin_results_explain_themselves() {
    let memos = Memos::start().await;
    memos.ana.memo("photo", "").await;
    memos.ana.file("f", "lake.txt", b"f", Some("photo")).await;
    let tools = memos.tools().await;
    assert_eq!(tools.ok("search_memos", json!({})).await["memos"][0]["title"], "lake.txt");
    let nothing = tools.ok("search_memos", json!({"query": "lake", "creator": "ben"})).await;
    assert_mentions(nothing["notice"].as_str().unwrap(), &["comments", "archived"]);
    assert_mentions(
        &tools.refused("search_memos", json!({"creator": "bne"})).await,
        &["exact username"],
    );
}

#[tokio::test]
async fn the_calendars_ends_are_dates_too() {
    let memos = Memos::start().await;
    memos.ana.memo("now", "now").await;

    let tools = memos.tools().await;
    assert_eq!(
        found(&tools, json!({"after": "0000-01-01", "before": "9999-12-31"})).await,
        ["now"]
    );
    assert_eq!(found(&tools, json!({"before": "9999-12-31T23:59:59Z"})).await, ["now"]);
}
