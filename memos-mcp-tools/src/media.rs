//! Replies that are not JSON, or not always.

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use http::Response;
use rmcp::model::{ContentBlock, ResourceContents};
use schemars::Schema;
use serde_json::Value;

use crate::{Empty, Error, FromReply, Outcome, ToolOutput, reply};

/// A model does not read pictures and sound as text, so they have a limit of their own: what
/// model providers take in one block once it is in base64.
const MAX_BLOCK_BYTES: usize = 3_750_000;

/// A reply kept as it came. Its media type decides what a model is shown.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Media {
    /// Its media type, in lower case and without parameters.
    pub media_type: String,
    /// Its body.
    pub bytes: Bytes,
}

impl FromReply for Media {
    fn from_reply(reply: Response<Bytes>) -> Result<Self, Error> {
        Ok(Self { media_type: reply::media_type(reply.headers()), bytes: reply.into_body() })
    }
}

impl ToolOutput for Media {
    fn schema() -> Option<Schema> {
        None
    }

    fn into_outcome(self, max_bytes: Option<usize>) -> Outcome {
        let Self { media_type, bytes } = self;
        if bytes.is_empty() {
            return Outcome::json(&Empty::default());
        }
        if media_type.ends_with("json")
            && let Ok(json) = serde_json::from_slice::<Value>(&bytes)
        {
            return Outcome::json(&json);
        }
        let size = bytes.len();
        let budget = max_bytes.unwrap_or(usize::MAX);
        let is_picture =
            matches!(&*media_type, "image/png" | "image/jpeg" | "image/gif" | "image/webp");
        let is_sound = media_type.starts_with("audio/");
        let limit =
            if is_picture || is_sound { budget.max(MAX_BLOCK_BYTES) } else { budget / 4 * 3 };
        let block = match std::str::from_utf8(&bytes) {
            Ok(text) if !is_picture && !is_sound && is_text(&media_type) => within(text, budget),
            _ if size > limit => ContentBlock::text(format!(
                "The reply is {size} bytes of {media_type}, over the limit of {limit} for a \
                 result. The operator can raise --max-result-bytes."
            )),
            _ if is_picture => ContentBlock::image(STANDARD.encode(&bytes), media_type),
            _ if is_sound => ContentBlock::audio(STANDARD.encode(&bytes), media_type),
            _ => ContentBlock::resource(
                ResourceContents::blob(STANDARD.encode(&bytes), "reply:body")
                    .with_mime_type(media_type),
            ),
        };
        Outcome::Blocks(vec![block])
    }
}

/// A reply that its document does not describe. It is shown as [`Media`] is, but a web page is
/// an error, since that comes from a proxy or a wrong URL.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Undescribed(pub Media);

impl FromReply for Undescribed {
    fn from_reply(reply: Response<Bytes>) -> Result<Self, Error> {
        let media = Media::from_reply(reply.clone())?;
        if media.media_type == "text/html" {
            Empty::from_reply(reply)?;
        }
        Ok(Self(media))
    }
}

impl ToolOutput for Undescribed {
    fn schema() -> Option<Schema> {
        None
    }

    fn into_outcome(self, max_bytes: Option<usize>) -> Outcome {
        self.0.into_outcome(max_bytes)
    }
}

fn is_text(media_type: &str) -> bool {
    media_type.is_empty()
        || media_type.starts_with("text/")
        || ["json", "jsonl", "xml", "yaml", "toml", "javascript", "urlencoded", "pem-file"]
            .iter()
            .any(|ending| media_type.ends_with(ending))
}

fn within(text: &str, budget: usize) -> ContentBlock {
    if text.len() <= budget {
        return ContentBlock::text(text);
    }
    let end = (0..=budget).rfind(|end| text.is_char_boundary(*end)).unwrap_or_default();
    ContentBlock::text(format!("{}\n[Cut at {end} of {} bytes.]", &text[..end], text.len()))
}
