//! The `[token]` table: the read that checks a token, and the page that makes one.

use super::{Definition, Presence, Steps, Tool, TypeId, lower::Lowering, paging::SCALAR};
use crate::curation::{Located, TokenTable};

pub struct TokenCheck {
    /// The input of the read.
    pub input: TypeId,
    pub page: Option<String>,
    /// The field of its reply that names the person.
    pub identity: Option<Steps>,
    pub prefix: Option<String>,
    pub help: Option<String>,
}

impl Lowering<'_, '_> {
    pub fn token_check(&mut self, table: &TokenTable, tools: &[Tool]) -> Option<TokenCheck> {
        let TokenTable { check, page, identity, prefix, help } = table;
        if let Some(page) = page
            && !["https://", "http://", "/"].iter().any(|start| page.starts_with(start))
        {
            let error = page.error("`page` is not an address");
            self.report
                .push(error.help("give a URL, or a path on the API's host that starts with `/`"));
        }
        if let Some(prefix) = prefix
            && prefix.contains(|letter| !matches!(letter, ' '..='~'))
        {
            let error = prefix.error("`prefix` goes in a header, so it must be one line of ASCII");
            self.report.push(error.help("write it as `\"Token \"`"));
        }
        let Some(tool) = tools.iter().find(|tool| tool.name == check.value) else {
            let error = check.error(format!("no tool is called `{}`", check.value));
            let error = error.help("give the name of one of this file's tools");
            self.report.push(error.suggest(check, tools.iter().map(|tool| tool.name.as_str())));
            return None;
        };
        if let Some(problem) = why_unfit(tool, tools, &self.definitions) {
            let error = check.error(format!("`{}` cannot check a token: {problem}", tool.name));
            self.report
                .push(error.help("name a read that fails without a good token, such as `GET /me`"));
        }
        let identity =
            identity.as_ref().and_then(|path| self.place(&tool.output, "the reply", path, SCALAR));
        let text = |key: &Option<Located>| key.as_ref().map(|it| it.value.clone());
        Some(TokenCheck {
            input: tool.input,
            page: text(page),
            identity: identity.map(|(steps, _)| steps),
            // A word such as `Token` needs its space, and `key=` none.
            prefix: text(prefix)
                .map(|it| if it.ends_with(char::is_alphanumeric) { it + " " } else { it }),
            help: text(help),
        })
    }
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
