//! Reading request bodies within bounds of size, time and total memory.

use std::{pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{StatusCode, header, request::Parts};
use http_body::Body;
use http_body_util::BodyExt;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout_at},
};

use super::Refusal;
use crate::message;

/// How long a body may pause, and how far it may fall behind the slowest rate.
const MAX_DELAY: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_PER_SECOND: usize = 32 << 10;
/// Memory is shared out in blocks. A body's first is free, so uploads never hold up small calls.
const BLOCK_BYTES: usize = 64 << 10;

pub struct Bodies {
    blocks: Arc<Semaphore>,
}

impl Bodies {
    /// Has room for two of the largest bodies at once.
    pub fn new(limit: usize) -> Self {
        let blocks = limit.max(message::MAX_BYTES) / BLOCK_BYTES * 2;
        Self { blocks: Arc::new(Semaphore::new(blocks)) }
    }

    /// The body, and the share of memory to hold for as long as its request runs.
    pub async fn read<B: Body<Data = Bytes>>(
        &self,
        head: &Parts,
        body: B,
        limit: usize,
    ) -> Result<(Bytes, Vec<OwnedSemaphorePermit>), Refusal> {
        check_declared(head, limit)?;
        let (mut body, start) = (pin!(body), Instant::now());
        let (mut bytes, mut blocks) = (Vec::new(), Vec::new());
        while !body.is_end_stream() {
            let earned = Duration::from_secs((bytes.len() / SLOWEST_BYTES_PER_SECOND) as u64);
            let deadline = Instant::now().min(start + earned) + MAX_DELAY;
            let data = match timeout_at(deadline, body.frame()).await {
                Ok(Some(Ok(frame))) => frame.into_data().unwrap_or_default(),
                Ok(None) => break,
                Ok(Some(Err(_))) => {
                    return Err(Refusal::new(StatusCode::BAD_REQUEST, "The request was cut off."));
                }
                Err(_) => {
                    let message = "The request came too slowly, and nothing was done.";
                    return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, message));
                }
            };
            let length = bytes.len() + data.len();
            if length > limit {
                return Err(too_large(limit));
            }
            while blocks.len() < length / BLOCK_BYTES {
                let block = Arc::clone(&self.blocks).try_acquire_owned();
                blocks.push(block.map_err(|_| Refusal::busy())?);
            }
            bytes.extend_from_slice(&data);
        }
        message::check_values(&bytes).map_err(|why| Refusal::new(StatusCode::BAD_REQUEST, why))?;
        Ok((bytes.into(), blocks))
    }
}

/// Refuses a body from its `Content-Length`, before any of it is read.
pub fn check_declared(head: &Parts, limit: usize) -> Result<(), Refusal> {
    let declared = head.headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok());
    match declared.map(str::parse::<u64>) {
        Some(Ok(length)) if length > limit as u64 => Err(too_large(limit)),
        _ => Ok(()),
    }
}

fn too_large(limit: usize) -> Refusal {
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message::too_large(limit))
}
