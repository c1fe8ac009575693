//! References, reactions and the files of a memo, where no loss is at stake.

use futures_util::future::join_all;
use serde_json::json;

use crate::scene::{all, files_body, full_memo, names, references_body, scenario, sorted};
use crate::support::{Memos, assert_mentions, each};

#[tokio::test]
async fn listed_relations_can_be_handed_back() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        full_memo(ana, "abc").await;
        ana.memo("incoming", "x").await;
        ana.refer("incoming", &["abc"]).await;
        memos.comment(ana, "abc", "c", "x").await;
        for memo in ["abc", "c"] {
            let listed =
                all(tools, "memo_list_memo_relations", json!({"memo": memo}), "relations").await;
            tools
                .ok("memo_set_memo_relations", json!({"memo": memo, "body": {"relations": listed}}))
                .await;
        }
        assert_eq!(ana.references("abc").await, ["abc-target"]);
        assert_eq!(ana.references("incoming").await, ["abc"]);
        assert!(ana.references("c").await.is_empty());
        assert_eq!(ana.get("memos/c").await["parent"], "memos/abc");
    })
    .await;
}

#[tokio::test]
async fn one_reference_changes_and_the_rest_stay() {
    scenario(async |memos, tools| {
        let ana = &memos.ana;
        full_memo(ana, "abc").await;
        ana.memo("incoming", "x").await;
        ana.refer("incoming", &["abc"]).await;
        memos.comment(ana, "abc", "c", "x").await;
        let back = json!({"name": "memos/abc", "related_memo": "memos/incoming"});
        for _ in 0..2 {
            tools.ok("create_memo_relation", back.clone()).await;
            assert_eq!(ana.references("abc").await, ["abc-target", "incoming"]);
        }
        for _ in 0..2 {
            tools.ok("delete_memo_relation", back.clone()).await;
            assert_eq!(ana.references("abc").await, ["abc-target"]);
        }
        assert_eq!(ana.references("incoming").await, ["abc"]);
        tools
            .refused(
                "create_memo_relation",
                json!({"name": "memos/abc", "related_memo": "memos/abc"}),
            )
            .await;
        tools
            .ok("memo_set_memo_relations", json!({"memo": "abc", "body": references_body(&[])}))
            .await;
        assert!(ana.references("abc").await.is_empty());
    })
    .await;
}

#[tokio::test]
async fn a_reference_to_an_archived_memo_survives_a_new_one() {
    scenario(async |memos, tools| {
        full_memo(&memos.ana, "abc").await;
        memos.ana.memo("new", "x").await;
        memos.ana.patch("memos/abc-target", json!({"state": "ARCHIVED"})).await;
        tools
            .ok("create_memo_relation", json!({"name": "memos/abc", "related_memo": "memos/new"}))
            .await;
        assert_eq!(memos.ana.references("abc").await, ["abc-target", "new"]);
    })
    .await;
}

#[tokio::test]
async fn the_lists_of_a_missing_memo_are_not_found() {
    scenario(async |_, tools| {
        for tool in
            ["memo_list_memo_relations", "memo_list_memo_reactions", "memo_list_memo_attachments"]
        {
            assert_mentions(&tools.refused(tool, json!({"memo": "typo"})).await, &["404"]);
        }
    })
    .await;
}

#[tokio::test]
async fn a_reaction_lands_on_the_memo_named_and_a_repeat_succeeds() {
    scenario(async |memos, tools| {
        full_memo(&memos.ana, "abc").await;
        let thumbs_up = json!({"memo": "abc", "body": {"reaction": {"reactionType": "👍"}}});
        let bens = memos
            .tools_as(&memos.ben, &[])
            .await
            .ok("memo_upsert_memo_reaction", thumbs_up.clone())
            .await;
        let replies =
            join_all((0..3).map(|_| tools.ok("memo_upsert_memo_reaction", thumbs_up.clone())))
                .await;
        assert!(
            replies.iter().all(|reply| *reply == replies[0] && reply["name"] != bens["name"]),
            "{replies:?}"
        );
        assert_eq!(
            each(&memos.ana.get("memos/abc").await["reactions"], "/creator"),
            ["users/ben", "users/ana"]
        );

        let elsewhere =
            json!({"reaction": {"reactionType": "🎉", "contentId": "memos/abc-target"}});
        tools.refused("memo_upsert_memo_reaction", json!({"memo": "abc", "body": elsewhere})).await;
        assert_eq!(memos.ana.get("memos/abc-target").await["reactions"], json!([]));
    })
    .await;
}

