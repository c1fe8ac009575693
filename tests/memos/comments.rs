//! Comments behave alike, whether Memos has routes for them or treats them as memos.

use serde_json::json;

use crate::scene::{all, names, scenario, sorted};
use crate::support::{Release, assert_mentions, each};

#[tokio::test]
async fn a_comment_has_its_parents_audience() {
    scenario(async |memos, tools| {
        for visibility in ["PRIVATE", "PROTECTED", "PUBLIC"] {
            memos
                .ana
                .memo_with(visibility, json!({"content": "x", "visibility": visibility}))
                .await;
            let reply = tools
                .ok(
                    "memo_create_memo_comment",
                    json!({"memo": visibility, "body": {"content": "c"}}),
                )
                .await;
            for comment in [&reply, &memos.ana.get(reply["name"].as_str().unwrap()).await] {
                assert_eq!(comment["visibility"], visibility);
                assert_eq!(comment["parent"], format!("memos/{visibility}"));
            }
        }
    })
    .await;
}

#[tokio::test]
async fn a_comment_never_gets_a_wider_one() {
    scenario(async |memos, tools| {
        memos.ana.memo("secret", "x").await;
        let wider = json!({"memo": "secret", "commentId": "c", "body": {"content": "c", "visibility": "PUBLIC"}});
        assert_mentions(&tools.refused("memo_create_memo_comment", wider).await, &["PRIVATE"]);
        assert!(!memos.ana.exists("memos/c").await);

        memos.comment(&memos.ana, "secret", "c", "c").await;
        tools.refused("memo_update_memo", json!({"memo": "c", "body": {"visibility": "PUBLIC"}})).await;
        assert_eq!(memos.ana.get("memos/c").await["visibility"], "PRIVATE");
    })
    .await;
}

#[tokio::test]
async fn a_comment_gets_a_narrower_one_where_memos_keeps_it() {
    scenario(async |memos, tools| {
        memos.ana.memo_with("post", json!({"content": "x", "visibility": "PUBLIC"})).await;
        let aside = |id| json!({"memo": "post", "commentId": id, "body": {"content": "c", "visibility": "PRIVATE"}});
        if (Release::V0_29..Release::V0_31).contains(&memos.release) {
            assert_mentions(&tools.refused("memo_create_memo_comment", aside("c")).await, &["PUBLIC"]);
            return assert!(!memos.ana.exists("memos/c").await);
        }
        assert_eq!(tools.ok("memo_create_memo_comment", aside("c")).await["visibility"], "PRIVATE");
        assert!(!memos.ben.can_read("memos/c").await);

        // A public comment with the same words is not an earlier try of this one.
        memos.comment(&memos.ana, "post", "open", "c").await;
        assert_mentions(&tools.refused("memo_create_memo_comment", aside("open")).await, &["exists"]);
    })
    .await;
}

#[tokio::test]
async fn listings_leave_comments_out() {
    scenario(async |memos, tools| {
        memos.ana.memo("abc", "tea #note").await;
        memos.comment(&memos.ana, "abc", "c", "tea #aside").await;
        for filter in
            ["", r#"content.contains("tea") || pinned"#, r#"pinned || content.contains("tea")"#]
        {
            assert_eq!(
                names(&tools.ok("memo_list_memos", json!({"filter": filter})).await["memos"]),
                ["memos/abc"],
                "{filter}"
            );
        }
        assert_eq!(
            names(&tools.ok("search_memos", json!({"query": "tea"})).await["memos"]),
            ["memos/abc"]
        );
        assert_eq!(each(&tools.ok("list_tags", json!({})).await["tags"], "/tag"), ["note"]);
    })
    .await;
}

#[tokio::test]
async fn a_memos_own_comments_are_listed_page_by_page() {
    scenario(async |memos, tools| {
        memos.ana.memo("abc", "x").await;
        memos.ana.memo("other", "x").await;
        assert_eq!(
            tools.ok("memo_list_memo_comments", json!({"memo": "abc"})).await,
            json!({"memos": []})
        );
        let ids: Vec<_> = (0..7).map(|n| format!("c{n}")).collect();
        for id in &ids {
            memos.comment(&memos.ana, "abc", id, "x").await;
        }
        memos.comment(&memos.ana, "other", "elsewhere", "x").await;
        memos.comment(&memos.ana, "c0", "nested", "x").await;
        let listed =
            all(tools, "memo_list_memo_comments", json!({"memo": "abc", "pageSize": 3}), "memos")
                .await;
        assert_eq!(
            sorted(names(&listed)),
            ids.iter().map(|id| format!("memos/{id}")).collect::<Vec<_>>()
        );
    })
    .await;
}

#[tokio::test]
async fn a_missing_or_unreadable_parent_is_an_error() {
    scenario(async |memos, _| {
        memos.ana.memo("secret", "x").await;
        memos.comment(&memos.ana, "secret", "c", "x").await;
        let tools = memos.tools_as(&memos.ben, &[]).await;
        for (memo, status) in [("typo", "404"), ("secret", "403")] {
            assert_mentions(
                &tools.refused("memo_list_memo_comments", json!({"memo": memo})).await,
                &[status],
            );
            assert_mentions(
                &tools
                    .refused(
                        "memo_create_memo_comment",
                        json!({"memo": memo, "body": {"content": "x"}}),
                    )
                    .await,
                &[status],
            );
        }
    })
    .await;
}

#[tokio::test]
async fn a_chosen_id_is_used_once() {
    scenario(async |memos, tools| {
        memos.ana.memo("abc", "x").await;
        let comment =
            |content| json!({"memo": "abc", "commentId": "mine", "body": {"content": content}});
        assert_eq!(
            tools.ok("memo_create_memo_comment", comment("first")).await["name"],
            "memos/mine"
        );
        assert_mentions(
            &tools.refused("memo_create_memo_comment", comment("second")).await,
            &["exists"],
        );
        assert_eq!(memos.ana.content("mine").await, "first");
    })
    .await;
}
