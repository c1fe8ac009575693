//! Lays the curation's `[[rule]]` tables under each tool's own table.

use std::{collections::HashSet, ptr};

use super::arguments::argument_names;
use crate::{
    api::{Api, Heading, Location, Operation, Reply},
    curation::{Change, Choices, Edit, Located, Rule},
    report::{self, Report},
};

/// The rules, and which of their entries have found a tool.
pub struct Rules<'c> {
    rules: &'c [Rule],
    used: HashSet<*const report::Location>,
}

/// What the rules need to know of one tool.
pub struct Target<'t> {
    name: &'t str,
    heading: &'t Heading<'t>,
    /// Its parameters, its body, and the body's fields as `body.FIELD`.
    paths: Vec<String>,
    path_parameters: Vec<&'t str>,
    has_plain_body: bool,
    replies_with_json: bool,
}

impl<'t> Target<'t> {
    pub fn new<'d: 't>(
        api: &mut Api<'d>,
        name: &'t str,
        heading: &'t Heading<'d>,
        operation: &Operation<'d>,
    ) -> Self {
        let mut paths = argument_names(operation);
        let body = operation.body.as_ref().map(|body| api.schemas.get(body.schema));
        let object = body.as_ref().and_then(|body| body.object());
        let argument = paths.last().cloned().unwrap_or_default();
        for (key, id) in object.into_iter().flat_map(|object| &object.properties) {
            if api.schemas.is_writable(*id) {
                paths.push(format!("{argument}.{key}"));
            }
        }
        paths.extend(operation.parameters.iter().map(|parameter| parameter.name.to_owned()));
        let in_path = operation.parameters.iter().filter(|it| it.location == Location::Path);
        let is_one_kind =
            body.as_ref().and_then(|body| body.forms()).is_some_and(|it| it.count() == 1);
        Self {
            name,
            heading,
            paths,
            path_parameters: in_path.map(|parameter| parameter.name).collect(),
            has_plain_body: is_one_kind
                && operation.body.as_ref().is_some_and(|body| body.encoding.has_fields())
                && object.is_some_and(|it| it.variants.is_empty() && !it.properties.is_empty()),
            replies_with_json: matches!(operation.reply, Reply::Json { .. }),
        }
    }

    fn is_matched_by(&self, pattern: &str) -> bool {
        let route = self.heading.route();
        [self.name, &route].into_iter().chain(self.heading.id).any(|name| matches(pattern, name))
    }

    /// Whether it has the parameter or the body's field that a path starts with.
    fn has(&self, path: &str) -> bool {
        let is_below = |known: &str| path.strip_prefix(known).is_some_and(|it| it.starts_with('.'));
        let has_fields = |known: &str| {
            self.paths.iter().any(|it| it.strip_prefix(known).is_some_and(|it| it.starts_with('.')))
        };
        let is_body = |known: &str| has_fields(known) || known == "body";
        self.paths.iter().any(|known| known == path || is_below(known) && !is_body(known))
    }
}

/// Whether a name fits a pattern in which `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = others.rsplit_once('*').unwrap_or(("", others));
    let inner = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let skip = |rest: &str, word: &str| rest.find(word).map(|at| at + word.len());
    inner.is_some_and(|inner| {
        middle.split('*').try_fold(0, |at, word| Some(at + skip(&inner[at..], word)?)).is_some()
    })
}

impl<'c> Rules<'c> {
    pub fn new(rules: &'c [Rule]) -> Self {
        Self { rules, used: HashSet::new() }
    }

    /// Notes that an entry fits a tool, if it does.
    fn fits<T>(&mut self, entry: &Located<T>, does: bool) -> bool {
        if does {
            self.used.insert(ptr::from_ref(&entry.at));
        }
        does
    }

    /// Adds what the rules say and the tool's table does not. A later rule wins over an earlier.
    pub fn apply(&mut self, target: &Target, choices: &mut Choices) {
        let own = (choices.confirm.clone(), choices.read_with.clone());
        for rule in self.rules.iter().rev() {
            let patterns = rule.tools.iter().filter(|it| self.fits(it, target.is_matched_by(it)));
            if patterns.count() > 0 || rule.tools.is_empty() {
                self.apply_one(&rule.choices, target, choices);
            }
        }
        // What a rule says of writes is not for its reads.
        if choices.hints.read_only.as_ref().map_or(target.heading.is_safe(), |hint| hint.value) {
            (choices.confirm, choices.read_with) = own;
        }
    }

