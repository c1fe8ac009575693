//! Holds `openapi/memos.yaml` and the `.proto` reader against what Memos itself publishes.
//!
//! Memos' documents are looked for beside the repository, and a checkout in `MEMOS_CHECKOUT`.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use memos_mcp_codegen::{
    Inputs,
    compare::{Kind, diff},
    document::Document,
};
use serde_json::Value;

/// The releases on either side of 0.31, whose shape the shipped document has.
const BEFORE: &str = "openapi-main-76a7629.yaml";
const AFTER: &str = "wire-26.11.yaml";

fn shipped() -> Inputs {
    Inputs::load(Path::new("openapi/memos.yaml"), Some(Path::new("openapi/tools.toml"))).unwrap()
}

fn published(name: &str) -> Document {
    Document::load(Path::new("../shared/memos").join(name)).unwrap()
}

fn checkout() -> PathBuf {
    std::env::var("MEMOS_CHECKOUT").unwrap().into()
}

fn assert_same_tools_from(other: &Document) {
    let tools = |inputs: &Inputs| -> Vec<_> {
        inputs.check().unwrap().listings().iter().map(|listing| listing.tool.clone()).collect()
    };
    assert_eq!(tools(&shipped().overlaid_with(other).unwrap()), tools(&shipped()));
}

#[test]
#[ignore = "needs Memos' documents beside the repository"]
fn every_release_differs_only_in_what_is_listed_as_varying() {
    let older = ["0.27.1", "0.28.0", "0.29.1", "0.30.0"].map(|it| format!("openapi-v{it}.yaml"));
    let names = older.iter().map(String::as_str).chain([BEFORE, AFTER]);
    names.map(published).for_each(|document| assert_same_tools_from(&document));
}

#[test]
#[ignore = "needs Memos' documents beside the repository"]
fn nothing_is_shipped_that_neither_neighbouring_release_has() {
    let (before, after) = (published(BEFORE), published(AFTER));
    let lacking = |release| -> BTreeSet<_> {
        let changes = diff(&shipped().document, release, None).changes.into_iter();
        changes.filter(|it| !matches!(it.kind, Kind::New { .. })).map(|it| it.name).collect()
    };
    assert_eq!(&lacking(&before) & &lacking(&after), BTreeSet::new());
}

#[test]
#[ignore = "needs Memos' documents beside the repository"]
fn diff_names_the_comment_operations_that_went() {
    let (before, after) = (published(BEFORE), published(AFTER));
    let report = diff(&before, &after, None).to_string();
    for operation in ["CreateMemoComment", "ListMemoComments"] {
        assert!(report.contains(&format!("break: MemoService_{operation}: the operation is gone")));
    }
}

#[test]
#[ignore = "needs a checkout of Memos in MEMOS_CHECKOUT"]
fn a_checkouts_protos_give_the_same_tools() {
    let checkout = checkout();
    assert_same_tools_from(&Document::load(checkout.join("proto")).unwrap());
}

#[test]
#[ignore = "needs a checkout of Memos in MEMOS_CHECKOUT"]
fn a_checkouts_protos_say_what_its_generated_document_says() {
    let checkout = checkout();
    let [protos, generated] = ["proto", "proto/gen/openapi.yaml"]
        .map(|it| facts(&Document::load(checkout.join(it)).unwrap()));
    assert!(protos.len() > 1000, "only {} facts", protos.len());
    // Where the generated document is wrong:
    let is_listed = |fact: &&String| match protos.contains(*fact) {
        // It drops REQUIRED from every query parameter.
        true if fact.contains(" query ") && fact.ends_with(" is required") => true,
        // It requires in the body the resource name that the path already gives.
        false if fact.ends_with(" body.name is required") => true,
        false if fact.ends_with(" body.parent is required") => true,
        // It makes `instance/{instance}/*` of `instance/settings/*`, a route that does not exist.
        _ => {
            fact.contains("InstanceSetting ")
                && (fact.contains(" route ") || fact.contains(" path "))
        }
    };
    let unlisted: Vec<_> =
        protos.symmetric_difference(&generated).filter(|it| !is_listed(it)).collect();
    assert!(unlisted.is_empty(), "{unlisted:#?}");
}

/// All that a document says of the wire, one fact a line. This shares no code with `diff`.
fn facts(document: &Document) -> BTreeSet<String> {
    let mut facts = Facts { root: document.root(), lines: BTreeSet::new(), open: Vec::new() };
    for (path, item) in document.root()["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let id = operation["operationId"].as_str().unwrap();
            facts.lines.insert(format!("{id} route {method} {path}"));
            for parameter in operation["parameters"].as_array().unwrap() {
                let at = format!("{id} {} {}", parameter["in"], parameter["name"]).replace('"', "");
                facts.flags(&at, parameter);
                facts.schema(&at, &parameter["schema"]);
            }
            let parts =
                [("body", &operation["requestBody"]), ("reply", &operation["responses"]["200"])];
            for (name, part) in parts {
                facts.flags(&format!("{id} {name}"), part);
                facts.schema(
                    &format!("{id} {name}"),
                    &part["content"]["application/json"]["schema"],
                );
            }
        }
    }
    facts.lines
}

struct Facts<'a> {
    root: &'a Value,
    lines: BTreeSet<String>,
    open: Vec<&'a str>,
}

impl<'a> Facts<'a> {
    fn flags(&mut self, at: &str, part: &Value) {
        let flags = ["required", "readOnly", "writeOnly"].iter().filter(|flag| part[flag] == true);
        self.lines.extend(flags.map(|flag| format!("{at} is {flag}")));
    }

    fn schema(&mut self, at: &str, schema: &'a Value) {
        if let Some(reference) = schema["$ref"].as_str().filter(|it| !self.open.contains(it)) {
            self.open.push(reference);
            self.schema(at, self.root.pointer(&reference[1..]).unwrap());
            self.open.pop();
        }
        self.flags(at, schema);
        self.lines.extend(schema.get("type").map(|kind| format!("{at} has the type {kind}")));
        self.lines.extend(schema.get("enum").map(|values| format!("{at} is one of {values}")));
        // The two spell base64 differently, and only one notes enums and 64-bit text.
        let format = schema["format"].as_str().map(|format| format.trim_end_matches('s'));
        let format = format.filter(|format| !matches!(*format, "enum" | "int64"));
        self.lines.extend(format.map(|format| format!("{at} has the format {format}")));
        let listed = |key: &str| schema[key].as_array().into_iter().flatten();
        let required = listed("required").filter_map(Value::as_str);
        self.lines.extend(required.map(|name| format!("{at}.{name} is required")));
        listed("allOf").for_each(|part| self.schema(at, part));
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            self.schema(&format!("{at}.{name}"), property);
        }
        for (key, step) in [("items", "[]"), ("additionalProperties", "{}")] {
            if let Some(inner) = schema.get(key) {
                self.schema(&format!("{at}{step}"), inner);
            }
        }
    }
}
