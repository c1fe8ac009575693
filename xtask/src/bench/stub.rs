//! An upstream that gives every gateway the same bytes, in the shape of Memos 0.30.0.

use anyhow::Result;
use axum::{Json, Router, routing::get};
use bytes::Bytes;
use http::header;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::{served, words::notebook::Note};

pub struct Stub {
    pub url: String,
    listing: watch::Sender<Bytes>,
}

impl Stub {
    pub async fn start() -> Result<Self> {
        let (listing, latest) = watch::channel(Bytes::new());
        let list =
            async move || ([(header::CONTENT_TYPE, "application/json")], latest.borrow().clone());
        let router = Router::new()
            .route("/api/v1/instance/profile", get(Json(json!({"version": "0.30.0"}))))
            .route("/api/v1/auth/me", get(Json(json!({"user": {"name": "users/ana"}}))))
            .route("/api/v1/memos", get(list));
        Ok(Self { url: served::router(router).await?, listing })
    }

    /// Makes these notes the whole of every listing.
    pub fn list(&self, notes: &[Note]) {
        let page = json!({"memos": notes.iter().map(memo).collect::<Value>(), "nextPageToken": ""});
        self.listing.send_replace(page.to_string().into());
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
