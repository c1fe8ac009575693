//! `memos-mcp history` and `memos-mcp undo`: the history for a person at the shell.

use std::io::Write;

use jiff::Timestamp;
use memos_mcp_serve::{Server, cli};
use memos_mcp_tools::{Caller, Error};
use serde_json::{Map, Value};

use super::{APP, server, settings};
use crate::{
    Options, client, guards,
    history::{self, Change},
    zone,
};

const CHANGES_LISTED: usize = 20;
const LINES_LISTED: usize = 12;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Show all of this one change
    id: Option<String>,
    /// List only the changes to this memo
    #[arg(long, value_name = "NAME", conflicts_with = "id")]
    memo: Option<String>,
    /// How many changes to list
    #[arg(long, short = 'n', default_value_t = CHANGES_LISTED)]
    count: usize,
    /// Erase the whole history in the folder now, whoever's it is
    #[arg(long, conflicts_with_all = ["id", "memo"])]
    erase: bool,
}

pub(super) async fn show(
    shared: &cli::Options,
    options: Options,
    arguments: Arguments,
) -> Result<(), Error> {
    if arguments.erase {
        let options = settings::with_history(options, true)?;
        let folder = history::folder(&options).ok_or_else(is_off)?;
        history::erase(&folder)?;
        crate::search::erase_copies(&folder)?;
        print(&format!("Erased the history in {}.", folder.display()));
        return Ok(());
    }
    let (server, caller) = with_history(shared, options)?;
    let cx = guards::begin_call(&server.tools().context(caller), None);
    if let Some(id) = arguments.id {
        print(&describe(&history::change(&cx, &id).await?, usize::MAX));
        return Ok(());
    }
    let memo = match arguments.memo {
        Some(given) => {
            Some(client::memo_name(&client::name_at(&cx, &given).await?.unwrap_or(given))?)
        }
        None => None,
    };
    let changes = history::changes(&cx, memo, None, arguments.count).await?;
    if changes.is_empty() {
        print("No changes are kept.");
    }
    changes.iter().for_each(|change| print(&describe(change, LINES_LISTED)));
    Ok(())
}

pub(super) async fn undo(shared: &cli::Options, options: Options, id: String) -> Result<(), Error> {
    let (server, caller) = with_history(shared, options)?;
    let (tools, arguments) = (server.tools(), Map::from_iter([("change".to_owned(), id.into())]));
    if tools.get("undo_change").is_none() {
        return Err(Error::refused("--read-only or --toolsets leaves out undo_change."));
    }
    let result = tools.call("undo_change", arguments, caller.clone()).await.into_json()?;
    if let Some(undo) = result["change"].as_str() {
        print(&describe(&history::change(&tools.context(caller), undo).await?, usize::MAX));
    }
    let not_restored = result["not_restored"].as_array().into_iter().flatten();
    not_restored
        .filter_map(Value::as_str)
        .for_each(|thing| print(&format!("Not restored: {thing}")));
    result["notice"].as_str().into_iter().for_each(print);
    Ok(())
}

fn with_history(shared: &cli::Options, options: Options) -> Result<(Server, Caller), Error> {
    let options = settings::with_history(options, true)?;
    history::folder(&options).ok_or_else(is_off)?;
    let server = shared.apply(server(shared, options)?)?;
    let caller = Caller::local(APP.credentials(&server)?);
    Ok((server, caller))
}

fn is_off() -> Error {
    Error::refused("The history is off. Name its folder with --history DIR.")
}

fn describe(change: &Change, max_lines: usize) -> String {
    let time = Timestamp::from_second(change.time).unwrap_or_default();
    let time = zone::time_zone().unwrap_or(jiff::tz::TimeZone::UTC).to_datetime(time);
    let mut text = format!("{}  {}  {}", change.id, time.strftime("%F %R"), change.tool);
    text += &format!(": {}", history::summary(change));
    text.extend(change.undoes.iter().map(|undone| format!(" (undoes {undone})")));
    text.extend(change.undone_by.iter().map(|undo| format!(" (undone by {undo})")));
    let diff = history::diff(change);
    text.extend(diff.lines().take(max_lines).map(|line| format!("\n    {line}")));
    if diff.lines().count() > max_lines {
        text += &format!("\n    … `memos-mcp history {}` shows the rest.", change.id);
    }
    text + "\n"
}

/// A note's text must not steer the terminal. A closed pipe is no error.
pub(super) fn print(text: &str) {
    let text = text
        .replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}");
    writeln!(std::io::stdout(), "{text}").ok();
}
