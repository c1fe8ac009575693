//! No file takes the server down, and a long one is parsed once.

use memos_mcp::{Caller, Credentials, Options, tasks::ReadAttachmentInput};
use serde_json::json;

use super::{
    made::{docx, fixture, pdf, showing},
    texts,
};
use crate::support::{Memos, assert_mentions};

/// What an embedder's call gives for ana's file `f`.
async fn embedded(memos: &Memos, options: &Options) -> String {
    let tools = memos_mcp::tools(memos.backend(), options).unwrap();
    let cx = tools.context(Caller::local(Credentials::bearer(&memos.ana.token).unwrap()));
    let input = ReadAttachmentInput { name: "f".to_owned(), ..Default::default() };
    let content = cx.call(input).await.unwrap();
    content.0.iter().map(|block| block.as_text().unwrap().text.clone()).collect()
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_heavy_page_is_lost_alone_and_the_server_stays_small() {
    use crate::support::Served;

    let memos = Memos::start().await;
    let report = pdf(&[&showing("(Before) Tj"), "/Heavy Do", &showing("(After) Tj")], "");
    memos.ana.file("report", "report.pdf", &report, None).await;
    memos.ana.file("drawing", "drawing.pdf", &fixture("cad_4mb_page.pdf"), None).await;

    let mut capped = tokio::process::Command::new("sh");
    capped.args(["-c", r#"ulimit -v 524288 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_memos-mcp")]);
    // Each thread takes address space, so their number must not depend on the machine.
    capped.env_clear().env("MEMOS_URL", &memos.url).env("TOKIO_WORKER_THREADS", "2");
    capped.kill_on_drop(true);
    for served in [memos.serve(&[]).await, Served::start(capped, &[]).await] {
        let tools = served.client(&memos.ana.token).await;
        assert_eq!(
            texts(&tools, json!({"name": "report"})).await,
            ["Before\n\nAfter", "[Not read: page 2 (too heavy to read).]"]
        );
        assert_mentions(&texts(&tools, json!({"name": "drawing"})).await[0], &["waffle factory"]);

        let status = format!("/proc/{}/status", served.process.id().unwrap());
        let status = std::fs::read_to_string(status).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let kibibytes: usize = peak.trim_end_matches("kB").trim().parse().unwrap();
        assert!(kibibytes < 100 << 10, "{peak}");
    }
}

#[tokio::test]
async fn an_embedder_reads_in_process_or_names_a_reader() {
    let memos = Memos::start().await;
    let file = pdf(&[&showing("(Cover) Tj"), &" ".repeat(7 << 20)], "");
    memos.ana.file("f", "a.pdf", &file, None).await;
    for (reader, expected) in [
        (None, "Cover[Not read: page 2 (too heavy to read).]"),
        (Some(env!("CARGO_BIN_EXE_memos-mcp")), "Cover[Not read: page 2 (too heavy to read).]"),
        (Some("no-such-program"), "a reader that cannot be run"),
    ] {
        let options = Options { file_reader: reader.map(Into::into), ..Default::default() };
        assert_mentions(&embedded(&memos, &options).await, &[expected]);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_reader_gets_none_of_the_servers_environment() {
    use std::os::unix::fs::PermissionsExt;

    let memos = Memos::start().await;
    memos.ana.file("f", "a.pdf", b"%PDF", None).await;
    let folder = tempfile::tempdir().unwrap();
    let reader = folder.path().join("reader");
    let reply = r#"{\"Ok\":{\"Part\":{\"text\":\"<$HOME$CARGO>\",\"is_machine_read\":false}}}"#;
    std::fs::write(&reader, format!("#!/bin/sh\necho \"{reply}\"\n")).unwrap();
    std::fs::set_permissions(&reader, PermissionsExt::from_mode(0o700)).unwrap();
    let options = Options { file_reader: Some(reader), ..Default::default() };
    assert_eq!(embedded(&memos, &options).await, "<>");
}

#[tokio::test]
async fn reading_on_downloads_nothing_and_still_needs_the_right_to_read() {
    let memos = Memos::start().await;
    let body = "<w:p><w:r><w:t>A line of the lease.</w:t></w:r></w:p>".repeat(200);
    memos.ana.memo_with("lease", json!({"content": "Lease", "visibility": "PUBLIC"})).await;
    memos.ana.file("f", "lease.docx", &docx(&body, &[]), Some("lease")).await;
    let tools = memos.tools_as(&memos.ben, &["--max-result-bytes", "1000"]).await;
    memos.take_requests();
    for offset in [0, 840, 1680] {
        let part = texts(&tools, json!({"name": "f", "offset": offset})).await;
        assert!(part[0].starts_with("A line of the lease."), "{part:?}");
    }
    let requests = memos.take_requests();
    assert_eq!(
        requests.iter().filter(|request| request.uri.to_string().contains("/file/")).count(),
        1
    );

    memos.ana.patch("memos/lease?updateMask=visibility", json!({"visibility": "PRIVATE"})).await;
    assert_mentions(
        &tools.refused("read_attachment", json!({"name": "f", "offset": 840})).await,
        &["403"],
    );
}

#[tokio::test]
async fn any_damage_gives_text_or_a_reason() {
    let memos = Memos::start().await;
    let tools = memos.tools().await;
    let mut random = fastrand::Rng::with_seed(5);
    let files = [
        ("a.pdf", pdf(&[&showing("(Lease) Tj")], "")),
        ("a.docx", docx("<w:p><w:r><w:t>Lease</w:t></w:r></w:p>", &[])),
    ];
    let mut read = Vec::new();
    for (number, (filename, file)) in files.iter().cycle().take(60).enumerate() {
        let mut file = file.clone();
        for _ in 0..6 {
            let at = random.usize(..file.len());
            file[at] = random.u8(..);
        }
        let id = format!("f{number}");
        memos.ana.file(&id, filename, &file, None).await;
        read.push(texts(&tools, json!({"name": id})).await.concat());
    }
    assert!(read.iter().any(|text| text == "Lease"));
    assert!(read.iter().any(|text| text.contains("it is damaged")));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_upload_is_in_memory_no_more_than_twice() {
    const ENCODED_MIB: usize = 24;
    let memos = Memos::start().await;
    memos.ana.memo("a", "a").await;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.bin"), vec![7; (ENCODED_MIB << 20) / 4 * 3]).unwrap();
    std::fs::write(folder.path().join("small.bin"), [7]).unwrap();
    let tools = memos.stdio(&["--files", folder.path().to_str().unwrap()]).await;
    let peak_mib_after = async |path: &str| {
        tools.ok("attach_file", json!({"memo": "a", "path": path})).await;
        let status = std::fs::read_to_string(format!("/proc/{}/status", tools.pid())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim_end_matches("kB").trim().parse::<usize>().unwrap() >> 10
    };
    let (before, after) = (peak_mib_after("small.bin").await, peak_mib_after("a.bin").await);
    assert!(after - before < ENCODED_MIB * 5 / 2, "from {before} to {after} MiB");
}
