//! The rules beyond a value's type: choices, bounds, formats and patterns.

use std::{cmp::Ordering, collections::HashSet, sync::LazyLock};

use serde_json::Value;

use crate::{
    error::{excerpt, suggest},
    schema::{Pattern, Shape},
};

/// Each format that is checked, with its pattern and an example.
static FORMATS: LazyLock<[(&str, Pattern, &str); 3]> = LazyLock::new(|| {
    let date = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])";
    let time = r"([01]\d|2[0-3]):[0-5]\d:[0-6]\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)";
    let uuid = "^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$";
    [
        ("date-time", Pattern::new(&format!("^{date}[Tt]{time}$")), "2026-03-01T09:30:00Z"),
        ("date", Pattern::new(&format!("^{date}$")), "2026-03-01"),
        ("uuid", Pattern::new(uuid), "123e4567-e89b-42d3-a456-426614174000"),
    ]
});

pub(super) fn is_checked_format(format: &str) -> bool {
    FORMATS.iter().any(|(name, ..)| *name == format)
}

pub(super) fn list(choices: &[Value]) -> String {
    let words: Vec<String> = choices.iter().map(Value::to_string).collect();
    excerpt(&words.join(", "), 300)
}

/// The first of a shape's own rules that a value of the right type breaks.
pub(super) fn broken(shape: &Shape, value: &Value) -> Option<String> {
    let got = || excerpt(&value.to_string(), 60);
    let is_value =
        |choice: &Value| choice == value || compare(choice, value) == Some(Ordering::Equal);
    if !shape.choices.is_empty() && !shape.choices.iter().any(is_value) {
        let advice = match value {
            Value::String(text) => suggest(text, shape.choices.iter().filter_map(Value::as_str)),
            _ => format!("Use one of: {}.", list(&shape.choices)),
        };
        return Some(format!("{} is not allowed. {advice}", got()));
    }
    if let Value::String(text) = value {
        let known = |format: &String| FORMATS.iter().find(|(name, ..)| name == format);
        if let Some((name, pattern, example)) = shape.format.as_ref().and_then(known)
            && pattern.refuses(text)
        {
            return Some(format!("expected a {name} such as {example}, got {}.", got()));
        }
        if let Some(pattern) = shape.pattern.as_ref().filter(|pattern| pattern.refuses(text)) {
            return Some(format!("{} does not match {}", got(), excerpt(&pattern.source, 200)));
        }
    }
    if let Some(items) = value.as_array().filter(|_| shape.unique) {
        let mut seen = HashSet::new();
        if let Some(repeated) = items.iter().find(|item| !seen.insert(*item)) {
            return Some(format!("has {} twice.", excerpt(&repeated.to_string(), 60)));
        }
    }
    shape.bounds.iter().find_map(|(keyword, bound)| out_of_bounds(keyword, bound, value))
}

fn out_of_bounds(keyword: &str, bound: &Value, value: &Value) -> Option<String> {
    if keyword == "multipleOf" {
        // Floats have no exact multiples, so those are left to the API.
        let rest = value.as_i64()?.checked_rem(bound.as_i64()?)?;
        return (rest != 0).then(|| format!("expected a multiple of {bound}, got {value}."));
    }
    let (measure, unit) = match value {
        Value::String(text) if keyword.ends_with("Length") => {
            (text.chars().count().into(), " characters")
        }
        Value::Array(items) if keyword.ends_with("Items") => (items.len().into(), " items"),
        Value::Number(_) if keyword.ends_with("imum") => (value.clone(), ""),
        _ => return None,
    };
    let order = compare(&measure, bound)?;
    let (holds, rule) = match keyword {
        "exclusiveMinimum" => (order.is_gt(), "more than"),
        "exclusiveMaximum" => (order.is_lt(), "less than"),
        _ if keyword.starts_with("min") => (order.is_ge(), "at least"),
        _ => (order.is_le(), "at most"),
    };
    (!holds).then(|| format!("expected {rule} {bound}{unit}, got {measure}."))
}

/// Compares numbers, exactly where both are integers.
fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    let (a, b) = (a.as_number()?, b.as_number()?);
    match (a.as_i128(), b.as_i128()) {
        (Some(a), Some(b)) => Some(a.cmp(&b)),
        _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}
