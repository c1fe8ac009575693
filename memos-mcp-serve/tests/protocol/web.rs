//! Plain HTTP requests to an endpoint, with no socket.

use axum::{Router, body::Body};
use http::{HeaderMap, Request};
use http_body_util::BodyExt;
use memos_mcp_serve::{EndpointOptions, Server};
use serde_json::{Value, json};
use tower::ServiceExt;

pub const STREAMS: (&str, &str) = ("accept", "application/json, text/event-stream");
pub const ANA: (&str, &str) = ("authorization", "Bearer ana");

pub fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

pub fn call(tool: &str, text: &str) -> Value {
    request("tools/call", json!({"name": tool, "arguments": {"text": text}}))
}

pub fn initialize(revision: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
    request("initialize", params)
}

/// Sends requests to one path with the same headers.
#[derive(Clone)]
pub struct Web {
    pub app: Router,
    path: String,
    headers: HeaderMap,
}

impl Web {
    pub fn new(server: Server) -> Self {
        Self::with_options(server, EndpointOptions::default())
    }

    pub fn with_options(server: Server, options: EndpointOptions) -> Self {
        Self::of(Router::new().nest_service("/mcp", server.into_endpoint(options)))
    }

    pub fn of(app: Router) -> Self {
        Self { app, path: "/mcp".into(), headers: HeaderMap::new() }
            .with(("host", "localhost:5231"))
            .with(("content-type", "application/json"))
    }

    pub fn with(&self, (name, value): (&'static str, &str)) -> Self {
        let mut web = self.clone();
        web.headers.insert(name, value.parse().unwrap());
        web
    }

    pub fn at(&self, path: &str) -> Self {
        Self { path: path.into(), ..self.clone() }
    }

    pub async fn send(&self, method: &str, body: impl Into<Body>) -> Reply {
        let mut request = Request::builder().method(method).uri(&self.path);
        *request.headers_mut().unwrap() = self.headers.clone();
        let reply = self.app.clone().oneshot(request.body(body.into()).unwrap()).await.unwrap();
        let (head, body) = reply.into_parts();
        Reply { status: head.status.as_u16(), headers: head.headers, body }
    }

    pub async fn post(&self, message: Value) -> Reply {
        self.send("POST", message.to_string()).await
    }

    /// Sends a message as 2026-07-28 does.
    pub async fn post_inline(&self, mut message: Value) -> Reply {
        let meta = &mut message["params"]["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
        meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        let mut web = self.with(STREAMS).with(("mcp-protocol-version", "2026-07-28"));
        web = web.with(("mcp-method", message["method"].as_str().unwrap()));
        if let Some(name) = message["params"]["name"].as_str() {
            web = web.with(("mcp-name", name));
        }
        web.post(message).await
    }

    pub async fn result(&self, message: Value) -> Value {
        let mut reply = self.post(message).await.next().await.unwrap();
        assert!(reply["result"].is_object(), "{reply}");
        reply["result"].take()
    }

    pub async fn tool_names(&self) -> String {
        let listing = self.result(request("tools/list", json!({}))).await;
        let tools = listing["tools"].as_array().unwrap().iter();
        tools.map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Body,
}

impl Reply {
    /// The JSON body, or the next event of a stream.
    pub async fn next(&mut self) -> Option<Value> {
        let frame = self.body.frame().await?.unwrap().into_data().unwrap();
        let text = std::str::from_utf8(&frame).unwrap();
        let json = text.lines().find_map(|line| line.strip_prefix("data:")).unwrap_or(text);
        Some(serde_json::from_str(json).unwrap_or_else(|_| panic!("not JSON: {text}")))
    }

    /// The message of a JSON-RPC error that came with this status.
    pub async fn refusal(mut self, status: u16) -> String {
        let reply = self.next().await.unwrap();
        assert_eq!(self.status, status, "{reply}");
        assert!(reply["error"]["code"].is_i64(), "{reply}");
        reply["error"]["message"].as_str().unwrap().to_owned()
    }
}
