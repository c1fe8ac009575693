//! Lays a checkout's API over the document that a crate ships.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::{Change, Curated, Kind, Side, Subject, diff};
use crate::document::{Document, FLAW, SCHEMAS, child};
use crate::report::{Diagnostic, Report};

/// Adds to `shipped`, as optional, what `checkout` adds to the curated operations.
///
/// `shipped` keeps its paths, type names and fields, so code written against it still compiles.
/// Whatever it has that `checkout` lacks, moves or retypes is an error, unless `varies` names that
/// part or its operation. A part that `varies` names is not added: the crate translates it.
pub fn overlay(
    shipped: Document,
    checkout: &Document,
    curated: &[Curated],
    varies: &[&str],
) -> Result<Document, Report> {
    let diff = diff(&shipped, checkout, Some(curated));
    let changes = || diff.changes.iter().filter(|change| change.curated.is_some());
    let mut reported = HashSet::new();
    let conflicts: Report = changes()
        .filter(|change| conflicts(change, &shipped))
        .filter(|it| !varies.contains(&&*it.name) && !varies.contains(&&*it.operation))
        .filter(|change| reported.insert(&change.name))
        .map(|change| explain(change, checkout, curated))
        .collect();
    if !conflicts.is_empty() {
        return Err(conflicts);
    }
    let mut overlay =
        Overlay { shipped, checkout, names: diff.counterparts.clone(), pending: vec![] };
    let added = changes().filter(|change| matches!(change.kind, Kind::New { .. }));
    for change in added.filter(|change| !varies.contains(&&*change.name)) {
        overlay.add(change);
    }
    while let Some((theirs, ours)) = overlay.pending.pop() {
        let schema = overlay.import(&schema_pointer(&theirs), schema_pointer(&ours));
        overlay.shipped.root["components"]["schemas"][ours] = schema;
    }
    overlay.shipped.files.extend_from_slice(checkout.files());
    Ok(overlay.shipped)
}

/// Whether the shipped document would now say something untrue.
fn conflicts(change: &Change, shipped: &Document) -> bool {
    let is_in_path =
        || shipped.root.pointer(&change.old_holder).is_some_and(|it| it["in"] == "path");
    match change.kind {
        Kind::New { .. } | Kind::NowRequired => false,
        Kind::Moved(..) => true,
        // The name of a path parameter never goes on the wire.
        Kind::Renamed(_) if is_in_path() => false,
        _ => change.is_break(),
    }
}

fn explain(change: &Change, checkout: &Document, curated: &[Curated]) -> Diagnostic {
    let subject = match change.subject {
        Subject::Operation => format!("the operation `{}`", change.operation),
        _ => format!("{} of `{}`", change.subject, change.operation),
    };
    let allow = format!("add \"{}\" to `varies` and translate it at run time", change.name);
    let help = match &change.kind {
        Kind::Renamed(name) => format!("did you mean `{name}`? To support both, {allow}"),
        _ => format!("to support both versions, {allow}"),
    };
    let theirs = (!change.new_pointer.is_empty()).then(|| checkout.locate(&change.new_pointer));
    Diagnostic::error(format!("{subject} {} in `{}`", change.kind, checkout.path().display()))
        .at(change.curated.and_then(|index| curated[index].at.clone()))
        .label("curated here")
        .also(theirs.flatten(), "as it is now")
        .help(help)
}

fn schema_pointer(name: &str) -> String {
    child("/components/schemas", name)
}

struct Overlay<'a> {
    shipped: Document,
    checkout: &'a Document,
    /// The shipped name of each of the checkout's schemas that has one.
    names: HashMap<String, String>,
    /// The checkout's and the shipped name of each schema that is still to be copied.
    pending: Vec<(String, String)>,
}

impl Overlay<'_> {
    fn add(&mut self, change: &Change) -> Option<()> {
        let (holder, theirs) = (&change.old_holder, &change.new_pointer);
        match &change.subject {
            Subject::Argument(_) => {
                let is_body = theirs.ends_with("/requestBody");
                let count = self.at(holder)?["parameters"].as_array()?.len();
                let key =
                    if is_body { "requestBody".into() } else { format!("parameters/{count}") };
                let mut argument = self.import(theirs, format!("{holder}/{key}"));
                argument["required"] = false.into();
                if is_body {
                    self.at(holder)?["requestBody"] = argument;
                } else if argument["in"] != "path" {
                    self.at(holder)?["parameters"].as_array_mut()?.push(argument);
                }
            }
            // A result where there was none would change the handler's type.
            Subject::Field(Side::Reply, path) if path.is_empty() => {}
            Subject::Field(..) => {
                let field = theirs.rsplit('/').next()?.replace("~1", "/").replace("~0", "~");
                if self.at(holder)?["properties"].get(&field).is_none() {
                    let schema = self.import(theirs, child(&child(holder, "properties"), &field));
                    self.at(holder)?["properties"][field] = schema;
                }
            }
            Subject::Value(_, _, value) => {
                let values = self.at(holder)?.get_mut("enum")?.as_array_mut()?;
                values.extend((!values.contains(value)).then(|| value.clone()));
            }
            Subject::Form(..) => {
                let key = ["oneOf", "anyOf"].into_iter().find(|key| {
                    self.shipped.root.pointer(holder).is_some_and(|it| it.get(key).is_some())
                })?;
                let count = self.at(holder)?[key].as_array()?.len();
                let form = self.import(theirs, format!("{holder}/{key}/{count}"));
                let forms = self.at(holder)?[key].as_array_mut()?;
                forms.extend((!forms.contains(&form)).then_some(form));
            }
            Subject::Operation => {}
        }
        Some(())
    }

    fn at(&mut self, pointer: &str) -> Option<&mut Value> {
        self.shipped.root.pointer_mut(pointer)
    }

    /// A copy of a part of the checkout, fit to be put at `ours` in the shipped document.
    fn import(&mut self, theirs: &str, ours: String) -> Value {
        self.shipped.origins.extend(self.checkout.origin(theirs).map(|origin| (ours, origin)));
        let mut copy = self.checkout.root.pointer(theirs).cloned().unwrap_or(json!({}));
        self.adopt(&mut copy);
        copy
    }

    fn adopt(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Some(name) = text.strip_prefix(SCHEMAS) {
                    *text = format!("{SCHEMAS}{}", self.shipped_name(name));
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.adopt(item)),
            Value::Object(object) => {
                if let Some(flaw) = object.get(FLAW).and_then(|marker| self.checkout.flaw(marker)) {
                    object.insert(FLAW.into(), self.shipped.flaws.len().into());
                    self.shipped.flaws.push(flaw.clone());
                }
                object.values_mut().for_each(|value| self.adopt(value));
            }
            _ => {}
        }
    }

    fn shipped_name(&mut self, theirs: &str) -> String {
        if let Some(ours) = self.names.get(theirs) {
            return ours.clone();
        }
        let schemas = &mut self.shipped.root["components"]["schemas"];
        let mut ours = theirs.to_owned();
        for suffix in 2.. {
            if schemas.get(&ours).is_none() {
                break;
            }
            ours = format!("{theirs}{suffix}");
        }
        schemas[&ours] = json!({});
        self.names.insert(theirs.to_owned(), ours.clone());
        self.pending.push((theirs.to_owned(), ours.clone()));
        ours
    }
}
