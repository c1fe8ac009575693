//! Replies that are not JSON, or not always.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use encoding_rs::Encoding;
use http::Response;
use mime::Mime;
use rmcp::model::{ContentBlock, ResourceContents};
use schemars::Schema;
use serde_json::Value;

use crate::{Empty, Error, FromReply, Outcome, ToolOutput, reply::media_type};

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
        let stated = media_type::of(reply.headers());
        let media_type = stated.map(|stated| stated.essence_str().to_owned()).unwrap_or_default();
        Ok(Self { media_type, bytes: reply.into_body() })
    }
}

/// How a model is shown a reply's bytes.
pub(crate) enum Rendering<'a> {
    /// Text, which the budget may still cut.
    Text(Cow<'a, str>),
    Whole(Outcome),
}

impl Media {
    pub(crate) fn show(
        &self,
        charset: &'static Encoding,
        max_bytes: Option<usize>,
    ) -> Rendering<'_> {
        if self.bytes.is_empty() {
            return Rendering::Whole(Outcome::json(&Empty::default()));
        }
        let stated: Mime = self.media_type.parse().unwrap_or(mime::APPLICATION_OCTET_STREAM);
        // APIs label text in many ways, or as bytes, so the bytes decide.
        if !is_picture_or_sound(&stated) && stated != mime::APPLICATION_PDF {
            let (text, _, is_malformed) = charset.decode(&self.bytes);
            if media_type::is_json(&stated)
                && let Ok(json) = serde_json::from_str::<Value>(&text)
            {
                return Rendering::Whole(Outcome::json(&json));
            }
            // Text in an unknown charset loses some letters, which is better than all of it.
            let is_too_large = max_bytes.is_some_and(|max| self.bytes.len() > max / 4 * 3);
            let is_text = !is_malformed || stated.type_() == mime::TEXT && is_too_large;
            if is_text && !text.contains('\0') {
                return Rendering::Text(text);
            }
        }
        Rendering::Whole(self.block(&stated, max_bytes.unwrap_or(usize::MAX)))
    }

    fn block(&self, stated: &Mime, budget: usize) -> Outcome {
        let (size, media_type) = (self.bytes.len(), stated.essence_str());
        let limit =
            if is_picture_or_sound(stated) { budget.max(MAX_BLOCK_BYTES) } else { budget / 4 * 3 };
        if size > limit {
            return Outcome::Failure(Error::other(format!(
                "The reply was not delivered: it is {size} bytes of {media_type}, over the limit \
                 of {limit} for a result."
            )));
        }
        let encoded = STANDARD.encode(&self.bytes);
        Outcome::Blocks(vec![if stated.type_() == mime::AUDIO {
            ContentBlock::audio(encoded, media_type)
        } else if is_picture_or_sound(stated) {
            ContentBlock::image(encoded, media_type)
        } else {
            let blob = ResourceContents::blob(encoded, "reply:body").with_mime_type(media_type);
            ContentBlock::resource(blob)
        }])
    }
}

/// Whether it is one that models take as a block of its own.
fn is_picture_or_sound(stated: &Mime) -> bool {
    matches!(stated.essence_str(), "image/png" | "image/jpeg" | "image/gif" | "image/webp")
        || stated.type_() == mime::AUDIO
}

impl ToolOutput for Media {
    const IS_MEDIA: bool = true;

    fn schema() -> Option<Schema> {
        None
    }

    fn to_outcome(&self) -> Outcome {
        match self.show(encoding_rs::UTF_8, None) {
            Rendering::Text(text) => Outcome::Blocks(vec![ContentBlock::text(text)]),
            Rendering::Whole(outcome) => outcome,
        }
    }

    fn media(&self) -> Option<&Media> {
        Some(self)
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
    const IS_MEDIA: bool = true;

    fn schema() -> Option<Schema> {
        None
    }

    fn to_outcome(&self) -> Outcome {
        self.0.to_outcome()
    }

    fn media(&self) -> Option<&Media> {
        Some(&self.0)
    }
}
