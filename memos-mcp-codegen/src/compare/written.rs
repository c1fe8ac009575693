//! From the API model back to the document: where a part was written.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;

use crate::{
    api::{Api, SchemaId},
    document::{SCHEMAS, child},
};

/// The first of the schema objects that `id` is combined from that `is_wanted`.
pub(super) fn declaring<'d>(
    api: &Api<'d>,
    id: SchemaId,
    is_wanted: impl Fn(&Value) -> bool,
) -> Option<&'d Value> {
    let components = &api.document.root()["components"]["schemas"];
    let mut stack = api.schemas.written(id);
    stack.reverse();
    let mut seen = HashSet::new();
    while let Some(node) = stack.pop() {
        if is_wanted(node) {
            return Some(node);
        }
        if seen.insert(ptr::from_ref(node)) {
            let name = node["$ref"].as_str().and_then(|it| it.strip_prefix(SCHEMAS));
            stack.extend(name.and_then(|name| components.get(name)));
            for key in ["anyOf", "oneOf", "allOf"] {
                stack.extend(node[key].as_array().into_iter().flatten().rev());
            }
        }
    }
    None
}

/// The JSON pointers to some of a document's values.
pub(super) struct Pointers(HashMap<*const Value, String>);

impl Pointers {
    pub fn find<'d>(root: &'d Value, nodes: impl Iterator<Item = &'d Value>) -> Self {
        let mut pointers = Self(nodes.map(|node| (ptr::from_ref(node), String::new())).collect());
        pointers.visit(root, "");
        pointers
    }

    fn visit(&mut self, value: &Value, pointer: &str) {
        if let Some(wanted) = self.0.get_mut(&ptr::from_ref(value)) {
            pointer.clone_into(wanted);
        }
        for (key, inner) in value.as_object().into_iter().flatten() {
            self.visit(inner, &child(pointer, key));
        }
        for (index, inner) in value.as_array().into_iter().flatten().enumerate() {
            self.visit(inner, &format!("{pointer}/{index}"));
        }
    }

    pub fn to(&self, node: Option<&Value>) -> Option<String> {
        self.0.get(&ptr::from_ref(node?)).cloned()
    }
}
