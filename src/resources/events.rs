//! Follows Memos' event stream, and reconnects when it drops.
//!
//! An event is only a reason to look: it may be about a memo that the subscriber cannot read.

use std::{io, time::Duration};

use futures_util::StreamExt;
use http_body_util::{BodyExt, Limited};
use memos_mcp_tools::{Context, ReplyBody};
use serde::Deserialize;
use sse_stream::SseStream;
use tokio::time::{Instant, sleep, timeout};

use crate::client;

/// A stream is opened afresh after this much, which bounds what an endless line can cost.
const STREAM_BYTES: usize = 1 << 20;
/// And after this long with no event, since a connection can die without a word.
const SILENCE: Duration = Duration::from_secs(300);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// What may have changed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Hint {
    Memo(String),
    Anything,
}

#[derive(Deserialize)]
struct Event {
    r#type: String,
    #[serde(default)]
    name: String,
}

/// Runs until it is dropped.
pub(super) async fn follow(cx: &Context, report: impl Fn(Hint)) {
    let mut pause = FIRST_PAUSE;
    loop {
        let opened = Instant::now();
        match client::events(cx).await {
            Ok(stream) => {
                // Memos replays nothing.
                report(Hint::Anything);
                read(stream, &report).await;
            }
            Err(error) => tracing::debug!(%error, "cannot open Memos' event stream"),
        }
        if opened.elapsed() > LONGEST_PAUSE {
            pause = FIRST_PAUSE;
        }
        sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

async fn read(stream: ReplyBody, report: impl Fn(Hint)) {
    let mut events = SseStream::new(Limited::new(stream, STREAM_BYTES).map_err(io::Error::other));
    while let Ok(Some(Ok(event))) = timeout(SILENCE, events.next()).await {
        if let Some(hint) = event.data.as_deref().and_then(hint) {
            report(hint);
        }
    }
}

fn hint(data: &str) -> Option<Hint> {
    match serde_json::from_str::<Event>(data) {
        // A memo's document shows no reactions.
        Ok(event) if event.r#type.starts_with("reaction.") => None,
        Ok(event) if event.name.starts_with("memos/") => Some(Hint::Memo(event.name)),
        _ => Some(Hint::Anything),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use bytes::Bytes;

    use super::*;

    async fn hints(chunks: impl Iterator<Item = Bytes> + Send + Sync + 'static) -> Vec<Hint> {
        let body =
            axum::body::Body::from_stream(futures_util::stream::iter(chunks.map(io::Result::Ok)));
        let body = body.map_err(|error| memos_mcp_tools::Error::other(error.to_string()));
        let hints = Mutex::new(Vec::new());
        read(body.boxed_unsync(), |hint| hints.lock().unwrap().push(hint)).await;
        hints.into_inner().unwrap()
    }

    fn chunks(random: &mut fastrand::Rng, stream: Vec<u8>) -> std::vec::IntoIter<Bytes> {
        let (mut rest, mut chunks) = (Bytes::from(stream), Vec::new());
        while !rest.is_empty() {
            chunks.push(rest.split_to(random.usize(..=rest.len().min(30))));
        }
        chunks.into_iter()
    }

    #[tokio::test]
    async fn events_are_read_however_the_stream_is_cut_and_damage_only_ends_it() {
        let events = [
            (": heartbeat", None),
            (
                r#"data: {"type":"memo.updated","name":"memos/é"}"#,
                Some(Hint::Memo("memos/é".to_owned())),
            ),
            (r#"data:{"type":"reaction.upserted","name":"memos/a"}"#, None),
            (r#"data: {"type":"memo.changed"}"#, Some(Hint::Anything)),
            (r#"data: {"type":"space.changed","name":"spaces/a"}"#, Some(Hint::Anything)),
            ("data: not JSON", Some(Hint::Anything)),
        ];
        let mut random = fastrand::Rng::with_seed(13);
        for _ in 0..500 {
            let sent: Vec<_> =
                (0..random.usize(..8)).filter_map(|_| random.choice(&events)).collect();
            let ending = if random.bool() { "\n\n" } else { "\r\n\r\n" };
            let mut stream: Vec<u8> =
                sent.iter().flat_map(|(line, _)| [line, ending].concat().into_bytes()).collect();
            let expected: Vec<Hint> = sent.iter().filter_map(|(_, hint)| hint.clone()).collect();
            assert_eq!(hints(chunks(&mut random, stream.clone())).await, expected);

            let whole = chunks(&mut random, stream.split_off(0));
            stream.extend((0..100).map(|_| random.u8(..)));
            assert_eq!(hints(whole.chain(chunks(&mut random, stream))).await, expected);
        }
    }

    #[tokio::test]
    async fn an_endless_line_ends_the_stream() {
        assert_eq!(hints(std::iter::repeat(Bytes::from(vec![b'x'; 1 << 16]))).await, []);
    }
}
