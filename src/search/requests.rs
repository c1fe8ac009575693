//! The requests that fill a copy. Each stores what came, and drops what should have come and did not.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use futures_util::{StreamExt, TryStreamExt, stream};
use http::StatusCode;
use memos_mcp_tools::{Context, Error, ErrorKind};

use super::{
    copies::SharedCopy,
    file::Body,
    listing::{FEW_THREADS, Pass},
    notebook::Part,
};
use crate::{
    api::{
        self, AttachmentGetAttachmentInput, Memo, MemoListMemoCommentsInput, MemoListMemosInput,
        State,
    },
    client::{self, MAX_PAGE_SIZE},
    file_text,
};

/// Enough to hide the round trips to a distant Memos.
pub(super) const AT_ONCE: usize = 4;

#[derive(Clone)]
pub(super) struct Requests {
    pub cx: Context,
    pub copy: Arc<SharedCopy>,
    /// Whether they wait for room under the rate limit.
    pub is_background: bool,
}

pub(super) fn listing(archived: bool, page_size: i32) -> MemoListMemosInput {
    let state = Some(if archived { State::Archived } else { State::Normal });
    MemoListMemosInput { state, page_size: Some(page_size), ..Default::default() }
}

impl Requests {
    async fn wait_for_turn(&self) -> Result<(), Error> {
        if !self.is_background {
            return Ok(());
        }
        if !self.copy.is_held() {
            return Err(Error::other("Other people's searches needed the memory."));
        }
        client::pace_in_background(&self.cx).await
    }

    /// Reads one page of some memos. Returns their names and the next token.
    pub async fn some(&self, input: MemoListMemosInput) -> Result<(Vec<String>, String), Error> {
        let asked = self.copy.clock.now();
        let page = api::memo_list_memos(&self.cx, input).await?;
        let names = page.memos.iter().map(|memo| memo.name.clone()).collect();
        self.copy.fill(|notebook| notebook.put(page.memos, asked));
        Ok((names, page.next_page_token))
    }

    /// Reads the next page of all memos. Returns the pass if it goes on.
    pub async fn page(&self, archived: bool, pass: Pass, size: i32) -> Result<Option<Pass>, Error> {
        self.wait_for_turn().await?;
        let asked = self.copy.clock.now();
        let input =
            MemoListMemosInput { page_token: pass.next_token.clone(), ..listing(archived, size) };
        let page = api::memo_list_memos(&self.cx, input).await?;
        let (page, times) = ((page.memos, page.next_page_token), (asked, self.copy.clock.now()));
        Ok(self.copy.fill(|notebook| notebook.put_page(archived, pass, page, times)))
    }

    pub async fn parts(&self, mut parts: Vec<Part>) -> Result<(), Error> {
        let is_thread = |part: &Part| matches!(part, Part::Thread { .. });
        if parts.iter().filter(|part| is_thread(part)).count() > FEW_THREADS
            && client::release(&self.cx).await?.comments_are_memos()
        {
            self.all_threads().await?;
            parts.retain(|part| !is_thread(part));
        }
        let read = |part| async move {
            match part {
                Part::Thread { root } => self.thread(&root).await,
                Part::File { root, version, is_own } => self.file(&root, &version, is_own).await,
            }
        };
        stream::iter(parts).map(Ok).try_for_each_concurrent(AT_ONCE, read).await
    }

    async fn thread(&self, root: &str) -> Result<(), Error> {
        let asked = self.copy.clock.now();
        let mut thread = Vec::new();
        let mut parents = vec![root.to_owned()];
        let mut seen = HashSet::from([root.to_owned()]);
        let mut has_failed = false;
        while let Some(parent) = parents.pop() {
            self.wait_for_turn().await?;
            match self.comments(&parent).await {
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
        self.copy.fill(|notebook| notebook.put_thread(root, thread, asked, has_failed));
        Ok(())
    }

    /// The comments directly under a memo or comment. There are none if the caller may not see them.
    async fn comments(&self, parent: &str) -> Result<Vec<Memo>, Error> {
        let all = client::every(|page_token| async move {
            let input = MemoListMemoCommentsInput {
                memo: parent.to_owned(),
                page_size: Some(MAX_PAGE_SIZE),
                page_token,
            };
            let page = api::memo_list_memo_comments(&self.cx, input).await?;
            Ok((page.memos, page.next_page_token))
        });
        let mut comments = unless_hidden(all.await)?.unwrap_or_default();
        for comment in &mut comments {
            comment.parent = parent.to_owned();
        }
        Ok(comments)
    }

    /// Reads every memo's thread from one listing, where Memos has such.
    async fn all_threads(&self) -> Result<(), Error> {
        let asked = self.copy.clock.now();
        let all = client::every(|page_token| async move {
            self.wait_for_turn().await?;
            let filter = Some("parent != null".to_owned());
            let input = MemoListMemosInput { filter, page_token, ..listing(false, MAX_PAGE_SIZE) };
            api::memo_list_memos(&self.cx, input)
                .await
                .map(|page| (page.memos, page.next_page_token))
        });
        let mut by_parent: HashMap<String, Vec<Memo>> = HashMap::new();
        for comment in all.await? {
            by_parent.entry(comment.parent.clone()).or_default().push(comment);
        }
        self.copy.fill(|notebook| {
            let commented = notebook
                .notes
                .values()
                .filter(|note| note.comment_count > 0 || !note.thread.is_empty());
            for root in commented.map(|note| note.name.clone()).collect::<Vec<_>>() {
                let (mut thread, mut parents) = (Vec::new(), vec![root.clone()]);
                while let Some(parent) = parents.pop() {
                    let comments = by_parent.remove(&parent).unwrap_or_default();
                    parents.extend(comments.iter().map(|comment| comment.name.clone()));
                    thread.extend(comments);
                }
                notebook.put_thread(&root, thread, asked, false);
            }
        });
        Ok(())
    }

    async fn file(&self, root: &str, version: &str, is_own: bool) -> Result<(), Error> {
        let (file, settings) = {
            let notebook = self.copy.notebook();
            let notes = notebook.notes.get(root).into_iter().flat_map(|root| root.with_thread());
            let file = notes.flat_map(|note| &note.files).find(|file| file.version() == version);
            let file = file.filter(|_| notebook.state.has_room_for_files(is_own));
            let file = file.and_then(|file| Some((file.name.clone(), file.format()?)));
            (file, notebook.state.file_settings(is_own))
        };
        let Some((attachment, format)) = file else { return Ok(()) };
        let read = match self.copy.saved_text(version).await {
            Some(read) => Ok(read),
            None => match unless_hidden(self.download(attachment).await) {
                Ok(Some(bytes)) => {
                    let read = file_text::read(format, bytes, &settings).await;
                    self.copy.save_text(version, &read).await;
                    Ok(read)
                }
                Ok(None) => Err(Body::Skipped),
                Err(error) if stops_all_reading(&error) => return Err(error),
                Err(_) => Err(Body::Failed),
            },
        };
        self.copy.fill(|notebook| {
            notebook.put_body(root, version, |vocabulary| match read {
                Ok(read) => Body::of(read, vocabulary),
                Err(without_text) => without_text,
            });
        });
        Ok(())
    }

    async fn download(&self, attachment: String) -> Result<bytes::Bytes, Error> {
        self.wait_for_turn().await?;
        // A download is no operation, so this is where a wrapper can keep a file from the caller.
        let input = AttachmentGetAttachmentInput { attachment };
        let file = api::attachment_get_attachment(&self.cx, input).await?;
        Ok(client::download(&self.cx, &file, client::Part::Whole).await?.bytes)
    }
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
