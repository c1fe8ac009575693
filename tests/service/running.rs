//! A running server: its log, its health, and how it stops.

use std::{process::Stdio, sync::Arc};

use axum::{extract::Request, middleware::Next};
use rmcp::{
    ClientHandler, RoleClient, ServiceExt,
    model::{ResourceUpdatedNotificationParam, SubscribeRequestParams},
    service::NotificationContext,
};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStderr},
    sync::Notify,
};

use crate::{
    support::{
        Client, Memos, Release, Rest, assert_mentions, http_transport, listen,
        notes_server::{ANA_TOKEN, NotesServer},
        program,
    },
    terminate,
};

/// `serve`, with its log in the test's hands.
struct Logged {
    url: String,
    process: Child,
    log: Lines<BufReader<ChildStderr>>,
}

impl Logged {
    async fn start(memos: &str, flags: &[&str]) -> Self {
        let mut command = program(memos, "");
        command.args(["serve", "--listen", "127.0.0.1:0"]).args(flags).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
        let first = log.next_line().await.unwrap().unwrap();
        Self { url: first.split_once("listening on ").unwrap().1.to_owned(), process, log }
    }

    /// The log up to a line that has `text`.
    async fn until(&mut self, text: &str) -> String {
        let mut log = String::new();
        while !log.contains(text) {
            log += &self.log.next_line().await.unwrap().unwrap_or_else(|| panic!("{log}"));
            log.push('\n');
        }
        log
    }
}

/// A Memos that holds each write until it is released.
struct Held {
    url: String,
    arrived: Arc<Notify>,
    release: Arc<Notify>,
}

impl Held {
    async fn start() -> Self {
        let (arrived, release) = (Arc::new(Notify::new()), Arc::new(Notify::new()));
        let signals = (Arc::clone(&arrived), Arc::clone(&release));
        let hold = axum::middleware::from_fn(move |request: Request, next: Next| {
            let (arrived, release) = signals.clone();
            async move {
                if request.method() == "POST" {
                    arrived.notify_one();
                    release.notified().await;
                }
                next.run(request).await
            }
        });
        let url = listen(NotesServer::new(Release::V0_30).router().layer(hold)).await;
        Self { url, arrived, release }
    }
}

fn new_memo() -> Value {
    json!({"memoId": "abc", "body": {"content": "the-private-words"}})
}

#[tokio::test]
async fn each_call_is_one_line_with_no_token_or_text() {
    let memos = Memos::start().await;
    let mut served = Logged::start(&memos.url, &["--log-level", "trace"]).await;
    let tools = Client::over(http_transport(&served.url, &memos.ana.token, &[])).await;
    tools.ok("memo_create_memo", new_memo()).await;
    tools.refused("memo_get_memo", json!({"memo": "the-private-words"})).await;
    tools.refused("list_tags", json!({"the-private-words": 1})).await;
    tools.raw("the-private-words", json!({})).await.unwrap_err();
    terminate(&served.process);

    let log = served.until("stopping").await;
    assert!(!log.contains("private-words") && !log.contains(&memos.ana.token), "{log}");
    let calls = log.lines().filter_map(|line| line.split_once("tool=")?.1.split_once(" ms="));
    assert_eq!(
        calls.map(|(call, _)| call).collect::<Vec<_>>(),
        ["memo_create_memo status=ok", "memo_get_memo status=404", "list_tags status=arguments"]
    );
}

#[tokio::test]
async fn health_and_the_tool_list_need_no_memos() {
    let broken = listen(axum::Router::new().fallback(http::StatusCode::BAD_GATEWAY)).await;
    let served = Logged::start(&broken, &[]).await;
    let web = Rest::new(served.url.trim_end_matches("/mcp"), "").with_token("any-token");
    assert_eq!(web.raw("GET", "/healthz", &Value::Null).await.body(), "ok\n");
    assert_eq!(web.raw("GET", "/", &Value::Null).await.status(), 404);
    let tools = Client::over(http_transport(&served.url, "any-token", &[])).await;
    assert!(tools.tool_names().await.contains(&"list_tags".to_owned()));
    assert_mentions(&tools.refused("list_tags", json!({})).await, &["502"]);
}

#[tokio::test]
async fn sigterm_finishes_the_call_in_flight() {
    for flags in [&[][..], &["--sessions"]] {
        let memos = Held::start().await;
        let mut served = Logged::start(&memos.url, flags).await;
        let tools = Client::over(http_transport(&served.url, ANA_TOKEN, &[])).await;
        let (memo, ()) = tokio::join!(tools.ok("memo_create_memo", new_memo()), async {
            memos.arrived.notified().await;
            terminate(&served.process);
            served.until("stopping").await;
            memos.release.notify_one();
        });
        assert_eq!(memo["name"], "memos/abc");
        assert!(served.process.wait().await.unwrap().success());
    }
}

#[tokio::test]
async fn sigterm_finishes_the_call_in_flight_over_stdio() {
    let memos = Held::start().await;
    let mut command = program(&memos.url, ANA_TOKEN);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut process = command.spawn().unwrap();
    let pipes = (process.stdout.take().unwrap(), process.stdin.take().unwrap());
    let tools = Client::over(pipes).await;
    let (memo, ()) = tokio::join!(tools.ok("memo_create_memo", new_memo()), async {
        memos.arrived.notified().await;
        terminate(&process);
        memos.release.notify_one();
    });
    assert_eq!(memo["name"], "memos/abc");
    assert!(process.wait().await.unwrap().success());
}

struct Updates(Arc<Notify>);

impl ClientHandler for Updates {
    async fn on_resource_updated(
        &self,
        _: ResourceUpdatedNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        self.0.notify_one();
    }
}

#[tokio::test]
#[expect(deprecated, reason = "this is how revisions before 2026-07-28 subscribe")]
async fn an_open_subscription_does_not_hold_up_the_exit() {
    let (memos, updated) = (Memos::start().await, Arc::new(Notify::new()));
    memos.ana.memo("abc", "before").await;
    let mut served = Logged::start(&memos.url, &["--sessions"]).await;
    let transport = http_transport(&served.url, &memos.ana.token, &[]);
    let client = Updates(Arc::clone(&updated)).serve(transport).await.unwrap();
    client.subscribe(SubscribeRequestParams::new("memo://memos/abc")).await.unwrap();
    memos.ana.patch("memos/abc", json!({"content": "after"})).await;
    updated.notified().await;
    terminate(&served.process);
    assert!(served.process.wait().await.unwrap().success());
}

#[tokio::test]
async fn a_closed_stdout_stops_the_process_before_its_next_write() {
    let memos = Memos::start().await;
    let mut command = memos.program();
    let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = process.stdin.take().unwrap();
    let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let line = |id: u8, method: &str, params: Value| {
        format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    };
    input.write_all(line(1, "initialize", hello).as_bytes()).await.unwrap();
    output.next_line().await.unwrap().unwrap();
    drop(output);

    let create = json!({"name": "memo_create_memo", "arguments": new_memo()});
    // The process may have gone already.
    input.write_all(line(2, "tools/call", create).as_bytes()).await.ok();
    assert!(process.wait().await.unwrap().success());
    assert_eq!(memos.ana.get("memos").await["memos"], json!([]));
}
