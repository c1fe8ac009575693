//! Pictures at full size, and OCR.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{made::fixture, texts};
use crate::support::{Client, Memos, Output, assert_mentions, on_each_memos};

const OCR: [&str; 2] = ["--ocr", "eng"];

/// What is said beside the picture.
async fn words(tools: &Client, name: &str) -> String {
    let result = tools.raw("read_attachment", json!({"name": name})).await.unwrap();
    assert!(result.content[0].as_image().is_some(), "{result:?}");
    result.content[1..].iter().map(|block| block.as_text().unwrap().text.clone()).collect()
}

#[tokio::test]
async fn a_picture_can_be_had_at_full_size() {
    on_each_memos(async |memos| {
        let receipt = fixture("receipt.png");
        memos.ana.file("r", "r.png", &receipt, None).await;
        let arguments = json!({"name": "r", "full_size": true});
        let result = memos.tools().await.raw("read_attachment", arguments).await.unwrap();
        let shown = BASE64_STANDARD.decode(&result.content[0].as_image().unwrap().data).unwrap();
        assert_eq!((shown, result.content.len()), (receipt, 1));
    })
    .await;
}

#[tokio::test]
#[ignore = "needs tesseract with English"]
async fn ocr_reads_only_the_callers_own_pictures_and_scans() {
    on_each_memos(async |memos| {
        memos.ana.memo("mine", "Shopping").await;
        memos.ana.file("mine", "r.png", &fixture("receipt.png"), Some("mine")).await;
        memos.ana.file("scan", "r.pdf", &fixture("receipt_scan.pdf"), None).await;
        memos.ben.memo_with("his", json!({"content": "Mine", "visibility": "PUBLIC"})).await;
        memos.ben.file("his", "r.png", &fixture("receipt.png"), Some("his")).await;

        let tools = memos.stdio(&OCR).await;
        let expected = ["Medlar jam", "TOTAL 13.15", "Machine-read"];
        assert_mentions(&words(&tools, "mine").await, &expected);
        assert_mentions(&texts(&tools, json!({"name": "scan"})).await.concat(), &expected);
        assert_eq!(words(&tools, "his").await, "");
        assert_eq!(words(&memos.tools().await, "mine").await, "");
    })
    .await;
}

#[tokio::test]
#[ignore = "needs tesseract with English"]
async fn a_missing_program_or_language_is_named() {
    let memos = Memos::start().await;
    let good = memos.run(&["doctor", "--ocr", "eng"]).await;
    assert_eq!(good.code, Some(0), "{good:?}");
    assert_mentions(&good.stdout, &["tesseract, with eng"]);

    let unknown = memos.run(&["doctor", "--ocr", "eng+english"]).await;
    assert_eq!(unknown.code, Some(1));
    assert_mentions(&unknown.all(), &["no language `english`", "eng"]);

    let empty = tempfile::tempdir().unwrap();
    let mut doctor = memos.program();
    let output = doctor.arg("doctor").args(OCR).env("PATH", empty.path()).output().await.unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["`tesseract`", "Install"]);

    memos.ana.file("r", "r.png", &fixture("receipt.png"), None).await;
    let tools = Client::of_program(memos.program().args(OCR).env("PATH", empty.path())).await;
    assert_mentions(&words(&tools, "r").await, &["Not read", "doctor"]);
}

#[tokio::test]
#[ignore = "needs tesseract with English"]
async fn search_finds_a_receipt_by_a_word_on_it() {
    on_each_memos(async |memos| {
        memos.ana.memo("mine", "Shopping").await;
        memos.ana.file("mine", "r.png", &fixture("receipt.png"), Some("mine")).await;
        memos.ben.memo_with("his", json!({"content": "Shopping", "visibility": "PUBLIC"})).await;
        memos.ben.file("his", "r.png", &fixture("receipt.png"), Some("his")).await;
        let (folder, empty) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let flags = ["--history", folder.path().to_str().unwrap(), "--cache", "on"];
        let search = ["call", "search_memos", r#"{"query": "sourdough"}"#];

        // The last process has no tesseract, so its answer is from the copy on disk.
        let path = std::env::var_os("PATH").unwrap();
        for (ocr, path, hits) in
            [("", &*path, 0), ("eng", &path, 1), ("eng", empty.path().as_os_str(), 1)]
        {
            let mut program = memos.program();
            let output = Output::of(
                program.args(flags).args(search).env("MEMOS_OCR", ocr).env("PATH", path),
            )
            .await;
            let found: Value = serde_json::from_str(&output.stdout).unwrap();
            assert_eq!(found["total"], hits, "{found}");
            if hits > 0 {
                assert_eq!(found["memos"][0]["name"], "memos/mine");
                assert_eq!(found["memos"][0]["found_in"][0]["machine_read"], true, "{found}");
            }
        }
    })
    .await;
}
