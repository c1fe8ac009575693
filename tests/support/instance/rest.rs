//! Bare REST as one user, with nothing of ours in between.

use bytes::Bytes;
use http::{Request, Response, header};
use http_body_util::{BodyExt, Full};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use serde_json::{Value, json};

/// Marks these requests, to tell them from the tools' own in a record.
pub const USER_AGENT: &str = "bare-rest";

pub type HttpClient = Client<HttpConnector, Full<Bytes>>;

pub fn http_client() -> HttpClient {
    Client::builder(TokioExecutor::new()).build_http()
}

/// Paths are relative to the API's root, such as `memos/abc`, unless they start with `/`.
#[derive(Clone)]
pub struct Rest {
    pub url: String,
    /// `/api/v1` or `/api`.
    pub root: &'static str,
    /// Empty for an anonymous caller.
    pub token: String,
    client: HttpClient,
}

impl Rest {
    pub fn new(url: &str, root: &'static str) -> Self {
        Self { url: url.into(), root, token: String::new(), client: http_client() }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: token.into(), ..self.clone() }
    }

    /// Sends `body` unless it is `Null`.
    pub async fn raw(&self, method: &str, path: &str, body: &Value) -> Response<Bytes> {
        let root = if path.starts_with('/') { String::new() } else { format!("{}/", self.root) };
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{root}{path}", self.url))
            .header(header::USER_AGENT, USER_AGENT)
            .header(header::CONTENT_TYPE, "application/json");
        if !self.token.is_empty() {
            request = request.header(header::AUTHORIZATION, format!("Bearer {}", self.token));
        }
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let request = request.body(Full::from(body)).expect("a valid request");
        let (head, body) =
            self.client.request(request).await.expect("a reply from Memos").into_parts();
        Response::from_parts(head, body.collect().await.expect("a whole reply").to_bytes())
    }

    /// The status, and the reply if it is JSON.
    pub async fn send(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let response = self.raw(method, path, &body).await;
        (response.status().as_u16(), serde_json::from_slice(response.body()).unwrap_or_default())
    }

    /// The reply, which must be a success.
    pub async fn ok(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, reply) = self.send(method, path, body).await;
        assert_eq!(status, 200, "{method} {path}: {reply}");
        reply
    }

    pub async fn get(&self, path: &str) -> Value {
        self.ok("GET", path, Value::Null).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.ok("POST", path, body).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Value {
        self.ok("PATCH", path, body).await
    }

    pub async fn delete(&self, path: &str) -> Value {
        self.ok("DELETE", path, Value::Null).await
    }

    pub async fn exists(&self, path: &str) -> bool {
        match self.send("GET", path, Value::Null).await {
            (200, _) => true,
            (404, _) => false,
            (status, reply) => panic!("GET {path}: {status} {reply}"),
        }
    }

    /// Creates the private memo `memos/{id}`.
    pub async fn memo(&self, id: &str, content: &str) -> Value {
        self.memo_with(id, json!({"content": content})).await
    }

    /// Creates `memos/{id}` from a body, with the `pinned` and `state` that Memos would ignore.
    pub async fn memo_with(&self, id: &str, body: Value) -> Value {
        let mut memo = self.post(&format!("memos?memoId={id}"), body.clone()).await;
        for field in ["pinned", "state"] {
            if let Some(value) = body.get(field) {
                memo = self.patch(&format!("memos/{id}"), json!({field: value})).await;
            }
        }
        memo
    }

    /// Every memo of a listing, such as `state=ARCHIVED`, that fits Memos' largest page.
    pub async fn memos(&self, query: &str) -> Vec<Value> {
        let page = self.get(&format!("memos?pageSize=1000&{query}")).await;
        assert_eq!(page["nextPageToken"], "", "more than one page");
        page["memos"].as_array().cloned().unwrap_or_default()
    }
}
