//! Rebuilds a document in normal form, and keeps the books while the parts are converted.
//!
//! One pass serves Swagger 2.0, 3.0 and 3.1. Their constructs do not conflict and real documents
//! mix them, so each is understood wherever it appears, whatever version the document claims.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::files::Files;
use super::keywords::text;
use super::node::Node;
use super::{Document, FLAW, Flaw, Object, Origin, SCHEMAS, child};
use crate::report::Diagnostic;

/// How much text shared parameters, bodies and responses may add up to where they are used.
const MAX_EXPANDED_BYTES: usize = 256 << 20;

pub(super) struct Normaliser<'a> {
    pub files: &'a Files,
    pub origins: HashMap<String, Origin>,
    /// The name in `components.schemas` of each schema that has one, by its node's id.
    names: HashMap<(usize, String), String>,
    taken: HashSet<String>,
    next_suffix: HashMap<String, usize>,
    /// Schemas that are named but not yet converted. A queue, so that long chains use no stack.
    pending: VecDeque<(String, Node<'a>)>,
    flaws: Vec<Flaw>,
    /// The first place and the count of each departure, by its message.
    departures: IndexMap<String, (Flaw, usize)>,
    expanded_bytes: usize,
}

pub(super) fn normalise(files: &Files) -> Result<Document, Diagnostic> {
    let root = files.root();
    check_version(&root).map_err(|flaw| flaw.diagnostic())?;
    let mut normaliser = Normaliser {
        files,
        origins: HashMap::from([(String::new(), root.origin())]),
        names: HashMap::new(),
        taken: HashSet::new(),
        next_suffix: HashMap::new(),
        pending: VecDeque::new(),
        flaws: Vec::new(),
        departures: IndexMap::new(),
        expanded_bytes: 0,
    };
    normaliser.name_declared_schemas(&root);
    let mut document = normaliser.service(&root);
    let paths = normaliser.paths(&root).map_err(|flaw| flaw.diagnostic())?;
    document.insert("paths".into(), paths.into());
    let mut components = Object::new();
    components.insert("securitySchemes".into(), normaliser.security_schemes(&root).into());
    components.insert("schemas".into(), normaliser.named_schemas().into());
    document.insert("components".into(), components.into());

    let departures = normaliser.departures.into_values().map(|(first, count)| match count {
        1 => first,
        _ => Flaw { message: format!("{} ({count} places)", first.message), ..first },
    });
    Ok(Document {
        path: files.named().to_owned(),
        is_overlaid: files.named() != root.path(),
        root: document.into(),
        files: files.paths(),
        origins: normaliser.origins,
        flaws: normaliser.flaws,
        departures: files.repeated_keys.iter().cloned().chain(departures).collect(),
    })
}

fn check_version(root: &Node) -> Result<(), Flaw> {
    let help = "the generator reads OpenAPI 3 and Swagger 2.0, or a folder of `.proto` files";
    let Some(node) = root.get("openapi").or_else(|| root.get("swagger")) else {
        let path = root.path().display();
        return Err(root.flaw(format!("`{path}` has no `openapi` or `swagger` key")).help(help));
    };
    let version = text(node.value).unwrap_or_default();
    match version.split('.').next() {
        Some("2" | "3") => Ok(()),
        _ => Err(node.flaw(format!("version `{version}` is not supported")).help(help)),
    }
}

impl<'a> Normaliser<'a> {
    /// Gives the document's own schemas their names before any other can take them.
    fn name_declared_schemas(&mut self, root: &Node<'a>) {
        let mut declared = root.entries("definitions");
        let components = root.get("components").and_then(|it| self.files.follow(&it).ok());
        if let Some(components) = components {
            declared.extend(self.entries(&components, "schemas"));
        }
        let own: HashSet<_> = declared.iter().map(|(_, node)| node.id()).collect();
        for (name, node) in declared {
            // `Pet: {$ref: pet.yaml}` names that file's schema; it is no second type.
            let is_bare = node.value.as_object().is_some_and(|object| object.len() == 1);
            let target = node.get("$ref").and_then(|it| self.files.resolve(&it).ok());
            match target.filter(|it| is_bare && !own.contains(&it.id())) {
                Some(target) if !self.names.contains_key(&target.id()) => {
                    let name = self.name(&target, name);
                    self.names.insert(node.id(), name);
                }
                _ => drop(self.name(&node, name)),
            }
        }
    }

    /// The entries of a mapping that may itself be a reference to another file.
    pub fn entries(&mut self, node: &Node<'a>, key: &str) -> Vec<(&'a str, Node<'a>)> {
        let mut entries = node.entries(key);
        let Some(map) = node.get(key).filter(|map| map.str("$ref").is_some()) else {
            return entries;
        };
        entries.retain(|(key, _)| *key != "$ref");
        match self.files.follow(&map) {
            Ok(target) => entries.extend(target.own_entries()),
            Err(flaw) => self.depart(flaw),
        }
        entries
    }

    /// The name of the schema at `node`, which is `wanted` if it has none yet and that is free.
    pub fn name(&mut self, node: &Node<'a>, wanted: &str) -> String {
        if let Some(name) = self.names.get(&node.id()) {
            return name.clone();
        }
        let wanted =
            if wanted.is_empty() { "Schema".into() } else { wanted.replace(['/', '~', '%'], "_") };
        let mut name = wanted.clone();
        while !self.taken.insert(name.clone()) {
            let suffix = self.next_suffix.entry(wanted.clone()).or_insert(1);
            *suffix += 1;
            name = format!("{wanted}{suffix}");
        }
        self.names.insert(node.id(), name.clone());
        self.pending.push_back((name.clone(), node.clone()));
        name
    }

    /// A reference to the schema at `node`.
    pub fn reference(&mut self, node: &Node<'a>) -> Value {
        json!({ "$ref": format!("{SCHEMAS}{}", self.name(node, &node.natural_name())) })
    }

    fn named_schemas(&mut self) -> Object {
        let mut schemas = Object::new();
        while let Some((name, node)) = self.pending.pop_front() {
            self.origins.insert(child(&SCHEMAS[1..SCHEMAS.len() - 1], &name), node.origin());
            let mut schema = Value::from(self.schema(&node));
            // A subtype that adds nothing is still a choice of its parent's discriminator.
            if schema.get("$ref").is_some() && node.get("allOf").is_some() {
                schema = json!({ "allOf": [schema] });
            }
            schemas.insert(name, schema);
        }
        schemas
    }

    /// An object that stands in for a part that cannot be used.
    pub fn flawed(&mut self, flaw: Flaw) -> Object {
        self.flaws.push(flaw);
        Object::from_iter([(FLAW.to_owned(), (self.flaws.len() - 1).into())])
    }

    /// Notes something that is tolerated or left out.
    pub fn depart(&mut self, flaw: Flaw) {
        self.departures.entry(flaw.message.clone()).or_insert((flaw, 0)).1 += 1;
    }

    /// Counts a finished operation against the limit on what references may multiply.
    pub fn charge(&mut self, operation: &Object, node: &Node) -> Result<(), Flaw> {
        self.expanded_bytes += operation.values().map(weight).sum::<usize>();
        if self.expanded_bytes > MAX_EXPANDED_BYTES {
            let limit = MAX_EXPANDED_BYTES >> 20;
            return Err(node.flaw(format!("references expand past the limit of {limit} MiB here")));
        }
        Ok(())
    }
}

/// Roughly the memory that a value takes.
pub(super) fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(object) => object.iter().map(|(key, it)| key.len() + weight(it)).sum(),
            _ => 0,
        }
}
