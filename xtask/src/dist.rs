//! Makes the release archive and the Claude Desktop bundle, for the machine that it runs on.

use std::{
    env::consts::{ARCH, EXE_SUFFIX, OS},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use crate::workspace;

const NAME: &str = "memos-mcp";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The bundle format's own tool. Its `pack` validates the manifest first.
const MCPB: &str = "@anthropic-ai/mcpb@2.1.2";

/// Each shell, and the name under which it looks for completions.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "memos-mcp.bash"),
    ("elvish", "memos-mcp.elv"),
    ("fish", "memos-mcp.fish"),
    ("powershell", "_memos-mcp.ps1"),
    ("zsh", "_memos-mcp"),
];

#[derive(clap::Args)]
pub struct Args {
    /// The `memos-mcp` to pack. The default is a fresh release build.
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

pub fn run(Args { binary }: Args) -> Result<()> {
    let binary = std::path::absolute(binary.map_or_else(|| workspace::binary(NAME, true), Ok)?)?;
    let sh = workspace::shell()?;
    let out = sh.create_dir("target/dist")?;
    let stem = format!("{NAME}-{VERSION}-{ARCH}-{OS}");
    let scratch = sh.create_temp_dir()?;
    let folder = sh.create_dir(scratch.path().join(&stem))?;
    sh.copy_file(&binary, folder.join(program()))?;
    for file in ["LICENSE", "README.md"] {
        sh.copy_file(file, &folder)?;
    }

    let bundle = out.join(format!("{stem}.mcpb"));
    let manifest_file = folder.join("manifest.json");
    sh.write_file(&manifest_file, format!("{:#}\n", manifest(&sh, &binary)?))?;
    let npx = if cfg!(windows) { "npx.cmd" } else { "npx" };
    cmd!(sh, "{npx} --yes {MCPB} pack {folder} {bundle}")
        .env("npm_config_update_notifier", "false")
        .run()
        .context("the bundle is packed by a tool that needs Node.js")?;
    sh.remove_path(manifest_file)?;

    for (shell, file) in COMPLETIONS {
        let script = cmd!(sh, "{binary} completions {shell}").read()?;
        sh.write_file(folder.join("completions").join(file), script + "\n")?;
    }
    let (archive, scratch) = (out.join(format!("{stem}.tar.gz")), scratch.path());
    cmd!(sh, "tar -czf {archive} -C {scratch} {stem}").run()?;
    println!("{}\n{}", archive.display(), bundle.display());
    Ok(())
}

fn program() -> String {
    format!("{NAME}{EXE_SUFFIX}")
}

fn manifest(sh: &Shell, binary: &Path) -> Result<Value> {
    let mut list = cmd!(sh, "{binary} tools --json");
    // The developer's own settings must not narrow the list.
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("MEMOS_"))
    {
        list = list.env_remove(name);
    }
    let listing: Value = serde_json::from_str(&list.read()?)?;
    let tools = listing["tools"].as_array().context("`tools --json` printed no tools")?.iter();
    let tools = tools.map(|tool| json!({"name": tool["name"], "description": tool["description"]}));
    let platform = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    Ok(json!({
        "manifest_version": "0.3",
        "name": NAME,
        "display_name": "Memos",
        "version": VERSION,
        "description": "Search, write and organise the notes on your Memos server.",
        "author": {"name": "The memos-mcp contributors"},
        "license": env!("CARGO_PKG_LICENSE"),
        "compatibility": {"platforms": [platform]},
        "server": {
            "type": "binary",
            "entry_point": program(),
            "mcp_config": {
                "command": format!("${{__dirname}}/{}", program()),
                "env": {
                    "MEMOS_URL": "${user_config.url}",
                    "MEMOS_TOKEN": "${user_config.token}",
                    "MEMOS_READ_ONLY": "${user_config.read_only}",
                },
            },
        },
        "user_config": {
            "url": {
                "type": "string",
                "title": "Memos URL",
                "description": "The address of Memos' home page, such as https://memos.example.com.",
                "required": true,
            },
            "token": {
                "type": "string",
                "title": "Access token",
                "description": "Create one in Memos' settings, under your account.",
                "required": true,
                "sensitive": true,
            },
            "read_only": {
                "type": "boolean",
                "title": "Read only",
                "description": "Offer only the tools that change nothing.",
                "default": false,
            },
        },
        "tools": tools.collect::<Value>(),
        "prompts_generated": true,
    }))
}
