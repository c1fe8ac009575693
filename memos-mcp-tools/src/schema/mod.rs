//! What schemars derived for a type, read once into a tree.
//!
//! The argument check and both published schemas come from that tree, so they cannot disagree.

pub(crate) mod derive;
mod forms;
mod loose;
mod merge;
mod portable;
mod read;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::OnceLock,
};

use regex_lite::Regex;
use serde_json::{Map, Value};

pub(crate) use self::forms::Forms;
use crate::error::{excerpt, suggest};

/// A type's shape, with the named shapes that it refers to.
pub(crate) struct Shapes {
    pub root: Shape,
    named: HashMap<String, Shape>,
}

#[derive(Default)]
pub(crate) struct Shape {
    pub kind: Kind,
    pub description: Option<String>,
    /// Words that follow the description, and are kept when that is shortened.
    pub remark: Option<String>,
    /// Null is a value here, and does not mean absent.
    pub nullable: bool,
    /// In a merge patch: null removes the field, but counts only as the patch's sole field.
    pub removable: bool,
    /// In a reply: the field is read and dropped.
    pub omitted: bool,
    /// It is a [`File`](crate::File).
    pub is_file: bool,
    /// The Rust type is an `Option`.
    pub optional: bool,
    pub unlisted: bool,
    /// No item of this list may repeat.
    pub unique: bool,
    pub format: Option<String>,
    pub pattern: Option<Pattern>,
    /// What the API uses when it is absent. It is described, never sent.
    pub default: Option<Value>,
    /// `minimum`, `maxLength` and their kin.
    pub bounds: Map<String, Value>,
    /// The only values allowed, if that is so.
    pub choices: Vec<Value>,
}

#[derive(Default)]
pub(crate) enum Kind {
    #[default]
    Any,
    Boolean,
    Integer,
    Number,
    String,
    Array(Box<Shape>),
    Object(Object),
    Union(Vec<Shape>),
    Named(String),
}

pub(crate) struct Object {
    pub fields: Vec<Field>,
    /// The shape of keys that are not fields. Without one, they are refused.
    pub rest: Option<Box<Shape>>,
    /// Which fields go together, if the object is merged from a union.
    pub forms: Option<Forms>,
}

pub(crate) struct Field {
    pub name: String,
    pub required: bool,
    pub shape: Shape,
}

pub(crate) struct Pattern {
    pub source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        Self { source: source.to_owned(), compiled: OnceLock::new() }
    }

    /// Dialects differ on lookaround and beyond ASCII, so those cases are left to the API.
    pub fn refuses(&self, text: &str) -> bool {
        let regex = self.compiled.get_or_init(|| Regex::new(&self.source).ok());
        text.is_ascii() && regex.as_ref().is_some_and(|regex| !regex.is_match(text))
    }
}

impl Kind {
    /// Its JSON Schema `type`.
    pub fn name(&self) -> Option<&'static str> {
        match self {
            Self::Boolean => Some("boolean"),
            Self::Integer => Some("integer"),
            Self::Number => Some("number"),
            Self::String => Some("string"),
            Self::Array(_) => Some("array"),
            Self::Object(_) => Some("object"),
            Self::Any | Self::Union(_) | Self::Named(_) => None,
        }
    }
}

impl Shape {
    /// `key`, with a `_` before it for as long as the API's own data has or may have that name.
    pub fn free_key(&self, data: &Map<String, Value>, key: &str) -> String {
        let mut key = key.to_owned();
        while data.contains_key(&key) || self.field(&key).is_some() {
            key.insert(0, '_');
        }
        key
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        let Kind::Object(object) = &self.kind else { return None };
        object.field(name)
    }
}

impl Field {
    /// An optional text argument that the runtime itself takes.
    pub fn text(name: &str, description: &str) -> Self {
        let description = Some(description.to_owned());
        let shape = Shape { kind: Kind::String, description, ..Shape::default() };
        Self { name: name.to_owned(), required: false, shape }
    }
}

