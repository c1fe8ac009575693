//! The type of one schema, without what lies below it: its words, and how it may change.

use serde_json::Value;

use super::{Kind, Side};
use crate::api::{Forms, Keywords, Schema, Shape};

/// The JSON types that a value may have.
pub(super) fn kinds(forms: &Forms) -> Vec<&'static str> {
    let kinds = [
        forms.boolean.as_ref().map(|_| "boolean"),
        forms.number.as_ref().map(|number| if number.integer { "integer" } else { "number" }),
        forms.text.as_ref().map(|_| "string"),
        forms.list.as_ref().map(|_| "array"),
        forms.object.as_ref().map(|_| "object"),
    ];
    kinds.into_iter().flatten().collect()
}

fn keywords<'f>(forms: &'f Forms) -> Option<&'f Keywords> {
    let of_text = forms.text.as_ref().map(|text| &text.keywords);
    of_text.or(forms.number.as_ref().map(|number| &number.keywords))
}

/// The only texts or numbers that are allowed, if that is so.
pub(super) fn choices(forms: &Forms) -> Option<Vec<Value>> {
    match &forms.text {
        Some(text) => text.closed.then(|| text.values.iter().map(|it| Value::from(*it)).collect()),
        None => keywords(forms)?.to_map().get("enum")?.as_array().cloned(),
    }
}

fn is_enum(forms: &Forms) -> bool {
    forms.text.as_ref().map_or_else(|| choices(forms).is_some(), |text| text.closed)
}

fn format<'s>(schema: &'s Schema) -> Option<&'s str> {
    keywords(schema.forms().filter(|forms| forms.count() == 1)?)?.format()
}

/// The type in a word or two.
pub(super) fn label(schema: &Schema) -> String {
    let forms = match &schema.shape {
        Shape::Any => return "anything".into(),
        Shape::Flawed(_) => return "unreadable".into(),
        Shape::Of(forms) if forms.count() == 0 => return "null".into(),
        Shape::Of(forms) => forms,
    };
    let kinds = kinds(forms).join(" or ");
    match format(schema) {
        _ if forms.count() == 1 && is_enum(forms) => format!("{kinds} enum"),
        Some(format) if format != "enum" => format!("{kinds} ({format})"),
        _ => kinds,
    }
}

/// Producers differ in which formats they write, so only two that contradict each other count.
pub(super) fn is_same_type(old: &Schema, new: &Schema) -> bool {
    let formats = format(old).zip(format(new));
    formats.is_none_or(|(old, new)| old.trim_end_matches('s') == new.trim_end_matches('s'))
        && match (&old.shape, &new.shape) {
            (Shape::Of(old), Shape::Of(new)) => kinds(old) == kinds(new),
            (Shape::Any, Shape::Any) | (Shape::Flawed(_), Shape::Flawed(_)) => true,
            _ => false,
        }
}

/// How the type at one position has changed. Two unions are compared form by form instead.
pub(super) fn type_change(side: Side, old: &Schema, new: &Schema) -> Option<Kind> {
    let forms = old.forms().zip(new.forms());
    if side == Side::Request && forms.is_some_and(|(old, new)| !is_enum(old) && is_enum(new)) {
        return Some(Kind::Retyped(label(old), label(new)));
    }
    if is_same_type(old, new) || forms.is_some_and(|(old, new)| old.count() > 1 && new.count() > 1)
    {
        return None;
    }
    // A request may come to take more, and a result to give less.
    let (given, taken) = if side == Side::Request { (old, new) } else { (new, old) };
    let is_taken = match (&given.shape, &taken.shape) {
        (Shape::Flawed(_), _) | (_, Shape::Flawed(_)) => matches!(old.shape, Shape::Flawed(_)),
        (_, Shape::Any) => true,
        (Shape::Any, _) => false,
        (Shape::Of(given), Shape::Of(taken)) => {
            let (given, taken) = (kinds(given), kinds(taken));
            let is_in =
                |kind| taken.contains(kind) || *kind == "integer" && taken.contains(&"number");
            given != taken && given.iter().all(is_in)
        }
    };
    let kind = if is_taken { Kind::Compatible } else { Kind::Retyped };
    Some(kind(label(old), label(new)))
}
