//! An operation's parameters: inherited, matched with its path, and in OpenAPI 3's styles.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::keywords::{copy_example, copy_flags, copy_texts, text};
use super::node::Node;
use super::normalise::Normaliser;
use super::operation::Operation;
use super::{Flaw, Object, placeholders};

/// How documents mark a path parameter whose slashes are sent as they are.
const MULTI_SEGMENT_MARKS: [&str; 2] = ["x-multi-segment", "x-ms-skip-url-encoding"];

/// A parameter, and the reference to it, which may have a description of its own.
pub(super) struct Parameter<'a> {
    pub name: String,
    pub place: String,
    pub node: Node<'a>,
    pub written: Node<'a>,
}

impl Parameter<'_> {
    /// Whether other operations may have it too.
    pub fn is_shared(&self, operation: &Operation) -> bool {
        self.written.get("$ref").is_some() || !self.node.is_inside(&operation.node)
    }
}

impl<'a> Normaliser<'a> {
    /// The `parameters` and `requestBody` of an operation.
    pub fn request(&mut self, operation: &Operation<'a, '_>) -> Result<Object, Flaw> {
        let (in_body, mut declared): (Vec<_>, Vec<_>) = self
            .declared_parameters(operation)?
            .into_iter()
            .partition(|parameter| matches!(parameter.place.as_str(), "body" | "formdata"));
        let mut wanted: Vec<_> = placeholders(operation.path).collect();
        declared.retain(|parameter| {
            let is_stray = parameter.place == "path" && !wanted.contains(&parameter.name.as_str());
            if is_stray {
                self.depart(
                    parameter.node.flaw("a path parameter that its path lacks is left out"),
                );
            }
            !is_stray
        });
        let mut parameters = Vec::new();
        for parameter in &declared {
            let pointer = format!("{}/parameters/{}", operation.pointer, parameters.len());
            self.origins.insert(pointer, parameter.node.origin());
            parameters.push(self.parameter(parameter, operation)?.into());
            wanted.retain(|name| parameter.place != "path" || *name != parameter.name);
        }
        for name in wanted.into_iter().collect::<indexmap::IndexSet<_>>() {
            self.depart(
                operation.node.flaw("a path parameter that is not declared is read as text"),
            );
            let schema = json!({ "type": "string" });
            parameters
                .push(json!({ "name": name, "in": "path", "required": true, "schema": schema }));
        }
        let mut request = Object::from_iter([("parameters".into(), Value::Array(parameters))]);
        request.extend(self.body(operation, &in_body)?.map(|it| ("requestBody".into(), it.into())));
        Ok(request)
    }

