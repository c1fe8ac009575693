//! `memos-mcp export` and `memos-mcp import`: the tools for a person at the shell.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use memos_mcp_serve::cli;
use memos_mcp_tools::{Caller, Error, Limits, Progress, Tools};
use serde::Deserialize;
use serde_json::Map;

use super::{APP, history::print, server, settings};
use crate::{
    Options, guards,
    transfer::{self, ExportInput, IMPORT, Remark, Summary},
};

pub(super) async fn export(
    shared: &cli::Options,
    options: Options,
    dir: PathBuf,
) -> Result<(), Error> {
    std::fs::create_dir_all(&dir).map_err(|error| unusable(&dir, &error))?;
    let (tools, caller, bar) = prepare(shared, options, dir)?;
    // Not as a tool, since --read-only is no reason to refuse a backup.
    let cx = guards::begin_call(&tools.context(caller), None);
    let summary = transfer::export_notes(cx, ExportInput { path: String::new() }).await;
    bar.finish_and_clear();
    report("Wrote", &summary?, None)
}

pub(super) async fn import(
    shared: &cli::Options,
    options: Options,
    dir: PathBuf,
    dry_run: bool,
) -> Result<(), Error> {
    std::fs::read_dir(&dir).map_err(|error| unusable(&dir, &error))?;
    let (tools, caller, bar) = prepare(shared, settings::with_history(options, true)?, dir)?;
    if tools.get(IMPORT.name).is_none() {
        return Err(Error::refused("--read-only or --toolsets leaves out import_notes."));
    }
    let arguments =
        Map::from_iter([("path".into(), ".".into()), ("dry_run".into(), dry_run.into())]);
    let result = tools.call(IMPORT.name, arguments, caller).await.into_json();
    bar.finish_and_clear();
    let result = result?;
    result["notice"].as_str().into_iter().for_each(print);
    let verb = if dry_run { "Would import" } else { "Imported" };
    report(verb, &Summary::deserialize(&result)?, result["change"].as_str())
}

fn unusable(dir: &std::path::Path, error: &std::io::Error) -> Error {
    Error::other(format!("{} cannot be used as a folder: {error}.", dir.display()))
}

/// The tools over `dir`, and a caller whose progress shows on a terminal and whom Ctrl-C stops.
fn prepare(
    shared: &cli::Options,
    options: Options,
    dir: PathBuf,
) -> Result<(Tools, Caller, ProgressBar), Error> {
    let server = shared.apply(server(shared, Options { files: Some(dir), ..options })?)?;
    let mut tools = server.tools();
    tools.set_limits(Limits { max_result_bytes: 0, ..tools.limits() });

    let style =
        |template| ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style("{spinner} Reading"));
    bar.enable_steady_tick(std::time::Duration::from_millis(200));
    let shown = bar.clone();
    let progress = Progress::new(move |done, total| {
        if total > 0 && shown.length().is_none() {
            shown.set_style(style("{wide_bar} {percent}%, {eta} left"));
            shown.set_length(total as u64);
            shown.reset_eta();
        }
        shown.set_position(shown.position().max(done as u64));
        std::future::ready(())
    });
    let caller = Caller { progress: Some(progress), ..Caller::local(APP.credentials(&server)?) };
    let cancellation = caller.cancellation.clone();
    tokio::spawn(async move {
        while tokio::signal::ctrl_c().await.is_ok() {
            if cancellation.is_cancelled() {
                std::process::exit(130);
            }
            cancellation.cancel();
        }
    });
    Ok((tools, caller, bar))
}

fn report(verb: &str, summary: &Summary, change: Option<&str>) -> Result<(), Error> {
    let Summary { notes, files, unchanged, were_shared, hidden, gone, .. } = *summary;
    list("Warning", &summary.warnings);
    list("Skipped", &summary.skipped);
    list("Failed", &summary.failed);
    let count =
        |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    print(&format!("{verb} {} and {}.", count(notes, "note"), count(files, "file")));
    for (count, what) in [
        (unchanged, "Already there"),
        (were_shared, "Shared before, and private now"),
        (hidden, "Left out by --hide-tags"),
        (gone, "Kept from earlier runs, although now deleted or hidden"),
    ] {
        if count > 0 {
            print(&format!("{what}: {count}."));
        }
    }
    change.into_iter().for_each(|id| print(&format!("To take it back: memos-mcp undo {id}")));
    match (&summary.stopped, summary.failed.len()) {
        (Some(reason), _) => Err(Error::other(format!("{reason} Run it again to go on."))),
        (None, 0) => Ok(()),
        (None, failed) => Err(Error::other(format!("{} failed.", count(failed, "file")))),
    }
}

/// Gives each reason once, with its files below it.
fn list(heading: &str, remarks: &[Remark]) {
    let mut remarks = Vec::from_iter(remarks);
    remarks.sort_by_key(|remark| (&remark.why, &remark.file));
    for alike in remarks.chunk_by(|one, next| one.why == next.why) {
        print(&format!("{heading}: {}", alike[0].why));
        alike.iter().for_each(|remark| print(&format!("  {}", remark.file)));
    }
}
