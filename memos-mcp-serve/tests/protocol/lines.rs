//! Stdio, line by line.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex};

use crate::{
    assert_has,
    fixture::{Fixture, token},
    web::{call, initialize},
};

struct Pipes {
    input: DuplexStream,
    output: Lines<BufReader<DuplexStream>>,
}

impl Pipes {
    async fn open(fixture: &Fixture, operator: &str) -> Self {
        let ((input, reader), (writer, output)) = (duplex(1 << 20), duplex(1 << 20));
        tokio::spawn(fixture.server().serve_lines(token(operator), reader, writer));
        let mut pipes = Self { input, output: BufReader::new(output).lines() };
        let greeting = pipes.ask(format!("\u{feff}{}\r", initialize("2025-11-25"))).await;
        assert_eq!(greeting["result"]["serverInfo"]["name"], "fixture");
        pipes
    }

    async fn send(&mut self, line: impl ToString) {
        self.input.write_all((line.to_string() + "\n").as_bytes()).await.unwrap();
    }

    async fn next(&mut self) -> Option<Value> {
        Some(serde_json::from_str(&self.output.next_line().await.unwrap()?).unwrap())
    }

    async fn ask(&mut self, line: impl ToString) -> Value {
        self.send(line).await;
        self.next().await.unwrap()
    }
}

#[tokio::test]
async fn lines_around_the_length_at_which_the_buffer_is_enlarged_stay_apart() {
    let mut pipes = Pipes::open(&Fixture::new(), "ana").await;
    for length in (1 << 20) - 2..(1 << 20) + 2 {
        let request = call("echo", &length.to_string()).to_string();
        let reply = pipes.ask(" ".repeat(length - request.len()) + &request).await;
        assert_eq!(reply["result"]["structuredContent"]["text"], length.to_string());
    }
}

#[tokio::test]
async fn a_bad_line_gets_an_error_and_the_next_works() {
    let mut pipes = Pipes::open(&Fixture::new(), "ana").await;
    let nested = |inner: String| call("echo", "@").to_string().replace("\"@\"", &inner);
    let huge = format!(r#"{{"id":3,"text":"\"}}{}\\"}}"#, "x".repeat(49 << 20));
    for (line, code, id) in [
        ("not json".to_owned(), -32700, Value::Null),
        (r#"{"jsonrpc":"2.0","id":5}"#.to_owned(), -32600, json!(5)),
        (nested("[".repeat(100_000) + &"]".repeat(100_000)), -32700, json!(1)),
        (nested(format!("[{}0]", "0,".repeat(300_000))), -32600, json!(1)),
        (" ".repeat(49 << 20), -32600, Value::Null),
        (format!(r#"{{"id":"a\"","method":"tools/call","params":{huge}}}"#), -32600, json!("a\"")),
        (format!(r#"{{"method":"tools/call","params":{huge},"id":8}}"#), -32600, json!(8)),
    ] {
        let reply = pipes.ask(line).await;
        assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(code), &id), "{reply}");
        pipes.send("").await;
        pipes.send(r#"{"method":"notifications/cancelled","params":5}"#).await;
        assert_eq!(
            pipes.ask(call("echo", "\n")).await["result"]["structuredContent"]["text"],
            "\n"
        );
    }
}

#[tokio::test]
async fn a_call_in_flight_is_answered_after_the_input_ends() {
    let fixture = Fixture::new();
    let mut pipes = Pipes::open(&fixture, "ana").await;
    // A last line needs no line break.
    pipes.input.write_all(call("wait", "late").to_string().as_bytes()).await.unwrap();
    pipes.input.shutdown().await.unwrap();
    fixture.waiting.notified().await;
    fixture.release.add_permits(1);
    assert_eq!(pipes.next().await.unwrap()["result"]["structuredContent"]["text"], "late");
    assert_eq!(pipes.next().await, None);
}

#[tokio::test]
async fn cancelling_reaches_the_tool() {
    let fixture = Fixture::new();
    let mut pipes = Pipes::open(&fixture, "ana").await;
    pipes.send(call("wait", "")).await;
    fixture.waiting.notified().await;
    assert_has(pipes.ask(call("echo", "")).await, "The id 1 is already in use");
    let params = json!({"requestId": 1});
    pipes
        .send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}))
        .await;
    fixture.cancelled.notified().await;
    pipes.input.shutdown().await.unwrap();
    assert_eq!(pipes.next().await, None);
}

#[tokio::test]
async fn the_operators_credentials_are_checked_and_used() {
    let seen = Pipes::open(&Fixture::new(), "ana").await.ask(call("whoami", "")).await;
    let expected = json!({"id": 7, "authorization": "Bearer ana", "badge": null, "local": true});
    assert_eq!(seen["result"]["structuredContent"], expected);
    let refused = Pipes::open(&Fixture::new(), "eve").await.ask(call("whoami", "")).await;
    assert_eq!(refused["result"]["content"][0]["text"], "401 Unauthorized: wrong token");
}

#[tokio::test]
async fn a_broken_output_cancels_the_calls_in_flight_and_ends_the_service() {
    let fixture = Fixture::new();
    let ((mut input, reader), (writer, output)) = (duplex(1 << 20), duplex(1 << 20));
    let service = tokio::spawn(fixture.server().serve_lines(token("ana"), reader, writer));
    let lines = format!("{}\n{}\n", initialize("2025-11-25"), call("wait", ""));
    input.write_all(lines.as_bytes()).await.unwrap();
    fixture.waiting.notified().await;
    drop(output);
    input.write_all(b"{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"}\n").await.unwrap();
    fixture.cancelled.notified().await;
    service.await.unwrap().unwrap();
}
