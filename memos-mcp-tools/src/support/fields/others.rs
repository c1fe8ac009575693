//! What becomes of the keys that no field of a struct has.

use serde::{
    Deserialize, Serialize,
    de::{Error, IgnoredAny, MapAccess},
    ser::SerializeMap,
};
use serde_json::Value;

use super::{ReadOthers, WriteOthers};
use crate::support::{Extra, Map, Object, Omitted};

type Keys = &'static [&'static str];

/// Refuses them.
pub struct Closed;

impl<'de, A: MapAccess<'de>> ReadOthers<'de, A> for Closed {
    fn read(&mut self, key: String, known: Keys, _: &mut A) -> Result<(), A::Error> {
        Err(A::Error::unknown_field(&key, known))
    }
}

impl<'de, A: MapAccess<'de>> ReadOthers<'de, A> for Omitted {
    fn read(&mut self, _: String, _: Keys, map: &mut A) -> Result<(), A::Error> {
        map.next_value().map(|IgnoredAny| ())
    }
}

impl<'de, A: MapAccess<'de>> ReadOthers<'de, A> for Extra {
    fn read(&mut self, key: String, _: Keys, map: &mut A) -> Result<(), A::Error> {
        let value: Value = map.next_value()?;
        if !value.is_null() {
            self.insert(key, value);
        }
        Ok(())
    }
}

impl<'de, A: MapAccess<'de>> ReadOthers<'de, A> for Object {
    fn read(&mut self, key: String, _: Keys, map: &mut A) -> Result<(), A::Error> {
        self.insert(key, map.next_value()?);
        Ok(())
    }
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de>> ReadOthers<'de, A> for Map<T> {
    fn read(&mut self, key: String, _: Keys, map: &mut A) -> Result<(), A::Error> {
        self.insert(key, map.next_value()?);
        Ok(())
    }
}

impl<M: SerializeMap> WriteOthers<M> for Closed {
    fn write(&self, _: &mut M) -> Result<(), M::Error> {
        Ok(())
    }
}

impl<M: SerializeMap> WriteOthers<M> for Omitted {
    fn write(&self, _: &mut M) -> Result<(), M::Error> {
        Ok(())
    }
}

impl<M: SerializeMap> WriteOthers<M> for Extra {
    fn write(&self, map: &mut M) -> Result<(), M::Error> {
        Object::write(self, map)
    }
}

impl<M: SerializeMap> WriteOthers<M> for Object {
    fn write(&self, map: &mut M) -> Result<(), M::Error> {
        self.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))
    }
}

impl<M: SerializeMap, T: Serialize> WriteOthers<M> for Map<T> {
    fn write(&self, map: &mut M) -> Result<(), M::Error> {
        self.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))
    }
}
