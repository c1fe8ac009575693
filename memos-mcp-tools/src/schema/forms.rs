//! The forms of a union of objects that has been merged into one object.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::excerpt;

const MAX_WORDS_BYTES: usize = 700;
/// A tag with more values than this is shown as a plain field.
const MAX_SHOWN_TAGS: usize = 3;

#[derive(Deserialize)]
pub(crate) struct Forms {
    forms: Vec<Form>,
    /// Whether a value has only one form, as under `oneOf`.
    #[serde(default)]
    exclusive: bool,
    /// Whether the list is incomplete, so that a value which fits none may still be right.
    #[serde(default)]
    partial: bool,
}

/// What sets one branch apart from the others.
#[derive(Deserialize)]
struct Form {
    /// The values that it allows for a field that other branches also have.
    #[serde(default)]
    tags: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    required: Vec<String>,
    /// Its fields that some other branch lacks.
    #[serde(default)]
    own: Vec<String>,
}

impl Forms {
    /// The forms in a sentence for a model.
    pub fn words(&self) -> String {
        let list = |with_optional| {
            let mut forms: Vec<_> = self.forms.iter().map(|it| it.words(with_optional)).collect();
            forms.dedup();
            forms.join(" | ")
        };
        match list(true) {
            whole if whole.len() <= MAX_WORDS_BYTES => {
                format!("Give one form (? is optional): {whole}")
            }
            _ => {
                let required = excerpt(&list(false), MAX_WORDS_BYTES);
                format!("Give one form (only required fields are shown): {required}")
            }
        }
    }

    /// Why these fields fit none of the forms.
    pub fn misfit(&self, fields: &Map<String, Value>) -> Option<String> {
        let is_particular = |name: &&String| self.forms.iter().any(|form| form.own.contains(name));
        let given = fields.iter().filter(|(_, value)| !value.is_null()).map(|(name, _)| name);
        let particular: Vec<&String> = given.filter(is_particular).collect();
        let tagged: Vec<&Form> = self.forms.iter().filter(|it| it.has_tags(fields)).collect();
        let complete = tagged.iter().filter(|form| form.missing(fields).next().is_none());
        let complete: Vec<&&Form> = complete.collect();
        let fits = if self.exclusive {
            complete.iter().any(|form| particular.iter().all(|name| form.own.contains(name)))
        } else {
            let has_form = |name: &&String| complete.iter().any(|form| form.own.contains(name));
            !complete.is_empty() && particular.iter().all(has_form)
        };
        if fits || self.partial {
            return None;
        }
        let faults = |form: &Form| form.missing(fields).count() + form.lacks(&particular).len();
        // Where no tag narrows the forms down, any of them may have been meant.
        let is_narrowed = tagged.len() == 1 || tagged.len() < self.forms.len();
        let nearest = tagged.iter().filter(|_| is_narrowed).min_by_key(|form| faults(form));
        let Some(form) = nearest else {
            return Some(format!("these fields fit no form. {}", self.words()));
        };
        let missing: Vec<_> = form.missing(fields).map(|name| format!("`{name}`")).collect();
        let mut problems = Vec::new();
        for (verb, names) in [("needs", missing), ("has no", form.lacks(&particular))] {
            if !names.is_empty() {
                problems.push(format!("{verb} {}", names.join(", ")));
            }
        }
        Some(format!("the form {} {}.", form.words(true), problems.join(" and ")))
    }
}

impl Form {
    fn has_tags(&self, fields: &Map<String, Value>) -> bool {
        self.tags.iter().all(|(name, values)| match fields.get(name) {
            Some(Value::String(given)) => values.contains(given),
            _ => true,
        })
    }

    fn missing<'a>(&'a self, fields: &'a Map<String, Value>) -> impl Iterator<Item = &'a String> {
        self.required.iter().filter(|name| !fields.contains_key(*name))
    }

    /// Those of the given fields that belong to other forms, each in backticks.
    fn lacks(&self, given: &[&String]) -> Vec<String> {
        let foreign = given.iter().filter(|name| !self.own.contains(name));
        foreign.map(|name| format!("`{name}`")).collect()
    }

    fn words(&self, with_optional: bool) -> String {
        let tags = self.tags.iter().filter(|(_, values)| values.len() <= MAX_SHOWN_TAGS);
        let is_shown = |name: &&String| tags.clone().any(|(tag, _)| tag == *name);
        let required = self.required.iter().filter(|name| !is_shown(name)).cloned();
        let optional =
            self.own.iter().filter(|name| !is_shown(name) && !self.required.contains(name));
        let optional = optional.filter(|_| with_optional).map(|name| format!("{name}?"));
        let tags = tags.clone().map(|(name, values)| format!("{name}={}", values.join("/")));
        format!("{{{}}}", tags.chain(required).chain(optional).collect::<Vec<_>>().join(", "))
    }
}
