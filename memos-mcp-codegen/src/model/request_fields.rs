//! The fields of request structs: strict, and changed by the curation's edits.

use indexmap::IndexSet;
use serde_json::Value;

use super::{
    Field, Presence, Side, Type, TypeId,
    edits::{self, Edits, among},
    lower::{Lowered, Lowering, Site},
    prose,
    secrets::is_secret_name,
};
use crate::{
    api::{Object, Others, Schema, SchemaId},
    curation::Change,
    names,
};

/// A longer default would cost a model more than it tells.
const MAX_SHOWN_DEFAULT: usize = 80;

/// A place for a value in a request: a parameter, the body, or a property.
pub struct Slot<'s> {
    pub key: &'s str,
    pub schema: SchemaId,
    pub required: bool,
    /// Only JSON has a way to send null.
    pub is_json: bool,
    /// Whether it is a field of a merge patch.
    pub is_in_patch: bool,
    /// A type that the encoding dictates, whatever the schema says.
    pub fixed: Option<Type>,
    /// The curation's words, in place of all others.
    pub curated: Option<&'s str>,
    /// Words that go before the schema's.
    pub description: Option<&'s str>,
    pub example: Option<&'s Value>,
    pub deprecated: bool,
}

impl<'s> Slot<'s> {
    pub fn new(key: &'s str, schema: SchemaId, required: bool) -> Self {
        Self {
            key,
            schema,
            required,
            is_json: false,
            is_in_patch: false,
            fixed: None,
            curated: None,
            description: None,
            example: None,
            deprecated: false,
        }
    }
}

/// An object's properties, with those that only a `required` list names.
fn properties<'d>(object: &Object<'d>) -> Vec<(&'d str, SchemaId)> {
    let declared = object.properties.iter().map(|(key, id)| (*key, *id));
    let of_others = match object.others {
        Others::Allowed(id) => id,
        Others::Unstated | Others::Refused => SchemaId::ANY,
    };
    let in_variants = object.variants.iter().flat_map(|variant| &variant.required);
    let named: IndexSet<_> = object.required.iter().chain(in_variants).copied().collect();
    let undeclared = named.into_iter().filter(|key| !object.properties.contains_key(key));
    declared.chain(undeclared.map(|key| (key, of_others))).collect()
}

impl<'a, 'd> Lowering<'a, 'd> {
    pub fn request_fields(
        &mut self,
        id: TypeId,
        schema: &Schema<'d>,
        object: &Object<'d>,
        site: &Site<'a>,
    ) -> Vec<Field> {
        let (read_only, writable): (Vec<_>, Vec<_>) =
            properties(object).into_iter().partition(|(_, id)| !self.api.schemas.is_writable(*id));
        let keys: Vec<_> = writable.iter().map(|(key, _)| *key).enumerate().collect();
        let edits = edits::distribute(&site.edits, &keys, keys.len(), self.report, |pending| {
            let (parent, step) = (pending.parent(), pending.step());
            let error = pending.error(format!("`{parent}` has no field `{step}`"));
            if read_only.iter().any(|(key, _)| *key == step) {
                return error.help("it is read-only, so no request has it: remove this");
            }
            among(error, step, keys.iter().map(|(_, key)| *key))
        });
        let parent = self.definitions[id.0].name.clone();
        let omitted = self.entries.omitted(schema);
        let mut fields = Vec::new();
        let mut withheld: Vec<_> = read_only.iter().map(|(key, _)| *key).collect();
        for ((key, property), edits) in writable.into_iter().zip(edits) {
            let part = site.part(key);
            let slot = Slot {
                is_json: site.parts.is_empty(),
                is_in_patch: site.is_patch,
                fixed: part.and_then(|part| part.fixed(&self.api.schemas.get(property))),
                curated: self.entries.description(schema, key),
                ..Slot::new(key, property, object.required.contains(key))
            };
            let (stem, own) = (names::nested(&site.stem, key), names::nested(&parent, key));
            let mut below = Site::new(Side::Request, stem, own);
            below.is_patch = site.is_patch;
            let mut field = self.request_field(&slot, below, &edits);
            if let (Some(field), Some(words)) = (&mut field, part.and_then(|it| it.words.clone())) {
                field.doc = prose::sentences([field.doc.clone(), words]);
            }
            if let Some(field) = &mut field {
                field.is_secret |= omitted.contains(key);
            }
            withheld.extend(field.is_none().then_some(key));
            fields.extend(field);
        }
        let others = match object.others {
            Others::Allowed(others) => Some(others),
            Others::Unstated if object.properties.is_empty() => Some(SchemaId::ANY),
            Others::Unstated | Others::Refused => None,
        };
        if let Some(others) = others {
            let name = names::nested(&site.stem, "Value");
            let mut values = Site::new(Side::Request, name.clone(), name);
            values.parts.clone_from(&site.parts);
            values.is_patch = site.is_patch;
            // Without fields of their own, these would pass as further values.
            let refused = |key| Field::new(key, Type::Refused, Presence::NeverWritten);
            fields.extend(withheld.into_iter().map(|key| Field { unlisted: true, ..refused(key) }));
            fields.push(Field::for_other_keys(self.map(others, values).ty));
        }
        fields
    }

