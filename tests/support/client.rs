//! rmcp's client, with the few calls that tests make.

use std::process::Stdio;
use std::sync::Mutex;

use clap::Parser;
use memos_mcp::Credentials;
use rmcp::model::{CallToolRequestParams, CallToolResult, Tool};
use rmcp::service::RunningService;
use rmcp::transport::IntoTransport;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::Value;
use tokio::process::{Child, Command};

use super::{Memos, Rest};

/// It has no forms, and its person agrees to each held write unless told otherwise.
pub struct Client {
    /// For resources, prompts and the rest of the protocol.
    pub mcp: RunningService<RoleClient, ()>,
    process: Option<Child>,
    agrees: bool,
    questions: Mutex<Vec<String>>,
}

impl Client {
    pub async fn over<E, A>(transport: impl IntoTransport<RoleClient, E, A>) -> Self
    where
        E: std::error::Error + Send + Sync + 'static,
    {
        let mcp = ().serve(transport).await.expect("an MCP handshake");
        Self { mcp, process: None, agrees: true, questions: Mutex::default() }
    }

    /// Starts a command and speaks to it over stdio.
    pub async fn of_program(command: &mut Command) -> Self {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let pipes = (process.stdout.take().unwrap(), process.stdin.take().unwrap());
        Self { process: Some(process), ..Self::over(pipes).await }
    }

    pub fn never_agreeing(self) -> Self {
        Self { agrees: false, ..self }
    }

    /// What the person has been asked.
    pub fn questions(&self) -> Vec<String> {
        self.questions.lock().unwrap().clone()
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().and_then(Child::id).expect("a program")
    }

    /// Kills the program, as `kill -9` does.
    pub async fn kill(&mut self) {
        self.process.as_mut().expect("a program").kill().await.unwrap();
    }

    pub async fn tools(&self) -> Vec<Tool> {
        self.mcp.list_all_tools().await.unwrap()
    }

    pub async fn tool_names(&self) -> Vec<String> {
        self.tools().await.into_iter().map(|tool| tool.name.into()).collect()
    }

    pub async fn raw(&self, tool: &str, arguments: Value) -> Result<CallToolResult, ServiceError> {
        let result = self.send(tool, arguments).await?;
        let error = result.content.first().filter(|_| result.is_error == Some(true));
        let last_line = error.and_then(|block| block.as_text()?.text.lines().last());
        let held: Value =
            last_line.and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default();
        let Some(question) = held["question"].as_str() else { return Ok(result) };
        self.questions.lock().unwrap().push(question.to_owned());
        if self.agrees { self.send("approve", held).await } else { Ok(result) }
    }

    async fn send(&self, tool: &str, arguments: Value) -> Result<CallToolResult, ServiceError> {
        let arguments = serde_json::from_value(arguments).expect("arguments are an object");
        self.mcp
            .call_tool(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments))
            .await
    }

    /// The result, or a tool error's text. Either must have the shape that the manual promises.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let result =
            self.raw(tool, arguments).await.unwrap_or_else(|error| panic!("{tool}: {error}"));
        let [block] = &result.content[..] else { panic!("{tool}: not one block: {result:?}") };
        let text = &block.as_text().expect("a text block").text;
        if result.is_error == Some(true) {
            assert_eq!(result.structured_content, None, "{tool}: an error is text only");
            return Err(text.clone());
        }
        let value = result
            .structured_content
            .filter(Value::is_object)
            .unwrap_or_else(|| panic!("{tool}: no object beside {text}"));
        assert_eq!(
            serde_json::from_str::<Value>(text).unwrap(),
            value,
            "{tool}: the text is not the result"
        );
        Ok(value)
    }

    /// The result of a call that must succeed.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments.clone())
            .await
            .unwrap_or_else(|error| panic!("{tool} {}: {error}", short(&arguments)))
    }

    /// The error of a call that must fail.
    pub async fn refused(&self, tool: &str, arguments: Value) -> String {
        match self.call(tool, arguments.clone()).await {
            Ok(result) => {
                panic!("{tool} {} was not refused: {}", short(&arguments), short(&result))
            }
            Err(error) => error,
        }
    }
}

fn short(value: &Value) -> String {
    value.to_string().chars().take(600).collect()
}

impl Memos {
    /// The tools as ana, with the default settings.
    pub async fn tools(&self) -> Client {
        self.tools_as(&self.ana, &[]).await
    }

    /// The tools in this process as any user, with flags such as `["--profile", "notes"]`.
    pub async fn tools_as(&self, user: &Rest, flags: &[&str]) -> Client {
        let flags = settings(self, flags);
        let backend = match self.stand_in {
            Some(_) => self.backend(),
            None => self.tap.around(self.backend()),
        };
        let server = flags.shared.apply(memos_mcp::server(backend, &flags.memos).unwrap()).unwrap();
        let (client_end, server_end) = tokio::io::duplex(1 << 16);
        let (input, output) = tokio::io::split(server_end);
        tokio::spawn(server.serve_lines(Credentials::bearer(&user.token).unwrap(), input, output));
        Client::over(client_end).await
    }
}

pub(super) fn settings(memos: &Memos, flags: &[&str]) -> Flags {
    let mut flags = Flags::try_parse_from(["memos-mcp"].iter().chain(flags)).unwrap();
    flags.memos.address = Some(memos.url.clone());
    flags
}

#[derive(Parser)]
pub(super) struct Flags {
    #[command(flatten)]
    pub memos: memos_mcp::Options,
    #[command(flatten)]
    shared: memos_mcp::serve::cli::Options,
}
