//! Puts `serve` under load and bad input in front of a real Memos, and watches its memory.
//!
//! Memory is read from `/proc`, so this runs on Linux.

mod cases;
mod soak;

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::{
    bench::meter::peak_mib,
    client::Client,
    instance::real::{self, RealMemos},
    served::Served,
    workspace,
};

const MEMOS: usize = 2000;
/// A case that takes the server past this is stopped.
const MEMORY_CAP_MIB: f64 = 1024.0;

#[derive(clap::Args)]
pub struct Args {
    /// The `memos-mcp` to use. The default is a fresh release build.
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// How long the soak lasts.
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(3..=1440))]
    minutes: u64,
    /// The cases to run. The default is all of them.
    cases: Vec<Case>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Case {
    /// 512 connections for ten seconds.
    Crowd,
    /// A body of 100 MB with no token.
    Oversize,
    /// The largest file that Memos takes by default.
    Upload,
    /// 200 requests that are never finished.
    HalfSent,
    /// A client that asks for much and reads nothing.
    Stalled,
    /// A steady mix of calls, sessions, subscriptions and wrong tokens.
    Soak,
}

/// A fresh server, and a signed-in caller of it.
struct Bench<'a> {
    memos: &'a RealMemos,
    served: Served,
    ana: Client,
}

#[tokio::main]
pub async fn run(Args { binary, minutes, cases }: Args) -> Result<()> {
    let binary = workspace::product(binary, true)?;
    let memos = RealMemos::start(&real::binary()).await;
    for number in 0..MEMOS {
        let text = format!("Note {number} #load\n\n{}", "Some words to keep. ".repeat(19));
        memos.ana.memo(&format!("m{number}"), &text).await;
    }
    for case in if cases.is_empty() { Case::value_variants() } else { &cases } {
        let sessions = matches!(case, Case::Soak).then_some("--sessions");
        let served =
            Served::start(&binary, &[&["--url", &memos.url], sessions.as_slice()].concat())?;
        let bench =
            Bench { memos: &memos, ana: Client::http(&served.url, &memos.ana.token)?, served };
        let report = async {
            match case {
                Case::Crowd => cases::crowd(&bench).await,
                Case::Oversize => cases::oversize(&bench).await,
                Case::Upload => cases::upload(&bench).await,
                Case::HalfSent => cases::half_sent(&bench).await,
                Case::Stalled => cases::stalled(&bench).await,
                Case::Soak => soak::run(&bench, minutes).await,
            }
        };
        let report = tokio::select! {
            report = timeout(Duration::from_secs(60 * (minutes + 1)), report) => report?,
            over = watch_memory(bench.served.pid()) => over,
        };
        let report = report.with_context(|| format!("{case:?}"))?;
        get_memo(&bench.ana, 0).await.context("the call after it")?;
        println!("{case:?}: {report}; peak {:.0} MiB", peak_mib(bench.served.pid())?);
    }
    Ok(())
}

async fn watch_memory(pid: u32) -> Result<String> {
    while peak_mib(pid)? < MEMORY_CAP_MIB {
        sleep(Duration::from_millis(100)).await;
    }
    bail!("the server took over {MEMORY_CAP_MIB} MiB")
}

async fn get_memo(client: &Client, number: usize) -> Result<()> {
    let name = format!("memos/m{number}");
    let memo = client.call("memo_get_memo", json!({"memo": name})).await?;
    ensure!(memo["structuredContent"]["name"] == name, "asked for {name} and got {memo}");
    Ok(())
}
