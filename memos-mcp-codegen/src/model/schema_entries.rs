//! Checks the curation's `[schema.NAME]` tables and its `varies` list, and applies the former to
//! every schema that is made from the named one.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::edits::among;
use crate::{
    api::{Api, Schema, Text},
    curation::{Addition, Curation, Located, SchemaEntry},
    report::Report,
};

pub struct SchemaEntries<'c, 'd> {
    entries: HashMap<&'d str, Vec<&'c SchemaEntry>>,
    /// The fields of each schema that has an entry.
    declared: HashMap<&'c str, Vec<&'d str>>,
}

impl<'c, 'd: 'c> SchemaEntries<'c, 'd> {
    pub fn check(api: &mut Api<'d>, curation: &'c Curation, report: &mut Report) -> Self {
        let mut entries = HashMap::<_, Vec<_>>::new();
        let mut declared = HashMap::new();
        for entry in &curation.schemas {
            let Some(id) = api.schemas.named(&entry.name) else {
                let error = entry.name.error(format!("no schema is called `{}`", entry.name.value));
                report.push(among(error, &entry.name, api.schemas.names()));
                continue;
            };
            let schema = api.schemas.get(id);
            check_entry(entry, &schema, curation, report);
            declared.insert(&*entry.name, fields(&schema));
            entries.entry(schema.name.unwrap_or_default()).or_default().push(entry);
        }
        for name in &curation.varies {
            check_varying(name, api, curation, report);
        }
        Self { entries, declared }
    }

    fn of(&self, schema: &Schema<'d>) -> impl Iterator<Item = &'c SchemaEntry> {
        schema.sources.iter().filter_map(|name| self.entries.get(name)).flatten().copied()
    }

    /// The values of an enum that are not hidden.
    pub fn offered(&self, schema: &Schema<'d>, text: &Text<'d>) -> Vec<&'d str> {
        let hidden: Vec<_> =
            self.of(schema).flat_map(|entry| &entry.hide).map(|it| &**it).collect();
        text.values.iter().copied().filter(|value| !hidden.contains(value)).collect()
    }

    /// The fields that results have, if a `keep` list names them. A schema that is made from
    /// others keeps all the fields of those that have no list.
    pub fn kept(&self, schema: &Schema<'d>) -> Option<IndexSet<&'c str>> {
        let mut lists = self.of(schema).filter_map(|entry| entry.keep.as_ref()).peekable();
        lists.peek()?;
        let mut kept: IndexSet<&str> = lists.flatten().map(|field| &**field).collect();
        let listed = self.of(schema).filter(|entry| entry.keep.is_some());
        let covered: IndexSet<_> =
            listed.filter_map(|it| self.declared.get(&*it.name)).flatten().collect();
        kept.extend(fields(schema).into_iter().filter(|field| !covered.contains(field)));
        Some(kept)
    }

    pub fn omitted(&self, schema: &Schema<'d>) -> IndexSet<&'c str> {
        self.of(schema).flat_map(|entry| &entry.omit).map(|field| &**field).collect()
    }

    pub fn additions(&self, schema: &Schema<'d>) -> Vec<&'c Addition> {
        let mut seen = IndexSet::new();
        let additions = self.of(schema).flat_map(|entry| &entry.add);
        additions.filter(|addition| seen.insert(&*addition.name)).collect()
    }

    pub fn description(&self, schema: &Schema<'d>, key: &str) -> Option<&'c str> {
        let mut described = self.of(schema).flat_map(|entry| &entry.describe);
        described.find(|(field, _)| field.value == key).map(|(_, words)| &**words)
    }
}

fn fields<'d>(schema: &Schema<'d>) -> Vec<&'d str> {
    schema.object().into_iter().flat_map(|object| object.properties.keys().copied()).collect()
}

fn values<'d>(schema: &Schema<'d>) -> Vec<&'d str> {
    schema.values().into_iter().flatten().copied().collect()
}

fn check_entry(entry: &SchemaEntry, schema: &Schema, curation: &Curation, report: &mut Report) {
    let name = &entry.name.value;
    let (fields, values) = (fields(schema), values(schema));
    let omitted =
        entry.omit.iter().filter(|field| !curation.varies(&format!("{name}.{}", field.value)));
    for field in omitted
        .chain(entry.keep.iter().flatten())
        .chain(entry.describe.iter().map(|(field, _)| field))
    {
        if !fields.contains(&&**field) {
            let error = field.error(format!("`{name}` has no field `{}`", field.value));
            report.push(among(error, field, fields.iter().copied()));
        }
    }
    for value in entry.hide.iter().filter(|value| !values.contains(&&***value)) {
        let error = value.error(format!("`{name}` has no value `{}`", value.value));
        report.push(match values[..] {
            [] => error.help("it is not an enum: use `omit` for results, or `hide` in a tool"),
            _ => among(error, value, values.iter().copied()),
        });
    }
    if let Some(last) = entry.hide.last()
        && !values.is_empty()
        && values.iter().all(|value| entry.hide.iter().any(|hidden| hidden.value == *value))
    {
        let error = last.error(format!("every value of `{name}` is hidden"));
        report.push(error.help("hide the fields that have this type instead"));
    }
    for Addition { name: added, .. } in &entry.add {
        if fields.is_empty() {
            let error = added.error(format!("`{name}` has no fields to add `{}` to", added.value));
            report.push(error.help("only an object with properties can gain one"));
        } else if fields.contains(&&**added) || entry.omit.iter().any(|it| it.value == added.value)
        {
            let error = added.error(format!("`{name}` already has a field `{}`", added.value));
            report.push(error.help("choose another name"));
        }
    }
}

/// A varying name is an operation, one of its parameters, or a schema's field or value.
fn check_varying(name: &Located, api: &mut Api, curation: &Curation, report: &mut Report) {
    if api.headings.iter().any(|heading| heading.is_called(name)) {
        return;
    }
    let mut known = Vec::new();
    for owner in name.match_indices('.').map(|(end, _)| &name[..end]) {
        let Some(id) = api.schemas.named(owner) else { continue };
        let schema = api.schemas.get(id);
        let entries = curation.schemas.iter().filter(|entry| entry.name.value == owner);
        let omitted = entries.flat_map(|entry| &entry.omit).map(|field| &**field);
        let members = fields(&schema).into_iter().chain(values(&schema)).chain(omitted);
        known.extend(members.map(|member| format!("{owner}.{member}")));
    }
    for heading in api.headings.clone() {
        if let Some(id) = heading.id.filter(|id| name.starts_with(id))
            && let Ok(operation) = api.operation(&heading, None)
        {
            let parts = operation.parameters.iter().map(|it| it.name).chain(["body", "result"]);
            known.extend(parts.map(|part| format!("{id}.{part}")));
        }
    }
    // A part of a type that has no name of its own is named through what holds it.
    let is_named = |known: &String| {
        name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    if !known.iter().any(is_named) {
        let ids = api.headings.iter().filter_map(|heading| heading.id);
        report.push(
            name.error(format!("`{}` names nothing in the document", name.value))
                .help("name an operation, `Operation.parameter`, `Schema.field` or `Enum.VALUE`")
                .suggest(name, known.iter().map(String::as_str).chain(ids)),
        );
    }
}
