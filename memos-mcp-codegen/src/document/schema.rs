//! Schemas of any dialect as OpenAPI 3.0 schemas: references, types, null and unions.

use serde_json::{Value, json};

use super::implied::implied_types;
use super::keywords::{
    as_written, coerce, copy_example, copy_flags, copy_limits, copy_texts, json_type, type_of,
};
use super::node::Node;
use super::normalise::Normaliser;
use super::{FLAW, Flaw, MEANINGS, Object, SCHEMAS};

/// Keywords that only narrow what is valid, and that 3.0 cannot say.
const UNCHECKED: [&str; 8] = [
    "if",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "propertyNames",
    "contains",
    "unevaluatedItems",
    "patternProperties",
];

/// Keywords that say something of a value without limiting it.
const ANNOTATIONS: [&str; 8] = [
    "title",
    "description",
    "default",
    "example",
    "nullable",
    "readOnly",
    "writeOnly",
    "deprecated",
];

impl<'a> Normaliser<'a> {
    pub fn schema(&mut self, node: &Node<'a>) -> Object {
        let flag = super::keywords::boolean(node.value);
        match node.value {
            Value::Object(_) => self.keywords(node).unwrap_or_else(|flaw| self.flawed(flaw)),
            _ if flag == Some(false) => Object::from_iter([("not".into(), json!({}))]),
            other if flag == Some(true) || other.is_null() => Object::new(),
            // `name: string` is a common slip for `name: {type: string}`.
            other => match other.as_str().and_then(json_type) {
                Some(("array", _)) => Object::from_iter([
                    ("type".into(), "array".into()),
                    ("items".into(), json!({})),
                ]),
                Some((kind, _)) if kind != "null" => {
                    Object::from_iter([("type".into(), kind.into())])
                }
                _ => self.flawed(node.flaw("a schema must be a mapping")),
            },
        }
    }

    fn keywords(&mut self, node: &Node<'a>) -> Result<Object, Flaw> {
        let target = self.target(node)?.map(|target| self.reference(&target));
        let mut out = Object::new();
        self.types(node, &mut out);
        let mut parts: Vec<_> = target.into_iter().collect();
        parts.extend(node.items("allOf").iter().map(|part| Value::from(self.schema(part))));
        for key in ["oneOf", "anyOf"] {
            self.union(node, key, &mut parts, &mut out);
        }
        if let Some(not) = node.get("not") {
            out.insert("not".into(), self.schema(&not).into());
        }
        self.discriminator(node, &mut out);
        annotate(node, &mut out);
        for key in UNCHECKED {
            if let Some(keyword) = node.get(key) {
                self.depart(keyword.flaw(format!("`{key}` is left for the API to check")));
            }
        }
        Ok(join(parts, out))
    }

