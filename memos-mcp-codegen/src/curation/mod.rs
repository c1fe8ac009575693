//! The curation file: which operations become tools, and what a model reads about them.
//!
//! This module checks the file's own form. The names in it are checked against the API later,
//! so each keeps its place in the file.

mod choices;
mod paging;
mod reader;
mod tables;

use std::{
    ops::{Deref, Range},
    sync::Arc,
};

pub use self::choices::{
    Addition, By, Change, Choices, Edit, Hints, Mask, Paging, Scalar, Selection,
};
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
    /// Another value from the same place.
    pub fn with<U>(&self, value: U) -> Located<U> {
        Located { value, at: self.at.clone() }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.at.clone())
    }
}

#[derive(Debug, Default)]
pub struct Curation {
    pub instructions: Option<Located>,
    pub open_world: Option<bool>,
    pub omit_defaults: bool,
    pub varies: Vec<Located>,
    pub token: Option<TokenTable>,
    pub schemas: Vec<SchemaEntry>,
    pub rules: Vec<Rule>,
    pub tools: Vec<ToolEntry>,
}

/// The `[token]` table.
#[derive(Debug)]
pub struct TokenTable {
    pub check: Located,
    pub page: Option<Located>,
    pub identity: Option<Located>,
    pub prefix: Option<Located>,
    pub help: Option<Located>,
}

/// A `[schema.NAME]` table.
#[derive(Debug)]
pub struct SchemaEntry {
    pub name: Located,
    /// The fields that results have, if that is not all of them.
    pub keep: Option<Vec<Located>>,
    pub omit: Vec<Located>,
    pub hide: Vec<Located>,
    pub add: Vec<Addition>,
    pub describe: Vec<(Located, Located)>,
}

/// A `[[tool]]` table.
#[derive(Debug)]
pub struct ToolEntry {
    /// Where the whole table is in the file.
    pub span: Range<usize>,
    pub operation: Located,
    pub choices: Choices,
}

/// A `[[rule]]` table.
#[derive(Debug)]
pub struct Rule {
    /// Patterns for the tools that it applies to. None means all.
    pub tools: Vec<Located>,
    pub choices: Choices,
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
