//! A server on loopback that keeps each request and answers that it is done.

use std::sync::mpsc::{Receiver, channel};

use anyhow::Result;
use axum::Router;
use bytes::Bytes;
use http::{StatusCode, request::Parts};
use tokio::{net::TcpListener, runtime::Runtime};

pub struct Recorder {
    pub url: String,
    requests: Receiver<(Parts, Bytes)>,
    _runtime: Runtime,
}

impl Recorder {
    pub fn start() -> Result<Self> {
        let runtime = Runtime::new()?;
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
        let url = format!("http://{}", listener.local_addr()?);
        let (sender, requests) = channel();
        let router = Router::new().fallback(move |head: Parts, body: Bytes| {
            sender.send((head, body)).ok();
            async { StatusCode::NO_CONTENT }
        });
        runtime.spawn(async { axum::serve(listener, router).await });
        Ok(Self { url, requests, _runtime: runtime })
    }

    /// The requests that have come since the last time.
    pub fn take(&self) -> Vec<(Parts, Bytes)> {
        self.requests.try_iter().collect()
    }
}
