//! The `memos-mcp-codegen` command.

#![cfg(feature = "cli")]
#![allow(clippy::unwrap_used)]

use std::{fs, process::Command};

use serde_json::{Value, json};

const SPEC: &str = "tests/generator/cases/library.yaml";
const TOOLS: &str = "tests/generator/cases/library.toml";

/// The exit status, and what was printed to each stream.
pub fn run(arguments: &[&str]) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_memos-mcp-codegen")).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn list_gives_the_reason_for_each_unsupported_operation() {
    let listed: Value = run(&["list", SPEC, "--json"]).1.parse().unwrap();
    assert_eq!(
        listed[0],
        json!({"operation": "LibraryService_ListBooks", "tool": "library_list_books", "unsupported": null})
    );
    assert_eq!(listed[4]["operation"], "POST /broken");
    assert!(listed[4]["unsupported"].as_str().unwrap().contains("event stream"));
    let table = run(&["list", SPEC]).1;
    assert_eq!(
        table.lines().map(|line| line.contains("unsupported: ")).collect::<Vec<_>>(),
        [false, false, false, true, true]
    );
}

#[test]
fn check_counts_and_a_flaw_fails_only_where_it_is_curated() {
    let (status, summary, warnings) = run(&["check", SPEC, "--all"]);
    assert_eq!((status, &*summary), (0, "3 tools from 5 operations, 9 types, 0 untyped values\n"));
    assert!(warnings.contains("`GET /broken` is left out"), "{warnings}");
    assert_eq!(run(&["check", SPEC, "--tools", TOOLS]).0, 0);
    let (status, _, report) = run(&["check", SPEC, "--tools", "tests/generator/errors/flaws.toml"]);
    assert_eq!((status, report), (1, include_str!("errors/flaws.txt").into()));
}

#[test]
fn missing_files_are_reported_together() {
    let (status, _, report) = run(&["check", "no.yaml", "--tools", "no.toml"]);
    assert_eq!(status, 1);
    assert!(
        report.contains("`no.yaml`: there is no such file") && report.contains("`no.toml`"),
        "{report}"
    );
}

#[test]
fn expand_prints_the_module() {
    assert_eq!(
        run(&["expand", SPEC, "--tools", TOOLS]).1,
        include_str!("cases/library.generated.rs")
    );
}

#[test]
fn new_writes_a_curation_that_gives_the_same_tools_as_all() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("books-mcp");
    let path = |file: &str| project.join(file).to_str().unwrap().to_owned();
    let spec = "tests/generator/cases/replies.yaml";
    let new = ["new", &path(""), "--spec", spec, "--all", "--crates", "https://example.com/m.git"];
    assert_eq!(run(&new).0, 0);

    let body = |module: String| module.split_once('\n').unwrap().1.to_owned();
    let curated = run(&["expand", &path("api/replies.yaml"), "--tools", &path("tools.toml")]).1;
    assert_eq!(body(curated), body(run(&["expand", spec, "--all"]).1));
    let read = |file| fs::read_to_string(path(file)).unwrap();
    let manifest: toml::Table = read("Cargo.toml").parse().unwrap();
    assert_eq!(manifest["package"]["name"].as_str(), Some("books-mcp"));
    assert_eq!(
        manifest["dependencies"]["memos-mcp-tools"]["git"].as_str(),
        Some("https://example.com/m.git")
    );
    assert!(read("README.md").contains("| `BOOKS_MCP_BASIC` | `user:password` |"));

    let (status, _, error) = run(&new);
    assert!(status == 1 && error.contains("is not an empty folder"), "{error}");
}

#[test]
fn new_copies_every_file_that_the_document_refers_to() {
    let folder = tempfile::tempdir().unwrap();
    let path = |file: &str| folder.path().join(file).to_str().unwrap().to_owned();
    fs::create_dir(path("v1")).unwrap();
    fs::write(path("v1/api.yaml"), "openapi: 3.0.3\npaths: {/a: {$ref: ../a.yaml}}").unwrap();
    fs::write(path("a.yaml"), "get: {responses: {}}").unwrap();
    assert_eq!(run(&["new", &path("out"), "--spec", &path("v1/api.yaml"), "--all"]).0, 0);
    assert!(run(&["check", &path("out/api/v1/api.yaml"), "--all"]).1.starts_with("1 tool from"));
}

#[test]
fn diff_fails_only_on_a_break_of_a_curated_tool() {
    let folder = tempfile::tempdir().unwrap();
    let new = folder.path().join("new.yaml");
    let diff_without = |name: &str| {
        let old = fs::read_to_string(SPEC).unwrap();
        fs::write(&new, old.replace(&format!("{name}: "), "other: ")).unwrap();
        run(&["diff", SPEC, new.to_str().unwrap(), "--tools", TOOLS])
    };
    assert_eq!(diff_without("nothing").0, 0);
    let (status, changes, _) = diff_without("dueDate");
    assert!(status == 1 && changes.contains("dueDate"), "{changes}");
}

#[test]
fn an_operation_in_a_missing_file_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let path = |file: &str| folder.path().join(file).to_str().unwrap().to_owned();
    fs::write(path("api.yaml"), "openapi: 3.0.3\npaths: {/a: {$ref: gone.yaml}}").unwrap();
    fs::write(path("tools.toml"), "[[tool]]\noperation = 'getA'").unwrap();
    let cause = "the operations of `/a` are left out";
    assert!(run(&["list", &path("api.yaml")]).2.contains(cause));
    let (_, _, report) = run(&["check", &path("api.yaml"), "--tools", &path("tools.toml")]);
    assert!(report.contains(cause) && report.contains("no operation is called `getA`"), "{report}");
}

#[test]
fn a_curation_without_tools_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tools.toml");
    fs::write(&path, "# [[tool]]").unwrap();
    let (status, _, report) = run(&["check", SPEC, "--tools", path.to_str().unwrap()]);
    assert!(status == 1 && report.contains("add a `[[tool]]` table"), "{report}");
}

#[test]
fn the_released_curation_still_builds_with_a_warning() {
    let [spec, tools] =
        ["memos.yaml", "tools.toml"].map(|it| format!("tests/generator/released/{it}"));
    let (status, module, warnings) = run(&["expand", &spec, "--tools", &tools]);
    assert!(status == 0 && module.contains("pub fn memo_list_memos("));
    assert!(warnings.contains("`own_results` has no effect"), "{warnings}");
}

#[test]
fn new_writes_a_test_and_says_when_the_project_is_tied_to_this_machine() {
    let folder = tempfile::tempdir().unwrap();
    let new = |name: &str, crates: &str| {
        let dir = folder.path().join(name);
        run(&[
            "new",
            dir.to_str().unwrap(),
            "--spec",
            "tests/generator/cases/writes.yaml",
            "--all",
            "--crates",
            crates,
        ])
        .1
    };
    assert!(new("local", "..").contains("paths of this machine"));
    assert!(!new("shared", "https://example.com/m.git").contains("this machine"));
    // That file is compiled and run as a module of these tests.
    let test = fs::read_to_string(folder.path().join("shared/src/tests.rs")).unwrap();
    assert_eq!(test, include_str!("cases/project_test.rs"));
}
