//! Compares the types that one operation reaches, position by position.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{
    Kind, MAX_USES, Side, Subject,
    comparison::{Comparison, Nodes},
    exposure::Exposure,
    types::{choices, is_same_type, kinds, label, type_change},
    written::declaring,
};
use crate::{
    api::{Forms, Others, SchemaId},
    model::TypeId,
};

/// Two rings of types that differ in length would otherwise be paired in every way.
const MAX_PARTNERS: usize = 16;

/// The old and the new schema at one position.
#[derive(Clone)]
pub(super) struct Pair<'d> {
    pub subject: Subject,
    /// The position's name in `varies`.
    pub name: String,
    pub old: SchemaId,
    pub new: SchemaId,
    pub shown: Exposure<'d>,
    /// The old and the new object that these are fields of.
    pub holders: Option<(SchemaId, SchemaId)>,
}

/// An old and a new schema, with where and as what they are used.
type Use = (Side, SchemaId, SchemaId, Option<TypeId>);

/// Which pairs of types have been compared, and how often.
#[derive(Default)]
pub(super) struct Visits {
    /// Counts the operations.
    round: usize,
    /// For each pair, the last round that reached it and the number of rounds that did.
    uses: HashMap<Use, (usize, usize)>,
    objects: HashSet<(SchemaId, SchemaId)>,
    old_partners: HashMap<SchemaId, usize>,
    new_partners: HashMap<SchemaId, usize>,
}

impl Visits {
    fn is_due(&mut self, key: Use) -> bool {
        let (last, count) = self.uses.entry(key).or_default();
        if *last == self.round || *count == MAX_USES {
            return false;
        }
        (*last, *count) = (self.round, *count + 1);
        true
    }

    fn has_room_for(&mut self, old: SchemaId, new: SchemaId) -> bool {
        if self.objects.contains(&(old, new)) {
            return true;
        }
        let of_old = self.old_partners.entry(old).or_default();
        let of_new = self.new_partners.entry(new).or_default();
        if *of_old >= MAX_PARTNERS && *of_new >= MAX_PARTNERS {
            return false;
        }
        (*of_old, *of_new) = (*of_old + 1, *of_new + 1);
        self.objects.insert((old, new))
    }
}

impl Subject {
    pub(super) fn position(&self) -> (Side, &str) {
        match self {
            Self::Operation | Self::Credentials => (Side::Request, ""),
            Self::Argument(path) => (Side::Request, path),
            Self::Field(side, path) | Self::Value(side, path, _) | Self::Form(side, path, _) => {
                (*side, path)
            }
        }
    }
}

/// A path one step longer. A very long one loses its start, so that its cost stays bounded.
pub(super) fn dotted(path: &str, name: &str) -> String {
    const MAX_STEPS: usize = 24;
    match path.rmatch_indices('.').nth(MAX_STEPS) {
        _ if path.is_empty() => name.to_owned(),
        Some((start, _)) => format!("…{}.{name}", &path[start..]),
        None => format!("{path}.{name}"),
    }
}

impl<'d> Comparison<'d> {
    /// Compares all that is queued, and all that it leads to.
    pub fn compare_queued(&mut self) {
        self.visits.round += 1;
        while let Some(pair) = self.queue.pop_front() {
            self.compare(&pair);
        }
    }

