//! `attach_file` and `read_attachment`.

mod limits;
mod made;
mod office;
mod pdf;
mod pictures;
mod text;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Client, Memos, assert_mentions, on_each_memos};

/// One pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

async fn stored(memos: &Memos, attachment: &Value) -> Vec<u8> {
    let path = format!("/file/{}/file", attachment["name"].as_str().unwrap());
    memos.ana.raw("GET", &path, &Value::Null).await.body().to_vec()
}

async fn texts(tools: &Client, arguments: Value) -> Vec<String> {
    let result = tools.raw("read_attachment", arguments).await.unwrap();
    assert_ne!(result.is_error, Some(true), "{result:?}");
    result.content.iter().map(|block| block.as_text().unwrap().text.clone()).collect()
}

/// The blocks that `read_attachment` gives for each file, joined by line breaks.
async fn read_each(files: &[(&str, &[u8])]) -> Vec<String> {
    let memos = Memos::start().await;
    let tools = memos.stdio(&[]).await;
    let mut read = Vec::new();
    for (number, (filename, bytes)) in files.iter().enumerate() {
        let id = format!("f{number}");
        memos.ana.file(&id, filename, bytes, None).await;
        read.push(texts(&tools, json!({"name": id})).await.join("\n"));
    }
    read
}

async fn read_one(filename: &str, bytes: &[u8]) -> String {
    read_each(&[(filename, bytes)]).await.remove(0)
}

#[tokio::test]
async fn each_source_adds_a_file_and_keeps_the_others() {
    on_each_memos(async |memos| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("résumé.bin"), [0, 159, 255]).unwrap();
        memos.ana.memo("a", "a").await;
        memos.ana.file("first", "first.txt", b"first", Some("a")).await;
        let tools = memos.tools_as(&memos.ana, &["--files", folder.path().to_str().unwrap()]).await;

        for (arguments, filename, bytes) in [
            (json!({"memo": "a", "filename": "a.txt", "text": "é\r\n", "base64": "", "path": ""}), "a.txt", "é\r\n".as_bytes()),
            (json!({"memo": "memos/a", "filename": "b.bin", "base64": "AP8A\n/w"}), "b.bin", &[0, 255, 0, 255]),
            (json!({"memo": "a", "path": "résumé.bin"}), "résumé.bin", &[0, 159, 255]),
        ] {
            let attachment = tools.ok("attach_file", arguments).await;
            assert_eq!((&attachment["filename"], &attachment["memo"]), (&json!(filename), &json!("memos/a")));
            assert_eq!(stored(memos, &attachment).await, bytes);
        }
        assert_eq!(memos.ana.files("a").await.len(), 4);
    })
    .await;
}

#[tokio::test]
async fn a_path_needs_the_folder_and_a_local_caller() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "a").await;
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("files");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("inside.txt"), "inside").unwrap();
    std::fs::write(root.path().join("outside.txt"), "outside").unwrap();
    let flags = ["--files", folder.to_str().unwrap()];
    let inside = json!({"memo": "a", "path": "inside.txt"});

    assert_mentions(
        &memos.tools().await.refused("attach_file", inside.clone()).await,
        &["--files"],
    );
    let served = memos.serve(&flags).await;
    assert_mentions(
        &served.client(&memos.ana.token).await.refused("attach_file", inside).await,
        &["HTTP"],
    );
    let tools = memos.stdio(&flags).await;
    for (arguments, expected) in [
        (json!({"memo": "a", "path": "../outside.txt"}), "outside the --files folder"),
        (
            json!({"memo": "a", "path": root.path().join("outside.txt")}),
            "outside the --files folder",
        ),
        (json!({"memo": "a", "path": "missing.txt"}), "missing.txt"),
        (json!({"memo": "a", "path": "inside.txt", "text": "x"}), "exactly one"),
        (json!({"memo": "a", "filename": "a.txt"}), "exactly one"),
        (json!({"memo": "a", "text": "x"}), "filename"),
        (json!({"memo": "a", "filename": "a.bin", "base64": "not base64!"}), "base64"),
        (json!({"memo": "nothing", "filename": "a.txt", "text": "x"}), "404"),
    ] {
        assert_mentions(&tools.refused("attach_file", arguments).await, &[expected]);
    }
    assert_eq!(memos.ana.get("attachments").await["attachments"], json!([]));
}

#[tokio::test]
async fn a_long_text_is_read_in_parts() {
    on_each_memos(async |memos| {
        let text = "日本語 and é, 🥖\n".repeat(150);
        memos.ana.file("t", "t.txt", text.as_bytes(), None).await;
        let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "1000"]).await;
        let mut read = String::new();
        loop {
            let blocks =
                texts(&tools, json!({"name": "attachments/t", "offset": read.len()})).await;
            assert!(blocks.concat().len() <= 1000);
            read += &blocks[0];
            let Some(notice) = blocks.get(1) else { break };
            assert_mentions(notice, &[&format!("offset {}", read.len())]);
        }
        assert_eq!(read, text);
        assert_mentions(
            &tools.refused("read_attachment", json!({"name": "t", "offset": 99999})).await,
            &[&format!("{} bytes", text.len())],
        );
    })
    .await;
}

#[tokio::test]
async fn a_picture_is_shown_and_anything_else_described() {
    on_each_memos(async |memos| {
        memos.ana.file("p", "p.png", &BASE64_STANDARD.decode(PNG).unwrap(), None).await;
        memos.ana.file("j", "j.json", "\u{feff}{\"a\": 1}".as_bytes(), None).await;
        memos.ana.file("d", "a report.pdf", b"%PDF-1.7", None).await;
        memos.ana.file("w", "wide.txt", b"\xff\xfea\0b\0", None).await;
        memos.ben.file("bens", "b.txt", b"secret", None).await;
        let tools = memos.tools().await;

        let picture = tools.raw("read_attachment", json!({"name": "p"})).await.unwrap();
        let image = picture.content[0].as_image().unwrap();
        let signature: &[u8] =
            if image.mime_type == "image/png" { b"\x89PNG" } else { b"\xff\xd8" };
        assert!(
            BASE64_STANDARD.decode(&image.data).unwrap().starts_with(signature),
            "{}",
            image.mime_type
        );
        assert_eq!(picture.structured_content, None);

        assert_eq!(texts(&tools, json!({"name": "j"})).await, [r#"{"a": 1}"#]);
        let url = format!("{}/file/attachments/d/a%20report.pdf", memos.url);
        assert_mentions(
            &texts(&tools, json!({"name": "d"})).await[0],
            &["application/pdf", "damaged", &url],
        );
        assert_eq!(texts(&tools, json!({"name": "w"})).await, ["ab"]);
        assert_mentions(
            &tools.refused("read_attachment", json!({"name": "nothing"})).await,
            &["404"],
        );
        let ben = memos.tools_as(&memos.ben, &[]).await;
        assert_mentions(&ben.refused("read_attachment", json!({"name": "j"})).await, &["403"]);
    })
    .await;
}
