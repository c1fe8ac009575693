//! The bounds on time, memory and numbers, under a paused clock.

use std::{convert::Infallible, time::Duration};

use axum::body::Body;
use futures_util::{StreamExt, stream};
use memos_mcp_serve::Server;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::{
    assert_has,
    fixture::Fixture,
    sessions::{open, options},
    web::{ANA, Reply, STREAMS, Web, call, initialize, request},
};

const MINUTE: Duration = Duration::from_secs(60);

/// Takes any token.
fn open_to_all() -> Web {
    let fixture = Fixture::new();
    let server = Server::new("open", "1", fixture.tools()).resources(fixture.clone());
    Web::with_options(server.watcher(fixture), options())
}

fn user(web: &Web, number: usize) -> Web {
    web.with(("authorization", &format!("Bearer user-{number}")))
}

async fn ping(session: &Web) -> u16 {
    session.post(request("ping", json!({}))).await.status
}

#[tokio::test(start_paused = true)]
async fn a_session_expires_unless_it_is_used_or_has_a_stream_open() {
    let web = Web::with_options(Fixture::new().server(), options());
    let (idle, used, streaming) = (open(&web).await, open(&web).await, open(&web).await);
    let stream = streaming.send("GET", "").await;
    sleep(29 * MINUTE).await;
    assert_eq!(ping(&used).await, 200);
    sleep(3 * MINUTE).await;
    assert_eq!([ping(&idle).await, ping(&used).await, ping(&streaming).await], [404, 200, 200]);
    drop(stream);
    sleep(32 * MINUTE).await;
    assert_eq!(ping(&streaming).await, 404);
}

#[tokio::test(start_paused = true)]
async fn news_that_nobody_hears_does_not_keep_a_session() {
    let fixture = Fixture::new();
    let session = open(&Web::with_options(fixture.server(), options())).await;
    session.result(request("resources/subscribe", json!({"uri": "doc://a"}))).await;
    for _ in 0..32 {
        fixture.change(&["doc://a"]);
        sleep(MINUTE).await;
    }
    assert_eq!(ping(&session).await, 404);
    tokio::time::timeout(MINUTE, fixture.unwatched.notified()).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_full_table_of_sessions_refuses_newcomers_until_some_expire() {
    let web = open_to_all();
    for number in 0..1024 {
        open(&user(&web, number / 64)).await;
    }
    let newcomer = user(&web, 16);
    let refused = newcomer.with(STREAMS).post(initialize("2025-11-25")).await;
    assert!(refused.headers.contains_key("retry-after"));
    refused.refusal(503).await;
    // A caller at its own limit trades its stalest session.
    open(&user(&web, 0)).await;
    sleep(32 * MINUTE).await;
    open(&newcomer).await;
}

/// The open stream, or why there is none.
async fn listen(web: &Web) -> Result<Reply, String> {
    let wanted = json!({"notifications": {"resourcesListChanged": true}});
    let mut reply = web.post_inline(request("subscriptions/listen", wanted)).await;
    let first = reply.next().await.unwrap();
    let is_heard = first["method"] == "notifications/subscriptions/acknowledged";
    is_heard.then_some(reply).ok_or_else(|| first["error"].to_string())
}

#[tokio::test(start_paused = true)]
async fn subscribers_are_bounded_for_each_token_and_in_all() {
    let (web, mut streams) = (open_to_all(), Vec::new());
    for number in 0..256 {
        if number == 80 {
            assert_has(listen(&user(&web, 0)).await.err().unwrap(), "their limit of 80");
        }
        streams.push(listen(&user(&web, number / 80)).await.unwrap());
    }
    assert_has(listen(&user(&web, 9)).await.err().unwrap(), "its limit of 256");
    streams.swap_remove(0);
    sleep(MINUTE).await;
    listen(&user(&web, 0)).await.unwrap();
}

/// A body that never ends, with a chunk of this size at the start and after each pause.
fn dripping(bytes: usize, pause: Duration) -> Body {
    let chunk = move || Ok::<_, Infallible>(vec![b' '; bytes]);
    let later = stream::repeat(()).then(move |()| async move {
        sleep(pause).await;
        chunk()
    });
    Body::from_stream(stream::iter([chunk()]).chain(later))
}

#[tokio::test(start_paused = true)]
async fn a_body_that_stalls_or_drips_is_given_up_after_ten_seconds() {
    let web = Web::new(Fixture::new().server()).with(ANA);
    for body in [dripping(1 << 20, MINUTE), dripping(1, Duration::from_secs(3))] {
        let start = Instant::now();
        assert_has(web.send("POST", body).await.refusal(408).await, "too slowly");
        assert_eq!(start.elapsed().as_secs(), 10);
    }
}

#[tokio::test(start_paused = true)]
async fn large_bodies_share_a_budget_that_small_calls_do_not_need() {
    let web = Web::new(Fixture::new().server()).with(ANA);
    let large = call("echo", &"x".repeat(100_000));
    let stalled = async || web.send("POST", dripping(48 << 20, MINUTE)).await.status;
    let meanwhile = async {
        sleep(Duration::from_secs(1)).await;
        (web.post(large.clone()).await.status, web.post(call("echo", "")).await.status)
    };
    assert_eq!(tokio::join!(stalled(), stalled(), meanwhile), (408, 408, (503, 200)));
    assert_eq!(web.post(large).await.status, 200);
}

#[tokio::test(start_paused = true)]
async fn a_listener_with_nothing_to_watch_counts_as_a_subscriber() {
    let (web, mut streams) = (open_to_all(), Vec::new());
    for _ in 0..80 {
        let nothing = request("subscriptions/listen", json!({"notifications": {}}));
        streams.push(web.post_inline(nothing).await);
    }
    assert_has(listen(&web).await.err().unwrap(), "their limit of 80");
}
