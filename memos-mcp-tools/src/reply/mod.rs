//! From a reply to a typed output or an error.

pub(crate) mod media_type;
mod repair;
mod tolerant;

use std::borrow::Cow;

use bytes::Bytes;
use http::{HeaderMap, Response, header, response::Parts};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer, de::DeserializeOwned};
use serde_json::Value;

pub(crate) use self::{
    repair::whole_number,
    tolerant::{UNEXPECTED, conform},
};
use crate::{Credentials, Error, ErrorKind, error::excerpt};

const ERROR_CHARS: usize = 800;
/// Of a success that is not as described. Some clients cut the middle out of a longer error.
const REPLY_CHARS: usize = 8000;
/// The keys of an error body that say what went wrong, the most telling first.
const SENTENCES: [&str; 6] =
    ["message", "detail", "error_description", "errorDescription", "error", "title"];
/// The keys of an error body that tell a model nothing that the status does not.
const BOOKKEEPING: [&str; 8] =
    ["code", "status", "statusCode", "errorCode", "type", "timestamp", "path", "instance"];

/// A type that a successful reply is decoded into.
pub trait FromReply: Sized {
    /// Decodes a reply whose status is a success.
    fn from_reply(reply: Response<Bytes>) -> Result<Self, Error>;
}

impl<T: DeserializeOwned> FromReply for T {
    fn from_reply(reply: Response<Bytes>) -> Result<Self, Error> {
        let (text, _, is_malformed) = media_type::charset(reply.headers()).decode(reply.body());
        let decoded = match is_malformed {
            true => Err("it is not text in its charset".to_owned()),
            false => serde_json::from_str(&text)
                .or_else(|error| repair::decode(&text).ok_or_else(|| error.to_string())),
        };
        decoded.map_err(|why| not_as_described(&reply, &text, &why))
    }
}

/// The body is not quoted, since it may have fields that the curation omits.
fn not_as_described(reply: &Response<Bytes>, text: &str, why: &str) -> Error {
    web_page(reply).unwrap_or_else(|| {
        let (status, why) = (reply.status(), excerpt(why, ERROR_CHARS));
        let message = format!("The API answered {status}, but not as described ({why})");
        Error::new(ErrorKind::Undecodable, message).with_body(text)
    })
}

/// Adds what may be shown of a reply that could not be decoded.
pub(crate) fn quoting(error: Error, data: &str) -> Error {
    error.advise(format!("Fitted to its document, the reply is: {}", excerpt(data, REPLY_CHARS)))
}

/// The output of an operation that replies with nothing. A model reads `{"ok": true}`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Empty {
    /// What the API sent although its document says nothing of it. A model reads this instead.
    pub undocumented: Option<Value>,
}

impl FromReply for Empty {
    fn from_reply(reply: Response<Bytes>) -> Result<Self, Error> {
        if let Some(error) = web_page(&reply) {
            return Err(error);
        }
        let (text, _, is_malformed) = media_type::charset(reply.headers()).decode(reply.body());
        let undocumented = match text.trim() {
            "" | "{}" | "null" => None,
            _ if is_malformed => {
                let stated =
                    media_type::of(reply.headers()).unwrap_or(mime::APPLICATION_OCTET_STREAM);
                Some(format!("{} bytes of {}", reply.body().len(), stated.essence_str()).into())
            }
            _ => Some(serde_json::from_str(&text).unwrap_or_else(|_| text.into())),
        };
        Ok(Self { undocumented })
    }
}

impl Serialize for Empty {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.undocumented {
            Some(value) => value.serialize(serializer),
            None => serializer.collect_map([("ok", true)]),
        }
    }
}

impl JsonSchema for Empty {
    fn schema_name() -> Cow<'static, str> {
        "memos_mcp_tools_Empty".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object"})
    }
}

fn is_web_page(headers: &HeaderMap, body: &[u8]) -> bool {
    // Many servers label any string HTML, so the label alone does not make a page.
    let text = body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(body).trim_ascii_start();
    text.starts_with(b"<")
        && media_type::of(headers).is_none_or(|it| media_type::format(&it) != "xml")
}

fn web_page(reply: &Response<Bytes>) -> Option<Error> {
    is_web_page(reply.headers(), reply.body()).then(|| {
        Error::other(format!(
            "The server answered {} with a web page, not the API's reply, so the request may not \
             have reached the API. Check the URL, and that no sign-in page stands in front of it.",
            reply.status()
        ))
    })
}

/// Finishes the error for a success that could not be decoded.
pub(crate) fn undecodable(error: Error, writes: bool, credentials: &Credentials) -> Error {
    let redacted = Error::new(error.kind(), credentials.redact(&error.to_string()));
    let error = match error.body() {
        Some(body) => redacted.with_body(&credentials.redact(body)),
        None => redacted,
    };
    match error.kind() {
        _ if !writes => error,
        ErrorKind::Undecodable => error.advise("The change was made: do not repeat it."),
        _ => error.advise("Whether the change was made is unknown: check before trying it again."),
    }
}

/// What a typed caller gets for a 3xx that the document declares, since no output type holds one.
pub(crate) fn redirect(reply: &Response<Bytes>, credentials: &Credentials) -> Error {
    let location = reply.headers().get(header::LOCATION).and_then(|value| value.to_str().ok());
    let location = location.map(|location| credentials.redact(location));
    Error::from_status(reply.status(), location.as_deref().unwrap_or_default())
        .with_location(location.as_deref())
}

/// The error for a reply whose status is not a success.
pub(crate) fn failure(head: &Parts, body: &[u8], credentials: &Credentials) -> Error {
    let (text, ..) = media_type::charset(&head.headers).decode(body);
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
    let detail = match header(header::LOCATION) {
        Some(location) if head.status.is_redirection() => format!(
            "the server redirects to {}, and redirects are not followed. If the API is there, \
             use that address as the URL",
            location.split(['?', '#']).next().unwrap_or_default()
        ),
        _ if is_web_page(&head.headers, body) => {
            "the answer is a web page, which may be a proxy's. Check the arguments and the URL"
                .to_owned()
        }
        _ => {
            let json = serde_json::from_str(&text).ok();
            json.as_ref().and_then(message).unwrap_or(text.trim()).to_owned()
        }
    };
    let error =
        Error::from_status(head.status, &excerpt(&credentials.redact(&detail), ERROR_CHARS))
            .with_body(&credentials.redact(&text));
    match header(header::RETRY_AFTER).and_then(|seconds| seconds.parse::<u32>().ok()) {
        Some(seconds) => error.try_again_in(seconds),
        None => error,
    }
}

/// The sentence in an error body, unless the rest says more, such as which field is wrong.
fn message(json: &Value) -> Option<&str> {
    let fields = json.as_object()?;
    let says_more = |(key, value): (&String, &Value)| match value {
        _ if SENTENCES.contains(&key.as_str()) || BOOKKEEPING.contains(&key.as_str()) => false,
        // Of gRPC's `details`, only violations are more than the message again, for programs.
        Value::Array(_) if key == "details" && fields.contains_key("code") => {
            value.to_string().contains("Violations")
        }
        Value::Array(items) => !items.is_empty(),
        other => !other.is_null() && other != "",
    };
    if fields.iter().any(says_more) {
        return None;
    }
    let sentence = SENTENCES.into_iter().find_map(|key| fields.get(key))?;
    sentence.as_str().or_else(|| message(sentence))
}
