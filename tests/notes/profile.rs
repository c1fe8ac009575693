//! The tools of `--profile notes`.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{Client, Memos, Release, assert_mentions, each, on_each_memos};

async fn notes(memos: &Memos) -> Client {
    memos.tools_as(&memos.ana, &["--profile", "notes"]).await
}

#[tokio::test]
async fn a_memo_from_creation_to_deletion() {
    on_each_memos(async |memos| {
        let tools = notes(memos).await;
        let made = tools.ok("create_memo", json!({"content": "- [ ] #tea", "visibility": "PROTECTED"})).await;
        let name = made["name"].as_str().unwrap();
        let created = memos.ana.get(name).await["createTime"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
        let property = json!({"has_link": false, "has_task_list": true, "has_code": false, "has_incomplete_tasks": true});
        assert_eq!(
            tools.ok("get_memo", json!({"name": name})).await,
            json!({
                "name": name, "creator": "users/ana", "create_time": created.as_second(), "update_time": made["update_time"],
                "content": "- [ ] #tea", "visibility": "PROTECTED", "tags": ["tea"], "pinned": false, "state": "NORMAL",
                "property": property,
            })
        );

        tools.ok("update_memo", json!({"name": name, "content": "", "pinned": true})).await;
        let changed = tools.ok("update_memo", json!({"name": name, "content": "jam"})).await;
        assert_eq!(changed["previous_content"], "- [ ] #tea");
        let stored = memos.ana.get(name).await;
        assert_eq!(json!([stored["content"], stored["pinned"], stored["visibility"]]), json!(["jam", true, "PROTECTED"]));
        assert_mentions(&tools.refused("update_memo", json!({"name": name})).await, &["content", "pinned"]);

        let comment = tools.ok("create_memo_comment", json!({"name": name, "content": "nice"})).await;
        assert_eq!(json!([comment["parent"], comment["visibility"]]), json!([name, "PROTECTED"]));
        assert_eq!(tools.ok("list_memo_comments", json!({"name": name})).await, json!({"comments": [comment]}));
        let links = tools.ok("list_memo_relations", json!({"name": name, "type": "COMMENT"})).await;
        assert_eq!(links, json!({"relations": [{"memo": comment["name"], "related_memo": name, "type": "COMMENT"}]}));

        assert_mentions(&tools.refused("delete_memo", json!({"name": name})).await, &["comment", "force"]);
        let mut deleted = tools.ok("delete_memo", json!({"name": name, "force": true})).await;
let has_notice = deleted.as_object_mut().unwrap().remove("notice").is_some();
assert_eq!(has_notice, memos.ana.exists(comment["name"].as_str().unwrap()).await);
        assert_eq!(deleted, json!({"deleted": true, "content": "jam"}));
        assert!(!memos.ana.exists(name).await);
    })
    .await;
}

#[tokio::test]
async fn pages_are_numbered_and_a_cut_says_where_to_go_on() {
    on_each_memos(async |memos| {
        for index in 0..12 {
            memos
                .ana
                .memo_with(
                    &format!("m{index}"),
                    json!({"content": "x".repeat(100), "pinned": index == 0}),
                )
                .await;
        }
        let tools = notes(memos).await;
        let page = |result: Value| {
            (
                each(&result["memos"], "/name").join(" ").replace("memos/", ""),
                result["has_more"] == true,
            )
        };
        let list = async |arguments| page(tools.ok("list_memos", arguments).await);
        assert_eq!(list(json!({"page_size": 3, "page": 1})).await, ("m8 m7 m6".into(), true));
        assert_eq!(list(json!({"page_size": 3, "page": 3})).await, ("m2 m1 m0".into(), false));
        assert_eq!(list(json!({"page": 4_000_000})).await, (String::new(), false));
        assert_eq!(
            list(json!({"page_size": 2, "order_by_pinned": true})).await,
            ("m0 m11".into(), true)
        );
        assert_eq!(list(json!({"filter": "pinned"})).await, ("m0".into(), false));

        let tight =
            memos.tools_as(&memos.ana, &["--profile", "notes", "--max-result-bytes", "1500"]).await;
        let cut = tight.ok("list_memos", json!({"page_size": 6, "page": 1})).await;
        assert!(cut.to_string().len() <= 1500);
        assert_mentions(cut["notice"].as_str().unwrap(), &["page_size 5 and page 2"]);
        assert_eq!(page(cut), ("m5 m4 m3 m2".into(), true));
        assert_eq!(list(json!({"page_size": 5, "page": 2})).await, ("m1 m0".into(), false));
    })
    .await;
}

#[tokio::test]
async fn eight_parallel_links_lose_no_file() {
    on_each_memos(async |memos| {
        memos.ana.memo("a", "a").await;
        memos.ana.memo("b", "b").await;
        let ids: Vec<String> = (0..9).map(|index| format!("f{index}")).collect();
        for id in &ids {
            memos.ana.file(id, "f.txt", b"f", (id == "f0").then_some("a")).await;
        }
        let tools = notes(memos).await;
        let link = |id| {
            tools.ok(
                "link_attachment_to_memo",
                json!({"name": format!("attachments/{id}"), "memo": "memos/a"}),
            )
        };
        for linked in join_all(ids.iter().map(link)).await {
            assert_eq!(
                json!([linked["memo"], linked["size"], linked["creator"]]),
                json!(["memos/a", 1, "users/ana"])
            );
        }
        tools.refused("link_attachment_to_memo", json!({"name": "f1", "memo": "b"})).await;
        let mut files = memos.ana.files("a").await;
        files.sort();
        assert_eq!(files, ids);

        let last =
            tools.ok("list_attachments", json!({"memo": "a", "page_size": 4, "page": 2})).await;
        assert_eq!(
            (each(&last["attachments"], "/name").len(), &last["has_more"]),
            (1, &json!(false))
        );
        assert_eq!(
            tools.ok("list_attachments", json!({"memo": "b"})).await["attachments"],
            json!([])
        );
        assert_eq!(
            tools.ok("delete_attachment", json!({"name": "f1"})).await,
            json!({"deleted": true})
        );
        assert!(!memos.ana.exists("attachments/f1").await);
    })
    .await;
}

#[tokio::test]
async fn another_persons_file_has_no_creator() {
    on_each_memos(async |memos| {
        memos.ben.memo_with("b", json!({"content": "b", "visibility": "PUBLIC"})).await;
        memos.ben.file("bens", "f.txt", b"f", Some("b")).await;
        memos.ana.file("anas", "f.txt", b"f", None).await;
        let tools = notes(memos).await;
        assert_eq!(
            tools.ok("get_attachment", json!({"name": "anas"})).await["creator"],
            "users/ana"
        );
        assert_eq!(tools.ok("get_attachment", json!({"name": "bens"})).await.get("creator"), None);
    })
    .await;
}

#[tokio::test]
async fn parallel_changes_of_references_keep_the_others_in_both_profiles() {
    on_each_memos(async |memos| {
        for id in ["a", "t0", "t1", "t2", "t3"] {
            memos.ana.memo(id, id).await;
        }
        for tools in [memos.tools().await, notes(memos).await] {
            memos.ana.refer("a", &["t0"]).await;
            let pair = |target| json!({"name": "a", "related_memo": target});
            let made = join_all(
                ["t1", "t2", "t3", "t1"].map(|id| tools.ok("create_memo_relation", pair(id))),
            )
            .await;
            assert_eq!(
                made[0],
                json!({"memo": "memos/a", "related_memo": "memos/t1", "type": "REFERENCE"})
            );
            for deleted in
                join_all(["t2", "t2"].map(|id| tools.ok("delete_memo_relation", pair(id)))).await
            {
                assert_eq!(deleted, json!({"deleted": true}));
            }
            assert_mentions(
                &tools.refused("create_memo_relation", pair("memos/a")).await,
                &["itself"],
            );
            assert_mentions(&tools.refused("create_memo_relation", pair("typo")).await, &["typo"]);
            let backwards =
                tools.ok("delete_memo_relation", json!({"name": "t0", "related_memo": "a"})).await;
            assert_mentions(
                backwards["notice"].as_str().unwrap(),
                &["memos/a still refers to memos/t0"],
            );
            assert_eq!(memos.ana.references("a").await, ["t0", "t1", "t3"]);
        }
    })
    .await;
}

#[tokio::test]
async fn a_reaction_is_removed_by_its_number_alone() {
    on_each_memos(async |memos| {
        memos.ana.memo("a", "a").await;
        memos.ana.memo("newer", "b").await;
        let tools = notes(memos).await;
        let react = json!({"name": "a", "reaction_type": "👍"});
        let reaction = tools.ok("upsert_reaction", react.clone()).await;
        assert_eq!(tools.ok("upsert_reaction", react).await, reaction);
        assert_eq!(
            tools.ok("list_reactions", json!({"name": "a"})).await,
            json!({"reactions": [reaction]})
        );
        // Later releases have no list of reactions.
        if memos.release < Release::V26_11_1 {
            assert_mentions(
                &tools
                    .refused("upsert_reaction", json!({"name": "a", "reaction_type": "no"}))
                    .await,
                &["👍"],
            );
        }

        assert_eq!(
            tools.ok("delete_reaction", json!({"id": reaction["id"]})).await,
            json!({"deleted": true})
        );
        assert_eq!(memos.ana.get("memos/a/reactions").await["reactions"], json!([]));
        assert_mentions(
            &tools.refused("delete_reaction", json!({"id": reaction["id"]})).await,
            &["list_reactions"],
        );

        memos.comment(&memos.ana, "a", "c", "comment").await;
        let on_comment =
            tools.ok("upsert_reaction", json!({"name": "c", "reaction_type": "👍"})).await;
        tools.ok("delete_reaction", json!({"id": on_comment["id"]})).await;
        assert_eq!(memos.ana.get("memos/c/reactions").await["reactions"], json!([]));
    })
    .await;
}

#[tokio::test]
async fn what_a_guard_says_of_other_peoples_comments_is_passed_on() {
    let memos = Memos::playing(Release::V0_31).await;
    for id in ["a", "b", "c"] {
        memos.ana.memo_with(id, json!({"content": id, "visibility": "PUBLIC"})).await;
        memos.comment(&memos.ben, id, &format!("bens-{id}"), "comment").await;
    }
    let tools = notes(&memos).await;
    for (tool, arguments, comment) in [
        ("update_memos", json!({"names": ["a"], "visibility": "PRIVATE"}), "memos/bens-a"),
        ("update_memo", json!({"name": "b", "visibility": "PRIVATE"}), "memos/bens-b"),
        ("delete_memo", json!({"name": "c", "force": true}), "memos/bens-c"),
    ] {
        assert_mentions(tools.ok(tool, arguments).await["notice"].as_str().unwrap(), &[comment]);
    }
}
