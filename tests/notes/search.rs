//! `search_memos` gives one answer on every version.

mod answers;
mod disk;
mod freshness;
mod parts;
mod reading;
mod scan;

use serde_json::{Value, json};

use crate::support::{Client, Memos, Output, assert_mentions, each, on_each_memos};

fn ids(hits: &Value) -> Vec<&str> {
    each(hits, "/name").iter().map(|name| name.trim_start_matches("memos/")).collect()
}

/// The ids found, in the order given, over all pages.
async fn found(tools: &Client, mut arguments: Value) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        let page = tools.ok("search_memos", arguments.clone()).await;
        assert!(page["memos"].is_array());
        all.extend(ids(&page["memos"]).into_iter().map(str::to_owned));
        match page.get("next_page_token") {
            Some(token) => arguments["page_token"] = token.clone(),
            None => return all,
        }
    }
}

#[tokio::test]
async fn punctuation_in_a_query_is_only_text() {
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
            ("RYE 100", &["percent"]),
            ("RYE \"100\"", &["plain", "percent"]),
            ("grosse strasse", &["script"]),
            ("\"rye loaves\"", &["plain"]),
            ("\"loaves rye\"", &[]),
            ("rye loaves 1000 axb z", &[]),
        ] {
            let arguments = json!({"query": query, "sort": "newest"});
            assert_eq!(found(&tools, arguments).await, expected, "{query}");
        }
    })
    .await;
}

#[tokio::test]
async fn what_is_half_remembered_comes_first() {
    on_each_memos(async |memos| {
        for (id, content) in [
            ("ramen", "Kanada-Ya has the best ramen"),
            ("boiler", "Boiler serviced"),
            ("cafe", "Café in Málaga"),
            ("typo", "Booked the resturant"),
            ("noodles", "一兰拉面馆很好吃"),
            ("lease", "Signed the lease"),
            ("release", "Where was that release? Mum’s laptop has it"),
            ("school", "École fermée, #Été"),
        ] {
            memos.ana.memo(id, content).await;
        }
        let tools = memos.tools().await;
        for (query, complete, first_near) in [
            ("where was that ramen place", &[][..], Some("ramen")),
            ("boilers", &["boiler"], None),
            ("cafe malaga", &["cafe"], None),
            ("restaurant", &[], Some("typo")),
            ("那家好吃的拉面馆在哪里", &[], Some("noodles")),
            ("lease", &["lease"], None),
            ("Mum's", &["release"], None),
            ("furnace OR boiler", &["boiler"], None),
            ("école", &["school"], None),
        ] {
            let result = tools.ok("search_memos", json!({"query": query})).await;
            assert_eq!(ids(&result["memos"]), complete, "{query}");
            assert_eq!(ids(&result["near"]).first().copied(), first_near, "{query}");
        }
        assert_eq!(found(&tools, json!({"tag": "été"})).await, ["school"]);
    })
    .await;
}

#[tokio::test]
async fn whole_texts_counts_and_groups() {
    on_each_memos(async |memos| {
        for (id, content, month) in
            [("a", "Ran 5k\n#run #park", 1), ("b", "Ran #run", 3), ("c", "ran late", 3)]
        {
            let created = format!("2026-0{month}-15T12:00:00Z");
            memos.ana.memo_with(id, json!({"content": content, "createTime": created})).await;
        }
        let tools = memos.tools().await;
        let full = tools.ok("search_memos", json!({"query": "5k", "detail": "full"})).await;
        assert_eq!(each(&full["memos"], "/content"), ["Ran 5k\n#run #park"]);
        for (by, groups) in
            [("month", [("2026-01", 1), ("2026-03", 2)]), ("tag", [("run", 2), ("park", 1)])]
        {
            let groups = groups.map(|(key, count)| json!({"key": key, "count": count}));
            assert_eq!(
                tools
                    .ok("search_memos", json!({"query": "ran", "detail": "none", "group_by": by}))
                    .await,
                json!({"memos": [], "total": 3, "groups": groups})
            );
        }
    })
    .await;
}

#[tokio::test]
async fn only_a_whole_text_passes_the_budget() {
    let memos = Memos::start().await;
    let tasks: String =
        (0..200).map(|number| format!("- [ ] Task {number} #tag{number}\n")).collect();
    memos.ana.memo("list", &tasks).await;
    memos.ana.memo("line", &format!("- [ ] task {}", "\"".repeat(8000))).await;
    let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "1000"]).await;
    for mut arguments in
        [json!({"open_tasks": true}), json!({"query": "task"}), json!({"group_by": "tag"})]
    {
        let mut hits = Vec::new();
        let notice = loop {
            let page = tools.ok("search_memos", arguments.clone()).await;
            assert!(page.to_string().len() <= 1000, "{page}");
            hits.extend(page["memos"].as_array().unwrap().clone());
            let Some(token) = page.get("next_page_token") else { break page["notice"].to_string() };
            arguments["page_token"] = token.clone();
        };
        assert_eq!(hits.len(), 2);
        if arguments["open_tasks"] == true {
            let shown = hits[1]["lines"].as_array().unwrap().len();
            assert_mentions(&notice, &[&format!("{} of the 200", 200 - shown)]);
        }
    }
    let full = tools.ok("search_memos", json!({"tag": "tag7", "detail": "full"})).await;
    assert_eq!(each(&full["memos"], "/content"), [&tasks]);
}

#[tokio::test]
async fn a_misspelt_time_zone_is_refused() {
    let memos = Memos::start().await;
    let output =
        Output::of(memos.program().env("TZ", "Europe/Berln").args(["call", "search_memos"])).await;
    assert_ne!(output.code, Some(0));
    assert_mentions(&output.all(), &["TZ", "Europe/Berln"]);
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
            json!({"memos": [{"name": "memos/a", "date": "2026-03-04", "title": "Garden", "lines": lines}], "total": 1})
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
            json!({"memos": [{"name": "memos/first", "date": "2026-03-01", "title": "first"}], "total": 1})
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

        let all = tools.ok("search_memos", json!({"query": "tea", "state": "ALL", "sort": "newest"})).await;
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
        let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "500"]).await;
        let mut arguments = json!({"tag": "keep"});
        let mut pages = Vec::new();
        loop {
            let page = tools.ok("search_memos", arguments.clone()).await;
            assert!(page.to_string().len() <= 500);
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
        (json!({"also": ["tea"]}), &["also", "query"]),
        (json!({"query": "a", "also": ["b".repeat(2001)]}), &["also", "2000"]),
        (json!({"names": vec!["a"; 101]}), &["names", "100"]),
        (json!({"like": "a", "duplicates": true}), &["like", "duplicates"]),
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
    memos.ana.memo_with("old", json!({"content": "Kayaks", "state": "ARCHIVED"})).await;
    for (arguments, expected) in [
        (
            json!({"query": "lake", "creator": "ben"}),
            "Memos have these words, but the other arguments rule them out.",
        ),
        (json!({"query": "kayak"}), "Archived memos match: give `state` ALL."),
        (json!({"query": "zebra"}), "No memo has these words. Try other words in `also`."),
    ] {
        let nothing = json!({"memos": [], "total": 0, "notice": expected});
        assert_eq!(tools.ok("search_memos", arguments).await, nothing);
    }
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