    fn compare(&mut self, pair: &Pair<'d>) {
        let (old, new) = (self.old.schemas.get(pair.old), self.new.schemas.get(pair.new));
        let (side, _) = pair.subject.position();
        let is_field = matches!(pair.subject, Subject::Field(Side::Request, _));
        let loses_null = is_field && old.notes.nullable && !new.notes.nullable;
        let change = type_change(side, &old, &new).or_else(|| {
            let kind = || Kind::Retyped(format!("{} or null", label(&old)), label(&new));
            (loses_null && new.forms().is_some()).then(kind)
        });
        if let Some(kind) = change {
            self.note_at(pair, kind);
        }
        let (Some(before), Some(after)) = (old.forms(), new.forms()) else { return };
        if !self.visits.is_due((side, old.identity, new.identity, pair.shown.type_id())) {
            return;
        }
        if let Some((old, new)) = old.name.zip(new.name).filter(|_| is_same_type(&old, &new)) {
            self.counterparts.entry(new).or_insert(old);
        }
        let owner = old.name.unwrap_or(&pair.name);
        self.values(pair, owner, before, after);
        if before.count() > 1 && after.count() > 1 {
            self.forms(pair, owner, before, after);
        }
        if let Some((old, new)) = before.list.as_ref().zip(after.list.as_ref()) {
            self.queue.push_back(Pair { old: old.items, new: new.items, ..pair.clone() });
        }
        let Some((before, after)) = before.object.as_ref().zip(after.object.as_ref()) else {
            return;
        };
        if !self.visits.has_room_for(old.identity, new.identity) {
            return self.note_at(pair, Kind::Uncompared);
        }
        self.fields(pair, owner, (old.identity, before), (new.identity, after));
        if let (Others::Allowed(old), Others::Allowed(new)) = (before.others, after.others) {
            let shown =
                if before.properties.is_empty() { pair.shown } else { Exposure::Everything };
            self.queue.push_back(Pair { old, new, shown, ..pair.clone() });
        }
    }

    fn note_at(&mut self, pair: &Pair, kind: Kind) {
        let nodes = Nodes::new(None, declaring(&self.new, pair.new, |_| true));
        self.note(pair.subject.clone(), pair.name.clone(), kind, nodes);
    }

    fn values(&mut self, pair: &Pair<'d>, owner: &str, old: &Forms, new: &Forms) {
        let Some((before, after)) = choices(old).zip(choices(new)) else { return };
        let (side, path) = pair.subject.position();
        let offered = pair.shown.values();
        let is_offered = |value: &Value| {
            offered.as_ref().zip(value.as_str()).is_none_or(|(offered, it)| offered.contains(it))
        };
        let (known, kept): (HashSet<_>, HashSet<_>) =
            (before.iter().collect(), after.iter().collect());
        let gone = before.iter().filter(|value| !kept.contains(value) && is_offered(value));
        let added = after.iter().filter(|value| !known.contains(value));
        let changes = (gone.map(|value| (value, Kind::Gone)))
            .chain(added.map(|value| (value, Kind::New { required: false })));
        let mut nodes = None;
        for (value, kind) in changes {
            let nodes = *nodes.get_or_insert_with(|| self.nodes_of_values(pair));
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let subject = Subject::Value(side, path.into(), value.clone());
            self.note(subject, dotted(owner, &text), kind, nodes);
        }
    }

    /// The schemas with the `enum`, or those with the discriminator that implies the values.
    fn nodes_of_values(&self, pair: &Pair) -> Nodes<'d> {
        let having = |key: &str, old, new| {
            Nodes::new(
                declaring(&self.old, old, |node| node.get(key).is_some()),
                declaring(&self.new, new, |node| node.get(key).is_some()),
            )
        };
        let listed = having("enum", pair.old, pair.new);
        match pair.holders {
            Some((old, new)) if listed.old.is_none() => having("discriminator", old, new),
            _ => listed,
        }
    }

    fn forms(&mut self, pair: &Pair, owner: &str, old: &Forms, new: &Forms) {
        let (side, path) = pair.subject.position();
        let (before, after) = (kinds(old), kinds(new));
        let gone = before.iter().filter(|it| !after.contains(it)).map(|it| (*it, Kind::Gone));
        let added = after.iter().filter(|it| !before.contains(it));
        for (form, kind) in gone.chain(added.map(|it| (*it, Kind::New { required: false }))) {
            let is_union = |node: &Value| node.get("oneOf").or(node.get("anyOf")).is_some();
            let nodes = Nodes::new(
                declaring(&self.old, pair.old, is_union),
                declaring(&self.new, pair.new, |node| node["type"] == form),
            );
            self.note(Subject::Form(side, path.into(), form), dotted(owner, form), kind, nodes);
        }
    }
}
