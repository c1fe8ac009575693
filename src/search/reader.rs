//! Reads a whole notebook in the background: its memos, then their comments and files.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use futures_util::{StreamExt, TryStreamExt, stream};
use http::StatusCode;
use memos_mcp_tools::{Context, Error, ErrorKind};
use tokio::time::Instant;

use super::{
    moment::Moment,
    note::{Body, FILE_TEXT, File},
    shelf::Shelved,
};
use crate::{
    Options,
    api::{
        self, AttachmentGetAttachmentInput, Memo, MemoListMemoCommentsInput, MemoListMemosInput,
        State,
    },
    client::{self, MAX_PAGE_SIZE, Part},
    file_text::{self, Format},
};

/// About a thousand pages.
const MAX_TEXT_BYTES: usize = 2 << 20;
/// Enough to hide the round trips to a distant Memos.
const MEMOS_AT_ONCE: usize = 4;

/// Starts a task that reads until nothing is left, unless one is at work already.
pub(super) fn start(cx: &Context, shelved: &Arc<Shelved>) {
    if shelved.is_reading.send_replace(true) {
        return;
    }
    let mut notebook = shelved.notebook();
    (notebook.reading_since, notebook.problem) = (Some(Instant::now()), None);
    let (cx, reading) = (cx.clone(), Reading(shelved.clone()));
    tokio::spawn(async move {
        let shelved = &reading.0;
        if let Err(error) = read_all(&cx, shelved).await {
            shelved.notebook().problem = Some(error.to_string());
        }
    });
}

/// Says that the task has ended, however it ends.
struct Reading(Arc<Shelved>);

impl Drop for Reading {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.notebook().problem = Some("A wrapper panicked.".to_owned());
        }
        self.0.is_reading.send_replace(false);
    }
}

async fn read_all(cx: &Context, shelved: &Shelved) -> Result<(), Error> {
    while shelved.notebook().has_work() {
        // Memos treats an expired token as no token, and would list only public memos. So each
        // round checks the token again.
        let cx = &client::begin_call(cx);
        let next_page = shelved.notebook().next_page();
        if let Some((archived, page_token)) = next_page {
            wait_for_turn(cx, shelved).await?;
            let asked = Moment::now();
            let listing = MemoListMemosInput { page_token, ..listing(archived, MAX_PAGE_SIZE) };
            let page = api::memo_list_memos(cx, listing).await?;
            shelved.fill(|notebook| {
                notebook.put_page(archived, page.memos, page.next_page_token, asked)
            });
        } else {
            let mut memos: Vec<(Reverse<i64>, String)> = shelved
                .notebook()
                .with_unread_parts()
                .map(|note| (Reverse(note.updated), note.name.clone()))
                .collect();
            memos.sort_unstable();
            let began = Instant::now();
            read_parts(cx, shelved, memos.into_iter().map(|(_, name)| name).collect()).await?;
            shelved.notebook().parts_took += began.elapsed();
        }
    }
    Ok(())
}

pub(super) fn listing(archived: bool, page_size: i32) -> MemoListMemosInput {
    let state = Some(if archived { State::Archived } else { State::Normal });
    MemoListMemosInput { state, page_size: Some(page_size), ..Default::default() }
}

async fn wait_for_turn(cx: &Context, shelved: &Shelved) -> Result<(), Error> {
    if shelved.is_dropped() {
        return Err(Error::other("Other people's searches needed the memory."));
    }
    client::pace_in_background(cx).await
}

/// Reads what is unread of these memos' comments and files.
pub(super) async fn read_parts(
    cx: &Context,
    shelved: &Shelved,
    memos: Vec<String>,
) -> Result<(), Error> {
    let read = |name: String| async move {
        let needs_thread = {
            let notebook = shelved.notebook();
            notebook.has_room_for_parts()
                && notebook.notes.get(&name).is_some_and(|note| notebook.needs_thread(note))
        };
        if needs_thread {
            read_thread(cx, shelved, &name).await?;
        }
        while let Some((file, format)) = unread_file(shelved, &name) {
            read_file(cx, shelved, &name, &file, format).await?;
        }
        Ok(())
    };
    stream::iter(memos).map(Ok).try_for_each_concurrent(MEMOS_AT_ONCE, read).await
}

