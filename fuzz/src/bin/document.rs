//! An OpenAPI document, through the normaliser and the generator. The files in
//! `memos-mcp-codegen/tests/generator/cases/` make good seeds.

#![no_main]

use memos_mcp_codegen::{Checked, document::Document};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    // Keeps a `$ref` inside the folder, whether its dots are written out or escaped.
    if text.windows(2).any(|pair| matches!(pair, b".." | b"2e" | b"2E" | b".\\")) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("api.yaml");
    std::fs::write(&path, text).unwrap();
    match Document::load(&path) {
        Ok(document) => {
            drop(document.warnings().to_string());
            Checked::all(&document).expand().unwrap_or_else(|bug| panic!("{bug}"));
        }
        Err(report) => assert!(!report.to_string().is_empty()),
    }
});
