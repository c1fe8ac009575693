//! What an object or a list holds.

use serde_json::{Value, json};

use super::Object;
use super::keywords::text;
use super::node::Node;
use super::normalise::Normaliser;
use super::schema::distinct;

impl<'a> Normaliser<'a> {
    pub fn object(&mut self, node: &Node<'a>, out: &mut Object) {
        let mut properties = Object::new();
        // The whole mapping may be a reference, even to one that holds this schema.
        let is_borrowed = node.raw("properties").is_some_and(|it| it["$ref"].is_string());
        for (name, property) in self.entries(node, "properties") {
            if is_borrowed {
                properties.insert(name.into(), self.reference(&property));
            } else if property.value != false {
                properties.insert(name.into(), self.schema(&property).into());
            }
        }
        self.conditional_properties(node, &mut properties);
        if !properties.is_empty() {
            out.insert("properties".into(), properties.into());
        }
        self.required(node, out);

        let patterns = node.entries("patternProperties").into_iter().map(|(_, schema)| schema);
        let mut others: Vec<_> = patterns.collect();
        let additional = node.get("additionalProperties");
        let flag = |schema: &Node| super::keywords::boolean(schema.value);
        let is_closed = additional.as_ref().and_then(flag) == Some(false);
        others.extend(additional.or_else(|| node.get("unevaluatedProperties")));
        others.retain(|schema| flag(schema) != Some(false));
        if others.iter().any(|schema| flag(schema) == Some(true)) {
            out.insert("additionalProperties".into(), true.into());
        } else if !others.is_empty() {
            out.insert("additionalProperties".into(), self.any_of(&others));
        } else if is_closed {
            out.insert("additionalProperties".into(), false.into());
        }
    }

    /// Adds the properties that only a condition declares, or a closed input would refuse them.
    fn conditional_properties(&mut self, node: &Node<'a>, properties: &mut Object) {
        let mut branches = conditional_branches(node);
        branches.extend(node.items("allOf").iter().flat_map(conditional_branches));
        let mut found = indexmap::IndexMap::<_, Vec<_>>::new();
        for branch in branches {
            let branch = self.files.follow(&branch).unwrap_or(branch);
            for (name, property) in branch.entries("properties") {
                if !properties.contains_key(name) && property.value != false {
                    found.entry(name).or_default().push(property);
                }
            }
        }
        for (name, schemas) in found {
            // By reference, since a branch may lead back to the schema that has it.
            let schemas = distinct(schemas.iter().map(|schema| self.reference(schema)));
            properties.insert(name.into(), union(schemas));
        }
    }

    pub fn required(&mut self, node: &Node<'a>, out: &mut Object) {
        let listed = node.raw("required").and_then(Value::as_array).into_iter().flatten();
        // JSON Schema's third draft had `required: true` on the property.
        let properties = node.raw("properties").and_then(Value::as_object);
        let marked = properties.into_iter().flatten().filter(|(_, it)| it["required"] == true);
        let names = listed.filter_map(text).chain(marked.map(|(name, _)| name.clone()));
        let names = distinct(names.map(Value::from));
        if !names.is_empty() {
            out.insert("required".into(), names.into());
        }
    }

    /// A tuple becomes a list whose items may be any of its members.
    pub fn array(&mut self, node: &Node<'a>, out: &mut Object) {
        let is_old_tuple = node.value["items"].is_array();
        let (members, rest) = match is_old_tuple {
            true => (node.items("items"), node.get("additionalItems")),
            false => (node.items("prefixItems"), node.get("items")),
        };
        let is_closed = rest.as_ref().is_some_and(|rest| rest.value == false);
        if is_closed {
            out.entry("maxItems").or_insert(members.len().into());
        }
        let is_tuple = !members.is_empty();
        let schemas: Vec<_> = members.into_iter().chain(rest.filter(|_| !is_closed)).collect();
        let items = self.any_of(&schemas);
        if is_tuple && schemas.len() > 1 && items.get("anyOf").is_some() {
            self.depart(node.flaw("the order of a tuple's members is left for the API to check"));
        }
        out.insert("items".into(), items);
    }

    fn any_of(&mut self, schemas: &[Node<'a>]) -> Value {
        match schemas {
            [only] => self.schema(only).into(),
            _ => union(distinct(schemas.iter().map(|schema| self.schema(schema).into()))),
        }
    }
}

fn union(mut schemas: Vec<Value>) -> Value {
    match schemas.len() {
        0 => json!({}),
        1 => schemas.remove(0),
        _ => json!({ "anyOf": schemas }),
    }
}

fn conditional_branches<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    let dependent =
        ["dependentSchemas", "dependencies"].into_iter().flat_map(|it| node.entries(it));
    let direct = ["then", "else"].into_iter().filter_map(|key| node.get(key));
    direct.chain(dependent.map(|(_, schema)| schema)).collect()
}
