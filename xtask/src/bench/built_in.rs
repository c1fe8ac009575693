//! Beside the endpoint built into a real Memos, where Memos' own work counts on both sides.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Args,
    race::{self, Contestant, Door},
    table::{Rounds, beside},
};
use crate::{
    client::Client,
    instance::real::{self, RealMemos},
    served::Served,
    words::notebook::Notebook,
};

const MEMOS: usize = 2000;
const TURN_MS: f64 = 250.0;
const MAX_INPUT_SCHEMA_BYTES: usize = 4000;

/// One Memos, with its own endpoint and with ours in front of it.
struct Sides {
    memos: RealMemos,
    ours: Client,
    theirs: Client,
    rounds: usize,
}

pub async fn measure(args: &Args) -> Result<()> {
    let notebook = Notebook::invent(MEMOS);
    let note = &notebook.notes[MEMOS / 4];
    let name = format!("memos/{}", note.id);
    let is_the_note = |memo: &Value| memo["content"] == note.content;

    let sides = Sides::start(args, &real::binary(), "0.30.0", "api").await?;
    notebook.save(&sides.memos.ana).await;
    sides
        .compare("Get a memo", "memo_get_memo", json!({"memo": note.id}), &name, is_the_note)
        .await?;
    for size in [50, 1000] {
        // The notebook has at most one note an hour, so its order is Memos' order.
        let newest = |page: &Value| race::lists(page, notebook.notes.iter().rev().take(size));
        let (row, path) = (format!("List {size}"), format!("memos?pageSize={size}"));
        sides.compare(&row, "memo_list_memos", json!({"pageSize": size}), &path, newest).await?;
    }
    // Last, since it adds memos.
    let new =
        json!({"body": {"content": note.content, "visibility": "PRIVATE", "state": "NORMAL"}});
    sides.compare("Create a memo", "memo_create_memo", new, "memos", is_the_note).await?;
    sides.definitions().await?;

    let Some(old_memos) = &args.old_memos else {
        eprintln!("Skipping Memos 0.29.1: give --old-memos.");
        return Ok(());
    };
    let sides = Sides::start(args, old_memos, "0.29.1", "notes").await?;
    notebook.save(&sides.memos.ana).await;
    sides.compare("Get a memo", "get_memo", json!({"name": name}), &name, is_the_note).await
}

impl Sides {
    async fn start(args: &Args, memos: &Path, version: &str, profile: &str) -> Result<Self> {
        let memos = RealMemos::start(memos).await;
        ensure!(memos.version == version, "this is Memos {}, not {version}", memos.version);
        let flags = ["--url", &memos.url, "--profile", profile, "--max-result-bytes", "0"];
        let (served, token) =
            (Served::start(&args.program("memos-mcp")?, &flags)?, &memos.ana.token);
        let ours = Client::of_served(served, token)?.initialized().await?;
        let theirs = Client::http(&format!("{}/mcp", memos.url), token)?.initialized().await?;
        // Memos' own time varies much from one turn to the next.
        Ok(Self { memos, ours, theirs, rounds: args.rounds * 3 })
    }

    /// One call through both endpoints, and the request to `path` that it stands for.
    async fn compare(
        &self,
        label: &str,
        tool: &str,
        arguments: Value,
        path: &str,
        check: impl Fn(&Value) -> bool,
    ) -> Result<()> {
        let (body, memos) = (arguments["body"].clone(), self.memos.pid());
        let method = if body.is_null() { "GET" } else { "POST" };
        let contestants = [
            (Door::call(&self.ours, tool, arguments.clone()), vec![memos, self.ours.pid()?]),
            (Door::call(&self.theirs, tool, arguments), vec![memos]),
            (Door::Rest(&self.memos.ana, method, path.to_owned(), body), vec![memos]),
        ];
        let contestants = contestants.map(|(door, pids)| Contestant { door, pids, at_once: 1 });
        let [ours, theirs, rest] = race::race(contestants, self.rounds, TURN_MS, check).await?;
        let (measure, version) = (format!("{label}, CPU ms with Memos'"), &self.memos.version);
        beside(&measure, &ours, &format!("built into {version}"), &theirs);
        beside(&measure, &ours, &format!("bare REST to {version}"), &rest);
        Ok(())
    }

    async fn definitions(&self) -> Result<()> {
        let peer = "built into 0.30.0";
        let door = |client| Door::Mcp(client, "tools/list", json!({}));
        let contestants = [(&self.ours, self.ours.pid()?), (&self.theirs, self.memos.pid())]
            .map(|(client, pid)| Contestant { door: door(client), pids: vec![pid], at_once: 1 });
        let check = |listing: &Value| listing.to_string().contains(r#""name":"memo_get_memo""#);
        let [ours, theirs] = race::race(contestants, self.rounds, TURN_MS / 4.0, check).await?;
        beside("`tools/list`, CPU µs", &ours.times(1e3), peer, &theirs.times(1e3));

        let (ours, theirs) = (self.ours.tools().await?, self.theirs.tools().await?);
        let schema_bytes = |tool: &Value| tool["inputSchema"].to_string().len();
        let text = |tool: &Value, key: &str| tool[key].as_str().map_or(0, str::len);
        let bytes = |tool| text(tool, "name") + text(tool, "description") + schema_bytes(tool);
        let [our_bytes, their_bytes] =
            [&ours, &theirs].map(|tools| Rounds::exact(tools.iter().map(bytes).sum()));
        let measure =
            format!("Names, descriptions and input schemas of {} tools, bytes", ours.len());
        beside(&measure, &our_bytes, &format!("{peer}, {} tools", theirs.len()), &their_bytes);
        let largest = Rounds::exact(ours.iter().map(schema_bytes).max().context("no tools")?);
        let limit = Rounds::exact(MAX_INPUT_SCHEMA_BYTES);
        beside("Largest input schema, bytes", &largest, "the limit in Codex", &limit);
        Ok(())
    }
}
