//! Lays a checkout's API over the document that a crate ships.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::{
    Change, Kind, Side, Subject,
    comparison::{Comparison, Finding},
    written::Pointers,
};
use crate::{
    Checked,
    curation::Curation,
    document::{Document, FLAW, SCHEMAS, child},
    report::{Diagnostic, Location, Report},
};

/// The shipped document with what `checkout` adds to the curated operations, as optional.
///
/// It keeps its paths, type names and fields, so code written against it still compiles. Whatever
/// it has that `checkout` lacks, moves or retypes is an error, unless `varies` names that part or
/// its operation. A part that `varies` names is not added: the crate translates it.
pub fn overlay(
    shipped: &Document,
    checkout: &Document,
    curation: &Curation,
    tools: &Checked,
) -> Result<Document, Report> {
    let varies: Vec<_> = curation.varies.iter().map(|name| &**name).collect();
    let comparison = Comparison::run(shipped, checkout, Some(&tools.model), &varies);
    let findings = || {
        let curated = comparison.findings.iter().filter(|finding| finding.tool.is_some());
        curated.filter(|finding| !varies.contains(&&*finding.change.name))
    };
    let ours = Pointers::find(shipped.root(), findings().filter_map(|it| it.nodes.old));
    let theirs = Pointers::find(checkout.root(), findings().filter_map(|it| it.nodes.new));
    let mut reported = HashSet::new();
    let conflicts: Report = findings()
        .filter(|it| conflicts(it) && !varies.contains(&&*it.change.operation))
        .filter(|it| reported.insert(&it.change.name))
        .map(|it| {
            let entry = it.tool.and_then(|index| curation.tools.get(index));
            let now = theirs.to(it.nodes.new).and_then(|pointer| checkout.locate(&pointer));
            explain(&it.change, checkout, now).at(entry.map(|entry| entry.operation.at.clone()))
        })
        .collect();
    if !conflicts.is_empty() {
        return Err(conflicts);
    }
    let names = comparison.counterparts.iter();
    let names = names.map(|(theirs, ours)| (theirs.to_string(), ours.to_string())).collect();
    let mut overlay = Overlay { shipped: shipped.clone(), checkout, names, pending: Vec::new() };
    for finding in findings().filter(|it| matches!(it.change.kind, Kind::New { .. })) {
        if let Some(holder) = ours.to(finding.nodes.old) {
            overlay.add(finding, &holder, theirs.to(finding.nodes.new).as_deref());
        }
    }
    while let Some((theirs, ours)) = overlay.pending.pop() {
        let schema = overlay.import(&schema_pointer(&theirs), schema_pointer(&ours));
        overlay.shipped.root["components"]["schemas"][ours] = schema;
    }
    overlay.shipped.files.extend_from_slice(checkout.files());
    Ok(overlay.shipped)
}

/// Whether the shipped document would now say something untrue.
fn conflicts(Finding { change, nodes, .. }: &Finding) -> bool {
    match change.kind {
        Kind::New { .. } | Kind::NowRequired => false,
        Kind::Moved(..) => true,
        Kind::Renamed(_) if change.subject == Subject::Operation => true,
        // The name of a security scheme or of a path parameter never goes on the wire.
        Kind::Renamed(_) if change.subject == Subject::Credentials => false,
        Kind::Renamed(_) if nodes.old.is_some_and(|node| node["in"] == "path") => false,
        _ => change.is_break(),
    }
}

fn explain(change: &Change, checkout: &Document, now: Option<Location>) -> Diagnostic {
    let subject = match change.subject {
        Subject::Operation => format!("the operation `{}`", change.operation),
        _ => format!("{} of `{}`", change.subject, change.operation),
    };
    let allow = format!("add \"{}\" to `varies` and translate it at run time", change.name);
    let help = match &change.kind {
        Kind::Renamed(name) => format!("did you mean `{name}`? To support both, {allow}"),
        _ => format!("to support both versions, {allow}"),
    };
    Diagnostic::error(format!("{subject} {} in `{}`", change.kind, checkout.path().display()))
        .label("curated here")
        .also(now, "as it is now")
        .help(help)
}

