//! `read_attachment`: a file's content in a form that a model can take in.

use base64::{Engine, engine::general_purpose::STANDARD};
use memos_mcp_tools::{Content, Context, Error, Hints, ToolInfo, rmcp::model::ContentBlock};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    Options,
    api::{self, Attachment, AttachmentGetAttachmentInput},
    client::{self, Part},
    file_text::{self, Format, MAX_FILE_BYTES, Settings},
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "read_attachment",
    title: "Read Attachment",
    description: "Read a text, PDF or Word file, in parts if long, or look at a picture. Any other file is described, with its url.",
    toolset: "attachments",
    hints: Hints::READ,
};

/// What model providers take in one picture, once it is in base64.
const MAX_PICTURE_BYTES: usize = 3_750_000;
/// Room in the budget for the sentence that names the next part.
const NOTICE_BYTES: usize = 100;
const LONGEST_CHARACTER: usize = 4;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// attachments/ID
    pub name: String,
    /// The byte at which to go on in a long text.
    pub offset: Option<usize>,
}

pub(super) async fn read_attachment(cx: Context, input: Input) -> Result<Content, Error> {
    let file = api::attachment_get_attachment(
        &cx,
        AttachmentGetAttachmentInput { attachment: input.name },
    )
    .await?;
    let size = file.size.parse().unwrap_or(0);
    let is_picture = file.r#type.to_ascii_lowercase().starts_with("image/");
    let settings = Settings::new(Options::of(&cx), false, MAX_FILE_BYTES);
    let format = Format::of(&file.r#type, &file.filename);
    let notice = match format.filter(|&format| settings.can_read(format)) {
        _ if size == 0 && !file.external_link.is_empty() => "It is kept outside Memos.".to_owned(),
        _ if size == 0 => "It is empty.".to_owned(),
        Some(_) if size > MAX_FILE_BYTES => {
            format!("It is over {} MiB, so it cannot be shown.", MAX_FILE_BYTES >> 20)
        }
        Some(format) => {
            let bytes = client::download(&cx, &file, Part::Bytes(0..size)).await?.bytes;
            match file_text::read(format, bytes, &settings).await {
                Ok(read) => return part(&cx, &read.text, input.offset.unwrap_or(0)).map(Content),
                Err(reason) => format!("It cannot be shown: it is {reason}."),
            }
        }
        None if is_picture => match picture(&cx, &file).await? {
            Some(blocks) => return Ok(Content(blocks)),
            None => "Memos could not reduce it to a picture that can be shown.".to_owned(),
        },
        None => "Only text, PDF, Word (.docx) and pictures can be shown.".to_owned(),
    };
    Ok(Content(vec![describe(&cx, &file, size, &notice).await]))
}

/// As much of `text` from byte `offset` on as the budget allows.
fn part(cx: &Context, text: &str, offset: usize) -> Result<Vec<ContentBlock>, Error> {
    let size = text.len();
    if offset > 0 && offset >= size {
        return Err(Error::arguments(format!(
            "`offset` is past the end: the text has {size} bytes."
        )));
    }
    let room = cx.max_result_bytes().map_or(size, |budget| budget.saturating_sub(NOTICE_BYTES));
    // A chosen offset, and the end of a part, can fall inside a character.
    let boundary = |at: usize| (0..=at).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let end = boundary(offset.saturating_add(room.max(LONGEST_CHARACTER)).min(size));
    let mut blocks = vec![ContentBlock::text(&text[boundary(offset)..end])];
    if end < size {
        blocks.push(ContentBlock::text(format!(
            "[Part of {size} bytes. Read on with offset {end}.]"
        )));
    }
    Ok(blocks)
}

async fn picture(cx: &Context, file: &Attachment) -> Result<Option<Vec<ContentBlock>>, Error> {
    let bytes = client::download(cx, file, Part::Thumbnail).await?.bytes;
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
        if is_external { file.external_link.clone() } else { client::file_url(cx, file).await };
    let facts = json!({"name": file.name, "filename": file.filename, "type": file.r#type, "size": size, "url": url, "notice": notice});
    ContentBlock::text(facts.to_string())
}
