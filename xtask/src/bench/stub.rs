//! An upstream that gives every gateway the same bytes, in the shape of Memos 0.30.0.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use axum::{Json, Router, routing::get, serve::ListenerExt};
use bytes::Bytes;
use http::header;
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinHandle};

use crate::words::notebook::Note;

pub struct Stub {
    pub url: String,
    listing: Arc<Mutex<Bytes>>,
    serving: JoinHandle<std::io::Result<()>>,
}

impl Stub {
    pub async fn start() -> Result<Self> {
        let listing = Arc::<Mutex<Bytes>>::default();
        let shared = Arc::clone(&listing);
        let list = move || {
            let bytes = shared.lock().unwrap_or_else(PoisonError::into_inner).clone();
            async { ([(header::CONTENT_TYPE, "application/json")], bytes) }
        };
        let router = Router::new()
            .route("/api/v1/instance/profile", get(Json(json!({"version": "0.30.0"}))))
            .route("/api/v1/auth/me", get(Json(json!({"user": {"name": "users/ana"}}))))
            .route("/api/v1/memos", get(list));
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        Ok(Self {
            url,
            listing,
            serving: tokio::spawn(axum::serve(listener, router).into_future()),
        })
    }

    /// Makes these notes the whole of every listing.
    pub fn list(&self, notes: &[Note]) {
        let page = json!({"memos": notes.iter().map(memo).collect::<Value>(), "nextPageToken": ""});
        *self.listing.lock().unwrap_or_else(PoisonError::into_inner) = page.to_string().into();
    }
}

impl Drop for Stub {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

fn memo(Note { id, content, created, .. }: &Note) -> Value {
    let tags = content.split_whitespace().filter_map(|word| word.strip_prefix('#'));
    let tags: Vec<&str> = tags.filter(|tag| !tag.is_empty()).collect();
    let has_tasks = content.contains("- [");
    json!({
        "name": format!("memos/{id}"), "state": "NORMAL", "creator": "users/ana",
        "createTime": created, "updateTime": created, "content": content, "visibility": "PRIVATE",
        "tags": tags, "pinned": false, "attachments": [], "relations": [], "reactions": [],
        "property": {
            "hasLink": false, "hasTaskList": has_tasks, "hasCode": false,
            "hasIncompleteTasks": has_tasks, "title": "",
        },
        "snippet": content.chars().take(64).collect::<String>() + " ...",
    })
}
