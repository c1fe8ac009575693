//! A child process that answers each line of JSON with another.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Stopped when dropped.
pub struct Lines {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Lines {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let input = process.stdin.take().context("no stdin")?;
        let output = BufReader::new(process.stdout.take().context("no stdout")?);
        Ok(Self { process, input, output })
    }

    pub fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.input.write_all(format!("{message}\n").as_bytes())?)
    }

    pub fn ask(&mut self, message: &Value) -> Result<Value> {
        self.send(message)?;
        let mut line = String::new();
        ensure!(self.output.read_line(&mut line)? > 0, "the process ended at {message}");
        Ok(serde_json::from_str(&line)?)
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
