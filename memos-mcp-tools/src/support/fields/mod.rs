//! Reads, writes and describes generated structs from a list of their fields.
//!
//! serde's derive writes out a whole reader for each struct, which took most of the time and memory
//! of compiling a large API. Here a struct only lists its fields, and the reader is compiled once.

mod keys;
mod modes;
mod object;
mod others;
mod schema;

use std::{fmt, marker::PhantomData};

use serde::{
    Deserializer, Serializer,
    de::{Error, MapAccess, Visitor},
    ser::SerializeMap,
};

use self::keys::{Key, KeyReader};
pub use self::{
    modes::optional,
    others::Closed,
    schema::{Described, schema},
};

/// A struct that lists its fields.
pub trait Struct: Default {
    /// The key of each field.
    const KEYS: &'static [&'static str];

    /// Sets the fields that the map has.
    fn read<'de, A: MapAccess<'de>>(&mut self, map: A) -> Result<(), A::Error>;
}

/// A field that can be set from a map's next value.
pub trait ReadField<'de, A: MapAccess<'de>> {
    /// Sets it.
    fn read(&mut self, map: &mut A) -> Result<(), A::Error>;

    /// Whether it must be given, and has not been.
    fn is_missing(&self) -> bool {
        false
    }
}

/// A field that can be added to a map.
pub trait WriteField<M: SerializeMap> {
    /// Adds it, unless it is one to leave out.
    fn write(&self, key: &str, map: &mut M) -> Result<(), M::Error>;
}

/// What takes the keys that no field has.
pub trait ReadOthers<'de, A: MapAccess<'de>> {
    /// Takes the map's next value. `known` are the keys of the fields.
    fn read(
        &mut self,
        key: String,
        known: &'static [&'static str],
        map: &mut A,
    ) -> Result<(), A::Error>;
}

/// What gives the keys that no field has.
pub trait WriteOthers<M: SerializeMap> {
    /// Adds them all.
    fn write(&self, map: &mut M) -> Result<(), M::Error>;
}

/// Reads a struct from a map.
pub fn read<'de, T: Struct, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    from.deserialize_map(StructReader(PhantomData))
}

struct StructReader<T>(PhantomData<T>);

impl<'de, T: Struct> Visitor<'de> for StructReader<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        let mut value = T::default();
        match value.read(map) {
            Ok(()) => Ok(value),
            Err(error) => Err(error),
        }
    }
}

/// Sets `fields` from a map. Of a key that is given twice, the last value counts.
pub fn read_entries<'de, A: MapAccess<'de>>(
    mut map: A,
    keys: &'static [&'static str],
    fields: &mut [&mut dyn ReadField<'de, A>],
    others: &mut dyn ReadOthers<'de, A>,
) -> Result<(), A::Error> {
    let mut likely = 0;
    while let Some(key) = map.next_key_seed(KeyReader { keys, likely })? {
        match key {
            Key::Field(index) => {
                fields[index].read(&mut map)?;
                likely = index + 1;
            }
            Key::Other(key) => others.read(key, keys, &mut map)?,
        }
    }
    match fields.iter().position(|field| field.is_missing()) {
        Some(index) => Err(A::Error::missing_field(keys[index])),
        None => Ok(()),
    }
}

/// Writes `fields` as a map.
pub fn write<S: Serializer>(
    to: S,
    keys: &[&str],
    fields: &[&dyn WriteField<S::SerializeMap>],
    others: &dyn WriteOthers<S::SerializeMap>,
) -> Result<S::Ok, S::Error> {
    let mut map = to.serialize_map(None)?;
    for (key, field) in keys.iter().zip(fields) {
        field.write(key, &mut map)?;
    }
    others.write(&mut map)?;
    map.end()
}
