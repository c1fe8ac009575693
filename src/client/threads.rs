//! The comments on a memo, and the replies to them.

use std::collections::{HashSet, VecDeque};

use memos_mcp_tools::{Context, Error};

use super::{
    Rows,
    call::call_memory,
    hidden::unfiltered,
    is_anonymous, list_memos, memo,
    memos::count_comments,
    message::{segment, with_query},
    names::id_of,
    pace,
    paging::{Cursor, Order, advance, list_by_offset},
    refusals::is_hidden,
    release, send,
    send::read_json,
};
use crate::api::{
    ListMemoCommentsResponse, Memo, MemoListMemoCommentsInput, MemoListMemosInput, RelationType,
    State,
};

/// Memos' time for a page grows with its size times the number of comments.
const COMMENTS_PER_REQUEST: i32 = 100;

/// What is under a memo.
#[derive(Default)]
pub struct Thread {
    /// The comments and replies, archived ones too, each after the one that it answers.
    pub comments: Vec<Memo>,
    /// Those of which only the name is known.
    pub unread: Vec<String>,
}

/// The comments that a memo's relations name. Not every version has such relations.
pub fn comment_links(memo: &Memo) -> impl Iterator<Item = &str> {
    let links = memo.relations.iter().filter(|link| link.r#type == Some(RelationType::Comment));
    links.filter_map(|link| Some(link.memo.as_ref()?.name.as_str()))
}

/// At least `count` of a memo's comments from the token on, newest first, if it has that many.
pub async fn list_comments(
    cx: &Context,
    memo: &str,
    token: Option<&str>,
    count: usize,
) -> Result<Rows<Memo>, Error> {
    let cursor_of = |one: &Memo| Cursor::new(Order::default(), &one.name, &one.create_time, false);
    list_by_offset(|token| page(cx, memo, token, false), cursor_of, token, count).await
}

async fn page(
    cx: &Context,
    memo: &str,
    page_token: Option<String>,
    archived: bool,
) -> Result<(Vec<Memo>, String), Error> {
    let mut page: ListMemoCommentsResponse = if archived {
        let (size, token) = (COMMENTS_PER_REQUEST.to_string(), page_token.unwrap_or_default());
        let query = [("state", "ARCHIVED"), ("pageSize", &size), ("pageToken", &token)];
        let path = format!("/memos/{}/comments", segment(id_of(memo)));
        read_json(cx, &with_query(&path, &query)).await?
    } else {
        let page_size = Some(COMMENTS_PER_REQUEST);
        send(cx, &MemoListMemoCommentsInput { memo: memo.to_owned(), page_size, page_token })
            .await?
    };
    page.memos.iter_mut().for_each(count_comments);
    Ok((page.memos, page.next_page_token))
}

/// Whether a memo or comment has a thread to read.
pub async fn may_have_comments(cx: &Context, memo: &Memo) -> Result<bool, Error> {
    Ok(memo.comment_count > 0 || has_archived_comments(cx, &memo.name).await?)
}

/// Where comments are memos, `commentCount` and their listing leave out the archived ones. One
/// listing of those answers for the whole call.
async fn has_archived_comments(cx: &Context, name: &str) -> Result<bool, Error> {
    if !release(cx).await?.comments_are_memos() || is_anonymous(cx).await {
        return Ok(false);
    }
    let read = || async {
        let (filter, state) = (Some("parent != null".to_owned()), Some(State::Archived));
        let input = MemoListMemosInput { filter, state, ..Default::default() };
        let comments = list_memos(&unfiltered(cx), &input, usize::MAX).await?.items;
        Ok::<_, Error>(comments.into_iter().map(|comment| comment.parent).collect())
    };
    Ok(call_memory(cx).over_archived.get_or_try_init(read).await?.contains(name))
}

/// One request that reading a thread still takes.
enum Read {
    Page {
        parent: String,
        token: Option<String>,
        archived: bool,
    },
    /// A comment that a relation names. Some versions leave archived ones out of their listings.
    Linked(String),
}

/// The thread under a memo, as far as `max_requests` reach. Only the comments that show that they
/// have replies are asked for them.
pub async fn thread(cx: &Context, root: &Memo, max_requests: usize) -> Result<Thread, Error> {
    let mut thread = Thread::default();
    let mut seen = HashSet::from([root.name.clone()]);
    let mut pages = VecDeque::from([first_page(&root.name, false)]);
    let mut linked: VecDeque<String> = comment_links(root).map(str::to_owned).collect();
    for sent in 0..max_requests {
        while linked.front().is_some_and(|name| seen.contains(name)) {
            linked.pop_front();
        }
        let Some(read) = pages.pop_front().or_else(|| linked.pop_front().map(Read::Linked)) else {
            break;
        };
        if sent > 0 {
            pace(cx).await?;
        }
        let mut then = None;
        let found = match read {
            Read::Page { parent, token, archived } => {
                let (found, next) = match page(cx, &parent, token.clone(), archived).await {
                    Err(error) if parent != root.name && is_hidden(&error) => continue,
                    page => page?,
                };
                if !next.is_empty() {
                    let token = Some(advance(token, next)?);
                    pages.push_front(Read::Page { parent, token, archived });
                } else if !archived && has_archived_comments(cx, &parent).await? {
                    then = Some(first_page(&parent, true));
                }
                found
            }
            Read::Linked(name) => match memo(cx, &name).await {
                Err(error) if is_hidden(&error) => {
                    seen.insert(name.clone());
                    thread.unread.push(name);
                    continue;
                }
                comment => vec![comment?],
            },
        };
        for comment in found {
            if seen.insert(comment.name.clone()) {
                if may_have_comments(cx, &comment).await? {
                    pages.push_back(first_page(&comment.name, false));
                    linked.extend(comment_links(&comment).map(str::to_owned));
                }
                thread.comments.push(comment);
            }
        }
        pages.extend(then);
    }
    thread.unread.extend(linked.into_iter().filter(|name| !seen.contains(name)));
    Ok(thread)
}

fn first_page(parent: &str, archived: bool) -> Read {
    Read::Page { parent: parent.to_owned(), token: None, archived }
}
