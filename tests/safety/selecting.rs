//! Selecting fields and counting give what was asked for, and defeat no guard.

use serde_json::{Value, json};

use crate::Folder;
use crate::support::{Client, Memos, Release, assert_mentions, each, on_each_memos};

const FOUR_TOOLS: [&str; 2] = ["--tool-search", "on"];

async fn assert_an_old_copy_is_refused(memos: &Memos, tools: &Client) {
    let old = json!({"memo": "a", "body": {"content": "first, and the model's"}});
    assert_mentions(&tools.refused("memo_update_memo", old).await, &["the person's"]);
    assert_eq!(memos.ana.content("a").await, "the person's");
}

#[tokio::test]
async fn a_text_that_was_read_with_fields_is_not_written_back_over_an_edit() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "").await;
    let through = |fields| json!({"name": "memo_list_memos", "fields": fields});
    for (tool, arguments) in [
        ("memo_list_memos", json!({"fields": ["*"]})),
        ("memo_list_memos", json!({"fields": ["memos.content"]})),
        ("call_read_tool", through(["*"])),
        ("call_read_tool", through(["memos.content"])),
    ] {
        let tools = memos.tools_as(&memos.ana, &FOUR_TOOLS).await;
        memos.ana.patch("memos/a", json!({"content": "first"})).await;
        assert_eq!(tools.ok(tool, arguments).await["memos"][0]["content"], "first");
        memos.ana.patch("memos/a", json!({"content": "the person's"})).await;
        assert_an_old_copy_is_refused(&memos, &tools).await;
    }
}

#[tokio::test]
async fn counting_memos_is_not_reading_them() {
    let memos = Memos::start().await;
    let tools = memos.tools_as(&memos.ana, &FOUR_TOOLS).await;
    memos.ana.memo("a", "first").await;
    tools.ok("memo_get_memo", json!({"memo": "a"})).await;
    memos.ana.patch("memos/a", json!({"content": "the person's"})).await;
    let count = json!({"name": "memo_list_memos", "count_by": "visibility"});
    assert_eq!(tools.ok("call_read_tool", count).await["matched"], 1);
    assert_an_old_copy_is_refused(&memos, &tools).await;
}

#[tokio::test]
async fn two_sessions_that_share_a_token_are_two_readers() {
    let memos = Memos::start().await;
    let served = memos.serve(&["--sessions"]).await;
    let (one, other) =
        (served.client(&memos.ana.token).await, served.client(&memos.ana.token).await);
    memos.ana.memo("a", "first").await;
    one.ok("memo_get_memo", json!({"memo": "a"})).await;
    memos.ana.patch("memos/a", json!({"content": "the person's"})).await;
    other.ok("memo_get_memo", json!({"memo": "a"})).await;
    assert_an_old_copy_is_refused(&memos, &one).await;
}

#[tokio::test]
async fn fields_on_a_write_keep_its_change() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let tools = memos.tools_as(&memos.ana, &[FOUR_TOOLS, history.flags()].concat()).await;
    memos.ana.memo("a", "first").await;
    let arguments = json!({"memo": "a", "body": {"content": "second"}});
    let write = json!({"name": "memo_update_memo", "arguments": arguments, "fields": ["name"]});
    let result = tools.ok("call_write_tool", write).await;
    assert_eq!(result, json!({"name": "memos/a", "change": result["change"]}));
    tools.ok("undo_change", json!({"change": result["change"]})).await;
    assert_eq!(memos.ana.content("a").await, "first");
}

#[tokio::test]
async fn a_url_and_a_count_of_files_are_given_when_named() {
    let memos = Memos::start().await;
    let tools = memos.tools_as(&memos.ana, &FOUR_TOOLS).await;
    memos.ana.memo("a", "x").await;
    memos.ana.file("f", "f.txt", b"x", Some("a")).await;
    let fields = ["url", "attachmentCount"];
    let through =
        |name, arguments: Value| json!({"name": name, "arguments": arguments, "fields": fields});
    for (tool, arguments, place) in [
        ("memo_list_memos", json!({"fields": fields}), "/memos/0"),
        ("call_read_tool", through("memo_list_memos", json!({})), "/memos/0"),
        ("call_read_tool", through("memo_get_memo", json!({"memo": "a"})), ""),
    ] {
        let result = tools.ok(tool, arguments).await;
        let memo = result.pointer(place).unwrap();
        assert!(memo["url"].as_str().is_some_and(|url| url.ends_with("/memos/a")), "{result}");
        assert_eq!(memo["attachmentCount"], 1, "{result}");
    }
}

#[tokio::test]
async fn the_opposite_of_a_test_of_tags_has_the_untagged_memos() {
    on_each_memos(async |memos| {
        for (id, text) in [("work", "#work"), ("home", "#home"), ("none", "x")] {
            memos.ana.memo(id, text).await;
        }
        let tools = memos.direct(&[]);
        for test in
            [r#"tag in ["work"]"#, r#""work" in tags"#, r#"tags.exists(t, t.startsWith("wo"))"#]
        {
            let filter = format!("!({test})");
            let listed = tools.ok("memo_list_memos", json!({"filter": filter})).await;
            assert_eq!(each(&listed["memos"], "/name"), ["memos/none", "memos/home"], "{filter}");

            // This holds the stand-in to what Memos does with the filter as it was written.
            let query = form_urlencoded::Serializer::new(String::new())
                .append_pair("filter", &filter)
                .finish();
            let loses_one = memos.release < Release::Dev && !test.contains("exists");
            assert_eq!(
                memos.ana.memos(&query).await.len(),
                if loses_one { 1 } else { 2 },
                "{filter}"
            );
        }
    })
    .await;
}
