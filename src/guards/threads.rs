//! The comments under a memo, and keeping their audience within the memo's.
//!
//! Memos stores a visibility on each comment, and no version keeps all of them, their replies
//! and their files in step with the memo.

use std::collections::HashSet;

use futures_util::future::BoxFuture;
use memos_mcp_tools::{Context, Error};

use super::{all_comments, read_memo};
use crate::api::{self, *};

/// Far deeper than people reply, and an end to a thread that loops.
const MAX_DEPTH: usize = 64;

/// Who can read a memo.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Audience {
    pub visibility: Visibility,
    pub space: String,
}

impl Audience {
    pub fn of(memo: &Memo) -> Self {
        let visibility = memo.visibility.clone().unwrap_or(Visibility::Private);
        Self { visibility, space: memo.space.clone() }
    }

    /// The audience that a memo would have after a change.
    pub fn after(memo: &Memo, change: &MemoUpdateMemoBody) -> Self {
        let now = Self::of(memo);
        Self {
            visibility: change.visibility.clone().unwrap_or(now.visibility),
            space: change.space.value().cloned().unwrap_or(now.space),
        }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        use Visibility::{Private, Protected, Public, Space};
        match (&self.visibility, &other.visibility) {
            (Private, _) | (_, Public) | (Protected | Space, Protected) => true,
            (Space, Space) => self.space == other.space,
            (own, other) => own == other,
        }
    }

    /// The narrowest audience among a memo and all that it is a comment on.
    pub async fn of_thread(cx: &Context, memo: &Memo) -> Result<Self, Error> {
        let mut audience = Self::of(memo);
        let mut parent = memo.parent.clone();
        for _ in 0..MAX_DEPTH {
            if parent.is_empty() {
                break;
            }
            let ancestor = read_memo(cx, &parent).await?;
            if !audience.is_within(&Self::of(&ancestor)) {
                audience = Self::of(&ancestor);
            }
            parent = ancestor.parent;
        }
        Ok(audience)
    }

    /// Gives a comment this audience, through the guards of any other update.
    // Boxed, since an update can come back here for the comment's own replies.
    pub fn impose<'a>(
        &self,
        cx: &'a Context,
        comment: &Memo,
    ) -> BoxFuture<'a, Result<Memo, Error>> {
        let mut body =
            MemoUpdateMemoBody { visibility: Some(self.visibility.clone()), ..Default::default() };
        if self.visibility == Visibility::Space {
            body.space = self.space.clone().into();
        }
        let input = MemoUpdateMemoInput { memo: comment.name.clone(), body, ..Default::default() };
        Box::pin(api::memo_update_memo(cx, input))
    }
}

/// The comments on a memo and the replies to them, each after the one that it answers.
pub(super) async fn thread(cx: &Context, memo: &str) -> Result<Vec<Memo>, Error> {
    let mut thread = all_comments(cx, memo).await?;
    let mut seen: HashSet<String> = thread.iter().map(|comment| comment.name.clone()).collect();
    let mut next = 0;
    while let Some(comment) = thread.get(next) {
        let replies = all_comments(cx, &comment.name).await?;
        thread.extend(replies.into_iter().filter(|reply| seen.insert(reply.name.clone())));
        next += 1;
    }
    Ok(thread)
}

/// Narrows the comments that are wider than `audience`, and names those that could not be.
pub(super) async fn narrow(cx: &Context, thread: &[Memo], audience: &Audience) -> Vec<String> {
    let is_wider = |comment: &Memo| !Audience::of(comment).is_within(audience);
    let mut still_wider = Vec::new();
    for (index, comment) in thread.iter().enumerate() {
        if is_wider(comment) {
            if audience.impose(cx, comment).await.is_err() {
                still_wider.push(comment.name.clone());
            }
        } else if thread[index..]
            .iter()
            .any(|reply| reply.parent == comment.name && is_wider(reply))
        {
            // One version shows a comment with its parent's visibility, but hands the stored one
            // down. Writing what it shows brings the two together; if not, the reply is named.
            Audience::of(comment).impose(cx, comment).await.ok();
        }
    }
    still_wider
}

/// The audience of what is added to a memo. A comment that Memos has left wider than its memo
/// is narrowed first, since a reply or a file would take after it.
pub(super) async fn audience_for_additions(cx: &Context, memo: &Memo) -> Result<Audience, Error> {
    let audience = Audience::of_thread(cx, memo).await?;
    if !Audience::of(memo).is_within(&audience) {
        audience.impose(cx, memo).await.map_err(|_| wider_than_its_memo(&memo.name))?;
    }
    Ok(audience)
}

pub(super) fn wider_than_its_memo(comment: &str) -> Error {
    Error::refused(format!(
        "Nothing was added: {comment} has a wider audience than the memo that it is under, and \
         what is added to it would too. Use that memo instead."
    ))
}
