//! The examples in the generator's pages of the manual.

#![allow(clippy::unwrap_used)]

use std::{fs, process::Command};

use memos_mcp_codegen::{Checked, document::Document, report::Source};

use crate::harness::fixture;

fn blocks(language: &str) -> Vec<String> {
    let read = |name| fs::read_to_string(format!("../docs/{name}.md")).unwrap();
    let page = read("generator") + &read("curation");
    let fenced =
        page.split("```").filter_map(|part| part.strip_prefix(language)?.strip_prefix('\n'));
    let blocks: Vec<_> = fenced.map(str::to_owned).collect();
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn its_curations_pass() {
    let document = Document::load(fixture("cases/library.yaml")).unwrap();
    // The first is from the file that `cargo xtask gitea` builds and uses.
    let (curations, gitea) =
        (blocks("toml"), fs::read_to_string("../examples/gitea.toml").unwrap());
    assert!(curations[0].lines().all(|shown| gitea.lines().any(|line| line == shown)));
    assert!(gitea.lines().count() <= 60);
    for curation in curations.into_iter().skip(1) {
        Checked::curated(&document, &Source::new("tools.toml", curation)).unwrap();
    }
}

#[test]
fn its_build_script_is_the_one_that_is_compiled_as_a_doctest() {
    assert!(blocks("rust").iter().all(|code| include_str!("../../src/builder.rs").contains(code)));
}

#[test]
fn the_readme_shows_the_rust_and_the_error_that_its_curation_gives() {
    let readme = fs::read_to_string("../README.md").unwrap();
    let block = |language: &str| {
        readme.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
    };
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tools.toml"), block("toml")).unwrap();
    let document = fs::read_to_string("../examples/other_api/api.yaml").unwrap();
    for (id, shown) in [("getBook", block("rust")), ("getBooks", block("text"))] {
        fs::write(folder.path().join("api.yaml"), document.replace("getBook", id)).unwrap();
        let mut expand = Command::new(env!("CARGO_BIN_EXE_memos-mcp-codegen"));
        expand.args(["expand", "api.yaml", "--tools", "tools.toml"]).current_dir(&folder);
        let output = expand.output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let mut lines = printed.lines().map(str::trim);
        for line in shown.lines() {
            assert!(lines.any(|it| it == line.trim()), "{line:?} is not in:\n{printed}");
        }
    }
}
