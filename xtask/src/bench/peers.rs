//! The peers: installed from their registries on first use, and set up to be quiet and offline.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

const RMCP_OPENAPI: &str = "0.32.1";
const FASTMCP: [&str; 3] = ["fastmcp==4.2.12", "uvloop==0.24.0", "httptools==0.9.0"];
const SCRIPT: &str = "xtask/src/bench/fastmcp_peer.py";
const LINTERS: [&str; 2] = ["mypy==2.5.0", "ruff==0.17.8"];
const PIP_INSTALL: [&str; 5] = ["-m", "pip", "--disable-pip-version-check", "install", "--quiet"];

const PROGENITOR_MANIFEST: &str = r#"[workspace]

[package]
name = "progenitor-peer"
edition = "2024"

[dependencies]
prettyplease = "0.3"
progenitor = { version = "=0.16.0", default-features = false }
serde_json = "1"
syn = "3"

[features]
its-defaults = ["progenitor/default"]

[profile.dev]
debug = false
"#;

/// What a build script does with progenitor, with the result on stdout.
const PROGENITOR_MAIN: &str = r#"fn main() -> Result<(), Box<dyn std::error::Error>> {
    let document = std::fs::read(std::env::args().nth(1).ok_or("no document")?)?;
    let document = serde_json::from_slice(&document)?;
    let tokens = progenitor::Generator::default().generate_tokens(&document)?;
    print!("{}", prettyplease::unparse(&syn::parse2(tokens)?));
    Ok(())
}
"#;

pub struct Peers {
    folder: PathBuf,
    sh: Shell,
}

impl Peers {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let sh = Shell::new()?;
        let folder = sh.create_dir(folder)?;
        sh.change_dir(&folder);
        Ok(Self { folder, sh })
    }

    pub fn rmcp_openapi(&self) -> Result<Command> {
        let program = self.folder.join("bin/rmcp-openapi-server");
        if !program.exists() {
            cmd!(
                self.sh,
                "cargo install --locked --root . --version {RMCP_OPENAPI} rmcp-openapi-server"
            )
            .run()?;
        }
        let mut command = Command::new(program);
        command.env_clear().env("RMCP_OPENAPI_LOG", "error");
        Ok(command)
    }

    /// The Python that has FastMCP.
    fn python(&self) -> Result<PathBuf> {
        let python = self.folder.join("fastmcp/bin/python");
        if !self.folder.join("fastmcp/bin/fastmcp").exists() {
            cmd!(self.sh, "python3 -m venv fastmcp").run()?;
            cmd!(self.sh, "{python} {PIP_INSTALL...} {FASTMCP...}").run()?;
        }
        Ok(python)
    }

    pub fn lint(&self) -> Result<()> {
        let (sh, python, cache) = (workspace::shell()?, self.python()?, self.folder.join("mypy"));
        cmd!(sh, "{python} {PIP_INSTALL...} {LINTERS...}").run()?;
        cmd!(sh, "{python} -m ruff check --no-cache {SCRIPT}").run()?;
        cmd!(sh, "{python} -m ruff format --no-cache --check {SCRIPT}").run()?;
        Ok(cmd!(sh, "{python} -m mypy --strict --cache-dir {cache} {SCRIPT}").run()?)
    }

    pub fn fastmcp(&self) -> Result<Command> {
        let mut command = Command::new(self.python()?);
        command.arg(workspace::root().join(SCRIPT));
        command.current_dir(&self.folder).env_clear().envs([
            ("FASTMCP_CHECK_FOR_UPDATES", "off"),
            ("FASTMCP_TELEMETRY_MODE", "off"),
            ("FASTMCP_LOG_LEVEL", "ERROR"),
        ]);
        Ok(command)
    }

    /// The package, and its debug build.
    pub fn progenitor(&self) -> Result<(PathBuf, PathBuf)> {
        let package = self.folder.join("progenitor");
        let program = package.join("target/debug/progenitor-peer");
        if !program.exists() {
            self.sh.write_file(package.join("Cargo.toml"), PROGENITOR_MANIFEST)?;
            self.sh.write_file(package.join("src/main.rs"), PROGENITOR_MAIN)?;
            let _inside = self.sh.push_dir(&package);
            cmd!(self.sh, "cargo build --quiet --target-dir target").run()?;
        }
        Ok((package, program))
    }
}
