//! Runs the scenarios on a real Memos, where `cargo test` runs them on the notes server.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::cmd;

use crate::workspace;

#[derive(clap::Args)]
pub struct Args {
    /// The Memos program. Repeat it to try several.
    #[arg(long, env = "MEMOS_BIN", default_value = "memos", value_name = "FILE")]
    memos: Vec<PathBuf>,
    /// Run only the tests whose names contain one of these.
    filters: Vec<String>,
}

pub fn run(Args { memos, filters }: Args) -> Result<()> {
    let sh = workspace::shell()?;
    let filters = &filters;
    for program in memos {
        // The tests run in the repository's root, which a relative path is not relative to.
        let program = if program.exists() { std::path::absolute(program)? } else { program };
        cmd!(sh, "{program} --help").quiet().ignore_stdout().run().with_context(|| {
            format!("cannot run {}: put `memos` on the PATH, or set MEMOS_BIN", program.display())
        })?;
        cmd!(sh, "cargo test --workspace --no-fail-fast --test memos --test notes -- {filters...}")
            .env("MEMOS_TEST", "live")
            .env("MEMOS_BIN", &program)
            .run()
            .with_context(|| format!("scenarios failed on {}", program.display()))?;
    }
    Ok(())
}
