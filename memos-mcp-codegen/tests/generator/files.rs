//! Uploading from, and saving to, the operator's folder.

#![allow(clippy::unwrap_used)]

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::{
    results::tools,
    stand_in::{StandIn, reply},
};

static BYTES: [u8; 71_000] = [0xff; 71_000];

fn without_folder() -> StandIn {
    StandIn::giving(tools, reply(200, &[("content-type", "application/zip")], &BYTES[..]))
}

/// The tools with the folder `files`, which has `outside` beside it.
fn with_folder() -> (StandIn, TempDir) {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("files")).unwrap();
    fs::write(root.path().join("outside"), "private").unwrap();
    let mut api = without_folder();
    api.tools.set_files(root.path().join("files")).unwrap();
    (api, root)
}

#[test]
fn a_download_that_is_not_delivered_is_an_error_that_names_the_way_out() {
    assert!(without_folder().error("get_file", json!({"name": "a"})).contains("--files DIR"));
    assert!(with_folder().0.error("get_file", json!({"name": "a"})).contains("`save_to`"));
    assert!(
        without_folder()
            .error("get_file", json!({"name": "a", "save_to": "a"}))
            .contains("unknown name")
    );
}

#[test]
fn a_download_is_saved_and_overwrites_nothing() {
    let (api, root) = with_folder();
    let arguments = json!({"name": "a", "save_to": "new/a.zip"});
    assert_eq!(api.result("get_file", arguments.clone())["bytes"], BYTES.len());
    assert_eq!(fs::read(root.path().join("files/new/a.zip")).unwrap(), BYTES);

    api.requests();
    assert!(api.error("get_file", arguments).contains("no file is overwritten"));
    assert!(api.requests().is_empty());
}

#[test]
fn a_file_is_uploaded_from_its_path() {
    let (api, root) = with_folder();
    for content in [&b"\0\xff"[..], b""] {
        let path = root.path().join("files/a.bin");
        fs::write(&path, content).unwrap();
        for path in [json!("a.bin"), json!(path)] {
            api.result("put_file", json!({"name": "a", "body": {"path": path}}));
            assert_eq!(api.requests()[0].body(), content);
        }
    }
    let both = json!({"name": "a", "body": {"path": "a.bin", "text": "a"}});
    assert!(api.error("put_file", both).contains("only one of"));
}

#[cfg(unix)]
#[test]
fn no_path_leads_out_of_the_folder_and_no_remote_caller_gets_in() {
    let (mut api, root) = with_folder();
    std::os::unix::fs::symlink("..", root.path().join("files/up")).unwrap();
    for folder in ["..", "up", root.path().to_str().unwrap()] {
        let upload = json!({"name": "a", "body": {"path": format!("{folder}/outside")}});
        assert!(api.error("put_file", upload).contains("outside the --files folder"));
        let download = json!({"name": "a", "save_to": format!("{folder}/new")});
        assert!(api.error("get_file", download).contains("outside the --files folder"));
    }
    api.caller.local = false;
    assert!(api.error("get_file", json!({"name": "a", "save_to": "a"})).contains("own machine"));
    assert!(
        api.error("put_file", json!({"name": "a", "body": {"path": "a"}})).contains("own machine")
    );
    assert!(api.requests().is_empty() && !root.path().join("new").exists());
}
