//! Reads what one schema object says itself, leaving out the schemas that it combines.

use std::rc::Rc;

use indexmap::IndexSet;
use openapiv3::AnySchema;
use serde_json::Value;

use super::{
    Forms, Keywords, Numeric, Object, Others, Schemas, Shape, convert, elements, flaw, members,
    schema::{List, Notes, Text},
};
use crate::{document::MEANINGS, report::Diagnostic};

const NARROWING: &[&str] = &[
    "type",
    "format",
    "enum",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
];

impl<'d> Notes<'d> {
    pub(super) fn of(node: &'d Value) -> Self {
        let mut notes = Self::default();
        for (key, value) in members(node) {
            match key {
                "description" => notes.description = value.as_str().filter(|text| !text.is_empty()),
                "default" => notes.default = Some(value),
                "example" => notes.example = Some(value),
                MEANINGS => notes.meanings = value.as_str(),
                "contentMediaType" => notes.media_type = value.as_str(),
                "nullable" => notes.nullable = value == true,
                "readOnly" => notes.read_only = value == true,
                "writeOnly" => notes.write_only = value == true,
                "oneOf" | "discriminator" => notes.is_one_of = true,
                "deprecated" => notes.deprecated = value == true,
                _ => {}
            }
        }
        notes
    }
}

impl<'d> Schemas<'d> {
    pub(super) fn own_shape(&mut self, node: &'d Value) -> Shape<'d> {
        if let Some(flaw) = flaw(self.document, node) {
            return Shape::Flawed(Rc::new(flaw));
        }
        let schema: AnySchema = match convert(node, NARROWING) {
            Ok(schema) => schema,
            Err(error) => {
                let message = format!("a schema is malformed: {error}");
                return Shape::Flawed(Rc::new(Diagnostic::error(message)));
            }
        };
        let mut forms = Forms::default();
        let is_only_null = matches!(schema.enumeration[..], [Value::Null]);
        if is_only_null || node["not"].as_object().is_some_and(|not| not.is_empty()) {
            return Shape::Of(Rc::new(forms));
        }
        // The document's reader has written out every type that other keywords imply.
        match schema.typ.as_deref() {
            Some("boolean") => forms.boolean = Some(Keywords::of_boolean(&schema)),
            Some(kind @ ("integer" | "number")) => {
                let keywords = Keywords::of_number(&schema);
                forms.number = Some(Numeric { integer: kind == "integer", keywords });
            }
            Some("string") => {
                let values: IndexSet<_> = strings(&node["enum"]).collect();
                let closed = !values.is_empty();
                forms.text = Some(Text { values, closed, keywords: Keywords::of_text(&schema) });
            }
            Some("array") => {
                let items = self.node(&node["items"]);
                forms.list = Some(List { items, keywords: Keywords::of_list(&schema) });
            }
            Some("object") => forms.object = Some(self.own_object(node)),
            _ => return Shape::Any,
        }
        Shape::Of(Rc::new(forms))
    }

    fn own_object(&mut self, node: &'d Value) -> Object<'d> {
        Object {
            properties: members(&node["properties"])
                .map(|(name, property)| (name, self.node(property)))
                .collect(),
            required: strings(&node["required"]).collect(),
            others: match &node["additionalProperties"] {
                Value::Null => Others::Unstated,
                Value::Bool(false) => Others::Refused,
                others => Others::Allowed(self.node(others)),
            },
            variants: Vec::new(),
        }
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    elements(list).filter_map(Value::as_str)
}
