//! Makes the parts of a release that cargo-dist does not: the Claude Desktop bundle, and the
//! `server.json` for the MCP registry.

use std::{
    env::consts::{ARCH, OS},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use crate::workspace;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The bundle format's own tool. Its `pack` validates the manifest first.
const MCPB: &str = "@anthropic-ai/mcpb@2.1.2";

/// Each system as Rust names it, as a target names it, and as a bundle's manifest does.
const SYSTEMS: [(&str, &str, &str); 3] = [
    ("linux", "unknown-linux-musl", "linux"),
    ("macos", "apple-darwin", "darwin"),
    ("windows", "pc-windows-msvc", "win32"),
];

#[derive(clap::Args)]
pub struct Args {
    /// The `memos-mcp` to pack, for this machine alone. The default is a fresh release build.
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Pack every `TARGET/memos-mcp` in this folder instead.
    #[arg(long, value_name = "FOLDER", conflicts_with = "binary")]
    binaries: Option<PathBuf>,
    /// Also write `server.json`, for a release in this GitHub repository.
    #[arg(long, value_name = "OWNER/NAME")]
    repository: Option<String>,
}

pub fn run(Args { binary, binaries, repository }: Args) -> Result<()> {
    let sh = workspace::shell()?;
    let scratch = sh.create_temp_dir()?;
    let folder = sh.create_dir(scratch.path().join("bundle"))?;
    let (_, system, _) = SYSTEMS.iter().find(|(os, ..)| *os == OS).context("an unknown system")?;
    let this_target = format!("{ARCH}-{system}");

    let mut programs = Vec::new();
    if let Some(binaries) = binaries {
        for path in sh.read_dir(std::path::absolute(binaries)?)? {
            let target = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            programs.push((path.join(program(&target)), target));
        }
    } else {
        programs.push((workspace::product(binary, true)?, this_target.clone()));
    }
    for (file, target) in &programs {
        sh.copy_file(file, sh.create_dir(folder.join(target))?.join(program(target)))?;
    }
    for file in ["LICENSE", "README.md", "xtask/src/dist/launch.sh"] {
        sh.copy_file(file, &folder)?;
    }

    let mut manifest: Value = serde_json::from_str(include_str!("dist/manifest.json"))?;
    let is_packed = |system: &str| programs.iter().any(|(_, target)| target.ends_with(system));
    let platforms = SYSTEMS.iter().filter(|(_, system, _)| is_packed(system));
    manifest["compatibility"]["platforms"] = platforms.map(|(.., name)| *name).collect();
    manifest["version"] = VERSION.into();
    manifest["tools"] = tools(&sh, &folder.join(&this_target).join(program(&this_target)))?;
    sh.write_file(folder.join("manifest.json"), format!("{manifest:#}\n"))?;

    let out = sh.create_dir("target/bundle")?;
    let bundle = out.join("memos-mcp.mcpb");
    let npx = if cfg!(windows) { "npx.cmd" } else { "npx" };
    sh.set_var("npm_config_update_notifier", "false");
    cmd!(sh, "{npx} --yes {MCPB} pack {folder} {bundle}").run().context("this needs Node.js")?;
    if cfg!(unix) {
        check_start(&sh, &bundle, &scratch.path().join("with a space"))?;
    }
    if let Some(repository) = repository {
        let entry = registry_entry(&repository, &sh.read_binary_file(&bundle)?)?;
        sh.write_file(out.join("server.json"), entry)?;
    }
    println!("{}", out.display());
    Ok(())
}

fn program(target: &str) -> &'static str {
    if target.contains("windows") { "memos-mcp.exe" } else { "memos-mcp" }
}

fn tools(sh: &Shell, binary: &Path) -> Result<Value> {
    // The developer's own settings must not narrow the list.
    let listing: Value = serde_json::from_str(
        &cmd!(sh, "{binary} tools --json").env_clear().env("MEMOS_HISTORY", "off").read()?,
    )?;
    let tools = listing["tools"].as_array().context("`tools --json` printed no tools")?.iter();
    Ok(tools
        .map(|tool| json!({"name": tool["name"], "description": tool["description"]}))
        .collect())
}

/// Starts the bundle as its manifest says, with no execute bit on any file.
fn check_start(sh: &Shell, bundle: &Path, folder: &Path) -> Result<()> {
    cmd!(sh, "npx --yes {MCPB} unpack {bundle} {folder}").run()?;
    cmd!(sh, "find {folder} -type f -exec chmod 600 '{}' +").run()?;
    let manifest: Value = serde_json::from_str(&sh.read_file(folder.join("manifest.json"))?)?;
    let config = &manifest["server"]["mcp_config"];
    let [command, argument] = [&config["command"], &config["args"][0]].map(|text| {
        text.as_str().unwrap_or_default().replace("${__dirname}", &folder.to_string_lossy())
    });
    let version = cmd!(sh, "{command} {argument} --version").read()?;
    ensure!(version == format!("memos-mcp {VERSION}"), "the bundle holds {version}");
    Ok(())
}

fn registry_entry(repository: &str, bundle: &[u8]) -> Result<String> {
    let (owner, _) = repository.split_once('/').context("give --repository as OWNER/NAME")?;
    let sha256: String =
        digest(&SHA256, bundle).as_ref().iter().map(|b| format!("{b:02x}")).collect();
    Ok(include_str!("dist/server.json")
        .replace("{owner}", owner)
        .replace("{repository}", repository)
        .replace("{image}", &repository.to_lowercase())
        .replace("{version}", VERSION)
        .replace("{sha256}", &sha256))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_registry_s_container_keeps_its_home_and_takes_a_time_zone() -> Result<()> {
        let entry: Value = serde_json::from_str(&registry_entry("Owner/name", b"")?)?;
        let image = &entry["packages"][1];
        let mount = &image["runtimeArguments"][0]["value"];
        assert_eq!(mount, "type=volume,src=memos-mcp,dst=/home/nonroot");
        assert!(include_str!("../../Dockerfile").contains("nonroot"), "the home has moved");
        let mut variables = image["environmentVariables"].as_array().into_iter().flatten();
        assert!(variables.any(|variable| variable["name"] == "TZ"));
        Ok(())
    }
}
