//! The examples in the generator's page of the manual.

#![allow(clippy::unwrap_used)]

use std::fs;

use memos_mcp_codegen::{Checked, document::Document, report::Source};

use crate::harness::fixture;

fn blocks(language: &str) -> Vec<String> {
    let page = fs::read_to_string("../docs/generator.md").unwrap();
    let fenced =
        page.split("```").filter_map(|part| part.strip_prefix(language)?.strip_prefix('\n'));
    let blocks: Vec<_> = fenced.map(str::to_owned).collect();
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn its_curations_pass() {
    let document = Document::load(fixture("cases/library.yaml")).unwrap();
    for curation in blocks("toml") {
        Checked::curated(&document, &Source::new("tools.toml", curation)).unwrap();
    }
}

#[test]
fn its_error_is_a_real_one() {
    let real = include_str!("errors/names.txt").replace("tests/generator/errors/names", "tools");
    assert!(blocks("text").iter().all(|error| real.contains(error)));
}

#[test]
fn its_build_script_is_the_one_that_is_compiled_as_a_doctest() {
    assert!(blocks("rust").iter().all(|code| include_str!("../../src/builder.rs").contains(code)));
}
