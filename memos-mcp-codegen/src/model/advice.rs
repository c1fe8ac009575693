//! What a curation's author should look at, and what `--all` leaves out.

use std::fmt;

use heck::ToSnakeCase;
use indexmap::IndexMap;
use serde_json::json;

use super::{By, Definition, Model, Presence, Tool, Type, secrets};
use crate::api::{Heading, Location};

const MAX_ROWS: usize = 5;
pub const READ_ONLY: &str = "hints = { read_only = true }";

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Concern {
    ReturnsSecret,
    TakesSecret,
    LikelyRead,
    NoPaging,
    CommonHeader,
}

/// For each concern, pairs of what it is about and the line to add.
pub struct Advice(IndexMap<Concern, Vec<(String, String)>>);

impl Concern {
    fn heading(self) -> &'static str {
        match self {
            Self::ReturnsSecret => "These may return a secret. Add under [schema], or remove them",
            Self::TakesSecret => "These take a secret from the model. Add to each, or remove it",
            Self::LikelyRead => "These count as writes, but may only read. If one does, add to it",
            Self::NoPaging => {
                "These listings may have more than they can ask for. Complete and add"
            }
            Self::CommonHeader => "Most tools take these headers. Add to a [[rule]]",
        }
    }
}

/// Needs the tool's arguments to have the document's names still, as a curation's paths do.
pub fn about(tool: &Tool, definitions: &[Definition]) -> Vec<(Concern, String)> {
    let mut advice = Vec::new();
    if let Some(holder) = secrets::holder(&tool.output, definitions) {
        let keys = holder.fields().iter().filter(|it| it.is_secret).map(|it| &it.key);
        let keys = json!(keys.collect::<Vec<_>>());
        advice.push((
            Concern::ReturnsSecret,
            match &holder.component {
                Some(name) => format!("{}.omit = {keys}", json!(name)),
                None => {
                    format!("# {keys} is in a schema without a name, which an overlay can give it")
                }
            },
        ));
    }
    let taken = secrets::paths(tool.input, definitions);
    if !taken.is_empty() {
        advice.push((Concern::TakesSecret, format!("hide = {}", json!(taken)).replace(".*", "")));
    }
    if let Some(paging) = &tool.endpoint.paging
        && matches!(paging.by, By::Nothing)
        && (paging.more.is_some() || paging.total.is_some())
    {
        advice.push((Concern::NoPaging, r#"paging = { token = "…", next = "…" }"#.to_owned()));
    }
    advice
}

impl Model<'_> {
    pub fn advice(&self) -> Advice {
        let mut rows = IndexMap::<_, Vec<_>>::new();
        let mut headers = IndexMap::<_, (usize, bool)>::new();
        for tool in &self.tools {
            for (concern, line) in &tool.advice {
                rows.entry(*concern).or_default().push((tool.name.clone(), line.clone()));
            }
            let arguments = self.definitions[tool.input.0].fields();
            for header in
                tool.endpoint.parameters.iter().filter(|it| it.location == Location::Header)
            {
                if let Some(field) = arguments.iter().find(|it| it.key == header.argument) {
                    let (uses, is_required) = headers.entry(header.name).or_default();
                    *uses += 1;
                    *is_required |= field.presence == Presence::Required;
                }
            }
        }
        for (name, (uses, is_required)) in headers {
            if uses > 1 && 4 * uses >= 3 * self.tools.len() {
                let common = rows.entry(Concern::CommonHeader).or_default();
                common.push((name.to_owned(), format!("hide = [{}]", json!(name))));
                let value = format!("defaults.{} = \"…\"", json!(name));
                common.extend(is_required.then(|| (name.to_owned(), value)));
            }
        }
        rows.sort_keys();
        Advice(rows)
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (concern, rows) in &self.0 {
            writeln!(f, "\n{}:", concern.heading())?;
            let mut by_line = IndexMap::<_, Vec<&str>>::new();
            for (subject, line) in rows {
                by_line.entry(line).or_default().push(subject);
            }
            for (line, subjects) in by_line.iter().take(MAX_ROWS) {
                let shown = subjects[..subjects.len().min(MAX_ROWS)].join(", ");
                writeln!(f, "  {line}    # {shown}{}", and_more(subjects.len()))?;
            }
            if by_line.len() > MAX_ROWS {
                writeln!(f, " {}", and_more(by_line.len()))?;
            }
        }
        Ok(())
    }
}

fn and_more(count: usize) -> String {
    if count > MAX_ROWS { format!(" and {} more", count - MAX_ROWS) } else { String::new() }
}

/// Why `--all` leaves an operation out although it could be a tool.
pub fn reason_to_leave_out(heading: &Heading, tool: &Tool, types: &[Definition]) -> Option<String> {
    const OWN: [&str; 6] = ["me", "my", "myself", "self", "whoami", "current"];
    const TOKENS: [&str; 6] =
        ["token", "apikey", "api_key", "api_token", "access_token", "auth_token"];
    if let Some(mark) = heading.exclusion() {
        return Some(format!("the document marks it `{mark}`"));
    }
    let path = heading.path.to_snake_case();
    let is_own = path.split('_').any(|word| OWN.contains(&word));
    let is_token = TOKENS.iter().any(|it| path.trim_end_matches('s').ends_with(it));
    let has_token = match tool.output.leaf() {
        Type::Named(id) => {
            types[id.0].fields().iter().any(|it| it.is_secret && TOKENS.contains(&&*it.name))
        }
        _ => false,
    };
    // Any two of the three are plain enough. A path with a parameter may be about someone else.
    let signs = [is_own, is_token, has_token].into_iter().filter(|sign| *sign).count();
    (signs >= 2 && heading.method != "delete" && !heading.path.contains('{'))
        .then(|| "it returns the caller's own token".to_owned())
}
