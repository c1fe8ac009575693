//! `read_attachment`: a file's content in a form that a model can take in.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use imagesize::ImageType;
use lru::LruCache;
use memos_mcp_tools::{Content, Context, Cut, Error, Hints, ToolInfo, rmcp::model::ContentBlock};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use crate::{
    Options,
    api::{self, Attachment, AttachmentGetAttachmentInput},
    client::{self, Part},
    file_text::{self, FileText, Format, MAX_FILE_BYTES, Settings, Unreadable},
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "read_attachment",
    title: "Read Attachment",
    description: "Read a text, PDF, Word, Excel, PowerPoint or e-mail file, in parts if long, or look at a picture.",
    toolset: "attachments",
    hints: Hints::READ,
};

/// What model providers take in one picture, once it is in base64.
const MAX_PICTURE_BYTES: usize = 3_750_000;
const MAX_PICTURE_SIDE: usize = 8000;
const TEXTS_KEPT: usize = 8;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// attachments/ID
    pub name: String,
    /// The byte at which to go on in a long text.
    pub offset: Option<usize>,
    /// A picture at full size, for small print.
    pub full_size: Option<bool>,
}

/// The last few texts that were long or came from OCR, so that reading on parses nothing.
#[derive(Clone)]
pub(super) struct LongTexts {
    hasher: RandomState,
    texts: Arc<Mutex<LruCache<u64, Arc<FileText>>>>,
}

impl LongTexts {
    pub(super) fn new() -> Self {
        Self { hasher: RandomState::new(), texts: Arc::new(Mutex::new(LruCache::unbounded())) }
    }

    async fn keep(&self, key: u64, text: Arc<FileText>) {
        let mut texts = self.texts.lock().await;
        texts.put(key, text);
        while texts.len() > TEXTS_KEPT
            || texts.iter().map(|(_, kept)| kept.text.len()).sum::<usize>() > MAX_FILE_BYTES
        {
            texts.pop_lru();
        }
    }
}

