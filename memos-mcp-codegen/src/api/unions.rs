//! Finds the branches of a union: listed in `oneOf` or `anyOf`, or implied by a discriminator.

use std::{
    collections::{HashMap, HashSet},
    ptr,
    rc::Rc,
};

use indexmap::IndexSet;
use serde_json::Value;

use super::{
    Forms, Object, SchemaId, Schemas, Shape, Text, elements, members, schema::Notes,
    schemas::referent,
};
use crate::document::SCHEMAS;

impl<'d> Schemas<'d> {
    /// A part of `heir`'s `allOf`. A parent whose branches lead to `heir` gives only its own part.
    pub(super) fn inherited(&mut self, part: &'d Value, heir: &'d Value) -> SchemaId {
        let Some(name) = referent(part) else { return self.node(part) };
        let parent = &self.components()[name];
        if !self.descendants.contains_key(name) {
            let found = self.find_descendants(parent, name);
            self.descendants.insert(name, found);
        }
        if self.descendants[name].contains(&ptr::from_ref(heir)) {
            self.base(parent, name)
        } else {
            self.node(part)
        }
    }

    /// The nodes that a parent's branches are combined from.
    fn find_descendants(&mut self, parent: &'d Value, name: &'d str) -> HashSet<*const Value> {
        let components = self.components();
        let mut stack: Vec<_> = branch_lists(parent).flatten().collect();
        if stack.is_empty() {
            stack.extend(self.subtypes(parent, Some(name)).iter().map(|heir| &components[heir]));
        }
        let mut found = HashSet::new();
        while let Some(node) = stack.pop() {
            if !ptr::eq(node, parent) && found.insert(ptr::from_ref(node)) {
                stack.extend(referent(node).map(|name| &components[name]));
                stack.extend(elements(&node["allOf"]).chain(branch_lists(node).flatten()));
            }
        }
        found
    }

    /// The components that a discriminator chooses from where there is no `oneOf` or `anyOf`.
    fn subtypes(&mut self, node: &'d Value, name: Option<&'d str>) -> IndexSet<&'d str> {
        let Some(name) = name.filter(|_| node.get("discriminator").is_some()) else {
            return IndexSet::new();
        };
        let components = self.components();
        let heirs = self.heirs.get_or_insert_with(|| {
            let mut heirs = HashMap::<_, Vec<_>>::new();
            for (heir, node) in members(components) {
                for parent in elements(&node["allOf"]).filter_map(referent) {
                    heirs.entry(parent).or_default().push(heir);
                }
            }
            heirs
        });
        let heirs_of = |parent: &str| heirs.get(parent).into_iter().flatten().copied();
        let mapped = mapping(node).map(|(_, target)| target);
        let mut found: IndexSet<_> = mapped.chain(heirs_of(name)).collect();
        let mut next = 0;
        while let Some(&subtype) = found.get_index(next) {
            // One with a discriminator of its own chooses among its heirs itself.
            if components[subtype].get("discriminator").is_none() {
                found.extend(heirs_of(subtype));
            }
            next += 1;
        }
        found
    }

    /// Whether a base's tag may hold the base's own name, which makes it one of the choices.
    fn is_concrete(&mut self, node: &'d Value, name: &'d str) -> bool {
        let Some(property) = node["discriminator"]["propertyName"].as_str() else { return false };
        let base = self.base(node, name);
        let base = self.get(base);
        let tag = |object: &Object| object.properties.get(property).copied();
        base.object().is_some_and(|object| {
            self.get(tag(object).unwrap_or(SchemaId::ANY)).admits(&Value::from(name))
        })
    }

    /// A node's `oneOf` and `anyOf`, or else its subtypes, each as one schema.
    pub(super) fn unions(&mut self, node: &'d Value, name: Option<&'d str>) -> Vec<SchemaId> {
        let mut lists = Vec::new();
        for branches in branch_lists(node) {
            lists.push(
                branches.iter().map(|to| (referent(to), self.branch(to))).collect::<Vec<_>>(),
            );
        }
        if lists.is_empty() {
            let mut subtypes = self.subtypes(node, name);
            let has_subtypes = !subtypes.is_empty();
            subtypes.extend(name.filter(|name| has_subtypes && self.is_concrete(node, name)));
            let subtypes = subtypes.into_iter().filter_map(|subtype| {
                let id = if Some(subtype) == name {
                    self.base(node, subtype)
                } else {
                    self.named(subtype)?
                };
                Some((Some(subtype), id))
            });
            lists.push(subtypes.collect());
        }
        let mut unions = Vec::new();
        for list in lists.into_iter().filter(|list| !list.is_empty()) {
            let branches: Vec<_> =
                list.into_iter().map(|(name, id)| self.tagged(node, name, id)).collect();
            unions.push(self.either(&branches));
        }
        unions
    }

    fn branch(&mut self, node: &'d Value) -> SchemaId {
        // OpenAPI 3.0 has no null type, so a branch that says only `nullable` stands for one.
        let is_note = |(key, _)| matches!(key, "nullable" | "description" | "title");
        if node["nullable"] == true && members(node).all(is_note) {
            SchemaId::NULL
        } else {
            self.node(node)
        }
    }

    /// A branch with the discriminator's property narrowed to the values that choose it.
    fn tagged(&mut self, union: &'d Value, name: Option<&'d str>, branch: SchemaId) -> SchemaId {
        let (Some(property), Some(name)) = (union["discriminator"]["propertyName"].as_str(), name)
        else {
            return branch;
        };
        let schema = self.get(branch);
        let Some(object) = schema.object() else { return branch };
        let declared = self.get(object.properties.get(property).copied().unwrap_or(SchemaId::ANY));
        let mut values: IndexSet<_> =
            mapping(union).filter(|(_, target)| *target == name).map(|(value, _)| value).collect();
        if values.is_empty() {
            values.insert(name);
        }
        // A branch's own word on its tag outranks a name that it does not allow.
        values.retain(|value| declared.admits(&Value::from(*value)));
        if values.is_empty() || !object.variants.is_empty() && declared.values().is_some() {
            return branch;
        }
        let text = Some(Text { values, closed: true, ..Text::default() });
        let tag =
            self.make(Shape::Of(Rc::new(Forms { text, ..Forms::default() })), Notes::default());
        let object = Some(Object {
            properties: [(property, tag)].into(),
            required: [property].into(),
            ..Object::default()
        });
        let tagging =
            self.make(Shape::Of(Rc::new(Forms { object, ..Forms::default() })), Notes::default());
        self.all(&[branch, tagging])
    }
}

fn branch_lists(node: &Value) -> impl Iterator<Item = &Vec<Value>> {
    ["oneOf", "anyOf"].into_iter().filter_map(|key| node.get(key)?.as_array())
}

/// A discriminator's pairs of a value and the component that it chooses.
fn mapping(node: &Value) -> impl Iterator<Item = (&str, &str)> {
    members(&node["discriminator"]["mapping"])
        .filter_map(|(value, target)| Some((value, target.as_str()?.strip_prefix(SCHEMAS)?)))
}
