//! When a field is in the JSON. Each mode wraps a reference to the field: a mutable one to read it,
//! and a shared one to write it.

use serde::{
    Deserialize, Serialize,
    de::MapAccess,
    ser::{Error, SerializeMap},
};
use serde_json::Value;

use super::{ReadField, WriteField};
use crate::support::{Nullable, is_unset};

/// Must be given, and is always written.
pub fn required<R>(field: R) -> Required<R> {
    Required { field, is_given: false }
}

/// An `Option` or a [`Nullable`] that is not written when it is empty.
pub fn optional<R>(field: R) -> Optional<R> {
    Optional { field, instead: None }
}

/// As [`optional`], but `json` is written when it is empty.
pub fn defaulted<R>(field: R, json: &'static str) -> Optional<R> {
    Optional { field, instead: Some(json) }
}

/// Reads null as its type's default, and is not written when it has that value.
pub fn plain<R>(field: R) -> Plain<R> {
    Plain { field, is_kept: false }
}

/// As [`plain`], but always written.
pub fn kept<R>(field: R) -> Plain<R> {
    Plain { field, is_kept: true }
}

/// Read, and never written.
pub fn dropped<R>(field: R) -> Dropped<R> {
    Dropped(field)
}

/// See [`required`].
pub struct Required<R> {
    field: R,
    is_given: bool,
}

/// See [`optional`].
pub struct Optional<R> {
    field: R,
    instead: Option<&'static str>,
}

/// See [`plain`].
pub struct Plain<R> {
    field: R,
    is_kept: bool,
}

/// See [`dropped`].
pub struct Dropped<R>(R);

fn read_into<'de, A: MapAccess<'de>, T: Deserialize<'de>>(
    field: &mut T,
    map: &mut A,
) -> Result<(), A::Error> {
    match map.next_value() {
        Ok(value) => *field = value,
        Err(error) => return Err(error),
    }
    Ok(())
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de>> ReadField<'de, A> for Required<&mut T> {
    fn read(&mut self, map: &mut A) -> Result<(), A::Error> {
        self.is_given = true;
        read_into(self.field, map)
    }

    fn is_missing(&self) -> bool {
        !self.is_given
    }
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de>> ReadField<'de, A> for Optional<&mut T> {
    fn read(&mut self, map: &mut A) -> Result<(), A::Error> {
        read_into(self.field, map)
    }
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de> + Default> ReadField<'de, A> for Plain<&mut T> {
    fn read(&mut self, map: &mut A) -> Result<(), A::Error> {
        *self.field = map.next_value::<Option<T>>()?.unwrap_or_default();
        Ok(())
    }
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de>> ReadField<'de, A> for Dropped<&mut T> {
    fn read(&mut self, map: &mut A) -> Result<(), A::Error> {
        read_into(self.0, map)
    }
}

impl<M: SerializeMap, T: Serialize> WriteField<M> for Required<&T> {
    fn write(&self, key: &str, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry(key, self.field)
    }
}

impl<M: SerializeMap, T: Serialize> WriteField<M> for Optional<&Option<T>> {
    fn write(&self, key: &str, map: &mut M) -> Result<(), M::Error> {
        match self.field {
            Some(value) => map.serialize_entry(key, value),
            None => write_instead(self.instead, key, map),
        }
    }
}

impl<M: SerializeMap, T: Serialize> WriteField<M> for Optional<&Nullable<T>> {
    fn write(&self, key: &str, map: &mut M) -> Result<(), M::Error> {
        match self.field {
            Nullable::Value(value) => map.serialize_entry(key, value),
            Nullable::Null => map.serialize_entry(key, &Value::Null),
            Nullable::Absent => write_instead(self.instead, key, map),
        }
    }
}

fn write_instead<M: SerializeMap>(
    json: Option<&str>,
    key: &str,
    map: &mut M,
) -> Result<(), M::Error> {
    let Some(json) = json else { return Ok(()) };
    map.serialize_entry(key, &serde_json::from_str::<Value>(json).map_err(M::Error::custom)?)
}

impl<M: SerializeMap, T: Serialize + Default + PartialEq> WriteField<M> for Plain<&T> {
    fn write(&self, key: &str, map: &mut M) -> Result<(), M::Error> {
        if self.is_kept || !is_unset(self.field) {
            map.serialize_entry(key, self.field)?;
        }
        Ok(())
    }
}

impl<M: SerializeMap, T> WriteField<M> for Dropped<&T> {
    fn write(&self, _: &str, _: &mut M) -> Result<(), M::Error> {
        Ok(())
    }
}
