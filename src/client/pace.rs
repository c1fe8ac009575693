//! Keeping bulk work under the rate limit that a user shares with their web app.

use std::{
    collections::{HashMap, VecDeque},
    sync::Mutex,
    time::Duration,
};

use memos_mcp_tools::{Context, Credentials, Error};
use tokio::time::Instant;

use super::{memory, unpoisoned};

const MINUTE: Duration = Duration::from_secs(60);
/// Memos allows a user 600 requests a minute. The rest are for the web app and for other calls.
const OUR_SHARE: usize = 450;
/// Each chat may have a process of its own that reads in the background. Four of those together
/// still leave the web app some, and so does one beside a process that is making a bulk change.
const BACKGROUND_SHARE: usize = 120;

/// When each caller's latest requests were sent, oldest first.
#[derive(Default)]
pub(super) struct Pace(Mutex<HashMap<Credentials, VecDeque<Instant>>>);

impl Pace {
    pub fn count(&self, cx: &Context) {
        let mut callers = unpoisoned(&self.0);
        if !callers.contains_key(cx.credentials()) {
            callers.retain(|_, sent| sent.back().is_some_and(|last| last.elapsed() < MINUTE));
        }
        let sent = callers.entry(cx.credentials().clone()).or_default();
        if sent.len() == OUR_SHARE {
            sent.pop_front();
        }
        sent.push_back(Instant::now());
    }

    fn time_to_wait(&self, cx: &Context, share: usize) -> Duration {
        let callers = unpoisoned(&self.0);
        let sent = callers.get(cx.credentials());
        let oldest = sent.and_then(|sent| sent.get(sent.len().checked_sub(share)?));
        oldest.map_or(Duration::ZERO, |oldest| MINUTE.saturating_sub(oldest.elapsed()))
    }
}

/// Call this before each item of bulk work. It waits until the rate limit has room, and fails if
/// the call has to stop before its client gives up on it.
pub async fn pace(cx: &Context) -> Result<(), Error> {
    wait_for_room(cx, memory(cx)?.pace.time_to_wait(cx, OUR_SHARE)).await
}

/// Like [`pace`], before a new memo, comment or file. Memos allows 120 of those a minute.
#[cfg(feature = "transfer")]
pub async fn pace_creation(cx: &Context) -> Result<(), Error> {
    const OUR_CREATIONS: usize = 100;
    wait_for_room(cx, memory(cx)?.creations.time_to_wait(cx, OUR_CREATIONS)).await?;
    pace(cx).await
}

async fn wait_for_room(cx: &Context, wait: Duration) -> Result<(), Error> {
    if !cx.wait(wait).await {
        return Err(Error::other(format!(
            "The call stopped to stay under Memos' rate limit. Wait {} s.",
            wait.as_secs() + 1
        )));
    }
    if cx.time_left().is_some_and(|left| left.is_zero()) {
        return Err(Error::other("The call stopped before the client would give up on it."));
    }
    Ok(())
}

/// Like [`pace`], for work that goes on after its call has ended.
pub async fn pace_in_background(cx: &Context) -> Result<(), Error> {
    let wait = memory(cx)?.pace.time_to_wait(cx, BACKGROUND_SHARE);
    // Even a sleep of no time takes a millisecond.
    if !wait.is_zero() {
        tokio::time::sleep(wait).await;
    }
    Ok(())
}
