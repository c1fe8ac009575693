//! Memos' event stream, which must read the same however it is cut. The first byte is the size of
//! the chunks.

#![no_main]

#[path = "../../../src/resources/events.rs"]
mod events;

use std::{cell::RefCell, time::Duration};

use bytes::Bytes;
use memos_mcp::Caller;
use memos_mcp_fuzz::{PROFILES, run};

/// Stands in for the module that opens the stream.
mod client {
    use http_body_util::{BodyExt, StreamBody};
    use memos_mcp_tools::{Context, Error, ReplyBody};

    pub async fn events(cx: &Context) -> Result<ReplyBody, Error> {
        let chunks = cx.get::<Vec<bytes::Bytes>>().unwrap().clone();
        let frames = chunks.into_iter().map(|chunk| Ok(http_body::Frame::data(chunk)));
        Ok(StreamBody::new(futures_util::stream::iter(frames)).boxed_unsync())
    }
}

fn hints(stream: &[u8], size: usize) -> Vec<events::Hint> {
    let chunks: Vec<Bytes> = stream.chunks(size).map(Bytes::copy_from_slice).collect();
    let (cx, hints) = (PROFILES[0].context(Caller::default()).with(chunks), RefCell::new(vec![]));
    let follow = events::follow(&cx, |hint| hints.borrow_mut().push(hint));
    // Ends before the first reconnection.
    run(async { tokio::time::timeout(Duration::from_millis(1), follow).await }).ok();
    hints.into_inner()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [size, stream @ ..] = input else { return };
    let (whole, cut) = (hints(stream, input.len()), hints(stream, usize::from(*size) + 1));
    // Damage ends the stream, and may take the events of its own chunk with it.
    assert!(whole.starts_with(&cut) || cut.starts_with(&whole), "{whole:?} and {cut:?}");
});
