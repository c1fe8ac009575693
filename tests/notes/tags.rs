//! `list_tags` and `rename_tag`.

use serde_json::json;

use crate::support::{Memos, assert_mentions, each, on_each_memos};

#[tokio::test]
async fn tags_are_counted_most_used_first() {
    on_each_memos(async |memos| {
        memos.ana.memo("a", "#tea #jam #tea").await;
        memos.ana.memo("b", "#tea #bun").await;
        memos.ana.memo_with("shelved", json!({"content": "#old", "state": "ARCHIVED"})).await;
        memos.ben.memo_with("shared", json!({"content": "#tea", "visibility": "PROTECTED"})).await;
        memos.ben.memo("secret", "#secret").await;
        memos.comment(&memos.ana, "a", "comment", "#tea #aside").await;
        let tools = memos.tools().await;

        let counts = |tea| json!({"tags": [{"tag": "tea", "count": tea}, {"tag": "bun", "count": 1}, {"tag": "jam", "count": 1}]});
        assert_eq!(tools.ok("list_tags", json!({})).await, counts(3));
        assert_eq!(tools.ok("list_tags", json!({"creator": "me"})).await, counts(2));
        let bens = tools.ok("list_tags", json!({"creator": "ben"})).await;
        assert_eq!(bens, json!({"tags": [{"tag": "tea", "count": 1}]}));
    })
    .await;
}

#[tokio::test]
async fn a_rename_touches_only_real_tags_in_own_notes() {
    on_each_memos(async |memos| {
        let rest =
            "`#work` https://example.com/#work #workshop #Work #home/work\n\n```\n#work\n```";
        memos.ana.memo("mixed", &format!("#work, *#work/x* {rest}")).await;
        memos.ana.memo("none", rest).await;
        memos.ana.memo_with("shelved", json!({"content": "#work/x/y", "state": "ARCHIVED"})).await;
        memos.ben.memo_with("bens", json!({"content": "#work", "visibility": "PUBLIC"})).await;
        let tools = memos.tools_as(&memos.ana, &["--edit-others"]).await;

        let notice = "#Work differs in case, and was left.";
let dry = tools.ok("rename_tag", json!({"from": "work", "to": "job", "dry_run": true})).await;
        assert_eq!(
            dry,
            json!({"memos": ["memos/mixed", "memos/shelved"], "failed": [], "dry_run": true, "notice": notice})
        );
        assert_eq!(memos.ana.content("shelved").await, "#work/x/y");

        let rename = json!({"from": "#work", "to": "#job"});
        assert_eq!(
            tools.ok("rename_tag", rename.clone()).await,
            json!({"memos": dry["memos"], "failed": [], "notice": notice})
        );
        assert_eq!(memos.ana.content("mixed").await, format!("#job, *#job/x* {rest}"));
        let shelved = memos.ana.get("memos/shelved").await;
        assert_eq!(
            (&shelved["content"], &shelved["state"]),
            (&json!("#job/x/y"), &json!("ARCHIVED"))
        );
        assert_eq!(memos.ana.content("none").await, rest);
        assert_eq!(memos.ben.content("bens").await, "#work");
        let notice = format!("None of your memos has #work. {notice}");
        assert_eq!(tools.ok("rename_tag", rename).await, json!({"memos": [], "failed": [], "notice": notice}));
    })
    .await;
}

