//! The `tools` and `call` commands.

use std::io::{self, Write};

use memos_mcp_tools::{Caller, Credentials, Error, ErrorKind, Outcome, Tool, ToolInfo};
use rmcp::model::JsonObject;

use super::signals;
use crate::{Server, narrowing::Narrowing, server::over_mcp};

pub fn list(server: &Server, json: bool) -> Result<(), Error> {
    if json {
        return print(format!(
            r#"{{"tools":{}}}"#,
            server.listing(&Narrowing::default(), &over_mcp())
        ));
    }
    let tools = server.tools();
    let mut infos: Vec<&ToolInfo> = tools.iter().map(Tool::info).collect();
    infos.sort_by_key(|info| info.toolset);
    let name_width = infos.iter().map(|info| info.name.len()).max().unwrap_or(0);
    let toolset_width = infos.iter().map(|info| info.toolset.len()).max().unwrap_or(0);
    infos.into_iter().try_for_each(|ToolInfo { name, toolset, hints, description, .. }| {
        let access = if hints.read_only { "read " } else { "write" };
        let first_line = description.lines().next().unwrap_or_default();
        let summary = first_line.split_inclusive(". ").next().unwrap_or_default().trim_end();
        print(format!("{name:name_width$}  {toolset:toolset_width$}  {access}  {summary}"))
    })
}

pub async fn call(
    server: &Server,
    operator: Credentials,
    name: &str,
    arguments: Option<String>,
    dry_run: bool,
) -> Result<(), Error> {
    let everything = Narrowing::default();
    let (name, permission) = server.resolve(name, &everything)?;
    permission?;
    let arguments = read_arguments(arguments)?;
    let caller = Caller::local(operator);
    if !dry_run {
        server.verify(&caller).await?;
    }
    let caller = Caller { name: server.name_of(&caller), dry_run, ..caller };
    // A signal cancels the call, which then says how far it came.
    let caller = Caller { cancellation: server.shutdown.begun.clone(), ..caller };
    signals::finish(&server.shutdown, async {
        match server.call(name, arguments, caller, &everything).await {
            Outcome::Json(json) => print(json),
            Outcome::Blocks(blocks) => blocks.iter().try_for_each(|block| match block.as_text() {
                Some(block) => print(&block.text),
                None => print(serde_json::json!(block).to_string()),
            }),
            Outcome::Failure(error) if error.kind() == ErrorKind::DryRun => {
                print(error.to_string())
            }
            Outcome::Failure(error) => Err(match error.question() {
                Some(question) => {
                    Error::refused(format!("{error}\n\nOver MCP, they are asked:\n{question}"))
                }
                None => error,
            }),
        }
    })
    .await
}

fn read_arguments(given: Option<String>) -> Result<JsonObject, Error> {
    let text = match given {
        Some(dash) if dash == "-" => io::read_to_string(io::stdin())
            .map_err(|error| Error::arguments(format!("Cannot read stdin: {error}")))?,
        Some(text) => text,
        None => return Ok(JsonObject::new()),
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        Error::arguments(format!(
            r#"The arguments must be one JSON object, such as '{{"name": "value"}}': {error}."#
        ))
    })
}

/// Prints a line. A reader that has seen enough, such as `head`, is no error.
pub fn print(line: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(line.as_ref()).and_then(|()| stdout.write_all(b"\n")) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::other(format!("Cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}
