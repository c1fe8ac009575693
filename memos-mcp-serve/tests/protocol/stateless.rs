//! HTTP without sessions: results, streams, cancelling and stopping.

use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use memos_mcp_serve::{EndpointOptions, Server};
use memos_mcp_tools::{Context, Outcome, ToolOutput, schemars::Schema};
use serde_json::{Map, Value, json};
use tokio::time::{sleep, timeout};

use crate::{
    assert_has,
    fixture::Fixture,
    web::{ANA, STREAMS, Web, call, initialize, request},
};

#[tokio::test]
async fn every_revision_is_served_without_a_session() {
    let web = Web::new(Fixture::new().server()).with(STREAMS);
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut reply = web.post(initialize(revision)).await;
        assert!(!reply.headers.contains_key("mcp-session-id"));
        assert_eq!(reply.headers["content-type"], "application/json");
        let result = &reply.next().await.unwrap()["result"];
        assert_eq!(result["protocolVersion"], revision);
        assert_eq!(result["instructions"], "Be brief.");
        // Nothing can reach these clients later, so nothing of the kind is promised.
        let offered = json!({"completions": {}, "prompts": {}, "resources": {}, "tools": {}});
        assert_eq!(result["capabilities"], offered);

        let result = web.with(("mcp-protocol-version", revision)).result(call("echo", "hi")).await;
        assert_eq!(result["structuredContent"], json!({"text": "hi"}));
    }
    let found = web.post_inline(request("server/discover", json!({}))).await.next().await.unwrap();
    assert_eq!(found["result"]["capabilities"]["resources"]["subscribe"], true);
    let listed = web.post_inline(request("tools/list", json!({}))).await.next().await.unwrap();
    assert_eq!(listed["result"]["cacheScope"], "private");
    assert_eq!(listed["result"]["tools"][0]["name"], "echo");
}

#[tokio::test]
async fn any_text_survives_the_splice() {
    let web = Web::new(Fixture::new().server()).with(STREAMS);
    let pieces =
        [r#""content":[]"#, r#""tools":[]"#, "\"", "\\", "\n", "\r", "\t", "\0", "é", "😀", "a"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let mut text = || -> String { (0..6).map(|_| random.choice(pieces).unwrap()).collect() };
        let (id, text) = (text(), text());
        let mut message = call("echo", &text);
        message["id"] = id.clone().into();
        let object = json!({"text": text});
        let content = json!([{"type": "text", "text": object.to_string()}]);
        let result = json!({"content": content, "structuredContent": object, "isError": false});
        let reply = web.post(message).await.next().await.unwrap();
        assert_eq!(reply, json!({"jsonrpc": "2.0", "id": id, "result": result}));
    }
}

struct LaidOut;

impl ToolOutput for LaidOut {
    fn schema() -> Option<Schema> {
        None
    }

    fn to_outcome(&self) -> Outcome {
        Outcome::Json("{\n\t\"a\": 1\r\n}".to_owned())
    }
}

#[tokio::test]
async fn raw_json_that_is_laid_out_stays_one_event() {
    let mut tools = Fixture::new().tools();
    let steps = *tools.get("steps").unwrap().info();
    let laid_out = async |cx: Context, _: Map<String, Value>| {
        cx.progress(1, 1).await;
        Ok(LaidOut)
    };
    tools.replace(steps, laid_out).unwrap();
    let mut message = request("tools/call", json!({"name": "steps"}));
    message["params"]["_meta"] = json!({"progressToken": 1});
    let mut stream = Web::new(Server::new("raw", "1", tools)).with(STREAMS).post(message).await;
    stream.next().await.unwrap();
    assert_eq!(stream.next().await.unwrap()["result"]["structuredContent"], json!({"a": 1}));
}