impl Object {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The fields that a model is shown.
    pub fn listed(&self) -> impl Iterator<Item = &Field> + Clone {
        self.fields.iter().filter(|field| !field.shape.unlisted)
    }
}

impl Shapes {
    /// The shape that a name stands for, or the shape itself.
    pub fn resolve<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        let step = |shape: &&'a Shape| match &shape.kind {
            Kind::Named(name) if name == "#" => Some(&self.root),
            Kind::Named(name) => self.named.get(name),
            _ => None,
        };
        // Bounded, since names may stand for each other in a ring.
        std::iter::successors(Some(shape), step).take(16).last().unwrap_or(shape)
    }

    /// The fields of the root, if it is an object.
    pub fn fields_mut(&mut self) -> Option<&mut Vec<Field>> {
        match &mut self.root.kind {
            Kind::Object(object) => Some(&mut object.fields),
            _ => None,
        }
    }

    /// Gives every file to upload one more field.
    pub fn add_to_files(&mut self, field: impl Fn() -> Field) {
        for shape in self.named.values_mut().filter(|shape| shape.is_file) {
            if let Kind::Object(object) = &mut shape.kind {
                object.fields.push(field());
            }
        }
    }

    /// The shape of the field that these steps lead to.
    pub fn at(&self, steps: &[String]) -> Option<&Shape> {
        steps.iter().try_fold(self.resolve(&self.root), |shape, step| match &shape.kind {
            Kind::Object(object) => Some(self.resolve(&object.field(step)?.shape)),
            _ => None,
        })
    }

    /// The names of the fields that are omitted anywhere in a shape.
    pub fn omitted_below<'a>(&'a self, shape: &'a Shape) -> Vec<&'a str> {
        self.fields_below(shape, |field| field.omitted)
    }

    /// The names of the fields that hold a password, at any depth.
    pub fn passwords(&self) -> Vec<&str> {
        self.fields_below(&self.root, |field| field.format.as_deref() == Some("password"))
    }

    fn fields_below<'a>(&'a self, shape: &'a Shape, which: fn(&Shape) -> bool) -> Vec<&'a str> {
        let (mut seen, mut names) = (HashSet::new(), BTreeSet::new());
        let mut stack = vec![shape];
        while let Some(shape) = stack.pop().map(|shape| self.resolve(shape)) {
            match &shape.kind {
                _ if !seen.insert(std::ptr::from_ref(shape)) => {}
                Kind::Array(item) => stack.push(item),
                Kind::Union(branches) => stack.extend(branches),
                Kind::Object(object) => {
                    let fields = object.fields.iter();
                    names.extend(fields.clone().filter(|it| which(&it.shape)).map(|it| &*it.name));
                    stack.extend(fields.map(|field| &field.shape).chain(object.rest.as_deref()));
                }
                _ => {}
            }
        }
        names.into_iter().collect()
    }

    /// Why a dotted path names no field of the result, or of the items at the pointer `items`, and
    /// whether the object there may have fields that its type does not name.
    pub fn unknown_field(&self, items: Option<&str>, path: &str) -> Option<(String, bool)> {
        let mut shape = self.resolve(&self.root);
        if let Some(items) = items.filter(|_| !matches!(shape.kind, Kind::Array(_))) {
            shape = self.at(&crate::pointer::steps(items))?;
        }
        for step in path.split('.') {
            if let Kind::Array(item) = &shape.kind {
                shape = self.resolve(item);
            }
            let Kind::Object(object) = &shape.kind else { return None };
            match object.field(step) {
                Some(field) => shape = self.resolve(&field.shape),
                None if object.fields.is_empty() => return None,
                None => {
                    let advice = suggest(step, object.listed().map(|field| field.name.as_str()));
                    let problem = format!("there is no field `{}`. {advice}", excerpt(step, 80));
                    return Some((problem, object.rest.is_some()));
                }
            }
        }
        None
    }
}
