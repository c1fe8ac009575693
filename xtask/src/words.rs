//! Counts the text that a model writes and reads for everyday jobs, through our tools and through
//! the endpoint built into Memos 0.30.0, and times our note tools.

pub mod clients;
mod jobs;
pub mod notebook;
mod questions;
mod tidying;
mod timing;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::{clients::Tools, jobs::Job, notebook::Notebook};
use crate::{
    instance::real::{self, RealMemos},
    workspace,
};

const NOTES: usize = 600;
/// Ratios to the built-in endpoint. Past them, our results have grown by mistake.
const WORST_MEAN: f64 = 0.1;
const WORST_JOB: f64 = 1.0 / 3.0;

#[derive(clap::Args)]
pub struct Args {
    /// Time each tool on notebooks of 2,000 and 20,000 notes instead, on any version of Memos.
    #[arg(long)]
    time: bool,
    /// Use this build of memos-mcp.
    #[arg(long)]
    binary: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let binary = args.binary.map_or_else(|| workspace::binary("memos-mcp", args.time), Ok)?;
    let runtime = tokio::runtime::Runtime::new()?;
    if args.time {
        runtime.block_on(timing::print(&binary, [2_000, 20_000]))
    } else {
        runtime.block_on(count(&binary))
    }
}

pub async fn memos_with(notebook: &Notebook) -> RealMemos {
    let memos = RealMemos::start(&real::binary()).await;
    notebook.save(&memos.ana).await;
    memos
}

async fn count(binary: &Path) -> Result<()> {
    // The jobs write, so each side has a Memos of its own.
    let notebook = Notebook::invent(NOTES).with_parts();
    let (theirs, ours) = (memos_with(&notebook).await, memos_with(&notebook).await);
    ensure!(theirs.version == "0.30.0", "MEMOS_BIN is Memos {}, not 0.30.0", theirs.version);
    let mut built_in = Tools::built_in(&theirs.ana)?;
    let mut tools = Tools::ours(binary, &ours.ana, "api").await?;

    questions::print(&notebook, &ours.ana, &mut tools).await?;
    println!(
        "\n| Job | Built in: calls | bytes | Ours: calls | bytes | Ratio |\n|---|--:|--:|--:|--:|--:|"
    );
    let mut ratios = Vec::new();
    for job in Job::ALL {
        let expected = job.expected(&ours.ana).await;
        let answer = job.with_built_in(&mut built_in).await?;
        job.check(&expected, &answer, &theirs.ana).await?;
        let answer = job.with_ours(&mut tools).await?;
        job.check(&expected, &answer, &ours.ana).await?;

        let (them, us) = (built_in.take_cost(), tools.take_cost());
        let ratio = us.bytes as f64 / them.bytes as f64;
        let label = job.label(expected.len());
        println!(
            "| {label} | {} | {} | {} | {} | {ratio:.3} |",
            them.calls, them.bytes, us.calls, us.bytes
        );
        ratios.push(ratio);
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("| Geometric mean | | | | | {mean:.3} |");
    tidying::print(&notebook, &ours.ana, &mut tools).await?;
    ensure!(mean <= WORST_MEAN, "the mean is over a tenth");
    ensure!(ratios.iter().all(|&ratio| ratio <= WORST_JOB), "a job is over a third");
    Ok(())
}
