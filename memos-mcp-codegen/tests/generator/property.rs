//! Random documents and curations: the generator never panics, and writes only sound Rust.

#![allow(clippy::unwrap_used)]

use std::collections::HashSet;

use fastrand::Rng;
use memos_mcp_codegen::{Checked, report::Source};
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use crate::harness::document;

const NAMES: [&str; 20] = [
    "a", "A", "a_b", "aB", "a.b", "type", "self", "Self", "Option", "body", "extra", "tools", "1",
    "_", "-", "é", "a<", "Other", "fields", "ref",
];
const WORDS: [&str; 14] = [
    "*/", "/*", "\"", "\\", "\n", "\r", "\n\n    ", "```", "~~~", "\n- ", "> ", "\t", "<b>",
    "\u{202e}",
];
const KINDS: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];
const MEDIA_TYPES: [&str; 7] = [
    "application/json",
    "application/x+json",
    "application/x-www-form-urlencoded",
    "multipart/form-data",
    "text/plain",
    "*/*",
    "text/event-stream",
];

struct Maker(Rng);

impl Maker {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn several<T, C: FromIterator<T>>(&mut self, most: usize, make: impl Fn(&mut Self) -> T) -> C {
        (0..self.0.usize(1..=most)).map(|_| make(self)).collect()
    }

    fn words(&mut self) -> String {
        self.several(8, |maker| format!("{}{}", maker.pick(&WORDS), maker.pick(&["", "x"])))
    }

    fn scalar(&mut self) -> Value {
        match self.0.u8(..6) {
            0 => Value::Null,
            1 => self.0.bool().into(),
            2 => self.pick(&[0, -1, i64::MAX]).into(),
            3 => self.words().into(),
            _ => self.pick(&NAMES).into(),
        }
    }

    fn schema(&mut self, depth: usize) -> Value {
        if depth == 0 || self.0.u8(..4) == 0 {
            return match self.0.u8(..3) {
                0 => json!({"type": self.pick(&KINDS)}),
                _ => json!({"$ref": format!("#/components/schemas/{}", self.pick(&NAMES[..9]))}),
            };
        }
        let inner = |maker: &mut Self| maker.schema(depth - 1);
        self.several(4, |maker| match maker.0.u8(..13) {
            0 => ("type", maker.pick(&KINDS).into()),
            1..=3 => ("properties", maker.several(4, |maker| (maker.pick(&NAMES), inner(maker)))),
            4 => ("required", maker.several(3, |maker| maker.pick(&NAMES))),
            5 => (maker.pick(&["items", "additionalProperties"]), inner(maker)),
            6 | 7 => (maker.pick(&["allOf", "oneOf", "anyOf"]), maker.several(3, inner)),
            8 => ("enum", maker.several(4, Self::scalar)),
            9 => (maker.pick(&["nullable", "readOnly", "writeOnly", "deprecated"]), true.into()),
            10 => (maker.pick(&["description", "pattern"]), maker.words().into()),
            11 => ("discriminator", json!({"propertyName": maker.pick(&NAMES)})),
            _ if maker.0.bool() => ("format", maker.pick(&["binary", "int32", "uint64"]).into()),
            _ => (maker.pick(&["default", "minimum", "maxLength"]), maker.scalar()),
        })
    }

    fn content(&mut self) -> Value {
        self.several(2, |maker| (maker.pick(&MEDIA_TYPES), json!({"schema": maker.schema(2)})))
    }

    fn operation(&mut self) -> Value {
        let parameter = |maker: &mut Self| {
            let place = maker.pick(&["path", "query", "header", "cookie"]);
            json!({"name": maker.pick(&NAMES), "in": place, "required": maker.0.bool(), "schema": maker.schema(1)})
        };
        json!({
            "operationId": self.pick(&NAMES),
            "description": self.words(),
            "parameters": self.several::<_, Value>(3, parameter),
            "requestBody": {"content": self.content()},
            "responses": {"200": {"content": self.content()}, "201": {"content": self.content()}},
        })
    }

    fn document(&mut self) -> Value {
        let schemas: Value = NAMES[..9].iter().map(|name| (*name, self.schema(2))).collect();
        let paths = json!({"/a/{a}": {"get": self.operation(), "post": self.operation()}, "/": {"put": self.operation()}});
        json!({"openapi": self.pick(&["3.0.3", "3.1.0"]), "paths": paths, "components": {"schemas": schemas}})
    }

