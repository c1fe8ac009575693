//! Measures `find_tools` on real documents: recall beside BM25, and bytes and CPU beside FastMCP.

mod baseline;
mod tasks;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use memos_mcp_codegen::{Checked, document::Document};
use serde_json::{Value, json};

use self::{baseline::Baseline, tasks::Task};
use crate::{
    bench::{documents, meter, peers},
    client::Client,
    generated, python,
};

/// Recall counts this many hits.
const HITS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// Each is called gitea, authentik or komga, or has a tasks.json beside it in RestGPT's form.
    #[arg(required = true)]
    documents: Vec<PathBuf>,
    /// Leave FastMCP out.
    #[arg(long)]
    no_peer: bool,
}

/// A server that searches among a document's tools.
struct Searcher {
    client: Client,
    tool: &'static str,
    /// The route of each tool, by its name.
    routes: HashMap<String, String>,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<()> {
    println!(
        "| Document | Tools | Tasks | Search | Recall in {HITS} hits | List (bytes) | Hits (bytes) \
         | Start and first search (CPU ms) | A search (CPU ms) |\n|---|--:|--:|---|{}",
        "--:|".repeat(5)
    );
    for path in &args.documents {
        let path = std::path::absolute(path)?;
        let (name, tasks) = tasks::of(&path)?;
        let document = Document::load(&path)?;
        let checked = Checked::all(&document);
        let row = format!("| {name} | {} | {}", checked.tools(), tasks.len());

        let mut command = Command::new(generated::build(&format!("large-{name}"), &path, None)?);
        command.env_clear().args(["--url", "http://127.0.0.1:9", "--tool-search", "on"]);
        let routes = checked.listings().iter().map(|it| (it.tool.clone(), it.route.clone()));
        let client = Client::stdio(command)?.initialized().await?;
        let ours = Searcher { client, tool: "find_tools", routes: routes.collect() };
        println!("{row} | `find_tools` | {} |", ours.measure(&tasks).await?);

        let bm25 = Baseline::new(document.root());
        let found: f64 = tasks.iter().map(|task| task.recall(&bm25.best(&task.query, HITS))).sum();
        println!("| | | | BM25 | {:.2} | | | | |", found / tasks.len() as f64);
        if !args.no_peer {
            let theirs = fastmcp(&path, &document).await?;
            println!("| | | | FastMCP | {} |", theirs.measure(&tasks).await?);
        }
    }
    Ok(())
}

async fn fastmcp(path: &Path, document: &Document) -> Result<Searcher> {
    let folder = tempfile::tempdir()?;
    let (spec, routes) = (folder.path().join("api.json"), folder.path().join("routes.json"));
    let original = documents::read(path)?;
    // FastMCP does not read Swagger 2.0.
    let readable = if original.get("swagger").is_some() { document.root() } else { &original };
    fs::write(&spec, readable.to_string())?;
    let mut command = peers::fastmcp(&python::install("bench")?);
    command.arg(&spec).arg(&routes);
    let client = Client::stdio(command)?.initialized().await?;
    Ok(Searcher {
        client,
        tool: "search_tools",
        routes: serde_json::from_slice(&fs::read(routes)?)?,
    })
}

impl Searcher {
    /// The cells of its row. No search calls the API.
    async fn measure(&self, tasks: &[Task]) -> Result<String> {
        let list = Value::from(self.client.tools().await?).to_string().len();
        self.search("list everything").await?;
        let started = meter::cpu_ms(self.client.pid()?)?;
        let (mut recall, mut bytes) = (0.0, 0);
        for task in tasks {
            let (routes, size) = self.search(&task.query).await?;
            recall += task.recall(&routes);
            bytes += size;
        }
        let count = tasks.len() as f64;
        let each = (meter::cpu_ms(self.client.pid()?)? - started) / count;
        Ok(format!(
            "{:.2} | {list} | {} | {started:.0} | {each:.1}",
            recall / count,
            bytes / tasks.len()
        ))
    }

    /// The routes of the first hits, and the bytes of the text that a model reads.
    async fn search(&self, query: &str) -> Result<(Vec<&str>, usize)> {
        let result = self.client.call(self.tool, json!({ "query": query })).await?;
        let text = result["content"][0]["text"].as_str().unwrap_or("[]");
        let found: Value = serde_json::from_str(text)?;
        let hits = found.get("tools").unwrap_or(&found).as_array().context("no list of hits")?;
        let route = |hit: &Value| self.routes.get(hit["name"].as_str()?).map(String::as_str);
        let routes: Vec<_> = hits.iter().take(HITS).filter_map(route).collect();
        ensure!(routes.len() == hits.len().min(HITS), "a hit has no route: {text}");
        Ok((routes, text.len()))
    }
}
