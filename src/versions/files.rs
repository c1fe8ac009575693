//! The two routes that no document describes: downloads and the event stream.

use std::ops::Range;

use bytes::Bytes;
use http::{HeaderValue, StatusCode, header};
use memos_mcp_tools::{Context, Error, FromReply, Media, ReplyBody};

use super::message::{get, segment};
use crate::api::Attachment;

/// Which bytes of a file to download.
#[derive(Debug, Clone)]
pub enum Part {
    /// A JPEG of at most 600 pixels, or the picture itself if Memos cannot make one.
    Thumbnail,
    /// These bytes, or as many of them as the file has.
    Bytes(Range<usize>),
}

pub(super) fn file_path(attachment: &Attachment, filename: &str) -> String {
    let id = attachment.name.rsplit('/').next().unwrap_or_default();
    format!("/file/attachments/{}/{}", segment(id), segment(filename))
}

pub async fn download(cx: &Context, attachment: &Attachment, part: Part) -> Result<Media, Error> {
    // Memos ignores the name, and some versions fail on one with `%`.
    let path = file_path(attachment, "file");
    let range = match part {
        Part::Thumbnail => {
            return Media::from_reply(cx.fetch(get(&format!("{path}?thumbnail=true"))?).await?);
        }
        Part::Bytes(range) if range.is_empty() => return Ok(Media::default()),
        Part::Bytes(range) => range,
    };
    let mut request = get(&path)?;
    let wanted = HeaderValue::try_from(format!("bytes={}-{}", range.start, range.end - 1));
    request.headers_mut().extend(wanted.ok().map(|wanted| (header::RANGE, wanted)));
    let reply = match cx.fetch(request).await {
        Err(error) if error.status() == Some(StatusCode::RANGE_NOT_SATISFIABLE) => {
            return Ok(Media::default());
        }
        reply => reply?,
    };
    // Memos serves ranges of some kinds of file only.
    let is_whole = reply.status() != StatusCode::PARTIAL_CONTENT;
    let mut media = Media::from_reply(reply)?;
    if is_whole {
        media.bytes = within(&media.bytes, range);
    }
    Ok(media)
}

fn within(bytes: &Bytes, range: Range<usize>) -> Bytes {
    bytes.slice(range.start.min(bytes.len())..range.end.min(bytes.len()))
}

/// Opens the stream of server-sent change events.
pub async fn events(cx: &Context) -> Result<ReplyBody, Error> {
    Ok(cx.open(get("/sse")?).await?.into_body())
}
