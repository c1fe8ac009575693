//! One parsed file, and a cursor into it that knows where it is.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::parse::parse;
use super::position::Text;
use super::{Flaw, Origin, ancestors, child, push_key};
use crate::report::{Diagnostic, Source};

pub(super) struct File {
    number: usize,
    text: Arc<Text>,
    value: Value,
    /// What its references name before the `#`.
    pub addresses: Vec<String>,
    /// Pointers to the schemas that name themselves with `$id` or `$anchor`, by their reference.
    pub named: HashMap<String, String>,
}

/// A value in one of the files.
#[derive(Clone)]
pub(super) struct Node<'a> {
    pub file: &'a File,
    pub pointer: String,
    pub value: &'a Value,
}

impl File {
    pub fn read(
        path: &Path,
        number: usize,
        repeated_keys: &mut Vec<Flaw>,
    ) -> Result<Self, Diagnostic> {
        let source = Source::read(path)?;
        let parsed = parse(&source)?;
        let text = Text::new(source, Vec::new());
        if parsed.repeats_keys {
            repeated_keys.extend(text.repeated_keys().map(|(key, at)| {
                Flaw::new(
                    format!("`{key}` is given twice, and only the last one counts"),
                    Origin::Known(at),
                )
            }));
        }
        Ok(Self::new(number, text, parsed.value))
    }

    fn new(number: usize, text: Arc<Text>, value: Value) -> Self {
        let mut scan = Scan::default();
        scan.value(&value, &mut String::new());
        let addresses = scan.addresses.into_iter().filter(|it| !scan.named.contains_key(*it));
        let addresses = addresses.map(str::to_owned).collect();
        let named = scan.named;
        Self { number, text, value, addresses, named }
    }

    /// This file as the overlays change it, first to last.
    #[cfg(feature = "overlay")]
    pub fn overlaid(mut self, overlays: &[File]) -> Result<Self, Flaw> {
        let mut edits = Vec::new();
        for overlay in overlays {
            super::overlay::apply(overlay, &mut self.value, &mut edits)?;
        }
        Ok(Self::new(self.number, Text::new(Arc::clone(&self.text.source), edits), self.value))
    }

    #[cfg(not(feature = "overlay"))]
    pub fn overlaid(self, overlays: &[File]) -> Result<Self, Flaw> {
        let node = overlays.last().unwrap_or(&self).node();
        Err(node
            .flaw("this is an OpenAPI Overlay, and overlays are off")
            .help("turn on the `overlay` feature of memos-mcp-codegen"))
    }

    #[cfg(feature = "overlay")]
    pub fn text(&self) -> &Arc<Text> {
        &self.text
    }

    pub fn bytes(&self) -> u64 {
        self.text.source.text().len() as u64
    }

    pub fn node(&self) -> Node<'_> {
        Node { file: self, pointer: String::new(), value: &self.value }
    }
}

/// One pass over a file for what references need before they can be followed.
#[derive(Default)]
struct Scan<'a> {
    addresses: Vec<&'a str>,
    named: HashMap<String, String>,
}

impl<'a> Scan<'a> {
    fn value(&mut self, value: &'a Value, pointer: &mut String) {
        let length = pointer.len();
        match value {
            Value::Object(object) => {
                for (key, value) in object {
                    if let Value::String(text) = value {
                        self.text(key, text, pointer);
                    } else if value.is_object() || value.is_array() {
                        push_key(pointer, key);
                        self.value(value, pointer);
                        pointer.truncate(length);
                    }
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate().filter(|(_, it)| !it.is_string()) {
                    push_key(pointer, &index.to_string());
                    self.value(item, pointer);
                    pointer.truncate(length);
                }
            }
            _ => {}
        }
    }

    fn text(&mut self, key: &str, text: &'a str, pointer: &str) {
        let is_mapped_file = || pointer.ends_with("/discriminator/mapping") && text.contains('/');
        match key {
            "$id" => drop(self.named.insert(text.trim_end_matches('#').into(), pointer.into())),
            "$anchor" | "$dynamicAnchor" => {
                self.named.entry(format!("#{text}")).or_insert_with(|| pointer.into());
            }
            _ if key == "$ref" || is_mapped_file() => {
                let address = text.trim().split('#').next();
                self.addresses.extend(address.filter(|address| !address.is_empty()));
            }
            _ => {}
        }
    }
}

impl<'a> Node<'a> {
    /// Tells this node from every other.
    pub fn id(&self) -> (usize, String) {
        (self.file.number, self.pointer.clone())
    }

