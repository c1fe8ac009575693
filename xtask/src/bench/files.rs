//! Uploading a text file to a real Memos and reading it back, at two sizes.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    Args, memos_mcp, meter,
    table::{Rounds, Table, number},
};
use crate::{
    client::{self, Client},
    instance::real::{self, RealMemos},
    served::Served,
};

const SIZES: [usize; 2] = [2_500_000, 25_000_000];
const LINE_BYTES: usize = 25;
const FILENAME: &str = "log.txt";

#[derive(Clone, Copy, PartialEq)]
enum Job {
    UploadOverStdio,
    UploadOverHttp,
    UploadFromFolder,
    ReadWhole,
    ReadLastLine,
}

const JOBS: [(Job, &str); 5] = [
    (Job::UploadOverStdio, "`attachment_create_attachment`, stdio"),
    (Job::UploadOverHttp, "`attachment_create_attachment`, HTTP"),
    (Job::UploadFromFolder, "`attach_file` with `path`"),
    (Job::ReadWhole, "`read_attachment`, whole, budget off"),
    (Job::ReadLastLine, "`read_attachment`, the last line"),
];

struct Scene<'a> {
    program: &'a Path,
    memos: &'a RealMemos,
    folder: TempDir,
    text: String,
}

pub async fn measure(args: &Args, table: &mut Table) -> Result<()> {
    let (program, memos) = (&args.program("memos-mcp")?, &RealMemos::start(&real::binary()).await);
    memos.ana.memo("files", "Logs").await;
    let mut rows = JOBS.map(|(_, label)| vec![label.to_owned()]);
    for size in SIZES {
        let text: String =
            (0..size / LINE_BYTES).map(|line| format!("{line:>9} is a log line.\n")).collect();
        let scene = Scene { program, memos, folder: TempDir::new()?, text };
        fs::write(scene.folder.path().join(FILENAME), &scene.text)?;
        for ((job, _), row) in JOBS.iter().zip(&mut rows) {
            let mut figures: [Rounds; 2] = Default::default();
            for _ in 0..args.rounds().min(3) {
                let round = scene.run(*job).await?;
                figures.iter_mut().zip(round).for_each(|(rounds, figure)| rounds.0.push(figure));
            }
            let [cpu, peak] = figures;
            row.extend([cpu.to_string(), number(peak.median())]);
        }
    }
    let [small, large] = SIZES.map(|size| format!("{} MB: our CPU ms", size as f64 / 1e6));
    table.other(&["File", &small, "peak MiB", &large, "peak MiB"], rows);
    Ok(())
}

impl Scene<'_> {
    async fn stdio(&self) -> Result<Client> {
        let mut command = memos_mcp(self.program, &self.memos.url, &self.memos.ana.token);
        command.args(["--max-result-bytes", "0", "--files"]).arg(self.folder.path());
        Client::stdio(command)?.initialized().await
    }

    async fn run(&self, job: Job) -> Result<[f64; 2]> {
        let ana = &self.memos.ana;
        let from_folder = client::call("attach_file", json!({"memo": "files", "path": FILENAME}));
        let inline = || {
            let body = json!({"filename": FILENAME, "content": BASE64_STANDARD.encode(&self.text)});
            client::call("attachment_create_attachment", json!({"body": body}))
        };
        let stdio = self.stdio().await?;
        let (mut figures, uploaded) = match job {
            Job::UploadOverHttp => {
                let served = Served::start(self.program, &["--url", &self.memos.url])?;
                timed(&Client::http(&served.url, &ana.token)?, served.pid(), &inline()).await?
            }
            Job::UploadOverStdio => timed(&stdio, stdio.pid()?, &inline()).await?,
            _ => timed(&stdio, stdio.pid()?, &from_folder).await?,
        };
        let name = uploaded["structuredContent"]["name"].as_str().context("no name")?;
        let stored = ana.raw("GET", &format!("/file/{name}/{FILENAME}"), &Value::Null).await;
        ensure!(stored.body() == self.text.as_bytes(), "{name} is not the file that was sent");

        if matches!(job, Job::ReadWhole | Job::ReadLastLine) {
            let offset = if job == Job::ReadWhole { 0 } else { self.text.len() - LINE_BYTES };
            let read = client::call("read_attachment", json!({"name": name, "offset": offset}));
            // In another process, whose peak is not that of the upload.
            let result;
            let reader = self.stdio().await?;
            (figures, result) = timed(&reader, reader.pid()?, &read).await?;
            ensure!(result["content"][0]["text"] == self.text[offset..], "{name} was misread");
        }
        ana.delete(name).await;
        Ok(figures)
    }
}

/// A call's CPU ms and its process's peak MiB, and its result.
async fn timed(client: &Client, pid: u32, call: &Value) -> Result<([f64; 2], Value)> {
    let before = meter::cpu_ms(pid)?;
    let result = client.request("tools/call", call).await?;
    Ok(([meter::cpu_ms(pid)? - before, meter::peak_mib(pid)?], result))
}
