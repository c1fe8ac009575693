//! The replies that the gate makes or changes.

use std::convert::Infallible;

use bytes::Bytes;
use futures_util::StreamExt;
use http::{HeaderValue, Response, StatusCode, header};
use http_body::Body;
use http_body_util::{BodyExt, BodyStream, Full, StreamBody, combinators::BoxBody};

use crate::{message, splice::Slot};

pub type Reply = Response<BoxBody<Bytes, Infallible>>;

/// A request that was turned away before anything was done.
pub struct Refusal {
    pub status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn busy() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message::BUSY)
    }

    pub fn method() -> Self {
        Self::new(StatusCode::METHOD_NOT_ALLOWED, "Use POST. GET and DELETE need a session.")
    }

    pub fn into_reply(self) -> Reply {
        tracing::debug!(status = self.status.as_u16(), "refused a request");
        let error = rmcp::ErrorData::invalid_request(self.message, None);
        let message = serde_json::json!({ "jsonrpc": "2.0", "id": null, "error": error });
        let mut reply = reply(self.status, "application/json", message.to_string());
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => {
                (header::WWW_AUTHENTICATE, r#"Bearer error="invalid_token""#)
            }
            StatusCode::METHOD_NOT_ALLOWED => (header::ALLOW, "POST"),
            StatusCode::SERVICE_UNAVAILABLE => (header::RETRY_AFTER, "1"),
            _ => return reply,
        };
        reply.headers_mut().insert(name, HeaderValue::from_static(value));
        reply
    }
}

pub fn plain(status: StatusCode, text: String) -> Reply {
    reply(status, "text/plain; charset=utf-8", text)
}

pub fn reply(status: StatusCode, media_type: &'static str, text: String) -> Reply {
    let mut reply = Response::new(Full::from(text).boxed());
    *reply.status_mut() = status;
    reply.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    reply
}

pub fn is_stream(reply: &Reply) -> bool {
    reply.body().size_hint().exact().is_none()
}

/// rmcp's reply, with whatever the handler leaves in the slot.
pub async fn spliced(reply: Reply, slot: Slot) -> Reply {
    let splice = move |message: Bytes| slot.splice(&message).map_or(message, Bytes::from);
    let is_whole = !is_stream(&reply);
    let (head, body) = reply.into_parts();
    let body = if is_whole {
        let Ok(whole) = body.collect().await;
        Full::new(splice(whole.to_bytes())).boxed()
    } else {
        // In a stream, each frame is one event.
        body.map_frame(move |frame| frame.map_data(&splice)).boxed()
    };
    Response::from_parts(head, body)
}

/// Ends a streamed reply once `end` is ready. Any other reply stays as it is.
pub fn end_stream_when(
    reply: Reply,
    end: impl Future<Output = ()> + Send + Sync + 'static,
) -> Reply {
    if !is_stream(&reply) {
        return reply;
    }
    reply.map(|body| BodyExt::boxed(StreamBody::new(BodyStream::new(body).take_until(end))))
}
