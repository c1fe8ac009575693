//! The input schema that a model reads, in the subset of JSON Schema that every client takes.
//!
//! It has no references, no type lists and no null. What clients strip or refuse is put in words.

use serde_json::{Map, Value, json};

use super::{Kind, Object, Shape, Shapes};
use crate::error::excerpt;

/// Past this, deep levels are described and not spelled out. They are still checked.
const MAX_BYTES: usize = 16_000;
const MAX_DEPTH: usize = 8;
/// A list must state its items, so any value is spelled out only as far as a list of lists.
const ANY_LISTS: usize = 2;
/// Formats that only restate the Rust type.
const NUMERIC_FORMATS: [&str; 4] = ["int", "uint", "float", "double"];

/// How much of a schema is written.
#[derive(Clone, Copy)]
struct Detail {
    /// Levels of objects that show their fields.
    depth: usize,
    description_chars: usize,
    has_examples: bool,
    max_choices: usize,
}

impl Shapes {
    pub fn portable(&self) -> Map<String, Value> {
        let full = |depth| Detail {
            depth,
            description_chars: 1024,
            has_examples: true,
            max_choices: 1000,
        };
        let brief =
            |depth| Detail { depth, description_chars: 100, has_examples: false, max_choices: 50 };
        let bare =
            |depth| Detail { depth, description_chars: 0, has_examples: false, max_choices: 10 };
        let attempts = (2..=MAX_DEPTH).rev().flat_map(|depth| [full(depth), brief(depth)]);
        let mut schema = (attempts.chain([bare(2), full(1), brief(1)]))
            .filter_map(|detail| self.write(detail, MAX_BYTES))
            .find(|schema| serde_json::to_vec(schema).is_ok_and(|json| json.len() <= MAX_BYTES))
            .or_else(|| self.write(bare(1), usize::MAX))
            .unwrap_or_default();
        // The tool's description says it, and a root must be a plain object.
        schema.retain(|key, _| key != "description" && key != "anyOf");
        schema.insert("type".into(), "object".into());
        schema.entry("properties").or_insert_with(|| json!({}));
        schema
    }

    /// Which arguments go together, which a root schema has no place to say.
    pub fn root_forms(&self) -> Option<String> {
        let Kind::Object(object) = &self.root.kind else { return None };
        Some(object.forms.as_ref()?.words())
    }

    fn write(&self, detail: Detail, room: usize) -> Option<Map<String, Value>> {
        Writer { shapes: self, detail, room, open: Vec::new() }.node(&self.root, 0)
    }
}

struct Writer<'a> {
    shapes: &'a Shapes,
    detail: Detail,
    /// A lower bound of the bytes left, so that a schema that multiplies is given up early.
    room: usize,
    /// The shapes being written, to see a cycle.
    open: Vec<&'a Shape>,
}

