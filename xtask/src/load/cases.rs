//! The short cases. Each returns what it measured, or fails if that is out of bounds.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{Bench, MEMOS, get_memo};
use crate::{bench::meter::peak_mib, client::Client};

const HEAD: &str = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";

pub async fn crowd(Bench { memos, served, .. }: &Bench<'_>) -> Result<String> {
    let (start, mut callers) = (Instant::now(), JoinSet::new());
    for seed in 0..512 {
        let caller = Client::http(&served.url, &memos.ana.token)?;
        callers.spawn(async move {
            let (mut random, mut waits) = (fastrand::Rng::with_seed(seed), Vec::new());
            while start.elapsed() < Duration::from_secs(10) {
                let sent = Instant::now();
                get_memo(&caller, random.usize(..MEMOS)).await?;
                waits.push(sent.elapsed());
            }
            anyhow::Ok(waits)
        });
    }
    let mut waits = callers.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat();
    waits.sort();
    let together = peak_mib(served.pid())? + peak_mib(memos.pid())?;
    ensure!(together < 200.0, "{together:.0} MiB with Memos");
    Ok(format!(
        "{} calls, no error, {:.0} a second, median {:.2?}, {together:.0} MiB with Memos",
        waits.len(),
        waits.len() as f64 / start.elapsed().as_secs_f64(),
        waits[waits.len() / 2],
    ))
}

/// Opens a connection and sends the start of a request.
async fn begin(bench: &Bench<'_>, rest: &str) -> Result<TcpStream> {
    let address = bench.served.url.trim_start_matches("http://").trim_end_matches("/mcp");
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(format!("{HEAD}{rest}").as_bytes()).await?;
    Ok(stream)
}

pub async fn oversize(bench: &Bench<'_>) -> Result<String> {
    const BYTES: usize = 100_000_000;
    let mut waits = Vec::new();
    // Some clients look for an early answer, and some send everything first.
    for body in [Vec::new(), vec![b' '; BYTES]] {
        let start = Instant::now();
        let mut stream = begin(bench, &format!("Content-Length: {BYTES}\r\n\r\n")).await?;
        stream.write_all(&body).await?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await?;
        ensure!(reply.starts_with("HTTP/1.1 413"), "{reply}");
        waits.push(start.elapsed());
    }
    Ok(format!("413 in {:.1?} from the headers, {:.0?} with the body sent", waits[0], waits[1]))
}

pub async fn upload(Bench { ana, .. }: &Bench<'_>) -> Result<String> {
    const BYTES: usize = 30 << 20;
    let body = json!({"filename": "large.bin", "content": BASE64_STANDARD.encode(vec![7; BYTES])});
    let file = ana.call("attachment_create_attachment", json!({"body": body})).await?;
    ensure!(file["structuredContent"]["size"].as_str() == Some(&BYTES.to_string()), "{file}");
    Ok(format!("{} MiB stored", BYTES >> 20))
}

pub async fn half_sent(bench: &Bench<'_>) -> Result<String> {
    let (start, mut readers) = (Instant::now(), JoinSet::new());
    for rest in ["Content-Le", "Content-Length: 500\r\n\r\n{"].repeat(100) {
        let mut stream = begin(bench, rest).await?;
        readers.spawn(async move { stream.read_to_end(&mut Vec::new()).await });
    }
    let sent = Instant::now();
    get_memo(&bench.ana, 0).await?;
    let meanwhile = sent.elapsed();
    timeout(Duration::from_secs(30), readers.join_all()).await?;
    Ok(format!("all closed in {:.0?}, and a call meanwhile took {meanwhile:.0?}", start.elapsed()))
}

pub async fn stalled(bench: &Bench<'_>) -> Result<String> {
    // Together the replies are far more than the sockets' buffers hold.
    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).to_string();
    let rest = format!("Content-Length: {}\r\n\r\n{list}", list.len());
    let (start, mut stream) = (Instant::now(), begin(bench, &rest).await?);
    stream.write_all(format!("{HEAD}{rest}").repeat(300).as_bytes()).await?;
    // A write is how a client that never reads finds out.
    while stream.write_all(b"\r\n").await.is_ok() {
        ensure!(start.elapsed() < Duration::from_secs(90), "the connection is still open");
        sleep(Duration::from_secs(1)).await;
    }
    Ok(format!("closed in {:.0?}", start.elapsed()))
}
