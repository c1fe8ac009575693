//! A program's `serve` command, running on a port of its own choice.

use std::{
    io::{self, BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result};

/// Stopped when dropped.
pub struct Served {
    /// Ends in `/mcp`.
    pub url: String,
    process: Child,
}

impl Served {
    pub fn start(program: &Path, flags: &[&str]) -> Result<Self> {
        Self::start_with(program, flags, &[])
    }

    /// `variables` are its whole environment.
    pub fn start_with(program: &Path, flags: &[&str], variables: &[(&str, &str)]) -> Result<Self> {
        let mut command = Command::new(program);
        command.args(["serve", "--listen", "127.0.0.1:0"]).args(flags).env_clear();
        let process = command.envs(variables.iter().copied()).stderr(Stdio::piped()).spawn()?;
        let mut served = Self { url: String::new(), process };
        let mut log = BufReader::new(served.process.stderr.take().context("no stderr")?);
        let mut line = String::new();
        log.read_line(&mut line)?;
        let (_, url) =
            line.split_once("listening on ").with_context(|| format!("serve: {line}"))?;
        served.url = url.trim().to_owned();
        std::thread::spawn(move || io::copy(&mut log, &mut io::sink()));
        Ok(served)
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