    fn curation(&mut self) -> String {
        let path =
            Value::from(format!("{}{}", self.pick(&["", "body.", "body.a."]), self.pick(&NAMES)));
        let line = match self.0.u8(..6) {
            0 => format!("describe.{path} = {}", Value::from(self.words())),
            1 => format!("{}.{path} = \"{{a}}\"", self.pick(&["defaults", "fill", "ids"])),
            2 => format!("paging.items = {path}\nmask.argument = {path}"),
            _ => format!(
                "{} = [{path}]",
                self.pick(&["hide", "unlisted", "require", "optional", "nullable"])
            ),
        };
        format!("[[tool]]\noperation = \"POST /a/{{a}}\"\n{line}")
    }
}

#[track_caller]
fn assert_distinct(names: impl Iterator<Item = String>) {
    let mut seen = HashSet::new();
    names.for_each(|name| assert!(seen.insert(name.clone()), "{name} is defined twice"));
}

fn assert_sound(module: &str) {
    let file = syn::parse_file(module).unwrap();
    let items = file.items.iter().find_map(|item| match item {
        syn::Item::Mod(inner) => Some(&inner.content.as_ref()?.1),
        _ => None,
    });
    assert_distinct(items.unwrap().iter().filter_map(|item| match item {
        syn::Item::Struct(item) => {
            assert_distinct(
                item.fields.iter().flat_map(|field| &field.ident).map(ToString::to_string),
            );
            Some(item.ident.to_string())
        }
        syn::Item::Enum(item) => {
            assert_distinct(item.variants.iter().map(|variant| variant.ident.to_string()));
            Some(item.ident.to_string())
        }
        syn::Item::Fn(item) => Some(item.sig.ident.to_string()),
        _ => None,
    }));
    assert!(!module.contains(['\r', '\u{202e}']));
    let comments = module.lines().map(|line| line.trim_start().strip_prefix("///").unwrap_or(""));
    for event in Parser::new(&comments.collect::<Vec<_>>().join("\n")) {
        assert!(
            !matches!(
                event,
                Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) | Event::InlineHtml(_)
            ),
            "{event:?}"
        );
    }
}

#[test]
fn random_documents_give_sound_and_repeatable_rust() {
    let (mut tools, mut curated) = (0, 0);
    for seed in 0..150 {
        println!("seed {seed}");
        let mut maker = Maker(Rng::with_seed(seed));
        let document = document(&maker.document());
        let checked = Checked::all(&document);
        let module = checked.expand().unwrap();
        assert_sound(&module);
        assert_eq!(module, Checked::all(&document).expand().unwrap());
        tools += checked.tools();
        for _ in 0..10 {
            match Checked::curated(&document, &Source::new("tools.toml", maker.curation())) {
                Ok(checked) => {
                    assert_sound(&checked.expand().unwrap());
                    curated += 1;
                }
                Err(report) => assert!(report.to_string().contains("tools.toml:")),
            }
        }
    }
    assert!(tools > 200 && curated > 20, "too little was generated: {tools} and {curated}");
}

fn reaching_the_first_of(schemas: Value) -> Value {
    let content = json!({"application/json": {"schema": {"$ref": "#/components/schemas/S0"}}});
    let operation =
        json!({"requestBody": {"content": content}, "responses": {"200": {"content": content}}});
    json!({"openapi": "3.0.3", "paths": {"/": {"post": operation}}, "components": {"schemas": schemas}})
}

fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
    let next = |index| json!({"$ref": format!("#/components/schemas/S{}", (index + 1) % length)});
    reaching_the_first_of(
        (0..length).map(|index| (format!("S{index}"), link(next(index)))).collect(),
    )
}

#[test]
fn a_long_chain_of_references_does_not_exhaust_the_stack() {
    let objects = document(&chain(3000, |next| json!({"properties": {"a": next, "b": next}})));
    assert_eq!(Checked::all(&objects).types(), 6001);
    let lists = document(&chain(3000, |next| json!({"type": "array", "items": next})));
    assert_eq!(Checked::all(&lists).untyped_places(), 2);
    let parts = document(&chain(3000, |next| json!({"allOf": [next, {"type": "object"}]})));
    let reason = Checked::all(&parts).listings()[0].unsupported.clone();
    assert_eq!(reason.unwrap(), "schemas are combined more than 100 levels deep");
}
