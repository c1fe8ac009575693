//! Reading documents and `.proto` files, and comparing them.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod bad_input;
mod changes;
#[cfg(feature = "overlay")]
mod corrections;
mod operations;
mod overlay;
mod property;
#[cfg(feature = "proto")]
mod protos;
mod references;
mod schemas;

use std::fs;

use memos_mcp_codegen::document::{Document, FLAW};
use serde_json::Value;
use tempfile::TempDir;

/// Files in a temporary folder.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    /// Whatever loads must also be OpenAPI 3.0.
    fn load(&self, name: &str) -> Result<Document, String> {
        let document = Document::load(self.0.path().join(name)).map_err(|it| self.relative(it))?;
        let root = document.root();
        let typed = serde_json::from_value::<openapiv3::OpenAPI>(root.clone());
        assert!(typed.is_ok(), "{typed:?} in {root}");
        Ok(document)
    }

    /// Text without the folder's random name.
    fn relative(&self, text: impl ToString) -> String {
        text.to_string().replace(&format!("{}/", self.0.path().display()), "")
    }
}

/// A document from the YAML that follows its version.
fn load(yaml: &str) -> Document {
    let text = format!("openapi: 3.1.0\n{yaml}");
    Folder::with(&[("api.yaml", &text)]).load("api.yaml").unwrap()
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

fn warnings(document: &Document) -> Vec<String> {
    document.warnings().iter().map(|warning| warning.message.clone()).collect()
}

fn flaw<'a>(document: &'a Document, marked: &Value) -> &'a str {
    &document.flaw(&marked[FLAW]).unwrap().message
}
