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
pub mod table;
mod tools;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use clap::{ValueEnum, builder::RangedU64ValueParser};

use crate::workspace;

#[derive(clap::Args)]
pub struct Args {
    /// What to measure, with commas between. The default is everything.
    #[arg(long, value_delimiter = ',', value_name = "GROUPS")]
    only: Vec<Group>,
    /// How many interleaved rounds each median is taken from.
    #[arg(long, default_value_t = 7, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    rounds: usize,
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
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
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

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<()> {
    let is_wanted = |group: &&Group| args.only.is_empty() || args.only.contains(group);
    // The groups up to this one share a table, and each later one has its own.
    if Group::value_variants().iter().filter(is_wanted).any(|group| *group <= Group::Rebuild) {
        println!("{}", table::COMPARISONS);
    }
    for group in Group::value_variants().iter().filter(is_wanted) {
        match group {
            Group::Gateways => gateways::measure(&args).await,
            Group::BuiltIn => built_in::measure(&args).await,
            Group::Generator => generator::measure(&args),
            Group::Rebuild => generator::rebuild(&args),
            Group::Commands => commands::measure(&args),
            Group::Tools => tools::measure(&args).await,
            Group::Files => files::measure(&args).await,
        }
        .with_context(|| format!("in the group {group:?}"))?;
    }
    Ok(())
}
