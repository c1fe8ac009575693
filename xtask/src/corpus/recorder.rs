//! A server on loopback that keeps each request and answers as it is told to.

use std::sync::{
    Arc, Mutex, PoisonError,
    mpsc::{Receiver, channel},
};

use anyhow::Result;
use axum::Router;
use bytes::Bytes;
use http::{Method, StatusCode, header, request::Parts};

use crate::served;

pub struct Recorder {
    pub url: String,
    requests: Receiver<(Parts, Bytes)>,
    /// The answer to the next request with this method. Any other is answered with 204.
    answer: Arc<Mutex<Option<(Method, StatusCode, String)>>>,
}

impl Recorder {
    pub async fn start() -> Result<Self> {
        let (sender, requests) = channel();
        let answer = Arc::<Mutex<Option<(Method, _, _)>>>::default();
        let next = Arc::clone(&answer);
        let router = Router::new().fallback(move |head: Parts, body: Bytes| {
            let mut next = next.lock().unwrap_or_else(PoisonError::into_inner);
            let next = next.take_if(|(method, ..)| *method == head.method);
            sender.send((head, body)).ok();
            let (_, status, body) =
                next.unwrap_or((Method::GET, StatusCode::NO_CONTENT, String::new()));
            async move { (status, [(header::CONTENT_TYPE, "application/json")], body) }
        });
        Ok(Self { url: served::router(router).await?, requests, answer })
    }

    pub fn answer_next_with(&self, method: Method, status: StatusCode, body: String) {
        *self.answer.lock().unwrap_or_else(PoisonError::into_inner) = Some((method, status, body));
    }

    /// The requests that have come since the last time.
    pub fn take(&self) -> Vec<(Parts, Bytes)> {
        self.requests.try_iter().collect()
    }
}
