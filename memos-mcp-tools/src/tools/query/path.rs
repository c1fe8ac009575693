//! A dotted path into the items of a listing, checked against their type.

use serde_json::Value;

use crate::{
    Tool,
    endpoint::By,
    error::excerpt,
    pointer,
    reply::UNEXPECTED,
    schema::{Kind, Shape, Shapes},
};

/// Lists nest no deeper than this in a real type, and a recursive one must end somewhere.
const MAX_LISTS: usize = 16;

pub(super) struct Path<'t> {
    pub text: String,
    /// The type at its end, below any lists, if the document gives one.
    shape: Option<&'t Shape>,
    /// What a missing value stands for, in a type that leaves out `false`, `0` and `""`.
    unwritten: Option<Value>,
    /// What to say if no item has it either, where the document lacks the field.
    pub unknown: Option<String>,
}

/// A JSON pointer to the items that a query is about. An object that merely holds one list, such
/// as a ticket with its labels, has none.
pub(crate) fn items_of(tool: &Tool) -> Option<&'static str> {
    /// A list, and a few fields that count it or say that the call went well.
    const MAX_ENVELOPE_FIELDS: usize = 3;
    let endpoint = tool.endpoint()?;
    let paging = endpoint.paging?;
    let is_a_thing = matches!(&tool.result_shape().kind, Kind::Object(object)
        if object.fields.len() > MAX_ENVELOPE_FIELDS || object.field("id").or(object.field("name")).is_some());
    let is_curated = endpoint.queries || endpoint.selection.is_some();
    (is_curated || !is_a_thing || !matches!(paging.by, By::Nothing)).then_some(paging.items)
}

/// The type of the items of a tool's listing.
pub(crate) fn item_shape(tool: &Tool) -> Option<&Shape> {
    let shapes = tool.output()?;
    let mut shape = shapes.resolve(&shapes.root);
    if !matches!(shape.kind, Kind::Array(_)) {
        shape = shapes.at(&pointer::steps(items_of(tool)?))?;
    }
    let Kind::Array(item) = &shapes.resolve(shape).kind else { return None };
    Some(shapes.resolve(item))
}

fn below_lists<'s>(shapes: &'s Shapes, shape: &'s Shape) -> &'s Shape {
    let mut shape = shapes.resolve(shape);
    for _ in 0..MAX_LISTS {
        let Kind::Array(item) = &shape.kind else { break };
        shape = shapes.resolve(item);
    }
    shape
}

impl<'t> Path<'t> {
    /// A model may start a path at the list, as in `books.title`.
    pub fn new(tool: &'t Tool, text: &str) -> Result<Self, String> {
        let whole = Self::from_item(tool, text);
        let list = items_of(tool).map(|items| pointer::steps(items).join(".") + ".");
        match list.and_then(|list| text.strip_prefix(&list)) {
            Some(rest) if !whole.as_ref().is_ok_and(|it| it.unknown.is_none()) => {
                Self::from_item(tool, rest)
            }
            _ => whole,
        }
    }

    fn from_item(tool: &'t Tool, text: &str) -> Result<Self, String> {
        let mut path = Self { text: text.to_owned(), shape: None, unwritten: None, unknown: None };
        let Some(shapes) = tool.output() else { return Ok(path) };
        if let Some((problem, is_open)) = shapes.unknown_field(items_of(tool), text) {
            return if is_open {
                Ok(Self { unknown: Some(problem), ..path })
            } else {
                Err(problem)
            };
        }
        path.shape = item_shape(tool);
        for (depth, step) in text.split('.').enumerate() {
            if matches!(
                path.kind(),
                Some(Kind::Boolean | Kind::Integer | Kind::Number | Kind::String)
            ) {
                let before = text.split('.').take(depth).collect::<Vec<_>>().join(".");
                let holder = if depth == 0 { "an item".to_owned() } else { format!("`{before}`") };
                return Err(format!("{holder} has no fields, so end the path there."));
            }
            let field = path.shape.and_then(|shape| match &shape.kind {
                Kind::Object(object) => object.field(step),
                _ => None,
            });
            path.shape = field.map(|field| below_lists(shapes, &field.shape));
            let plain = field.filter(|field| !field.shape.optional && field.name == text);
            path.unwritten = plain.and_then(|field| match field.shape.kind {
                Kind::Boolean => Some(false.into()),
                Kind::Integer | Kind::Number => Some(0.into()),
                Kind::String => Some("".into()),
                _ => None,
            });
        }
        Ok(path)
    }

    /// Refuses a path that ends at objects, which can be neither compared nor counted.
    pub fn into_plain_values(self) -> Result<Self, String> {
        let Some(Kind::Object(object)) = self.kind() else { return Ok(self) };
        let text = excerpt(&self.text, 80);
        let names: Vec<_> = object.listed().map(|field| field.name.as_str()).collect();
        let example =
            names.iter().find(|name| **name == "name").or(names.first()).unwrap_or(&"KEY");
        let names = excerpt(&names.join(", "), 400);
        Err(format!(
            "`{text}` holds objects, so go on to a field, as in `{text}.{example}`. It has: {names}."
        ))
    }

    pub fn kind(&self) -> Option<&'t Kind> {
        self.shape.map(|shape| &shape.kind)
    }

    /// The values that an item has here. Lists are passed through, and null is no value.
    pub fn values<'v>(&'v self, item: &'v Value) -> Vec<&'v Value> {
        let mut found = Vec::new();
        collect(item, &self.text, &mut found);
        if found.is_empty() {
            found.extend(&self.unwritten);
        }
        found
    }
}

fn collect<'v>(value: &'v Value, path: &str, found: &mut Vec<&'v Value>) {
    match value {
        Value::Null => {}
        Value::Array(items) => items.iter().for_each(|item| collect(item, path, found)),
        _ if path.is_empty() => found.push(value),
        Value::Object(fields) => {
            // A key may itself hold a dot.
            let (step, rest) = match path.split_once('.') {
                Some(parts) if !fields.contains_key(path) => parts,
                _ => (path, ""),
            };
            if let Some(field) = fields.get(step) {
                collect(field, rest, found);
            } else if let Some(mistyped) = fields.get(UNEXPECTED) {
                collect(mistyped, path, found);
            }
        }
        _ => {}
    }
}