    /// The schema that `node` refers to.
    fn target(&self, node: &Node<'a>) -> Result<Option<Node<'a>>, Flaw> {
        if node.get("$recursiveRef").is_some() {
            let is_anchor = |outer: &Node| outer.flag("$recursiveAnchor") == Some(true);
            let is_declared = |outer: &Node| {
                let parent = outer.pointer.rsplit_once('/').map_or("", |(parent, _)| parent);
                matches!(parent, "/components/schemas" | "/definitions") || outer.pointer.is_empty()
            };
            return Ok(node.ancestors().skip(1).find(|it| is_anchor(it) || is_declared(it)));
        }
        let Some(reference) = node.get("$ref").or_else(|| node.get("$dynamicRef")) else {
            return Ok(None);
        };
        let target = self.files.resolve(&reference)?;
        if target.raw("$ref").is_some() {
            self.files.follow(&target)?;
        }
        Ok(Some(target))
    }

    /// Writes the type and what belongs to it. Several types become a union.
    fn types(&mut self, node: &Node<'a>, out: &mut Object) {
        let mut kinds = self.declared_types(node);
        let is_text = !kinds.is_empty() && kinds.iter().all(|it| matches!(it.0, "string" | "null"));
        let read = |it: &Node| if is_text { as_written(it) } else { it.value.clone() };
        let listed: Vec<_> = match node.raw("const") {
            Some(_) => vec![node.get("const").as_ref().map(read).unwrap_or_default()],
            None if node.raw("enum").is_some_and(Value::is_array) => {
                node.items("enum").iter().map(read).collect()
            }
            None => Vec::new(),
        };
        let values: Option<Vec<_>> = (!listed.is_empty()).then(|| listed.iter().collect());
        if kinds.is_empty() {
            kinds =
                implied_types(node, values.as_deref()).into_iter().map(|it| (it, None)).collect();
        }
        let lists_null = values.iter().flatten().any(|value| value.is_null());
        let is_nullable = lists_null
            || kinds.iter().any(|(kind, _)| *kind == "null")
            || ["nullable", "x-nullable"].iter().any(|key| node.flag(key) == Some(true));
        let is_only_null = values.as_ref().map_or(matches!(kinds[..], [("null", _)]), |values| {
            values.iter().all(|value| value.is_null())
        });
        if is_only_null {
            out.insert("enum".into(), json!([null]));
            kinds.clear();
        }
        let has_number = kinds.iter().any(|(kind, _)| *kind == "number");
        kinds.retain(|(kind, _)| *kind != "null" && !(has_number && *kind == "integer"));
        let is_union = kinds.len() > 1;
        let mut branches = Vec::new();
        for (kind, format) in kinds {
            let own = values.as_ref().map(|values| {
                let fits = |value: &&&Value| {
                    !is_union || type_of(value) == kind || kind == "number" && value.is_number()
                };
                distinct(values.iter().filter(fits).filter_map(|value| coerce(value, kind)))
            });
            if is_union && own.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            let mut branch = Object::from_iter([("type".into(), kind.into())]);
            branch.extend(format.map(|format| ("format".into(), format.into())));
            copy_limits(node, kind, &mut branch);
            match kind {
                "object" => self.object(node, &mut branch),
                "array" => self.array(node, &mut branch),
                _ => {}
            }
            match own {
                Some(own) if own.is_empty() => self.misplaced_enum(node, &mut branch),
                Some(own) => drop(branch.insert("enum".into(), own.into())),
                None => {}
            }
            branches.push(branch);
        }
        match branches.len() {
            0 => {}
            1 => out.extend(branches.remove(0)),
            _ => drop(out.insert("anyOf".into(), branches.into())),
        }
        if is_nullable {
            out.insert("nullable".into(), true.into());
        }
    }

    fn declared_types(&mut self, node: &Node<'a>) -> Vec<(&'static str, Option<&'static str>)> {
        let mut kinds = Vec::new();
        for written in node.items("type") {
            // In YAML, an unquoted `null` in a list of types is the value.
            let name = if written.value.is_null() { Some("null") } else { written.value.as_str() };
            match name.and_then(json_type) {
                Some(kind) if kinds.iter().any(|(known, _)| *known == kind.0) => {}
                Some(kind) => kinds.push(kind),
                None if matches!(name, Some("any" | "")) => return Vec::new(),
                None => {
                    let name =
                        name.map_or_else(|| type_of(written.value).to_owned(), str::to_owned);
                    self.depart(written.flaw(format!("the unknown type `{name}` is left out")));
                    return Vec::new();
                }
            }
        }
        kinds
    }

    /// An enum with no value of its type. On a list, the author meant it for the items.
    fn misplaced_enum(&mut self, node: &Node<'a>, out: &mut Object) {
        let items = out.get_mut("items").and_then(Value::as_object_mut);
        match items.filter(|items| items.get("type").is_some_and(|kind| kind == "string")) {
            Some(items) => {
                let values = node.items("enum");
                let values = values.iter().filter_map(|it| coerce(&as_written(it), "string"));
                items.entry("enum").or_insert(distinct(values).into());
            }
            None => self.depart(node.flaw("an `enum` with no value of its type is left out")),
        }
    }

    /// Writes `oneOf` or `anyOf`. Null becomes `nullable`, and a lone branch one more part.
    fn union(&mut self, node: &Node<'a>, key: &str, parts: &mut Vec<Value>, out: &mut Object) {
        let written = node.items(key);
        let mut branches = Vec::new();
        let mut has_null = false;
        for branch in &written {
            let is_null = self.files.follow(branch).is_ok_and(|it| it.str("type") == Some("null"));
            let branch = Value::from(self.schema(branch));
            if is_null || branch["enum"] == json!([null]) {
                has_null = true;
            } else {
                branches.push(branch);
            }
        }
        if has_null {
            out.insert("nullable".into(), true.into());
        }
        if branches.len() > 1 {
            let meanings: Vec<_> = branches.iter_mut().filter_map(take_meaning).collect();
            out.extend(
                (!meanings.is_empty()).then(|| (MEANINGS.into(), meanings.join("; ").into())),
            );
        }
        match branches.len() {
            0 if has_null => drop(out.insert("enum".into(), json!([null]))),
            0 => {}
            1 if node.get("discriminator").is_none() => parts.extend(branches),
            // Several types and a union of their own must both hold.
            _ if out.contains_key(key) => parts.push(json!({ key: branches })),
            _ => drop(out.insert(key.into(), branches.into())),
        }
    }

    fn discriminator(&mut self, node: &Node<'a>, out: &mut Object) {
        let Some(written) = node.get("discriminator") else { return };
        let Some(property) = written.str("propertyName").or(written.value.as_str()) else { return };
        let mut mapping = Object::new();
        for (tag, target) in written.entries("mapping") {
            let declared =
                |name: &str| self.files.root().get("components")?.get("schemas")?.get(name);
            let named = target.value.as_str().and_then(declared);
            match named.map_or_else(|| self.files.resolve(&target), Ok) {
                Ok(target) => {
                    drop(mapping.insert(tag.into(), self.reference(&target)["$ref"].take()))
                }
                Err(flaw) => self.depart(flaw),
            }
        }
        // Without a mapping the tag is the schema's name, which must outlive any renaming.
        for branch in node.items("oneOf").iter().chain(&node.items("anyOf")) {
            let Ok(Some(target)) = self.target(branch) else { continue };
            let (tag, reference) = (target.natural_name(), self.reference(&target)["$ref"].take());
            if reference != format!("{SCHEMAS}{tag}")
                && !mapping.values().any(|it| *it == reference)
            {
                mapping.entry(tag).or_insert(reference);
            }
        }
        out.insert("discriminator".into(), json!({ "propertyName": property, "mapping": mapping }));
    }
}

/// What a constant stands for, such as `1: Low`. Left on it, its words would describe the union.
fn take_meaning(branch: &mut Value) -> Option<String> {
    let [value] = &branch.get("enum")?.as_array()?[..] else { return None };
    let (value, branch) = (value.to_string(), branch.as_object_mut()?);
    let words = ["title", "description"].map(|key| branch.shift_remove(key));
    let words: Vec<_> = words.iter().flatten().filter_map(Value::as_str).collect();
    (!words.is_empty()).then(|| format!("{value}: {}", words.join(", ").trim_end_matches('.')))
}

fn annotate(node: &Node, out: &mut Object) {
    copy_texts(node, &["title", "description"], out);
    copy_flags(node, &["readOnly", "writeOnly", "deprecated"], out);
    if let Some(default) = node.get("default") {
        let kind = out.get("type").and_then(Value::as_str);
        let value =
            if kind == Some("string") { as_written(&default) } else { default.value.clone() };
        let default = kind.map_or(Some(value.clone()), |kind| coerce(&value, kind));
        out.extend(default.map(|default| ("default".into(), default)));
    }
    copy_example(node, out);
    let keys = node.value.as_object().into_iter().flatten();
    let extensions = keys.filter(|(key, _)| key.starts_with("x-") && *key != FLAW);
    // Larger extensions are other tools' data, and may hold references of their own.
    let is_plain = |value: &Value| match value {
        Value::Array(items) => items.iter().all(Value::is_string),
        other => !other.is_object(),
    };
    out.extend(
        extensions.filter(|(_, it)| is_plain(it)).map(|(key, it)| (key.clone(), it.clone())),
    );
}

/// The schema that is all of `parts` and `own`, as flat as it can be without loss.
fn join(mut parts: Vec<Value>, mut own: Object) -> Object {
    let is_annotation = |key: &String| ANNOTATIONS.contains(&key.as_str()) || key.starts_with("x-");
    if let [Value::Object(only)] = &mut parts[..] {
        let can_merge = match only.contains_key("$ref") || only.contains_key(FLAW) {
            true => own.is_empty(),
            false => own.keys().all(is_annotation),
        };
        if can_merge {
            only.extend(own);
            return std::mem::take(only);
        }
    }
    if !parts.is_empty() {
        own.insert("allOf".into(), parts.into());
    }
    own
}

/// The values in their order, each once.
pub(super) fn distinct(values: impl IntoIterator<Item = Value>) -> Vec<Value> {
    values.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
