//! Resolves schemas on demand, one level at a time.
//!
//! A property that two combined objects share becomes a new combination, resolved in its turn.
//! Equal combinations get one id, so recursive schemas close into cycles.

use std::{
    collections::{HashMap, HashSet, hash_map},
    rc::Rc,
};

use indexmap::IndexSet;
use serde_json::Value;

use super::{Schema, SchemaId, Shape, elements, members, schema::Notes};
use crate::{
    document::{Document, SCHEMAS},
    report::Diagnostic,
};

/// How many schemas may be combined one inside another.
const MAX_NESTING: usize = 100;
/// Recursive unions can combine in exponentially many ways. Past these, a value is untyped.
const MAX_COMBINATIONS: usize = 50_000;
const MAX_ALTERNATION: usize = 8;
/// Only a combination that comes of other combinations can multiply, so those that are more than
/// `SHALLOW` steps from what the document wrote have a smaller limit, which spares the rest.
const MAX_DEEP_COMBINATIONS: usize = 2_000;
const SHALLOW: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Combination {
    All(Vec<SchemaId>),
    Either(Vec<SchemaId>),
}

#[derive(Clone)]
enum Origin<'d> {
    Node {
        node: &'d Value,
        name: Option<&'d str>,
    },
    /// A node without its subtypes, as they inherit it.
    Base {
        node: &'d Value,
        name: &'d str,
    },
    Combined(Combination),
    Made,
}

struct Entry<'d> {
    origin: Origin<'d>,
    alternation: usize,
    /// How many combinations, itself included, led to it.
    steps: usize,
    resolved: Option<Rc<Schema<'d>>>,
}

/// Every schema that has been reached.
pub struct Schemas<'d> {
    pub(super) document: &'d Document,
    entries: Vec<Entry<'d>>,
    nodes: HashMap<*const Value, SchemaId>,
    bases: HashMap<*const Value, SchemaId>,
    combinations: HashMap<Combination, SchemaId>,
    deep_combinations: usize,
    /// The components that name each component in their `allOf`.
    pub(super) heirs: Option<HashMap<&'d str, Vec<&'d str>>>,
    pub(super) descendants: HashMap<&'d str, HashSet<*const Value>>,
    resolving: Vec<SchemaId>,
}

impl SchemaId {
    /// The schema that allows anything.
    pub const ANY: Self = Self(0);
    /// The schema that allows only null.
    pub(super) const NULL: Self = Self(1);
}

impl<'d> Schemas<'d> {
    pub(super) fn new(document: &'d Document) -> Self {
        let mut schemas = Self {
            document,
            entries: Vec::new(),
            nodes: HashMap::new(),
            bases: HashMap::new(),
            combinations: HashMap::new(),
            deep_combinations: 0,
            heirs: None,
            descendants: HashMap::new(),
            resolving: Vec::new(),
        };
        schemas.make(Shape::Any, Notes::default());
        schemas.make(Shape::Of(Rc::default()), Notes { nullable: true, ..Notes::default() });
        schemas
    }

