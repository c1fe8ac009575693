//! A steady mix of everything that the server keeps state for.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use http::Request;
use http_body_util::BodyExt;
use serde_json::json;
use tokio::time::{MissedTickBehavior, interval};

use super::{Bench, MEMOS, get_memo};
use crate::{bench::meter::peak_mib, client::Client, instance::rest::http_client};

const ROUND: Duration = Duration::from_millis(250);
/// Pools have filled once both have passed, and the table of 64 sessions has turned over.
const WARM_UP_MINUTES: usize = 2;
const WARM_UP_ROUNDS: usize = 128;
const ALLOWED_GROWTH_MIB: f64 = 4.0;

pub async fn run(bench: &Bench<'_>, minutes: u64) -> Result<String> {
    let session = open_session(bench).await?;
    let (start, mut ticks) = (Instant::now(), interval(ROUND));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut rounds, mut peaks, mut warm_up) = (0, Vec::new(), WARM_UP_MINUTES);
    for minute in 1..=minutes {
        while start.elapsed().as_secs() < 60 * minute {
            ticks.tick().await;
            round(bench, &session, rounds).await?;
            rounds += 1;
        }
        peaks.push(peak_mib(bench.served.pid())?);
        if rounds < WARM_UP_ROUNDS {
            warm_up = warm_up.max(peaks.len() + 1);
        }
    }
    let report = format!(
        "{rounds} rounds of 13 requests, warm after minute {warm_up}, \
         peak MiB by the minute {peaks:.1?}"
    );
    ensure!(warm_up < peaks.len(), "too few rounds to tell: {report}");
    let (warm_up, rest) = peaks.split_at(warm_up);
    let bound = warm_up.iter().copied().fold(0.0, f64::max) + ALLOWED_GROWTH_MIB;
    ensure!(rest.iter().all(|mib| *mib <= bound), "memory grew: {report}");
    Ok(report)
}

async fn open_session(Bench { served, memos, .. }: &Bench<'_>) -> Result<Client> {
    Client::http(&served.url, &memos.ana.token)?.initialized().await
}

async fn round(bench: &Bench<'_>, session: &Client, round: usize) -> Result<()> {
    let Bench { ana, served, memos } = bench;
    let number = round % MEMOS;
    let uri = format!("memo://memos/m{number}");
    get_memo(ana, number).await?;
    ana.call("memo_list_memos", json!({"pageSize": 20})).await?;
    ana.call("search_memos", json!({"query": format!("Note {number}")})).await?;
    let stranger = Client::http(&served.url, &format!("wrong-{round}"))?;
    let refusal = stranger.raw("tools/list", &json!({})).await.err().context("a wrong token")?;
    ensure!(refusal.to_string().contains("401 Unauthorized"), refusal);

    // One subscribed session is left behind each round, and one lasts.
    open_session(bench).await?.request("resources/subscribe", &json!({"uri": uri})).await?;
    session.request("resources/subscribe", &json!({"uri": uri})).await?;

    // A listener that is there for one change, and then hangs up.
    let (method, revision) = ("subscriptions/listen", "2026-07-28");
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"notifications": {"resourceSubscriptions": [uri]}, "_meta": meta});
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let listen = Request::post(&served.url)
        .header("authorization", format!("Bearer {}", memos.ana.token))
        .header("content-type", "application/json")
        .header("mcp-protocol-version", revision)
        .header("mcp-method", method)
        .body(message.to_string().into())?;
    let mut events = http_client().request(listen).await?.into_body();
    let mut expect = async |text: &str| {
        let event = events.frame().await.context("the stream ended")??.into_data();
        let event = event.unwrap_or_default();
        ensure!(String::from_utf8_lossy(&event).contains(text), "expected {text}: {event:?}");
        Ok(())
    };
    expect("acknowledged").await?;
    ana.call("edit_memo", json!({"name": format!("memos/m{number}"), "append": "More."})).await?;
    expect("resources/updated").await?;
    session.request("resources/unsubscribe", &json!({"uri": uri})).await?;
    session.request("resources/read", &json!({"uri": uri})).await?;
    ana.call("list_tags", json!({})).await.map(drop)
}
