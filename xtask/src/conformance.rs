//! Runs the official MCP conformance suite, which needs Node.js 22 or later.
//!
//! The whole suite runs on fixtures that are served through the public API. The scenarios that
//! need no fixture then run on `memos-mcp` itself.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{
    scratch::{self, Scratch},
    served::Served,
    workspace,
};

pub const SUITE: &str = "@modelcontextprotocol/conformance@0.2.0-alpha.12";

/// A revision, the flags under which all of it is offered, and its scenarios without fixtures.
const REVISIONS: [(&str, &[&str], &[&str]); 2] = [
    (
        "2025-11-25",
        &["--sessions"],
        &["server-initialize", "server-session-lifecycle", "logging-set-level", "ping"],
    ),
    (
        "2026-07-28",
        &[],
        &["server-stateless", "caching", "http-header-validation", "sep-2164-resource-not-found"],
    ),
];
const IN_BOTH: [&str; 6] = [
    "completion-complete",
    "dns-rebinding-protection",
    "prompts-list",
    "resources-list",
    "server-sse-multiple-streams",
    "tools-list",
];

pub fn require_node(sh: &Shell) -> Result<()> {
    let is_recent = "typeof require('fs').globSync";
    ensure!(cmd!(sh, "node --print {is_recent}").read()? == "function", "this needs Node.js 22");
    Ok(())
}

#[tokio::main]
pub async fn run(choice: scratch::Choice) -> Result<()> {
    let sh = workspace::shell()?;
    require_node(&sh)?;
    let product = workspace::binary("memos-mcp", false)?;
    cmd!(sh, "cargo build --workspace --example conformance").run()?;
    let fixtures = product.with_file_name("examples").join("conformance");
    let memos = Scratch::start(&choice).await?;

    let suite = |served: &Served, revision: &str, expected: &str| {
        let (url, expected) = (&served.url, format!("xtask/src/conformance/{expected}.yaml"));
        cmd!(sh, "npx --yes {SUITE} server --url {url} --spec-version {revision}")
            .args(["--expected-failures", &expected])
    };
    for (revision, flags, scenarios) in REVISIONS {
        let served = Served::start(&fixtures, flags)?;
        suite(&served, revision, "fixtures").args(["--suite", "all"]).run()?;

        let served = Served::start(&product, &[flags, &["--url", &memos.ana.url]].concat())?;
        for scenario in scenarios.iter().chain(&IN_BOTH) {
            suite(&served, revision, "product").args(["--scenario", scenario]).run()?;
        }
    }
    Ok(())
}
