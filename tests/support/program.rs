//! The built `memos-mcp`, run as a user would run it.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::{Client, Memos, http_transport};

/// The command for the Memos at `url`, with none of the developer's own settings.
pub fn program(url: &str, token: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_memos-mcp"));
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("MEMOS_"))
    {
        command.env_remove(name);
    }
    // A test that wants a history names a folder, or a home, of its own.
    let state = concat!(env!("CARGO_TARGET_TMPDIR"), "/state");
    command.env("MEMOS_HISTORY", "off").env("XDG_STATE_HOME", state).env("LOCALAPPDATA", state);
    command.env("MEMOS_URL", url).stdin(Stdio::null()).kill_on_drop(true);
    if !token.is_empty() {
        command.env("MEMOS_TOKEN", token);
    }
    command
}

/// How a command ended.
#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub async fn of(command: &mut Command) -> Self {
        let output = command.output().await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

/// A running `memos-mcp serve`, stopped when dropped.
pub struct Served {
    /// Ends in `/mcp`.
    pub url: String,
    pub process: Child,
}

impl Served {
    /// Starts it on a port of its own choice, which it names on stderr.
    pub async fn start(mut command: Command, flags: &[&str]) -> Self {
        let mut process = command
            .args(["serve", "--listen", "127.0.0.1:0"])
            .args(flags)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
        let url = loop {
            let line = log.next_line().await.unwrap().expect("`serve` ended without listening");
            println!("{line}");
            let mut words = line.split([' ', '=', '"']);
            if let Some(url) =
                words.find(|word| word.starts_with("http://127.0.0.1:") && word.ends_with("/mcp"))
            {
                break url.to_owned();
            }
        };
        tokio::spawn(async move {
            while let Ok(Some(line)) = log.next_line().await {
                println!("{line}");
            }
        });
        Self { url, process }
    }

    pub async fn client(&self, token: &str) -> Client {
        Client::over(http_transport(&self.url, token, &[])).await
    }
}

impl Memos {
    /// The command, as ana.
    pub fn program(&self) -> Command {
        program(&self.url, &self.ana.token)
    }

    /// Runs a command such as `["doctor"]` to its end, as ana.
    pub async fn run(&self, arguments: &[&str]) -> Output {
        Output::of(self.program().args(arguments)).await
    }

    /// The program over stdio, as ana.
    pub async fn stdio(&self, flags: &[&str]) -> Client {
        Client::of_program(self.program().args(flags)).await
    }

    /// The program over HTTP, with no token of its own.
    pub async fn serve(&self, flags: &[&str]) -> Served {
        Served::start(program(&self.url, ""), flags).await
    }
}
