//! Calls each tool of a generated server over stdio, and judges its request and its results.

use std::{path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use http::Method;
use memos_mcp_codegen::Checked;
use serde_json::Value;

use super::{
    Failure, portable,
    recorder::Recorder,
    replies::{self, Reply},
    sample::{Sample, Wanted},
    validator::Validator,
};
use crate::client::{self, Client};

/// An input schema cannot say all that the document demands, such as which fields of a union go
/// together, so a call may be tried again with other arguments.
const ATTEMPTS: u64 = 12;

#[derive(Default)]
pub struct Tally {
    pub calls: usize,
    pub valid: usize,
    pub at_first_try: usize,
    pub replies: usize,
    pub delivered: usize,
    pub failures: Vec<Failure>,
}

pub async fn call_all(
    binary: &Path,
    document: &Value,
    checked: &Checked<'_>,
    recorder: &Recorder,
    validator: Validator,
    verbose: bool,
) -> Result<Tally> {
    let mut session = Session {
        server: start(binary, checked, recorder).await?,
        recorder,
        validator,
        sent: None,
    };
    let tools = session.server.tools().await?;
    ensure!(tools.len() == checked.tools(), "the server lists {} tools", tools.len());
    let mut tally = Tally::default();
    for tool in &tools {
        let name = tool["name"].as_str().unwrap_or_default();
        let listing = checked.listings().iter().find(|listing| listing.tool == name);
        let route = &listing.with_context(|| format!("no operation has the tool {name}"))?.route;
        let failure = |check, cause| Failure { tool: name.to_owned(), check, cause };
        tally
            .failures
            .extend(portable::check(tool).err().map(|it| failure("schema", format!("{it:#}"))));
        for (check, wanted) in [("required", Wanted::Required), ("all", Wanted::All)] {
            tally.calls += 1;
            let (mut sample, mut causes) = (Sample::default(), Vec::<String>::new());
            for attempt in 0..ATTEMPTS {
                if causes.last().is_none_or(|cause| !sample.follow(cause)) {
                    sample = Sample::new(&tool["inputSchema"], wanted, attempt);
                }
                let Some(cause) = session.fault(name, route, &sample).await? else { break };
                if verbose {
                    eprintln!("{name} {check} #{attempt}: {cause}\n    {}", sample.arguments);
                }
                causes.push(cause);
            }
            tally.at_first_try += usize::from(causes.is_empty());
            if causes.len() as u64 == ATTEMPTS {
                tally.failures.push(failure(check, causes.swap_remove(0)));
            } else {
                tally.valid += 1;
            }
        }
        let Some(arguments) = session.sent.take() else { continue };
        let schema = tool.get("outputSchema").map(jsonschema::validator_for).transpose()?;
        let mut losses = Vec::new();
        for reply in replies::of(document, route) {
            let loss = session.loss(name, route, &arguments, &reply, schema.as_ref()).await?;
            tally.replies += 1;
            tally.delivered += usize::from(loss.is_none());
            losses.extend(loss.map(|loss| format!("a reply {}: {loss}", reply.kind)));
        }
        tally.failures.extend(losses.into_iter().next().map(|loss| failure("reply", loss)));
    }
    Ok(tally)
}

/// The server, aimed at the recorder, with a made-up secret for each of its security schemes.
async fn start(binary: &Path, checked: &Checked<'_>, recorder: &Recorder) -> Result<Client> {
    let name = binary.file_name().unwrap_or_default().to_string_lossy();
    let prefix = name.to_ascii_uppercase().replace('-', "_");
    let secrets =
        checked.schemes().into_iter().map(|it| (format!("{prefix}_{}", it.name), "a:secret"));
    let mut command = Command::new(binary);
    command.args(["stdio", "--log-level", "off", "--toolsets", "all", "--url", &recorder.url]);
    command.args(["--max-result-bytes", "0", "--tool-search", "off", "--risky", "allow"]);
    command.env_clear().envs(secrets);
    Client::stdio(command)?.initialized().await
}

fn method_of(route: &str) -> Result<Method> {
    Ok(route.split(' ').next().unwrap_or_default().parse()?)
}

struct Session<'a> {
    server: Client,
    recorder: &'a Recorder,
    validator: Validator,
    /// The last arguments for which a request was sent.
    sent: Option<Value>,
}

impl Session<'_> {
    /// The result, which may be a tool error.
    async fn call(&self, tool: &str, arguments: &Value) -> Result<Value> {
        let reply = self.server.raw("tools/call", &client::call(tool, arguments.clone())).await?;
        Ok(serde_json::from_slice::<Value>(&reply)?["result"].take())
    }

    /// Makes one call, and says what is wrong with it.
    async fn fault(&mut self, tool: &str, route: &str, sample: &Sample) -> Result<Option<String>> {
        let result = self.call(tool, &sample.arguments).await?;
        let (method, requests) = (method_of(route)?, self.recorder.take());
        let (own, reads): (Vec<_>, Vec<_>) =
            requests.iter().partition(|(head, _)| head.method == method);
        // A write may be read before and after.
        if reads.len() > 2 || reads.iter().any(|(head, _)| head.method != Method::GET) {
            return Ok(Some(format!("it sent {} other requests", reads.len())));
        }
        let [(head, body)] = own[..] else {
            let refusal = result["content"][0]["text"].as_str().unwrap_or_default();
            return Ok(Some(format!("refused: {refusal}")));
        };
        self.sent = Some(sample.arguments.clone());
        let sent = format!("{} {:?} {}", head.uri, head.headers, String::from_utf8_lossy(body));
        if let Some(lost) = sample.markers.iter().find(|marker| !sent.contains(*marker)) {
            return Ok(Some(format!("the value {lost} was not sent")));
        }
        let errors = self.validator.errors(route, head, body)?;
        Ok((!errors.is_empty()).then(|| format!("invalid: {}", errors.join("; "))))
    }

    /// Answers one call with a reply, and says what of it does not reach the caller.
    async fn loss(
        &mut self,
        tool: &str,
        route: &str,
        arguments: &Value,
        reply: &Reply,
        schema: Option<&jsonschema::Validator>,
    ) -> Result<Option<String>> {
        self.recorder.answer_next_with(
            method_of(route)?,
            reply.status.try_into()?,
            reply.body.to_string(),
        );
        let result = self.call(tool, arguments).await?;
        self.recorder.take();
        let (shown, text) = (&result["structuredContent"], result["content"].to_string());
        Ok(if result["isError"] == true {
            Some(format!("an error: {text:.300}"))
        } else if let Some(Err(error)) = schema.map(|schema| schema.validate(shown)) {
            Some(format!("the result breaks its schema at {}", error.instance_path()))
        } else if reply.kind == replies::DESCRIBED
            && text.contains("differs from the API's document")
        {
            Some(format!("it is said to differ: {}", shown["notice"]))
        } else {
            let lost = reply.markers().into_iter().find(|marker| !text.contains(marker));
            lost.map(|lost| format!("the value {lost} is lost"))
        })
    }
}
