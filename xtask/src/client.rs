//! A bare MCP client over HTTP or stdio, which can leave a reply unparsed.

use std::{
    process::{Command, Stdio},
    sync::atomic::{AtomicU64, Ordering},
};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http::{HeaderMap, Request, header};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::Mutex,
};

use crate::{
    instance::{
        process::Process,
        rest::{HttpClient, http_client},
    },
    served::Served,
};

const REVISION: &str = "2025-11-25";
/// How rmcp begins a message that is not a reply.
const NOTIFICATION: &[u8] = br#"{"jsonrpc":"2.0","method":"#;
const SESSION: &str = "mcp-session-id";

pub struct Client {
    transport: Transport,
    next_id: AtomicU64,
    /// The server, if it is to stop with this client.
    process: Option<Process>,
}

enum Transport {
    Http { client: Box<HttpClient>, url: String, headers: HeaderMap },
    Stdio(Box<Mutex<(ChildStdin, BufReader<ChildStdout>)>>),
}

impl Client {
    /// A client that has sent nothing yet, which a stateless server accepts as it is.
    pub fn http(url: &str, token: &str) -> Result<Self> {
        let mut headers = HeaderMap::new();
        headers.insert(header::AUTHORIZATION, format!("Bearer {token}").parse()?);
        headers.insert(header::CONTENT_TYPE, "application/json".parse()?);
        headers.insert(header::ACCEPT, "application/json, text/event-stream".parse()?);
        headers.insert("mcp-protocol-version", REVISION.parse()?);
        let transport = Transport::Http { client: http_client().into(), url: url.into(), headers };
        Ok(Self { transport, next_id: AtomicU64::new(1), process: None })
    }

    /// The same for a server that is stopped when the client is dropped.
    pub fn of_served(Served { url, process }: Served, token: &str) -> Result<Self> {
        Ok(Self { process: Some(process), ..Self::http(&url, token)? })
    }

    /// Starts a program, which is stopped when the client is dropped.
    pub fn stdio(mut command: Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = Process(command.spawn()?);
        let input = ChildStdin::from_std(process.0.stdin.take().context("no stdin")?)?;
        let output = ChildStdout::from_std(process.0.stdout.take().context("no stdout")?)?;
        let pipes = Mutex::new((input, BufReader::with_capacity(1 << 16, output)));
        let transport = Transport::Stdio(Box::new(pipes));
        Ok(Self { transport, next_id: AtomicU64::new(1), process: Some(process) })
    }

    /// Shakes hands, and keeps the session if the server opens one.
    pub async fn initialized(mut self) -> Result<Self> {
        let client = json!({"name": "xtask", "version": "0"});
        let hello = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client});
        let (head, reply) = self.send(self.message("initialize", &hello), true).await?;
        result_of(&reply)?;
        if let Transport::Http { headers, .. } = &mut self.transport
            && let Some(session) = head.get(SESSION)
        {
            headers.insert(SESSION, session.clone());
        }
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        self.send(ready.to_string(), false).await?;
        Ok(self)
    }

    pub fn pid(&self) -> Result<u32> {
        Ok(self.process.as_ref().context("the server is not this client's own")?.0.id())
    }

    /// The definitions of the tools.
    pub async fn tools(&self) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.request("tools/list", &json!({})).await?["tools"].take())?)
    }

    /// A tool's whole result, which must be a success.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        self.request("tools/call", &call(tool, arguments)).await.context(tool.to_owned())
    }

    /// The reply as it came.
    pub async fn raw(&self, method: &str, params: &Value) -> Result<Bytes> {
        Ok(self.send(self.message(method, params), true).await?.1)
    }

    /// The result, which must be a success.
    pub async fn request(&self, method: &str, params: &Value) -> Result<Value> {
        result_of(&self.raw(method, params).await?)
    }

    fn message(&self, method: &str, params: &Value) -> String {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#)
    }

    async fn send(&self, message: String, has_reply: bool) -> Result<(HeaderMap, Bytes)> {
        match &self.transport {
            Transport::Http { client, url, headers } => {
                let mut request = Request::post(url).body(message.into())?;
                request.headers_mut().clone_from(headers);
                let (head, body) = client.request(request).await?.into_parts();
                let body = body.collect().await?.to_bytes();
                ensure!(head.status.is_success(), "{url}: {} {body:?}", head.status);
                Ok((head.headers, body))
            }
            Transport::Stdio(pipes) => {
                let (input, output) = &mut *pipes.lock().await;
                input.write_all((message + "\n").as_bytes()).await?;
                let mut line = Vec::new();
                while has_reply && (line.is_empty() || line.starts_with(NOTIFICATION)) {
                    line.clear();
                    ensure!(output.read_until(b'\n', &mut line).await? > 0, "the program ended");
                }
                Ok((HeaderMap::new(), line.into()))
            }
        }
    }
}

/// The parameters of a `tools/call`.
pub fn call(tool: &str, arguments: Value) -> Value {
    Value::from_iter([("name", tool.into()), ("arguments", arguments)])
}

/// The successful result in a reply, which is JSON or an event stream.
pub fn result_of(reply: &[u8]) -> Result<Value> {
    let text = std::str::from_utf8(reply)?;
    let event = text.lines().rev().find_map(|line| line.strip_prefix("data:"));
    let mut message: Value = serde_json::from_str(event.unwrap_or(text))?;
    let result = message["result"].take();
    ensure!(result.is_object(), "no result: {message}");
    let text = result["content"][0]["text"].as_str().unwrap_or_default();
    ensure!(result["isError"] != true, "a tool error: {text}");
    Ok(result)
}

/// The arguments for the tool `approve`, if this is the error of a held write.
pub fn held(error: &anyhow::Error) -> Option<Value> {
    let text = error.root_cause().to_string();
    let arguments: Value = serde_json::from_str(text.lines().last()?).ok()?;
    arguments["question"].is_string().then_some(arguments)
}