impl<'a> Writer<'a> {
    fn node(&mut self, shape: &'a Shape, depth: usize) -> Option<Map<String, Value>> {
        let target = self.shapes.resolve(shape);
        let in_cycle = self.open.iter().any(|open| std::ptr::eq(*open, target));
        let mut schema = Map::new();
        let mut words = Vec::new();
        if let Some(name) = target.kind.name() {
            schema.insert("type".into(), name.into());
        }
        self.open.push(target);
        match &target.kind {
            Kind::Object(object) if in_cycle || depth >= self.detail.depth => {
                words.extend(self.summary(object, in_cycle));
            }
            Kind::Object(object) => self.object(object, depth, &mut schema)?,
            Kind::Array(_) if in_cycle => {
                schema.insert("items".into(), json!({"anyOf": any_kind(ANY_LISTS)}));
            }
            Kind::Array(item) => {
                schema.insert("items".into(), self.node(item, depth)?.into());
            }
            Kind::Union(branches) if !in_cycle => {
                schema.insert("anyOf".into(), self.branches(branches, depth)?.into());
            }
            Kind::Union(_) => {
                schema.insert("type".into(), "object".into());
                words.push("Nests: the same choices as the value that holds it.".to_owned());
            }
            Kind::Any | Kind::Named(_) => {
                schema.insert("anyOf".into(), any_kind(ANY_LISTS));
                words.push("Any JSON value.".to_owned());
            }
            Kind::Boolean | Kind::Integer | Kind::Number | Kind::String => {}
        }
        self.open.pop();
        words.extend(shape.remark.clone());
        if let Kind::Object(Object { forms: Some(forms), .. }) = &target.kind
            && self.detail.description_chars > 0
            && !in_cycle
        {
            words.push(forms.words());
        }
        self.constraints(shape, target, &mut schema, &mut words);

        // A named type's own words are for Rust readers where the field has some.
        let own = shape.description.as_ref().or(target.description.as_ref());
        let own = own.map(|text| match text.rsplit_once("Example: ") {
            Some((before, _)) if !self.detail.has_examples => before.trim_end(),
            _ => text,
        });
        let own = own.filter(|text| self.detail.description_chars > 0 && !text.is_empty());
        let mut own = own.map(|text| excerpt(text, self.detail.description_chars));
        if let Some(own) =
            own.as_mut().filter(|own| !words.is_empty() && !own.ends_with(['.', '…']))
        {
            own.push('.');
        }
        let description = own.into_iter().chain(words).collect::<Vec<_>>().join(" ");
        self.room = self.room.checked_sub(description.len() + r#"{"type":"array"}"#.len())?;
        if !description.is_empty() {
            schema.insert("description".into(), description.into());
        }
        Some(schema)
    }

    fn object(
        &mut self,
        object: &'a Object,
        depth: usize,
        schema: &mut Map<String, Value>,
    ) -> Option<()> {
        let mut properties = Map::new();
        for field in object.listed() {
            properties.insert(field.name.clone(), self.node(&field.shape, depth + 1)?.into());
        }
        if !properties.is_empty() || object.rest.is_none() {
            schema.insert("properties".into(), properties.into());
        }
        let required = object.listed().filter(|field| field.required);
        let required: Vec<&str> = required.map(|field| field.name.as_str()).collect();
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        let rest = match object.rest.as_deref() {
            None => false.into(),
            Some(Shape { kind: Kind::Any, .. }) => true.into(),
            Some(rest) => self.node(rest, depth + 1)?.into(),
        };
        schema.insert("additionalProperties".into(), rest);
        Some(())
    }

    fn branches(&mut self, branches: &'a [Shape], depth: usize) -> Option<Vec<Value>> {
        let mut written: Vec<Value> = Vec::new();
        for branch in branches {
            let mut schema = self.node(branch, depth)?;
            let flattened = match schema.remove("anyOf") {
                Some(Value::Array(inner)) => inner,
                _ => vec![schema.into()],
            };
            for schema in flattened {
                if !written.contains(&schema) {
                    written.push(schema);
                }
            }
        }
        Some(written)
    }

    fn summary(&self, object: &Object, in_cycle: bool) -> Option<String> {
        let names: Vec<&str> = object.listed().map(|field| field.name.as_str()).collect();
        let names = excerpt(&names.join(", "), self.detail.description_chars.clamp(40, 240));
        let lead = if in_cycle { "Nests as above" } else { "Not spelled out here" };
        (!names.is_empty()).then(|| format!("{lead}. Fields: {names}."))
    }

    fn constraints(
        &self,
        shape: &Shape,
        target: &Shape,
        schema: &mut Map<String, Value>,
        words: &mut Vec<String>,
    ) {
        schema.extend(target.bounds.clone());
        schema.extend(shape.bounds.clone());
        let choices = if shape.choices.is_empty() { &target.choices } else { &shape.choices };
        let is_short = choices.len() <= self.detail.max_choices;
        if matches!(target.kind, Kind::String) && is_short && !choices.is_empty() {
            schema.insert("enum".into(), choices.clone().into());
        } else if !choices.is_empty() {
            let list: Vec<String> = choices.iter().map(Value::to_string).collect();
            words.push(format!("One of {}.", excerpt(&list.join(", "), 160)));
        }
        match shape.format.as_deref().or(target.format.as_deref()) {
            Some("date-time") => words.push("RFC 3339.".to_owned()),
            Some("byte" | "bytes") => words.push("Base64.".to_owned()),
            Some(format) if !NUMERIC_FORMATS.iter().any(|one| format.starts_with(one)) => {
                words.push(format!("Format: {format}."));
            }
            _ => {}
        }
        if let Some(pattern) = shape.pattern.as_ref().or(target.pattern.as_ref())
            && self.detail.description_chars > 0
        {
            words.push(format!("Matches {}", excerpt(&pattern.source, 200)));
        }
        if let Some(default) = shape.default.as_ref().or(target.default.as_ref()) {
            words.push(format!("Default {}.", excerpt(&default.to_string(), 80)));
        }
        let says_so = shape.description.as_ref().is_some_and(|text| text.contains("null"));
        if shape.nullable && !shape.removable && !says_so && !matches!(target.kind, Kind::Any) {
            words.push("May be null.".to_owned());
        }
    }
}

/// Each kind of value, since a client guesses at a schema with no type, or refuses it.
fn any_kind(lists: usize) -> Value {
    let plain = ["string", "number", "boolean", "object"].map(|kind| json!({"type": kind}));
    let list =
        (lists > 0).then(|| json!({"type": "array", "items": {"anyOf": any_kind(lists - 1)}}));
    plain.into_iter().chain(list).collect()
}
