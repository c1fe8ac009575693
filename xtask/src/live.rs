//! Runs the scenarios on a real Memos, where `cargo test` runs them on the notes server.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::cmd;

use crate::{instance::real::RealMemos, workspace};

/// Before it, Memos has a built-in server to compare the `notes` profile with.
const FIRST_WITHOUT_FORMER_SERVER: &str = "0.30";

#[derive(clap::Args)]
pub struct Args {
    /// The Memos program. Repeat it to try several.
    #[arg(long, env = "MEMOS_BIN", default_value = "memos", value_name = "FILE")]
    memos: Vec<PathBuf>,
    /// A database server for Memos, in place of SQLite: `postgres://USER@HOST:PORT` or
    /// `mysql://USER@HOST:PORT`. It must take that user with no password.
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    /// Run only the tests whose names contain one of these.
    filters: Vec<String>,
}

#[tokio::main]
pub async fn run(Args { memos, database, filters }: Args) -> Result<()> {
    let sh = workspace::shell()?;
    let filters = &filters;
    sh.set_var("MEMOS_TEST", "live");
    if let Some(database) = database {
        sh.set_var("MEMOS_TEST_DATABASE", database);
    }
    for program in memos {
        // The tests run in the repository's root, which a relative path is not relative to.
        let program = if program.exists() { std::path::absolute(program)? } else { program };
        cmd!(sh, "{program} --help").quiet().ignore_stdout().run().with_context(|| {
            format!("cannot run {}: put `memos` on the PATH, or set MEMOS_BIN", program.display())
        })?;
        sh.set_var("MEMOS_BIN", &program);
        let tests = ["memos", "notes", "safety", "transfer"].map(|name| format!("--test={name}"));
        cmd!(sh, "cargo test --workspace --no-fail-fast {tests...} -- {filters...}")
            .run()
            .with_context(|| format!("scenarios failed on {}", program.display()))?;
        if filters.is_empty() {
            cmd!(sh, "cargo test --workspace --test notes -- --ignored files::pictures").run()?;
        }
        let version = RealMemos::start(&program).await.version;
        if filters.is_empty() && version.as_str() < FIRST_WITHOUT_FORMER_SERVER {
            cmd!(sh, "cargo test --workspace --test notes -- --ignored former_server").run()?;
        }
    }
    Ok(())
}
