//! What a change must pass.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{interop::Scripts, python, workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Leave out the checks that need more than one Rust toolchain. `.ci/run` installs the rest.
    #[arg(long)]
    rust_only: bool,
}

pub fn run(Args { rust_only }: Args) -> Result<()> {
    let sh = workspace::shell()?;
    let xtask = std::env::current_exe()?;
    // Public test data, which is no part of the repository.
    let shared = workspace::root().join("../shared");
    let has_shared = shared.is_dir();
    if has_shared {
        sh.set_var("MEMOS_WIRE_DOCUMENT", shared.join("memos/wire-26.11.yaml"));
    }

    cmd!(sh, "cargo fmt --all --check").run()?;
    cmd!(sh, "cargo clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    cmd!(sh, "cargo clippy --package memos-mcp --no-default-features -- --deny warnings").run()?;
    check_fuzz_targets(&sh)?;
    cmd!(sh, "cargo doc --workspace --no-deps --lib")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    cmd!(sh, "cargo test --workspace").run()?;
    cmd!(sh, "{xtask} docs --check").run()?;
    if has_shared {
        cmd!(sh, "cargo test --workspace --test shipped_document -- --ignored --skip a_checkouts_")
            .run()?;
        cmd!(sh, "cargo test --workspace --test memos -- --ignored wire::").run()?;
    } else {
        println!("Not run: the checks that need the documents in {}", shared.display());
    }
    if rust_only {
        return Ok(());
    }

    cmd!(sh, "cargo test --workspace --test service -- --ignored").run()?;
    cmd!(sh, "cargo test --workspace --test notes -- --ignored files::pictures").run()?;
    cmd!(sh, "cargo deny check bans licenses sources").run()?;
    check_on_oldest_rust(&sh)?;
    Scripts::install()?.lint()?;
    python::CHORES.into_iter().try_for_each(python::lint)?;
    // The Inspector starts anew for each call, which takes minutes.
    cmd!(sh, "{xtask} interop --stand-in typescript1 typescript2 python").run()?;
    for chore in ["tutorials", "conformance"] {
        cmd!(sh, "{xtask} {chore} --stand-in").run()?;
    }
    if has_shared {
        cmd!(sh, "{xtask} corpus --small").run()?;
    }
    Ok(())
}

/// With the workspace's versions and target folder, most of their crates are checked already.
fn check_fuzz_targets(sh: &Shell) -> Result<()> {
    sh.copy_file("Cargo.lock", "fuzz")?;
    let target = sh.var("CARGO_TARGET_DIR").unwrap_or("target".to_owned());
    let check = cmd!(sh, "cargo check --manifest-path fuzz/Cargo.toml --no-default-features");
    Ok(check.args(["--target-dir", &target]).run()?)
}

fn check_on_oldest_rust(sh: &Shell) -> Result<()> {
    let oldest = env!("CARGO_PKG_RUST_VERSION");
    cmd!(sh, "rustup toolchain install {oldest} --profile minimal --no-self-update").run()?;
    Ok(cmd!(sh, "rustup run {oldest} cargo check --locked").run()?)
}
