//! What a change must pass.

use anyhow::Result;
use xshell::cmd;

use crate::workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Leave out the checks that need Python and Node.
    #[arg(long)]
    rust_only: bool,
}

pub fn run(Args { rust_only }: Args) -> Result<()> {
    let sh = workspace::shell()?;
    cmd!(sh, "cargo fmt --all --check").run()?;
    cmd!(sh, "cargo clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    cmd!(sh, "cargo clippy --package memos-mcp --no-default-features -- --deny warnings").run()?;
    cmd!(sh, "cargo doc --workspace --no-deps --lib")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    cmd!(sh, "cargo test").run()?;

    // The other chores, through this same program.
    let xtask = std::env::current_exe()?;
    cmd!(sh, "{xtask} docs --check").run()?;
    if !rust_only {
        cmd!(sh, "{xtask} interop --lint").run()?;
        cmd!(sh, "{xtask} bench --lint").run()?;
        cmd!(sh, "{xtask} corpus --lint").run()?;
        cmd!(sh, "{xtask} corpus --small").run()?;
    }
    Ok(())
}