async fn read_thread(cx: &Context, shelved: &Shelved, root: &str) -> Result<(), Error> {
    let asked = Moment::now();
    let mut thread = Vec::new();
    let mut parents = vec![root.to_owned()];
    let mut seen = HashSet::from([root.to_owned()]);
    let mut has_failed = false;
    while let Some(parent) = parents.pop() {
        wait_for_turn(cx, shelved).await?;
        match comments(cx, &parent).await {
            Ok(mut comments) => {
                comments.retain(|comment| seen.insert(comment.name.clone()));
                let with_replies = comments.iter().filter(|comment| comment.comment_count > 0);
                parents.extend(with_replies.map(|comment| comment.name.clone()));
                thread.append(&mut comments);
            }
            Err(error) if stops_all_reading(&error) => return Err(error),
            Err(_) => has_failed = true,
        }
    }
    shelved.fill(|notebook| {
        notebook.put_comments(root, thread, asked, |_| true);
        notebook.edit(root, |note, _| {
            (note.thread_read, note.thread_failed) = (Some(asked), has_failed)
        });
    });
    Ok(())
}

/// The comments directly under a memo or comment. There are none if the caller may not see them.
pub(super) async fn comments(cx: &Context, parent: &str) -> Result<Vec<Memo>, Error> {
    let all = client::every(|page_token| async move {
        let input = MemoListMemoCommentsInput {
            memo: parent.to_owned(),
            page_size: Some(MAX_PAGE_SIZE),
            page_token,
        };
        let page = api::memo_list_memo_comments(cx, input).await?;
        Ok((page.memos, page.next_page_token))
    });
    let mut comments = unless_hidden(all.await)?.unwrap_or_default();
    for comment in &mut comments {
        comment.parent = parent.to_owned();
    }
    Ok(comments)
}

fn unread_file(shelved: &Shelved, root: &str) -> Option<(String, Format)> {
    let notebook = shelved.notebook();
    let note = notebook.notes.get(root).filter(|_| notebook.has_room_for_parts())?;
    note.with_thread().flat_map(|note| &note.files).find_map(|file| match file.body {
        Body::Unread(format) => Some((file.name.clone(), format)),
        _ => None,
    })
}

async fn read_file(
    cx: &Context,
    shelved: &Shelved,
    root: &str,
    name: &str,
    format: Format,
) -> Result<(), Error> {
    wait_for_turn(cx, shelved).await?;
    let download = async {
        // A download is no operation, so this is where a wrapper can keep a file from the caller.
        let input = AttachmentGetAttachmentInput { attachment: name.to_owned() };
        let file = api::attachment_get_attachment(cx, input).await?;
        client::download(cx, &file, Part::Whole).await
    };
    let text = match unless_hidden(download.await) {
        Ok(Some(file)) => {
            let mut settings = file_text::Settings::new(Options::of(cx), false, MAX_TEXT_BYTES);
            settings.is_background = true;
            let read = file_text::read(format, file.bytes, &settings).await;
            read.map(|read| read.text).map_err(Body::Unreadable)
        }
        Ok(None) => Err(Body::None),
        Err(error) if stops_all_reading(&error) => return Err(error),
        Err(_) => Err(Body::Failed(format)),
    };
    shelved.fill(|notebook| {
        notebook.edit(root, |note, vocabulary| {
            let body = match text {
                Ok(text) => {
                    let words = vocabulary.read(&text, FILE_TEXT);
                    Body::Text(text, words)
                }
                Err(without_text) => without_text,
            };
            let is_this =
                |file: &&mut File| file.name == name && matches!(file.body, Body::Unread(_));
            if let Some(file) = note.all_files_mut().find(is_this) {
                file.body = body;
            }
        });
    });
    Ok(())
}

/// `None` if the thing has gone, or if Memos or a wrapper keeps it from this caller.
pub(super) fn unless_hidden<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if client::is_hidden(&error) || error.kind() == ErrorKind::Refused => Ok(None),
        Err(error) => Err(error),
    }
}

/// Whether the next request would fail too.
fn stops_all_reading(error: &Error) -> bool {
    error.kind() == ErrorKind::Unreachable
        || matches!(error.status(), Some(StatusCode::UNAUTHORIZED | StatusCode::TOO_MANY_REQUESTS))
}
