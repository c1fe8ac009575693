//! Which fields of a merged union go together, for the runtime to check and to put in words.

use serde_json::{Map, Value, json};

use super::{
    Field,
    lower::{Lowering, Site},
};
use crate::{
    api::{MAX_VARIANTS, Object, Others, Schema, Variant},
    curation::Change,
};

/// The keyword under which a schema has its forms.
pub const FORMS: &str = "x-forms";

impl<'d> Lowering<'_, 'd> {
    pub fn union_forms(
        &mut self,
        schema: &Schema,
        object: &Object<'d>,
        fields: &[Field],
        site: &Site,
    ) -> Option<Value> {
        let mut forms: Vec<Value> = Vec::new();
        for variant in &object.variants {
            let form = self.form(object, variant, fields, site);
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
        if forms.len() < 2 {
            return None;
        }
        let mut entry = json!({ "forms": forms });
        // Where a branch takes any further key, another's fields are no sign of a mix.
        if object.variants.len() >= MAX_VARIANTS || matches!(object.others, Others::Allowed(_)) {
            entry["partial"] = true.into();
        } else if schema.notes.is_one_of {
            entry["exclusive"] = true.into();
        }
        Some(entry)
    }

    fn form(
        &mut self,
        object: &Object<'d>,
        variant: &Variant<'d>,
        fields: &[Field],
        site: &Site,
    ) -> Value {
        let is_offered =
            |name: &&str| fields.iter().any(|field| field.key == *name && !field.unlisted);
        let is_everywhere =
            |name: &&str| object.variants.iter().all(|it| it.properties.contains_key(name));
        let is_waived = |name: &&str| {
            let mut edits = site.edits.iter().filter(|pending| pending.rest == *name);
            edits.any(|it| matches!(it.edit.change, Change::Optional | Change::Default(_)))
        };
        let mut tags = Map::new();
        for (name, id) in variant.properties.iter().filter(|(name, _)| is_offered(name)) {
            let own = self.api.schemas.get(*id);
            let merged = object.properties.get(name).map(|id| self.api.schemas.get(*id));
            let merged = merged.as_ref().and_then(|merged| merged.values());
            if let Some(values) = own.values().filter(|values| Some(*values) != merged) {
                tags.insert((*name).to_owned(), values.iter().copied().collect());
            }
        }
        let required =
            variant.required.iter().copied().filter(|name| {
                is_offered(name) && !is_waived(name) && !object.required.contains(name)
            });
        let own =
            variant.properties.keys().copied().filter(|it| is_offered(it) && !is_everywhere(it));
        let mut form = json!({
            "tags": tags,
            "required": required.collect::<Value>(),
            "own": own.collect::<Value>(),
        });
        if let Some(form) = form.as_object_mut() {
            form.retain(|_, part| *part != json!([]) && *part != json!({}));
        }
        form
    }
}
