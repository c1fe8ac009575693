//! Writes the tool reference from what the built program lists.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::cmd;

use crate::workspace;

const PAGE: &str = "docs/tools.md";
const TOOLSETS: [&str; 9] = [
    "memos",
    "tags",
    "attachments",
    "relations",
    "reactions",
    "user",
    "spaces",
    "share",
    "space-admin",
];
const HEADER: &str = "\
# Tool reference

Written by `cargo xtask docs` from the built tools, so this is what a model reads. `*` marks a
required argument, and `[]` the items of a list.
";

#[derive(clap::Args)]
pub struct Args {
    /// Fail if the page is stale, and write nothing.
    #[arg(long)]
    pub check: bool,
}

pub fn run(args: Args) -> Result<()> {
    let sh = workspace::shell()?;
    let program = workspace::binary("memos-mcp", false)?;
    let folder = tempfile::tempdir()?;
    let list = |profile: &str, toolset: &str| -> Result<Vec<Value>> {
        let listing = cmd!(sh, "{program} tools --json --profile {profile} --toolsets {toolset}");
        let listing = listing.env("MEMOS_HISTORY", folder.path()).env("MEMOS_FILES", folder.path());
        let mut listing: Value =
            serde_json::from_str(&listing.env_remove("MEMOS_READ_ONLY").read()?)?;
        Ok(std::mem::take(listing["tools"].as_array_mut().context("no list of tools")?))
    };

    let mut page = HEADER.to_owned();
    let mut described = Vec::new();
    for toolset in TOOLSETS {
        writeln!(page, "\n## Toolset `{toolset}`")?;
        for tool in list("api", toolset)? {
            // `approve` comes with every toolset that writes.
            if !described.contains(&tool) {
                describe(&mut page, &tool)?;
                described.push(tool);
            }
        }
    }
    ensure!(described.len() == list("api", "all")?.len(), "a toolset is missing from TOOLSETS");
    writeln!(page, "\n## Only with `--profile notes`")?;
    for tool in list("notes", "all")?.iter().filter(|tool| !described.contains(tool)) {
        describe(&mut page, tool)?;
    }

    if args.check {
        ensure!(sh.read_file(PAGE)? == page, "{PAGE} is stale: run `cargo xtask docs`");
        return Ok(());
    }
    Ok(sh.write_file(PAGE, page)?)
}

fn describe(page: &mut String, tool: &Value) -> Result<()> {
    let hint = |name: &str| tool["annotations"][name] == true;
    let effect = match (hint("readOnlyHint"), hint("destructiveHint"), hint("idempotentHint")) {
        (true, ..) => "Read-only.",
        (_, true, true) => "Destructive, idempotent.",
        (_, true, false) => "Destructive.",
        (_, false, true) => "Adds, idempotent.",
        (_, false, false) => "Adds.",
    };
    writeln!(page, "\n### `{}`\n\n{} *{effect}*", text(&tool["name"]), text(&tool["description"]))?;
    let mut rows = String::new();
    arguments(&mut rows, "", &tool["inputSchema"])?;
    if !rows.is_empty() {
        write!(page, "\n| Argument | Type | Notes |\n|---|---|---|\n{rows}")?;
    }
    Ok(())
}

fn arguments(rows: &mut String, prefix: &str, object: &Value) -> Result<()> {
    for (name, schema) in object["properties"].as_object().into_iter().flatten() {
        let required =
            object["required"].as_array().is_some_and(|all| all.iter().any(|one| one == name));
        let star = if required { "\\*" } else { "" };
        let notes = text(&schema["description"]).replace('|', "\\|").replace('\n', " ");
        writeln!(rows, "| `{prefix}{name}`{star} | {} | {notes} |", kind(schema))?;
        arguments(rows, &format!("{prefix}{name}."), schema)?;
        arguments(rows, &format!("{prefix}{name}[]."), &schema["items"])?;
    }
    Ok(())
}

fn kind(schema: &Value) -> String {
    match (schema["enum"].as_array(), text(&schema["type"])) {
        (Some(values), _) => {
            values.iter().map(|value| format!("`{}`", text(value))).collect::<Vec<_>>().join(", ")
        }
        (None, "array") => format!("list of {}", kind(&schema["items"])),
        (None, name) => name.to_owned(),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