    pub fn path(&self) -> &'a Path {
        self.file.text.source.path()
    }

    pub fn spelling(&self) -> Option<&'a str> {
        self.file.text.spelling(&self.pointer)
    }

    pub fn origin(&self) -> Origin {
        self.origin_below("")
    }

    pub fn origin_below(&self, pointer: &str) -> Origin {
        Origin::Pointer(Arc::clone(&self.file.text), [&self.pointer, pointer].concat())
    }

    pub fn flaw(&self, message: impl Into<String>) -> Flaw {
        Flaw::new(message, self.origin())
    }

    /// The value of `key`, without its place.
    pub fn raw(&self, key: &str) -> Option<&'a Value> {
        let Value::Object(object) = self.value else { return None };
        // Most keywords are absent from most nodes, and a few comparisons cost less than a hash.
        if object.len() > 6 {
            return object.get(key);
        }
        for (name, value) in object {
            if name.len() == key.len() && name == key {
                return Some(value);
            }
        }
        None
    }

    /// The value of `key`. An empty one counts as absent, but for `$ref`, where it is a slip.
    pub fn get(&self, key: &str) -> Option<Self> {
        let value = self.raw(key).filter(|value| !value.is_null() || key == "$ref")?;
        Some(self.child(key, value))
    }

    pub fn str(&self, key: &str) -> Option<&'a str> {
        self.raw(key)?.as_str()
    }

    /// A boolean, also when it was written in quotes or in the manner of YAML 1.1.
    pub fn flag(&self, key: &str) -> Option<bool> {
        super::keywords::boolean(self.raw(key)?)
    }

    /// The entries of the mapping under `key`.
    pub fn entries(&self, key: &str) -> Vec<(&'a str, Self)> {
        self.get(key).map(|map| map.own_entries()).unwrap_or_default()
    }

    pub fn own_entries(&self) -> Vec<(&'a str, Self)> {
        let entries = self.value.as_object().into_iter().flatten();
        entries.map(|(key, value)| (key.as_str(), self.child(key, value))).collect()
    }

    /// What a person would call this node: its last telling key, or else its file.
    pub fn natural_name(&self) -> String {
        let structure = ["", "schema", "content", "items", "allOf", "anyOf", "oneOf", "responses"];
        let is_telling = |key: &&str| {
            !structure.contains(key) && !key.contains("~1") && key.parse::<u32>().is_err()
        };
        match self.pointer.rsplit('/').find(is_telling) {
            Some(key) => key.replace("~0", "~"),
            None => self.path().file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    /// The items of the list under `key`. A lone value counts as a list of one.
    pub fn items(&self, key: &str) -> Vec<Self> {
        self.get(key).map(|list| list.own_items()).unwrap_or_default()
    }

    pub fn own_items(&self) -> Vec<Self> {
        let Some(items) = self.value.as_array() else { return vec![self.clone()] };
        items.iter().enumerate().map(|(index, item)| self.child(&index.to_string(), item)).collect()
    }

    pub fn is_inside(&self, outer: &Node) -> bool {
        self.file.number == outer.file.number
            && ancestors(&self.pointer).any(|it| it == outer.pointer)
    }

    /// This node, then each node around it.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        ancestors(&self.pointer).filter_map(|pointer| self.file.node().at(pointer))
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        Self { file: self.file, pointer: child(&self.pointer, key), value }
    }

    pub fn at(&self, pointer: &str) -> Option<Self> {
        let value = self.value.pointer(pointer)?;
        Some(Self { file: self.file, pointer: [&self.pointer, pointer].concat(), value })
    }
}
