//! One tool, from an operation and the curation's choices for it.

use heck::{ToKebabCase, ToTitleCase};

use super::{
    Endpoint, Field, Hints, Kind, Side, Tool, Type, TypeId,
    advice::{self, Concern, READ_ONLY},
    lower::{Lowering, Site},
    prose::{self, MAX_DESCRIPTION},
    reads::Reading,
    secrets, writes,
};
use crate::{
    api::{Heading, Operation, Reply},
    curation::{Addition, Choices},
    names,
};

impl<'a, 'd> Lowering<'a, 'd> {
    pub fn tool(
        &mut self,
        name: String,
        heading: &Heading<'d>,
        operation: Operation<'d>,
        choices: &'a Choices,
        input: TypeId,
    ) -> Tool<'d> {
        let method = heading.method.to_ascii_uppercase();
        let mut endpoint =
            Endpoint { method, path: heading.path.to_owned(), ..Endpoint::default() };
        let arguments = self.arguments(&name, &operation, choices, &mut endpoint);
        self.definitions[input.0].kind = Kind::structure(arguments);
        let output = self.output(&name, operation.reply, &choices.add_result);
        self.drain();
        let mut tool = Tool {
            handler: String::new(),
            title: choices.title.as_deref().map_or_else(|| name.to_title_case(), prose::tidy),
            description: self.description(heading, choices),
            toolset: self.toolset(heading, choices),
            hints: self.hints(heading, choices),
            is_pinned: choices.pin,
            endpoint: Endpoint {
                accept: operation.accept.clone(),
                security: operation.security.clone(),
                headers: operation.headers.clone(),
                redirects: operation.redirects.clone(),
                ..endpoint
            },
            name,
            input,
            output,
            advice: Vec::new(),
        };
        // A curation states all that bears on safety, so that no new release can change it.
        let is_uncurated = self.curation.tools.is_empty();
        match self.reading(&tool, heading, &operation).filter(|_| choices.hints.read_only.is_none())
        {
            Some(Reading::Certain) if is_uncurated => {
                tool.hints =
                    Hints { read_only: true, destructive: false, idempotent: true, ..tool.hints };
            }
            Some(_) => tool.advice.push((Concern::LikelyRead, READ_ONLY.to_owned())),
            None => {}
        }
        self.apply_conventions(&mut tool, heading, &operation, choices);
        tool.advice.extend(advice::about(&tool, &self.definitions));
        self.reshape(&mut tool, choices);
        self.allow_queries(&mut tool, choices);
        tool.endpoint.confirm = writes::confirm(&tool, choices, self.report)
            || is_uncurated && writes::plainly_destroys(&tool);
        tool.endpoint.secrets = secrets::paths(tool.input, &self.definitions);
        tool
    }

    fn output(&mut self, tool: &str, reply: Reply, additions: &[Addition]) -> Type {
        let name = names::nested(tool, "Output");
        match (reply, additions.first()) {
            (Reply::Nothing, None) => Type::Empty,
            (Reply::Nothing, Some(_)) => {
                let added = additions.iter().map(|added| self.added_result(added));
                let fields = added.chain([Field::for_other_keys(Type::Extra)]).collect();
                let id = self.define(&name, Side::Reply, String::new());
                self.definitions[id.0].kind = Kind::structure(fields);
                Type::Named(id)
            }
            (_, Some(added)) => {
                let error =
                    added.name.error("`add_result` is for an operation that replies with nothing");
                self.report.push(error.help("use `add` in the `[schema.NAME]` table of its reply"));
                self.output(tool, reply, &[])
            }
            (Reply::Media, None) => Type::Media,
            (Reply::Undescribed, None) => Type::Undescribed,
            (Reply::Json { schema, may_be_empty }, None) => {
                let ty = self.lower(schema, Site::new(Side::Reply, name.clone(), name)).ty;
                let may_be_null = self.api.schemas.get(schema).notes.nullable || may_be_empty;
                if may_be_null && !matches!(ty, Type::Value) {
                    Type::Option(Box::new(ty))
                } else {
                    ty
                }
            }
        }
    }

    fn description(&mut self, heading: &Heading, choices: &Choices) -> String {
        if let Some(curated) = &choices.description {
            let length = curated.trim().chars().count();
            if !(1..=MAX_DESCRIPTION).contains(&length) {
                let error = curated.error(format!("this description has {length} characters"));
                self.report.push(error.help(format!("clients take from 1 to {MAX_DESCRIPTION}")));
            }
            return curated.trim().to_owned();
        }
        let [summary, details] = [heading.summary(), heading.description()]
            .map(|words| prose::tidy(words.unwrap_or_default()));
        let repeats =
            details.to_lowercase().starts_with(summary.to_lowercase().trim_end_matches('.'));
        let words = if repeats { details } else { prose::sentences([summary, details]) };
        let words = if words.is_empty() { prose::tidy(&heading.route()) } else { words };
        let warning = heading.is_deprecated().then(|| "Deprecated.".to_owned());
        prose::shorten(&prose::sentences(warning.into_iter().chain([words])), MAX_DESCRIPTION)
    }

    fn toolset(&mut self, heading: &Heading, choices: &Choices) -> String {
        let usual = |text: &str| names::snake(text, "api").to_kebab_case();
        let Some(curated) = &choices.toolset else {
            return usual(heading.tag().unwrap_or_default());
        };
        // Toolsets are named in URLs and in comma-separated lists.
        let is_fit = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        if curated.is_empty() || !curated.chars().all(is_fit) {
            let error = curated.error("a toolset's name has only letters, digits, `-` and `_`");
            self.report.push(error.help(format!("call it `{}`", usual(curated))));
        }
        curated.value.clone()
    }

    fn hints(&mut self, heading: &Heading, choices: &Choices) -> Hints {
        let stated = &choices.hints;
        let read_only = stated.read_only.as_ref().map_or(heading.is_safe(), |hint| hint.value);
        if let Some(hint) = stated.destructive.as_ref().filter(|hint| hint.value && read_only) {
            let error = hint.error("a read-only tool cannot be destructive");
            self.report.push(error.help("add `read_only = false`"));
        }
        let repeats_safely = read_only || matches!(heading.method, "put" | "delete");
        Hints {
            read_only,
            destructive: stated.destructive.as_ref().map_or(!read_only, |hint| hint.value),
            idempotent: stated.idempotent.as_ref().map_or(repeats_safely, |hint| hint.value),
            open_world: stated.open_world.as_ref().map(|hint| hint.value),
        }
    }
}