    pub(super) fn components(&self) -> &'d Value {
        &self.document.root()["components"]["schemas"]
    }

    pub fn names(&self) -> impl Iterator<Item = &'d str> + use<'d> {
        members(self.components()).map(|(name, _)| name)
    }

    pub fn named(&mut self, name: &str) -> Option<SchemaId> {
        let (name, node) = self.components().as_object()?.get_key_value(name)?;
        Some(self.intern(node, Some(name)))
    }

    pub(super) fn node(&mut self, node: &'d Value) -> SchemaId {
        if node.as_object().is_none_or(|keywords| keywords.is_empty()) {
            return SchemaId::ANY;
        }
        referent(node).and_then(|name| self.named(name)).unwrap_or_else(|| self.intern(node, None))
    }

    fn intern(&mut self, node: &'d Value, name: Option<&'d str>) -> SchemaId {
        let entries = &mut self.entries;
        *self.nodes.entry(node).or_insert_with(|| add(entries, Origin::Node { node, name }))
    }

    pub(super) fn base(&mut self, node: &'d Value, name: &'d str) -> SchemaId {
        let entries = &mut self.entries;
        *self.bases.entry(node).or_insert_with(|| add(entries, Origin::Base { node, name }))
    }

    pub(super) fn make(&mut self, shape: Shape<'d>, notes: Notes<'d>) -> SchemaId {
        let identity = add(&mut self.entries, Origin::Made);
        let schema = Schema { notes, ..Schema::new(identity, shape) };
        self.entries[identity.0].resolved = Some(Rc::new(schema));
        identity
    }

    /// The schema of a value that satisfies all of these.
    pub(super) fn all(&mut self, parts: &[SchemaId]) -> SchemaId {
        self.combine(parts, Combination::All)
    }

    /// The schema of a value that satisfies any of these.
    pub fn either(&mut self, branches: &[SchemaId]) -> SchemaId {
        self.combine(branches, Combination::Either)
    }

    fn combine(&mut self, ids: &[SchemaId], how: fn(Vec<SchemaId>) -> Combination) -> SchemaId {
        let mut flat = IndexSet::new();
        for id in ids {
            match (&self.entries[id.0].origin, how(Vec::new())) {
                (Origin::Combined(Combination::All(inner)), Combination::All(_))
                | (Origin::Combined(Combination::Either(inner)), Combination::Either(_)) => {
                    flat.extend(inner);
                }
                _ => flat.extend([*id]),
            }
        }
        let mut ids: Vec<_> = flat.into_iter().collect();
        if let [only] = ids[..] {
            return only;
        }
        let alternation =
            1 + ids.iter().map(|id| self.entries[id.0].alternation).max().unwrap_or(0);
        let in_document_order = how(ids.clone());
        ids.sort();
        let steps = 1 + self.resolving.last().map_or(0, |cause| self.entries[cause.0].steps);
        let is_deep = steps > SHALLOW;
        let is_full = self.combinations.len() >= MAX_COMBINATIONS
            || is_deep && self.deep_combinations >= MAX_DEEP_COMBINATIONS;
        match self.combinations.entry(how(ids)) {
            hash_map::Entry::Occupied(known) => *known.get(),
            _ if is_full || alternation > MAX_ALTERNATION => SchemaId::ANY,
            new => {
                let id = add(&mut self.entries, Origin::Combined(in_document_order));
                (self.entries[id.0].alternation, self.entries[id.0].steps) = (alternation, steps);
                self.deep_combinations += usize::from(is_deep);
                *new.or_insert(id)
            }
        }
    }

    pub fn get(&mut self, id: SchemaId) -> Rc<Schema<'d>> {
        if let Some(schema) = &self.entries[id.0].resolved {
            return schema.clone();
        }
        let unresolved = |shape| Rc::new(Schema::new(id, shape));
        if self.resolving.contains(&id) {
            return unresolved(Shape::Any);
        }
        if self.resolving.len() >= MAX_NESTING {
            let message = format!("schemas are combined more than {MAX_NESTING} levels deep");
            return unresolved(Shape::Flawed(Rc::new(Diagnostic::error(message))));
        }
        self.resolving.push(id);
        let schema = Rc::new(match self.entries[id.0].origin.clone() {
            Origin::Node { node, name } => self.resolve(id, node, name, true),
            Origin::Base { node, name } => {
                let mut schema = self.resolve(id, node, None, false);
                schema.sources.insert(name);
                schema
            }
            Origin::Combined(Combination::All(parts)) => self.intersect(id, Shape::Any, &parts),
            Origin::Combined(Combination::Either(branches)) => self.unite(id, &branches),
            Origin::Made => Schema::new(id, Shape::Any),
        });
        self.resolving.pop();
        self.entries[id.0].resolved = Some(schema.clone());
        schema
    }

    /// The schema objects that a schema was read or combined from.
    pub fn written(&self, id: SchemaId) -> Vec<&'d Value> {
        match &self.entries[id.0].origin {
            Origin::Node { node, .. } | Origin::Base { node, .. } => vec![node],
            Origin::Combined(Combination::All(ids) | Combination::Either(ids)) => {
                ids.iter().flat_map(|id| self.written(*id)).collect()
            }
            Origin::Made => Vec::new(),
        }
    }

    /// Whether a schema is reached through itself, and so adds nothing to a combination.
    pub(super) fn is_resolving(&self, id: SchemaId) -> bool {
        self.resolving.contains(&id)
    }

    fn resolve(
        &mut self,
        id: SchemaId,
        node: &'d Value,
        name: Option<&'d str>,
        with_branches: bool,
    ) -> Schema<'d> {
        let mut parts: Vec<_> = referent(node).and_then(|to| self.named(to)).into_iter().collect();
        for part in elements(&node["allOf"]) {
            parts.push(self.inherited(part, node));
        }
        if with_branches {
            parts.extend(self.unions(node, name));
        }
        let own = self.own_shape(node);
        let mut schema = self.intersect(id, own, &parts);
        schema.notes = Notes::of(node).over(schema.notes);
        schema.sources.extend(name);
        if name.is_some() && schema.name.is_none() {
            (schema.identity, schema.name) = (id, name);
        }
        schema
    }
}

fn add<'d>(entries: &mut Vec<Entry<'d>>, origin: Origin<'d>) -> SchemaId {
    entries.push(Entry { origin, alternation: 0, steps: 0, resolved: None });
    SchemaId(entries.len() - 1)
}

pub(super) fn referent(node: &Value) -> Option<&str> {
    node.get("$ref")?.as_str()?.strip_prefix(SCHEMAS)
}
