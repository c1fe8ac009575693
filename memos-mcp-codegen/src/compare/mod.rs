//! What a change from one document to another does to the tools.
//!
//! One comparison serves [`diff`], which reports it, and [`overlay`], which applies it.
//! Operations are matched by id or else by route, and types by where they are used, so neither
//! the API's root nor the names of its schemas need agree. The tools that both
//! documents give are then compared too, for what only shows once schemas are combined.

mod describe;
mod operations;
mod overlay;
mod tools;
mod types;
mod values;
mod view;

use std::collections::HashMap;

use crate::document::Document;
use crate::report::Location;
pub use overlay::overlay;

/// One `[[tool]]` of a curation, as far as a comparison needs it.
#[derive(Clone, Debug)]
pub struct Curated {
    /// An operation id, or a route such as `GET /pets`.
    pub operation: String,
    /// Where the curation names it.
    pub at: Option<Location>,
    /// The dotted paths of arguments that the tool does not have.
    pub hidden: Vec<String>,
}

/// Every difference that matters to the tools. It prints as a report for a maintainer.
#[derive(Debug, Default)]
pub struct Diff {
    /// In the order of the old document's operations.
    pub changes: Vec<Change>,
    /// What paths started with and now start with, where most of them moved alike.
    root: Option<(String, String)>,
    /// The old name of each new schema that stands where an old one stood.
    counterparts: HashMap<String, String>,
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
    /// The entry of the curation that it concerns.
    curated: Option<usize>,
    /// The operation or schema that holds the subject in the old document.
    old_holder: String,
    /// The subject in the new document, or what would hold it.
    new_pointer: String,
}

/// The part of a tool that a change is in.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// The operation as a whole.
    Operation,
    /// A parameter, or the body as a whole.
    Argument(String),
    /// A field, by its dotted path.
    Field(Side, String),
    /// One of the values of the enum at a path, as JSON.
    Value(Side, String, serde_json::Value),
    /// One of the forms of the union at a path.
    Form(Side, String, String),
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
            Kind::Gone | Kind::Renamed(_) => !is_choice_in_reply,
            Kind::Retyped(..) | Kind::NowRequired => true,
            Kind::ToolRenamed(..) | Kind::Unsupported(_) | Kind::Rejected(_) => true,
            Kind::New { required } => required,
            Kind::Moved(..) => false,
        }
    }
}

impl Diff {
    /// Whether any change is a break.
    pub fn breaks(&self) -> bool {
        self.changes.iter().any(Change::is_break)
    }
}

/// Compares two documents: all operations, or `only` those of a curation and the new ones.
pub fn diff(old: &Document, new: &Document, only: Option<&[Curated]>) -> Diff {
    operations::compare(old.root(), new.root(), only)
}
