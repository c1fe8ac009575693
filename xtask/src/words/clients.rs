//! Calls either set of tools, and counts what a model would write and read.

use std::{path::Path, process::Stdio};

use anyhow::{Context, Result, ensure};
use http::{Request, header};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

use crate::instance::rest::{HttpClient, Rest, http_client};

const REVISION: &str = "2025-11-25";

/// A call costs its tool's name, its arguments as compact JSON, and the result's text, once.
#[derive(Default)]
pub struct Cost {
    pub calls: usize,
    pub bytes: usize,
}

pub struct Tools {
    transport: Transport,
    cost: Cost,
}

enum Transport {
    Http { client: Box<HttpClient>, url: String, token: String },
    Stdio { process: Box<Child>, replies: Box<Lines<BufReader<ChildStdout>>> },
}

impl Tools {
    pub fn built_in(user: &Rest) -> Self {
        let (url, token) = (format!("{}/mcp", user.url), user.token.clone());
        Self {
            transport: Transport::Http { client: http_client().into(), url, token },
            cost: Cost::default(),
        }
    }

    pub async fn ours(binary: &Path, user: &Rest, profile: &str) -> Result<Self> {
        let mut command = Command::new(binary);
        command
            .args(["--url", &user.url, "--profile", profile])
            .env("MEMOS_TOKEN", &user.token)
            .env("TZ", "UTC");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        let mut process = Box::new(command.spawn()?);
        let replies = BufReader::new(process.stdout.take().context("no stdout")?).lines().into();
        let mut transport = Transport::Stdio { process, replies };
        let client = json!({"name": "words", "version": "0"});
        let hello = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client});
        transport.request("initialize", hello).await?;
        Ok(Self { transport, cost: Cost::default() })
    }

    /// The result's text, parsed if it is JSON.
    pub async fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let result = self
            .transport
            .request("tools/call", json!({"name": tool, "arguments": arguments}))
            .await?;
        let text = result["content"][0]["text"].as_str().context("a result without text")?;
        ensure!(result["isError"] != true, "{tool}: {text}");
        self.cost.calls += 1;
        self.cost.bytes += tool.len() + arguments.to_string().len() + text.len();
        Ok(serde_json::from_str(text).unwrap_or_else(|_| text.into()))
    }

    /// The memos of every page of `search_memos` or `memo_list_memos`.
    pub async fn memos(&mut self, tool: &str, mut arguments: Value) -> Result<Vec<Value>> {
        let (next, token) = match tool {
            "search_memos" => ("next_page_token", "page_token"),
            _ => ("nextPageToken", "pageToken"),
        };
        let mut memos = Vec::new();
        loop {
            let page = self.call(tool, arguments.clone()).await?;
            memos.extend(page["memos"].as_array().into_iter().flatten().cloned());
            match page[next].as_str() {
                None | Some("") => return Ok(memos),
                Some(value) => arguments[token] = value.into(),
            }
        }
    }

    pub fn take_cost(&mut self) -> Cost {
        std::mem::take(&mut self.cost)
    }
}

impl Transport {
    async fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let message =
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
        let mut reply: Value = match self {
            Self::Http { client, url, token } => {
                let request = Request::post(url.as_str())
                    .header(header::AUTHORIZATION, format!("Bearer {token}"))
                    .header(header::CONTENT_TYPE, "application/json")
                    .header(header::ACCEPT, "application/json, text/event-stream")
                    .header("mcp-protocol-version", REVISION)
                    .body(message.into())?;
                serde_json::from_slice(&client.request(request).await?.collect().await?.to_bytes())?
            }
            Self::Stdio { process, replies } => {
                process
                    .stdin
                    .as_mut()
                    .context("no stdin")?
                    .write_all(format!("{message}\n").as_bytes())
                    .await?;
                loop {
                    let line: Value = serde_json::from_str(
                        &replies.next_line().await?.context("memos-mcp ended")?,
                    )?;
                    if line["method"].is_null() {
                        break line;
                    }
                }
            }
        };
        ensure!(reply["error"].is_null(), "{method}: {}", reply["error"]);
        Ok(reply["result"].take())
    }
}
