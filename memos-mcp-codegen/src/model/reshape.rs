//! The last changes to a tool's input: a flat body, and other names for its arguments.
//!
//! Every other key of a curation uses the document's names, so these come after them all.

use std::collections::HashSet;

use super::{Endpoint, Field, Kind, Paging, Presence, Tool, edits::among, lower::Lowering};
use crate::{
    curation::{Choices, Located},
    names,
};

/// An argument, and its path in the document's names.
struct Argument {
    path: String,
    field: Field,
    /// Whether it is a field of a flat body.
    is_flat: bool,
}

impl Lowering<'_, '_> {
    pub fn reshape(&mut self, tool: &mut Tool, choices: &Choices) {
        let flat = choices.flat.as_ref().filter(|flat| flat.value);
        if flat.is_none() && choices.rename.is_empty() {
            return;
        }
        let plain = |field: &Field| Argument {
            path: field.key.clone(),
            field: field.clone(),
            is_flat: false,
        };
        let mut arguments: Vec<_> =
            self.definitions[tool.input.0].fields().iter().map(plain).collect();
        if let Some(flat) = flat {
            self.flatten(&mut tool.endpoint, flat, &mut arguments);
        }
        for (path, name) in &choices.rename {
            self.rename(&tool.endpoint, path, name, &mut arguments);
        }
        // The runtime gathers a flat body under the body's own name.
        let body =
            tool.endpoint.body.as_ref().filter(|it| it.flat_type.is_some()).map(|it| &it.argument);
        let mut taken: HashSet<&str> = names::RUNTIME_ARGUMENTS.into_iter().collect();
        for Argument { path, field, is_flat } in &arguments {
            let renamed = choices.rename.iter().find(|(_, name)| name.value == field.key);
            let at = renamed.map(|(_, name)| &name.at).or(flat.map(|flat| &flat.at));
            if !taken.insert(&field.key) || !is_flat && Some(&field.key) == body {
                let error = crate::report::Diagnostic::error(format!(
                    "two arguments of `{}` are called `{}`",
                    tool.name, field.key
                ));
                let help = format!("give one another name: `rename = {{ \"{path}\" = \"…\" }}`");
                self.report.push(error.at(at.cloned()).help(help));
            }
        }
        for argument in &arguments {
            record(argument, &mut tool.endpoint);
        }
        rename_in_tables(&arguments, &mut tool.endpoint);
        let fields = arguments.into_iter().map(|argument| argument.field).collect();
        self.definitions[tool.input.0].kind = Kind::structure(fields);
    }

    fn flatten(
        &mut self,
        endpoint: &mut Endpoint,
        flat: &Located<bool>,
        arguments: &mut Vec<Argument>,
    ) {
        let body = endpoint.body.as_ref().map(|body| &body.argument);
        let Some(at) = arguments.iter().position(|argument| Some(&argument.path) == body) else {
            if body.is_none() {
                self.report.push(flat.error("the operation has no body").help("remove `flat`"));
            }
            return;
        };
        let Argument { path, field: body, .. } = &arguments[at];
        if !self.is_struct(body.ty.present()) || self.is_union(body.ty.present()) {
            let error = flat.error("only a body that is one object with fields can be flat");
            return self.report.push(error.help("remove `flat`"));
        }
        let is_named =
            |it: &&Field| !matches!(it.presence, Presence::OtherKeys | Presence::NeverWritten);
        let lift = |field: &Field| {
            let key = match names::is_argument(&field.key) {
                true => field.key.clone(),
                false => names::argument(&field.key),
            };
            Argument {
                path: format!("{path}.{}", field.key),
                field: Field { key, ..field.clone() },
                is_flat: true,
            }
        };
        let lifted: Vec<_> = self.fields_of(&body.ty).iter().filter(is_named).map(lift).collect();
        // A map has no fields to lift, and stays an argument.
        let is_open = self.fields_of(&body.ty).iter().any(|it| it.presence == Presence::OtherKeys);
        let is_constant =
            endpoint.defaults.iter().any(|(it, _)| it.starts_with(&format!("{path}.")));
        if let Some(sent) =
            endpoint.body.as_mut().filter(|_| !lifted.is_empty() || is_constant || !is_open)
        {
            if lifted.is_empty() && body.presence == Presence::Required {
                endpoint.defaults.insert(0, (path.clone(), "{}".to_owned()));
            }
            (sent.flat_type, sent.required) = (Some(body.ty.clone()), false);
            arguments.splice(at..=at, lifted);
        }
    }

    fn rename(
        &mut self,
        endpoint: &Endpoint,
        path: &Located,
        name: &Located,
        arguments: &mut [Argument],
    ) {
        if !names::is_argument(name) {
            let error = name.error(format!("clients refuse an argument called `{}`", name.value));
            return self.report.push(error.help(format!("call it `{}`", names::argument(name))));
        }
        let by_wire_name = endpoint.parameters.iter().find(|it| it.name == path.value);
        let wanted = by_wire_name.map_or(&path.value, |parameter| &parameter.argument);
        match arguments.iter_mut().find(|argument| argument.path == *wanted) {
            Some(argument) => argument.field.key.clone_from(&name.value),
            // A rule may rename what one of its tools hides.
            None if self.is_shared(path) => {}
            None => {
                let error = path.error(format!("the tool has no argument `{}`", path.value));
                self.report.push(
                    match path.contains('.') && arguments.iter().all(|it| !it.is_flat) {
                        true => {
                            error.help("a field of the body can be renamed only with `flat = true`")
                        }
                        false => among(error, path, arguments.iter().map(|it| &*it.path)),
                    },
                );
            }
        }
    }

    fn is_shared(&self, path: &Located) -> bool {
        let mut shared = self.curation.rules.iter().flat_map(|rule| &rule.choices.rename);
        shared.any(|(shared, _)| shared.value == path.value)
    }
}

/// Enters a field of a flat body in the endpoint's table.
fn record(argument: &Argument, endpoint: &mut Endpoint) {
    if let Some(body) = endpoint.body.as_mut().filter(|_| argument.is_flat) {
        let field = argument.path[body.argument.len() + ".".len()..].to_owned();
        body.flat.push((argument.field.key.clone(), field));
    }
}

fn rename_in_tables(arguments: &[Argument], endpoint: &mut Endpoint) {
    let new_name = |path: &str| arguments.iter().find(|it| it.path == path).map(|it| &it.field.key);
    let names = endpoint.parameters.iter_mut().map(|parameter| &mut parameter.argument);
    let names = names.chain(endpoint.body.as_mut().map(|body| &mut body.argument));
    let names = names.chain(endpoint.mask.as_mut().map(|mask| &mut mask.argument));
    for name in names.chain(&mut endpoint.selection) {
        if let Some(new) = new_name(name) {
            name.clone_from(new);
        }
    }
    for (path, _) in endpoint.defaults.iter_mut().chain(&mut endpoint.fills) {
        let first = path.split('.').next().unwrap_or_default();
        if let Some(new) = new_name(first) {
            *path = format!("{new}{}", &path[first.len()..]);
        }
    }
    for steps in endpoint.paging.iter_mut().flat_map(Paging::argument_mut) {
        let renamed = |count: usize| Some((count, new_name(&steps[..count].join("."))?));
        if let Some((count, new)) = (1..=steps.len()).find_map(renamed) {
            steps.splice(..count, [new.clone()]);
        }
    }
}
