//! Calls either set of tools, and counts what a model would write and read.

use std::{path::Path, process::Command};

use anyhow::{Context, Result};
use serde_json::Value;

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
}

impl Tools {
    pub fn built_in(user: &Rest) -> Result<Self> {
        let client = Client::http(&format!("{}/mcp", user.url), &user.token)?;
        Ok(Self { client, cost: Cost::default() })
    }

    pub async fn ours(binary: &Path, user: &Rest, profile: &str) -> Result<Self> {
        let mut command = Command::new(binary);
        command
            .args(["--url", &user.url, "--profile", profile])
            .env("MEMOS_TOKEN", &user.token)
            .env("TZ", "UTC");
        Ok(Self { client: Client::stdio(command)?.initialized().await?, cost: Cost::default() })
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

    pub fn take_cost(&mut self) -> Cost {
        std::mem::take(&mut self.cost)
    }
}
