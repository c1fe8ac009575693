//! Uploading a text file to a real Memos and reading it back, at two sizes.

use std::fs;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Args, memos_mcp, meter, table::Grid};
use crate::{
    client::Client,
    instance::real::{self, RealMemos},
    served::Served,
    tour::Step,
};

/// The second is just under the 30 MiB that Memos takes by default.
const SIZES: [usize; 2] = [3_000_000, 31_450_000];
const LINE_BYTES: usize = 25;
const FILENAME: &str = "log.txt";

pub async fn measure(args: &Args) -> Result<()> {
    let (program, memos) = (args.program("memos-mcp")?, RealMemos::start(&real::binary()).await);
    let (ana, folder, mut grid) = (&memos.ana, tempfile::tempdir()?, Grid::new("File"));
    ana.memo("files", "Logs").await;
    let stdio = async || {
        let mut command = memos_mcp(&program, &ana.url, &ana.token);
        command.args(["--max-result-bytes", "0", "--files"]).arg(folder.path());
        Client::stdio(command)?.initialized().await
    };
    for size in SIZES.repeat(args.rounds.min(3)) {
        let text: String =
            (0..size / LINE_BYTES).map(|n| format!("{n:>9} is a log line.\n")).collect();
        fs::write(folder.path().join(FILENAME), &text)?;
        // Each call has a process of its own, whose peak is not that of another.
        let mut time = async |client: Client, label: &str, arguments: Value| {
            let (ms, result) = meter::request_ms(&client, &Step::new(label, arguments, "")).await?;
            let megabytes = size as f64 / 1e6;
            grid.add(label, &format!("{megabytes} MB: our CPU ms"), ms);
            grid.add(label, &format!("{megabytes} MB: peak MiB"), meter::peak_mib(client.pid()?)?);
            anyhow::Ok(result)
        };
        let inline =
            json!({"body": {"filename": FILENAME, "content": BASE64_STANDARD.encode(&text)}});
        let http = Client::of_served(Served::start(&program, &["--url", &ana.url])?, &ana.token)?;
        for (client, label, arguments) in [
            (stdio().await?, "attachment_create_attachment, stdio", inline.clone()),
            (http, "attachment_create_attachment, HTTP", inline),
            (stdio().await?, "attach_file, by path", json!({"memo": "files", "path": FILENAME})),
        ] {
            let uploaded = time(client, label, arguments).await?;
            let name = uploaded["structuredContent"]["name"].as_str().context("no name")?;
            let stored = ana.raw("GET", &format!("/file/{name}/{FILENAME}"), &Value::Null).await;
            ensure!(stored.body() == text.as_bytes(), "{name} is not the file that was sent");
            if label.starts_with("attach_file") {
                for (part, offset) in [("whole", 0), ("the last line", size - LINE_BYTES)] {
                    let (label, read) = (
                        format!("read_attachment, {part}"),
                        json!({"name": name, "offset": offset}),
                    );
                    let result = time(stdio().await?, &label, read).await?;
                    ensure!(result["content"][0]["text"] == text[offset..], "{name} was misread");
                }
            }
            ana.delete(name).await;
        }
    }
    println!("{grid}");
    Ok(())
}
