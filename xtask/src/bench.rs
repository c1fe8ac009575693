//! Measures speed and memory beside the peers, and prints the figures as Markdown.
//!
//! Times are CPU times unless a row says otherwise, since they change least on a busy machine.

mod built_in;
mod commands;
pub mod documents;
mod files;
mod gateways;
mod generator;
pub mod meter;
pub mod peers;
mod race;
mod stub;
mod table;
mod tools;
mod tour;

use std::{
    net::{SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result};
use clap::ValueEnum;

use self::{peers::Peers, table::Table};
use crate::workspace;

#[derive(clap::Args)]
pub struct Args {
    /// What to measure, with commas between. The default is everything.
    #[arg(long, value_delimiter = ',', value_name = "GROUPS")]
    only: Vec<Group>,
    /// How many interleaved rounds each median is taken from.
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Where the peers are installed, from their registries, if they are not there yet.
    #[arg(long, value_name = "DIR", default_value = workspace::root().join("target/peers").into_os_string())]
    peers: PathBuf,
    /// Memos 0.29.1, whose built-in tools read its database. MEMOS_BIN must be 0.30.0.
    #[arg(long, value_name = "FILE")]
    old_memos: Option<PathBuf>,
    /// Memos' own OpenAPI document, with its descriptions, to generate from as well as ours.
    #[arg(long, value_name = "FILE")]
    memos_document: Option<PathBuf>,
    /// A large OpenAPI 3 document in one file, to check beside FastMCP.
    #[arg(long, value_name = "FILE")]
    large_document: Option<PathBuf>,
    /// A folder with the programs to measure, in place of fresh release builds.
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,
    /// Only check the script that runs FastMCP, with ruff and mypy.
    #[arg(long)]
    lint: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Group {
    /// Calls, start and memory beside rmcp-openapi and FastMCP, in front of a stub.
    Gateways,
    /// Calls and tool definitions beside the endpoint built into a real Memos.
    BuiltIn,
    /// The generator beside progenitor and FastMCP.
    Generator,
    /// The build after one description is edited.
    Rebuild,
    /// The generator's commands, on usual and tenfold inputs.
    Commands,
    /// Every tool and resource through every interface, on usual and tenfold inputs.
    Tools,
    /// Uploading and reading a large file on a real Memos.
    Files,
}

impl Args {
    fn rounds(&self) -> usize {
        self.rounds.into()
    }

    fn peers(&self) -> Result<Peers> {
        Peers::in_folder(&self.peers)
    }

    /// A release build of one of our programs.
    fn program(&self, name: &str) -> Result<PathBuf> {
        match &self.binaries {
            Some(folder) => Ok(std::path::absolute(folder.join(name))?),
            None => workspace::binary(name, true),
        }
    }
}

/// `memos-mcp` for the Memos at `url`, with none of the developer's own settings.
fn memos_mcp(program: &Path, url: &str, token: &str) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("MEMOS_URL", url).env("MEMOS_TOKEN", token);
    command.env("XDG_STATE_HOME", workspace::root().join("target/bench-state"));
    command
}

/// For a program that cannot pick its own port.
fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}

pub fn run(args: Args) -> Result<()> {
    if args.lint {
        return args.peers()?.lint();
    }
    let groups = if args.only.is_empty() { Group::value_variants() } else { &args.only };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut table = Table::default();
    // A group that fails does not cost the figures of those before it.
    let outcome = groups.iter().try_for_each(|group| {
        let (start, table) = (Instant::now(), &mut table);
        match group {
            Group::Gateways => runtime.block_on(gateways::measure(&args, table)),
            Group::BuiltIn => runtime.block_on(built_in::measure(&args, table)),
            Group::Generator => generator::measure(&args, table),
            Group::Rebuild => generator::rebuild(&args, table),
            Group::Commands => commands::measure(&args, table),
            Group::Tools => runtime.block_on(tools::measure(&args, table)),
            Group::Files => runtime.block_on(files::measure(&args, table)),
        }
        .with_context(|| format!("in the group {group:?}"))?;
        eprintln!("{group:?} took {:.0} s", start.elapsed().as_secs_f64());
        Ok(())
    });
    print!("{table}");
    outcome
}