#[tokio::test]
async fn files_can_be_added_and_reordered() {
    scenario(async |memos, tools| {
        full_memo(&memos.ana, "abc").await;
        memos.ana.file("new", "new.txt", b"new", None).await;
        for order in [["abc-file", "new"], ["new", "abc-file"]] {
            tools
                .ok("memo_set_memo_attachments", json!({"memo": "abc", "body": files_body(&order)}))
                .await;
            assert_eq!(memos.ana.files("abc").await, order);
        }
        let typo = json!({"memo": "abc", "body": files_body(&["new", "abc-file", "typo"])});
        assert_mentions(&tools.refused("memo_set_memo_attachments", typo).await, &["typo"]);
        assert_eq!(memos.ana.files("abc").await.len(), 2);
    })
    .await;
}

#[tokio::test]
async fn the_list_of_files_is_the_callers_own() {
    scenario(async |memos, tools| {
        full_memo(&memos.ben, "bens").await;
        for id in ["a", "b", "c", "d"] {
            memos.ana.file(id, "f.txt", b"x", None).await;
        }
        for filter in ["", r#"filename.contains("f.") || filename.contains("keep")"#] {
            let listed = all(
                tools,
                "attachment_list_attachments",
                json!({"pageSize": 2, "filter": filter}),
                "attachments",
            )
            .await;
            assert_eq!(
                sorted(names(&listed)),
                ["attachments/a", "attachments/b", "attachments/c", "attachments/d"]
            );
        }
    })
    .await;
}

/// Up to 0.30, Memos shows only the first hundred.
#[tokio::test]
async fn a_memo_with_more_than_a_hundred_files() {
    let memos = Memos::start().await;
    let tools = memos.tools().await;
    memos.ana.memo("abc", "x").await;
    let ids: Vec<_> = (0..103).map(|n| format!("f{n}")).collect();
    for id in &ids {
        memos.ana.file(id, "f.txt", b"x", Some("abc")).await;
    }
    let listed =
        all(&tools, "memo_list_memo_attachments", json!({"memo": "abc"}), "attachments").await;
    assert_eq!(names(&listed).len(), 103);
    tools
        .refused("memo_set_memo_attachments", json!({"memo": "abc", "body": files_body(&ids[1..])}))
        .await;
    tools.ok("memo_set_memo_attachments", json!({"memo": "abc", "body": files_body(&ids)})).await;
    assert_eq!(names(&memos.ana.memos("").await[0]["attachments"]).len(), 103);
}

#[tokio::test]
async fn a_comment_with_more_than_a_hundred_files() {
    let memos = Memos::start().await;
    let tools = memos.tools().await;
    memos.ana.memo("abc", "x").await;
    memos.comment(&memos.ana, "abc", "c", "x").await;
    for n in 0..103 {
        memos.ana.file(&format!("f{n}"), "f.txt", b"x", Some("c")).await;
    }
    let updated =
        tools.ok("memo_update_memo", json!({"memo": "c", "body": {"content": "y"}})).await;
    for memo in [updated, tools.ok("memo_get_memo", json!({"memo": "c"})).await] {
        assert_eq!((&memo["attachmentCount"], memo.get("attachments")), (&json!(103), None));
    }
    let unlimited = memos.tools_as(&memos.ana, &["--max-result-bytes", "0"]).await;
    let whole = unlimited.ok("memo_get_memo", json!({"memo": "c"})).await;
    assert_eq!(names(&whole["attachments"]).len(), 103);
}

#[tokio::test]
async fn a_file_is_read_whatever_its_name() {
    scenario(async |memos, tools| {
        for (n, filename) in ["50% off.txt", "a%2Fb?c#d.txt", "日記 +1.txt"].into_iter().enumerate()
        {
            memos.ana.file(&format!("f{n}"), filename, b"hello", None).await;
            let read = tools
                .raw("read_attachment", json!({"name": format!("attachments/f{n}")}))
                .await
                .unwrap();
            assert!(
                read.is_error != Some(true) && format!("{read:?}").contains("hello"),
                "{read:?}"
            );
        }
    })
    .await;
}
