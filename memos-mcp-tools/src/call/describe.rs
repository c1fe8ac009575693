//! A request in words, for a question and for a dry run. Neither shows a secret.

use bytes::Bytes;
use http::Request;
use serde_json::Value;

use crate::{Context, Error, ErrorKind, Risk, error::excerpt};

/// What the question shows of the object that a write would change.
const MAX_OBJECT_BYTES: usize = 1200;
const SECRET: &str = "[secret]";

impl Context {
    /// Blanks the caller's credentials and the call's secret arguments.
    pub(crate) fn redact(&self, text: &str) -> String {
        let secrets = self.with_call(|call| call.secrets.clone()).unwrap_or_default();
        secrets.iter().fold(self.credentials().redact(text), |text, secret| {
            let in_json = Value::from(&**secret).to_string();
            let in_url: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            let text = text.replace(&in_json, &format!("\"{SECRET}\""));
            // Blanking a few letters wherever they occur would garble the rest.
            match secret.len() {
                ..6 => text.replace(&format!("={in_url}"), &format!("={SECRET}")),
                _ => text.replace(secret, SECRET).replace(&in_url, SECRET),
            }
        })
    }

    /// The risk of a request whose tool is marked `confirm`.
    pub(super) fn risk_of(&self, request: &Request<Bytes>) -> Risk {
        let line = self.redact(&format!("{} {}", request.method(), request.uri()));
        let mut risk = Risk::default();
        risk.say(format!("Send {}, which may destroy data:", Risk::name(&line)));
        risk.quote(format!("{line}\n{}", self.body_of(request)).trim_end());
        risk.covers(format!("{} {} {:?}", request.method(), request.uri(), request.body()));
        risk.otherwise("The person can do it in the service's own app.");
        if let Some(Some(object)) = self.with_call(|call| call.previous.clone()) {
            let (start, is_cut) = crate::results::start_of(&object, MAX_OBJECT_BYTES);
            risk.say(if is_cut { "What is there now, in part:" } else { "What is there now:" });
            risk.show(&self.redact(&start.to_string()));
        }
        risk
    }

    /// The error that a dry run ends with, in place of sending `request`.
    pub(super) fn not_sent(&self, request: &Request<Bytes>) -> Error {
        let base = self.upstream().backend.url().map(ToString::to_string).unwrap_or_default();
        let mut text = format!("{} {base}{}\n", request.method(), request.uri());
        for (name, value) in request.headers() {
            let shown = value.to_str().ok().filter(|_| !value.is_sensitive());
            text.push_str(&format!("{name}: {}\n", shown.unwrap_or(SECRET)));
        }
        let text = format!("{}\n{}", self.redact(&text), self.body_of(request));
        Error::new(ErrorKind::DryRun, text.trim_end())
    }

    fn body_of(&self, request: &Request<Bytes>) -> String {
        match std::str::from_utf8(request.body()) {
            Ok(text) => excerpt(&self.redact(text), 100_000),
            Err(_) => format!("[{} bytes]", request.body().len()),
        }
    }
}

/// Blanks what is at a dotted path, through lists and with `*` for any key, and gathers its texts.
pub(crate) fn take_secrets(value: &mut Value, path: &str, secrets: &mut Vec<String>) {
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| take_secrets(item, path, secrets)),
        Value::Object(fields) => {
            let is_meant = |key: &str| path.is_empty() || step == "*" || key == step;
            for (_, field) in fields.iter_mut().filter(|(key, _)| is_meant(key)) {
                take_secrets(field, rest, secrets);
            }
        }
        Value::Null => {}
        _ if !path.is_empty() => {}
        _ => {
            let secret = std::mem::replace(value, SECRET.into());
            secrets.extend(secret.as_str().filter(|text| !text.is_empty()).map(str::to_owned));
        }
    }
}