pub(super) async fn read_attachment(cx: Context, input: Input) -> Result<Content, Error> {
    // Memos checks here that the caller may still read the file, even if its text was kept.
    let request = AttachmentGetAttachmentInput { attachment: input.name };
    let file = api::attachment_get_attachment(&cx, request).await?;
    let size = file.size.parse().unwrap_or(0);
    let offset = input.offset.unwrap_or(0);
    let notice = match Format::of(&file.r#type, &file.filename) {
        _ if client::is_external(&file) => "It is kept outside Memos.".to_owned(),
        _ if size == 0 => "It is empty.".to_owned(),
        Some(Format::Picture) => {
            let full_size = input.full_size.unwrap_or(false);
            let blocks = picture_with_words(&cx, &file, size, full_size, offset).await?;
            if !blocks.is_empty() {
                return Ok(Content(blocks));
            }
            "Memos could not reduce it to a picture that can be shown.".to_owned()
        }
        Some(_) if size > MAX_FILE_BYTES => {
            format!("It is over {} MiB, so it cannot be shown.", MAX_FILE_BYTES >> 20)
        }
        Some(format) => match text(&cx, &file, size, format, &settings(&cx, &file).await?).await? {
            Ok(text) => return rest(&cx, &text, offset).map(Content),
            Err(reason) => format!("It cannot be shown: it is {reason}."),
        },
        None => "Only text, PDF, .docx, Excel, PowerPoint, .eml and pictures can be shown.".into(),
    };
    let url = match client::is_external(&file) {
        true => file.external_link.clone(),
        false => client::file_url(&cx, &file).await,
    };
    let facts = json!({"name": file.name, "filename": file.filename, "type": file.r#type, "size": size, "url": url, "notice": notice});
    Ok(Content(vec![ContentBlock::text(facts.to_string())]))
}

async fn settings(cx: &Context, file: &Attachment) -> Result<Settings, Error> {
    let options = Options::of(cx);
    // A file names no owner. Memos shows one that has no memo only to its owner or an admin.
    let is_own = options.ocr.is_some()
        && !client::is_anonymous(cx).await
        && (file.memo.is_empty()
            || client::memo(cx, &file.memo).await?.creator == client::me(cx).await?.name);
    Ok(Settings::new(options, is_own, MAX_FILE_BYTES))
}

async fn text(
    cx: &Context,
    file: &Attachment,
    size: usize,
    format: Format,
    settings: &Settings,
) -> Result<Result<Arc<FileText>, Unreadable>, Error> {
    let kept: &LongTexts = cx.get().ok_or_else(|| Error::other("These tools read no files."))?;
    let identity = (cx.credentials(), &file.name, &file.filename, &file.create_time, size);
    let key = kept.hasher.hash_one(identity);
    if let Some(text) = kept.texts.lock().await.get(&key) {
        return Ok(Ok(text.clone()));
    }
    let bytes = client::download(cx, file, Part::Bytes(0..size)).await?.bytes;
    let text = file_text::read(format, bytes, settings).await.map(Arc::new);
    if let Ok(text) = &text
        && (text.is_machine_read
            || cx.max_result_bytes().is_some_and(|budget| text.text.len() > budget / 2))
    {
        kept.keep(key, text.clone()).await;
    }
    Ok(text)
}

/// The text from byte `offset` on, and what to know about it.
fn rest(cx: &Context, read: &FileText, offset: usize) -> Result<Vec<ContentBlock>, Error> {
    let (text, size) = (&read.text, read.text.len());
    if offset > 0 && offset >= size {
        return Err(Error::arguments(format!(
            "`offset` is past the end: the text has {size} bytes."
        )));
    }
    // A chosen offset can fall inside a character.
    let start = (0..=offset).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    cx.may_cut(Cut::text(move |shown| {
        format!("[Part of {size} bytes. Read on with offset {}.]", start + shown)
    }));
    let mut blocks = vec![ContentBlock::text(&text[start..])];
    blocks
        .extend(read.unread.iter().map(|what| ContentBlock::text(format!("[Not read: {what}.]"))));
    if read.is_machine_read {
        blocks.push(ContentBlock::text("[Machine-read from a picture, so it may have mistakes.]"));
    }
    Ok(blocks)
}

async fn picture_with_words(
    cx: &Context,
    file: &Attachment,
    size: usize,
    full_size: bool,
    offset: usize,
) -> Result<Vec<ContentBlock>, Error> {
    let mut whole = None;
    if full_size && size <= MAX_PICTURE_BYTES {
        whole = picture(cx, file, Part::Whole).await?;
    }
    let is_reduced = whole.is_none();
    let mut blocks = Vec::from_iter(whole);
    if is_reduced {
        blocks.extend(picture(cx, file, Part::Thumbnail).await?);
    }
    let is_shown = !blocks.is_empty();
    let settings = settings(cx, file).await?;
    if settings.can_read(Format::Picture) && size <= MAX_FILE_BYTES {
        match text(cx, file, size, Format::Picture, &settings).await? {
            Ok(words) if !words.text.is_empty() => blocks.extend(rest(cx, &words, offset)?),
            Err(why) if is_shown => {
                blocks.push(ContentBlock::text(format!("[Not read by OCR: it is {why}.]")));
            }
            _ => {}
        }
    }
    if full_size && is_reduced && is_shown {
        blocks.push(ContentBlock::text("[It is reduced, as it cannot be shown at full size.]"));
    }
    Ok(blocks)
}

/// `None` for one that model providers would refuse.
async fn picture(
    cx: &Context,
    file: &Attachment,
    part: Part,
) -> Result<Option<ContentBlock>, Error> {
    let bytes = client::download(cx, file, part).await?.bytes;
    // Memos re-encodes pictures and keeps their old type, and providers refuse a wrong one.
    let media_type = match imagesize::image_type(&bytes) {
        Ok(ImageType::Jpeg) => "image/jpeg",
        Ok(ImageType::Png) => "image/png",
        Ok(ImageType::Gif) => "image/gif",
        Ok(ImageType::Webp) => "image/webp",
        _ => return Ok(None),
    };
    let side = imagesize::blob_size(&bytes).map_or(0, |size| size.width.max(size.height));
    let fits = bytes.len() <= MAX_PICTURE_BYTES && side <= MAX_PICTURE_SIDE;
    Ok(fits.then(|| ContentBlock::image(STANDARD.encode(&bytes), media_type)))
}
