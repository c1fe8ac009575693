//! The curation file: which operations become tools, and what a model reads about them.
//!
//! This module checks the file's own form. The names in it are checked against the API later,
//! so each keeps its place in the file.

mod reader;
mod tables;

use std::{ops::Deref, sync::Arc};

use serde_json::Value;

use crate::report::{Diagnostic, Location, Report, Source};

/// A value and where it was written.
#[derive(Debug, Clone)]
pub struct Located<T = String> {
    pub value: T,
    pub at: Location,
}

impl Deref for Located {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl<T> Located<T> {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.at.clone())
    }
}

#[derive(Debug, Default)]
pub struct Curation {
    pub omit_defaults: bool,
    pub varies: Vec<Located>,
    pub schemas: Vec<SchemaEntry>,
    pub tools: Vec<ToolEntry>,
}

/// A `[schema.NAME]` table.
#[derive(Debug)]
pub struct SchemaEntry {
    pub name: Located,
    pub omit: Vec<Located>,
    pub hide: Vec<Located>,
    pub add: Vec<Addition>,
    pub describe: Vec<(Located, Located)>,
}

/// A `[[tool]]` table.
#[derive(Debug)]
pub struct ToolEntry {
    pub operation: Located,
    pub choices: Choices,
}

/// All that a tool's table can say beside its operation.
#[derive(Debug, Default)]
pub struct Choices {
    pub name: Option<Located>,
    pub title: Option<Located>,
    pub description: Option<Located>,
    pub toolset: Option<Located>,
    pub hints: Hints,
    pub media_type: Option<Located>,
    pub edits: Vec<Edit>,
    pub ids: Vec<(Located, Located)>,
    pub slashes: Vec<Located>,
    pub mask: Option<Mask>,
    pub paging: Option<Paging>,
    pub fields: Option<Located<bool>>,
    pub add: Vec<Addition>,
    pub add_result: Vec<Addition>,
}

#[derive(Debug, Default)]
pub struct Hints {
    pub read_only: Option<Located<bool>>,
    pub destructive: Option<Located<bool>>,
    pub idempotent: Option<Located<bool>>,
}

/// A change to the argument, field or enum value at a dotted path.
#[derive(Debug)]
pub struct Edit {
    pub path: Located,
    pub change: Change,
}

#[derive(Debug, Clone)]
pub enum Change {
    Hide,
    Unlist,
    Require,
    Optional,
    Nullable,
    Describe(Located),
    Default(Located<Value>),
    Fill(Located),
}

#[derive(Debug)]
pub struct Mask {
    pub argument: Located,
    pub implies: Vec<(Located, Located)>,
}

#[derive(Debug)]
pub struct Paging {
    pub items: Located,
    /// The argument that takes a token and the reply's field that gives one.
    pub tokens: Option<(Located, Located)>,
}

/// An argument or a result field that only wrappers deal with.
#[derive(Debug)]
pub struct Addition {
    pub name: Located,
    pub kind: Scalar,
    pub description: Option<Located>,
}

#[derive(Debug, Clone, Copy)]
pub enum Scalar {
    String,
    Boolean,
    Integer,
}

impl Curation {
    /// Reads as much as can be read, so that the names in it can be checked in the same run.
    pub fn parse(source: &Arc<Source>, report: &mut Report) -> Self {
        reader::read(source, report, tables::curation).unwrap_or_default()
    }

    pub fn varies(&self, name: &str) -> bool {
        self.varies.iter().any(|varying| varying.value == name)
    }
}
