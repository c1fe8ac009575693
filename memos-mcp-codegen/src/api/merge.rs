//! Intersects and unites schemas, kind by kind.
//!
//! A union of objects becomes one object, because no client is safe with a choice of objects.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::{
    Forms, Keywords, Numeric, Object, Others, Schema, SchemaId, Schemas, Shape, Variant,
    schema::{List, Notes, Text},
};

impl<'d> Notes<'d> {
    /// These notes, completed by those of a schema that they wrap.
    pub(super) fn over(self, inner: Self) -> Self {
        Self {
            description: self.description.or(inner.description),
            default: self.default.or(inner.default),
            example: self.example.or(inner.example),
            meanings: self.meanings.or(inner.meanings),
            media_type: self.media_type.or(inner.media_type),
            nullable: self.nullable || inner.nullable,
            read_only: self.read_only || inner.read_only,
            write_only: self.write_only || inner.write_only,
            deprecated: self.deprecated || inner.deprecated,
            is_one_of: self.is_one_of || inner.is_one_of,
        }
    }

    /// The notes of a value that is one or the other.
    fn or(self, other: Self) -> Self {
        Self {
            description: self.description.or(other.description),
            default: self.default.filter(|_| self.default == other.default),
            example: self.example.or(other.example),
            meanings: self.meanings.or(other.meanings),
            media_type: self.media_type.filter(|_| self.media_type == other.media_type),
            nullable: self.nullable || other.nullable,
            read_only: self.read_only && other.read_only,
            write_only: self.write_only && other.write_only,
            deprecated: self.deprecated && other.deprecated,
            is_one_of: false,
        }
    }
}

