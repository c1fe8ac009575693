//! Turns one file's text into a JSON value, within limits on nesting and alias expansion.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{
    DuplicateKeyPolicy, NonFiniteFloatPolicy, with_deserializer_from_str_with_options,
};

use super::Object;
use crate::report::{Diagnostic, Location, Source};

/// How deep mappings and lists may nest in one file.
pub(super) const MAX_DEPTH: usize = 100;

/// How many YAML events (a scalar, or the start or end of a collection) aliases may repeat.
const MAX_ALIASED_EVENTS: usize = 1_000_000;

pub(super) struct Parsed {
    pub value: Value,
    /// Whether some mapping has a key twice. The last value is kept.
    pub repeats_keys: bool,
}

/// Reads a `.json` file as JSON and any other as YAML, which includes JSON.
pub(super) fn parse(source: &Arc<Source>) -> Result<Parsed, Diagnostic> {
    let repeats_keys = Cell::new(false);
    let seed = Seed { depth: 0, repeats_keys: &repeats_keys };
    let is_json = source.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    let value = if is_json { json(source, seed) } else { yaml(source, seed) }?;
    Ok(Parsed { value, repeats_keys: repeats_keys.get() })
}

fn json(source: &Arc<Source>, seed: Seed) -> Result<Value, Diagnostic> {
    let mut reader = serde_json::Deserializer::from_str(source.text());
    seed.deserialize(&mut reader).and_then(|value| reader.end().map(|()| value)).map_err(|error| {
        malformed(source, "JSON", &error.to_string(), Some((error.line(), error.column())))
    })
}

fn yaml(source: &Arc<Source>, seed: Seed) -> Result<Value, Diagnostic> {
    // The library's defaults follow YAML 1.1, where the country `NO` is false and `010` is ten.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        emit_comments: false,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_ALIASED_EVENTS },
        // The size of the file already bounds whatever is not repeated by an alias.
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH + 2,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            enforce_alias_anchor_ratio: false,
        },
    };
    let read =
        with_deserializer_from_str_with_options(source.text(), options, |it| seed.deserialize(it));
    read.map_err(|error| {
        let at = error.location().map(|at| (at.line() as usize, at.column() as usize));
        let cause = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        malformed(source, "YAML", &yaml_limit(&error).unwrap_or(cause), at)
    })
}

/// A limit that the YAML library enforced, in the terms that the manual states it in.
fn yaml_limit(error: &serde_saphyr::Error) -> Option<String> {
    use serde_saphyr::{Error, budget::BudgetBreach};
    match error {
        Error::AliasError { error, .. } => yaml_limit(error),
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => Some(too_deep()),
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => Some(format!(
            "its aliases repeat more than the limit of {MAX_ALIASED_EVENTS} values or 64 MiB of text"
        )),
        _ => None,
    }
}

fn too_deep() -> String {
    format!("it nests deeper than the limit of {MAX_DEPTH} levels")
}

fn malformed(
    source: &Arc<Source>,
    language: &str,
    cause: &str,
    at: Option<(usize, usize)>,
) -> Diagnostic {
    // The excerpt gives the place, which both libraries append to their message.
    let cause = cause.split(" at line ").next().unwrap_or(cause);
    Diagnostic::error(format!("cannot read `{}` as {language}: {cause}", source.path().display()))
        .at(at.map(|(line, column)| Location::at_line(source, line, column)))
}

/// Builds a [`Value`] like its own `Deserialize`, but notices depth and repeated keys.
#[derive(Clone, Copy)]
struct Seed<'a> {
    depth: usize,
    repeats_keys: &'a Cell<bool>,
}

impl Seed<'_> {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(too_deep()));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $scalar:ty),*) => {
        $(fn $visit<E>(self, value: $scalar) -> Result<Value, E> {
            Ok(value.into())
        })*
    };
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let seed = self.deeper()?;
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(seed)? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let seed = self.deeper()?;
        let mut object = Object::new();
        while let Some(key) = entries.next_key_seed(seed)? {
            // YAML reads the keys `200`, `true` and `null` as other things than text.
            let key = match key {
                Value::String(key) => key,
                other => other.to_string(),
            };
            if object.insert(key, entries.next_value_seed(seed)?).is_some() {
                self.repeats_keys.set(true);
            }
        }
        Ok(object.into())
    }
}
