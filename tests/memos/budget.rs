//! A listing over the budget is cut between items and resumes; one memo is never cut.

use serde_json::{Value, json};

use crate::scene::{names, pages, scenario, scenario_with};
use crate::support::{Memos, Release, each};

/// Asserts that `cut` has the items of `whole`, in pages that fit and say that they were cut.
fn assert_same_items(cut: &[Value], whole: &[Value], key: &str, budget: usize) {
    let items = |pages: &[Value]| {
        pages.iter().flat_map(|page| page[key].as_array().unwrap().clone()).collect::<Vec<_>>()
    };
    assert_eq!(items(cut), items(whole), "{key}");
    assert!(cut.len() > whole.len(), "{key} was not cut");
    for page in cut {
        assert!(page.to_string().len() <= budget, "{} bytes: {page}", page.to_string().len());
    }
    let says_so =
        cut[0].as_object().unwrap().keys().any(|name| name != key && name != "nextPageToken");
    assert!(says_so, "{}", cut[0]);
}

#[tokio::test]
async fn every_listing_is_cut_and_resumes() {
    scenario_with(&["--max-result-bytes", "1200"], async |memos, tools| {
        let ana = &memos.ana;
        ana.memo("abc", "x").await;
        ana.memo("hub", "x").await;
        let ids: Vec<_> = (10..30).map(|n| format!("m{n}")).collect();
        for id in &ids {
            ana.memo(id, "listed").await;
            memos.comment(ana, "abc", &format!("c{id}"), "x").await;
            ana.file(id, "f.txt", b"x", Some("abc")).await;
            let reaction = json!({"contentId": "memos/abc", "reactionType": id});
            ana.post("memos/abc/reactions", json!({"reaction": reaction})).await;
        }
        ana.refer("hub", &ids.iter().map(String::as_str).collect::<Vec<_>>()).await;

        let unlimited = memos.tools_as(ana, &["--max-result-bytes", "0"]).await;
        let listings = [
            ("memo_list_memos", json!({"filter": r#"content.contains("listed")"#}), "memos"),
            ("memo_list_memo_comments", json!({"memo": "abc"}), "memos"),
            ("memo_list_memo_comments", json!({"memo": "abc", "pageSize": 8}), "memos"),
            ("memo_list_memo_attachments", json!({"memo": "abc"}), "attachments"),
            ("memo_list_memo_reactions", json!({"memo": "abc"}), "reactions"),
            ("memo_list_memo_relations", json!({"memo": "hub"}), "relations"),
            ("attachment_list_attachments", json!({"pageSize": 15}), "attachments"),
        ];
        for (tool, arguments, key) in listings {
            let whole = pages(&unlimited, tool, arguments.clone()).await;
            assert_eq!(
                whole.iter().map(|page| page[key].as_array().unwrap().len()).sum::<usize>(),
                20,
                "{tool}"
            );
            assert_same_items(&pages(tools, tool, arguments).await, &whole, key, 1200);
        }
    })
    .await;
}

#[tokio::test]
async fn the_default_budget_is_25000_bytes() {
    let memos = Memos::start().await;
    for n in 0..10 {
        memos.ana.memo(&format!("m{n}"), &"\"é\n".repeat(1500)).await;
    }
    let whole = pages(
        &memos.tools_as(&memos.ana, &["--max-result-bytes", "0"]).await,
        "memo_list_memos",
        json!({}),
    )
    .await;
    let cut = pages(&memos.tools().await, "memo_list_memos", json!({})).await;
    assert_same_items(&cut, &whole, "memos", 25_000);
    assert_eq!(names(&cut[0]["memos"]).len(), 2);
}

#[tokio::test]
async fn one_memo_is_never_cut() {
    scenario_with(&["--max-result-bytes", "500"], async |memos, tools| {
        let content = "long ".repeat(1000);
        memos.ana.memo("a", &content).await;
        memos.ana.memo("b", &content).await;
        assert_eq!(tools.ok("memo_get_memo", json!({"memo": "a"})).await["content"], content);
        let listed = pages(tools, "memo_list_memos", json!({})).await;
        assert_eq!(listed.len(), 2);
        assert!(listed.iter().all(|page| page["memos"][0]["content"] == content));
    })
    .await;
}

#[tokio::test]
async fn chosen_fields_are_all_that_comes_back_and_paging_still_works() {
    scenario(async |memos, _| {
        for n in 0..30 {
            memos.ana.memo(&format!("m{n}"), &format!("#t{n} {}", "long ".repeat(100))).await;
        }
        let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "400"]).await;
        let listed = pages(&tools, "memo_list_memos", json!({"fields": ["tags"]})).await;
        let items: Vec<_> =
            listed.iter().flat_map(|page| page["memos"].as_array().unwrap().clone()).collect();
        assert_eq!(
            items,
            (0..30).rev().map(|n| json!({"tags": [format!("t{n}")]})).collect::<Vec<_>>()
        );
        assert!(listed.len() < 10, "the budget counts only the chosen fields");
    })
    .await;
}

#[tokio::test]
async fn removing_what_was_returned_skips_nothing_in_any_listing() {
    scenario_with(&["--max-result-bytes", "700"], async |memos, tools| {
        let ana = &memos.ana;
        ana.memo("abc", "x").await;
        let ids: Vec<_> = (10..22).map(|n| format!("m{n}")).collect();
        for id in &ids {
            ana.memo(id, "x").await;
            ana.file(id, "f.txt", b"x", Some("abc")).await;
            ana.post(
                "memos/abc/reactions",
                json!({"reaction": {"contentId": "memos/abc", "reactionType": id}}),
            )
            .await;
        }
        ana.refer("abc", &ids.iter().map(String::as_str).collect::<Vec<_>>()).await;
        let of_abc = json!({"memo": "abc"});
        let mut listings = vec![
            ("memo_list_memo_attachments", of_abc.clone(), "attachments", "/name"),
            ("memo_list_memo_reactions", of_abc.clone(), "reactions", "/name"),
            ("memo_list_memo_relations", of_abc, "relations", "/relatedMemo/name"),
        ];
        if memos.release >= Release::V0_31 {
            for id in &ids {
                ana.post(&format!("spaces?spaceId={id}"), json!({"title": id})).await;
            }
            listings.push(("space_list_spaces", json!({"pageSize": 5}), "spaces", "/name"));
        }
        for (tool, mut arguments, key, pointer) in listings {
            let mut sizes = Vec::new();
            while sizes.is_empty() || !arguments["pageToken"].is_null() {
                let page = tools.ok(tool, arguments.clone()).await;
                for name in each(&page[key], pointer) {
                    ana.delete(name).await;
                }
                sizes.push(each(&page[key], pointer).len());
                arguments["pageToken"] = page["nextPageToken"].clone();
            }
            assert!(sizes.len() > 1 && sizes.iter().sum::<usize>() == 12, "{tool}: {sizes:?}");
        }
    })
    .await;
}
