//! Measures `search_memos` on a real Memos: how well it ranks, and what it costs.

mod cost;
mod ranking;
mod terms;

use std::path::PathBuf;

use anyhow::Result;

use crate::workspace;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    measure: Measure,
    /// Use this build of memos-mcp.
    #[arg(long, global = true)]
    binary: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Measure {
    /// Print nDCG@10 beside BM25's, and fail if it is lower.
    Ranking {
        /// Each has `candidates.jsonl` and `queries.jsonl`, in the format of CapRetrieval.
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Print time, memory and requests, beside reading the same through REST.
    Cost {
        /// How many memos each notebook has. At least 600.
        #[arg(default_values_t = [6_000], value_parser = clap::value_parser!(u32).range(600..))]
        sizes: Vec<u32>,
    },
}

pub fn run(args: Args) -> Result<()> {
    let binary = args.binary.map_or_else(|| workspace::binary("memos-mcp", true), Ok)?;
    let runtime = tokio::runtime::Runtime::new()?;
    match args.measure {
        Measure::Ranking { folders } => runtime.block_on(ranking::print(&binary, &folders)),
        Measure::Cost { sizes } => runtime.block_on(cost::print(&binary, &sizes)),
    }
}
