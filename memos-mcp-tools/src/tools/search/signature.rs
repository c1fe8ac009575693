//! A tool's arguments and result in one line each, in the manner of TypeScript.

use crate::{
    Tool,
    error::excerpt,
    results::paging::READ_FROM,
    schema::{Field, Kind, Object, Shape, Shapes},
};

const ARGUMENT_BYTES: usize = 900;
const BRIEF_RESULT_BYTES: usize = 240;
const RESULT_BYTES: usize = 3000;
const MAX_REMARK_CHARS: usize = 140;
const MAX_CHOICES: usize = 8;

pub(super) fn arguments(tool: &Tool) -> String {
    let root = &tool.input().root;
    let writer = Writer { shapes: tool.input(), is_input: true, names_only: false };
    let typed = (2..=4).rev().find_map(|levels| {
        writer.text(root, Detail { levels, optional_fields: usize::MAX }, ARGUMENT_BYTES)
    });
    // A name without its type tells more than a field that is left out.
    typed.unwrap_or_else(|| Writer { names_only: true, ..writer }.fitted(root, 2, ARGUMENT_BYTES))
}

/// The names of the fields of the result, or of its items.
pub(super) fn result_in_brief(tool: &Tool) -> Option<String> {
    of_result(tool, true, 1, BRIEF_RESULT_BYTES)
}

pub(super) fn result(tool: &Tool) -> Option<String> {
    of_result(tool, false, 2, RESULT_BYTES)
}

fn of_result(tool: &Tool, names_only: bool, levels: usize, room: usize) -> Option<String> {
    let shapes = tool.output()?;
    let writer = Writer { shapes, is_input: false, names_only };
    if let Some(item) = crate::tools::query::item_shape(tool) {
        return Some(format!("a list of {}", writer.fitted(item, levels, room)));
    }
    let is_telling = !matches!(shapes.resolve(&shapes.root).kind, Kind::Any);
    is_telling.then(|| writer.fitted(&shapes.root, levels, room))
}

struct Writer<'a> {
    shapes: &'a Shapes,
    is_input: bool,
    /// Whether the types of optional fields are left out.
    names_only: bool,
}

/// How much is written: levels of objects, and optional fields of each.
#[derive(Clone, Copy)]
struct Detail {
    levels: usize,
    optional_fields: usize,
}

impl Writer<'_> {
    /// The fullest form that fits: with as many optional fields as there is room for.
    fn fitted(&self, shape: &Shape, levels: usize, room: usize) -> String {
        let fewer = [40, 32, 24, 20, 16, 12, 8, 4, 0].map(|fields| (levels, fields));
        let whole =
            [(levels, usize::MAX)].into_iter().chain((!self.is_input).then_some((1, usize::MAX)));
        let mut attempts = whole.chain(fewer).chain([(1, 0)]);
        attempts
            .find_map(|(levels, optional_fields)| {
                self.text(shape, Detail { levels, optional_fields }, room)
            })
            .unwrap_or_else(|| "{… see describe_tool}".to_owned())
    }

    fn text(&self, shape: &Shape, detail: Detail, room: usize) -> Option<String> {
        let mut text = String::new();
        self.write(shape, detail, room, &mut text)?;
        Some(text)
    }

    /// `None` as soon as the text is longer than `room`, so that a type that multiplies costs little.
    fn write(&self, shape: &Shape, detail: Detail, room: usize, text: &mut String) -> Option<()> {
        if text.len() > room {
            return None;
        }
        let target = self.shapes.resolve(shape);
        match &target.kind {
            Kind::Object(object) if detail.levels > 0 && !object.fields.is_empty() => {
                self.object(object, detail, room, text)?;
            }
            Kind::Array(item) => {
                text.push('[');
                self.write(item, detail, room, text)?;
                text.push(']');
                // Only the document's words say what such a list takes.
                let is_untyped = self.is_input && matches!(item.kind, Kind::Any);
                if let Some(words) = shape.description.as_ref().filter(|_| is_untyped) {
                    text.extend([" (", &excerpt(words, MAX_REMARK_CHARS), ")"]);
                }
            }
            Kind::Union(branches) => {
                let kinds =
                    branches.iter().map(|it| self.shapes.resolve(it).kind.name().unwrap_or("any"));
                text.push_str(&kinds.collect::<Vec<_>>().join("|"));
            }
            _ => text.push_str(&plain_type(shape, target)),
        }
        (text.len() <= room).then_some(())
    }

    fn object(
        &self,
        object: &Object,
        detail: Detail,
        room: usize,
        text: &mut String,
    ) -> Option<()> {
        let is_needed = |field: &&Field| self.is_input && field.required;
        let fields = object.listed().filter(|field| field.name != READ_FROM);
        let mut optional: Vec<_> = fields.clone().filter(|field| !is_needed(field)).collect();
        // What names a thing, and a request's body, are the last to be left out.
        // Of a result's other fields, those with short names tend to be the basic ones.
        optional.sort_by_key(|field| {
            let place = FIRST_FIELDS.iter().position(|name| *name == field.name);
            (
                place.unwrap_or(usize::MAX),
                if self.names_only && !self.is_input { field.name.len() } else { 0 },
            )
        });
        let left_out = optional.len().saturating_sub(detail.optional_fields);
        optional.truncate(detail.optional_fields);
        let mut needed: Vec<_> = fields.filter(is_needed).collect();
        needed.sort_by_key(|field| field.name == "body");
        text.push('{');
        for (at, field) in needed.into_iter().chain(optional).enumerate() {
            text.extend([if at > 0 { ", " } else { "" }, &field.name]);
            if self.is_input && !field.required {
                text.push('?');
            }
            if !self.names_only || is_needed(&field) || (self.is_input && field.name == "body") {
                text.push_str(": ");
                self.write(
                    &field.shape,
                    Detail { levels: detail.levels - 1, ..detail },
                    room,
                    text,
                )?;
            }
        }
        if left_out > 0 {
            text.push_str(&format!(" … {left_out} more"));
        }
        text.push('}');
        Some(())
    }
}

const FIRST_FIELDS: [&str; 10] =
    ["id", "pk", "uuid", "number", "name", "title", "body", "description", "state", "status"];

fn plain_type(shape: &Shape, target: &Shape) -> String {
    let choices = if shape.choices.is_empty() { &target.choices } else { &shape.choices };
    if (1..=MAX_CHOICES).contains(&choices.len()) {
        let choices = choices.iter().map(|choice| choice.to_string().replace('"', "'"));
        return choices.collect::<Vec<_>>().join("|");
    }
    let is_text = matches!(target.kind, Kind::String);
    // Many documents say only in words that a text is base64.
    let says_base64 =
        shape.description.as_ref().is_some_and(|it| it.to_lowercase().contains("base64"));
    match shape.format.as_deref().or(target.format.as_deref()) {
        _ if !is_text => target.kind.name().unwrap_or("any"),
        _ if !choices.is_empty() => "enum",
        Some("byte" | "bytes") => "base64",
        Some(format @ ("date" | "date-time" | "uuid")) => format,
        _ if says_base64 => "base64",
        _ => "string",
    }
    .to_owned()
}
