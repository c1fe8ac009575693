//! Filters go to Memos as written, and the examples that a model reads do work.

use serde_json::{Value, json};

use crate::scene::{OLD, all, names, scenario, sorted};
use crate::support::{Client, Memos, Release, assert_mentions, each};

/// What stands between backticks, if it is more than a bare word or is a known flag.
fn examples(text: &str) -> Vec<String> {
    let is_filter = |span: &&str| {
        span.contains(['=', '(', '>', '[']) || *span == "pinned" || span.starts_with("has_")
    };
    text.split('`').skip(1).step_by(2).filter(is_filter).map(str::to_owned).collect()
}

async fn described(tools: &Client, tool: &str) -> Vec<String> {
    let tool = tools.tools().await.into_iter().find(|it| it.name == tool).unwrap();
    examples(tool.input_schema["properties"]["filter"]["description"].as_str().unwrap())
}

/// `hit` matches every example, and `miss` none.
async fn notebook(memos: &Memos) {
    let hit =
        json!({"content": "Green tea #work\n- [ ] buy", "visibility": "PUBLIC", "pinned": true});
    memos.ana.memo_with("hit", hit).await;
    memos.ben.memo_with("miss", json!({"content": "x", "visibility": "PROTECTED", "createTime": OLD, "updateTime": OLD})).await;
}

async fn matching(tools: &Client, filter: &str) -> Result<Value, String> {
    Ok(json!(sorted(names(
        &tools.call("memo_list_memos", json!({"filter": filter})).await?["memos"]
    ))))
}

#[tokio::test]
async fn every_memo_example_selects_or_the_error_has_a_form_that_does() {
    scenario(async |memos, tools| {
        notebook(memos).await;
        let filters = described(tools, "memo_list_memos").await;
        assert!(filters.len() >= 6, "{filters:?}");
        for filter in filters {
            let outcome = matching(tools, &filter).await;
            if let Err(error) = &outcome
                && error.contains("MariaDB")
                && filter.starts_with("has_")
            {
                assert_mentions(error, &["search_memos", "open_tasks"]);
            } else if memos.release >= Release::V0_30 || !filter.contains("_ts") {
                assert_eq!(outcome, Ok(json!(["memos/hit"])), "{filter}");
            } else {
                assert_shows_a_working_time_filter(tools, &filter, &outcome.unwrap_err()).await;
            }
        }
    })
    .await;
}

async fn assert_shows_a_working_time_filter(tools: &Client, refused: &str, error: &str) {
    let forms: Vec<_> = examples(error)
        .into_iter()
        .filter(|form| form.contains("_ts") && form != refused)
        .collect();
    assert!(!forms.is_empty(), "no time filter in backticks: {error}");
    for form in forms {
        assert_eq!(matching(tools, &form).await, Ok(json!(["memos/hit"])), "{form}");
    }
}

#[tokio::test]
async fn a_time_in_the_other_form_is_passed_on_and_the_error_shows_the_right_one() {
    scenario(async |memos, tools| {
        notebook(memos).await;
        let filter = if memos.release >= Release::V0_30 {
            "created_ts >= 1767225600"
        } else {
            "created_ts >= timestamp(1767225600)"
        };
        let error = matching(tools, filter).await.unwrap_err();
        assert_mentions(&error, &["400", "invalid filter"]);
        assert_shows_a_working_time_filter(tools, filter, &error).await;
    })
    .await;
}

#[tokio::test]
async fn a_broken_filter_is_never_mended_by_what_is_added_to_it() {
    scenario(async |memos, tools| {
        notebook(memos).await;
        for filter in ["pinned) || (!pinned", "colour == 1", "pinned &&"] {
            assert_mentions(&matching(tools, filter).await.expect_err(filter), &["filter"]);
        }
    })
    .await;
}

#[tokio::test]
async fn every_attachment_example_selects() {
    scenario(async |memos, tools| {
        memos.ana.memo("abc", "x").await;
        memos.ana.file("hit", "tax.png", b"x", None).await;
        memos.ana.file("miss", "a.txt", b"x", Some("abc")).await;
        let filters = described(tools, "attachment_list_attachments").await;
        assert!(filters.len() >= 2, "{filters:?}");
        for filter in filters {
            let listed = tools.ok("attachment_list_attachments", json!({"filter": filter})).await;
            assert_eq!(names(&listed["attachments"]), ["attachments/hit"], "{filter}");
        }
    })
    .await;
}

#[tokio::test]
async fn every_described_order_sorts() {
    scenario(async |memos, tools| {
        for (id, created, updated, pinned) in [("a", 2001, 2013, false), ("b", 2002, 2011, true), ("c", 2003, 2012, false)] {
            let time = |year| format!("{year}-01-01T00:00:00Z");
            memos.ana.memo_with(id, json!({"content": id, "createTime": time(created), "updateTime": time(updated), "pinned": pinned})).await;
        }
        let orders = [
            ("", "cba"), ("create_time asc", "abc"), ("create_time desc", "cba"), ("update_time", "acb"),
            ("update_time asc", "bca"), ("pinned", "bca"), ("pinned, create_time asc", "bac"), ("pinned,update_time desc", "bac"),
        ];
        for (order, expected) in orders {
            for size in [1, 10] {
                let listed = all(tools, "memo_list_memos", json!({"orderBy": order, "pageSize": size}), "memos").await;
                assert_eq!(each(&listed, "/content").concat(), expected, "{order}, {size} a page");
            }
        }
        assert_mentions(&tools.refused("memo_list_memos", json!({"orderBy": "colour"})).await, &["colour"]);
    })
    .await;
}
