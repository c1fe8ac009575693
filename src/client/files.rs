//! Files: their listings and their bytes. Also the event stream, which no document describes.

use std::{collections::HashMap, ops::Range};

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use http::{HeaderValue, StatusCode, header};
use memos_mcp_tools::{Context, Error, FromReply, Media, Operation, ReplyBody};

use super::{
    Rows,
    detect::with_dialect,
    every,
    filter::{all_of, quote},
    hidden::unfiltered,
    list_memos, may_have_comments, me, memo,
    memos::SILENT_FILE_LIMIT,
    message::{edit, get, segment},
    names::id_of,
    paging::{Cursor, Order},
    release, seconds, send,
    send::{fetch, not_from_memos, send_request},
    thread,
};
use crate::api::{
    Attachment, AttachmentCreateAttachmentBody, AttachmentCreateAttachmentInput,
    AttachmentGetAttachmentInput, AttachmentListAttachmentsInput, Memo,
    MemoListMemoAttachmentsInput, MemoListMemosInput, State,
};

const MAX_FILES_PER_REQUEST: usize = 1000;

/// The file of this name, bare or full, without its bytes.
pub async fn attachment(cx: &Context, name: &str) -> Result<Attachment, Error> {
    let file = send(cx, &AttachmentGetAttachmentInput { attachment: name.to_owned() }).await?;
    if file.name.is_empty() { Err(not_from_memos()) } else { Ok(file) }
}

/// Whether a memo other than `owner`, or a comment on `owner`, has the file's address in its text.
/// Hidden and archived memos count.
pub async fn is_shown_elsewhere(cx: &Context, file: &str, owner: &Memo) -> Result<bool, Error> {
    let (cx, address) = (&unfiltered(cx), format!("/file/{file}"));
    let mut others = Vec::new();
    for state in [State::Normal, State::Archived] {
        let filter = Some(format!("content.contains({})", quote(&address)));
        let listing = MemoListMemosInput { filter, state: Some(state), ..Default::default() };
        others.extend(list_memos(cx, &listing, 2).await?.items);
    }
    if may_have_comments(cx, owner).await? {
        others.extend(thread(cx, owner, usize::MAX).await?.comments);
    }
    Ok(others.iter().any(|other| other.name != owner.name && other.content.contains(&address)))
}

/// Whether the file is only a link to somewhere else, so that Memos has no bytes for it.
pub fn is_external(file: &Attachment) -> bool {
    !file.external_link.is_empty() && matches!(&*file.size, "" | "0")
}

/// The call that uploads a file. Memos guesses the media type if it is empty.
pub fn upload_request(
    filename: &str,
    media_type: &str,
    bytes: &[u8],
) -> AttachmentCreateAttachmentInput {
    let body = AttachmentCreateAttachmentBody {
        filename: filename.to_owned(),
        r#type: Some(media_type.to_owned()).filter(|given| !given.is_empty()),
        content: STANDARD.encode(bytes),
        ..Default::default()
    };
    AttachmentCreateAttachmentInput { body, ..Default::default() }
}

/// Sends an upload. Its content goes straight into the body, where `send` would copy it first.
pub async fn upload(
    cx: &Context,
    mut input: AttachmentCreateAttachmentInput,
) -> Result<Attachment, Error> {
    let content = std::mem::take(&mut input.body.content);
    let mut request = input.to_request()?;
    edit(request.body_mut(), |body| {
        body.insert("content".to_owned(), content.into());
    });
    send_request::<AttachmentCreateAttachmentInput>(cx, request).await
}

/// Every file of a memo, in display order. An admin may ask for those of any memo.
pub async fn files_of(cx: &Context, name: &str) -> Result<Vec<Attachment>, Error> {
    let files = every(|page_token| async move {
        let input = MemoListMemoAttachmentsInput { memo: name.to_owned(), page_token };
        send(cx, &input).await.map(|page| (page.attachments, page.next_page_token))
    });
    let files = files.await?;
    if files.len() == SILENT_FILE_LIMIT { Ok(memo(cx, name).await?.attachments) } else { Ok(files) }
}

