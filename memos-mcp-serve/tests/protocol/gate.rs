//! Stateless HTTP: results, credentials, hosts, bounds and bad input.

use std::{convert::Infallible, sync::atomic::Ordering::SeqCst};

use axum::{Extension, Router, body::Body};
use bytes::Bytes;
use futures_util::{FutureExt, stream};
use http_body_util::BodyExt;
use memos_mcp_serve::EndpointOptions;
use serde_json::{Value, json};

use crate::{
    assert_has,
    fixture::{Badge, Fixture},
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
    let pieces = [r#""content":[]"#, r#""tools":[]"#, "\"", "\\", "\n", "\r", "\0", "é", "😀", "a"];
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
async fn each_caller_brings_their_own_credentials_and_extensions() {
    let endpoint = Fixture::new().server().into_endpoint(EndpointOptions::default());
    let web = Web::of(Router::new().nest_service("/mcp", endpoint).layer(Extension(Badge("blue"))));
    let seen = async |web: &Web| web.result(call("whoami", "")).await["structuredContent"].take();
    let expected = json!({"id": 7, "authorization": "Bearer ana", "badge": "blue", "local": false});
    assert_eq!(seen(&web.with(ANA)).await, expected);
    assert_eq!(seen(&web.with(ANA).at("/mcp/readonly")).await, expected);
    assert_eq!(seen(&web).await["authorization"], Value::Null);
}

#[tokio::test]
async fn wrong_credentials_are_401_and_only_good_ones_are_remembered() {
    let fixture = Fixture::new();
    let web = Web::new(fixture.server());
    for _ in 0..2 {
        web.tool_names().await;
        web.with(ANA).result(call("echo", "")).await;
        let reply = web.with(("authorization", "Bearer eve")).post(call("echo", "")).await;
        assert_has(reply.headers["www-authenticate"].to_str().unwrap(), "Bearer");
        assert_has(reply.refusal(401).await, "wrong token");
    }
    assert_eq!(fixture.checks.load(SeqCst), 3);
}

#[tokio::test]
async fn a_check_with_no_answer_fails_calls_but_not_listings() {
    let fixture = Fixture::new();
    let web = Web::new(fixture.server()).with(ANA);
    fixture.check_status.store(502, SeqCst);
    assert_has(web.tool_names().await, "echo");
    assert_has(web.result(call("echo", "")).await, "502 Bad Gateway: the check failed");
    let read = web.post(request("resources/read", json!({"uri": "doc://a"}))).await;
    assert_has(read.refusal(200).await, "502");
    assert_has(web.post(call("echo", &"a".repeat(2 << 20))).await.refusal(503).await, "502");

    fixture.check_status.store(0, SeqCst);
    assert_eq!(web.result(call("echo", "")).await["isError"], false);
}

#[tokio::test]
async fn only_its_own_hosts_and_origins_are_served() {
    let public_url = Some("https://Notes.example/sub/mcp".parse().unwrap());
    let options = EndpointOptions { public_url, ..EndpointOptions::default() };
    let web = Web::with_options(Fixture::new().server(), options);
    for (host, origin, allowed) in [
        ("localhost:5231", None, true),
        ("127.0.0.1", None, true),
        ("[::1]:80", None, true),
        ("notes.example", None, true),
        ("localhost:5231", Some("http://localhost:5231"), true),
        ("127.0.0.1:5231", Some("https://notes.example"), true),
        ("127.0.0.1:5231", Some("https://notes.example:443"), true),
        ("other.example", None, false),
        ("other.example", Some("http://other.example"), false),
        ("localhost.other.example", None, false),
        ("localhost:5231", Some("http://localhost:3000"), false),
        ("localhost:5231", Some("http://notes.example"), false),
        ("notes.example", Some("https://notes.example.other.example"), false),
        ("notes.example", Some("null"), false),
    ] {
        let web = web.with(("host", host));
        let web = origin.map_or(web.clone(), |origin| web.with(("origin", origin)));
        let reply = web.post(call("echo", "")).await;
        if allowed {
            assert_eq!(reply.status, 200, "{host} {origin:?}");
        } else {
            assert_has(reply.refusal(403).await, "--public-url");
        }
    }
}

#[tokio::test]
async fn a_browser_is_told_what_this_is() {
    let web = Web::new(Fixture::new().server());
    let page = web.with(("accept", "text/html,*/*")).send("GET", "").await;
    let text = page.body.collect().await.unwrap().to_bytes();
    assert_eq!(page.status, 200);
    assert_has(String::from_utf8_lossy(&text), "fixture 1.2.3, a Model Context Protocol server");
    web.with(STREAMS).send("GET", "").await.refusal(405).await;
    web.send("DELETE", "").await.refusal(405).await;
    assert_has(web.at("/mcp/sse").post(call("echo", "")).await.refusal(404).await, "/mcp/readonly");
}

#[tokio::test]
async fn a_large_body_needs_a_token_and_is_refused_unread() {
    let web = Web::new(Fixture::new().server());
    let never = || Body::from_stream(stream::pending::<Result<Bytes, Infallible>>());
    let declaring = |web: &Web, length| web.with(("content-length", length));
    let anonymous = declaring(&web, "2000000").send("POST", never()).await;
    assert_has(anonymous.refusal(413).await, "needs a token");
    declaring(&web.with(ANA), "100000000").send("POST", never()).await.refusal(413).await;

    let endless = || Body::from_stream(stream::repeat(Ok::<_, Infallible>(vec![b' '; 1 << 20])));
    web.send("POST", endless()).await.refusal(413).await;
    assert_has(web.with(ANA).send("POST", endless()).await.refusal(413).await, "50331648 bytes");

    // Commas in a string are not values.
    let text = "\\\",".repeat(400_000);
    let result = web.with(ANA).result(call("echo", &text)).await;
    assert_eq!(result["structuredContent"]["text"], text);
}

#[tokio::test]
async fn bad_json_is_a_json_rpc_error() {
    let web = Web::new(Fixture::new().server());
    let nested = |inner: String| call("echo", "@").to_string().replace("\"@\"", &inner);
    for (body, problem) in [
        (String::new(), "Parse error"),
        (r#"{"jsonrpc":"2.0","id":1,"#.to_owned(), "Parse error"),
        (r#"{"id":1,"method":"ping"}"#.to_owned(), "Invalid request"),
        (r#"{"jsonrpc":"2.0","id":1}"#.to_owned(), "Invalid request"),
        (format!("[{}]", call("echo", "")), "Invalid request"),
        (nested("[".repeat(100_000) + &"]".repeat(100_000)), "recursion limit"),
        (nested(format!("[{}0]", "0,".repeat(300_000))), "200000 JSON values"),
    ] {
        assert_has(web.send("POST", body).await.refusal(400).await, problem);
    }
    assert_has(web.post(call("ecko", "")).await.refusal(200).await, "Did you mean `echo`?");
}

#[tokio::test]
async fn a_full_queue_refuses_at_once_and_recovers() {
    let fixture = Fixture::new();
    let options = EndpointOptions { max_in_progress: 1, ..EndpointOptions::default() };
    let web = Web::with_options(fixture.server(), options);
    let meanwhile = async {
        fixture.waiting.notified().await;
        let refused = web.post(call("echo", "")).await;
        assert_eq!(refused.headers["retry-after"], "1");
        assert_has(refused.refusal(503).await, "busy");
        fixture.release.add_permits(1);
    };
    let (waited, ()) = tokio::join!(web.result(call("wait", "first")), meanwhile);
    assert_eq!(waited["structuredContent"]["text"], "first");
    assert_eq!(web.result(call("echo", "")).await["isError"], false);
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
    assert_has(stream.next().await.unwrap(), "subscriptions/acknowledged");
    fixture.watched.notified().await;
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
