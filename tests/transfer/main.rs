//! Exporting and importing, through the commands and the tools.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "this is test code")]

#[path = "../support/mod.rs"]
mod support;

mod exporting;
mod importing;
mod promises;
mod round_trip;

use std::{collections::BTreeMap, fs, path::Path};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use support::{Direct, Memos};
use tempfile::TempDir;

fn picture() -> Vec<u8> {
    let one_pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
    BASE64_STANDARD.decode(one_pixel).unwrap()
}

fn put(folder: &Path, path: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    fs::write(folder.join(path), content).unwrap();
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, content)| put(folder.path(), path, content));
    folder
}

/// Every file below a folder, by its path, apart from the ledger.
fn contents(folder: &Path) -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let below = contents(&entry.path()).into_iter();
            all.extend(below.map(|(path, content)| (format!("{name}/{path}"), content)));
        } else if name != ".memos-export" {
            all.insert(name, String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into());
        }
    }
    all
}

fn text(folder: &TempDir) -> &str {
    folder.path().to_str().unwrap()
}

fn here() -> Value {
    serde_json::json!({"path": "."})
}

impl Memos {
    fn over(&self, folder: &TempDir) -> Direct {
        self.direct(&["--files", text(folder)])
    }

    /// Another Memos of the same release, with nothing in it.
    async fn empty_twin(&self) -> Self {
        if support::is_live() { Self::start().await } else { Self::playing(self.release).await }
    }

    /// Ana's memo that has this as its first line.
    async fn titled(&self, line: &str) -> Value {
        let all = [self.ana.memos("").await, self.ana.memos("state=ARCHIVED").await].concat();
        let has_it = |memo: &&Value| memo["content"].as_str().unwrap().lines().next() == Some(line);
        all.iter().find(has_it).unwrap_or_else(|| panic!("no {line:?} in {all:#?}")).clone()
    }
}