/// At least `count` of the caller's own files from the input's token on, newest first, if there
/// are that many.
///
/// Memos' own order changes whenever a file is linked, and breaks no ties. So a first page only
/// tells how far back in time to ask, and the files of that span are then sorted here.
pub async fn list_files(
    cx: &Context,
    input: &AttachmentListAttachmentsInput,
    count: usize,
) -> Result<Rows<Attachment>, Error> {
    let cursor_at =
        |file: &Attachment| Cursor::new(Order::default(), &file.name, &file.create_time, false);
    let cursor = Cursor::parse(input.page_token.as_deref(), Order::default())?;
    let latest = cursor.as_ref().map(|cursor| cursor.seconds);
    let mut files = with_dialect(cx, |dialect| async move {
        let within = |comparison, time: Option<i64>, filter: Option<String>| match time {
            Some(time) => {
                let bound = format!("create_time {comparison} {}", dialect.time(time));
                Some(all_of(&bound, filter.as_deref()))
            }
            None => filter,
        };
        let filter = within("<=", latest, input.filter.clone());
        let (sample, next) = own_files(cx, filter.clone(), count.saturating_mul(2), None).await?;
        if next.is_empty() {
            return Ok(sample);
        }
        let mut times: Vec<i64> = sample.iter().map(|file| seconds(&file.create_time)).collect();
        times.retain(|time| Some(*time) != latest);
        times.sort_unstable();
        let earliest = times.len().checked_sub(count).and_then(|index| times.get(index).copied());
        let filter = within(">=", earliest, filter);
        every(|token| own_files(cx, filter.clone(), MAX_FILES_PER_REQUEST, token)).await
    })
    .await?;
    files.sort_by_cached_key(|file| (cursor_at(file).rank(), file.name.clone()));
    files.dedup_by(|a, b| a.name == b.name);
    let start = cursor.and_then(|cursor| cursor.position(files.iter().map(cursor_at), true));
    files.drain(..start.unwrap_or(0));
    Ok(Rows::new(files, move |file| cursor_at(file).to_string()))
}

async fn own_files(
    cx: &Context,
    mut filter: Option<String>,
    size: usize,
    page_token: Option<String>,
) -> Result<(Vec<Attachment>, String), Error> {
    let has_filter = release(cx).await?.filters_files_by_creator();
    if has_filter {
        let mine = format!("creator == {}", quote(&me(cx).await?.name));
        filter = Some(all_of(&mine, filter.as_deref()));
    }
    let page_size = size.min(MAX_FILES_PER_REQUEST).try_into().ok();
    let mut page =
        send(cx, &AttachmentListAttachmentsInput { filter, page_size, page_token }).await?;
    if !has_filter && release(cx).await?.lists_everyones_files() {
        // Such a file does not say whose it is, so its memo has to.
        let mut is_mine = HashMap::from([(String::new(), true)]);
        for file in &page.attachments {
            if !is_mine.contains_key(&file.memo) {
                let creator = memo(cx, &file.memo).await?.creator;
                is_mine.insert(file.memo.clone(), creator == me(cx).await?.name);
            }
        }
        page.attachments.retain(|file| is_mine.get(&file.memo) == Some(&true));
    }
    Ok((page.attachments, page.next_page_token))
}

/// Which bytes of a file to download.
#[derive(Debug, Clone)]
pub enum Part {
    /// A JPEG of at most 600 pixels, or the picture itself if Memos cannot make one.
    Thumbnail,
    /// All of it.
    Whole,
    /// These bytes, or as many of them as the file has.
    Bytes(Range<usize>),
}

/// Where Memos serves the file of this full name. Some versions fail on a `%` in `filename`.
pub fn file_path(name: &str, filename: &str) -> String {
    format!("/file/attachments/{}/{}", segment(id_of(name)), segment(&filename.replace('%', "_")))
}

pub async fn download(cx: &Context, attachment: &Attachment, part: Part) -> Result<Media, Error> {
    // Memos ignores the name.
    let path = file_path(&attachment.name, "file");
    let range = match part {
        Part::Thumbnail => {
            return Media::from_reply(fetch(cx, get(&format!("{path}?thumbnail=true"))?).await?);
        }
        Part::Whole => return Media::from_reply(fetch(cx, get(&path)?).await?),
        Part::Bytes(range) if range.is_empty() => return Ok(Media::default()),
        Part::Bytes(range) => range,
    };
    let mut request = get(&path)?;
    let wanted = HeaderValue::try_from(format!("bytes={}-{}", range.start, range.end - 1));
    request.headers_mut().extend(wanted.ok().map(|wanted| (header::RANGE, wanted)));
    let reply = match fetch(cx, request).await {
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
    let root = release(cx).await?.root;
    Ok(cx.open(get(&format!("{root}/sse"))?).await?.into_body())
}
