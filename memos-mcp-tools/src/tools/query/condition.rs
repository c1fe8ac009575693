//! One entry of `where`.

use std::cmp::Ordering;

use serde_json::Value;

use super::path::Path;
use crate::{
    Tool,
    error::{excerpt, suggest},
    schema::Kind,
};

const OPERATORS: [&str; 7] = ["eq", "not", "contains", "gt", "gte", "lt", "lte"];
/// Every value is compared with every item.
const MAX_VALUES: usize = 1000;

pub(super) struct Condition<'t> {
    pub path: Path<'t>,
    tests: Vec<Test>,
}

enum Test {
    /// Some value is one of these. Null stands for having no value.
    AnyOf(Vec<Value>),
    NoneOf(Vec<Value>),
    /// Some value has this text, which is in lower case.
    Contains(String),
    Ordered(fn(Ordering) -> bool, Value),
}

impl<'t> Condition<'t> {
    pub fn new(tool: &'t Tool, text: &str, given: &Value) -> Result<Self, String> {
        let mut path = Path::new(tool, text)?;
        let operands: Vec<_> = match given {
            Value::Object(tests) => {
                tests.iter().map(|(name, value)| (name.as_str(), value)).collect()
            }
            value => vec![("eq", value)],
        };
        if operands.iter().any(|(_, value)| !value.is_null()) {
            path = path.into_plain_values()?;
        }
        let tests = operands.into_iter().map(|(name, value)| Test::new(name, value, path.kind()));
        let tests: Vec<_> = tests
            .collect::<Result<_, _>>()
            .map_err(|why| format!("`{}`: {why}", excerpt(text, 80)))?;
        if tests.is_empty() {
            return Err(format!("`{}` needs a value.", excerpt(text, 80)));
        }
        Ok(Self { path, tests })
    }

    pub fn holds(&self, item: &Value) -> bool {
        let values = self.path.values(item);
        let has = |wanted: &Value| match wanted {
            Value::Null => values.is_empty(),
            _ => values.iter().any(|value| compare(value, wanted) == Some(Ordering::Equal)),
        };
        self.tests.iter().all(|test| match test {
            Test::AnyOf(wanted) => wanted.iter().any(has),
            Test::NoneOf(unwanted) => !unwanted.iter().any(has),
            Test::Contains(part) => values.iter().any(|it| text(it).to_lowercase().contains(part)),
            Test::Ordered(accepts, bound) => {
                values.iter().any(|value| compare(value, bound).is_some_and(accepts))
            }
        })
    }
}

impl Test {
    fn new(operator: &str, operand: &Value, kind: Option<&Kind>) -> Result<Self, String> {
        let one = || match operand {
            Value::Null => Err(format!("`{operator}` needs a value.")),
            value => checked(value, kind),
        };
        let list = || match operand {
            Value::Array(values) if values.len() > MAX_VALUES => {
                Err(format!("give at most {MAX_VALUES} values."))
            }
            Value::Array(values) => values.iter().map(|value| checked(value, kind)).collect(),
            value => Ok(vec![checked(value, kind)?]),
        };
        Ok(match operator {
            "eq" => Self::AnyOf(list()?),
            "not" => Self::NoneOf(list()?),
            "contains" => Self::Contains(text(&one()?).to_lowercase()),
            "gt" => Self::Ordered(Ordering::is_gt, one()?),
            "gte" => Self::Ordered(Ordering::is_ge, one()?),
            "lt" => Self::Ordered(Ordering::is_lt, one()?),
            "lte" => Self::Ordered(Ordering::is_le, one()?),
            _ => {
                let advice = suggest(operator, OPERATORS.into_iter());
                return Err(format!("there is no test `{}`. {advice}", excerpt(operator, 80)));
            }
        })
    }
}

/// A value that the field could have. One that it could not would match nothing, in silence.
fn checked(value: &Value, kind: Option<&Kind>) -> Result<Value, String> {
    let expected = match (value, kind) {
        (Value::Null, _) => None,
        (Value::Array(_) | Value::Object(_), _) => Some("a text, a number or a boolean"),
        (_, Some(Kind::Integer | Kind::Number)) if text(value).parse::<f64>().is_err() => {
            Some("a number")
        }
        (_, Some(Kind::Boolean)) if text(value).parse::<bool>().is_err() => Some("true or false"),
        _ => None,
    };
    if let Some(expected) = expected {
        return Err(format!("expected {expected}, got {}.", excerpt(&value.to_string(), 60)));
    }
    let is_number = matches!(kind, Some(Kind::Integer | Kind::Number));
    let parsed = value.as_str().filter(|_| is_number).and_then(|it| serde_json::from_str(it).ok());
    Ok(parsed.unwrap_or_else(|| value.clone()))
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Numbers compare as numbers, also where one is written as text, and times as instants.
fn compare(value: &Value, wanted: &Value) -> Option<Ordering> {
    let (one, other) = (text(value), text(wanted));
    if value.is_number() || wanted.is_number() {
        return match (one.parse::<i128>(), other.parse::<i128>()) {
            (Ok(one), Ok(other)) => Some(one.cmp(&other)),
            _ => one.parse::<f64>().ok()?.partial_cmp(&other.parse().ok()?),
        };
    }
    match (one.parse::<jiff::Timestamp>(), other.parse::<jiff::Timestamp>()) {
        (Ok(one), Ok(other)) => Some(one.cmp(&other)),
        _ => Some(one.cmp(&other)),
    }
}
