//! A schema with its references followed and its `allOf`, `oneOf` and `anyOf` worked out.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{Keywords, Schemas};
use crate::report::Diagnostic;

/// A schema that [`Schemas`](super::Schemas) can resolve.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SchemaId(pub(super) usize);

/// One level of a schema. What lies below it is named by id.
#[derive(Debug, Clone)]
pub struct Schema<'d> {
    /// Shared by all schemas that only wrap one shape, so that they get one Rust type.
    pub identity: SchemaId,
    /// The component that `identity` is, if it is one.
    pub name: Option<&'d str>,
    /// Every component that went into it.
    pub sources: IndexSet<&'d str>,
    pub notes: Notes<'d>,
    pub shape: Shape<'d>,
}

/// What a schema says beside its shape.
#[derive(Debug, Clone, Copy, Default)]
pub struct Notes<'d> {
    pub description: Option<&'d str>,
    pub default: Option<&'d Value>,
    pub example: Option<&'d Value>,
    /// What each constant of a union stands for.
    pub meanings: Option<&'d str>,
    /// What a string holds.
    pub media_type: Option<&'d str>,
    pub nullable: bool,
    pub read_only: bool,
    pub write_only: bool,
    pub deprecated: bool,
    /// Whether it is a union whose branches exclude each other.
    pub is_one_of: bool,
}

#[derive(Debug, Clone)]
pub enum Shape<'d> {
    /// The document allows anything, or asks for something that no type can be.
    Any,
    Flawed(Rc<Diagnostic>),
    Of(Rc<Forms<'d>>),
}

/// What a value may be, for each kind of JSON value. A union has more than one kind.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Forms<'d> {
    pub boolean: Option<Keywords>,
    pub number: Option<Numeric>,
    pub text: Option<Text<'d>>,
    pub list: Option<List>,
    pub object: Option<Object<'d>>,
}

impl Forms<'_> {
    pub fn count(&self) -> usize {
        let Self { boolean, number, text, list, object } = self;
        [boolean.is_some(), number.is_some(), text.is_some(), list.is_some(), object.is_some()]
            .into_iter()
            .filter(|present| *present)
            .count()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Numeric {
    pub integer: bool,
    pub keywords: Keywords,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text<'d> {
    pub values: IndexSet<&'d str>,
    /// Whether `values` are the only ones, as opposed to the known ones.
    pub closed: bool,
    pub keywords: Keywords,
}

#[derive(Debug, Clone, PartialEq)]
pub struct List {
    pub items: SchemaId,
    pub keywords: Keywords,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Object<'d> {
    pub properties: IndexMap<&'d str, SchemaId>,
    /// May name properties that are not declared.
    pub required: IndexSet<&'d str>,
    pub others: Others,
    /// The objects that were merged into this one, if it was a union.
    pub variants: Vec<Variant<'d>>,
}

/// What an object says of properties that it does not name.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Others {
    #[default]
    Unstated,
    Refused,
    Allowed(SchemaId),
}

/// One branch of a union of objects.
#[derive(Debug, Clone, PartialEq)]
pub struct Variant<'d> {
    pub properties: IndexMap<&'d str, SchemaId>,
    pub required: IndexSet<&'d str>,
}

impl Schemas<'_> {
    /// Whether a request may have a property of this schema.
    pub fn is_writable(&mut self, id: SchemaId) -> bool {
        let property = self.get(id);
        let has_read_only_items = property.items().is_some_and(|it| self.get(it).notes.read_only);
        !(property.is_never() || property.notes.read_only || has_read_only_items)
    }
}

impl<'d> Schema<'d> {
    pub(super) fn new(identity: SchemaId, shape: Shape<'d>) -> Self {
        Self { identity, name: None, sources: IndexSet::new(), notes: Notes::default(), shape }
    }

    pub fn forms(&self) -> Option<&Forms<'d>> {
        match &self.shape {
            Shape::Of(forms) => Some(forms),
            Shape::Any | Shape::Flawed(_) => None,
        }
    }

    pub fn object(&self) -> Option<&Object<'d>> {
        self.forms()?.object.as_ref()
    }

    pub fn items(&self) -> Option<SchemaId> {
        Some(self.forms()?.list.as_ref()?.items)
    }

    /// The values of a string enum.
    pub fn values(&self) -> Option<&IndexSet<&'d str>> {
        self.forms()?.text.as_ref().filter(|text| text.closed).map(|text| &text.values)
    }

    pub fn is_text(&self) -> bool {
        self.forms().is_some_and(|forms| forms.text.is_some() && forms.count() == 1)
    }

    /// Whether it may be raw bytes.
    pub fn is_binary(&self) -> bool {
        let text = self.forms().and_then(|forms| forms.text.as_ref());
        text.is_some_and(|text| text.keywords.format() == Some("binary"))
    }

    pub fn is_password(&self) -> bool {
        let text = self.forms().and_then(|forms| forms.text.as_ref());
        text.is_some_and(|text| text.keywords.format() == Some("password"))
    }

    pub fn expects_slash(&self) -> bool {
        let text = self.forms().and_then(|forms| forms.text.as_ref());
        text.is_some_and(|text| text.keywords.expects_slash())
    }

    /// Whether no value at all is allowed.
    pub fn is_never(&self) -> bool {
        !self.notes.nullable && self.forms().is_some_and(|forms| forms.count() == 0)
    }

    /// Whether a value is of an allowed kind, and one of the values if this is an enum.
    pub fn admits(&self, value: &Value) -> bool {
        let Some(forms) = self.forms() else { return true };
        match value {
            Value::Null => self.notes.nullable,
            Value::Bool(_) => forms.boolean.is_some(),
            Value::Number(number) => {
                forms.number.as_ref().is_some_and(|form| !(form.integer && number.is_f64()))
            }
            Value::String(value) => forms
                .text
                .as_ref()
                .is_some_and(|text| !text.closed || text.values.contains(&**value)),
            Value::Array(_) => forms.list.is_some(),
            Value::Object(_) => forms.object.is_some(),
        }
    }
}
