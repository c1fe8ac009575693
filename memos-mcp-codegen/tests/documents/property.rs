//! Documents made of OpenAPI's own keys and values, put together at random.

use fastrand::Rng;
use memos_mcp_codegen::document::{Document, SCHEMAS};
use memos_mcp_codegen::{Inputs, compare::diff, report::Source};
use serde_json::{Value, json};

use crate::Folder;

const KEYS: &str = "type type properties properties items allOf anyOf oneOf not enum const required \
    $ref $recursiveRef nullable default minimum exclusiveMaximum maxLength additionalProperties \
    patternProperties prefixItems then discriminator propertyName mapping readOnly format name in \
    schema content style explode encoding application/json 200 a b";
const TEXTS: &str = "string object array integer null file query path body formData form a b \
    #/components/schemas/A #/components/schemas/B #/paths/~1{a}/get # #/components/schemas #/nowhere other.json";

fn word(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap()
}

fn value(rng: &mut Rng, depth: u32) -> Value {
    match rng.u32(..if depth == 0 { 5 } else { 12 }) {
        0 => rng.choice([json!(null), json!(true), json!(false)]).unwrap(),
        1 => rng.choice([json!(-1), json!(0.5), json!(1e300), json!(u64::MAX)]).unwrap(),
        2..5 => word(rng, TEXTS).into(),
        5..7 => (0..rng.u32(..3)).map(|_| value(rng, depth - 1)).collect(),
        _ => object(rng, depth - 1),
    }
}

fn object(rng: &mut Rng, depth: u32) -> Value {
    (0..rng.u32(..5)).map(|_| (word(rng, KEYS), value(rng, depth))).collect()
}

fn document(rng: &mut Rng) -> Document {
    let mut parameter = object(rng, 2);
    parameter["name"] = word(rng, "a b").into();
    parameter["in"] = word(rng, "query path header body formData").into();
    let mut content = || json!({ "content": { "application/json": { "schema": object(rng, 3) } } });
    let post = json!({ "operationId": "post", "requestBody": content(), "responses": { "200": content() } });
    let get = json!({ "parameters": [parameter], "responses": { "200": value(rng, 2) } });
    let root = json!({
        "openapi": "3.1.0",
        "security": value(rng, 2),
        "servers": value(rng, 2),
        "paths": { "/{a}": { "get": get, "post": post, "put": value(rng, 2) } },
        "components": { "schemas": { "A": object(rng, 4), "B": object(rng, 4) } },
    });
    let other = object(rng, 3).to_string();
    Folder::with(&[("api.json", &root.to_string()), ("other.json", &other)])
        .load("api.json")
        .unwrap()
}

/// Every reference outside plain data is alone and names a schema.
fn assert_closed(value: &Value, root: &Value) {
    if let Some(reference) = value["$ref"].as_str() {
        let name = reference.strip_prefix(SCHEMAS).unwrap();
        assert!(root["components"]["schemas"].get(name).is_some(), "{reference} in {root}");
        assert_eq!(value.as_object().unwrap().len(), 1, "{root}");
    }
    let entries = value.as_object().into_iter().flatten();
    let entries = entries.filter(|(key, _)| !matches!(key.as_str(), "enum" | "default"));
    let items = value.as_array().into_iter().flatten();
    entries.map(|(_, inner)| inner).chain(items).for_each(|inner| assert_closed(inner, root));
}

/// `SEEDS=100000` makes this a fuzzing run.
#[test]
fn any_document_has_a_normal_form_that_can_be_compared() {
    let seeds = std::env::var("SEEDS").map_or(300, |seeds| seeds.parse().unwrap());
    let mut overlays = 0;
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let (old, new) = (document(&mut rng), document(&mut rng));
        assert_closed(old.root(), old.root());
        assert_eq!(diff(&old, &old, None).to_string(), "0 breaks, 0 other changes\n", "{seed}");
        assert_eq!(old.warnings().to_string().is_empty(), old.warnings().is_empty());
        let curation =
            Some(Source::new("tools.toml", "varies = ['post']\n[[tool]]\noperation = 'post'"));
        let inputs = Inputs { document: old, curation };
        if inputs.check().is_ok() {
            let overlaid = inputs.overlaid_with(&new).unwrap().document;
            assert_closed(overlaid.root(), overlaid.root());
            overlays += 1;
        }
    }
    assert!(overlays > seeds / 10, "only {overlays} documents could be overlaid");
}
