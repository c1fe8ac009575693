//! Beside two gateways that read a document at run time, all in front of one stub.

use std::{fs, path::PathBuf, process::Stdio, time::Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    Args, documents, memos_mcp,
    meter::{self, OneCore},
    peers,
    race::{self, Contestant, Door},
    stub::Stub,
    table::{Rounds, alone, beside},
};
use crate::{
    client::{self, Client},
    instance::process::free_address,
    python,
    served::{self, Served},
    words::notebook::Notebook,
};

const TOKEN: &str = "memos_pat_stub";
const TURN_MS: f64 = 120.0;
/// The memos in a listing, and the connections.
const LOADS: [(usize, usize); 3] = [(1, 64), (50, 16), (1000, 16)];

#[derive(Clone, Copy, PartialEq)]
enum Gateway {
    OursOverHttp,
    OursOverStdio,
    RmcpOpenapi,
    RmcpOpenapiStateful,
    FastMcp,
}

struct Field {
    program: PathBuf,
    python: PathBuf,
    document: PathBuf,
    stub: Stub,
}

impl Field {
    /// Returns when it was spawned, as soon as it takes requests.
    async fn start(&self, gateway: Gateway) -> Result<(Instant, Client)> {
        let (address, api) = (free_address(), format!("{}/api/v1", self.stub.url));
        let port = address.port().to_string();
        let mut command = memos_mcp(&self.program, &self.stub.url, TOKEN);
        // The peers have no result budget, and their logs are off.
        command.args(["--max-result-bytes", "0", "--log-level", "error"]);
        match gateway {
            Gateway::OursOverStdio => {
                return Ok((Instant::now(), Client::stdio(command)?.initialized().await?));
            }
            Gateway::OursOverHttp => command.args(["serve", "--listen", &address.to_string()]),
            Gateway::RmcpOpenapi | Gateway::RmcpOpenapiStateful => {
                command = peers::rmcp_openapi()?;
                command.arg(&self.document).args(["--base-url", &api, "--port", &port]);
                command.args(["--bind-address", "127.0.0.1"]);
                command.args((gateway == Gateway::RmcpOpenapiStateful).then_some("--stateful"))
            }
            Gateway::FastMcp => {
                command = peers::fastmcp(&self.python);
                command.arg(&self.document).args([api, port])
            }
        };
        let spawned = Instant::now();
        let process = served::listening(command.stdout(Stdio::null()), address)?;
        let served = Served { url: format!("http://{address}/mcp"), process };
        Ok((spawned, Client::of_served(served, TOKEN)?))
    }
}

pub async fn measure(args: &Args) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let document = scratch.path().join("memos.json");
    fs::write(&document, documents::shared_operations()?.to_string())?;
    let (program, python) = (args.program("memos-mcp")?, python::install("bench")?);
    let field = Field { program, python, document, stub: Stub::start().await? };
    // This comes first since it installs rmcp-openapi, which should have every core.
    starts(&field, args.rounds).await?;
    calls(&field, args.rounds).await
}

async fn starts(field: &Field, rounds: usize) -> Result<()> {
    let gateways = [Gateway::OursOverHttp, Gateway::RmcpOpenapi, Gateway::OursOverStdio];
    let (mut wall, mut cpu): ([Rounds; 3], [Rounds; 3]) = Default::default();
    for at in meter::turns(rounds * 3, gateways.len()) {
        let (spawned, client) = field.start(gateways[at]).await?;
        let reply = client.raw("tools/list", &json!({})).await?;
        wall[at].0.push(spawned.elapsed().as_secs_f64() * 1e3);
        cpu[at].0.push(meter::cpu_ms(client.pid()?)?);
        let tools = client::result_of(&reply)?["tools"].as_array().map_or(0, Vec::len);
        ensure!(tools >= documents::SHARED_OPERATIONS, "only {tools} tools were listed");
    }
    for (unit, [http, theirs, stdio]) in [("wall", wall), ("CPU", cpu)] {
        let measure = format!("Spawn to first `tools/list`, {unit} ms");
        beside(&format!("{measure}: HTTP"), &http, "rmcp-openapi", &theirs);
        alone(&format!("{measure}: stdio"), &stdio);
    }
    Ok(())
}

async fn calls(field: &Field, rounds: usize) -> Result<()> {
    const STATEFUL: &str = "rmcp-openapi `--stateful`";
    let _core = OneCore::enter()?;
    let connect = async |gateway| field.start(gateway).await?.1.initialized().await;
    let ours = connect(Gateway::OursOverHttp).await?;
    let stateful = connect(Gateway::RmcpOpenapiStateful).await?;
    let stateless = connect(Gateway::RmcpOpenapi).await?;
    let fastmcp = connect(Gateway::FastMcp).await?;
    let (_, stdio) = field.start(Gateway::OursOverStdio).await?;

    let notebook = Notebook::invent(1000);
    for (memos, connections) in LOADS {
        let notes = &notebook.notes[..memos];
        field.stub.list(notes);
        let contestant = |client, tool, at_once| {
            let door = Door::call(client, tool, json!({"pageSize": memos}));
            anyhow::Ok(Contestant { door, pids: vec![client.pid()?], at_once })
        };
        let (our_tool, their_tool) = ("memo_list_memos", "MemoService_ListMemos");
        let contestants = [
            contestant(&ours, our_tool, connections)?,
            contestant(&stateful, their_tool, connections)?,
            contestant(&stateless, their_tool, connections)?,
            contestant(&fastmcp, their_tool, connections)?,
            contestant(&stdio, our_tool, 1)?,
        ];
        // rmcp-openapi puts the reply under `body`.
        let check = |data: &Value| race::lists(data.get("body").unwrap_or(data), notes);
        let [http, stateful, stateless, fastmcp, stdio] =
            race::race(contestants, rounds, TURN_MS, check).await?.map(|ms| ms.times(1e3));
        let measure = format!("List {memos} from a stub, CPU µs");
        for (peer, theirs) in
            [(STATEFUL, stateful), ("rmcp-openapi", stateless), ("FastMCP", fastmcp)]
        {
            beside(&format!("{measure}: HTTP"), &http, peer, &theirs);
        }
        alone(&format!("{measure}: stdio"), &stdio);
    }

    let peak = |client: &Client| meter::peak_mib(client.pid()?).map(|mib| Rounds(vec![mib]));
    beside("Peak memory under those loads, MiB", &peak(&ours)?, STATEFUL, &peak(&stateful)?);
    Ok(())
}
