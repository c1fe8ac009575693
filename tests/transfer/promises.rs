//! What holds for every tool: hidden memos stay hidden, others are shown nothing unasked, and only
//! the folder is touched.

use serde_json::json;

use crate::{
    contents, folder_with, here, put,
    support::{Memos, assert_mentions, each, on_each_memos},
    text,
};

#[tokio::test]
async fn the_tools_are_only_for_a_local_caller_with_a_folder() {
    let (memos, folder) = (Memos::start().await, folder_with(&[("a.md", "x")]));
    let flags = ["--files", text(&folder)];
    let served = memos.serve(&flags).await;
    for (client, is_listed) in [
        (memos.stdio(&flags).await, true),
        (memos.stdio(&[]).await, false),
        (served.client(&memos.ana.token).await, false),
    ] {
        let names = client.tool_names().await;
        let listed = ["export_notes", "import_notes"].map(|tool| names.contains(&tool.to_owned()));
        assert_eq!(listed, [is_listed; 2]);
    }
    let mut remote = memos.over(&folder);
    remote.caller.local = false;
    for tool in ["export_notes", "import_notes"] {
        assert_mentions(&remote.refused(tool, here()).await, &["own machine"]);
    }
    assert_mentions(
        &memos.run(&["import", text(&folder), "--read-only"]).await.stderr,
        &["--read-only"],
    );
    assert!(memos.ana.memos("").await.is_empty());
}

#[cfg(unix)]
#[tokio::test]
async fn nothing_outside_the_folder_is_read_or_written() {
    use std::os::unix::fs::symlink;

    let memos = Memos::start().await;
    let root =
        folder_with(&[("out/secret.md", "secret"), ("files/vault/.git/secret.txt", "secret")]);
    let (outside, files) = (root.path().join("out"), root.path().join("files"));
    let absolute = outside.join("secret.md");
    let links = format!(
        "![](../../out/secret.md) ![]({}) ![[secret]] ![[link.txt]] ![](up/secret.md) ![](.git/secret.txt)",
        absolute.display()
    );
    put(&files, "vault/a.md", links);
    for (link, target) in [("link.txt", &absolute), ("link.md", &absolute), ("up", &outside)] {
        symlink(target, files.join("vault").join(link)).unwrap();
    }
    let tools = memos.direct(&["--files", files.to_str().unwrap()]);
    let summary = tools.ok("import_notes", json!({"path": files.join("vault")})).await;
    assert_eq!([&summary["notes"], &summary["files"]], [1, 0]);
    assert_eq!(summary["skipped"].as_array().unwrap().len(), 3);

    for path in ["../out", "vault/up", "vault/up/new", outside.to_str().unwrap()] {
        for tool in ["export_notes", "import_notes"] {
            tools.refused(tool, json!({"path": path})).await;
        }
    }
    memos.ana.memo("b", "B").await;
    memos.ana.file("f", "f.txt", b"x", Some("b")).await;
    symlink(&outside, files.join("vault/files")).unwrap();
    symlink(&absolute, files.join("vault/.memos-export.part")).unwrap();
    let summary = tools.ok("export_notes", json!({"path": "vault"})).await;
    assert_eq!(each(&summary["failed"], "/file"), ["files/f/f.txt"]);
    assert_eq!(Vec::from_iter(contents(&outside).into_values()), ["secret"]);
}

