//! The entry from a build script.

#![allow(clippy::unwrap_used)]

use std::{fs, path::Path};

use memos_mcp_codegen::Builder;

use crate::harness::{fixture, in_environment, is_rerun};

#[test]
fn a_build_writes_on_change_and_tells_cargo_what_to_watch() {
    let (document, curation) = (fixture("cases/library.yaml"), fixture("cases/library.toml"));
    if is_rerun() {
        return Builder::new(document, curation).overlay_from_env("NEWER").build();
    }
    let out = tempfile::tempdir().unwrap();
    let build = |newer: &Path| {
        let variables =
            [("OUT_DIR", out.path().to_str().unwrap()), ("NEWER", newer.to_str().unwrap())];
        in_environment(
            "builder::a_build_writes_on_change_and_tells_cargo_what_to_watch",
            &variables,
        )
    };
    let module = out.path().join("tools.rs");
    let modified = || fs::metadata(&module).unwrap().modified().unwrap();

    let printed = build(Path::new(""));
    assert!(printed.contains("cargo::rerun-if-env-changed=NEWER\n"), "{printed}");
    for input in [&document, &curation] {
        assert!(
            printed.contains(&format!("cargo::rerun-if-changed={}\n", input.display())),
            "{printed}"
        );
    }
    assert_eq!(fs::read_to_string(&module).unwrap(), include_str!("cases/library.generated.rs"));
    let first = modified();
    build(Path::new(""));
    assert_eq!(modified(), first);

    let newer = out.path().join("newer.yaml");
    let change =
        |from, to| fs::write(&newer, fs::read_to_string(&document).unwrap().replace(from, to));
    change("        etag:", "        isbn: {type: string}\n        etag:").unwrap();
    assert!(build(&newer).contains(&format!("cargo::rerun-if-changed={}\n", newer.display())));
    assert!(fs::read_to_string(&module).unwrap().contains("pub isbn: Option<String>"));
    change("dueDate:", "due:").unwrap();
    let printed = build(&newer);
    assert!(printed.contains("error: ") && printed.contains("dueDate"), "{printed}");
    assert!(build(Path::new("nowhere")).contains("`NEWER` is `nowhere`, which does not exist"));
}
