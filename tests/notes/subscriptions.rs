//! Subscribers hear of real changes to what they may read, and of nothing else.

use serde_json::{Value, json};

use crate::{
    listener::Listener,
    support::{Memos, Release, Rest, is_live},
};

const UPDATED: &str = "notifications/resources/updated";
const LIST_CHANGED: &str = "notifications/resources/list_changed";

/// One release whose events name the memo, or the real one, and one whose events do not.
async fn on_both_kinds(scenario: impl AsyncFn(&Memos)) {
    let named = async { scenario(&Memos::start().await).await };
    let nameless = async {
        if !is_live() {
            scenario(&Memos::playing(Release::V26_11_2).await).await;
        }
    };
    tokio::join!(named, nameless);
}

async fn subscribed(memos: &Memos, user: &Rest, ids: &[&str]) -> Listener {
    let mut client = Listener::start(memos, user).await;
    for id in ids {
        let reply = client
            .request("resources/subscribe", json!({"uri": format!("memo://memos/{id}")}))
            .await;
        assert_eq!(reply["result"], json!({}), "{reply}");
    }
    client
}

async fn hears_of(client: &mut Listener, id: &str) {
    let update = client.until(|message| message["method"] == UPDATED).await;
    assert_eq!(update["params"]["uri"], format!("memo://memos/{id}"));
}

/// Changes the memo `marker` until a whole check has run since now, to show that nothing else came.
async fn hears_only_of_the_marker(client: &mut Listener, owner: &Rest) {
    for _ in 0..2 {
        owner
            .patch("memos/marker", json!({"content": format!("Marker\n{}", fastrand::u64(..))}))
            .await;
        hears_of(client, "marker").await;
    }
}

fn public(content: &str) -> Value {
    json!({"content": content, "visibility": "PUBLIC"})
}

#[tokio::test]
async fn edits_and_deletions_fire_until_unsubscribed() {
    on_both_kinds(async |memos| {
        for id in ["a", "b", "other", "marker"] {
            memos.ana.memo(id, "text").await;
        }
        memos.comment(&memos.ana, "other", "c", "text").await;
        let mut client = subscribed(memos, &memos.ana, &["a", "b", "c", "marker"]).await;

        memos.ana.patch("memos/other", json!({"content": "new"})).await;
        for id in ["a", "c"] {
            memos.ana.patch(&format!("memos/{id}"), json!({"content": "new"})).await;
            hears_of(&mut client, id).await;
        }
        memos.ana.delete("memos/b").await;
        hears_of(&mut client, "b").await;

        client.request("resources/unsubscribe", json!({"uri": "memo://memos/a"})).await;
        memos.ana.patch("memos/a", json!({"content": "newer"})).await;
        hears_only_of_the_marker(&mut client, &memos.ana).await;
    })
    .await;
}

#[tokio::test]
async fn a_new_memo_changes_the_list() {
    on_both_kinds(async |memos| {
        let mut client = Listener::start(memos, &memos.ana).await;
        client.request("resources/list", json!({})).await;
        memos.ana.memo("a", "text").await;
        client.until(|message| message["method"] == LIST_CHANGED).await;
    })
    .await;
}

#[tokio::test]
async fn nothing_is_heard_of_a_memo_that_may_not_be_read() {
    on_both_kinds(async |memos| {
        memos.ana.memo("private", "text").await;
        memos.ana.memo_with("a", public("text")).await;
        memos.ana.memo_with("marker", public("Marker")).await;
        let mut ben = subscribed(memos, &memos.ben, &["a", "marker"]).await;
        assert!(ben.request("resources/subscribe", json!({"uri": "memo://memos/private"})).await["error"].is_object());

        memos.ana.patch("memos/a", json!({"visibility": "PRIVATE"})).await;
        memos.ana.patch("memos/a", json!({"content": "secret"})).await;
        hears_only_of_the_marker(&mut ben, &memos.ana).await;

        // Memos sends an admin the events of everyone's private memos.
        let mut admin = subscribed(memos, &memos.ana, &["marker"]).await;
        memos.ben.memo("bens", "secret").await;
        hears_only_of_the_marker(&mut admin, &memos.ana).await;
        assert!(admin.notifications.is_empty(), "{:?}", admin.notifications);
    })
    .await;
}

#[tokio::test]
async fn a_memo_that_gains_a_hidden_tag_is_heard_of_once_as_if_deleted() {
    on_both_kinds(async |memos| {
        for (id, text) in [("diary", "#diary"), ("a", "text"), ("marker", "Marker")] {
            memos.ana.memo(id, text).await;
        }
        let mut client = Listener::start_with(memos, &memos.ana, &["--hide-tags", "diary"]).await;
        for id in ["diary", "a", "marker"] {
            let uri = json!({"uri": format!("memo://memos/{id}")});
            let reply = client.request("resources/subscribe", uri).await;
            assert_eq!(reply["error"].is_object(), id == "diary", "{reply}");
        }
        memos.ana.patch("memos/a", json!({"content": "#diary"})).await;
        hears_of(&mut client, "a").await;
        memos.ana.patch("memos/a", json!({"content": "secret #diary"})).await;
        hears_only_of_the_marker(&mut client, &memos.ana).await;
    })
    .await;
}

#[tokio::test]
async fn a_change_while_the_stream_is_down_is_not_lost() {
    let memos = Memos::playing(Release::V0_30).await;
    memos.ana.memo("a", "text").await;
    memos.ana.memo("marker", "Marker").await;
    let mut client = subscribed(&memos, &memos.ana, &["a", "marker"]).await;
    hears_only_of_the_marker(&mut client, &memos.ana).await;

    memos.server().end_event_streams();
    memos.ana.patch("memos/a", json!({"content": "new"})).await;
    hears_of(&mut client, "a").await;
    hears_only_of_the_marker(&mut client, &memos.ana).await;
}

#[tokio::test]
async fn a_listener_hears_of_a_change_made_straight_after_its_acknowledgement() {
    on_both_kinds(async |memos| {
        memos.ana.memo("a", "text").await;
        let mut client = Listener::spawn(memos, &memos.ana);
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params =
            json!({"_meta": meta, "notifications": {"resourceSubscriptions": ["memo://memos/a"]}});
        client.send(json!({"id": 1, "method": "subscriptions/listen", "params": params})).await;
        client
            .until(|message| message["method"] == "notifications/subscriptions/acknowledged")
            .await;
        memos.ana.patch("memos/a", json!({"content": "new"})).await;
        hears_of(&mut client, "a").await;
    })
    .await;
}
