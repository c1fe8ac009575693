//! Small helpers for the requests and replies that this folder makes and rewrites.

use bytes::Bytes;
use http::{Request, Response, Uri, header};
use http_body_util::{BodyExt, Full};
use memos_mcp_tools::{Context, Error, FromReply, ReplyBody, read_body};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Far above a page of comments, which is the largest reply that is rewritten.
const MAX_BYTES: usize = 64 << 20;

pub(super) fn get(uri: &str) -> Result<Request<Bytes>, Error> {
    let mut request = Request::new(Bytes::new());
    *request.uri_mut() = parse(uri)?;
    Ok(request)
}

pub(super) fn parse(uri: &str) -> Result<Uri, Error> {
    uri.parse().map_err(|error| Error::arguments(format!("The request's URL is invalid: {error}.")))
}

/// Text as one segment of a path.
pub(super) fn segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(super) fn with_query<K: AsRef<str>, V: AsRef<str>>(path: &str, pairs: &[(K, V)]) -> String {
    if pairs.is_empty() {
        return path.to_owned();
    }
    let start = format!("{path}?");
    form_urlencoded::Serializer::for_suffix(start, path.len() + 1).extend_pairs(pairs).finish()
}

pub(super) async fn read_json<T: DeserializeOwned>(cx: &Context, uri: &str) -> Result<T, Error> {
    T::from_reply(cx.fetch(get(uri)?).await?)
}

/// The reply with its body read.
pub(super) async fn buffered(reply: Response<ReplyBody>) -> Result<Response<Bytes>, Error> {
    let (head, body) = reply.into_parts();
    Ok(Response::from_parts(head, read_body(body, MAX_BYTES).await?))
}

pub(super) fn streamed(mut reply: Response<Bytes>) -> Response<ReplyBody> {
    reply.headers_mut().remove(header::CONTENT_LENGTH);
    reply.map(|bytes| Full::new(bytes).map_err(|never| match never {}).boxed_unsync())
}

/// Changes a body that is a JSON object, and leaves any other for the runtime to explain.
pub(super) fn edit(body: &mut Bytes, change: impl FnOnce(&mut serde_json::Map<String, Value>)) {
    if let Ok(Value::Object(mut fields)) = serde_json::from_slice(body) {
        change(&mut fields);
        *body = Value::Object(fields).to_string().into();
    }
}

pub(super) fn is_html<B>(reply: &Response<B>) -> bool {
    let media_type = reply.headers().get(header::CONTENT_TYPE);
    media_type.is_some_and(|media_type| media_type.as_bytes().starts_with(b"text/html"))
}
