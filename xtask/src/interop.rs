//! Uses every tool, resource and prompt through the official MCP clients.
//!
//! A client fails if it rejects a result, writes anything on stderr, or gets a wrong answer.

mod asking;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::{Value, json};
use xshell::{Cmd, Shell, cmd};

use crate::{
    python,
    scratch::{self, Scratch},
    served::Served,
    tour::{self, Step, Tour},
    workspace,
};

#[derive(clap::Args)]
pub struct Args {
    /// The `memos-mcp` to use, such as one from a release. The default is a fresh debug build.
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    #[command(flatten)]
    memos: scratch::Choice,
    /// The clients to use. The default is all of them.
    clients: Vec<Client>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    /// `@modelcontextprotocol/sdk`, which speaks 2025-11-25.
    Typescript1,
    /// `@modelcontextprotocol/client`, set to speak 2026-07-28.
    Typescript2,
    /// `mcp`, which picks 2026-07-28.
    Python,
    /// The Inspector's command line.
    Inspector,
}

#[tokio::main]
pub async fn run(Args { binary, memos: choice, clients }: Args) -> Result<()> {
    let (scripts, binary) = (Scripts::install()?, workspace::product(binary, false)?);
    for &client in if clients.is_empty() { Client::value_variants() } else { &clients } {
        for (profile, transport) in
            [("api", "stdio"), ("api", "http"), ("notes", "stdio"), ("notes", "http")]
        {
            let (memos, history) = (Scratch::start(&choice).await?, tempfile::tempdir()?);
            let mut parts = vec!["protocol", "resources", "tasks", profile];
            parts.extend((profile == "api").then_some("before_spaces"));
            let mut steps = Tour::set_up(&memos.ana, 1).await.round(&parts).await?;
            let (history, token) = (history.path().to_string_lossy(), &memos.ana.token);
            let settings = [
                ("MEMOS_URL", &*memos.ana.url),
                ("MEMOS_TOKEN", token),
                ("MEMOS_PROFILE", profile),
                ("MEMOS_HISTORY", &history),
            ];
            let ours =
                |line: &[&str]| cmd!(scripts.sh, "{binary} {line...}").env_clear().envs(settings);
            // Over either transport, a client undoes what another process has done.
            let pin = ours(&["call", "update_memos", r#"{"names": ["scrap"], "pinned": true}"#]);
            steps.splice(1..1, tour::history(&output(pin)?["change"]));

            let served = Served::of(&mut ours(&["serve"]).into())?;
            let variables =
                Value::from_iter([&settings[..], &[("MEMOS_LOG_LEVEL", "warn")]].concat());
            let target = |served: &Served| match transport {
                "http" => json!({"url": served.url, "token": token}),
                _ => json!({"command": binary, "env": variables}),
            };
            let run = format!("{client:?}, {profile} profile, {transport}");
            let tools = scripts.tour(client, &target(&served), &steps).context(run.clone())?;
            println!("{run}: {tools} tools called on {}, no warning", memos.name);

            // The Inspector starts anew for each call, so nothing stays held for it.
            if profile == "api" && client != Client::Inspector {
                // Before 2026-07-28, a form over HTTP needs a session.
                let sessions = (client == Client::Typescript1).then_some("--sessions");
                let served = Served::of(&mut ours(&["serve"]).args(sessions).into())?;
                let asked = asking::run(&scripts, client, &target(&served), &memos.ana).await;
                asked.context(run.clone())?;
                println!("{run}: declined and agreed in a form, and agreed through `approve`");
            }
        }
    }
    Ok(())
}

pub struct Scripts {
    pub sh: Shell,
    pub python: PathBuf,
}

impl Scripts {
    pub fn install() -> Result<Self> {
        let sh = workspace::shell()?;
        sh.change_dir("xtask/src/interop");
        // The Inspector is to keep out of the user's keychain and home folder.
        sh.set_var("MCP_INSPECTOR_SECRET_STORE", "memory");
        sh.set_var("MCP_STORAGE_DIR", workspace::root().join("target/inspector"));
        cmd!(sh, "npm install --no-package-lock --loglevel=error --no-audit --no-fund").run()?;
        cmd!(sh, "node_modules/.bin/tsc").run()?;
        Ok(Self { sh, python: python::install("interop")? })
    }

    pub fn lint(&self) -> Result<()> {
        let files = ["browser.ts", "client.ts", "sign_in.ts"];
        Ok(cmd!(self.sh, "node_modules/.bin/biome ci --error-on-warnings {files...}").run()?)
    }

    /// Takes steps that list the tools and call each, and returns how many there were.
    pub fn tour(&self, client: Client, target: &Value, steps: &[Step]) -> Result<usize> {
        let results = self.take(client, target, steps, &[])?;
        let listed = results[0]["tools"].as_array().context("the first step lists the tools")?;
        tour::check_complete(steps, listed)?;
        Ok(listed.iter().filter(|tool| tool["name"] != "approve").count())
    }

    /// Takes the steps, and returns their checked results. A client that is given `forms` has
    /// elicitation, and must be asked each of them in turn.
    fn take(
        &self,
        client: Client,
        target: &Value,
        steps: &[Step],
        forms: &[Value],
    ) -> Result<Vec<Value>> {
        let Self { sh, python } = self;
        let plan = json!({"target": target, "steps": steps, "forms": forms}).to_string();
        let script = |command: Cmd<'_>| Ok(serde_json::from_value(output(command.stdin(&plan))?)?);
        let results: Result<Vec<Value>> = match client {
            Client::Typescript1 => script(cmd!(sh, "node node_modules/.built/client.js 1")),
            Client::Typescript2 => script(cmd!(sh, "node node_modules/.built/client.js 2")),
            Client::Python => script(cmd!(sh, "{python} -W error client.py")),
            Client::Inspector => steps.iter().map(|step| self.inspect(target, step)).collect(),
        };
        let results = results?;
        ensure!(results.len() == steps.len(), "some steps have no result");
        for (step, result) in steps.iter().zip(&results) {
            step.check(result)?;
        }
        Ok(results)
    }

    fn inspect(&self, target: &Value, Step { method, params, fails, .. }: &Step) -> Result<Value> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let pairs = |object: &Value| -> Vec<String> {
            let pairs = object.as_object().into_iter().flatten();
            pairs.map(|(name, value)| format!("{name}={}", text(value))).collect()
        };
        let mut flags = vec![text(target.get("url").unwrap_or(&target["command"]))];
        let mut flag = |name: &str, value: String| flags.extend([name.to_owned(), value]);
        match target["token"].as_str() {
            Some(token) => flag("--header", format!("Authorization: Bearer {token}")),
            None => pairs(&target["env"]).into_iter().for_each(|pair| flag("-e", pair)),
        }
        match method.as_str() {
            "tools/call" => {
                flag("--tool-name", text(&params["name"]));
                flag("--tool-args-json", params["arguments"].to_string());
            }
            "prompts/get" => {
                flag("--prompt-name", text(&params["name"]));
                pairs(&params["arguments"])
                    .into_iter()
                    .for_each(|pair| flag("--prompt-args", pair));
            }
            "resources/read" => flag("--uri", text(&params["uri"])),
            _ => {}
        }
        let command =
            cmd!(self.sh, "node_modules/.bin/mcp-inspector --cli {flags...} --method {method}");
        if *fails {
            // It prints the result, and then reports the tool error as its own.
            return Ok(serde_json::from_slice(&command.ignore_status().output()?.stdout)?);
        }
        output(command)
    }
}

/// The JSON that a client prints, if it has nothing to say on stderr.
fn output(command: Cmd<'_>) -> Result<Value> {
    let output = command.ignore_status().output()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() && stderr.is_empty(), "{}: {stderr}", output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}
