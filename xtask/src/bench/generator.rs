//! The generator beside progenitor and FastMCP, and the build that follows an edit.

use std::{collections::BTreeSet, fs, path::Path, process::Command, time::Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use xshell::cmd;

use super::{
    Args,
    documents::{self, SHARED_OPERATIONS},
    meter::{command_ms, interleave},
    peers,
    table::{Rounds, alone, beside},
};
use crate::{python, workspace};

pub const CODEGEN: &str = "memos-mcp-codegen";
const PROGENITOR: &str = "xtask/progenitor-peer/Cargo.toml";

pub fn measure(args: &Args) -> Result<()> {
    let scratch = TempDir::new()?;
    let json = scratch.path().join("api.json");
    let progenitor = workspace::outside_binary("progenitor-peer")?;
    let theirs = args.memos_document.as_deref().map(documents::shared_operations_of).transpose()?;
    if theirs.is_none() {
        eprintln!("Skipping Memos' own document: give --memos-document.");
    }
    for (whose, document) in [("our", Some(documents::shared_operations()?)), ("Memos'", theirs)] {
        if let Some(document) = document {
            fs::write(&json, document.to_string())?;
            beside_progenitor(args, &progenitor, (whose, &json))?;
        }
    }
    let measure = "Crates that a build script compiles";
    let ours = crates(&["--package", CODEGEN, "--no-default-features"])?;
    for (peer, features) in [("progenitor", "its-defaults"), ("progenitor without its macro", "")] {
        let theirs = crates(&["--manifest-path", PROGENITOR, "--features", features])?;
        beside(measure, &ours, peer, &theirs);
    }

    let Some(large) = &args.large_document else {
        eprintln!("Skipping the large document: give --large-document.");
        return Ok(());
    };
    fs::write(&json, documents::read(large)?.to_string())?;
    beside_fastmcp(args, &json)
}

fn beside_progenitor(args: &Args, progenitor: &Path, (whose, json): (&str, &Path)) -> Result<()> {
    // Cargo does not optimise what a build script runs.
    let mut commands = [Command::new(workspace::binary(CODEGEN, false)?), Command::new(progenitor)];
    commands[0].arg("expand").arg(json).arg("--all");
    commands[1].arg(json);

    let mut lines = Vec::new();
    for (command, mark) in commands.iter_mut().zip(["impl rt::Operation for ", "pub async fn "]) {
        let (_, code) = command_ms(command)?;
        let handlers = code.matches(mark).count();
        ensure!(handlers == SHARED_OPERATIONS, "{command:?} made {handlers} handlers");
        lines.push(Rounds::exact(code.lines().count()));
    }
    let [ours, theirs] = interleave(args.rounds * 3, |at| Ok(command_ms(&mut commands[at])?.0))?;
    let measure = format!("Generate {SHARED_OPERATIONS} operations of {whose} document");
    let peer = "progenitor";
    beside(&format!("{measure}, debug build, CPU ms"), &ours, peer, &theirs);
    beside(&format!("{measure}, lines"), &lines[0], peer, &lines[1]);
    Ok(())
}

/// The crates that a package is built from, without the peer's own shell.
fn crates(package: &[&str]) -> Result<Rounds> {
    let sh = workspace::shell()?;
    let tree = cmd!(sh, "cargo tree {package...} --edges normal,build --prefix none").read()?;
    let crates = tree.lines().filter(|line| !line.starts_with("progenitor-peer"));
    let distinct: BTreeSet<_> = crates.filter_map(|line| line.split(" (").next()).collect();
    Ok(Rounds::exact(distinct.len()))
}

fn beside_fastmcp(args: &Args, json: &Path) -> Result<()> {
    let program = args.program(CODEGEN)?;
    let (_, listed) = command_ms(Command::new(&program).arg("list").arg(json).arg("--json"))?;
    let listed: Vec<Value> = serde_json::from_str(&listed)?;
    let tools = listed.iter().filter(|operation| operation["unsupported"].is_null()).count();

    let (mut check, mut fastmcp) =
        (Command::new(&program), peers::fastmcp(&python::install("bench")?));
    check.arg("check").arg(json).arg("--all");
    fastmcp.arg(json);
    let mut their_tools = 0;
    let [ours, theirs] = interleave(args.rounds, |at| {
        if at == 0 {
            return Ok(command_ms(&mut check)?.0);
        }
        let (_, printed) = command_ms(&mut fastmcp)?;
        let (count, ms) = printed.trim().split_once(' ').context("FastMCP printed no figures")?;
        their_tools = count.parse()?;
        Ok(ms.parse()?)
    })?;
    ensure!(tools > 0 && their_tools > 0, "{tools} tools of ours, and {their_tools} of FastMCP's");
    let measure = format!("Check {tools} of {} operations, CPU ms", listed.len());
    beside(&measure, &ours, &format!("FastMCP, {their_tools} tools"), &theirs);
    Ok(())
}

/// Works on a copy of the repository, so that an interrupted run leaves no edit behind.
pub fn rebuild(args: &Args) -> Result<()> {
    let sh = workspace::shell()?;
    let copy = workspace::root().join("target/rebuild");
    for file in cmd!(sh, "git ls-files --cached --others --exclude-standard").read()?.lines() {
        // An unchanged file keeps its time, and with it the last run's build.
        if let Ok(bytes) = sh.read_binary_file(file)
            && sh.read_binary_file(copy.join(file)).ok().as_ref() != Some(&bytes)
        {
            sh.write_file(copy.join(file), bytes)?;
        }
    }
    sh.change_dir(&copy);
    let build = || cmd!(sh, "cargo build --quiet --package memos-mcp --target-dir target").quiet();
    build().run()?;

    let curation = sh.read_file("openapi/tools.toml")?;
    let key = "\ndescription = \"\"\"\n";
    let [seconds] = interleave(args.rounds.min(3), |_| {
        let edit = format!("Edit {}. ", fastrand::u32(..));
        sh.write_file("openapi/tools.toml", curation.replacen(key, &format!("{key}{edit}"), 1))?;
        let start = Instant::now();
        build().run()?;
        let seconds = start.elapsed().as_secs_f64();
        let tools = cmd!(sh, "target/debug/memos-mcp tools --json").read()?;
        ensure!(tools.contains(&edit), "the build lacks the edit");
        Ok(seconds)
    })?;
    alone("Debug build after editing one description, wall s", &seconds);
    Ok(())
}
