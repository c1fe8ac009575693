//! A server on loopback that keeps each request and answers as it is told to.

use std::sync::{
    Arc, Mutex, PoisonError,
    mpsc::{Receiver, channel},
};

use anyhow::Result;
use axum::Router;
use bytes::Bytes;
use http::{StatusCode, header, request::Parts};

use crate::served;

pub struct Recorder {
    pub url: String,
    requests: Receiver<(Parts, Bytes)>,
    /// The next answer. Without one it is 204.
    answer: Arc<Mutex<Option<(StatusCode, String)>>>,
}

impl Recorder {
    pub async fn start() -> Result<Self> {
        let (sender, requests) = channel();
        let answer = Arc::<Mutex<Option<_>>>::default();
        let next = Arc::clone(&answer);
        let router = Router::new().fallback(move |head: Parts, body: Bytes| {
            sender.send((head, body)).ok();
            let next = next.lock().unwrap_or_else(PoisonError::into_inner).take();
            let (status, body) = next.unwrap_or((StatusCode::NO_CONTENT, String::new()));
            async move { (status, [(header::CONTENT_TYPE, "application/json")], body) }
        });
        Ok(Self { url: served::router(router).await?, requests, answer })
    }

    pub fn answer_next_with(&self, status: StatusCode, body: String) {
        *self.answer.lock().unwrap_or_else(PoisonError::into_inner) = Some((status, body));
    }

    /// The requests that have come since the last time.
    pub fn take(&self) -> Vec<(Parts, Bytes)> {
        self.requests.try_iter().collect()
    }
}
