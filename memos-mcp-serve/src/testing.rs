//! Calls a tool in a test, with no API and no async.

use std::{convert::Infallible, sync::mpsc};

use bytes::Bytes;
use http::{Request, Response, header::CONTENT_TYPE};
use http_body_util::{BodyExt, Full};
use memos_mcp_tools::{Backend, Caller, Error, Tools};
use serde_json::Value;
pub use serde_json::json;

/// What a call sent, and what came of it.
#[derive(Debug)]
pub struct Call {
    /// Each request's method and address, and its body on a second line if it has one.
    pub requests: Vec<String>,
    /// What a model would read.
    pub result: Result<Value, Error>,
}

/// Calls the tool `name` of an API that answers every request with `reply`.
pub fn call(
    tools: impl FnOnce(Backend) -> Tools,
    name: &str,
    arguments: Value,
    reply: Value,
) -> Call {
    let (sender, requests) = mpsc::channel();
    let api = tower::service_fn(move |request: Request<Full<Bytes>>| {
        let (sender, mut reply) =
            (sender.clone(), Response::new(Full::<Bytes>::from(reply.to_string())));
        async move {
            let (head, body) = request.into_parts();
            let body = body.collect().await?.to_bytes();
            let text = format!("{} {}\n{}", head.method, head.uri, String::from_utf8_lossy(&body));
            sender.send(text.trim_end().to_owned()).ok();
            reply
                .headers_mut()
                .insert(CONTENT_TYPE, http::HeaderValue::from_static("application/json"));
            Ok::<_, Infallible>(reply)
        }
    });
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let (tools, arguments) =
            (tools(Backend::in_process(api)), serde_json::from_value(arguments)?);
        runtime.block_on(tools.call(name, arguments, Caller::default())).into_json()
    };
    Call { result: run(), requests: requests.try_iter().collect() }
}
