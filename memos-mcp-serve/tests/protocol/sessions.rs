//! HTTP with sessions.

use std::sync::atomic::Ordering::SeqCst;

use axum::{Extension, Router};
use memos_mcp_serve::{EndpointOptions, UserId};
use serde_json::json;

use crate::{
    assert_has,
    fixture::Fixture,
    web::{ANA, STREAMS, Web, call, initialize, request},
};

pub fn options() -> EndpointOptions {
    EndpointOptions { sessions: true, ..EndpointOptions::default() }
}

pub async fn open(web: &Web) -> Web {
    let mut reply = web.with(STREAMS).post(initialize("2025-11-25")).await;
    let capabilities = &reply.next().await.unwrap()["result"]["capabilities"];
    assert_eq!(capabilities["resources"], json!({"subscribe": true, "listChanged": true}));
    assert_eq!(capabilities["logging"], json!({}));
    web.with(STREAMS).with(("mcp-session-id", reply.headers["mcp-session-id"].to_str().unwrap()))
}

#[tokio::test]
async fn a_session_streams_changes_until_it_is_deleted() {
    let fixture = Fixture::new();
    let session = open(&Web::with_options(fixture.server(), options()).with(ANA)).await;
    let mut stream = session.send("GET", "").await;
    session.result(request("resources/subscribe", json!({"uri": "doc://a"}))).await;
    fixture.change(&["doc://b", "doc://a"]);
    assert_eq!(stream.next().await.unwrap()["params"]["uri"], "doc://a");
    assert_eq!(stream.next().await.unwrap()["method"], "notifications/resources/list_changed");

    assert_eq!(session.at("/mcp/readonly").tool_names().await, "echo whoami");
    let seen = session.result(call("whoami", "")).await;
    assert_eq!(seen["structuredContent"]["authorization"], "Bearer ana");

    assert!(session.send("DELETE", "").await.status < 300);
    fixture.unwatched.notified().await;
    assert_eq!(stream.next().await, None);
    assert_eq!(session.post(call("echo", "")).await.status, 404);
}

#[tokio::test]
async fn a_session_serves_only_the_credentials_that_opened_it() {
    let web = Web::with_options(Fixture::new().server(), options());
    let (anas, anonymous) = (open(&web.with(ANA)).await, open(&web).await);
    for other in [anas.with(("authorization", "Bearer ben")), anonymous.with(ANA)] {
        assert_has(other.post(call("echo", "")).await.refusal(404).await, "No such session");
        other.send("GET", "").await.refusal(404).await;
        other.send("DELETE", "").await.refusal(404).await;
    }
    assert_eq!(anas.result(call("echo", "")).await["isError"], false);
}

#[tokio::test]
async fn a_caller_with_too_many_sessions_loses_only_their_stalest() {
    let web = Web::with_options(Fixture::new().server(), options());
    let (anas, used, stale) = (open(&web.with(ANA)).await, open(&web).await, open(&web).await);
    let status = async |session: &Web| session.post(request("ping", json!({}))).await.status;
    status(&used).await;
    for _ in 0..63 {
        open(&web).await;
    }
    assert_eq!([status(&anas).await, status(&used).await, status(&stale).await], [200, 200, 404]);
}

#[tokio::test]
async fn a_request_outside_any_session_is_still_served() {
    let web = Web::with_options(Fixture::new().server(), options());
    assert_eq!(web.result(call("echo", "hi")).await["structuredContent"]["text"], "hi");
    let subscribe = web.post(request("resources/subscribe", json!({"uri": "doc://a"}))).await;
    assert_has(subscribe.refusal(200).await, "session");
}

#[tokio::test]
async fn a_shutdown_ends_the_stream() {
    let endpoint = Fixture::new().server().into_endpoint(options());
    let session = open(&Web::of(Router::new().nest_service("/mcp", endpoint.clone()))).await;
    let mut stream = session.send("GET", "").await;
    assert_eq!(stream.status, 200);
    endpoint.shut_down().await;
    assert_eq!(stream.next().await, None);
}

#[tokio::test]
async fn users_that_a_middleware_names_share_no_session_and_no_check() {
    let fixture = Fixture::new();
    let app = Router::new().nest_service("/mcp", fixture.server().into_endpoint(options()));
    let signed_in = |name: &str| app.clone().layer(Extension(UserId(name.into())));
    let mut session = open(&Web::of(signed_in("one")).with(ANA)).await;
    session.result(call("echo", "")).await;
    session.app = signed_in("two");
    assert_has(session.post(call("echo", "")).await.refusal(404).await, "No such session");
    assert_eq!(fixture.checks.load(SeqCst), 2);
}
