//! The CPU time of one request, asked of several servers in turn.

use anyhow::{Result, ensure};
use bytes::Bytes;
use futures_util::future::try_join_all;
use serde_json::Value;

use super::{meter, table::Rounds};
use crate::{
    client::{self, Client},
    instance::rest::Rest,
    words::notebook::Note,
};

/// Replies to one request differ only in their ids and times.
const LENGTH_SLACK: usize = 16;

/// How a request is made.
pub enum Door<'a> {
    Mcp(&'a Client, &'static str, Value),
    Rest(&'a Rest, &'static str, String, Value),
}

impl<'a> Door<'a> {
    pub fn call(client: &'a Client, tool: &str, arguments: Value) -> Self {
        Self::Mcp(client, "tools/call", client::call(tool, arguments))
    }

    async fn ask(&self) -> Result<Bytes> {
        match self {
            Self::Mcp(client, method, params) => client.raw(method, params).await,
            Self::Rest(user, method, path, body) => {
                Ok(user.raw(method, path, body).await.into_body())
            }
        }
    }

    /// A tool's structured content, or else the whole result or body.
    fn data(&self, reply: &[u8]) -> Result<Value> {
        Ok(match self {
            Self::Mcp(_, "tools/call", _) => client::result_of(reply)?["structuredContent"].take(),
            Self::Mcp(..) => client::result_of(reply)?,
            Self::Rest(..) => serde_json::from_slice(reply)?,
        })
    }
}

pub struct Contestant<'a> {
    pub door: Door<'a>,
    /// The processes whose time counts.
    pub pids: Vec<u32>,
    /// How many requests are in flight together.
    pub at_once: usize,
}

impl Contestant<'_> {
    fn cpu_ms(&self) -> Result<f64> {
        self.pids.iter().map(|pid| meter::cpu_ms(*pid)).sum()
    }

    async fn ms_per_request(&self, length: usize, enough: f64) -> Result<f64> {
        let (before, mut requests) = (self.cpu_ms()?, 0);
        loop {
            for reply in try_join_all((0..self.at_once).map(|_| self.door.ask())).await? {
                let is_alike = reply.len().abs_diff(length) <= LENGTH_SLACK;
                ensure!(is_alike, "not like the checked reply: {:.300}", format!("{reply:?}"));
            }
            requests += self.at_once;
            let spent = self.cpu_ms()? - before;
            if spent >= enough {
                return Ok(spent / requests as f64);
            }
        }
    }
}

/// Each contestant's CPU time per request, in ms. A turn lasts for `enough` ms of CPU time.
///
/// The first answer of each must pass `check`, and every later one must be as long.
pub async fn race<const N: usize>(
    contestants: [Contestant<'_>; N],
    rounds: usize,
    enough: f64,
    check: impl Fn(&Value) -> bool,
) -> Result<[Rounds; N]> {
    let mut lengths = Vec::new();
    for (place, contestant) in contestants.iter().enumerate() {
        let reply = contestant.door.ask().await?;
        let data = contestant.door.data(&reply)?;
        ensure!(check(&data), "contestant {place} gave a wrong answer: {:.600}", data.to_string());
        // Opens the connections, and fills the caches.
        contestant.ms_per_request(reply.len(), enough / 4.0).await?;
        lengths.push(reply.len());
    }
    let mut figures = std::array::from_fn(|_| Rounds::default());
    for at in meter::turns(rounds, N) {
        figures[at].0.push(contestants[at].ms_per_request(lengths[at], enough).await?);
    }
    Ok(figures)
}

/// Whether a listing has these notes, in this order.
pub fn lists<'a>(listing: &Value, notes: impl IntoIterator<Item = &'a Note>) -> bool {
    let listed = listing["memos"].as_array().into_iter().flatten().map(|memo| &memo["content"]);
    listed.map(Value::as_str).eq(notes.into_iter().map(|note| Some(note.content.as_str())))
}
