//! What search holds in memory is never shown stale, or to someone else.

use serde_json::json;

use super::{found, ids};
use crate::support::{Memos, assert_mentions, on_each_memos};

#[tokio::test]
async fn a_word_as_it_stands_is_found_however_it_was_written() {
    on_each_memos(async |memos| {
        let long_ago = "2020-01-01T00:00:00Z";
        let old =
            |content| json!({"content": content, "createTime": long_ago, "updateTime": long_ago});
        memos.ana.memo_with("edited", old("Tea")).await;
        let tools = memos.tools().await;
        assert_eq!(found(&tools, json!({"query": "tea"})).await, ["edited"]);

        memos.ana.patch("memos/edited", json!({"content": "Coffee"})).await;
        memos.ana.memo_with("imported", old("Cocoa")).await;
        memos.ana.memo("new", "Bought a kettle").await;
        for (query, expected) in [
            ("tea", &[][..]),
            ("coffee", &["edited"]),
            ("cocoa", &["imported"]),
            ("kettles", &["new"]),
        ] {
            assert_eq!(found(&tools, json!({"query": query})).await, expected, "{query}");
        }
    })
    .await;
}

#[tokio::test]
async fn any_form_of_what_was_written_through_us_is_found() {
    on_each_memos(async |memos| {
        memos.ana.memo("a", "Garden").await;
        let tools = memos.tools().await;
        assert_eq!(found(&tools, json!({"query": "gardens"})).await, ["a"]);
        let long_ago = "2020-01-01T00:00:00Z";
        for (tool, arguments, query, expected) in [
            ("edit_memo", json!({"name": "a", "append": "hose"}), "hoses", &["a"][..]),
            ("memo_create_memo_comment", json!({"memo": "a", "commentId": "c", "body": {"content": "rake"}}), "rakes", &["a"]),
            ("memo_create_memo_comment", json!({"memo": "c", "commentId": "r", "body": {"content": "hoe"}}), "hoes", &["a"]),
            ("edit_memo", json!({"name": "r", "append": "shed"}), "sheds", &["a"]),
            ("attach_file", json!({"memo": "a", "filename": "f.txt", "text": "tulip"}), "tulips", &["a"]),
            ("memo_create_memo", json!({"memoId": "b", "body": {"content": "pond", "createTime": long_ago, "updateTime": long_ago}}), "ponds", &["b"]),
            ("update_memos", json!({"names": ["b"], "state": "ARCHIVED"}), "ponds", &[]),
            ("update_memos", json!({"names": ["b"], "state": "NORMAL"}), "ponds", &["b"]),
        ] {
            tools.ok(tool, arguments).await;
            assert_eq!(found(&tools, json!({"query": query})).await, expected, "{tool} {query}");
        }
    })
    .await;
}

#[tokio::test]
async fn what_was_made_private_shows_nothing() {
    on_each_memos(async |memos| {
        // With one second of creation, they can only be asked for by their text.
        for id in ["a", "b", "c", "d"] {
            let body = json!({"content": format!("Surprise party {id}"), "visibility": "PROTECTED", "createTime": "2026-01-01T00:00:00Z"});
            memos.ben.memo_with(id, body).await;
        }
        memos.ben.file("f", "guests.pdf", b"damaged", Some("a")).await;
        memos.comment(&memos.ben, "b", "gift", "A bicycle").await;
        let tools = memos.tools().await;
        assert_eq!(found(&tools, json!({"query": "parties"})).await, ["d", "c", "b", "a"]);
        assert_eq!(found(&tools, json!({"query": "bicycles"})).await, ["b"]);

        memos.ben.patch("memos/a", json!({"visibility": "PRIVATE"})).await;
        memos.ben.patch("memos/c", json!({"content": "A party, reworded"})).await;
        memos.ben.delete("memos/gift").await;
        let gift = tools.ok("search_memos", json!({"query": "bicycles"})).await.to_string();
        assert!(!gift.contains("bicycle") && !gift.contains("guests"), "{gift}");
        let parties = tools.ok("search_memos", json!({"query": "parties", "sort": "newest"})).await;
        assert_eq!((ids(&parties["memos"]), &parties["total"]), (vec!["d", "c", "b"], &json!(3)));
        assert_eq!(parties["memos"][1]["lines"], json!(["A party, reworded"]));
    })
    .await;
}

#[tokio::test]
async fn counts_and_misses_follow_the_web_app() {
    on_each_memos(async |memos| {
        for number in 0..12 {
            memos.ana.memo(&format!("m{number}"), "Walk #out").await;
        }
        memos
            .ben
            .memo_with("bens", json!({"content": "Walk #divorce", "visibility": "PROTECTED"}))
            .await;
        let tools = memos.tools().await;
        let count = json!({"query": "walk", "detail": "none", "group_by": "tag", "page_size": 1});
        assert_eq!(tools.ok("search_memos", count.clone()).await["total"], 13);
        for number in 0..4 {
            memos.ana.delete(&format!("memos/m{number}")).await;
        }
        memos.ben.patch("memos/bens", json!({"visibility": "PRIVATE"})).await;
        let expected = json!({"memos": [], "total": 8, "groups": [{"key": "out", "count": 8}]});
        assert_eq!(tools.ok("search_memos", count).await, expected);
        memos.comment(&memos.ana, "m5", "c", "A heron").await;
        assert_eq!(found(&tools, json!({"query": "herons"})).await, ["m5"]);
    })
    .await;
}

#[tokio::test]
async fn one_server_keeps_its_callers_apart() {
    let memos = Memos::start().await;
    memos.ana.memo("anas", "Secret plan").await;
    memos.ben.memo("bens", "Secret recipe").await;
    let served = memos.serve(&[]).await;
    for (token, expected) in
        [(&*memos.ana.token, &["anas"][..]), (&memos.ben.token, &["bens"]), ("", &[])]
    {
        let result =
            served.client(token).await.ok("search_memos", json!({"query": "secrets"})).await;
        assert_eq!(
            (ids(&result["memos"]), &result["total"]),
            (expected.to_vec(), &json!(expected.len()))
        );
    }
    let ben = memos.tools_as(&memos.ben, &[]).await;
    assert_eq!(found(&ben, json!({"query": "secrets"})).await, ["bens"]);
    memos.revoke(&memos.ben).await;
    assert_mentions(&ben.refused("search_memos", json!({"query": "secrets"})).await, &["401"]);
}

#[tokio::test]
async fn a_whole_text_counts_as_shown() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "first").await;
    let tools = memos.tools().await;
    tools.ok("search_memos", json!({"query": "first", "detail": "full"})).await;
    memos.ana.patch("memos/a", json!({"content": "the person's"})).await;
    let rewrite = json!({"memo": "a", "body": {"content": "the model's"}});
    assert_mentions(&tools.refused("memo_update_memo", rewrite).await, &["the person's"]);
}
