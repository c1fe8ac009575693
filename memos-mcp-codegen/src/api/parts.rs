//! The parts of a multipart body.

use serde_json::Value;

use super::{
    Api, Location, Others, SchemaId, Shape, Spelling,
    content::{essence, is_json, is_sendable, is_textual},
};

/// The name that stands for every field that is not listed.
pub const OTHER_PARTS: &str = "*";

#[derive(Debug, Clone)]
pub struct Part<'d> {
    pub name: &'d str,
    pub content: Content,
    pub media_type: Option<&'d str>,
    /// What joins the items of a list that goes in one part.
    pub delimiter: Option<&'static str>,
}

/// What a caller gives for a part, or for each item if it is a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// What its schema says.
    Value,
    /// Text in a format such as XML, which the runtime cannot write from a value.
    Text,
    File,
    /// An empty schema means any value in OpenAPI 3.0, and raw bytes in 3.1.
    FileOrValue,
}

impl<'d> Api<'d> {
    pub(super) fn parts(&mut self, body: SchemaId, encodings: &'d Value) -> Vec<Part<'d>> {
        let schema = self.schemas.get(body);
        let properties = schema.object().into_iter().flat_map(|object| &object.properties);
        let mut parts: Vec<_> =
            properties.map(|(name, id)| self.part(name, *id, &encodings[name])).collect();
        let others = match schema.object().map(|object| object.others).unwrap_or_default() {
            Others::Allowed(others) => Some(others),
            Others::Unstated if parts.is_empty() => Some(SchemaId::ANY),
            Others::Unstated | Others::Refused => None,
        };
        match others.map(|others| self.part(OTHER_PARTS, others, &Value::Null)) {
            Some(others) if others.content != Content::Value => parts.push(others),
            _ => parts.retain(|part| {
                part.content != Content::Value || part.media_type.or(part.delimiter).is_some()
            }),
        }
        parts
    }

    fn part(&mut self, name: &'d str, id: SchemaId, encoding: &'d Value) -> Part<'d> {
        let field = self.schemas.get(id);
        let element = field.items().map_or(field.clone(), |items| self.schemas.get(items));
        let held = element.notes.media_type.filter(|held| !is_json(held));
        let stated = encoding["contentType"].as_str().or(held);
        let media_type =
            stated.filter(|stated| is_sendable(stated) && !stated.contains(['*', ',']));
        let is_untyped = matches!(element.shape, Shape::Any);
        // OpenAPI 3.1 has no type for bytes, so only a media type may show a file.
        let is_opaque = held.is_some()
            || stated.is_some_and(|stated| !is_json(stated) && !is_textual(&essence(stated)));
        let has_syntax = media_type
            .map(essence)
            .is_some_and(|essence| is_textual(&essence) && essence != "text/plain");
        let content = match media_type {
            _ if field.is_binary() || element.is_binary() => Content::File,
            _ if is_opaque && (is_untyped || element.is_text()) => Content::File,
            Some(media_type) if is_json(media_type) => Content::Value,
            _ if is_untyped => Content::FileOrValue,
            _ if has_syntax && element.object().is_some() => Content::Text,
            _ => Content::Value,
        };
        let delimiter = Spelling::stated(Location::Query, encoding).delimiter();
        Part { name, content, media_type, delimiter: field.items().and(delimiter) }
    }
}