impl<'d> Schemas<'d> {
    fn resolved(&mut self, ids: &[SchemaId]) -> Vec<Rc<Schema<'d>>> {
        let others: Vec<_> = ids.iter().filter(|id| !self.is_resolving(**id)).collect();
        others.into_iter().map(|id| self.get(*id)).collect()
    }

    pub(super) fn intersect(
        &mut self,
        id: SchemaId,
        own: Shape<'d>,
        parts: &[SchemaId],
    ) -> Schema<'d> {
        let parts = self.resolved(parts);
        // Later parts refine earlier ones, so their words win.
        let mut notes = parts.iter().fold(Notes::default(), |notes, part| part.notes.over(notes));
        notes.nullable &= parts.iter().all(|part| part.notes.nullable || part.forms().is_none());
        let mut shape = Shape::Any;
        for next in parts.iter().map(|part| &part.shape).chain([&own]) {
            shape = match (shape, next) {
                (shape @ Shape::Flawed(_), _) | (shape, Shape::Any) => shape,
                (Shape::Of(a), Shape::Of(b)) => {
                    let both = self.both(&a, b);
                    if both.count() == 0 && a.count() > 0 && b.count() > 0 {
                        return Schema { notes, ..Schema::new(id, Shape::Any) };
                    }
                    Shape::Of(Rc::new(both))
                }
                (_, next) => next.clone(),
            };
        }
        identified(Schema { notes, ..Schema::new(id, shape) }, &parts)
    }

    pub(super) fn unite(&mut self, id: SchemaId, branches: &[SchemaId]) -> Schema<'d> {
        let branches = self.resolved(branches);
        let is_null = |branch: &&Rc<Schema>| branch.forms().is_some_and(|forms| forms.count() == 0);
        let of_values =
            branches.iter().filter(|branch| !is_null(branch)).map(|branch| branch.notes);
        let mut notes = of_values.reduce(Notes::or).unwrap_or_default();
        notes.nullable = branches.iter().any(|branch| branch.notes.nullable);
        let mut schema = Schema { notes, ..Schema::new(id, Shape::Any) };
        if let Some(flawed) = branches.iter().find(|b| matches!(b.shape, Shape::Flawed(_))) {
            schema.shape = flawed.shape.clone();
            return schema;
        }
        // Unions of the same shapes share a type, whatever words each wraps them in.
        let identities: Vec<_> = branches.iter().map(|branch| branch.identity).collect();
        let forms: Option<Vec<_>> = branches.iter().map(|branch| branch.forms()).collect();
        if let Some(forms) = forms.filter(|forms| !forms.is_empty()) {
            schema.shape = Shape::Of(Rc::new(self.any_of(&forms)));
            schema.identity = Some(self.either(&identities))
                .filter(|shared| *shared != SchemaId::ANY)
                .unwrap_or(id);
        }
        let mut descriptions = branches.iter().filter_map(|branch| branch.notes.description);
        let is_agreed = descriptions.all(|words| Some(words) == notes.description);
        // One branch's words would misdescribe a merged object or enum, but help with a scalar.
        if !is_agreed && (schema.object().is_some() || schema.values().is_some()) {
            schema.notes.description = None;
        }
        identified(schema, &branches)
    }

    fn both(&mut self, a: &Forms<'d>, b: &Forms<'d>) -> Forms<'d> {
        Forms {
            boolean: a.boolean.as_ref().zip(b.boolean.as_ref()).map(|(a, b)| a.and(b)),
            number: a.number.as_ref().zip(b.number.as_ref()).map(|(a, b)| Numeric {
                integer: a.integer || b.integer,
                keywords: a.keywords.and(&b.keywords),
            }),
            text: a.text.as_ref().zip(b.text.as_ref()).map(|(a, b)| both_texts(a, b)),
            list: a.list.as_ref().zip(b.list.as_ref()).map(|(a, b)| List {
                items: self.narrowed(a.items, b.items),
                keywords: a.keywords.and(&b.keywords),
            }),
            object: a.object.as_ref().zip(b.object.as_ref()).map(|(a, b)| self.both_objects(a, b)),
        }
    }

    fn narrowed(&mut self, a: SchemaId, b: SchemaId) -> SchemaId {
        match (a, b) {
            (SchemaId::ANY, only) | (only, SchemaId::ANY) => only,
            _ => self.all(&[a, b]),
        }
    }

    fn both_objects(&mut self, a: &Object<'d>, b: &Object<'d>) -> Object<'d> {
        let mut both = a.clone();
        for (name, id) in &b.properties {
            let known = both.properties.entry(name).or_insert(*id);
            *known = self.narrowed(*known, *id);
        }
        both.required.extend(&b.required);
        both.others = match (a.others, b.others) {
            (Others::Allowed(a), Others::Allowed(b)) => Others::Allowed(self.narrowed(a, b)),
            (Others::Unstated, stated) | (stated, Others::Unstated) => stated,
            _ => Others::Refused,
        };
        if both.variants.is_empty() {
            both.variants.clone_from(&b.variants);
        }
        both
    }

    fn any_of(&mut self, branches: &[&Forms<'d>]) -> Forms<'d> {
        let lists: Vec<_> = branches.iter().filter_map(|forms| forms.list.as_ref()).collect();
        let items: Vec<_> = lists.iter().map(|list| list.items).collect();
        let objects: Vec<_> = branches.iter().filter_map(|forms| forms.object.as_ref()).collect();
        Forms {
            boolean: loosest(branches.iter().filter_map(|forms| forms.boolean.as_ref())),
            number: branches.iter().filter_map(|forms| forms.number.clone()).reduce(|a, b| {
                Numeric { integer: a.integer && b.integer, keywords: a.keywords.or(&b.keywords) }
            }),
            text: branches.iter().filter_map(|forms| forms.text.clone()).reduce(|mut a, b| {
                a.values.extend(b.values);
                Text { closed: a.closed && b.closed, keywords: a.keywords.or(&b.keywords), ..a }
            }),
            list: loosest(lists.iter().map(|list| &list.keywords))
                .map(|keywords| List { items: self.either(&items), keywords }),
            object: self.any_object(&objects),
        }
    }

    fn any_object(&mut self, objects: &[&Object<'d>]) -> Option<Object<'d>> {
        let (first, rest) = objects.split_first()?;
        if rest.iter().all(|object| object == first) {
            return Some((*first).clone());
        }
        let mut properties = IndexMap::<_, Vec<_>>::new();
        let mut others = Vec::new();
        let mut variants = Vec::new();
        for object in objects {
            for (name, id) in &object.properties {
                properties.entry(*name).or_default().push(*id);
            }
            match object.others {
                Others::Allowed(id) => others.push(id),
                Others::Unstated if object.properties.is_empty() && object.required.is_empty() => {
                    others.push(SchemaId::ANY);
                }
                _ => {}
            }
            variants.extend(variants_of(object));
        }
        // One branch's field may be among the further values of another. A branch that merely
        // tolerates unknown keys is no reason to take the types of all the fields away.
        for object in objects {
            let Others::Allowed(further) = object.others else { continue };
            for (name, ids) in properties.iter_mut().filter(|_| further != SchemaId::ANY) {
                ids.extend((!object.properties.contains_key(name)).then_some(further));
            }
        }
        variants.truncate(MAX_VARIANTS);
        let mut required = first.required.clone();
        required.retain(|name| rest.iter().all(|object| object.required.contains(name)));
        Some(Object {
            properties: properties
                .into_iter()
                .map(|(name, ids)| (name, self.either(&ids)))
                .collect(),
            required,
            others: if others.is_empty() {
                Others::Unstated
            } else {
                Others::Allowed(self.either(&others))
            },
            variants,
        })
    }
}

/// A union with more branches than this has its forms described in part, and not checked.
pub const MAX_VARIANTS: usize = 64;

/// An object's branches, each with what the object has gained since they were merged.
fn variants_of<'d>(object: &Object<'d>) -> Vec<Variant<'d>> {
    let whole =
        Variant { properties: object.properties.clone(), required: object.required.clone() };
    if object.variants.is_empty() {
        return vec![whole];
    }
    let mut shared = whole;
    shared.properties.retain(|name, _| {
        !object.variants.iter().any(|variant| variant.properties.contains_key(name))
    });
    let complete = |variant: &Variant<'d>| {
        let mut complete = shared.clone();
        complete.properties.extend(&variant.properties);
        complete.required.extend(&variant.required);
        complete
    };
    object.variants.iter().map(complete).collect()
}

