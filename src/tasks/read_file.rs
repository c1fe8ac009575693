//! `read_attachment`: a file's content in a form that a model can take in.

use base64::{Engine, engine::general_purpose::STANDARD};
use memos_mcp_tools::{Content, Context, Error, Hints, ToolInfo, rmcp::model::ContentBlock};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    api::{self, Attachment, AttachmentGetAttachmentInput},
    versions::{self, Part},
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "read_attachment",
    title: "Read Attachment",
    description: "Read a text file, in parts if long, or look at a picture. Any other file is described, with its url.",
    toolset: "attachments",
    hints: Hints::READ,
};

/// What model providers take in one picture, once it is in base64.
const MAX_PICTURE_BYTES: usize = 3_750_000;
/// Room in the budget for the sentence that names the next part.
const NOTICE_BYTES: usize = 100;
const LONGEST_CHARACTER: usize = 4;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Input {
    /// attachments/ID
    name: String,
    /// The byte at which to go on in a long text.
    offset: Option<usize>,
}

pub(super) async fn read_attachment(cx: Context, input: Input) -> Result<Content, Error> {
    let file = api::attachment_get_attachment(
        &cx,
        AttachmentGetAttachmentInput { attachment: input.name },
    )
    .await?;
    let size = file.size.parse().unwrap_or(0);
    let media_type = file.r#type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    // Memos knows few extensions, and calls what it does not know an octet stream.
    let text_endings = [
        "json",
        "jsonl",
        "xml",
        "yaml",
        "toml",
        "sql",
        "script",
        "x-sh",
        "rfc822",
        "subrip",
        "x-tex",
        "php",
        "octet-stream",
    ];
    let shown = match size {
        0 if !file.external_link.is_empty() => Err("It is kept outside Memos."),
        0 => Err("It is empty."),
        _ if media_type.starts_with("text/")
            || text_endings.iter().any(|ending| media_type.ends_with(ending)) =>
        {
            text(&cx, &file, size, input.offset.unwrap_or(0))
                .await?
                .ok_or("It is not UTF-8 text, so it cannot be shown.")
        }
        _ if media_type.starts_with("image/") => picture(&cx, &file)
            .await?
            .ok_or("Memos could not reduce it to a picture that can be shown."),
        _ => Err("Only text and pictures can be shown."),
    };
    match shown {
        Ok(blocks) => Ok(Content(blocks)),
        Err(notice) => Ok(Content(vec![describe(&cx, &file, size, notice).await])),
    }
}

async fn text(
    cx: &Context,
    file: &Attachment,
    size: usize,
    offset: usize,
) -> Result<Option<Vec<ContentBlock>>, Error> {
    if offset >= size {
        return Err(Error::arguments(format!(
            "`offset` is past the end: the file has {size} bytes."
        )));
    }
    let room = cx.max_result_bytes().map_or(size, |budget| budget.saturating_sub(NOTICE_BYTES));
    let end = offset.saturating_add(room.max(2 * LONGEST_CHARACTER)).min(size);
    let bytes = versions::download(cx, file, Part::Bytes(offset..end)).await?.bytes;
    // A chosen offset, and the end of a part, can fall inside a character.
    let is_continuation = |byte: &&u8| offset > 0 && **byte & 0xc0 == 0x80;
    let skipped = bytes.iter().take(LONGEST_CHARACTER - 1).take_while(is_continuation).count();
    let part = bytes[skipped..].utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let next = offset + skipped + part.len();
    let unread = if end < size { LONGEST_CHARACTER - 1 } else { 0 };
    if next + unread < end || part.contains(|c| c < '\u{7}') {
        return Ok(None);
    }
    let part = part.strip_prefix('\u{feff}').filter(|_| offset == 0).unwrap_or(part);
    let mut blocks = vec![ContentBlock::text(part)];
    if next < size {
        blocks.push(ContentBlock::text(format!(
            "[Part of {size} bytes. Read on with offset {next}.]"
        )));
    }
    Ok(Some(blocks))
}

async fn picture(cx: &Context, file: &Attachment) -> Result<Option<Vec<ContentBlock>>, Error> {
    let bytes = versions::download(cx, file, Part::Thumbnail).await?.bytes;
    // Memos re-encodes pictures and keeps their old type, and providers refuse a wrong one.
    let media_type = match &bytes[..] {
        _ if bytes.len() > MAX_PICTURE_BYTES => return Ok(None),
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [b'G', b'I', b'F', b'8', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        _ => return Ok(None),
    };
    Ok(Some(vec![ContentBlock::image(STANDARD.encode(&bytes), media_type)]))
}

async fn describe(cx: &Context, file: &Attachment, size: usize, notice: &str) -> ContentBlock {
    let is_external = size == 0 && !file.external_link.is_empty();
    let url =
        if is_external { file.external_link.clone() } else { versions::file_url(cx, file).await };
    let facts = json!({"name": file.name, "filename": file.filename, "type": file.r#type, "size": size, "url": url, "notice": notice});
    ContentBlock::text(facts.to_string())
}
