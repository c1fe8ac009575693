//! A steady mix of everything that the server keeps state for.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use http_body_util::BodyExt;
use serde_json::json;
use tokio::time::{MissedTickBehavior, interval};

use super::{Bench, Caller, MEMOS, status_mib};

const ROUND: Duration = Duration::from_millis(250);
/// Pools and the bounded tables have filled by then.
const WARM_UP_MINUTES: usize = 2;
const ALLOWED_GROWTH_MIB: f64 = 4.0;

pub async fn run(bench: &Bench<'_>, minutes: u64) -> Result<String> {
    let (start, mut ticks) = (Instant::now(), interval(ROUND));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut rounds, mut resident) = (0, Vec::new());
    for minute in 1..=minutes {
        while start.elapsed().as_secs() < 60 * minute {
            ticks.tick().await;
            round(bench, rounds).await?;
            rounds += 1;
        }
        resident.push(status_mib(bench.served.pid(), "VmRSS:")?);
    }
    let report = format!("{rounds} rounds of 10 requests, MiB by the minute {resident:.1?}");
    let (warm_up, rest) = resident.split_at(WARM_UP_MINUTES);
    let bound = warm_up.iter().copied().fold(0.0, f64::max) + ALLOWED_GROWTH_MIB;
    ensure!(rest.iter().all(|mib| *mib <= bound), "memory grew: {report}");
    Ok(report)
}

async fn round(Bench { ana, served, .. }: &Bench<'_>, round: usize) -> Result<()> {
    let number = round % MEMOS;
    let uri = format!("memo://memos/m{number}");
    ana.get_memo(number).await?;
    ana.call("memo_list_memos", json!({"pageSize": 20})).await?;
    ana.call("search_memos", json!({"query": format!("Note {number}")})).await?;
    let stranger = Caller::new(&served.url, &format!("wrong-{round}"));
    let refusal = stranger.send("POST", &[], ("tools/list", json!({}))).await?;
    ensure!(refusal.status() == 401, "a wrong token got {}", refusal.status());

    // A session that subscribes, and is then left behind.
    let client = json!({"name": "soak", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let opened = ana.send("POST", &[], ("initialize", hello)).await?;
    let id = opened.headers().get("mcp-session-id").context("no session")?.to_str()?;
    for request in [("resources/subscribe", json!({"uri": uri})), ("tools/list", json!({}))] {
        let reply = ana.send("POST", &[("mcp-session-id", id)], request).await?.collect().await?;
        let reply = String::from_utf8(reply.to_bytes().into())?;
        ensure!(reply.contains(r#""result":"#), "{reply}");
    }

    // A listener that is there for one change, and then hangs up.
    let listen = json!({
        "notifications": {"resourceSubscriptions": [uri]},
        "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        },
    });
    let headers = [("mcp-protocol-version", "2026-07-28"), ("mcp-method", "subscriptions/listen")];
    let listener = ana.send("POST", &headers, ("subscriptions/listen", listen)).await?;
    ensure!(listener.status() == 200, "listening got {}", listener.status());
    ana.call("edit_memo", json!({"name": format!("memos/m{number}"), "append": "More."})).await?;
    ana.call("list_tags", json!({})).await.map(drop)
}
