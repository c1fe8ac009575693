//! Reads an API description in any supported dialect as one OpenAPI 3.0 document.
//!
//! In the result, the only references are `#/components/schemas/NAME`, with nothing beside them.
//! Each operation holds its own parameters, body and responses. A part that cannot be read is
//! marked with [`FLAW`] instead of failing the document, so it costs only the tools that reach it.

mod content;
mod edits;
mod files;
mod implied;
mod keywords;
mod node;
mod normalise;
mod operation;
#[cfg(feature = "overlay")]
mod overlay;
mod parameter;
mod parse;
mod position;
mod schema;
mod service;
mod shape;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

#[cfg(feature = "proto")]
use crate::proto::load as load_protos;
use crate::report::{Diagnostic, Location, Report};
use position::Text;

/// The key that marks a schema, response or operation as unreadable. See [`Document::flaw`].
pub const FLAW: &str = "x-flaw";

/// The key that holds the extension by which an operation is marked as not for tools.
pub(crate) const EXCLUSION: &str = "x-excluded-by";

/// The key of a union of constants that holds what each stands for.
pub(crate) const MEANINGS: &str = "x-meanings";

/// What every reference in a document starts with.
pub const SCHEMAS: &str = "#/components/schemas/";

/// The HTTP methods that a path may have, as OpenAPI spells them.
pub const METHODS: [&str; 8] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

pub(crate) type Object = Map<String, Value>;

/// An API description in normal form, which remembers where each part was written.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) path: PathBuf,
    pub(crate) is_overlaid: bool,
    pub(crate) root: Value,
    pub(crate) files: Vec<PathBuf>,
    /// By JSON pointer into `root`.
    pub(crate) origins: HashMap<String, Origin>,
    pub(crate) flaws: Vec<Flaw>,
    /// What was tolerated or left out.
    pub(crate) departures: Vec<Flaw>,
}

impl Document {
    /// Reads OpenAPI 3 or Swagger 2.0 from a YAML or JSON file and the files that it refers to,
    /// or the `.proto` files of a folder. An OpenAPI Overlay stands for the document it extends.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Report> {
        let path = path.as_ref();
        if path.is_dir() {
            return Ok(load_protos(path)?);
        }
        if path.extension().is_some_and(|extension| extension == "proto") {
            let problem =
                Diagnostic::error(format!("`{}` is a single `.proto` file", path.display()));
            return Err(problem.help("name the folder that its imports are relative to").into());
        }
        Ok(normalise::normalise(&files::Files::read(path)?)?)
    }

    /// The path that was loaded.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the path that was loaded is an OpenAPI Overlay.
    pub fn is_overlaid(&self) -> bool {
        self.is_overlaid
    }

    /// The document as OpenAPI 3.0.
    pub fn root(&self) -> &Value {
        &self.root
    }

    /// Every file that the result depends on, missing ones included.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Where the part of [`root`](Self::root) at a JSON pointer was written, or else the nearest
    /// part around it. The first call for a file reads through it again, so keep this for errors.
    pub fn locate(&self, pointer: &str) -> Option<Location> {
        self.origin(pointer)?.locate()
    }

    pub(crate) fn origin(&self, pointer: &str) -> Option<Origin> {
        ancestors(pointer).find_map(|ancestor| {
            let mut origin = self.origins.get(ancestor)?.clone();
            if let Origin::Pointer(_, written) = &mut origin {
                written.push_str(&pointer[ancestor.len()..]);
            }
            Some(origin)
        })
    }

    /// The flaw that the value of a [`FLAW`] key stands for.
    pub fn flaw(&self, marker: &Value) -> Option<&Flaw> {
        self.flaws.get(usize::try_from(marker.as_u64()?).ok()?)
    }

    /// What the document says that the tools will not follow to the letter.
    pub fn warnings(&self) -> Report {
        self.departures.iter().map(|it| it.describe(Diagnostic::warning(&it.message))).collect()
    }
}

#[cfg(not(feature = "proto"))]
fn load_protos(path: &Path) -> Result<Document, Diagnostic> {
    Err(Diagnostic::error(format!("`{}` is a folder, and `.proto` input is off", path.display()))
        .help("turn on the `proto` feature, or name an OpenAPI file"))
}

/// A part of a document that cannot be used as written.
#[derive(Clone, Debug)]
pub struct Flaw {
    /// What is wrong.
    pub message: String,
    help: Option<String>,
    origin: Origin,
    /// What a dangling reference names. Finding the nearest name is slow, so it waits for a report.
    missing: Option<Box<Origin>>,
}

impl Flaw {
    pub(crate) fn new(message: impl Into<String>, origin: Origin) -> Self {
        Self { message: message.into(), help: None, origin, missing: None }
    }

    /// The flaw as an error, with its place in the source.
    pub fn diagnostic(&self) -> Diagnostic {
        self.describe(Diagnostic::error(&self.message))
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    fn describe(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.help.clone_from(&self.help);
        if let Some(Origin::Pointer(text, pointer)) = self.missing.as_deref()
            && let Some((parent, name)) = pointer.rsplit_once('/')
        {
            diagnostic = diagnostic.suggest(name, text.keys(parent));
        }
        diagnostic.at(self.origin.locate())
    }
}

/// Where a part of the normal form came from.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// A JSON pointer into a file, turned into a position only when asked.
    Pointer(Arc<Text>, String),
    /// A position that is already known.
    Known(Location),
}

impl Origin {
    fn locate(&self) -> Option<Location> {
        match self {
            Self::Pointer(text, pointer) => text.locate(pointer),
            Self::Known(location) => Some(location.clone()),
        }
    }
}

/// The JSON pointer to `key` inside `pointer`.
pub fn child(pointer: &str, key: &str) -> String {
    let mut child = String::with_capacity(pointer.len() + key.len() + 8);
    child.push_str(pointer);
    push_key(&mut child, key);
    child
}

fn push_key(pointer: &mut String, key: &str) {
    pointer.push('/');
    if key.as_bytes().contains(&b'/') || key.as_bytes().contains(&b'~') {
        pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
    } else {
        pointer.push_str(key);
    }
}

/// `pointer`, then each pointer around it, ending with the root.
fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |pointer| Some(pointer.rsplit_once('/')?.0))
}

/// The names between braces in a path template.
pub(crate) fn placeholders(path: &str) -> impl Iterator<Item = &str> {
    path.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}
