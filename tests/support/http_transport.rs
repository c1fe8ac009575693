//! Streamable HTTP for rmcp's client, on the HTTP client that the tests already have.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use axum::body::Body;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransport,
    StreamableHttpClientTransportConfig, StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::{Sse, SseStream};

use super::instance::rest::{HttpClient, http_client};

const SESSION: &str = "mcp-session-id";

type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<io::Error>>;

/// An empty `token` sends no `Authorization`.
pub fn http_transport(
    url: &str,
    token: &str,
    headers: &[(&str, &str)],
) -> StreamableHttpClientTransport<Http> {
    let headers = headers
        .iter()
        .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
        .collect();
    let mut config = StreamableHttpClientTransportConfig::with_uri(url).custom_headers(headers);
    config.auth_header = Some(token.to_owned()).filter(|token| !token.is_empty());
    StreamableHttpClientTransport::with_client(Http(http_client()), config)
}

#[derive(Clone)]
pub struct Http(HttpClient);

impl Http {
    async fn send(
        &self,
        (method, uri, body): (Method, Arc<str>, Vec<u8>),
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<Response<Body>> {
        let mut request = Request::builder()
            .method(method)
            .uri(&*uri)
            .header(header::ACCEPT, "application/json, text/event-stream")
            .header(header::CONTENT_TYPE, "application/json");
        if let Some(session) = session {
            request = request.header(SESSION, &*session);
        }
        if let Some(token) = token {
            request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
        }
        request.headers_mut().unwrap().extend(headers);
        Ok(self
            .0
            .request(request.body(Full::from(body)).unwrap())
            .await
            .map_err(io::Error::other)?
            .map(Body::new))
    }
}

impl StreamableHttpClient for Http {
    type Error = io::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        let post = (Method::POST, uri, serde_json::to_vec(&message)?);
        let (head, body) = self.send(post, session, token, headers).await?.into_parts();
        let session = head.headers.get(SESSION).map(|id| id.to_str().unwrap().to_owned());
        if head.status == StatusCode::ACCEPTED {
            return Ok(StreamableHttpPostResponse::Accepted);
        }
        if head.headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind == "text/event-stream") {
            return Ok(StreamableHttpPostResponse::Sse(SseStream::new(body).boxed(), session));
        }
        let bytes = body.collect().await.map_err(io::Error::other)?.to_bytes();
        let not_mcp =
            |_| io::Error::other(format!("{}: {}", head.status, String::from_utf8_lossy(&bytes)));
        Ok(StreamableHttpPostResponse::Json(
            serde_json::from_slice(&bytes).map_err(not_mcp)?,
            session,
        ))
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<()> {
        self.send((Method::DELETE, uri, Vec::new()), Some(session), token, headers).await.map(drop)
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        _last_event_id: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<BoxStream<'static, Result<Sse, SseError>>> {
        let response = self.send((Method::GET, uri, Vec::new()), session, token, headers).await?;
        if response.status() != StatusCode::OK {
            return Err(StreamableHttpError::ServerDoesNotSupportSse);
        }
        Ok(SseStream::new(response.into_body()).boxed())
    }
}
