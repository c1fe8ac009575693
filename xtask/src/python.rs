//! The Python scripts of one chore, in an environment with what its `requirements.txt` names.

use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use crate::workspace;

pub const CHORES: [&str; 3] = ["bench", "corpus", "interop"];

/// Installs the environment, and returns its interpreter.
pub fn install(chore: &str) -> Result<PathBuf> {
    let (sh, folder) = (workspace::shell()?, workspace::root().join("target/python").join(chore));
    let (python, list) = (folder.join("bin/python"), format!("xtask/src/{chore}/requirements.txt"));
    if !python.exists() {
        cmd!(sh, "python3 -m venv {folder}").run()?;
    }
    cmd!(sh, "{python} -m pip install -q --disable-pip-version-check -r {list}").quiet().run()?;
    Ok(python)
}

pub fn lint(chore: &str) -> Result<()> {
    let (sh, python, scripts) =
        (workspace::shell()?, install(chore)?, format!("xtask/src/{chore}"));
    cmd!(sh, "{python} -m ruff check --no-cache {scripts}").run()?;
    cmd!(sh, "{python} -m ruff format --no-cache --check {scripts}").run()?;
    let flags = ["--strict", "--untyped-calls-exclude=bravado_core", "--cache-dir=target/mypy"];
    Ok(cmd!(sh, "{python} -m mypy {flags...} {scripts}").run()?)
}
