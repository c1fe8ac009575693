//! OAuth's parameters and JSON replies.

use std::collections::HashMap;

use http::{HeaderValue, StatusCode, header};
use memos_mcp_tools::Error;
use serde_json::{Value, json};

use crate::endpoint::{Reply, reply};

/// A query or a form.
pub struct Parameters {
    single: HashMap<String, String>,
    /// Each `resource`, which RFC 8707 lets a client repeat.
    pub resources: Vec<String>,
}

impl Parameters {
    /// As RFC 6749 requires, an empty parameter counts as absent, and a repeated one is an error.
    pub fn parse(encoded: &[u8]) -> Result<Self, Failure> {
        let (mut single, mut resources) = (HashMap::new(), Vec::new());
        let pairs = form_urlencoded::parse(encoded).into_owned();
        for (name, value) in pairs.filter(|(_, value)| !value.is_empty()) {
            if name == "resource" {
                resources.push(value);
            } else if single.insert(name, value).is_some() {
                return Err(Failure::new("invalid_request", "A parameter is given twice."));
            }
        }
        Ok(Self { single, resources })
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.single.get(name).map(String::as_str)
    }

    pub fn require(&self, name: &str) -> Result<&str, Failure> {
        self.get(name).ok_or_else(|| Failure::new("invalid_request", format!("{name} is missing.")))
    }
}

/// An OAuth error. Its description never holds a secret.
pub struct Failure {
    pub code: &'static str,
    pub description: String,
}

impl Failure {
    pub fn new(code: &'static str, description: impl Into<String>) -> Self {
        Self { code, description: description.into() }
    }

    pub fn into_reply(self) -> Reply {
        let status = match self.code {
            "server_error" => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        json_reply(status, &json!({"error": self.code, "error_description": self.description}))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new("server_error", error.to_string())
    }
}

pub fn json_reply(status: StatusCode, body: &Value) -> Reply {
    let mut reply = reply(status, "application/json", body.to_string());
    reply.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    reply
}