fn loosest<'k>(keywords: impl Iterator<Item = &'k Keywords>) -> Option<Keywords> {
    keywords.cloned().reduce(|a, b| a.or(&b))
}

fn both_texts<'d>(a: &Text<'d>, b: &Text<'d>) -> Text<'d> {
    let values = match (a.closed, b.closed) {
        (true, true) => {
            let shared: IndexSet<_> = a.values.intersection(&b.values).copied().collect();
            // Documents write a subtype's tag as if it replaced its parent's.
            if shared.is_empty() { b.values.clone() } else { shared }
        }
        (true, false) => a.values.clone(),
        (false, true) => b.values.clone(),
        (false, false) => a.values.union(&b.values).copied().collect(),
    };
    Text { values, closed: a.closed || b.closed, keywords: a.keywords.and(&b.keywords) }
}

/// Gives a combination the identity of a member whose shape it did not change.
fn identified<'d>(mut schema: Schema<'d>, members: &[Rc<Schema<'d>>]) -> Schema<'d> {
    schema.sources.extend(members.iter().flat_map(|member| &member.sources));
    let is_unchanged = |member: &&Rc<Schema<'d>>| match (&member.shape, &schema.shape) {
        (Shape::Of(a), Shape::Of(b)) => Rc::ptr_eq(a, b) || differ_only_in_keywords(a, b),
        _ => false,
    };
    match members.iter().find(is_unchanged) {
        Some(member) => Schema { identity: member.identity, name: member.name, ..schema },
        None => schema,
    }
}

/// The keywords of a lone enum or list are written at its use, so they need no type of their own.
fn differ_only_in_keywords(a: &Forms, b: &Forms) -> bool {
    if a.count() != 1 || b.count() != 1 {
        return a == b;
    }
    match (a, b) {
        (Forms { text: Some(a), .. }, Forms { text: Some(b), .. }) => {
            a.closed == b.closed && a.values == b.values
        }
        (Forms { list: Some(a), .. }, Forms { list: Some(b), .. }) => a.items == b.items,
        _ => a == b,
    }
}
