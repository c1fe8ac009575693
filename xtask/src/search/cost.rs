//! The time, memory and requests of a first search, of later ones, and of a second process.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::{
    bench::meter::{cpu_ms, peak_mib},
    instance::rest::Rest,
    words::{clients::Tools, memos_with, notebook::Notebook},
};

const ROUNDS: usize = 7;
const QUERIES: [(&str, &str); 5] = [
    ("a rare word", "ramen"),
    ("a common word", "kitchen"),
    ("another form of it", "kitchens"),
    ("a word in a comment", "plumber"),
    ("a whole question", "when does the dishwasher warranty run out"),
];

pub async fn print(binary: &Path, sizes: &[u32]) -> Result<()> {
    for &size in sizes {
        let memos =
            memos_with(&Notebook::invent(size as usize).with_parts().with_large_vocabulary()).await;
        let (url, requests) = counting_proxy(&memos.url).await?;
        let mut user = memos.ana.clone();
        user.url = url;
        println!(
            "\n| {size} memos | Elapsed ms | Our CPU ms | Requests | Plain filter ms |\n|---|--:|--:|--:|--:|"
        );

        let began = Instant::now();
        read_everything(&user).await?;
        println!(
            "| Reading it all through REST | {:.0} | | {} | |",
            ms(began),
            requests.swap(0, Relaxed)
        );

        let mut tools = Tools::ours(binary, &user, "api").await?;
        let (pid, began) = (tools.client.pid()?, Instant::now());
        let first = tools.call("search_memos", json!({"query": "ramen"})).await?;
        ensure!(first["total"] == 1, "the first search missed an exact word: {first}");
        println!(
            "| First answer | {:.0} | {:.0} | {} | |",
            ms(began),
            cpu_ms(pid)?,
            requests.load(Relaxed)
        );
        if first["notice"].is_string() {
            tools.read_notebook().await?;
            println!(
                "| Until all is read | {:.0} | {:.0} | {} | |",
                ms(began),
                cpu_ms(pid)?,
                requests.load(Relaxed)
            );
        }

        for (label, query) in QUERIES {
            let mut samples = Vec::new();
            for _ in 0..ROUNDS {
                let began = Instant::now();
                plain_filter(&user, query).await;
                let plain = ms(began);
                requests.store(0, Relaxed);
                let (cpu_before, began) = (cpu_ms(pid)?, Instant::now());
                let result = tools.call("search_memos", json!({"query": query})).await?;
                samples.push([
                    ms(began),
                    cpu_ms(pid)? - cpu_before,
                    requests.load(Relaxed) as f64,
                    plain,
                ]);
                ensure!(result["total"] != 0 || result["near"].is_array(), "{query}: {result}");
            }
            let medians = [0, 1, 2, 3].map(|column| {
                samples.sort_by(|a, b| a[column].total_cmp(&b[column]));
                format!("{:.0}", samples[ROUNDS / 2][column])
            });
            println!("| Then {label} | {} |", medians.join(" | "));
        }
        let peak = peak_mib(pid)?;

        let mut tools = tools.restart(binary, &user).await?;
        requests.store(0, Relaxed);
        let began = Instant::now();
        let result = tools.call("search_memos", json!({"query": "dishwashers"})).await?;
        ensure!(result["total"] == 1, "the second process missed a word in a file: {result}");
        let (cpu, sent) = (cpu_ms(tools.client.pid()?)?, requests.load(Relaxed));
        println!("| A second process | {:.0} | {cpu:.0} | {sent} | |", ms(began));
        println!("\nPeak memory: {peak:.0} MiB");
    }
    Ok(())
}

fn ms(began: Instant) -> f64 {
    began.elapsed().as_secs_f64() * 1e3
}

fn escaped(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

/// The least that any search sends: a check of the token, and one filtered page.
async fn plain_filter(user: &Rest, query: &str) {
    let tests: Vec<String> =
        query.split(' ').take(3).map(|word| format!("content.contains({word:?})")).collect();
    user.get("auth/me").await;
    user.raw(
        "GET",
        &format!("memos?pageSize=51&filter={}", escaped(&tests.join(" && "))),
        &Value::Null,
    )
    .await;
}

/// Every memo, comment and file, one request after another.
async fn read_everything(user: &Rest) -> Result<()> {
    let mut token = String::new();
    loop {
        let page = user.get(&format!("memos?pageSize=250&pageToken={}", escaped(&token))).await;
        for memo in page["memos"].as_array().context("no memos")? {
            let list = |key: &str| memo[key].as_array().into_iter().flatten();
            if list("relations").any(|relation| relation["type"] == "COMMENT") {
                user.get(&format!("{}/comments", memo["name"].as_str().context("no name")?)).await;
            }
            for file in list("attachments").filter_map(|file| file["name"].as_str()) {
                user.raw("GET", &format!("/file/{file}/file"), &Value::Null).await;
            }
        }
        match page["nextPageToken"].as_str() {
            None | Some("") => return Ok(()),
            Some(next) => token = next.to_owned(),
        }
    }
}

/// Passes connections on to `url`, and counts their requests, all of which are GETs.
async fn counting_proxy(url: &str) -> Result<(String, Arc<AtomicUsize>)> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let own_url = format!("http://{}", listener.local_addr()?);
    let (address, count) =
        (url.trim_start_matches("http://").to_owned(), Arc::new(AtomicUsize::new(0)));
    let counter = count.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(pass_on(client, address.clone(), counter.clone()));
        }
    });
    Ok((own_url, count))
}

async fn pass_on(
    mut client: TcpStream,
    address: String,
    count: Arc<AtomicUsize>,
) -> io::Result<()> {
    let mut memos = TcpStream::connect(address).await?;
    client.set_nodelay(true)?;
    memos.set_nodelay(true)?;
    let ((mut from_client, mut to_client), (mut from_memos, mut to_memos)) =
        (client.split(), memos.split());
    let requests = async {
        let mut buffer = vec![0; 1 << 16];
        while let length @ 1.. = from_client.read(&mut buffer).await? {
            count.fetch_add(usize::from(buffer.starts_with(b"GET ")), Relaxed);
            to_memos.write_all(&buffer[..length]).await?;
        }
        Ok(())
    };
    tokio::select! {
        ended = requests => ended,
        ended = io::copy(&mut from_memos, &mut to_client) => ended.map(|_| ()),
    }
}
