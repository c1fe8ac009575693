//! A server on loopback that keeps each request and answers as it is told to.

use std::sync::{
    Arc, Mutex, PoisonError,
    mpsc::{Receiver, channel},
};

use anyhow::Result;
use axum::Router;
use bytes::Bytes;
use http::{StatusCode, header, request::Parts};
use tokio::{net::TcpListener, runtime::Runtime};

pub struct Recorder {
    pub url: String,
    requests: Receiver<(Parts, Bytes)>,
    /// The next answer. Without one it is 204.
    answer: Arc<Mutex<Option<(StatusCode, String)>>>,
    _runtime: Runtime,
}

impl Recorder {
    pub fn start() -> Result<Self> {
        let runtime = Runtime::new()?;
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
        let url = format!("http://{}", listener.local_addr()?);
        let (sender, requests) = channel();
        let answer = Arc::<Mutex<Option<_>>>::default();
        let next = Arc::clone(&answer);
        let router = Router::new().fallback(move |head: Parts, body: Bytes| {
            sender.send((head, body)).ok();
            let next = next.lock().unwrap_or_else(PoisonError::into_inner).take();
            let (status, body) = next.unwrap_or((StatusCode::NO_CONTENT, String::new()));
            async move { (status, [(header::CONTENT_TYPE, "application/json")], body) }
        });
        runtime.spawn(async { axum::serve(listener, router).await });
        Ok(Self { url, requests, answer, _runtime: runtime })
    }

    pub fn answer_next_with(&self, status: StatusCode, body: String) {
        *self.answer.lock().unwrap_or_else(PoisonError::into_inner) = Some((status, body));
    }

    /// The requests that have come since the last time.
    pub fn take(&self) -> Vec<(Parts, Bytes)> {
        self.requests.try_iter().collect()
    }
}
