//! The keywords that narrow a value without changing its type, spelled as in JSON Schema.

use openapiv3::AnySchema;
use serde_json::{Map, Value};

use super::pattern;

/// Bounds this far out say only how wide the integer is, and JavaScript would round them.
const EXACT_RANGE: f64 = 9_007_199_254_740_991.0;

/// Bounds, lengths, a pattern, a format, or a choice of numbers.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Keywords(Map<String, Value>);

impl Keywords {
    pub(super) fn of_boolean(schema: &AnySchema) -> Self {
        Self::default().with("enum", choices(schema, Value::is_boolean))
    }

    pub(super) fn of_number(schema: &AnySchema) -> Self {
        let exclusive = |flag: Option<bool>| flag == Some(true);
        let lower =
            if exclusive(schema.exclusive_minimum) { "exclusiveMinimum" } else { "minimum" };
        let upper =
            if exclusive(schema.exclusive_maximum) { "exclusiveMaximum" } else { "maximum" };
        let unsigned = schema.minimum.is_some_and(|minimum| minimum >= 0.0)
            && schema.maximum.is_some_and(|maximum| maximum > 1e19);
        Self::default()
            .with("format", if unsigned { Some("uint64") } else { schema.format.as_deref() })
            .with(lower, schema.minimum.and_then(number))
            .with(upper, schema.maximum.and_then(number))
            .with("multipleOf", schema.multiple_of.filter(|step| *step > 0.0).and_then(number))
            .with("enum", choices(schema, Value::is_number))
    }

    pub(super) fn of_text(schema: &AnySchema) -> Self {
        Self::default()
            .with("format", schema.format.as_deref())
            .with("pattern", schema.pattern.as_deref().map(pattern::bare))
            .with("minLength", schema.min_length.filter(|length| *length > 0))
            .with("maxLength", schema.max_length)
    }

    pub(super) fn of_list(schema: &AnySchema) -> Self {
        Self::default()
            .with("minItems", schema.min_items.filter(|count| *count > 0))
            .with("maxItems", schema.max_items)
            .with("uniqueItems", schema.unique_items.filter(|unique| *unique))
    }

    fn with(mut self, key: &str, value: Option<impl Into<Value>>) -> Self {
        self.0.extend(value.map(|value| (key.to_owned(), value.into())));
        self
    }

    pub fn format(&self) -> Option<&str> {
        self.0.get("format")?.as_str()
    }

    pub fn expects_slash(&self) -> bool {
        self.0.get("pattern").and_then(Value::as_str).is_some_and(pattern::expects_slash)
    }

    pub fn to_map(&self) -> Map<String, Value> {
        self.0.clone()
    }

    /// The keywords of a value that must satisfy both sets.
    pub(super) fn and(&self, other: &Self) -> Self {
        let mut both = self.0.clone();
        for (key, theirs) in &other.0 {
            let value = match (self.0.get(key), theirs) {
                (Some(Value::Array(ours)), Value::Array(theirs)) => {
                    ours.iter().filter(|value| theirs.contains(value)).cloned().collect()
                }
                (Some(ours), _) if is_tighter(key, theirs, ours) != Some(true) => continue,
                _ => theirs.clone(),
            };
            both.insert(key.clone(), value);
        }
        Self(both)
    }

    /// The keywords of a value that must satisfy either set.
    pub(super) fn or(&self, other: &Self) -> Self {
        let looser = |key: &str, ours: &Value| match (ours, other.0.get(key)?) {
            (Value::Array(ours), Value::Array(theirs)) => {
                let added = theirs.iter().filter(|value| !ours.contains(value));
                Some(ours.iter().chain(added).cloned().collect())
            }
            (_, theirs) if ours == theirs => Some(ours.clone()),
            (_, theirs) => Some(if is_tighter(key, ours, theirs)? { theirs } else { ours }.clone()),
        };
        let kept = self.0.iter().filter_map(|(key, ours)| Some((key.clone(), looser(key, ours)?)));
        // A file can carry any text, so it stands for both.
        let binary = [self, other].iter().any(|side| side.format() == Some("binary"));
        Self(kept.collect()).with("format", binary.then_some("binary"))
    }
}

/// Whether bound `a` admits less than bound `b`. `None` for a keyword that is no bound.
fn is_tighter(key: &str, a: &Value, b: &Value) -> Option<bool> {
    let (a, b) = (a.as_f64()?, b.as_f64()?);
    match key {
        "minimum" | "exclusiveMinimum" | "minLength" | "minItems" => Some(a > b),
        "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems" => Some(a < b),
        _ => None,
    }
}

fn number(value: f64) -> Option<Value> {
    let whole = value.fract() == 0.0;
    (value.abs() < EXACT_RANGE).then(|| if whole { (value as i64).into() } else { value.into() })
}

fn choices(schema: &AnySchema, is_of_kind: fn(&Value) -> bool) -> Option<Vec<Value>> {
    let values: Vec<_> = schema.enumeration.iter().filter(|v| is_of_kind(v)).cloned().collect();
    (!values.is_empty()).then_some(values)
}