#[tokio::test]
async fn progress_streams_only_to_a_client_that_reads_streams() {
    let web = Web::new(Fixture::new().server());
    let mut message = call("steps", "done");
    message["params"]["_meta"] = json!({"progressToken": r#""content":[]"#});

    let mut stream = web.with(STREAMS).post(message.clone()).await;
    assert_eq!(stream.next().await.unwrap()["params"]["progress"], 1.0);
    assert_eq!(stream.next().await.unwrap()["params"]["progress"], 2.0);
    assert_eq!(stream.next().await.unwrap()["result"]["structuredContent"]["text"], "done");

    for accept in ["*/*", "application/json"] {
        let result = web.with(("accept", accept)).result(message.clone()).await;
        assert_eq!(result["structuredContent"]["text"], "done");
    }
}

#[tokio::test]
async fn a_request_is_logged_to_its_client_only_at_the_level_it_names() {
    let web = Web::new(Fixture::new().server());
    for (level, method) in [("info", json!("notifications/message")), ("error", Value::Null)] {
        let mut message = call("echo", "");
        message["params"]["_meta"] = json!({"io.modelcontextprotocol/logLevel": level});
        assert_eq!(web.post_inline(message).await.next().await.unwrap()["method"], method);
    }
    let unasked = web.post_inline(call("echo", "")).await.next().await.unwrap();
    assert_eq!(unasked["result"]["resultType"], "complete");
}

#[tokio::test]
async fn a_disconnect_cancels_the_call() {
    let fixture = Fixture::new();
    let web = Web::new(fixture.server());
    tokio::select! {
        _ = web.post(call("wait", "")) => panic!("nothing released the call"),
        () = fixture.waiting.notified() => {}
    }
    fixture.cancelled.notified().await;
}

#[tokio::test]
async fn listening_hears_of_changes_until_a_shutdown_that_waits_for_calls() {
    let fixture = Fixture::new();
    // The subscription must not take up the only place.
    let options = EndpointOptions { max_in_progress: 1, ..EndpointOptions::default() };
    let endpoint = fixture.server().into_endpoint(options);
    let web = Web::of(Router::new().nest_service("/mcp", endpoint.clone()));
    let filter = json!({"notifications": {"resourceSubscriptions": ["doc://gone", "doc://a"]}});
    let mut stream = web.post_inline(request("subscriptions/listen", filter)).await;
    let acknowledged = stream.next().await.unwrap()["params"]["notifications"].take();
    assert_eq!(acknowledged, json!({"resourceSubscriptions": ["doc://a"]}));
    fixture.change(&["doc://b", "doc://gone", "doc://a", "doc://a"]);
    assert_eq!(stream.next().await.unwrap()["params"]["uri"], "doc://a");

    let meanwhile = async {
        fixture.waiting.notified().await;
        assert!(endpoint.shut_down().now_or_never().is_none());
        assert_eq!(stream.next().await.unwrap()["result"]["resultType"], "complete");
        fixture.unwatched.notified().await;
        let mut late = Box::pin(web.post(call("echo", "")));
        assert!((&mut late).now_or_never().is_none(), "refused while a call was running");
        fixture.release.add_permits(1);
        endpoint.shut_down().await;
        assert_has(late.await.refusal(503).await, "stopping");
    };
    let (waited, ()) = tokio::join!(web.result(call("wait", "kept")), meanwhile);
    assert_eq!(waited["structuredContent"]["text"], "kept");
}

fn cancellation(id: u8) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

/// Whether a call by `caller` is cancelled when `sender` names the request `id`.
async fn is_cancelled_by(fixture: &Fixture, caller: &Web, sender: &Web, id: u8) -> bool {
    let meanwhile = async {
        fixture.waiting.notified().await;
        assert_eq!(sender.post(cancellation(id)).await.status, 202);
        let cancelled = timeout(Duration::from_secs(1), fixture.cancelled.notified()).await.is_ok();
        fixture.release.add_permits(usize::from(!cancelled));
        cancelled
    };
    tokio::join!(caller.result(call("wait", "")), meanwhile).1
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_reaches_only_its_senders_request() {
    let fixture = Fixture::new();
    let web = Web::new(fixture.server());
    let (ana, ben) = (web.with(ANA), web.with(("authorization", "Bearer ben")));
    assert!(is_cancelled_by(&fixture, &ana, &ana, 1).await);
    assert!(is_cancelled_by(&fixture, &web, &web, 1).await);
    assert!(!is_cancelled_by(&fixture, &ana, &ana, 2).await);
    for other in [ben, web, ana.with(("user-agent", "another client"))] {
        assert!(!is_cancelled_by(&fixture, &ana, &other, 1).await);
    }

    let public_url = Some("https://notes.example".parse().unwrap());
    let options = EndpointOptions { public_url, ..EndpointOptions::default() };
    let strangers = Web::with_options(fixture.server(), options);
    assert!(!is_cancelled_by(&fixture, &strangers, &strangers, 1).await);
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_that_fits_two_requests_cancels_neither() {
    let fixture = Fixture::new();
    let web = Web::new(fixture.server()).with(ANA);
    let meanwhile = async {
        sleep(Duration::from_secs(1)).await;
        web.post(cancellation(1)).await;
        assert!(timeout(Duration::from_secs(1), fixture.cancelled.notified()).await.is_err());
        fixture.release.add_permits(2);
    };
    tokio::join!(web.result(call("wait", "")), web.result(call("wait", "")), meanwhile);
}
