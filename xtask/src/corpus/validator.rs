//! Runs `validate.py`, which hands requests to openapi-core and bravado-core.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use base64::{Engine, engine::general_purpose::STANDARD};
use http::request::Parts;
use serde_json::json;

use crate::{instance::process::Process, workspace};

pub struct Validator(Process);

impl Validator {
    pub fn start(python: &Path, document: &Path) -> Result<Self> {
        let mut command = Command::new(python);
        command.arg(workspace::root().join("xtask/src/corpus/validate.py")).arg(document);
        Ok(Self(Process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?)))
    }

    /// What is wrong with a request for the operation at `route`.
    pub fn errors(&mut self, route: &str, head: &Parts, body: &[u8]) -> Result<Vec<String>> {
        let headers = head.headers.iter();
        let headers =
            headers.map(|(name, it)| (name.as_str(), String::from_utf8_lossy(it.as_bytes())));
        let request = json!({
            "route": route,
            "method": head.method.as_str(),
            "path": head.uri.path(),
            "query": head.uri.query().unwrap_or_default(),
            "headers": headers.collect::<Vec<_>>(),
            "body": STANDARD.encode(body),
        });
        let (Process(child), mut line) = (&mut self.0, String::new());
        child.stdin.as_mut().context("no stdin")?.write_all(format!("{request}\n").as_bytes())?;
        // It writes one line for each of ours, so the buffer takes nothing of a later one.
        BufReader::new(child.stdout.as_mut().context("no stdout")?).read_line(&mut line)?;
        serde_json::from_str(&line).with_context(|| format!("the validator ended at {request}"))
    }
}