/// Where a tag ends differs between versions, so the test asks Memos what it read.
#[tokio::test]
async fn a_rename_agrees_with_memos_on_what_a_tag_is() {
    on_each_memos(async |memos| {
        let endings =
            ["=5", "'s", "$", "+1", "。", "🥖", "é", "/", "//x", "_", "&b", "°", "<b>", "|", "~"];
        let has_tag = |memo: &serde_json::Value, tag: &str| {
            each(&memo["tags"], "").iter().any(|found| found.split('/').next() == Some(tag))
        };
        let mut tagged = Vec::new();
        for (index, ending) in endings.iter().enumerate() {
            tagged.push(has_tag(
                &memos.ana.memo(&format!("m{index}"), &format!("a#work{ending}")).await,
                "work",
            ));
        }
        let result =
            memos.tools().await.ok("rename_tag", json!({"from": "work", "to": "job"})).await;
        assert_eq!(result["failed"], json!([]));
        for (index, ending) in endings.iter().enumerate() {
            let tag = if tagged[index] { "job" } else { "work" };
            assert_eq!(memos.ana.content(&format!("m{index}")).await, format!("a#{tag}{ending}"));
        }
    })
    .await;
}

#[tokio::test]
async fn a_failed_rename_can_be_run_again() {
    on_each_memos(async |memos| {
        memos.ana.memo("full", &format!("#a {}", "x".repeat(8189))).await;
        memos.ana.memo("small", "#a").await;
        let tools = memos.tools().await;
        let rename = json!({"from": "a", "to": "longer"});

        let first = tools.ok("rename_tag", rename.clone()).await;
        assert_eq!(
            (&first["memos"], each(&first["failed"], "/name")),
            (&json!(["memos/small"]), vec!["memos/full"])
        );
        assert_mentions(first["failed"][0]["error"].as_str().unwrap(), &["8192"]);
        memos.ana.patch("memos/full", json!({"content": "#a"})).await;
        assert_eq!(
            tools.ok("rename_tag", rename).await,
            json!({"memos": ["memos/full"], "failed": [], "notice": "#longer is already in use, so this merges the two tags."})
        );
        assert_eq!(memos.ana.content("small").await, "#longer");
    })
    .await;
}

#[tokio::test]
async fn a_rename_that_a_second_run_would_repeat_is_refused() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "#a/b").await;
    memos.ana.memo("b", "#a/b/b").await;
    let tools = memos.tools().await;
    for (from, to, expected) in
        [("a", "a/old", "under"), ("a", "a", "same"), ("a", "two words", "' '"), ("#", "b", "from")]
    {
        assert_mentions(
            &tools.refused("rename_tag", json!({"from": from, "to": to})).await,
            &[expected],
        );
    }
    // `#a/b/b` would become `#a/b`, and then `#a`.
    let result = tools.ok("rename_tag", json!({"from": "a/b", "to": "a"})).await;
    assert_eq!(
        (&result["memos"], each(&result["failed"], "/name")),
        (&json!(["memos/a"]), vec!["memos/b"])
    );
    assert_eq!(memos.ana.content("b").await, "#a/b/b");
}

/// Up to 0.29, Memos reads a tag in a link's text.
#[tokio::test]
async fn a_tag_that_memos_still_sees_is_reported() {
    on_each_memos(async |memos| {
        memos.ana.memo("a", "#work [on #work](https://example.com)").await;
        let result =
            memos.tools().await.ok("rename_tag", json!({"from": "work", "to": "job"})).await;
        let memo = memos.ana.get("memos/a").await;
        assert_eq!(memo["content"], "#job [on #work](https://example.com)");
        let list =
            if each(&memo["tags"], "").contains(&"work") { "/failed/0/name" } else { "/memos/0" };
        assert_eq!(result.pointer(list), Some(&json!("memos/a")));
    })
    .await;
}

/// Some versions end a tag at a non-joiner, and others read on and list the tag without it.
#[tokio::test]
async fn a_tag_is_found_and_renamed_as_list_tags_spells_it() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "#می\u{200c}خواهم").await;
    let tools = memos.tools().await;
    let tag = tools.ok("list_tags", json!({})).await["tags"][0]["tag"].take();
    let found = tools.ok("search_memos", json!({"tag": tag})).await;
    assert_eq!(each(&found["memos"], "/name"), ["memos/a"]);
    tools.ok("rename_tag", json!({"from": tag, "to": "x"})).await;
    assert_eq!(memos.ana.get("memos/a").await["tags"], json!(["x"]));
}
