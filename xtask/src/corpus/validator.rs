//! Runs `validate.py`, which hands requests to openapi-core and bravado-core.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use base64::{Engine, engine::general_purpose::STANDARD};
use http::request::Parts;
use serde_json::json;
use xshell::{Shell, cmd};

use super::lines::Lines;
use crate::workspace;

pub struct Python {
    sh: Shell,
    /// Where the virtual environment keeps its programs.
    bin: PathBuf,
}

impl Python {
    pub fn install() -> Result<Self> {
        let sh = workspace::shell()?;
        sh.change_dir("xtask/src/corpus");
        let environment = workspace::root().join("target/corpus-venv");
        let bin = environment.join("bin");
        cmd!(sh, "python3 -m venv {environment}").quiet().run()?;
        cmd!(sh, "{bin}/pip install -q --disable-pip-version-check -r requirements.txt")
            .quiet()
            .run()?;
        Ok(Self { sh, bin })
    }

    pub fn lint(&self) -> Result<()> {
        let Self { sh, bin } = self;
        cmd!(sh, "{bin}/ruff check --no-cache validate.py").run()?;
        cmd!(sh, "{bin}/ruff format --no-cache --check validate.py").run()?;
        Ok(cmd!(sh, "{bin}/mypy --strict --untyped-calls-exclude=bravado_core --cache-dir={bin}/../mypy validate.py").run()?)
    }

    pub fn validator(&self, document: &Path) -> Result<Validator> {
        let mut command = Command::new(self.bin.join("python"));
        command.arg(self.sh.current_dir().join("validate.py")).arg(document);
        Ok(Validator(Lines::start(&mut command)?))
    }
}

pub struct Validator(Lines);

impl Validator {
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
        Ok(serde_json::from_value(self.0.ask(&request)?)?)
    }
}
