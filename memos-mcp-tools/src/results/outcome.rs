//! From a typed output to the result that a client receives.

use std::{any::Any, io};

use rmcp::model::{CallToolResult, ContentBlock};
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::ser::Formatter;

use crate::{Error, Media, schema::derive};

/// How a tool call ended.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// The compact text of a JSON object. It stays text so that a transport can send it as it is.
    Json(String),
    /// Text, pictures or files.
    Blocks(Vec<ContentBlock>),
    /// A tool error.
    Failure(Error),
}

impl Outcome {
    /// An object as it is, null as `{"ok": true}`, and anything else as `{"result": …}`.
    pub fn json(value: &impl Serialize) -> Self {
        let mut bytes = Vec::with_capacity(1024);
        let written =
            value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, ExactIntegers));
        Self::of_json(written.is_ok().then_some(bytes))
    }

    fn of_json(bytes: Option<Vec<u8>>) -> Self {
        match bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
            Some(text) if text.starts_with('{') => Self::Json(text),
            Some(text) if text == "null" => Self::Json(r#"{"ok":true}"#.to_owned()),
            Some(text) => Self::Json(format!(r#"{{"result":{text}}}"#)),
            None => Self::Failure(Error::other("The call succeeded, but its result is not JSON.")),
        }
    }

    /// The JSON object, for a program that calls tools by name. A report on many items is
    /// given however many of them failed.
    pub fn into_json(self) -> Result<serde_json::Value, Error> {
        match self {
            Self::Json(text) => {
                serde_json::from_str(&text).map_err(|error| Error::other(error.to_string()))
            }
            Self::Blocks(_) => Err(Error::other("The result is content blocks, not JSON.")),
            Self::Failure(error) => error.report.as_deref().cloned().ok_or(error),
        }
    }

    /// The result in rmcp's form: JSON as structured content and as one text block, and an
    /// error as text alone.
    pub fn into_result(self) -> CallToolResult {
        match self {
            Self::Json(text) => {
                let structured = serde_json::from_str(&text).ok();
                let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
                result.structured_content = structured;
                result
            }
            Self::Blocks(blocks) => CallToolResult::success(blocks),
            Self::Failure(error) => {
                CallToolResult::error(vec![ContentBlock::text(error.to_string())])
            }
        }
    }
}

/// Quotes the integers that a JavaScript client would round.
struct ExactIntegers;

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

impl Formatter for ExactIntegers {
    fn write_i64<W: ?Sized + io::Write>(&mut self, writer: &mut W, value: i64) -> io::Result<()> {
        let quote = if value.unsigned_abs() > MAX_SAFE_INTEGER { "\"" } else { "" };
        write!(writer, "{quote}{value}{quote}")
    }

    fn write_u64<W: ?Sized + io::Write>(&mut self, writer: &mut W, value: u64) -> io::Result<()> {
        let quote = if value > MAX_SAFE_INTEGER { "\"" } else { "" };
        write!(writer, "{quote}{value}{quote}")
    }
}

/// A type that a tool can return: anything with a serde form and a schema, or [`Content`].
pub trait ToolOutput: Send + 'static {
    /// Whether [`media`](Self::media) gives a value.
    #[doc(hidden)]
    const IS_MEDIA: bool = false;

    /// The schema of its JSON, if it is JSON.
    fn schema() -> Option<Schema>;

    /// All of it, before anything is selected or cut.
    fn to_outcome(&self) -> Outcome;

    /// The schema of the JSON that it is read from, which also has the fields that it drops.
    #[doc(hidden)]
    fn reply_schema() -> Option<Schema> {
        None
    }

    /// The reply's own bytes, if the output is no more than those.
    #[doc(hidden)]
    fn media(&self) -> Option<&Media> {
        None
    }
}

impl<T: Serialize + JsonSchema + Send + 'static> ToolOutput for T {
    fn schema() -> Option<Schema> {
        Some(derive::when_written::<T>())
    }

    fn to_outcome(&self) -> Outcome {
        Outcome::json(self)
    }

    fn reply_schema() -> Option<Schema> {
        Some(derive::when_read::<T>())
    }
}

/// A result made of content blocks, with no structured part beside which a client would drop them.
#[derive(Debug, Clone, PartialEq)]
pub struct Content(pub Vec<ContentBlock>);

impl ToolOutput for Content {
    fn schema() -> Option<Schema> {
        None
    }

    fn to_outcome(&self) -> Outcome {
        Outcome::Blocks(self.0.clone())
    }
}

/// What a handler returned, whatever its type.
pub(crate) trait Output: Any + Send {
    fn whole(&self) -> Outcome;
    fn as_media(&self) -> Option<&Media>;
}

impl<O: ToolOutput> Output for O {
    fn whole(&self) -> Outcome {
        self.to_outcome()
    }

    fn as_media(&self) -> Option<&Media> {
        self.media()
    }
}
