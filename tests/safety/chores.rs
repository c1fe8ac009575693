//! Tidying many memos in one call.

use serde_json::json;

use crate::on_each_kind;
use crate::support::{Memos, assert_mentions, each};

const OLD: &str = "2020-02-02T02:02:02Z";

async fn old_memo(memos: &Memos, id: &str, content: &str) {
    memos.ana.memo_with(id, json!({"content": content, "updateTime": OLD})).await;
}

#[tokio::test]
async fn tags_change_without_moving_the_update_time() {
    on_each_kind(async |memos| {
        let tools = memos.direct(&[]);
        for (id, content) in
            [("a", "Plan\n\n#draft"), ("b", "Done #work"), ("c", "Met #draft people")]
        {
            old_memo(memos, id, content).await;
        }
        let retag =
            json!({"names": ["a", "b", "c"], "add_tags": ["#work"], "remove_tags": ["draft"]});
        let result = tools.ok("update_memos", retag).await;
        assert_eq!(
            result,
            json!({"updated": ["memos/a", "memos/c"], "unchanged": ["memos/b"], "failed": []})
        );
        tools.ok("rename_tag", json!({"from": "work", "to": "job"})).await;
        tools.ok("edit_memo", json!({"name": "b", "append": "#more"})).await;
        for (id, content) in
            [("a", "Plan\n\n#job"), ("b", "Done #job\n#more"), ("c", "Met draft people\n\n#job")]
        {
            let memo = memos.ana.get(&format!("memos/{id}")).await;
            assert_eq!([&memo["content"], &memo["updateTime"]], [content, OLD]);
        }
        let dry =
            tools.ok("rename_tag", json!({"from": "more", "to": "job", "dry_run": true})).await;
        assert_mentions(dry["notice"].as_str().unwrap(), &["would merge"]);
    })
    .await;
}

#[tokio::test]
async fn a_dry_run_shows_the_lines_and_a_real_one_only_what_changed() {
    let memos = Memos::start().await;
    let tools = memos.direct(&[]);
    old_memo(&memos, "a", "Title\nThe lease ends.\nA release.").await;
    memos.ana.memo_with("b", json!({"content": "Lease", "state": "ARCHIVED"})).await;
    let mut change = json!({"names": ["a", "b"], "replace": {"old": "lease", "new": "rent"}, "state": "ARCHIVED", "dry_run": true});
    let dry = tools.ok("update_memos", change.clone()).await;
    assert_eq!(
        dry["lines"],
        json!([{"name": "memos/a", "old": ["The lease ends."], "new": ["The rent ends."]}])
    );
    assert!(tools.tap.take().iter().all(|request| request.method == "GET"));

    change["dry_run"] = false.into();
    let result = tools.ok("update_memos", change).await;
    assert_eq!(
        [&result["updated"], &result["unchanged"]],
        [&json!(["memos/a"]), &json!(["memos/b"])]
    );
    let memo = memos.ana.get("memos/a").await;
    assert_eq!(memo["content"], "Title\nThe rent ends.\nA release.");
    assert_ne!(memo["updateTime"], OLD);
}

#[tokio::test]
async fn an_edit_can_change_every_occurrence_and_append_under_a_heading() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "## Shop\n- [x] tea\n- [x] jam\n\n## Call\n- Ada\n\n#home").await;
    let edit = json!({"name": "a", "edits": [{"old": "[x]", "new": "[ ]", "all": true}], "append": "- [ ] rye", "under": "Shop"});
    let result = memos.direct(&[]).ok("edit_memo", edit).await;
    assert_eq!(result["lines"], json!(["- [ ] tea", "- [ ] jam", "- [ ] rye"]));
    assert_eq!(
        memos.ana.content("a").await,
        "## Shop\n- [ ] tea\n- [ ] jam\n- [ ] rye\n\n## Call\n- Ada\n\n#home"
    );
}

#[tokio::test]
async fn a_merge_brings_text_files_and_references_and_widens_nothing() {
    on_each_kind(async |memos| {
        let (ana, tools) = (&memos.ana, memos.direct(&[]));
        for id in ["keep", "twin", "source", "target"] {
            ana.memo(id, id).await;
        }
        ana.memo_with("open", json!({"content": "open", "visibility": "PUBLIC"})).await;
        ana.file("f", "f.png", b"not quite a picture", Some("twin")).await;
        ana.patch("memos/twin", json!({"content": "twin ![](/file/attachments/f/f.png)"})).await;
        ana.refer("twin", &["target", "keep"]).await;
        ana.refer("source", &["twin"]).await;

        let refusal = tools.refused("merge_memos", json!({"name": "open", "from": ["twin"]})).await;
        assert_mentions(&refusal, &["PRIVATE", "PUBLIC", "Nothing was changed"]);
        for _first_and_repeat in 0..2 {
            let merged =
                tools.ok("merge_memos", json!({"name": "keep", "from": ["twin", "open"]})).await;
            assert_eq!(each(&merged["archived"], ""), ["memos/twin", "memos/open"]);
            let [copy] = &ana.files("keep").await[..] else { panic!("not one file") };
            assert_eq!(
                ana.content("keep").await,
                format!("keep\n\ntwin ![](/file/attachments/{copy}/f.png)\n\nopen")
            );
            assert_eq!(
                ana.raw("GET", &format!("/file/attachments/{copy}/f"), &json!(null)).await.body(),
                "not quite a picture"
            );
            assert_eq!(
                [ana.references("keep").await, ana.references("source").await],
                [["target"], ["keep"]]
            );
            assert_eq!(ana.get("memos/twin").await["state"], "ARCHIVED");
        }
    })
    .await;
}
