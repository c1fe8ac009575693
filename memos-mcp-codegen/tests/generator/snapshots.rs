//! Generated modules and error reports, held to the files beside their inputs.
//!
//! `UPDATE_SNAPSHOTS=1 cargo test --test generator snapshots` rewrites those files.

#![allow(clippy::unwrap_used)]

use std::{env, fs, path::PathBuf};

use memos_mcp_codegen::{Checked, document::Document, report::Source};

use crate::harness::fixture;

fn inputs(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(fixture(folder)).unwrap().map(|entry| entry.unwrap().path());
    let found: Vec<_> = paths.filter(|path| path.extension().unwrap() == extension).collect();
    assert!(!found.is_empty());
    found
}

fn assert_snapshot(path: PathBuf, actual: &str) {
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&path, actual).unwrap();
    }
    let expected = fs::read_to_string(&path).unwrap_or_default();
    assert!(expected == actual, "{} is stale: run with UPDATE_SNAPSHOTS=1", path.display());
}

#[test]
fn modules_are_as_committed() {
    for path in inputs("cases", "yaml") {
        let document = Document::load(&path).unwrap();
        let checked = match Source::read(&path.with_extension("toml")) {
            Ok(curation) => Checked::curated(&document, &curation).unwrap(),
            Err(_) => Checked::all(&document),
        };
        assert_snapshot(path.with_extension("generated.rs"), &checked.expand().unwrap());
    }
}

#[test]
fn errors_are_as_committed() {
    let document = Document::load(fixture("cases/library.yaml")).unwrap();
    for path in inputs("errors", "toml") {
        let report = Checked::curated(&document, &Source::read(&path).unwrap()).err().unwrap();
        assert_snapshot(path.with_extension("txt"), &format!("{report}\n"));
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [document, curation] = ["library.yaml", "library.toml"].map(|name| {
        let text = fs::read_to_string(fixture("cases").join(name)).unwrap();
        fs::write(folder.path().join(name), format!("\u{feff}{}", text.replace('\n', "\r\n")))
            .unwrap();
        folder.path().join(name)
    });
    let (document, curation) =
        (Document::load(document).unwrap(), Source::read(&curation).unwrap());
    let module = Checked::curated(&document, &curation).unwrap().expand().unwrap();
    assert_eq!(module, fs::read_to_string(fixture("cases/library.generated.rs")).unwrap());
}
