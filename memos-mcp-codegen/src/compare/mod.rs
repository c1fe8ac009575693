//! What a change from one document to another does to the tools.
//!
//! One comparison of the two API models serves [`diff`], which reports it, and the overlay of a
//! checkout, which applies it. Operations are matched by id or else by route, and types by where
//! they are used, so neither the API's root nor the names of its schemas need agree.

mod comparison;
mod credentials;
mod describe;
mod exposure;
mod fields;
mod operations;
mod overlay;
mod renames;
mod routes;
mod schemas;
mod tools;
mod types;
mod update;
mod written;

use std::{collections::HashMap, sync::Arc};

use self::comparison::Comparison;
pub(crate) use self::overlay::overlay;
use crate::{Checked, document::Document, report::Source};

/// How many operations a change to a shared type is traced to. Tracing it to all of them would
/// cost the number of operations times the number of types.
const MAX_USES: usize = 11;

/// Every difference that matters to the tools. It prints as a report for a maintainer.
#[derive(Debug, Default)]
pub struct Diff {
    /// In the order of the old document's operations.
    pub changes: Vec<Change>,
    /// The curation as the new document needs it, if there is one.
    pub curation: Option<Arc<Source>>,
    /// What paths started with and now start with, where most of them moved alike.
    root: Option<(String, String)>,
    /// The new route of each old operation that still exists.
    routes: HashMap<String, String>,
}

/// One difference, as one operation meets it.
#[derive(Clone, Debug)]
pub struct Change {
    /// The operation's id, or its route if it has no id of its own.
    pub operation: String,
    /// The name that a curation's `varies` has for it: an operation, `Operation.parameter`,
    /// `Schema.field` or `Enum.VALUE`.
    pub name: String,
    /// What changed.
    pub subject: Subject,
    /// How it changed.
    pub kind: Kind,
}

/// The part of a tool that a change is in.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// The operation as a whole.
    Operation,
    /// How the operation authenticates.
    Credentials,
    /// A parameter, or the body as a whole.
    Argument(String),
    /// A field, by its dotted path.
    Field(Side, String),
    /// One of the values of the enum at a path, as JSON.
    Value(Side, String, serde_json::Value),
    /// One of the kinds of value that the union at a path takes.
    Form(Side, String, &'static str),
}

/// Which way a value travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// From the caller to the API.
    Request,
    /// From the API to the caller.
    Reply,
}

/// How something changed.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// It no longer exists.
    Gone,
    /// It has this name now.
    Renamed(String),
    /// Its old and its new type.
    Retyped(String, String),
    /// What it was and what it is, where a call that worked may now fail.
    Replaced(String, String),
    /// What it was and what it is, where every call that worked still does.
    Compatible(String, String),
    /// It used to be optional.
    NowRequired,
    /// It did not exist before.
    New {
        /// Whether callers must give it.
        required: bool,
    },
    /// Its old and its new place in a request, which a tool's caller does not see.
    Moved(String, String),
    /// The old and the new name of its tool.
    ToolRenamed(String, String),
    /// Why it can no longer be a tool.
    Unsupported(String),
    /// Its old and new types are each paired with too many others, so they were not compared.
    Uncompared,
    /// The error that the curation now meets.
    Rejected(String),
}

impl Change {
    /// Whether a call that worked, or code that read its result, may now fail.
    pub fn is_break(&self) -> bool {
        let is_choice_in_reply = matches!(
            self.subject,
            Subject::Value(Side::Reply, ..) | Subject::Form(Side::Reply, ..)
        );
        match self.kind {
            // No caller sees an id. If the tool's name changes with it, that is a change of its own.
            Kind::Renamed(_) if self.subject == Subject::Operation => false,
            Kind::Gone | Kind::Renamed(_) => !is_choice_in_reply,
            Kind::Retyped(..) | Kind::Replaced(..) | Kind::NowRequired | Kind::Uncompared => true,
            Kind::ToolRenamed(..) | Kind::Unsupported(_) | Kind::Rejected(_) => true,
            Kind::New { required } => required,
            Kind::Moved(..) | Kind::Compatible(..) => false,
        }
    }
}

impl Diff {
    /// Whether any change is a break.
    pub fn breaks(&self) -> bool {
        self.changes.iter().any(Change::is_break)
    }
}

/// Compares two documents: all operations, or `only` what the old one's curated tools show.
pub fn diff(old: &Document, new: &Document, only: Option<&Checked>) -> Diff {
    let Comparison { findings, root, routes, .. } =
        Comparison::run(old, new, only.map(|checked| &checked.model), &[]);
    let changes = findings.into_iter().map(|finding| finding.change).collect();
    Diff { changes, curation: None, root, routes }
}
