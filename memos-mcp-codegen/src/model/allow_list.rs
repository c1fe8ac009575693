//! Turns a tool's `only` list into the edits that hide everything else.

use super::{arguments::argument_names, paging::is_paging_argument};
use crate::{
    api::{Operation, SchemaId, Schemas},
    curation::{Change, Choices, Edit, Located},
};

/// Hides each optional argument and field that `only` does not name. What a call needs stays:
/// required values, and the arguments that paging and the field mask use.
pub fn apply(schemas: &mut Schemas, operation: &Operation, choices: &mut Choices) {
    let Some(only) = &choices.only else { return };
    let mut list = AllowList { schemas, only, choices, hidden: Vec::new() };
    let arguments = argument_names(operation);
    for (parameter, argument) in operation.parameters.iter().zip(&arguments) {
        let name = if list.reaches(parameter.name) { parameter.name } else { argument };
        let is_for_paging = operation.body.is_none() && is_paging_argument(name);
        list.visit(name, parameter.schema, parameter.required || is_for_paging);
    }
    if let (Some(body), Some(argument)) = (&operation.body, arguments.last()) {
        let has_fields = body.encoding.has_fields();
        match list.schemas.get(body.schema).object().filter(|_| has_fields && !list.names(argument))
        {
            Some(object) if body.required || !object.required.is_empty() => {
                list.visit_fields(argument, body.schema)
            }
            _ => list.visit(argument, body.schema, body.required),
        }
    }
    let edit = |path: Located, change| Edit { path, change };
    let kept = only.value.iter().map(|path| edit(path.clone(), Change::Keep));
    let hidden = list.hidden.into_iter().map(|path| edit(only.with(path), Change::Hide));
    let edits: Vec<_> = kept.chain(hidden).collect();
    choices.edits.extend(edits);
}

struct AllowList<'a, 'd> {
    schemas: &'a mut Schemas<'d>,
    only: &'a Located<Vec<Located>>,
    choices: &'a Choices,
    hidden: Vec<String>,
}

impl AllowList<'_, '_> {
    fn names(&self, path: &str) -> bool {
        self.only.value.iter().any(|listed| listed.value == path)
    }

    /// Whether the list names a path or something below it.
    fn reaches(&self, path: &str) -> bool {
        let mut rests = self.only.value.iter().filter_map(|listed| listed.strip_prefix(path));
        rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    fn visit(&mut self, path: &str, schema: SchemaId, is_required: bool) {
        let edits = self.choices.edits.iter().filter(|edit| edit.path.value == path);
        let has =
            |is_wanted: fn(&Change) -> bool| edits.clone().any(|edit| is_wanted(&edit.change));
        let is_needed = has(|change| matches!(change, Change::Require | Change::Fill(_)))
            || is_required && !has(|change| matches!(change, Change::Optional))
            || self.choices.arguments_in_use().any(|argument| argument == path);
        match (self.reaches(path), self.names(path)) {
            (true, false) => self.visit_fields(path, schema),
            (false, _) if !is_needed => self.hidden.push(path.to_owned()),
            _ => {}
        }
    }

    fn visit_fields(&mut self, path: &str, schema: SchemaId) {
        let schema = self.schemas.get(schema);
        let element = schema.items().map_or(schema.clone(), |items| self.schemas.get(items));
        let Some(object) = element.object() else { return };
        for (key, id) in &object.properties {
            if self.schemas.is_writable(*id) {
                self.visit(&format!("{path}.{key}"), *id, object.required.contains(key));
            }
        }
    }
}
