//! A schema with its references followed and its `allOf` parts merged, for comparing.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;

use crate::document::{FLAW, SCHEMAS, child};

/// A value in a document, with its JSON pointer.
#[derive(Clone)]
pub(super) struct Part<'a> {
    pub root: &'a Value,
    pub pointer: String,
    pub value: &'a Value,
}

impl<'a> Part<'a> {
    pub fn whole(root: &'a Value) -> Self {
        Self { root, pointer: String::new(), value: root }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        Some(self.child(key, self.value.get(key)?))
    }

    pub fn str(&self, key: &str) -> &'a str {
        self.value[key].as_str().unwrap_or_default()
    }

    pub fn is(&self, key: &str) -> bool {
        self.value[key] == true
    }

    pub fn entries(&self, key: &str) -> Vec<(&'a str, Self)> {
        let Some(map) = self.get(key) else { return Vec::new() };
        let entries = map.value.as_object().into_iter().flatten();
        entries.map(|(key, value)| (key.as_str(), map.child(key, value))).collect()
    }

    pub fn items(&self, key: &str) -> Vec<Self> {
        let Some(list) = self.get(key) else { return Vec::new() };
        let items = list.value.as_array().into_iter().flatten().enumerate();
        items.map(|(index, value)| list.child(&index.to_string(), value)).collect()
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        Self { root: self.root, pointer: child(&self.pointer, key), value }
    }
}

#[derive(Default)]
pub(super) struct View<'a> {
    /// The first named schema on the way.
    pub name: Option<&'a str>,
    /// The pointer to the part that gives the type.
    pub home: String,
    pub kind: Option<&'a str>,
    pub format: Option<&'a str>,
    pub description: Option<&'a str>,
    /// Whether it has a default, which is sent for a required value that is left out.
    pub has_default: bool,
    pub read_only: bool,
    pub write_only: bool,
    pub properties: IndexMap<&'a str, Part<'a>>,
    pub required: HashSet<&'a str>,
    pub values: Option<&'a Vec<Value>>,
    /// What a list or a map holds.
    pub inner: Option<Part<'a>>,
    pub forms: Vec<Part<'a>>,
}

impl<'a> View<'a> {
    pub fn of(schema: &Part<'a>) -> Self {
        let mut view = Self { home: schema.pointer.clone(), ..Self::default() };
        let mut seen = HashSet::new();
        let mut parts = vec![schema.clone()];
        while let Some(part) = parts.pop() {
            match part.str("$ref").strip_prefix(SCHEMAS) {
                Some(name) if seen.insert(name) => {
                    view.name = view.name.or(Some(name));
                    let schemas = Part::whole(part.root).get("components");
                    parts.extend(schemas.and_then(|it| it.get("schemas")?.get(name)));
                }
                Some(_) => {}
                None => {
                    view.absorb(&part);
                    parts.extend(part.items("allOf").into_iter().rev());
                }
            }
        }
        view
    }

    fn absorb(&mut self, part: &Part<'a>) {
        let forms: Vec<_> = ["oneOf", "anyOf"].iter().flat_map(|key| part.items(key)).collect();
        let kind = (part.value["type"].as_str())
            .or(part.value.get(FLAW).map(|_| "unreadable"))
            .or((!forms.is_empty()).then_some("union"));
        if self.kind.is_none() && kind.is_some() {
            self.kind = kind;
            self.home.clone_from(&part.pointer);
        }
        self.format = self.format.or(part.value["format"].as_str());
        self.description = self.description.or(part.value["description"].as_str());
        self.has_default |= !part.value["default"].is_null();
        self.read_only |= part.is("readOnly");
        self.write_only |= part.is("writeOnly");
        for (name, property) in part.entries("properties") {
            self.properties.entry(name).or_insert(property);
        }
        let required = part.value["required"].as_array().into_iter().flatten();
        self.required.extend(required.filter_map(Value::as_str));
        self.values = self.values.or(part.value["enum"].as_array());
        let map = || part.get("additionalProperties").filter(|it| it.value.is_object());
        self.inner = self.inner.take().or_else(|| part.get("items")).or_else(map);
        self.forms.extend(forms);
    }

    /// The type in a word or two.
    pub fn label(&self) -> String {
        let kind = self.kind.unwrap_or("anything");
        match self.format.filter(|format| *format != "enum") {
            _ if self.values.is_some() => format!("{kind} enum"),
            Some(format) => format!("{kind} ({format})"),
            None => kind.to_owned(),
        }
    }

    /// Whether the two are one type. Producers differ in which formats they write, so only two
    /// formats that contradict each other count.
    pub fn has_type_of(&self, other: &Self) -> bool {
        let same_format = match (self.format, other.format) {
            (Some(one), Some(other)) => one.trim_end_matches('s') == other.trim_end_matches('s'),
            _ => true,
        };
        self.kind == other.kind && same_format
    }
}
