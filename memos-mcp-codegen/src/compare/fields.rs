//! Compares the fields of an old and a new object.

use std::rc::Rc;

use serde_json::Value;

use super::{
    Kind, Side, Subject,
    comparison::{Comparison, Nodes},
    exposure::Exposure,
    operations::must_give,
    renames,
    schemas::{Pair, dotted},
    types::is_same_type,
    written::declaring,
};
use crate::api::{Api, Object, Schema, SchemaId};

/// A property that travels on one side.
struct Member<'d> {
    key: &'d str,
    id: SchemaId,
    schema: Rc<Schema<'d>>,
    must_give: bool,
}

fn members<'d>(api: &mut Api<'d>, object: &Object<'d>, side: Side) -> Vec<Member<'d>> {
    // A request must have what `required` names, even if no property describes it.
    let undeclared = (object.required.iter())
        .filter(|key| side == Side::Request && !object.properties.contains_key(*key))
        .map(|key| (key, &SchemaId::ANY));
    let mut members = Vec::new();
    for (key, id) in object.properties.iter().chain(undeclared) {
        let schema = api.schemas.get(*id);
        let stays =
            if side == Side::Request { schema.notes.read_only } else { schema.notes.write_only };
        let required = side == Side::Request && object.required.contains(key);
        if !stays {
            members.push(Member { key, id: *id, schema, must_give: must_give(api, required, *id) });
        }
    }
    members
}

/// Matches fields by name, then by a similar name, and last the only one left on each side.
fn successors(old: &[Member], new: &[Member]) -> Vec<Option<usize>> {
    let mut successors = vec![None; old.len()];
    let (old_key, new_key) = (|at: usize| Some(old[at].key), |at: usize| Some(new[at].key));
    renames::by_key(&mut successors, new.len(), old_key, new_key);
    let is_alike =
        |before: usize, after: usize| is_same_type(&old[before].schema, &new[after].schema);
    renames::by_near_name(&mut successors, new.len(), old_key, new_key, is_alike);
    let gone: Vec<_> = (0..old.len()).filter(|at| successors[*at].is_none()).collect();
    if let [before] = gone[..] {
        let mut alike = renames::unpaired(&successors, new.len());
        alike.retain(|after| is_alike(before, *after));
        if let [after] = alike[..]
            && has_same_role(&old[before], &new[after])
        {
            successors[before] = Some(after);
        }
    }
    successors
}

fn has_same_role(old: &Member, new: &Member) -> bool {
    let words = old.schema.notes.description;
    (words.is_some() && words == new.schema.notes.description)
        || (old.must_give && new.must_give)
        || new.schema.object().is_some()
        || new.schema.items().is_some()
}

/// Whether a field can be added to this schema object without changing any other type.
fn takes_fields(node: &Value) -> bool {
    let is_union = node.get("oneOf").or(node.get("anyOf")).is_some();
    node["type"] == "object" || (node.get("allOf").is_some() && !is_union)
}

impl<'d> Comparison<'d> {
    pub fn fields(
        &mut self,
        pair: &Pair<'d>,
        owner: &str,
        (old_id, old): (SchemaId, &Object<'d>),
        (new_id, new): (SchemaId, &Object<'d>),
    ) {
        let (side, path) = pair.subject.position();
        let (old, new) = (members(&mut self.old, old, side), members(&mut self.new, new, side));
        let successors = successors(&old, &new);
        let shown = pair.shown.fields();
        let names = |key| (Subject::Field(side, dotted(path, key)), dotted(owner, key));
        let note = |comparison: &mut Self, key, kind, new: SchemaId| {
            let nodes = Nodes {
                old: declaring(&comparison.old, old_id, takes_fields),
                new: declaring(&comparison.new, new, |_| true),
                key: Some(key),
            };
            let (subject, name) = names(key);
            comparison.note(subject, name, kind, nodes);
        };
        for (old, successor) in old.iter().zip(&successors) {
            let shown = shown.as_ref().map_or(Exposure::Everything, |shown| {
                shown.get(old.key).copied().unwrap_or(Exposure::Nothing)
            });
            let new = successor.map(|index| &new[index]);
            if let Some(new) = new.filter(|new| new.must_give && !old.must_give)
                && !shown.is_required()
            {
                note(self, old.key, Kind::NowRequired, new.id);
            }
            if matches!(shown, Exposure::Nothing) {
                continue;
            }
            let Some(new) = new else {
                note(self, old.key, Kind::Gone, new_id);
                continue;
            };
            if new.key != old.key {
                note(self, old.key, Kind::Renamed(new.key.into()), new.id);
            }
            let ((subject, name), holders) = (names(old.key), Some((old_id, new_id)));
            self.queue.push_back(Pair { subject, name, old: old.id, new: new.id, shown, holders });
        }
        for index in renames::unpaired(&successors, new.len()) {
            let Member { key, id, must_give, .. } = new[index];
            note(self, key, Kind::New { required: must_give }, id);
        }
    }
}
