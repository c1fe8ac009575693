//! Small helpers for the requests and replies that this folder makes and rewrites.

use bytes::Bytes;
use http::{Request, Response, Uri, header};
use memos_mcp_tools::{Error, json_bytes};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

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

/// Changes a body that is a JSON object, and leaves any other for the runtime to explain.
pub(super) fn edit(body: &mut Bytes, change: impl FnOnce(&mut serde_json::Map<String, Value>)) {
    if let Ok(Value::Object(mut fields)) = serde_json::from_slice(body) {
        change(&mut fields);
        *body = json_bytes(&fields.into()).into();
    }
}

pub(super) fn is_html<B>(reply: &Response<B>) -> bool {
    let media_type = reply.headers().get(header::CONTENT_TYPE);
    media_type.is_some_and(|media_type| media_type.as_bytes().starts_with(b"text/html"))
}
