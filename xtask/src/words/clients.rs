//! Calls either set of tools, and counts what a model would write and read.

use std::{path::Path, process::Command, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    client::{self, Client},
    instance::rest::Rest,
};

/// A call costs its tool's name, its arguments as compact JSON, and the result's text, once.
#[derive(Default)]
pub struct Cost {
    pub calls: usize,
    pub bytes: usize,
}

pub struct Tools {
    pub client: Client,
    cost: Cost,
    /// Keeps the chore's changes out of the developer's own history.
    history: Option<TempDir>,
}

impl Tools {
    pub fn built_in(user: &Rest) -> Result<Self> {
        let client = Client::http(&format!("{}/mcp", user.url), &user.token)?;
        Ok(Self { client, cost: Cost::default(), history: None })
    }

    pub async fn ours(binary: &Path, user: &Rest, profile: &str) -> Result<Self> {
        Self::start(binary, user, profile, TempDir::new()?).await
    }

    /// Another process in place of this one, with the same history and the same copy for search.
    pub async fn restart(self, binary: &Path, user: &Rest) -> Result<Self> {
        Self::start(binary, user, "api", self.history.context("these tools are not ours")?).await
    }

    async fn start(binary: &Path, user: &Rest, profile: &str, history: TempDir) -> Result<Self> {
        let mut command = Command::new(binary);
        command
            .args(["--url", &user.url, "--profile", profile])
            .env("MEMOS_TOKEN", &user.token)
            .env("MEMOS_HISTORY", history.path())
            .env("TZ", "UTC");
        Ok(Self {
            client: Client::stdio(command)?.initialized().await?,
            cost: Cost::default(),
            history: Some(history),
        })
    }

    /// The result's text, parsed if it is JSON.
    pub async fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let result =
            self.client.request("tools/call", &client::call(tool, arguments.clone())).await?;
        let text = result["content"][0]["text"].as_str().context("a result without text")?;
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

    /// Searches until the server has read the whole notebook.
    pub async fn read_notebook(&mut self) -> Result<()> {
        loop {
            let result = self.call("search_memos", json!({"query": "a", "detail": "none"})).await?;
            match result["notice"].as_str().filter(|notice| notice.contains("unread")) {
                Some(notice) => ensure!(notice.contains("again shortly"), "{notice}"),
                None => return Ok(()),
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    pub fn take_cost(&mut self) -> Cost {
        std::mem::take(&mut self.cost)
    }
}
