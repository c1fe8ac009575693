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

/// An `Option` or a [`Nullable`] that is not written when it is empty. The other modes start here.
pub fn optional<R>(field: R) -> Optional<R> {
    Optional { field, instead: None }
}

/// The modes, as [`object!`](crate::object) describes them.
impl<R> Optional<R> {
    pub fn required(self) -> Required<R> {
        Required { field: self.field, is_given: false }
    }

    pub fn if_absent(self, json: &'static str) -> Self {
        Self { instead: Some(json), ..self }
    }

    pub fn or_default(self) -> OrDefault<R> {
        OrDefault { field: self.field, writes_default: true }
    }

    pub fn omit_default(self) -> OrDefault<R> {
        OrDefault { field: self.field, writes_default: false }
    }

    pub fn never_written(self) -> NeverWritten<R> {
        NeverWritten(self.field)
    }
}

pub struct Required<R> {
    field: R,
    is_given: bool,
}

pub struct Optional<R> {
    field: R,
    instead: Option<&'static str>,
}

pub struct OrDefault<R> {
    field: R,
    writes_default: bool,
}

pub struct NeverWritten<R>(R);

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

impl<'de, A: MapAccess<'de>, T: Deserialize<'de> + Default> ReadField<'de, A>
    for OrDefault<&mut T>
{
    fn read(&mut self, map: &mut A) -> Result<(), A::Error> {
        *self.field = map.next_value::<Option<T>>()?.unwrap_or_default();
        Ok(())
    }
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de>> ReadField<'de, A> for NeverWritten<&mut T> {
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

impl<M: SerializeMap, T: Serialize + Default + PartialEq> WriteField<M> for OrDefault<&T> {
    fn write(&self, key: &str, map: &mut M) -> Result<(), M::Error> {
        if self.writes_default || !is_unset(self.field) {
            map.serialize_entry(key, self.field)?;
        }
        Ok(())
    }
}

impl<M: SerializeMap, T> WriteField<M> for NeverWritten<&T> {
    fn write(&self, _: &str, _: &mut M) -> Result<(), M::Error> {
        Ok(())
    }
}
