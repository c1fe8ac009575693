//! What all string enums share, kept out of their macro so that it is compiled once.

use std::{fmt, marker::PhantomData};

use schemars::{Schema, json_schema};
use serde::{Deserializer, de};

/// Reads a string into an enum without copying it.
pub fn read_word<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: for<'a> From<&'a str>,
{
    deserializer.deserialize_str(Word(PhantomData))
}

struct Word<T>(PhantomData<T>);

impl<T: for<'a> From<&'a str>> de::Visitor<'_> for Word<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, word: &str) -> Result<T, E> {
        Ok(word.into())
    }
}

/// The schema of a string that is one of these.
pub fn words_schema(words: &[&str]) -> Schema {
    json_schema!({"type": "string", "enum": words})
}
