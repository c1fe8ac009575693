//! The peers: installed from their registries on first use, and set up to be quiet and offline.

use std::{path::Path, process::Command};

use anyhow::Result;
use xshell::cmd;

use crate::workspace;

const RMCP_OPENAPI: &str = "rmcp-openapi-server@0.32.1";

pub fn rmcp_openapi() -> Result<Command> {
    let (sh, program) =
        (workspace::shell()?, workspace::root().join("target/peers/bin/rmcp-openapi-server"));
    if !program.exists() {
        cmd!(sh, "cargo install --locked --root target/peers {RMCP_OPENAPI}").run()?;
    }
    let mut command = Command::new(program);
    command.env_clear().env("RMCP_OPENAPI_LOG", "error");
    Ok(command)
}

/// `python` is that of the chore `bench`.
pub fn fastmcp(python: &Path) -> Command {
    let mut command = Command::new(python);
    command.arg(workspace::root().join("xtask/src/bench/fastmcp_peer.py")).env_clear().envs([
        ("FASTMCP_CHECK_FOR_UPDATES", "off"),
        ("FASTMCP_TELEMETRY_MODE", "off"),
        ("FASTMCP_LOG_LEVEL", "ERROR"),
    ]);
    command
}
