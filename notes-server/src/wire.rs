//! What every route shares: the parsed call, errors, ids, times and page tokens.

use std::collections::HashMap;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

pub type Reply<T = Value> = Result<T, Fault>;

pub struct Call<'a> {
    /// `None` for a missing token and for a wrong one alike.
    pub user: Option<&'static str>,
    pub query: HashMap<String, String>,
    pub body: &'a Value,
}

impl Call<'_> {
    pub fn signed_in(&self) -> Reply<&'static str> {
        self.user.ok_or_else(Fault::unauthenticated)
    }

    pub fn param(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    /// The id chosen in a query parameter, or else a random one.
    pub fn new_id(&self, param: &str) -> Reply<String> {
        let id = self.param(param);
        if id.is_empty() {
            return Ok(std::iter::repeat_with(fastrand::alphanumeric).take(22).collect());
        }
        let allowed = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if allowed && id.len() <= 36 && id.trim_matches('-') == id {
            Ok(id.into())
        } else {
            Err(Fault::invalid("invalid ID format"))
        }
    }

    /// The paths of `updateMask`, or else the body's keys, whatever their values.
    pub fn mask(&self) -> Vec<String> {
        match (self.query.get("updateMask"), self.body.as_object()) {
            (Some(mask), _) => mask.split(',').map(str::to_owned).collect(),
            (None, body) => body
                .into_iter()
                .flatten()
                .flat_map(|(key, value)| inferred_paths(key, value))
                .collect(),
        }
    }

    /// One page of `rows` and the token of the next: an offset, with a size that overrides `pageSize`.
    pub fn page<T>(&self, rows: Vec<T>, default_size: usize) -> Reply<(Vec<T>, String)> {
        let (size, offset) = match self.param("pageToken") {
            "" => (self.param("pageSize").parse().unwrap_or(0), 0),
            token => read_token(token).ok_or_else(|| Fault::invalid("invalid page token"))?,
        };
        let size = if size == 0 { default_size } else { size.min(1000) };
        let next = if offset + size < rows.len() {
            write_token(size, offset + size)
        } else {
            String::new()
        };
        Ok((rows.into_iter().skip(offset).take(size).collect(), next))
    }
}

fn inferred_paths(key: &str, value: &Value) -> Vec<String> {
    let path = key.replace("Time", "_time");
    match value.as_object() {
        Some(fields) if !fields.is_empty() => {
            fields.keys().map(|field| format!("{path}.{field}")).collect()
        }
        _ => vec![path],
    }
}

/// A token is a protobuf message of two varint fields.
fn write_token(size: usize, offset: usize) -> String {
    let mut bytes = Vec::new();
    for mut number in [0x08, size, 0x10, offset] {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    BASE64_STANDARD.encode(bytes)
}

fn read_token(token: &str) -> Option<(usize, usize)> {
    let bytes = BASE64_STANDARD.decode(token).ok()?;
    let varint = |bytes: &[u8]| {
        bytes.iter().rev().fold(0u32, |sum, byte| sum << 7 | u32::from(byte & 0x7f)) as usize
    };
    match bytes.split_inclusive(|byte| *byte < 0x80).map(varint).collect::<Vec<_>>()[..] {
        [0x08, size] => Some((size, 0)),
        [0x08, size, 0x10, offset] => Some((size, offset)),
        _ => None,
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The id in a resource name such as `memos/abc`.
pub fn id_in<'a>(name: &'a Value, collection: &str) -> Reply<&'a str> {
    match text(name).split_once('/') {
        Some((prefix, id)) if prefix == collection && !id.is_empty() && !id.contains('/') => Ok(id),
        _ => Err(Fault::invalid(format!("invalid name {name}"))),
    }
}

pub fn now() -> i64 {
    Timestamp::now().as_second()
}

/// Times are civil ones in UTC, because a `Timestamp` stops short of the end of the year 9999.
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

pub fn read_time(value: &Value) -> Reply<Option<i64>> {
    let parse = |time: &str| {
        let pieces = Pieces::parse(time).ok()?;
        let local = pieces.date().to_datetime(pieces.time()?).duration_since(EPOCH).as_secs();
        Some(local - i64::from(pieces.to_numeric_offset()?.seconds()))
    };
    let invalid = || Fault::invalid("invalid google.protobuf.Timestamp value");
    value.as_str().map(|time| parse(time).ok_or_else(invalid)).transpose()
}

pub fn write_time(second: i64) -> String {
    format!("{}Z", EPOCH.saturating_add(SignedDuration::from_secs(second)))
}

pub struct Fault {
    status: StatusCode,
    body: Value,
    retry_after: Option<u64>,
}

impl Fault {
    pub fn new(status: StatusCode, code: u8, message: impl Into<String>) -> Self {
        Self {
            status,
            body: json!({"code": code, "message": message.into(), "details": []}),
            retry_after: None,
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, 3, message)
    }

    pub fn missing(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, 5, format!("{what} not found"))
    }

    pub fn no_route() -> Self {
        Self::new(StatusCode::NOT_FOUND, 5, "Not Found")
    }

    pub fn is_no_route(&self) -> bool {
        self.body == Self::no_route().body
    }

    pub fn exists(what: &str) -> Self {
        Self::new(StatusCode::CONFLICT, 6, format!("{what} already exists"))
    }

    pub fn denied() -> Self {
        Self::new(StatusCode::FORBIDDEN, 7, "permission denied")
    }

    pub fn unauthenticated() -> Self {
        Self::new(StatusCode::UNAUTHORIZED, 16, "authentication required")
    }

    pub fn internal(message: &str) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, 13, message)
    }

    /// What the web framework answers after a handler crashed.
    pub fn crash() -> Self {
        Self { body: json!({"message": "Internal Server Error"}), ..Self::internal("") }
    }

    pub fn rate_limited(seconds: u64) -> Self {
        let metadata = json!({"retry_after_seconds": seconds.to_string()});
        Self {
            retry_after: Some(seconds),
            ..Self::exhausted("too many requests, try again later", "RATE_LIMITED", metadata)
        }
    }

    pub fn over_quota(metric: &str, limit: usize, usage: usize) -> Self {
        let metadata =
            json!({"metric": metric, "limit": limit.to_string(), "usage": usage.to_string()});
        Self::exhausted("usage limit exceeded", "QUOTA_EXCEEDED", metadata)
    }

    fn exhausted(message: &str, reason: &str, metadata: Value) -> Self {
        let mut fault = Self::new(StatusCode::TOO_MANY_REQUESTS, 8, message);
        let kind = "type.googleapis.com/google.rpc.ErrorInfo";
        fault.body["details"] =
            json!([{"@type": kind, "reason": reason, "domain": "memos.api", "metadata": metadata}]);
        fault
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let retry_after =
            self.retry_after.map(|seconds| [(header::RETRY_AFTER, seconds.to_string())]);
        (self.status, retry_after, Json(self.body)).into_response()
    }
}
