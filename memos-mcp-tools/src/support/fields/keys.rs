//! Finds which field a map's key names, without copying the key.

use std::fmt;

use serde::{
    Deserializer,
    de::{DeserializeSeed, Visitor},
};

pub(super) enum Key {
    Field(usize),
    Other(String),
}

pub(super) struct KeyReader {
    pub keys: &'static [&'static str],
    /// Where to look first. Replies mostly have their keys in the document's order.
    pub likely: usize,
}

impl<'de> DeserializeSeed<'de> for KeyReader {
    type Value = Key;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Key, D::Error> {
        from.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyReader {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Key, E> {
        let mut order = (self.likely..self.keys.len()).chain(0..self.likely);
        let index = order.find(|index| self.keys[*index] == key);
        Ok(index.map_or_else(|| Key::Other(key.to_owned()), Key::Field))
    }
}
