//! Nests the MCP endpoint in an axum app. The tools call the app's own routes with no socket, so
//! its middleware decides what each caller may do.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use memos_mcp::serve::EndpointOptions;
use memos_mcp::{Backend, Options};
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::Outcome;
use notes_server::{ANA_TOKEN, BEN_TOKEN};

async fn only_ana_writes(request: Request, next: Next) -> Response {
    let is_ana = request
        .headers()
        .get(header::AUTHORIZATION)
        .is_some_and(|given| *given == format!("Bearer {ANA_TOKEN}"));
    if is_ana || request.method().is_safe() {
        return next.run(request).await;
    }
    (StatusCode::FORBIDDEN, "guests may only read").into_response()
}

pub async fn run(routes: Router) -> Outcome {
    let api = routes.layer(middleware::from_fn(only_ana_writes));
    let server = memos_mcp::server(Backend::in_process(api.clone()), &Options::default())?;
    let app = api.nest_service("/mcp", server.into_endpoint(EndpointOptions::default()));

    // A real app would now call `axum::serve(listener, app)`.
    for (token, is_refused) in [(ANA_TOKEN, false), (BEN_TOKEN, true)] {
        let params =
            json!({"name": "memo_create_memo", "arguments": {"body": {"content": "Hello"}}});
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let request = Request::post("/mcp")
            .header(header::HOST, "localhost")
            .header(header::AUTHORIZATION, format!("Bearer {token}"))
            .header(header::CONTENT_TYPE, "application/json")
            .body(Body::from(message.to_string()))?;
        let body = app.clone().oneshot(request).await?.into_body();
        let reply: Value = serde_json::from_slice(&to_bytes(body, 1 << 16).await?)?;
        println!("nest: {}", reply["result"]["content"][0]["text"].as_str().unwrap_or_default());
        assert_eq!(reply["result"]["isError"], is_refused);
    }
    Ok(())
}
