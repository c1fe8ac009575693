//! Memos reads a wrong token as none. The tools never pass its public notes off as all of them.

use serde_json::{Value, json};

use crate::scene::{full_memo, names, scenario};
use crate::support::{Client, Memos, Served, assert_mentions};

fn reads() -> [(&'static str, Value); 6] {
    [
        ("memo_list_memos", json!({})),
        ("memo_list_memos", json!({"state": "ARCHIVED"})),
        ("memo_list_memos", json!({"filter": r#"content.contains("diary")"#})),
        ("memo_list_memo_comments", json!({"memo": "public"})),
        ("search_memos", json!({"query": "diary"})),
        ("list_tags", json!({})),
    ]
}

async fn notebook(memos: &Memos) {
    full_memo(&memos.ana, "public").await;
    memos.ana.memo("private", "diary #me").await;
}

async fn assert_reads_fail(tools: &Client, token: &str) {
    for (tool, arguments) in reads() {
        let error = tools.refused(tool, arguments).await;
        assert_mentions(&error, &["token"]);
        assert!(!error.contains(token), "{error}");
    }
}

#[tokio::test]
async fn a_wrong_token_is_an_error() {
    scenario(async |memos, _| {
        notebook(memos).await;
        let stranger = memos.ana.with_token("memos_pat_wrong");
        assert_eq!(stranger.memos("").await.len(), 2);

        let tools = memos.tools_as(&stranger, &[]).await;
        assert_reads_fail(&tools, &stranger.token).await;
        assert_mentions(
            &tools.refused("memo_get_memo", json!({"memo": "private"})).await,
            &["401", "token"],
        );
    })
    .await;
}

#[tokio::test]
async fn so_is_one_that_expires_between_calls() {
    scenario(async |memos, tools| {
        notebook(memos).await;
        for (tool, arguments) in reads() {
            tools.ok(tool, arguments).await;
        }
        memos.revoke(&memos.ana).await;
        assert_reads_fail(tools, &memos.ana.token).await;
    })
    .await;
}

#[tokio::test]
async fn no_token_reads_what_is_public_and_writes_nothing() {
    scenario(async |memos, _| {
        notebook(memos).await;
        let unaware = memos.tools_as(&memos.ana.with_token(""), &[]).await;
        for (tool, arguments) in reads() {
            assert_mentions(
                &unaware.refused(tool, arguments).await,
                &["MEMOS_TOKEN", "--anonymous"],
            );
        }

        let tools = memos.tools_as(&memos.ana.with_token(""), &["--anonymous"]).await;
        let listed = tools.ok("memo_list_memos", json!({})).await;
        assert_eq!(names(&listed["memos"]), ["memos/public", "memos/public-target"]);
        assert_mentions(listed["notice"].as_str().unwrap(), &["only what is public"]);
        tools.ok("memo_get_memo", json!({"memo": "public"})).await;
        assert_mentions(
            &tools.refused("memo_create_memo", json!({"body": {"content": "x"}})).await,
            &["401", "token"],
        );
    })
    .await;
}

#[tokio::test]
async fn the_http_server_lends_no_token_of_its_own() {
    let memos = Memos::start().await;
    notebook(&memos).await;
    let served = Served::start(memos.program(), &[]).await;
    let listed = served.client("").await.ok("memo_list_memos", json!({})).await;
    assert_eq!(names(&listed["memos"]).len(), 2);
    assert_mentions(listed["notice"].as_str().unwrap(), &["only what is public"]);
    served.client("").await.refused("auth_get_current_user", json!({})).await;
}
