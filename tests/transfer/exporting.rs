//! What a later export does to the folder.

use std::fs;

use serde_json::json;

use crate::{
    contents, folder_with, here, put,
    support::{Fate, Memos, assert_mentions, each, reply},
    text,
};

#[tokio::test]
async fn a_later_run_writes_only_what_changed_and_keeps_what_is_not_its_own() {
    let (memos, folder) = (Memos::start().await, folder_with(&[("mine.md", "Not from Memos")]));
    for title in ["Mine", "Edited", "Changed", "Renamed", "Deleted", "Still"] {
        memos.ana.memo(&title.to_lowercase(), title).await;
    }
    memos.ana.file("file", "a.txt", b"bytes", Some("still")).await;
    let tools = memos.over(&folder);
    assert_eq!(tools.ok("export_notes", here()).await["notes"], 6);

    put(folder.path(), "Edited.md", "My own words");
    for (id, content) in [("edited", "Now"), ("changed", "Changed\nmore"), ("renamed", "New name")]
    {
        memos.ana.patch(&format!("memos/{id}"), json!({"content": content})).await;
    }
    memos.ana.delete("memos/deleted").await;
    tools.tap.take();
    let summary = tools.ok("export_notes", here()).await;
    let counts = ["notes", "unchanged", "files", "gone"].map(|key| summary[key].clone());
    assert_eq!(counts, [2, 2, 0, 1]);
    assert_eq!(each(&summary["skipped"], "/file"), ["Edited.md"]);
    assert!(tools.tap.take().iter().all(|request| !request.uri.path().starts_with("/file")));
    let files = contents(folder.path());
    let notes =
        ["Changed.md", "Deleted.md", "Edited.md", "Mine (mine).md", "New name.md", "Still.md"];
    assert_eq!(
        Vec::from_iter(files.keys()),
        [&notes[..], &["files/file/a.txt", "mine.md"]].concat()
    );
    assert_eq!([&files["Edited.md"], &files["mine.md"]], ["My own words", "Not from Memos"]);
    assert!(files["Changed.md"].ends_with("Changed\nmore\n"));
}

#[tokio::test]
async fn a_killed_export_goes_on_and_a_lost_file_stops_nothing() {
    let memos = Memos::start().await;
    for id in ["a", "b", "c"] {
        memos.ana.memo(id, "Same title").await;
        memos.ana.file(id, "f.txt", id.as_bytes(), Some(id)).await;
    }
    let whole = folder_with(&[]);
    let tools = memos.over(&whole);
    tools.tap.decide(|request| match request.uri.path().starts_with("/file/attachments/b") {
        true => Fate::Answer(reply(200, "<!doctype html>")),
        false => Fate::Pass,
    });
    let summary = tools.ok("export_notes", here()).await;
    assert_eq!(each(&summary["failed"], "/file"), ["files/b/f.txt"]);
    assert_eq!(contents(whole.path()).len(), 5);
    assert_eq!(memos.over(&whole).ok("export_notes", here()).await["files"], 1);

    for requests in 0..8 {
        let folder = folder_with(&[(".memos-export.part", "half")]);
        memos.over(&folder).kill_after(requests, "export_notes", here()).await;
        memos.over(&folder).ok("export_notes", here()).await;
        assert_eq!(contents(folder.path()), contents(whole.path()));
    }
}

#[tokio::test]
async fn a_file_that_was_replaced_by_one_of_its_size_is_written_again() {
    let (memos, folder) = (Memos::start().await, folder_with(&[]));
    memos.ana.memo("a", "Title").await;
    memos.ana.file("f", "f.txt", b"old", Some("a")).await;
    memos.over(&folder).ok("export_notes", here()).await;
    let copy = std::fs::File::options().write(true).open(folder.path().join("files/f/f.txt"));
    copy.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    memos.ana.delete("attachments/f").await;
    memos.ana.file("f", "f.txt", b"new", Some("a")).await;
    memos.over(&folder).ok("export_notes", here()).await;
    assert_eq!(contents(folder.path())["files/f/f.txt"], "new");
}

#[tokio::test]
async fn two_exports_do_not_share_a_folder() {
    let (memos, folder) = (Memos::start().await, folder_with(&[]));
    let ledger = fs::File::create(folder.path().join(".memos-export")).unwrap();
    ledger.lock().unwrap();
    let run = memos.run(&["export", text(&folder), "--read-only"]).await;
    assert_eq!(run.code, Some(1));
    assert_mentions(&run.stderr, &["another export"]);
    drop(ledger);
    assert_eq!(memos.run(&["export", text(&folder), "--read-only"]).await.code, Some(0));
}

#[tokio::test]
async fn what_is_added_to_an_exported_note_is_imported_with_it() {
    let (memos, folder) = (Memos::start().await, folder_with(&[]));
    memos.ana.memo("a", "First").await;
    memos.ana.memo("b", "Second").await;
    memos.ana.file("f", "f.txt", b"x", Some("a")).await;
    memos.over(&folder).ok("export_notes", here()).await;
    let note = contents(folder.path())["First.md"].replace("-->\n\n", "-->  \nInside\n")
        + "See [[Second]].";
    put(folder.path(), "First.md", format!("\u{feff}{}", note.replace('\n', "\r\n")));

    let empty = memos.empty_twin().await;
    empty.over(&folder).ok("import_notes", here()).await;
    assert_eq!(empty.ana.content("a").await, "First\nInside\nSee [Second](/memos/b).");
    assert_eq!(empty.ana.references("a").await, ["b"]);
    assert_eq!(empty.ana.files("a").await, ["f"]);
}
