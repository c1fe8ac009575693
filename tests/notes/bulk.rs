//! `update_memos`, and what every bulk change does about limits, progress and cancelling.

use serde_json::{Value, json};

use crate::{
    listener::Listener,
    support::{Memos, Release, assert_mentions, each, on_each_memos},
};

#[tokio::test]
async fn each_memo_has_its_own_outcome() {
    on_each_memos(async |memos| {
        memos.ana.memo("a", "a").await;
        memos.ana.memo("b", "b").await;
        memos.ben.memo_with("bens", json!({"content": "c", "visibility": "PUBLIC"})).await;
        let tools = memos.tools().await;

        let names = ["a", "nothing", "bens", "a/relations", "memos/b", "memos/a"];
        let change =
            json!({"names": names, "state": "ARCHIVED", "pinned": true, "visibility": "PROTECTED"});
        let result = tools.ok("update_memos", change).await;
        assert_eq!(result["updated"], json!(["memos/a", "memos/b"]));
        assert_eq!(
            each(&result["failed"], "/name"),
            ["memos/nothing", "memos/bens", "a/relations"]
        );
        for (error, cause) in
            each(&result["failed"], "/error").iter().zip(["404", "belongs to", "not an id"])
        {
            assert_mentions(error, &[cause]);
        }
        let fields = |memo: Value| {
            json!([memo["content"], memo["state"], memo["pinned"], memo["visibility"]])
        };
        assert_eq!(
            fields(memos.ana.get("memos/b").await),
            json!(["b", "ARCHIVED", true, "PROTECTED"])
        );
        assert_eq!(
            fields(memos.ben.get("memos/bens").await),
            json!(["c", "NORMAL", false, "PUBLIC"])
        );

        tools.ok("update_memos", json!({"names": ["b"], "pinned": false})).await;
        assert_eq!(
            fields(memos.ana.get("memos/b").await),
            json!(["b", "ARCHIVED", false, "PROTECTED"])
        );
        assert_mentions(&tools.refused("update_memos", json!({"names": ["a"]})).await, &["state"]);
    })
    .await;
}

async fn many(memos: &Memos, count: usize) -> Vec<String> {
    let names: Vec<String> = (0..count).map(|index| format!("m{index}")).collect();
    for name in &names {
        memos.ana.memo(name, "#a").await;
    }
    names
}

fn with_progress(tool: &str, arguments: Value) -> Value {
    json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": "p"}})
}

#[tokio::test]
async fn progress_counts_the_memos() {
    let memos = Memos::start().await;
    let names = many(&memos, 3).await;
    for call in [
        with_progress("update_memos", json!({"names": names, "pinned": true})),
        with_progress("rename_tag", json!({"from": "a", "to": "b"})),
    ] {
        let mut client = Listener::start(&memos, &memos.ana).await;
        client.request("tools/call", call).await;
        let step =
            |sent: &Value| ["progress", "total"].map(|key| sent["params"][key].as_f64().unwrap());
        assert_eq!(
            client.notifications.iter().map(step).collect::<Vec<_>>(),
            [[1.0, 3.0], [2.0, 3.0], [3.0, 3.0]]
        );
    }
}

#[tokio::test]
async fn cancelling_leaves_the_rest_alone() {
    let memos = Memos::start().await;
    let names = many(&memos, 100).await;
    let mut client = Listener::start(&memos, &memos.ana).await;
    let call = with_progress("update_memos", json!({"names": names, "state": "ARCHIVED"}));
    client.send(json!({"id": 1, "method": "tools/call", "params": call})).await;
    client.until(|message| message["method"] == "notifications/progress").await;
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}})).await;
    // A change of the same length, which an uncancelled first one would finish before.
    client
        .request(
            "tools/call",
            json!({"name": "update_memos", "arguments": {"names": names, "pinned": true}}),
        )
        .await;
    let archived = memos.ana.memos("state=ARCHIVED").await.len();
    assert!((1..100).contains(&archived), "{archived}");
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_unless_it_is_too_long() {
    let memos = Memos::playing(Release::V0_31).await;
    let names = many(&memos, 100).await;
    for (seconds, is_waited_out) in [(1, true), (3600, false)] {
        let mut client = Listener::start(&memos, &memos.ana).await;
        let call = with_progress("update_memos", json!({"names": names, "pinned": is_waited_out}));
        client.send(json!({"id": 1, "method": "tools/call", "params": call})).await;
        client.until(|message| message["method"] == "notifications/progress").await;
        memos.server().throttle(1, seconds);
        let result =
            client.until(|message| message["id"] == 1).await["result"]["structuredContent"].take();

        let errors = each(&result["failed"], "/error");
        assert_eq!(errors.is_empty(), is_waited_out);
        assert_eq!(each(&result["updated"], "").len() + errors.len(), 100);
        assert_eq!(
            memos.ana.memos("filter=pinned").await.len(),
            if is_waited_out { 100 } else { errors.len() }
        );
        if let [first, rest @ ..] = &errors[..] {
            assert_mentions(first, &["429"]);
            assert!(rest.iter().all(|error| *error == "Not tried."));
        }
    }
}

#[tokio::test]
async fn a_long_report_is_cut_and_keeps_its_failures() {
    let memos = Memos::start().await;
    let mut names = many(&memos, 60).await;
    names.push("nothing".to_owned());
    let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "600"]).await;
    let result = tools.ok("update_memos", json!({"names": names, "pinned": true})).await;
    assert!(result.to_string().len() <= 600);
    assert_eq!(each(&result["failed"], "/name"), ["memos/nothing"]);
    assert_mentions(result["notice"].as_str().unwrap(), &["60 succeeded and 1 failed"]);
    assert_eq!(memos.ana.memos("filter=pinned").await.len(), 60);
}
