//! Beside the endpoint built into a real Memos, where Memos' own work counts on both sides.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Args,
    race::{self, Contestant, Door},
    table::{Rounds, Table},
};
use crate::{
    client::Client,
    instance::real::{self, RealMemos},
    served::Served,
    words::notebook::Notebook,
};

const MEMOS: usize = 2000;
const TURN: Duration = Duration::from_millis(250);
const MAX_INPUT_SCHEMA_BYTES: usize = 4000;

/// One Memos, with its own endpoint and with ours in front of it.
struct Sides {
    memos: RealMemos,
    served: Served,
    ours: Client,
    theirs: Client,
    rounds: usize,
}

impl Sides {
    async fn start(args: &Args, memos: &Path, version: &str, profile: &str) -> Result<Self> {
        let memos = RealMemos::start(memos).await;
        ensure!(memos.version == version, "this is Memos {}, not {version}", memos.version);
        let flags = ["--url", &memos.url, "--profile", profile, "--max-result-bytes", "0"];
        let served = Served::start(&args.program("memos-mcp")?, &flags)?;
        let ours = Client::http(&served.url, &memos.ana.token)?.initialized().await?;
        let theirs = Client::http(&format!("{}/mcp", memos.url), &memos.ana.token)?;
        let theirs = theirs.initialized().await?;
        // Memos' own time varies much from one turn to the next.
        Ok(Self { memos, served, ours, theirs, rounds: args.rounds() * 3 })
    }

    fn contestant<'a>(&self, door: Door<'a>, is_ours: bool) -> Contestant<'a> {
        let pids = [self.memos.pid()].into_iter().chain(is_ours.then(|| self.served.pid()));
        Contestant { door, pids: pids.collect(), at_once: 1 }
    }

    /// One call through both endpoints, and the request to Memos that it stands for.
    async fn compare(
        &self,
        table: &mut Table,
        label: &str,
        (tool, arguments): (&str, Value),
        (method, path, body): (&'static str, String, Value),
        check: impl Fn(&Value) -> bool,
    ) -> Result<()> {
        let contestants = [
            self.contestant(Door::call(&self.ours, tool, arguments.clone()), true),
            self.contestant(Door::call(&self.theirs, tool, arguments), false),
            self.contestant(Door::Rest(&self.memos.ana, method, path, body), false),
        ];
        let [ours, theirs, rest] = race::race(contestants, (self.rounds, TURN), check).await?;
        let (measure, version) = (format!("{label}, CPU ms with Memos'"), &self.memos.version);
        table.beside(&measure, &ours, (&format!("built into {version}"), &theirs));
        table.beside(&measure, &ours, (&format!("bare REST to {version}"), &rest));
        Ok(())
    }
}

pub async fn measure(args: &Args, table: &mut Table) -> Result<()> {
    let notebook = Notebook::invent(MEMOS);
    let note = &notebook.notes[MEMOS / 4];
    let name = format!("memos/{}", note.id);
    let is_the_note = |memo: &Value| memo["content"] == note.content;
    let read = |path: String| ("GET", path, Value::Null);

    let sides = Sides::start(args, &real::binary(), "0.30.0", "api").await?;
    notebook.save(&sides.memos.ana).await;
    let get = ("memo_get_memo", json!({"memo": note.id}));
    sides.compare(table, "Get a memo", get, read(name.clone()), is_the_note).await?;
    for size in [50, 1000] {
        let list = ("memo_list_memos", json!({"pageSize": size}));
        let newest = |page: &Value| {
            // The notebook has at most one note an hour, so its order is Memos' order.
            race::lists(page, notebook.notes.iter().rev().take(size).map(|note| &note.content))
        };
        let row = &format!("List {size}");
        sides.compare(table, row, list, read(format!("memos?pageSize={size}")), newest).await?;
    }
    // Last, since it adds memos.
    let body = json!({"content": note.content, "visibility": "PRIVATE", "state": "NORMAL"});
    let create = ("memo_create_memo", json!({"body": body}));
    let post = ("POST", "memos".to_owned(), body);
    sides.compare(table, "Create a memo", create, post, is_the_note).await?;
    definitions(&sides, table).await?;

    let Some(old_memos) = &args.old_memos else {
        eprintln!("Skipping Memos 0.29.1: give --old-memos.");
        return Ok(());
    };
    let sides = Sides::start(args, old_memos, "0.29.1", "notes").await?;
    notebook.save(&sides.memos.ana).await;
    let get = ("get_memo", json!({"name": name}));
    sides.compare(table, "Get a memo", get, read(name), is_the_note).await
}

async fn definitions(sides: &Sides, table: &mut Table) -> Result<()> {
    let peer = "built into 0.30.0";
    let list = |client, pid| Contestant {
        door: Door::Mcp(client, "tools/list", json!({})),
        pids: vec![pid],
        at_once: 1,
    };
    let contestants =
        [list(&sides.ours, sides.served.pid()), list(&sides.theirs, sides.memos.pid())];
    let has_tools = |listing: &Value| tools(listing).any(|tool| tool["name"] == "memo_get_memo");
    let [ours, theirs] = race::race(contestants, (sides.rounds, TURN / 4), has_tools).await?;
    table.beside("`tools/list`, CPU µs", &ours.times(1e3), (peer, &theirs.times(1e3)));

    let ours = sides.ours.request("tools/list", &json!({})).await?;
    let theirs = sides.theirs.request("tools/list", &json!({})).await?;
    let schema_bytes = |tool: &Value| tool["inputSchema"].to_string().len();
    let read_bytes = |listing: &Value| {
        let text = |tool: &Value, key: &str| tool[key].as_str().map_or(0, str::len);
        let each = |tool| text(tool, "name") + text(tool, "description") + schema_bytes(tool);
        Rounds::exact(tools(listing).map(each).sum())
    };
    let measure =
        format!("Names, descriptions and input schemas of {} tools, bytes", tools(&ours).count());
    let peer = format!("{peer}, {} tools", tools(&theirs).count());
    table.beside(&measure, &read_bytes(&ours), (&peer, &read_bytes(&theirs)));
    let largest = Rounds::exact(tools(&ours).map(schema_bytes).max().context("no tools")?);
    let limit = ("the limit in Codex", &Rounds::exact(MAX_INPUT_SCHEMA_BYTES));
    table.beside("Largest input schema, bytes", &largest, limit);
    Ok(())
}

fn tools(listing: &Value) -> impl Iterator<Item = &Value> {
    listing["tools"].as_array().into_iter().flatten()
}
