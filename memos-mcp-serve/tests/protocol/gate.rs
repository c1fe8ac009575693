//! What an HTTP request must pass: credentials, hosts, bounds and bad input.

use std::{convert::Infallible, sync::atomic::Ordering::SeqCst};

use axum::{Extension, Router, body::Body};
use bytes::Bytes;
use futures_util::stream;
use http_body_util::BodyExt;
use memos_mcp_serve::EndpointOptions;
use serde_json::{Value, json};

use crate::{
    assert_has,
    fixture::{Badge, Fixture},
    web::{ANA, STREAMS, Web, call, request},
};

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
    let start = result["structuredContent"]["text"].as_str().unwrap();
    assert!(start.len() > 10_000 && text.starts_with(start));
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
