//! The fields of reply structs, which survive whatever a document fails to mention.

use super::{
    Field, Presence, Side, Type, TypeId,
    lower::{Lowering, Site},
    prose,
    secrets::is_secret_name,
};
use crate::{
    api::{Object, Schema},
    curation::Addition,
    names,
};

impl<'d> Lowering<'_, 'd> {
    pub fn reply_fields(
        &mut self,
        owner: TypeId,
        schema: &Schema<'d>,
        object: &Object<'d>,
        site: &Site,
    ) -> Vec<Field> {
        self.definitions[owner.0].component = schema.name.map(str::to_owned);
        let mut dropped = self.entries.omitted(schema);
        let kept = self.entries.kept(schema);
        let mut fields = Vec::new();
        for (key, id) in &object.properties {
            let property = self.api.schemas.get(*id);
            if property.notes.write_only || dropped.contains(key) {
                dropped.insert(key);
                continue;
            }
            if kept.as_ref().is_some_and(|kept| !kept.contains(key)) {
                self.definitions[owner.0].not_kept.push((*key).to_owned());
                continue;
            }
            let name = names::nested(&site.stem, key);
            let ty = self.lower(*id, Site::new(Side::Reply, name.clone(), name)).ty;
            let words = self.entries.description(schema, key).or(property.notes.description);
            let is_secret =
                property.is_password() || matches!(ty, Type::String) && is_secret_name(key);
            fields.push(Field { is_secret, ..self.reply_field(key, ty, words) });
        }
        for addition in self.entries.additions(schema) {
            if !object.properties.contains_key(&*addition.name) {
                fields.push(self.added_result(addition));
            }
        }
        fields.extend(
            dropped.into_iter().map(|key| Field::new(key, Type::Omitted, Presence::NeverWritten)),
        );
        // Under `keep`, a field that the API gains later is dropped too.
        fields.push(Field::for_other_keys(if kept.is_some() {
            Type::Omitted
        } else {
            Type::Extra
        }));
        fields
    }

    pub fn added_result(&self, addition: &Addition) -> Field {
        self.reply_field(&addition.name, addition.kind.into(), addition.description.as_deref())
    }

    fn reply_field(&self, key: &str, ty: Type, words: Option<&str>) -> Field {
        let has_default = !matches!(ty, Type::Named(_) | Type::Value);
        let field = if self.curation.omit_defaults && has_default {
            Field::new(key, ty, Presence::OmitDefault)
        } else {
            Field::optional(key, ty)
        };
        Field { doc: prose::tidy(words.unwrap_or_default()), ..field }
    }
}