#[tokio::test]
async fn hidden_memos_go_neither_out_nor_in() {
    on_each_memos(async |memos| {
        let folder = folder_with(&[]);
        memos.ana.memo("open", "Open").await;
        memos.ana.memo("secret", "Secret #Diary/2026").await;
        memos.ana.file("secret", "secret.txt", b"secret", Some("secret")).await;
        memos.comment(&memos.ana, "secret", "secret2", "Secret comment").await;
        memos.ana.refer("open", &["secret"]).await;
        let flags = ["--files", text(&folder), "--hide-tags", "diary"];
        let hiding = memos.direct(&flags);
        let summary = hiding.ok("export_notes", here()).await;
        assert_eq!([&summary["notes"], &summary["hidden"]], [1, 1]);
        let mut seen = format!("{summary} {:?}", contents(folder.path()));

        memos.over(&folder).ok("export_notes", here()).await;
        seen += &hiding.ok("export_notes", here()).await.to_string();
        let attach = json!({"memo": "open", "path": ".memos-export"});
        assert_mentions(&hiding.refused("attach_file", attach).await, &["export"]);
        memos.ana.patch("memos/open", json!({"content": "Changed #diary"})).await;
        let summary = hiding.ok("import_notes", here()).await;
        assert!(summary["hidden"] == 3 && !summary.to_string().contains("Open"), "{summary}");

        let empty = memos.empty_twin().await;
        let summary = empty.direct(&flags).ok("import_notes", here()).await;
        assert_eq!([&summary["notes"], &summary["hidden"]], [1, 2]);
        seen += &summary.to_string();
        assert!(!seen.to_lowercase().contains("secret"), "{seen}");
    })
    .await;
}

#[tokio::test]
async fn remote_pictures_ask_once_and_bookmarks_stay() {
    on_each_memos(async |memos| {
        let folder = folder_with(&[
            ("a.md", "![](https://example.com/a.png) [[b]]"),
            ("b.md", "![](https://example.com/b.png)\n\nhttps://example.com/b"),
            ("c.md", "https://example.com/page"),
        ]);
        let flags = ["--files", text(&folder)];
        let declining = memos.tools_as(&memos.ana, &flags).await.never_agreeing();
        declining.ok("import_notes", json!({"path": ".", "dry_run": true})).await;
        declining.refused("import_notes", here()).await;
        assert!(memos.ana.memos("").await.is_empty());

        let refusing =
            memos.tools_as(&memos.ana, &[&flags[..], &["--risky", "refuse"]].concat()).await;
        let summary = refusing.ok("import_notes", here()).await;
        assert_eq!(each(&summary["failed"], "/file"), ["a.md", "b.md"]);
        assert_eq!(memos.titled("# c").await["content"], "# c\n\nhttps://example.com/page");

        let tools = memos.tools_as(&memos.ana, &flags).await;
        assert_eq!(tools.ok("import_notes", here()).await["notes"], 2);
        assert_eq!(tools.ok("import_notes", here()).await["unchanged"], 3);
        let [question] = &tools.questions()[..] else { panic!("{:?}", tools.questions()) };
        assert_mentions(question, &["example.com/a.png", "example.com/b.png"]);
    })
    .await;
}

#[tokio::test]
async fn nothing_is_added_to_a_memo_that_others_can_read() {
    on_each_memos(async |memos| {
        let folder = folder_with(&[]);
        memos.ana.memo("memo", "Memo").await;
        memos.ana.memo("other", "Other").await;
        memos.ana.refer("memo", &["other"]).await;
        memos.comment(&memos.ana, "memo", "aside", "Between us").await;
        memos.over(&folder).ok("export_notes", here()).await;
        memos.ana.delete("memos/aside").await;
        memos.ana.delete("memos/other").await;
        memos.ana.patch("memos/memo", json!({"visibility": "PUBLIC"})).await;

        let summary = memos.over(&folder).ok("import_notes", here()).await;
        assert_eq!(each(&summary["skipped"], "/file"), ["comments/Between us.md"]);
        assert!(memos.ana.exists("memos/other").await && !memos.ana.exists("memos/aside").await);
        assert!(memos.ana.references("memo").await.is_empty());

        memos.ana.delete("memos/other").await;
        memos.ana.patch("memos/memo", json!({"visibility": "PRIVATE"})).await;
        memos.ana.post("memos/memo/shares", json!({})).await;
        let summary = memos.over(&folder).ok("import_notes", here()).await;
        assert_eq!(summary["failed"], json!([]));
        assert!(memos.ana.references("memo").await.is_empty());
    })
    .await;
}
