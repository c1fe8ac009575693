//! Files as people save them, and files past the limits.

use std::fs::{self, File};

use memos_mcp_codegen::report::MAX_FILE_BYTES;

use crate::{Folder, load, warnings};

fn error(name: &str, text: &str) -> String {
    Folder::with(&[(name, text)]).load(name).unwrap_err()
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let yaml = "openapi: 3.0.0\ninfo:\n  description: |\n    One.\n    Two.\n";
    let json =
        "{\n\t\"openapi\": \"3.0.0\",\n\t\"info\": {\"description\": \"One.\\nTwo.\\n\"}\n}\n";
    for (name, text) in [("api.yaml", yaml), ("api.json", json), ("api", json)] {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let document = Folder::with(&[(name, &saved)]).load(name).unwrap();
        assert_eq!(document.root()["info"]["description"], "One.\nTwo.\n");
    }
}

#[test]
fn a_malformed_file_is_shown_at_its_fault() {
    let expected = "\
error: cannot read `api.json` as JSON: trailing comma
 --> api.json:3:1
  |
3 | }
  | ^";
    assert_eq!(error("api.json", "{\n  \"openapi\": \"3.0.0\",\n}"), expected);
    let yaml = error("api.yaml", "openapi: 3.0.0\npaths:\n  /a: b: c\n");
    assert!(yaml.starts_with("error: cannot read `api.yaml` as YAML: "), "{yaml}");
    assert!(yaml.contains("--> api.yaml:3:"), "{yaml}");
}

#[test]
fn another_kind_of_file_is_named_as_such() {
    for text in ["", "<html>Sign in</html>", "asyncapi: 3.0.0", "[1]"] {
        assert!(error("api.yaml", text).contains("has no `openapi` or `swagger` key"), "{text}");
    }
    assert!(error("api.yaml", "openapi: 4.0.0").contains("version `4.0.0` is not supported"));
    assert!(error("api.proto", "").contains("name the folder that its imports are relative to"));
    let folder = Folder::with(&[]);
    assert!(folder.load("api.yaml").unwrap_err().contains("there is no such file"));
    fs::write(folder.0.path().join("api.yaml"), b"\xff\xfeo\0").unwrap();
    assert!(folder.load("api.yaml").unwrap_err().contains("save it with the UTF-8 encoding"));
}

#[test]
fn a_repeated_key_is_reported_once_and_the_last_counts() {
    let text =
        r#"{"openapi": "3.0.0", "paths": {}, "info": {"title": "a"}, "info": {"title": "b"}}"#;
    for name in ["api.json", "api.yaml"] {
        let document = Folder::with(&[(name, text)]).load(name).unwrap();
        assert_eq!(document.root()["info"]["title"], "b");
        assert_eq!(warnings(&document), ["`info` is given twice, and only the last one counts"]);
    }
}

#[test]
fn a_merged_key_gives_way_to_the_mappings_own() {
    for info in ["{<<: *base, title: own}", "{title: own, <<: *base}"] {
        let document =
            load(&format!("paths: {{}}\nx: &base {{title: a, version: b}}\ninfo: {info}"));
        assert_eq!(document.root()["info"], serde_json::json!({ "title": "own", "version": "b" }));
        assert_eq!(warnings(&document), [""; 0]);
    }
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let nested = |depth: usize| {
        let schema = format!("{}{{}}{}", r#"{"items":"#.repeat(depth - 3), "}".repeat(depth - 3));
        format!(r#"{{"swagger": "2.0", "definitions": {{"Deep": {schema}}}}}"#)
    };
    for name in ["api.json", "api.yaml"] {
        let folder = Folder::with(&[(name, &nested(100))]);
        assert!(memos_mcp_codegen::document::Document::load(folder.0.path().join(name)).is_ok());
        assert!(error(name, &nested(101)).contains("deeper than the limit of 100 levels"));
        assert!(error(name, &nested(100_000)).contains("limit"));
    }
}

#[test]
fn aliases_cannot_multiply_without_limit() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10));
    let many = format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    let long = format!("a0: &a0 {}\nb: [{}]", "x".repeat(1 << 20), "*a0,".repeat(10_000));
    for text in [many, long] {
        let message = error("api.yaml", &text);
        assert!(message.contains("aliases repeat more than the limit"), "{message:.300}");
    }
}

#[test]
fn a_file_over_the_limit_is_refused() {
    let folder = Folder::with(&[]);
    File::create(folder.0.path().join("api.json")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert!(folder.load("api.json").unwrap_err().contains("over the limit of 64 MiB"));
}
