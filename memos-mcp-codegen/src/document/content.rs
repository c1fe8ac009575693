//! Request bodies and responses, by media type.

use serde_json::{Value, json};

use super::keywords::{copy_example, copy_flags, copy_texts};
use super::node::Node;
use super::normalise::Normaliser;
use super::operation::Operation;
use super::parameter::{Parameter, style};
use super::{Flaw, Object, child};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

impl<'a> Normaliser<'a> {
    /// The request body, from `requestBody` or from Swagger's `body` and `formData` parameters.
    pub fn body(
        &mut self,
        operation: &Operation<'a, '_>,
        parameters: &[Parameter<'a>],
    ) -> Result<Option<Object>, Flaw> {
        let mut body = Object::new();
        let whole = parameters.iter().rfind(|parameter| parameter.place == "body");
        let (node, content) = if let Some(written) = operation.node.get("requestBody") {
            let node = self.files.follow(&written)?;
            let content = self.content(&node, written.get("$ref").is_some())?;
            (node, content)
        } else if let Some(whole) = whole {
            if parameters.iter().any(|parameter| parameter.place != "body") {
                return Err(whole
                    .node
                    .flaw("an operation cannot have both a body and form fields"));
            }
            let schema = match whole.node.get("schema") {
                Some(schema) => self.placed_schema(&schema, whole.is_shared(operation)),
                None => self.schema(&whole.node).into(),
            };
            (whole.node.clone(), each_with(&self.media_types(operation, "consumes"), &schema))
        } else if let Some(first) = parameters.first() {
            let is_required = parameters.iter().any(|it| it.node.flag("required") == Some(true));
            body.insert("required".into(), is_required.into());
            (first.node.clone(), self.form(operation, parameters)?)
        } else {
            return Ok(None);
        };
        if body.is_empty() {
            copy_texts(&node, &["description"], &mut body);
            copy_flags(&node, &["required"], &mut body);
        }
        self.origins.insert(child(&operation.pointer, "requestBody"), node.origin());
        Ok((!content.is_empty()).then(|| {
            body.insert("content".into(), content.into());
            body
        }))
    }

    fn form(&mut self, operation: &Operation, fields: &[Parameter<'a>]) -> Result<Object, Flaw> {
        let (mut properties, mut encoding) = (Object::new(), Object::new());
        let mut required = Vec::new();
        let mut has_file = false;
        for Parameter { name, node, .. } in fields {
            let mut schema = match node.get("schema") {
                Some(schema) => self.schema(&schema),
                None => self.own_schema(node),
            };
            if !schema.contains_key("$ref") {
                copy_texts(node, &["description"], &mut schema);
            }
            let schema = Value::from(schema);
            let is_file = schema["format"] == "binary" || schema["items"]["format"] == "binary";
            has_file |= is_file;
            let style = style(node, "query")?;
            if !style.is_empty() && !is_file {
                encoding.insert(name.clone(), style.into());
            }
            required.extend((node.flag("required") == Some(true)).then_some(name));
            properties.insert(name.clone(), schema);
        }
        let offered = self.media_types(operation, "consumes");
        let offers = |wanted| offered.iter().any(|offer| offer.starts_with(wanted));
        let media = if has_file || offers(MULTIPART) && !offers(FORM) { MULTIPART } else { FORM };
        let schema = json!({ "type": "object", "properties": properties, "required": required });
        Ok(Object::from_iter([(media.into(), json!({ "schema": schema, "encoding": encoding }))]))
    }

    pub fn responses(&mut self, operation: &Operation<'a, '_>) -> Object {
        let mut responses = Object::new();
        for (key, written) in self.entries(&operation.node, "responses") {
            let Some(status) = status(key) else {
                if !key.starts_with("x-") {
                    self.depart(written.flaw("a response that has no HTTP status is left out"));
                }
                continue;
            };
            let pointer = format!("{}/responses/{status}", operation.pointer);
            let response = self.response(operation, &written, pointer);
            let mut response = response.unwrap_or_else(|flaw| self.flawed(flaw));
            response.entry("description").or_insert("".into());
            responses.insert(status, response.into());
        }
        responses
    }

    fn response(
        &mut self,
        operation: &Operation,
        written: &Node<'a>,
        pointer: String,
    ) -> Result<Object, Flaw> {
        let node = self.files.follow(written)?;
        self.origins.insert(pointer, node.origin());
        let is_shared = written.get("$ref").is_some();
        let content = match node.get("schema") {
            Some(schema) => {
                let is_file = schema.str("type") == Some("file");
                let schema = self.placed_schema(&schema, is_shared);
                let mut offered = self.media_types(operation, "produces");
                if is_file && offered == [JSON] {
                    offered = vec!["application/octet-stream".into()];
                }
                each_with(&offered, &schema)
            }
            None => self.content(&node, is_shared)?,
        };
        let mut response = Object::from_iter([("content".into(), content.into())]);
        copy_texts(&node, &["description"], &mut response);
        // A header reaches a result as text, so its own schema is not read.
        let as_text =
            |(name, _): (&str, _)| (name.to_owned(), json!({"schema": {"type": "string"}}));
        let headers: Object = node.entries("headers").into_iter().map(as_text).collect();
        if !headers.is_empty() {
            response.insert("headers".into(), headers.into());
        }
        Ok(response)
    }

    /// The `content` of a parameter, body or response.
    pub fn content(&mut self, owner: &Node<'a>, is_shared: bool) -> Result<Object, Flaw> {
        let mut content = Object::new();
        let Some(map) = owner.get("content") else { return Ok(content) };
        let map = self.files.follow(&map)?;
        if !map.value.is_object() {
            return Err(map.flaw("`content` must be a mapping from media types to schemas"));
        }
        for (media_type, written) in map.own_entries() {
            let node = self.files.follow(&written)?;
            let mut media = Object::new();
            // A schema is often put where its `schema` key should be.
            let is_schema = node.get("type").is_some() || node.get("properties").is_some();
            if let Some(schema) = node.get("schema").or(is_schema.then(|| node.clone())) {
                let is_shared = is_shared || written.get("$ref").is_some();
                media.insert("schema".into(), self.placed_schema(&schema, is_shared));
            }
            copy_example(&node, &mut media);
            let mut encodings = Object::new();
            for (field, node) in node.entries("encoding") {
                let mut encoding = style(&node, "query")?;
                copy_texts(&node, &["contentType"], &mut encoding);
                encodings.insert(field.into(), encoding.into());
            }
            if !encodings.is_empty() {
                media.insert("encoding".into(), encodings.into());
            }
            content.insert(media_type.trim().into(), media.into());
        }
        Ok(content)
    }

    /// The schema of a parameter, body or response. One that many operations share is given a
    /// name, so that it stays one type.
    pub fn placed_schema(&mut self, node: &Node<'a>, is_shared: bool) -> Value {
        let makes_a_type = |node: &Node| {
            let keys = ["properties", "enum", "allOf", "anyOf", "oneOf"];
            keys.iter().any(|key| node.raw(key).is_some())
        };
        if is_shared && makes_a_type(node) && node.get("default").is_none() {
            return self.reference(node);
        }
        self.schema(node).into()
    }

    /// Swagger's `consumes` or `produces` for an operation.
    fn media_types(&self, operation: &Operation, key: &str) -> Vec<String> {
        let listed = |node: &Node| {
            let items = node.items(key).into_iter();
            let types: Vec<_> =
                items.filter_map(|it| Some(it.value.as_str()?.to_owned())).collect();
            (!types.is_empty()).then_some(types)
        };
        listed(&operation.node).or_else(|| listed(&self.files.root())).unwrap_or(vec![JSON.into()])
    }
}

fn each_with(media_types: &[String], schema: &Value) -> Object {
    media_types.iter().map(|media| (media.clone(), json!({ "schema": schema }))).collect()
}

/// `default`, a status such as `200` or a range such as `2XX`, as OpenAPI spells it.
fn status(key: &str) -> Option<String> {
    let status = key.trim().to_ascii_uppercase();
    match status.as_bytes() {
        b"DEFAULT" => Some("default".into()),
        [b'1'..=b'5', b'X', b'X'] | [b'1'..=b'9', b'0'..=b'9', b'0'..=b'9'] => Some(status),
        _ => None,
    }
}
