//! The output schema. Clients enforce it after a call has had its effect, so it promises only
//! what the output's type makes certain: the JSON type of each field.

use serde_json::{Map, Value, json};

use super::{Field, Kind, Shape, Shapes};

/// A listing and its items. Deeper levels would cost every `tools/list` more than they tell.
const MAX_DEPTH: usize = 2;

impl Shapes {
    pub fn loose(&self) -> Map<String, Value> {
        let root = self.resolve(&self.root);
        let mut schema = Map::from_iter([("type".to_owned(), "object".into())]);
        match (&root.kind, self.certain(&self.root, 0, 0)) {
            (Kind::Object(_), Some(whole)) if !self.root.optional => schema = whole,
            (Kind::Object(_), _) | (_, None) => {}
            (_, Some(inner)) => {
                let properties = Map::from_iter([("result".to_owned(), inner.into())]);
                schema.insert("properties".into(), properties.into());
            }
        }
        schema
    }

    fn certain(&self, shape: &Shape, depth: usize, lists: usize) -> Option<Map<String, Value>> {
        let target = self.resolve(shape);
        if shape.nullable {
            return None;
        }
        let name = target.kind.name()?;
        let format = target.format.as_deref().map(|format| format.trim_start_matches('u'));
        let is_narrow = matches!(format, Some("int8" | "int16" | "int32" | "float" | "double"));
        let (key, kind) = match target.kind {
            // An integer that JavaScript would round is written as a string.
            Kind::Integer | Kind::Number if !is_narrow => {
                ("anyOf", json!([{ "type": name }, { "type": "string" }]))
            }
            _ => ("type", name.into()),
        };
        let mut schema = Map::from_iter([(key.to_owned(), kind)]);
        match &target.kind {
            Kind::Array(item) => {
                let is_certain = !item.optional && lists < MAX_DEPTH;
                let items = is_certain.then(|| self.certain(item, depth, lists + 1)).flatten();
                schema.insert("items".into(), items.unwrap_or_default().into());
            }
            Kind::Object(object) if depth < MAX_DEPTH && !object.fields.is_empty() => {
                // An `Option` that is always written can be null.
                let never_null = |field: &&Field| !(field.required && field.shape.optional);
                let properties = object.listed().filter(never_null).filter_map(|field| {
                    Some((field.name.clone(), self.certain(&field.shape, depth + 1, 0)?.into()))
                });
                schema.insert("properties".into(), Value::Object(properties.collect()));
            }
            _ => {}
        }
        Some(schema)
    }
}
