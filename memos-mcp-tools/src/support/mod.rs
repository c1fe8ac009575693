//! The types and functions that generated structs are made of.

mod attributes;
pub mod fields;
mod float;
mod macros;
mod words;

pub use std::future::Future;
use std::{
    borrow::Cow,
    collections::BTreeMap,
    ops::{Deref, DerefMut},
};

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, IgnoredAny},
};
pub use serde_json::Value;

pub(crate) use self::attributes::remove_keys;
pub use self::attributes::{is_unset, keywords, without};
pub use self::float::Float;
#[doc(hidden)]
pub use self::words::{read_word, words_schema};
pub use crate::results::Undescribed;

/// The schema keyword, `true`, of a field where null is a value and does not mean absent.
pub const NULLABLE: &str = "x-nullable";
/// The schema keyword, `true`, of a field that is accepted but that a model is not shown.
pub const UNLISTED: &str = "x-unlisted";
/// The schema keyword, `true`, of a merge patch's field that null removes.
pub(crate) const REMOVABLE: &str = "x-removable";
/// The schema keyword for words that follow a description, however short that is cut.
pub(crate) const REMARK: &str = "x-remark";
/// The schema keyword that says which fields of a merged union go together.
pub(crate) const FORMS: &str = "x-forms";
/// The schema keyword, `true`, of a [`File`].
pub(crate) const FILE: &str = "x-file";

/// A request field that can be left out, set to null, or given a value.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Nullable<T> {
    /// Not sent.
    #[default]
    Absent,
    /// Sent as null.
    Null,
    /// Sent.
    Value(T),
}

impl<T> Nullable<T> {
    /// Whether the field is left out.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// The value, if there is one.
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Value(value) => Some(value),
            Self::Absent | Self::Null => None,
        }
    }
}

impl<T> From<T> for Nullable<T> {
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}

impl<T: Serialize> Serialize for Nullable<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Null, Self::Value))
    }
}

impl<T: JsonSchema> JsonSchema for Nullable<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Nullable_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = generator.subschema_for::<T>();
        schema.insert(NULLABLE.into(), true.into());
        schema
    }
}

/// The fields of a reply that its type does not name, without the null ones.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Extra(Object);

impl<'de> Deserialize<'de> for Extra {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = Object::deserialize(deserializer)?;
        fields.retain(|_, value| !value.is_null());
        Ok(Self(fields))
    }
}

impl Deref for Extra {
    type Target = Object;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Extra {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A file to upload. Give one of `text` and `base64`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-file" = true))]
pub struct File {
    /// The file's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filename: Option<String>,
    /// Its media type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub media_type: Option<String>,
    /// Its content, if that is text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Its bytes, in base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
}

impl File {
    /// Takes its content out.
    #[doc(hidden)]
    pub fn take_bytes(&mut self) -> Result<Vec<u8>, String> {
        match (self.text.take(), self.base64.take().filter(|encoded| !encoded.is_empty())) {
            (Some(text), None) => Ok(text.into_bytes()),
            (text, Some(mut encoded)) if text.as_deref().is_none_or(str::is_empty) => {
                // The `base64` command wraps its lines.
                encoded.retain(|letter| !letter.is_ascii_whitespace());
                STANDARD_PAD_INDIFFERENT.decode(encoded).map_err(|error| {
                    format!("`base64` must be base64, with no `data:` before it: {error}")
                })
            }
            _ => Err("give exactly one of `text` and `base64`".into()),
        }
    }
}

/// A map with values of one type.
pub type Map<T> = BTreeMap<String, T>;

/// A map of any values.
pub type Object = serde_json::Map<String, Value>;

/// A number that is written as it was read: `3` does not become `3.0`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(description = "")]
pub struct Number(pub serde_json::Number);

impl Default for Number {
    fn default() -> Self {
        Self(0.into())
    }
}

impl<T: Into<serde_json::Number>> From<T> for Number {
    fn from(number: T) -> Self {
        Self(number.into())
    }
}

/// A reply's field that is read and dropped, so that it reaches no result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Omitted;

impl<'de> Deserialize<'de> for Omitted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self)
    }
}

/// A request's field that is read-only or hidden, in an object that takes any other key.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, JsonSchema)]
#[schemars(with = "Value")]
pub struct Refused;

impl<'de> Deserialize<'de> for Refused {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom("this field cannot be set, so leave it out"))
    }
}
