//! MCP over plain HTTP requests.

use anyhow::{Result, ensure};
use axum::body::Body;
use http::{Request, Response, header};
use http_body_util::BodyExt;
use serde_json::{Value, json};

use crate::instance::rest::{HttpClient, http_client};

#[derive(Clone)]
pub struct Caller {
    client: HttpClient,
    url: String,
    token: String,
}

impl Caller {
    /// Has connections of its own.
    pub fn new(url: &str, token: &str) -> Self {
        Self { client: http_client(), url: url.into(), token: token.into() }
    }

    pub async fn send(
        &self,
        verb: &str,
        headers: &[(&str, &str)],
        (method, params): (&str, Value),
    ) -> Result<Response<Body>> {
        let mut request = Request::builder()
            .method(verb)
            .uri(&self.url)
            .header(header::AUTHORIZATION, format!("Bearer {}", self.token))
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::ACCEPT, "application/json, text/event-stream");
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        Ok(self.client.request(request.body(message.to_string().into())?).await?.map(Body::new))
    }

    /// The result of a call that must succeed.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let call = ("tools/call", json!({"name": tool, "arguments": arguments}));
        let body = self.send("POST", &[], call).await?.collect().await?.to_bytes();
        let mut reply: Value = serde_json::from_slice(&body)?;
        ensure!(reply["result"]["isError"] == false, "{tool}: {reply}");
        Ok(reply["result"]["structuredContent"].take())
    }

    pub async fn get_memo(&self, number: usize) -> Result<()> {
        let name = format!("memos/m{number}");
        let memo = self.call("memo_get_memo", json!({"memo": name})).await?;
        ensure!(memo["name"] == name, "asked for {name} and got {memo}");
        Ok(())
    }
}