fn schema_pointer(name: &str) -> String {
    child("/components/schemas", name)
}

fn push_new(list: &mut Value, item: Value) {
    if let Some(items) = list.as_array_mut().filter(|items| !items.contains(&item)) {
        items.push(item);
    }
}

fn branches_key(schema: &Value) -> Option<&'static str> {
    ["oneOf", "anyOf"].into_iter().find(|key| schema.get(key).is_some())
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
    /// Adds what is at `theirs` in the checkout to what is at `holder` in the shipped document.
    fn add(&mut self, finding: &Finding, holder: &str, theirs: Option<&str>) -> Option<()> {
        match &finding.change.subject {
            Subject::Argument(_) => self.add_argument(holder, theirs?)?,
            // A result where there was none would change the handler's type.
            Subject::Field(Side::Reply, path) if path.is_empty() => {}
            Subject::Field(..) => {
                let field = finding.nodes.key?;
                if self.at(holder)?.get("properties").is_none_or(|it| it.get(field).is_none()) {
                    let ours = child(&child(holder, "properties"), field);
                    let schema = theirs.map_or(json!({}), |it| self.import_use(it, ours));
                    self.at(holder)?["type"] = "object".into();
                    self.at(holder)?["properties"][field] = schema;
                }
            }
            Subject::Value(_, _, value) => match self.at(holder)?.get_mut("enum") {
                Some(values) => push_new(values, value.clone()),
                None => self.add_subtype(holder, value.as_str()?, finding.nodes.new?)?,
            },
            Subject::Form(..) => {
                let key = branches_key(self.at(holder)?)?;
                let count = self.at(holder)?[key].as_array()?.len();
                let form = self.import_use(theirs?, format!("{holder}/{key}/{count}"));
                push_new(&mut self.at(holder)?[key], form);
            }
            Subject::Operation | Subject::Credentials => {}
        }
        Some(())
    }

    fn add_argument(&mut self, operation: &str, theirs: &str) -> Option<()> {
        let is_body = theirs.ends_with("/requestBody");
        let count = self.at(operation)?["parameters"].as_array()?.len();
        let key = if is_body { "requestBody".into() } else { format!("parameters/{count}") };
        let mut argument = self.import(theirs, format!("{operation}/{key}"));
        argument["required"] = false.into();
        if is_body {
            self.at(operation)?["requestBody"] = argument;
        } else if argument["in"] != "path" {
            push_new(&mut self.at(operation)?["parameters"], argument);
        }
        Some(())
    }

    /// Adds the schema that a new value of a discriminator chooses.
    fn add_subtype(&mut self, union: &str, tag: &str, their_union: &Value) -> Option<()> {
        let mapped = their_union["discriminator"]["mapping"][tag].as_str();
        let name = mapped.map_or(Some(tag), |target| target.strip_prefix(SCHEMAS))?;
        self.checkout.root["components"]["schemas"].get(name)?;
        let reference = format!("{SCHEMAS}{}", self.shipped_name(name));
        let union = self.at(union)?;
        union["discriminator"]["mapping"][tag] = reference.as_str().into();
        let key = branches_key(union)?;
        push_new(&mut union[key], json!({ "$ref": reference }));
        Some(())
    }

    /// As [`import`](Self::import), but a named schema is referred to.
    fn import_use(&mut self, theirs: &str, ours: String) -> Value {
        match theirs.strip_prefix(&SCHEMAS[1..]).filter(|name| !name.contains('/')) {
            Some(name) => json!({ "$ref": format!("{SCHEMAS}{}", self.shipped_name(name)) }),
            None => self.import(theirs, ours),
        }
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
