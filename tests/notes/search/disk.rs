//! The copy that one process leaves for the next.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;
use tempfile::TempDir;

use super::ids;
use crate::support::{Direct, Memos, Output, Rest, on_each_memos};

fn process(memos: &Memos, user: &Rest, folder: &TempDir) -> Direct {
    memos.direct_as(user, &["--history", folder.path().to_str().unwrap(), "--cache", "on"])
}

/// How many threads and files it has read since it was last asked.
fn parts_read(tools: &Direct) -> [usize; 2] {
    let sent: Vec<String> = tools.tap.take().iter().map(|it| it.uri.to_string()).collect();
    ["/comments", "/file/"].map(|part| sent.iter().filter(|uri| uri.contains(part)).count())
}

fn entries(history: &Path) -> Vec<PathBuf> {
    let list =
        |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    list(history.join("search")).flat_map(list).collect()
}

async fn notebook(memos: &Memos) {
    for number in 0..12 {
        memos.ana.memo(&format!("m{number}"), "Walk").await;
        memos.comment(&memos.ana, &format!("m{number}"), &format!("c{number}"), "heron").await;
    }
    memos.ana.file("f", "f.txt", b"otter", Some("m2")).await;
    memos.ana.file("g", "g.pdf", b"damaged", Some("m2")).await;
}

#[tokio::test]
async fn a_second_process_reads_only_what_changed() {
    on_each_memos(async |memos| {
        notebook(memos).await;
        let folder = TempDir::new().unwrap();
        let first = process(memos, &memos.ana, &folder);
        assert_eq!(first.ok("search_memos", json!({"query": "otters"})).await["total"], 1);
        assert_eq!(parts_read(&first)[1], 2);

        memos.comment(&memos.ana, "m3", "new", "An otter too").await;
        memos.ana.delete("memos/m4").await;
        let second = process(memos, &memos.ana, &folder);
        let otters = second.ok("search_memos", json!({"query": "otters", "sort": "newest"})).await;
        assert_eq!(ids(&otters["memos"]), ["m3", "m2"]);
        let [threads, files] = parts_read(&second);
        assert!(threads <= 1 && files == 0, "{threads} threads, {files} files");
        assert_eq!(second.ok("search_memos", json!({"query": "walk"})).await["total"], 11);
    })
    .await;
}

#[tokio::test]
async fn the_copy_is_sealed_and_only_a_cache() {
    let (memos, folder) = (Memos::start().await, TempDir::new().unwrap());
    notebook(&memos).await;
    let downloads = async |user: &Rest| {
        let tools = process(&memos, user, &folder);
        assert_eq!(tools.ok("search_memos", json!({"query": "otters"})).await["total"], 1);
        parts_read(&tools)[1]
    };
    // Several processes may fill it at once.
    tokio::join!(downloads(&memos.ana), downloads(&memos.ana));
    downloads(&memos.ana).await;
    assert_eq!(downloads(&memos.ana).await, 0);
    let saved = entries(folder.path());
    assert_eq!(saved.len(), 3);
    for path in &saved {
        let mut bytes = fs::read(path).unwrap();
        let text = format!("{} {}", path.display(), String::from_utf8_lossy(&bytes));
        assert!(["otter", "heron", "memos/", &memos.ana.token].iter().all(|it| !text.contains(it)));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
        bytes[20] ^= 1;
        fs::write(path, bytes).unwrap();
    }
    assert_eq!([downloads(&memos.ana).await, downloads(&memos.ana).await], [2, 0]);

    memos.ana.delete("attachments/g").await;
    downloads(&memos.ana).await;
    assert_eq!(entries(folder.path()).len(), 2);
    assert_eq!(downloads(&memos.new_token(&memos.ana).await).await, 1);
}

#[tokio::test]
async fn the_command_keeps_a_copy_unless_told_not_to_and_erases_it() {
    let (memos, folder) = (Memos::start().await, TempDir::new().unwrap());
    memos.ana.memo("a", "Walk").await;
    let search = ["call", "search_memos", r#"{"query":"walk"}"#];
    for (arguments, kept) in [
        (&[&search[..], &["--cache", "off"]].concat()[..], 0),
        (&search, 1),
        (&["history", "--erase"], 0),
    ] {
        let output =
            Output::of(memos.program().env("MEMOS_HISTORY", folder.path()).args(arguments)).await;
        assert_eq!((output.code, entries(folder.path()).len()), (Some(0), kept), "{output:?}");
    }
    let served = memos.serve(&["--history", folder.path().to_str().unwrap()]).await;
    served.client(&memos.ana.token).await.ok("search_memos", json!({"query": "walk"})).await;
    assert_eq!(entries(folder.path()).len(), 0);
}
