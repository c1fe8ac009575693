//! A tool's arguments and result in one line each, in the manner of TypeScript.

use crate::{
    Tool,
    paging::READ_FROM,
    schema::{Field, Kind, Object, Shape, Shapes},
};

const ARGUMENT_BYTES: usize = 700;
const BRIEF_RESULT_BYTES: usize = 240;
const RESULT_BYTES: usize = 3000;
const MAX_CHOICES: usize = 8;

pub(super) fn arguments(tool: &Tool) -> String {
    let writer = Writer { shapes: tool.input(), is_input: true, names_only: false };
    writer.fitted(&tool.input().root, 4, 2, ARGUMENT_BYTES)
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
    if let Some(item) = crate::query::item_shape(tool) {
        return Some(format!("a list of {}", writer.fitted(item, levels, 1, room)));
    }
    let is_telling = !matches!(shapes.resolve(&shapes.root).kind, Kind::Any);
    is_telling.then(|| writer.fitted(&shapes.root, levels, 1, room))
}

struct Writer<'a> {
    shapes: &'a Shapes,
    is_input: bool,
    /// Whether the types of plain fields are left out.
    names_only: bool,
}

/// How much is written: levels of objects, and optional fields of each.
#[derive(Clone, Copy)]
struct Detail {
    levels: usize,
    optional_fields: usize,
}

impl Writer<'_> {
    /// The fullest form that fits: first with fewer levels, and then with fewer fields.
    fn fitted(
        &self,
        shape: &Shape,
        most_levels: usize,
        least_levels: usize,
        room: usize,
    ) -> String {
        let whole = (least_levels..=most_levels).rev().map(|levels| (levels, usize::MAX));
        let cut = [32, 24, 20, 16, 12, 8, 4, 0].map(|fields| (least_levels, fields));
        let mut attempts = whole.chain(cut).chain([(1, 0)]);
        let fitting = attempts.find_map(|(levels, optional_fields)| {
            let mut text = String::new();
            self.write(shape, Detail { levels, optional_fields }, room, &mut text)?;
            Some(text)
        });
        fitting.unwrap_or_else(|| "{… see describe_tool}".to_owned())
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
            (place.unwrap_or(usize::MAX), if self.names_only { field.name.len() } else { 0 })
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
            if !self.names_only {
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
