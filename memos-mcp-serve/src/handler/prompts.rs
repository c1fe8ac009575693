//! Getting a prompt, once its arguments have been checked.

use std::collections::BTreeMap;

use memos_mcp_tools::Error;
use rmcp::model::{GetPromptRequestParams, GetPromptResult, JsonObject, Prompt};
use serde_json::Value;

use super::request::Request;
use crate::Prompts;

pub async fn get(
    prompts: &dyn Prompts,
    request: Request<'_>,
    params: GetPromptRequestParams,
) -> Result<GetPromptResult, Error> {
    let tools = request.tools();
    let listed = prompts.list(&tools);
    let Some(prompt) = listed.iter().find(|prompt| prompt.name == params.name) else {
        return Err(unknown("prompt", &params.name, listed.iter().map(|prompt| &*prompt.name)));
    };
    let arguments = arguments(prompt, params.arguments.unwrap_or_default())?;
    prompts.get(request.context(), tools, params.name, arguments).await
}

fn arguments(prompt: &Prompt, given: JsonObject) -> Result<BTreeMap<String, String>, Error> {
    let declared = prompt.arguments.as_deref().unwrap_or_default();
    let mut arguments = BTreeMap::new();
    for (name, value) in given {
        if !declared.iter().any(|argument| argument.name == name) {
            return Err(unknown("argument", &name, declared.iter().map(|one| &*one.name)));
        }
        let text = match value {
            Value::Null => continue,
            Value::String(text) => text,
            other => other.to_string(),
        };
        if !text.trim().is_empty() {
            arguments.insert(name, text);
        }
    }
    let mut required = declared.iter().filter(|argument| argument.required == Some(true));
    match required.find(|argument| !arguments.contains_key(&argument.name)) {
        Some(missing) => Err(Error::arguments(format!(
            "The prompt `{}` needs the argument `{}`.",
            prompt.name, missing.name
        ))),
        None => Ok(arguments),
    }
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let known = Some(known.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty());
    let known = known.as_deref().unwrap_or("none");
    Error::arguments(format!("No {kind} is called `{name:.80}`. The {kind}s here are: {known}."))
}
