//! Beside two gateways that read a document at run time, all in front of one stub.

use std::{
    fs,
    net::{SocketAddr, TcpStream},
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    Args, documents, free_address, memos_mcp,
    meter::{self, OneCore},
    peers::Peers,
    race::{self, Contestant, Door},
    stub::Stub,
    table::{Rounds, Table},
};
use crate::{client::Client, words::notebook::Notebook};

const TOKEN: &str = "memos_pat_stub";
const TURN: Duration = Duration::from_millis(120);
/// The peers have no result budget, and their logs are off.
const OUR_FLAGS: [&str; 4] = ["--max-result-bytes", "0", "--log-level", "error"];

/// The memos in a listing, and the connections.
const LOADS: [(usize, usize); 3] = [(1, 64), (50, 16), (1000, 16)];

#[derive(Clone, Copy)]
enum Gateway {
    Ours,
    RmcpOpenapi,
    RmcpOpenapiStateful,
    FastMcp,
}

struct Field {
    program: PathBuf,
    peers: Peers,
    document: PathBuf,
    stub: Stub,
}

/// Stopped when dropped.
struct Running {
    process: Child,
    url: String,
    started: Instant,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

impl Field {
    fn ours(&self) -> Command {
        let mut command = memos_mcp(&self.program, &self.stub.url, TOKEN);
        command.args(OUR_FLAGS);
        command
    }

    fn command(&self, gateway: Gateway, address: SocketAddr) -> Result<Command> {
        let (api, port) = (format!("{}/api/v1", self.stub.url), address.port().to_string());
        let mut command;
        match gateway {
            Gateway::Ours => {
                command = self.ours();
                command.args(["serve", "--listen", &address.to_string()]);
            }
            Gateway::RmcpOpenapi | Gateway::RmcpOpenapiStateful => {
                command = self.peers.rmcp_openapi()?;
                command.arg(&self.document).args(["--base-url", &api, "--port", &port]);
                command.args(["--bind-address", "127.0.0.1"]);
                command
                    .args(matches!(gateway, Gateway::RmcpOpenapiStateful).then_some("--stateful"));
            }
            Gateway::FastMcp => {
                command = self.peers.fastmcp()?;
                command.arg(&self.document).args([api, port]);
            }
        }
        Ok(command)
    }

    /// Returns as soon as it listens.
    fn start(&self, gateway: Gateway) -> Result<Running> {
        let address = free_address()?;
        let mut command = self.command(gateway, address)?;
        let started = Instant::now();
        let process = command.stdout(Stdio::null()).spawn()?;
        let mut running = Running { process, url: format!("http://{address}/mcp"), started };
        while TcpStream::connect(address).is_err() {
            let is_starting = running.process.try_wait()?.is_none();
            ensure!(is_starting && started.elapsed().as_secs() < 60, "{command:?} did not start");
            std::thread::sleep(Duration::from_micros(200));
        }
        Ok(running)
    }

    async fn connect(&self, gateway: Gateway) -> Result<(Running, Client)> {
        let running = self.start(gateway)?;
        let client = Client::http(&running.url, TOKEN)?.initialized().await?;
        Ok((running, client))
    }
}

pub async fn measure(args: &Args, table: &mut Table) -> Result<()> {
    let scratch = TempDir::new()?;
    let document = scratch.path().join("memos.json");
    fs::write(&document, documents::shared_operations()?.to_string())?;
    let (program, peers) = (args.program("memos-mcp")?, args.peers()?);
    let field = Field { program, peers, document, stub: Stub::start().await? };
    // This comes first since it installs rmcp-openapi, which should have every core.
    starts(&field, args.rounds(), table).await?;
    calls(&field, args.rounds(), table).await
}

async fn starts(field: &Field, rounds: usize, table: &mut Table) -> Result<()> {
    let (mut wall, mut cpu): ([Rounds; 3], [Rounds; 3]) = Default::default();
    for at in meter::turns(rounds * 3, wall.len()) {
        let (started, client, running) = match [Gateway::Ours, Gateway::RmcpOpenapi].get(at) {
            Some(gateway) => {
                let running = field.start(*gateway)?;
                (running.started, Client::http(&running.url, TOKEN)?, Some(running))
            }
            None => (Instant::now(), Client::stdio(field.ours())?.initialized().await?, None),
        };
        let reply = client.raw("tools/list", &json!({})).await?;
        wall[at].0.push(started.elapsed().as_secs_f64() * 1e3);
        let pid = running.as_ref().map_or_else(|| client.pid(), |it| Ok(it.process.id()))?;
        cpu[at].0.push(meter::cpu_ms(pid)?);
        let tools = crate::client::result_of(&reply)?["tools"].as_array().map_or(0, Vec::len);
        ensure!(tools >= documents::SHARED_OPERATIONS, "only {tools} tools were listed");
    }
    for (unit, [http, theirs, stdio]) in [("wall", wall), ("CPU", cpu)] {
        let measure = format!("Spawn to first `tools/list`, {unit} ms");
        table.beside(&format!("{measure}: HTTP"), &http, ("rmcp-openapi", &theirs));
        table.alone(&format!("{measure}: stdio"), &stdio);
    }
    Ok(())
}

async fn calls(field: &Field, rounds: usize, table: &mut Table) -> Result<()> {
    let _core = OneCore::enter()?;
    let ours = field.connect(Gateway::Ours).await?;
    let stateful = field.connect(Gateway::RmcpOpenapiStateful).await?;
    let stateless = field.connect(Gateway::RmcpOpenapi).await?;
    let fastmcp = field.connect(Gateway::FastMcp).await?;
    let stdio = Client::stdio(field.ours())?.initialized().await?;

    let notebook = Notebook::invent(1000);
    for (memos, connections) in LOADS {
        let notes = &notebook.notes[..memos];
        field.stub.list(notes);
        let contestant = |client, pid, tool, at_once| Contestant {
            door: Door::call(client, tool, json!({"pageSize": memos})),
            pids: vec![pid],
            at_once,
        };
        let (our_tool, their_tool) = ("memo_list_memos", "MemoService_ListMemos");
        let contestants = [
            contestant(&ours.1, ours.0.process.id(), our_tool, connections),
            contestant(&stateful.1, stateful.0.process.id(), their_tool, connections),
            contestant(&stateless.1, stateless.0.process.id(), their_tool, connections),
            contestant(&fastmcp.1, fastmcp.0.process.id(), their_tool, connections),
            contestant(&stdio, stdio.pid()?, our_tool, 1),
        ];
        // rmcp-openapi puts the reply under `body`.
        let check = |data: &Value| {
            race::lists(data.get("body").unwrap_or(data), notes.iter().map(|note| &note.content))
        };
        let [http, stateful, stateless, fastmcp, stdio] =
            race::race(contestants, (rounds, TURN), check).await?.map(|ms| ms.times(1e3));
        let measure = format!("List {memos} from a stub, CPU µs");
        let row = format!("{measure}: HTTP");
        table.beside(&row, &http, ("rmcp-openapi `--stateful`", &stateful));
        table.beside(&row, &http, ("rmcp-openapi", &stateless));
        table.beside(&row, &http, ("FastMCP", &fastmcp));
        table.alone(&format!("{measure}: stdio"), &stdio);
    }

    let peak = |(running, _): &(Running, Client)| {
        meter::peak_mib(running.process.id()).map(|mib| Rounds(vec![mib]))
    };
    let peer = ("rmcp-openapi `--stateful`", &peak(&stateful)?);
    table.beside("Peak memory under those loads, MiB", &peak(&ours)?, peer);
    Ok(())
}
