//! Every tool and resource through every door, with the requests that it makes.
//!
//! The API is the notes server playing Memos 0.31, since no release that runs here has Spaces.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Args, free_address, memos_mcp, meter,
    table::{Rounds, Table, number},
    tour,
};
use crate::{
    client::{self, Client},
    instance::rest::Rest,
    served::Served,
};

const SCALES: [usize; 2] = [1, 10];
const DOORS: [Door; 4] = [Door::Stdio, Door::Http, Door::InProcess, Door::Shell];
/// Lets a server finish what it does after it has replied.
const SETTLING: Duration = Duration::from_micros(300);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Door {
    Stdio,
    Http,
    InProcess,
    Shell,
}

/// What one tool cost, by scale.
#[derive(Default)]
struct Costs {
    requests: BTreeMap<usize, Rounds>,
    cpu_us: BTreeMap<(Door, usize), Rounds>,
}

/// One profile of the tools on one notebook, which a tour calls through one door at a time.
pub struct Visit<'a> {
    pub ana: Rest,
    pub ben: Rest,
    pub scale: usize,
    door: Door,
    stdio: Client,
    http: (Client, Served),
    in_process: Client,
    shell: Box<dyn Fn() -> Command + 'a>,
    costs: &'a mut BTreeMap<String, Costs>,
}

pub async fn measure(args: &Args, table: &mut Table) -> Result<()> {
    let programs = [args.program("memos-mcp")?, args.program("in-process")?];
    let (mut costs, rounds) = (BTreeMap::new(), args.rounds().min(5));
    for (profile, scale) in
        ["api", "notes"].into_iter().flat_map(|it| SCALES.map(|scale| (it, scale)))
    {
        let mut visit =
            Visit::start(&programs[0], &programs[1], profile, scale, &mut costs).await?;
        let scene = tour::Scene::set_up(&visit).await;
        for (turn, at) in meter::turns(rounds, DOORS.len()).enumerate() {
            visit.door = DOORS[at];
            scene.tour(&mut visit, profile, turn).await?;
        }
        // Last, since a server that has listed resources follows every later change.
        for at in meter::turns(rounds, DOORS.len()) {
            visit.door = DOORS[at];
            tour::resources(&mut visit).await?;
        }
        let listing = visit.stdio.request("tools/list", &json!({})).await?;
        let offered = listing["tools"].as_array().into_iter().flatten();
        let mut missed: BTreeSet<_> = offered.filter_map(|tool| tool["name"].as_str()).collect();
        missed.retain(|tool| !visit.costs.contains_key(*tool));
        ensure!(missed.is_empty(), "the tour leaves out {missed:?}");
    }

    let rows = costs.into_iter().map(|(name, Costs { requests, cpu_us })| {
        let pair = |rounds: [Option<&Rounds>; 2]| {
            let medians =
                rounds.into_iter().flatten().map(|rounds| number(rounds.median().round()));
            medians.collect::<Vec<_>>().join(" / ")
        };
        let mut cells = vec![format!("`{name}`"), pair(SCALES.map(|scale| requests.get(&scale)))];
        cells.extend(DOORS.map(|door| pair(SCALES.map(|scale| cpu_us.get(&(door, scale))))));
        cells
    });
    let columns = ["CPU µs, usual / tenfold", "Requests", "stdio", "HTTP", "In process", "`call`"];
    table.other(&columns, rows);
    Ok(())
}

impl<'a> Visit<'a> {
    async fn start(
        program: &'a Path,
        in_process: &Path,
        profile: &'a str,
        scale: usize,
        costs: &'a mut BTreeMap<String, Costs>,
    ) -> Result<Self> {
        let address = free_address()?.to_string();
        let mut command = Command::new(in_process);
        command.args([&address, profile]);
        let in_process = Client::stdio(command)?.initialized().await?;
        let url = format!("http://{address}");
        let [ana, ben] = ["ana", "ben"]
            .map(|user| Rest::new(&url, "/api/v1").with_token(&format!("memos_pat_{user}")));

        let flags = ["--profile", profile, "--toolsets", "all"];
        let served = Served::start(program, &[&flags[..], &["--url", &url]].concat())?;
        let http = (Client::http(&served.url, &ana.token)?, served);
        let token = ana.token.clone();
        let shell = Box::new(move || {
            let mut command = memos_mcp(program, &url, &token);
            // As over HTTP and in process, so that the columns compare.
            command.args(flags).env("MEMOS_HISTORY", "off");
            command
        });
        let stdio = Client::stdio(shell())?.initialized().await?;
        Ok(Self { ana, ben, scale, door: Door::Stdio, stdio, http, in_process, shell, costs })
    }

    /// Times a call, whose text must contain `expected`. Returns the text, parsed if it is JSON.
    pub async fn call(&mut self, tool: &str, arguments: Value, expected: &str) -> Result<Value> {
        let text = if self.door == Door::Shell {
            let mut command = (self.shell)();
            let (ms, text) =
                meter::command_ms(command.args(["call", tool, &arguments.to_string()]))?;
            self.record(tool, ms);
            text
        } else {
            let result = self.request(tool, "tools/call", client::call(tool, arguments)).await?;
            result["content"][0]["text"].as_str().context("a result without text")?.to_owned()
        };
        ensure!(text.contains(expected), "{tool}: no `{expected}` in {text:.600}");
        Ok(serde_json::from_str(&text).unwrap_or_default())
    }

    /// Times a method that `call` does not have.
    pub async fn ask(&mut self, method: &str, params: Value, expected: &str) -> Result<()> {
        if self.door != Door::Shell {
            let result = self.request(method, method, params).await?.to_string();
            ensure!(result.contains(expected), "{method}: no `{expected}` in {result:.600}");
        }
        Ok(())
    }

    async fn request(&mut self, name: &str, method: &str, params: Value) -> Result<Value> {
        let (client, pid) = match self.door {
            Door::Http => (&self.http.0, self.http.1.pid()),
            Door::InProcess => (&self.in_process, self.in_process.pid()?),
            Door::Stdio | Door::Shell => (&self.stdio, self.stdio.pid()?),
        };
        self.take_requests().await?;
        let before = meter::cpu_ms(pid)?;
        let result = client.request(method, &params).await?;
        std::thread::sleep(SETTLING);
        self.record(name, meter::cpu_ms(pid)? - before);
        let requests = self.take_requests().await?;
        let costs = self.costs.entry(name.to_owned()).or_default();
        costs.requests.entry(self.scale).or_default().0.push(requests);
        Ok(result)
    }

    async fn take_requests(&self) -> Result<f64> {
        self.ana.post("/take-requests", Value::Null).await.as_f64().context("no count")
    }

    fn record(&mut self, name: &str, ms: f64) {
        let costs = self.costs.entry(name.to_owned()).or_default();
        costs.cpu_us.entry((self.door, self.scale)).or_default().0.push(ms * 1e3);
    }
}
