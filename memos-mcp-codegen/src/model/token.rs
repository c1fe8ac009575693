//! The `[token]` table: the read that checks a token, and the page that makes one.

use super::{Definition, Presence, Tool, TypeId};
use crate::{curation::TokenTable, report::Report};

pub struct TokenCheck {
    /// The input of the read.
    pub input: TypeId,
    pub page: Option<String>,
}

pub fn token_check(
    TokenTable { check, page }: &TokenTable,
    tools: &[Tool],
    definitions: &[Definition],
    report: &mut Report,
) -> Option<TokenCheck> {
    if let Some(page) = page
        && !["https://", "http://", "/"].iter().any(|start| page.starts_with(start))
    {
        let error = page.error("`page` is not an address");
        report.push(error.help("give a URL, or a path on the API's host that starts with `/`"));
    }
    let Some(tool) = tools.iter().find(|tool| tool.name == check.value) else {
        let error = check.error(format!("no tool is called `{}`", check.value));
        let error = error.help("give the name of one of this file's tools");
        report.push(error.suggest(check, tools.iter().map(|tool| tool.name.as_str())));
        return None;
    };
    if let Some(problem) = why_unfit(tool, tools, definitions) {
        let error = check.error(format!("`{}` cannot check a token: {problem}", tool.name));
        report.push(error.help("name a read that fails without a good token, such as `GET /me`"));
    }
    Some(TokenCheck { input: tool.input, page: page.as_ref().map(|page| page.value.clone()) })
}

fn why_unfit(tool: &Tool, tools: &[Tool], definitions: &[Definition]) -> Option<String> {
    if !tool.hints.read_only {
        return Some("it changes something".to_owned());
    }
    let mut fields = definitions[tool.input.0].fields().iter();
    if let Some(field) = fields.find(|field| matches!(field.presence, Presence::Required)) {
        return Some(format!("it needs the argument `{}`", field.key));
    }
    // A document that names no scheme at all says nothing about this read.
    let takes_token = |tool: &Tool| tool.endpoint.security.iter().any(|set| !set.is_empty());
    (!takes_token(tool) && tools.iter().any(takes_token))
        .then(|| "the document says that it takes none, so any text would pass".to_owned())
}