    /// `None` for a field that the curation hides.
    pub fn request_field(
        &mut self,
        slot: &Slot,
        mut site: Site<'a>,
        edits: &Edits<'a>,
    ) -> Option<Field> {
        let schema = self.api.schemas.get(slot.schema);
        self.check_edits(slot, &schema, edits);
        let has = |change: fn(&Change) -> bool| edits.find(change).is_some();
        let is_hidden = has(|change| matches!(change, Change::Hide));
        if is_hidden && edits.below.is_empty() {
            return None;
        }
        site.edits.clone_from(&edits.below);
        let Lowered { ty, mut keywords } = match slot.fixed.clone() {
            Some(ty) => self.leaf(ty.into(), &site),
            None => self.lower(slot.schema, site),
        };
        let mut default =
            schema.notes.default.filter(|it| slot.fixed.is_none() && schema.admits(it));
        let is_filled = has(|change| matches!(change, Change::Fill(_)));
        let is_waived =
            is_filled || has(|change| matches!(change, Change::Optional | Change::Default(_)));
        let presence = match default {
            _ if has(|change| matches!(change, Change::Require)) => Presence::Required,
            _ if !slot.required || is_waived => Presence::Optional,
            Some(json) if slot.is_json || !json.is_null() => Presence::IfAbsent(json.to_string()),
            _ => Presence::Required,
        };
        let mut described = None;
        for edit in &edits.own {
            match &edit.change {
                Change::Describe(words) => described = Some(prose::tidy(words)),
                Change::Default(value) => default = Some(&value.value),
                Change::Unlist if presence == Presence::Required => self.report.push(
                    edit.path
                        .error(format!("`{}` is required, so a model must see it", edit.path.value))
                        .help("list it in `optional` too, or give it a value in `defaults`"),
                ),
                _ => {}
            }
        }
        if let Some(default) = default.filter(|it| !it.is_null() && presence != Presence::Required)
            && default.to_string().len() <= MAX_SHOWN_DEFAULT
        {
            keywords.insert("default".into(), default.clone());
        }
        let item = schema.items().map_or(schema.clone(), |items| self.api.schemas.get(items));
        let doc = described.unwrap_or_else(|| request_doc(slot, &schema, &item));
        let is_nullable = has(|change| matches!(change, Change::Nullable))
            || slot.is_json && !is_filled && (schema.notes.nullable || matches!(ty, Type::Value));
        let is_removable =
            slot.is_in_patch && !is_nullable && !is_filled && presence == Presence::Optional;
        if is_removable {
            keywords.insert("x-removable".into(), true.into());
        }
        let ty = match presence {
            _ if is_nullable || is_removable => Type::Nullable(Box::new(ty)),
            Presence::Required => ty,
            _ => Type::Option(Box::new(ty)),
        };
        let unlisted = is_filled || has(|change| matches!(change, Change::Unlist));
        let is_secret = schema.notes.write_only
            || schema.is_password()
            || matches!(ty.leaf(), Type::String | Type::Value) && is_secret_name(slot.key);
        (!is_hidden).then(|| Field {
            is_secret,
            doc,
            keywords,
            unlisted,
            ..Field::new(slot.key, ty, presence)
        })
    }

    fn check_edits(&mut self, slot: &Slot, schema: &Schema, edits: &Edits) {
        let required = edits.find(|change| matches!(change, Change::Require));
        for edit in &edits.own {
            let path = &edit.path.value;
            let error = match (&edit.change, required) {
                (
                    Change::Hide | Change::Optional | Change::Default(_) | Change::Fill(_),
                    Some(other),
                ) => edit
                    .path
                    .error(format!("`{path}` cannot be required and also left out"))
                    .also(other.at.clone(), "required here")
                    .help("remove one of the two"),
                (Change::Default(value), _) if !schema.admits(&value.value) => {
                    let error = value.error(format!("`{path}` cannot be {}", value.value));
                    match (schema.values(), value.value.as_str()) {
                        (Some(values), Some(given)) => among(error, given, values.iter().copied()),
                        _ => error.help("give a value of the type that the document states"),
                    }
                }
                (Change::Fill(_), _) if !schema.is_text() => edit
                    .path
                    .error(format!("`{path}` is not a string, so a template cannot fill it"))
                    .help("remove it from `fill`"),
                (Change::Nullable, _) if !slot.is_json => edit
                    .path
                    .error(format!("`{path}` is not a field of a JSON body, so it cannot be null"))
                    .help("remove it from `nullable`"),
                _ => continue,
            };
            self.report.push(error);
        }
    }
}

/// `item` is the schema of a list's items, or else the schema itself.
fn request_doc(slot: &Slot, schema: &Schema, item: &Schema) -> String {
    let [own, of_schema] =
        [slot.description, schema.notes.description].map(|it| prose::tidy(it.unwrap_or_default()));
    let words = match slot.curated {
        Some(curated) => prose::tidy(curated),
        None if own.contains(of_schema.trim_end_matches('.')) => own,
        None if of_schema.contains(own.trim_end_matches('.')) => of_schema,
        None => prose::sentences([own, of_schema]),
    };
    let is_deprecated = slot.deprecated || schema.notes.deprecated;
    let warning = (is_deprecated && !words.to_lowercase().contains("deprecated"))
        .then(|| "Deprecated.".to_owned());
    let values = item.notes.meanings.map(prose::meanings).or_else(|| prose::known_values(schema));
    let example = slot.example.or(schema.notes.example).filter(|_| slot.fixed.is_none());
    let example = example.and_then(|example| prose::example(example, schema));
    let additions = prose::sentences(values.into_iter().chain(example));
    // A long description is cut at its end, where the additions would be.
    let room = prose::MAX_DESCRIPTION.saturating_sub(additions.len() + 16).max(60);
    let words = if additions.is_empty() { words } else { prose::shorten(&words, room) };
    prose::sentences(warning.into_iter().chain([words, additions]))
}
