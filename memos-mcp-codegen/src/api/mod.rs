//! The API model: what a document says goes on the wire.
//!
//! Operations and schemas are read one at a time, when a tool reaches them, so a flaw elsewhere
//! in the document never matters. Nothing here knows the curation or Rust.

mod content;
mod keywords;
mod merge;
mod node;
mod operation;
mod parts;
mod pattern;
mod routes;
mod schema;
mod schemas;
mod security;
mod servers;
mod unions;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

pub use self::{
    content::{Body, Encoding, JSON, Reply, is_json},
    keywords::Keywords,
    merge::MAX_VARIANTS,
    operation::{Heading, Location, Operation, Parameter, Spelling},
    parts::{Content, OTHER_PARTS, Part},
    schema::{Forms, Numeric, Object, Others, Schema, SchemaId, Shape, Text, Variant},
    schemas::Schemas,
    security::{Place, Scheme},
};
use crate::{
    document::{Document, FLAW},
    report::Diagnostic,
};

/// A document's operations, schemas and security schemes.
pub struct Api<'d> {
    pub document: &'d Document,
    pub headings: Vec<Heading<'d>>,
    pub schemas: Schemas<'d>,
    /// See [`choose_server`](Self::choose_server).
    pub server_url: Option<String>,
    schemes: IndexMap<&'d str, Scheme>,
    /// Every operation's path, read when the first tool needs them.
    routes: Option<Vec<routes::Route<'d>>>,
}

impl<'d> Api<'d> {
    pub fn new(document: &'d Document) -> Self {
        Self {
            document,
            headings: Heading::all(document.root()),
            schemas: Schemas::new(document),
            server_url: None,
            routes: None,
            schemes: security::schemes(document.root()),
        }
    }
}

/// The problem that the document's reader met at this node, if any.
fn flaw(document: &Document, node: &Value) -> Option<Diagnostic> {
    document.flaw(node.get(FLAW)?).map(|flaw| flaw.diagnostic())
}

fn elements(node: &Value) -> impl Iterator<Item = &Value> {
    node.as_array().into_iter().flatten()
}

fn members(node: &Value) -> impl Iterator<Item = (&str, &Value)> {
    node.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// Converts only the named members of a node, leaving the schemas below it for later.
fn convert<'d, T: Deserialize<'d>>(node: &'d Value, keys: &[&str]) -> serde_json::Result<T> {
    let kept = members(node).filter(|(key, _)| keys.contains(key));
    T::deserialize(serde::de::value::MapDeserializer::new(kept))
}
