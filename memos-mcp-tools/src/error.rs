//! Why a call failed, in words for the model that made it.

use std::{fmt, sync::Arc, time::Duration};

use http::StatusCode;
use serde_json::Value;

use crate::Risk;

/// A failed call. Its text is what the client is shown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    retry_after: Option<Duration>,
    body: Option<Arc<str>>,
    location: Option<Arc<str>>,
    risk: Option<Arc<Risk>>,
    pub(crate) report: Option<Arc<Value>>,
}

/// The stage at which a call failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The arguments are wrong. Nothing was sent.
    Arguments,
    /// A guard declined the call.
    Refused,
    /// The gate stopped a risky write until the person agrees. Nothing was sent.
    Held,
    /// This was a dry run, and the text is the request that was not sent.
    DryRun,
    /// The request never left.
    Unreachable,
    /// The request left, and no whole reply came back.
    Interrupted,
    /// The API answered with a status that is not a success.
    Status(StatusCode),
    /// The API answered with a success that is not the reply described.
    Undecodable,
    /// The client cancelled the call.
    Cancelled,
    /// Anything else.
    Other,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            retry_after: None,
            body: None,
            location: None,
            risk: None,
            report: None,
        }
    }

    /// The caller's arguments are wrong.
    pub fn arguments(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Arguments, message)
    }

    /// A guard declines the call.
    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    /// A failure that is neither the caller's nor the API's.
    pub fn other(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    /// An answer from the API, worded as `404 Not Found: detail`.
    pub fn from_status(status: StatusCode, detail: &str) -> Self {
        let reason = status.canonical_reason().unwrap_or("Error");
        let colon = if detail.is_empty() { "" } else { ": " };
        Self::new(ErrorKind::Status(status), format!("{} {reason}{colon}{detail}", status.as_u16()))
    }

    /// The stage at which the call failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The API's status, if it answered with an error.
    pub fn status(&self) -> Option<StatusCode> {
        match self.kind {
            ErrorKind::Status(status) => Some(status),
            _ => None,
        }
    }

    /// How long the API asked to be left alone, if it did.
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    /// The body of the API's reply, with the caller's secrets blanked.
    pub fn body(&self) -> Option<&str> {
        self.body.as_deref()
    }

    /// The address in a 3xx reply that the API's document declares. No redirect is followed.
    pub fn location(&self) -> Option<&str> {
        self.location.as_deref()
    }

    /// What the person would be asked about a write that the gate has held.
    pub fn question(&self) -> Option<&str> {
        self.risk.as_deref().map(Risk::question)
    }

    /// For a tool that reports on each of many items, all of which failed. A client gets the error's
    /// text, and [`Outcome::into_json`](crate::Outcome::into_json) gives the report.
    pub fn with_report(self, report: Value) -> Self {
        Self { report: Some(Arc::new(report)), ..self }
    }

    pub(crate) fn risk(&self) -> Option<&Arc<Risk>> {
        self.risk.as_ref()
    }

    pub(crate) fn with_risk(self, risk: Risk) -> Self {
        Self { risk: Some(Arc::new(risk)), ..self }
    }

    pub(crate) fn with_location(self, location: Option<&str>) -> Self {
        Self { location: location.map(Into::into), ..self }
    }

    pub(crate) fn with_body(self, body: &str) -> Self {
        Self { body: Some(body.into()), ..self }
    }

    pub(crate) fn try_again_in(self, seconds: u32) -> Self {
        let retry_after = Some(Duration::from_secs(seconds.into()));
        Self { retry_after, ..self }.advise(format!("Try again in {seconds} s."))
    }

    /// Whether the API may have acted on the request although no reply says so.
    pub fn is_outcome_unknown(&self) -> bool {
        matches!(
            self.kind,
            ErrorKind::Interrupted
                | ErrorKind::Status(StatusCode::BAD_GATEWAY | StatusCode::GATEWAY_TIMEOUT)
        )
    }

    /// Adds a sentence that says what to do next.
    #[must_use]
    pub fn advise(mut self, advice: impl AsRef<str>) -> Self {
        self.message.push_str(if self.message.ends_with(['.', '?']) { " " } else { ". " });
        self.message.push_str(advice.as_ref());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Lets `?` turn the errors that handlers commonly meet into [`ErrorKind::Other`].
macro_rules! from_errors {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::other(error.to_string())
            }
        }
    )*};
}

from_errors!(
    NameClash,
    std::io::Error,
    std::num::ParseFloatError,
    std::num::ParseIntError,
    std::num::TryFromIntError,
    std::str::Utf8Error,
    std::string::FromUtf8Error,
    serde_json::Error,
    http::Error,
    Box<dyn std::error::Error + Send + Sync>
);

/// A tool's name does not fit the set that it was given to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum NameClash {
    /// A tool was added under a name in use.
    Taken(&'static str),
    /// A tool was to replace one that is not there.
    Missing(&'static str),
    /// Some clients would refuse the name, and with it every other tool.
    Invalid(&'static str),
}

impl fmt::Display for NameClash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Taken(name) => {
                write!(formatter, "a tool is already called `{name}`: rename one, or use `replace`")
            }
            Self::Invalid(name) => write!(
                formatter,
                "clients refuse a tool called `{name}`: use 1 to 64 letters, digits, `_` and `-`"
            ),
            Self::Missing(name) => {
                write!(formatter, "no tool is called `{name}`, so none can be replaced: use `add`")
            }
        }
    }
}

impl std::error::Error for NameClash {}

/// The start of a text that someone else wrote, for quoting in a message.
pub(crate) fn excerpt(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `Did you mean …?` if one of the known names is close, and otherwise a list of them.
pub(crate) fn suggest<'a>(given: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let fold = |name: &str| excerpt(name, 80).to_lowercase().replace(['_', '-'], "");
    let given = fold(given);
    let nearest = known
        .clone()
        .map(|name| (strsim::normalized_damerau_levenshtein(&given, &fold(name)), name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let longer: Vec<&str> = known.clone().filter(|name| fold(name).starts_with(&given)).collect();
    match nearest {
        Some((likeness, name)) if likeness >= 0.6 => format!("Did you mean `{name}`?"),
        Some(_) if given.len() >= 3 && longer.len() == 1 => {
            format!("Did you mean `{}`?", longer[0])
        }
        Some(_) => format!("Use one of: {}.", excerpt(&known.collect::<Vec<_>>().join(", "), 400)),
        None => "None is taken here.".to_owned(),
    }
}