    fn apply_one(&mut self, rule: &'c Choices, target: &Target, choices: &mut Choices) {
        let fill = |own: &mut Option<Located<bool>>, shared: &Option<Located<bool>>| {
            *own = own.take().or_else(|| shared.clone());
        };
        choices.toolset = choices.toolset.take().or_else(|| rule.toolset.clone());
        fill(&mut choices.hints.read_only, &rule.hints.read_only);
        fill(&mut choices.hints.destructive, &rule.hints.destructive);
        fill(&mut choices.hints.idempotent, &rule.hints.idempotent);
        fill(&mut choices.hints.open_world, &rule.hints.open_world);
        fill(&mut choices.confirm, &rule.confirm);
        choices.read_with = choices.read_with.take().or_else(|| rule.read_with.clone());
        if rule.flat.as_ref().is_some_and(|flat| self.fits(flat, target.has_plain_body)) {
            fill(&mut choices.flat, &rule.flat);
        }
        if let Some(fields) =
            rule.fields.as_ref().filter(|it| self.fits(it, target.replies_with_json))
        {
            choices.fields.get_or_insert_with(|| fields.clone());
        }
        let edits = rule.edits.iter().filter(|edit| self.fits(&edit.path, target.has(&edit.path)));
        let edits: Vec<_> = edits.filter(|edit| !is_overruled(edit, choices)).cloned().collect();
        choices.edits.extend(edits);
        for (shared, own) in [(&rule.rename, &mut choices.rename), (&rule.ids, &mut choices.ids)] {
            for entry in shared.iter().filter(|(path, _)| self.fits(path, target.has(path))) {
                if own.iter().all(|(path, _)| path.value != entry.0.value) {
                    own.push(entry.clone());
                }
            }
        }
        for name in rule.slashes.iter().flatten() {
            if self.fits(name, target.path_parameters.contains(&&**name)) {
                choices.shared_slashes.push(name.clone());
            }
        }
    }

    /// Reports each entry that found no tool, since it is misspelt or out of date.
    pub fn finish(self, report: &mut Report) {
        let is_unused = |at: &report::Location| !self.used.contains(&ptr::from_ref(at));
        for Rule { tools, choices } in self.rules {
            for pattern in tools.iter().filter(|pattern| is_unused(&pattern.at)) {
                let error = pattern.error(format!("`{}` matches no tool", pattern.value));
                report.push(error.help(
                    "match a tool's name, its operation id or its route, with `*` for any text",
                ));
            }
            let pairs = choices.rename.iter().chain(&choices.ids).map(|(path, _)| path);
            let paths = choices.edits.iter().map(|edit| &edit.path).chain(pairs);
            for path in paths.chain(choices.slashes.iter().flatten()).filter(|it| is_unused(&it.at))
            {
                let error = path.error(format!("no tool of this rule has `{}`", path.value));
                report
                    .push(error.help("name an argument, or a field as `body.FIELD`, or remove it"));
            }
            if let Some(flat) = choices.flat.as_ref().filter(|flat| is_unused(&flat.at)) {
                report.push(
                    flat.error("no tool of this rule has a body of fields").help("remove `flat`"),
                );
            }
            if let Some(fields) = choices.fields.as_ref().filter(|fields| is_unused(&fields.at)) {
                report.push(
                    fields.error("no tool of this rule replies with JSON").help("remove `fields`"),
                );
            }
        }
    }
}

/// Whether the tool's table, or a later rule, says otherwise of the same path.
fn is_overruled(shared: &Edit, choices: &Choices) -> bool {
    let is_words = |edit: &Edit| matches!(edit.change, Change::Describe(_));
    let mut allowed = choices.only.iter().flat_map(|only| &only.value);
    let is_asked_for = allowed.any(|path| path.value == shared.path.value);
    is_asked_for && matches!(shared.change, Change::Hide)
        || choices
            .edits
            .iter()
            .any(|own| own.path.value == shared.path.value && is_words(own) == is_words(shared))
}
