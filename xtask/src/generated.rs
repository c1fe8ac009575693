//! Builds the project that `memos-mcp-codegen new` writes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::workspace;

/// Builds the binary `name` from a document, with a curation or else with `--all`. The project
/// lies in the workspace's target folder, to share its crates.
pub fn build(name: &str, document: &Path, curation: Option<&Path>) -> Result<PathBuf> {
    let (sh, root) = (workspace::shell()?, workspace::root());
    let generator = workspace::binary("memos-mcp-codegen", false)?;
    let binaries = generator.parent().context("the generator is in no folder")?;
    let target = binaries.parent().context("the generator is not in a target folder")?;
    let project = target.join("generated").join(name);
    let scratch = tempfile::tempdir()?;
    let fresh = scratch.path().join(name);
    let selection =
        curation.map_or(vec![Path::new("--all")], |file| vec![Path::new("--tools"), file]);
    let new = cmd!(sh, "{generator} new {fresh} --spec {document} {selection...} --crates {root}");
    let output = new.quiet().ignore_status().output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    copy_changed(&fresh, &project)?;
    sh.change_dir(&project);
    let build = cmd!(sh, "cargo build --quiet --target-dir {target}");
    let output = build.env("CARGO_INCREMENTAL", "0").quiet().ignore_status().output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() && messages.is_empty(), "no clean build:\n{messages}");
    Ok(binaries.join(name))
}

/// Leaves alone the files that are already the same, so that Cargo does not build them again.
fn copy_changed(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            copy_changed(&entry.path(), &to.join(entry.file_name()))?;
        }
    } else if fs::read(to).ok() != Some(fs::read(from)?) {
        fs::copy(from, to)?;
    }
    Ok(())
}
