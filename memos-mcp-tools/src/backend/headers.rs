//! Extra headers for the API, such as those that an access proxy asks for.

use std::collections::BTreeMap;

use http::{HeaderMap, HeaderName, HeaderValue, Request};

use crate::{Caller, Error, secrets};

/// Headers that say who is calling or how a request is framed.
const RESERVED: [&str; 7] = [
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "proxy-authorization",
    "transfer-encoding",
    "upgrade",
];

/// Headers that go with each request of the operator, and of a caller who has credentials.
/// Their values are secrets: printing this shows none, and they are removed from errors.
#[derive(Debug, Clone, Default)]
pub struct ExtraHeaders {
    headers: HeaderMap,
    /// The environment variable that errors should name.
    variable: Option<String>,
}

/// Marks a request whose caller may use the extra headers.
#[derive(Clone)]
struct Entitled;

/// Lets the operator, and a caller with credentials, use the extra headers.
pub(crate) fn allow_extra_headers<B>(caller: &Caller, request: &mut Request<B>) {
    if caller.local || !caller.credentials.is_empty() {
        request.extensions_mut().insert(Entitled);
    }
}

impl ExtraHeaders {
    /// Headers from names and values. `Authorization` is refused, since it is the caller's own.
    pub fn new<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, Error> {
        let mut headers = HeaderMap::new();
        for (name, value) in pairs {
            // A wrong name is not quoted, since it may be a whole `Name: value` line.
            let name = HeaderName::try_from(name.trim()).map_err(|_| {
                Error::arguments("A header's name has a character that HTTP does not allow.")
            })?;
            let wrong = |why: &str| Error::arguments(format!("The header `{name}` {why}."));
            if RESERVED.contains(&name.as_str()) {
                return Err(wrong("cannot be set here, since each request has its own"));
            }
            let mut value = HeaderValue::try_from(value.trim())
                .map_err(|_| wrong("has a line break or a control character in its value"))?;
            value.set_sensitive(true);
            if !matches!(headers.try_insert(&name, value), Ok(None)) {
                return Err(wrong("is given twice"));
            }
        }
        Ok(Self { headers, variable: None })
    }

    /// The JSON object in the variable `PREFIX_HEADERS`. An unset or empty one gives no headers.
    pub fn from_env(prefix: &str) -> Result<Self, Error> {
        let variable = format!("{prefix}_HEADERS");
        let text = std::env::var_os(&variable).unwrap_or_default();
        match Self::from_json(&text.to_string_lossy()) {
            Ok(headers) => Ok(Self { variable: Some(variable), ..headers }),
            Err(error) => Err(Error::arguments(format!("{variable}: {error}"))),
        }
    }

    fn from_json(text: &str) -> Result<Self, Error> {
        // `docker run --env-file` and cmd.exe keep the quotes that a shell would remove.
        let text = text.trim().trim_matches('\'');
        if text.is_empty() {
            return Ok(Self::default());
        }
        // serde's message would quote a value.
        let pairs: BTreeMap<String, String> = serde_json::from_str(text).map_err(|_| {
            Error::arguments(r#"Give one JSON object of strings, such as {"Name": "value"}."#)
        })?;
        Self::new(pairs.iter().map(|(name, value)| (name.as_str(), value.as_str())))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.headers.is_empty()
    }

    /// Adds the headers if the request's caller may use them, and says whether it did.
    pub(super) fn add_to<B>(&self, request: &mut Request<B>) -> bool {
        if self.is_empty() || request.extensions().get::<Entitled>().is_none() {
            return false;
        }
        for (name, value) in &self.headers {
            let value = match request.headers().get(name) {
                None => value.clone(),
                Some(own) if name == http::header::COOKIE => joined_cookies(own, value),
                // A caller's credential is never replaced.
                Some(own) if own.is_sensitive() => continue,
                Some(_) => value.clone(),
            };
            request.headers_mut().insert(name, value);
        }
        true
    }

    /// What to do when an access proxy has turned a request away.
    pub(super) fn advice(&self, were_sent: bool) -> String {
        let setting = self.variable.as_deref().unwrap_or("the backend's extra headers");
        if self.is_empty() {
            format!(
                "If an access proxy, such as Cloudflare Access, stands in front of the API, give \
                 the headers that it asks for in {setting}. Otherwise check the URL and the token."
            )
        } else if were_sent {
            format!("Check the names and values in {setting}, and then the URL and the token.")
        } else {
            format!("Send a token: only a caller who has one may use {setting}.")
        }
    }

    /// Removes the values from a text, since a server may quote what it was sent.
    pub(super) fn redact(&self, text: &str) -> String {
        self.headers.values().fold(text.to_owned(), |text, value| {
            let value = String::from_utf8_lossy(value.as_bytes());
            // The secret may be quoted without the cookie's name or the scheme before it.
            secrets::redact(&text, [&*value].into_iter().chain(value.split([' ', ';', '='])))
        })
    }
}

fn joined_cookies(own: &HeaderValue, extra: &HeaderValue) -> HeaderValue {
    let joined = [own.as_bytes(), b"; ", extra.as_bytes()].concat();
    let mut joined = HeaderValue::try_from(joined).unwrap_or_else(|_| own.clone());
    joined.set_sensitive(true);
    joined
}
