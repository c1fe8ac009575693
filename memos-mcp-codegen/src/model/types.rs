//! Rust types, as plain data.

use std::rc::Rc;

use serde_json::{Map, Value};

use crate::{
    curation::Scalar,
    names::{self, Namespace},
    report::Diagnostic,
};

/// The field that holds the keys which a struct does not name.
const EXTRA: &str = "extra";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeId(pub usize);

/// Requests are strict and replies tolerant, so one schema gives a type for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Request,
    Reply,
}

#[derive(Debug, Clone)]
pub enum Type {
    Bool,
    I32,
    I64,
    U64,
    Float,
    /// A number that keeps its spelling as an integer or a fraction.
    Number,
    String,
    File,
    Value,
    Empty,
    Media,
    Undescribed,
    /// A reply's field that is read and dropped.
    Omitted,
    /// A request's field that may not be given.
    Refused,
    /// The fields of a reply that its type does not name.
    Extra,
    Named(TypeId),
    Boxed(TypeId),
    List(Box<Type>),
    Map(Box<Type>),
    Option(Box<Type>),
    Nullable(Box<Type>),
    /// The document is wrong here. No tool that is emitted reaches one.
    Flawed(Rc<Diagnostic>),
}

impl Type {
    /// What is left without the containers.
    pub fn leaf(&self) -> &Self {
        match self {
            Self::List(inner) | Self::Map(inner) | Self::Option(inner) | Self::Nullable(inner) => {
                inner.leaf()
            }
            leaf => leaf,
        }
    }

    /// What is left without `Option` and `Nullable`.
    pub fn present(&self) -> &Self {
        match self {
            Self::Option(inner) | Self::Nullable(inner) => inner,
            present => present,
        }
    }

    pub fn present_mut(&mut self) -> &mut Self {
        match self {
            Self::Option(inner) | Self::Nullable(inner) => inner,
            present => present,
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::String => Self::String,
            Scalar::Boolean => Self::Bool,
            Scalar::Integer => Self::I64,
        }
    }
}

#[derive(Debug)]
pub struct Definition {
    pub name: String,
    /// The name of a reply's schema in the document, if it has one.
    pub component: Option<String>,
    pub doc: String,
    pub side: Side,
    pub kind: Kind,
    /// What its schema says beyond its fields.
    pub keywords: Map<String, Value>,
    /// The document's fields that a `keep` list leaves out.
    pub not_kept: Vec<String>,
}

#[derive(Debug)]
pub enum Kind {
    Struct(Vec<Field>),
    /// Pairs of a variant's name and its value on the wire.
    Enum(Vec<(String, String)>),
    /// One variant for each kind of JSON value. Each is held as a field is.
    Union(Vec<Field>),
}

impl Kind {
    /// A struct, with a Rust name of its own for each field.
    pub fn structure(mut fields: Vec<Field>) -> Self {
        let is_open = fields.iter().any(|field| field.presence == Presence::OtherKeys);
        let mut namespace = Namespace::without(is_open.then_some(EXTRA));
        for field in &mut fields {
            field.name = match field.presence {
                Presence::OtherKeys => EXTRA.to_owned(),
                _ => namespace.claim(&names::snake(&field.key, "field"), "_"),
            };
        }
        Self::Struct(fields)
    }
}

impl Definition {
    pub fn is_struct(&self) -> bool {
        matches!(self.kind, Kind::Struct(_))
    }

    pub fn fields(&self) -> &[Field] {
        match &self.kind {
            Kind::Struct(fields) | Kind::Union(fields) => fields,
            Kind::Enum(_) => &[],
        }
    }

    pub fn fields_mut(&mut self) -> &mut [Field] {
        match &mut self.kind {
            Kind::Struct(fields) | Kind::Union(fields) => fields,
            Kind::Enum(_) => &mut [],
        }
    }
}

#[derive(Debug, Clone)]
pub struct Field {
    pub name: String,
    /// Its name in JSON.
    pub key: String,
    pub doc: String,
    pub ty: Type,
    pub presence: Presence,
    /// What the field's schema says beyond its type.
    pub keywords: Map<String, Value>,
    /// Accepted, but not shown to a model.
    pub unlisted: bool,
    /// Whether its value is a secret, which no record may hold.
    pub is_secret: bool,
}

impl Field {
    pub fn new(key: &str, ty: Type, presence: Presence) -> Self {
        let (name, key) = (key.to_owned(), key.to_owned());
        Self {
            name,
            key,
            doc: String::new(),
            ty,
            presence,
            keywords: Map::new(),
            unlisted: false,
            is_secret: false,
        }
    }

    pub fn optional(key: &str, ty: Type) -> Self {
        Self::new(key, Type::Option(Box::new(ty)), Presence::Optional)
    }

    pub fn for_other_keys(ty: Type) -> Self {
        Self::new("", ty, Presence::OtherKeys)
    }
}

/// When a field is in the JSON.
#[derive(Debug, Clone, PartialEq)]
pub enum Presence {
    Required,
    /// An `Option` or a `Nullable` that is not written when it is empty.
    Optional,
    /// The API requires it and names a default, so this JSON is written when it is empty.
    IfAbsent(String),
    /// A reply's field that reads null or absence as its default, and is not written then.
    OmitDefault,
    /// As `OmitDefault`, but always written.
    OrDefault,
    NeverWritten,
    /// Holds the keys that no other field names.
    OtherKeys,
}
