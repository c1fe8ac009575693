//! Paths and their operations, each made complete in itself.

use serde_json::Value;

use super::keywords::{copy_flags, copy_texts, text};
use super::node::Node;
use super::normalise::Normaliser;
use super::service::{security, servers};
use super::{EXCLUSION, Flaw, METHODS, Object, child};

/// An operation as it was written, with what it inherits.
pub(super) struct Operation<'a, 'b> {
    pub node: Node<'a>,
    /// The path item, and what it refers to.
    pub items: &'b [Node<'a>],
    pub path: &'b str,
    /// Where it goes in the normal form.
    pub pointer: String,
}

impl<'a> Normaliser<'a> {
    pub fn paths(&mut self, root: &Node<'a>) -> Result<Object, Flaw> {
        if let Some(paths) = root.get("paths") {
            if !self.files.follow(&paths)?.value.is_object() {
                return Err(paths.flaw("`paths` must be a mapping from paths to operations"));
            }
        } else {
            self.depart(root.flaw("the document has no `paths`, so it has no operations"));
        }
        let mut declared = self.entries(root, "paths");
        declared.extend(self.entries(root, "x-ms-paths"));
        let mut paths = Object::new();
        for (path, node) in declared.into_iter().filter(|(path, _)| !path.starts_with("x-")) {
            let path = if path.starts_with('/') { path.to_owned() } else { format!("/{path}") };
            let operations = self.path_item(&path, node)?;
            if let Value::Object(item) = paths.entry(path).or_insert(Object::new().into()) {
                item.extend(operations);
            }
        }
        Ok(paths)
    }

    fn path_item(&mut self, path: &str, node: Node<'a>) -> Result<Object, Flaw> {
        let pointer = child("/paths", path);
        self.origins.insert(pointer.clone(), node.origin());
        let mut items = vec![node.clone()];
        if node.get("$ref").is_some() {
            match self.files.follow(&node) {
                Ok(target) => items.push(target),
                Err(flaw) => self.depart(Flaw {
                    message: format!("the operations of `{path}` are left out: {}", flaw.message),
                    ..flaw
                }),
            }
        }
        let mut operations = Object::new();
        for (key, node) in items.iter().rev().flat_map(Node::own_entries) {
            let method = key.to_ascii_lowercase();
            if METHODS.contains(&method.as_str()) {
                let pointer = child(&pointer, &method);
                let written = Operation { node: node.clone(), items: &items, path, pointer };
                let operation = self.operation(written);
                self.charge(&operation, &node)?;
                operations.insert(method, operation.into());
            } else if matches!(key, "query" | "additionalOperations") {
                self.depart(node.flaw("a method that OpenAPI 3.1 does not have is left out"));
            }
        }
        Ok(operations)
    }

    fn operation(&mut self, mut written: Operation<'a, '_>) -> Object {
        let mut operation = Object::new();
        let followed = self.files.follow(&written.node).and_then(|node| match node.value {
            Value::Object(_) => Ok(node),
            _ => Err(node.flaw("an operation must be a mapping")),
        });
        match followed {
            Ok(node) => written.node = node,
            Err(flaw) => operation.extend(self.flawed(flaw)),
        }
        let node = &written.node;
        self.origins.insert(written.pointer.clone(), node.origin());
        copy_texts(node, &["operationId", "summary", "description"], &mut operation);
        if !operation.contains_key("summary") && !operation.contains_key("description") {
            for item in written.items.iter().rev() {
                copy_texts(item, &["summary", "description"], &mut operation);
            }
        }
        copy_flags(node, &["deprecated"], &mut operation);
        for (key, excludes) in
            [("x-mcp", false), ("x-speakeasy-ignore", true), ("x-internal", true)]
        {
            if std::iter::once(node).chain(written.items).find_map(|it| it.flag(key))
                == Some(excludes)
            {
                operation.insert(EXCLUSION.into(), format!("{key}: {excludes}").into());
            }
        }
        let tags = node.items("tags").into_iter().filter_map(|tag| text(tag.value));
        operation.insert("tags".into(), tags.collect());
        let servers = std::iter::once(node).chain(written.items).find_map(servers);
        operation.extend(servers.map(|servers| ("servers".into(), servers)));
        operation.extend(security(node).map(|security| ("security".into(), security)));
        match self.request(&written) {
            Ok(request) => operation.extend(request),
            Err(flaw) => operation.extend(self.flawed(flaw)),
        }
        operation.insert("responses".into(), self.responses(&written).into());
        operation
    }
}
