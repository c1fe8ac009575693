//! Where the repository is, and how its binaries are built.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// A shell in the repository's root.
pub fn shell() -> Result<Shell> {
    let sh = Shell::new()?;
    sh.change_dir(root());
    Ok(sh)
}

/// The `memos-mcp` that was named on the command line, or else a fresh build.
pub fn product(named: Option<PathBuf>, release: bool) -> Result<PathBuf> {
    Ok(std::path::absolute(named.map_or_else(|| binary("memos-mcp", release), Ok)?)?)
}

/// Builds one of the workspace's binaries and returns its path.
pub fn binary(name: &str, release: bool) -> Result<PathBuf> {
    // A debug build shares its dependencies with the tests; a release has only its own features.
    let scope =
        if release { vec!["--profile=dist", "--package", name] } else { vec!["--workspace"] };
    let sh = shell()?;
    let messages =
        cmd!(sh, "cargo build {scope...} --bin {name} --message-format=json-render-diagnostics")
            .read()?;
    messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("cargo built no binary called {name}"))
}

/// Builds the package `xtask/NAME`, which is outside the workspace, and returns its binary.
pub fn outside_binary(name: &str) -> Result<PathBuf> {
    let (sh, target) = (shell()?, root().join("target/outside"));
    cmd!(sh, "cargo build --quiet --manifest-path xtask/{name}/Cargo.toml --target-dir {target}")
        .run()?;
    Ok(target.join("debug").join(name))
}
