//! A client on raw pipes, which sees every notification as it was sent.

use std::{process::Stdio, time::Duration};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

use crate::support::{Memos, Rest, program};

/// Only so that a failing test ends.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Listener {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    pub notifications: Vec<Value>,
}

impl Listener {
    /// With no handshake, as from 2026-07-28 on.
    pub fn spawn(memos: &Memos, user: &Rest) -> Self {
        Self::of(&mut program(&memos.url, &user.token))
    }

    fn of(command: &mut Command) -> Self {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { process, lines, notifications: Vec::new() }
    }

    pub async fn start(memos: &Memos, user: &Rest) -> Self {
        Self::start_with(memos, user, &[]).await
    }

    pub async fn start_with(memos: &Memos, user: &Rest, flags: &[&str]) -> Self {
        let mut listener = Self::of(program(&memos.url, &user.token).args(flags));
        let client = json!({"name": "test", "version": "0"});
        listener
            .request(
                "initialize",
                json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
            )
            .await;
        listener.send(json!({"method": "notifications/initialized"})).await;
        listener
    }

    pub async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.process
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("{message}\n").as_bytes())
            .await
            .unwrap();
    }

    /// The whole reply, with `result` or `error`.
    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        let id = fastrand::u32(..);
        self.send(json!({"id": id, "method": method, "params": params})).await;
        self.until(|message| message["id"] == id).await
    }

    pub async fn until(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = tokio::time::timeout(PATIENCE, self.lines.next_line()).await;
            let line =
                line.unwrap_or_else(|_| panic!("nothing more came after {:?}", self.notifications));
            let message: Value = serde_json::from_str(&line.unwrap().unwrap()).unwrap();
            if is_it(&message) {
                return message;
            }
            self.notifications.push(message);
        }
    }
}