    /// The path's parameters, then the operation's, which replace any of the same name and place.
    fn declared_parameters(
        &mut self,
        operation: &Operation<'a, '_>,
    ) -> Result<Vec<Parameter<'a>>, Flaw> {
        let mut declared = IndexMap::new();
        for owner in operation.items.iter().rev().chain([&operation.node]) {
            // The whole list may be a reference.
            let Some(list) = owner.get("parameters") else { continue };
            for written in self.files.follow(&list)?.own_items() {
                let node = self.files.follow(&written)?;
                if node.value.is_null() || node.value.as_object().is_some_and(Object::is_empty) {
                    continue;
                }
                let name = node.raw("name").and_then(text).filter(|name| !name.is_empty());
                let place = node.str("in").map(str::to_ascii_lowercase);
                let name = name.or_else(|| place.clone().filter(|place| place == "body"));
                let (Some(name), Some(place)) = (name, place) else {
                    return Err(node.flaw("a parameter needs both `name` and `in`"));
                };
                let key = if place == "header" { name.to_ascii_lowercase() } else { name.clone() };
                declared.insert((key, place.clone()), Parameter { name, place, node, written });
            }
        }
        Ok(declared.into_values().collect())
    }

    fn parameter(
        &mut self,
        parameter: &Parameter<'a>,
        operation: &Operation,
    ) -> Result<Object, Flaw> {
        let Parameter { name, place, node, written } = parameter;
        if !matches!(place.as_str(), "path" | "query" | "header" | "cookie") {
            return Err(node
                .flaw(format!("a parameter cannot be in `{place}`"))
                .help("use path, query, header or cookie"));
        }
        let mut out = Object::new();
        out.insert("name".into(), name.as_str().into());
        out.insert("in".into(), place.as_str().into());
        copy_texts(node, &["description"], &mut out);
        copy_texts(written, &["description"], &mut out);
        copy_example(node, &mut out);
        copy_flags(node, &["required", "deprecated", "allowReserved"], &mut out);
        if place == "path" {
            out.insert("required".into(), true.into());
            if MULTI_SEGMENT_MARKS.iter().any(|mark| node.flag(mark) == Some(true)) {
                out.insert("allowReserved".into(), true.into());
            }
        }
        out.extend(style(node, place)?);
        let is_shared = parameter.is_shared(operation);
        if let Some(schema) = node.get("schema") {
            out.insert("schema".into(), self.placed_schema(&schema, is_shared));
        } else if node.get("content").is_some() {
            out.insert("content".into(), self.content(node, is_shared)?.into());
        } else {
            out.insert("schema".into(), self.own_schema(node).into());
        }
        Ok(out)
    }

    /// The schema of a parameter that has its type beside its name, as in Swagger 2.0.
    pub fn own_schema(&mut self, parameter: &Node<'a>) -> Object {
        let mut schema = self.schema(parameter);
        schema.retain(|key, _| !matches!(key.as_str(), "description" | "deprecated"));
        if schema.is_empty() {
            schema.insert("type".into(), "string".into());
        }
        schema
    }
}

/// The `style` and `explode` of a parameter or form field, where they are not the defaults.
pub(super) fn style(node: &Node, place: &str) -> Result<Object, Flaw> {
    let is_form = matches!(place, "query" | "cookie");
    let kind = node.value["schema"]["type"].as_str();
    let is_scalar = matches!(kind, Some("string" | "integer" | "number" | "boolean"));
    let is_swagger_list = node.str("type") == Some("array") && node.get("schema").is_none();
    let written = node.str("style").or(node.str("collectionFormat").filter(|_| is_swagger_list));
    let (style, explode) = match (written.or(is_swagger_list.then_some("csv")), place) {
        (None, _) => (None, None),
        (Some("csv" | "simple"), _) if is_form => (Some("form"), Some(false)),
        (Some("multi" | "form" | "cookie"), _) if is_form => (Some("form"), Some(true)),
        (Some("csv" | "simple" | "multi" | "form"), _) => (Some("simple"), Some(false)),
        (Some("ssv" | "spaceDelimited"), "query") => (Some("spaceDelimited"), Some(false)),
        (Some("pipes" | "pipeDelimited"), "query") => (Some("pipeDelimited"), Some(false)),
        (Some("ssv" | "spaceDelimited"), _) => return Ok(swagger_only("spaceDelimited")),
        (Some("pipes" | "pipeDelimited"), _) => return Ok(swagger_only("pipeDelimited")),
        (Some("tsv" | "tabDelimited"), _) => return Ok(swagger_only("tabDelimited")),
        (Some("deepObject"), "query") => (Some("deepObject"), Some(true)),
        (Some(style @ ("label" | "matrix")), "path") => (Some(style), Some(false)),
        // Outside a path, every style writes a single value alike.
        (Some(_), _) if is_scalar && place != "path" => (None, None),
        (Some(other), _) => {
            return Err(node
                .flaw(format!("OpenAPI 3 has no style `{other}` for a {place} parameter"))
                .help("declare it as a string, for the caller to join"));
        }
    };
    let explode = node.flag("explode").or(explode);
    let style = style.map(|style| ("style".to_owned(), style.into()));
    Ok(style.into_iter().chain(explode.map(|it| ("explode".to_owned(), it.into()))).collect())
}

/// A way to join a list that OpenAPI 3 dropped, at least for the parameter's place.
fn swagger_only(style: &str) -> Object {
    Object::from_iter([("x-style".into(), style.into()), ("explode".into(), false.into())])
}
