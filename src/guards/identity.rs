//! Who the caller is, and a wrong token as an error.
//!
//! Memos treats a wrong or expired token as none, and answers with what the public may see.

use std::sync::Arc;

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Next, Operation, Tools};

use crate::api::{self, *};

pub(super) fn add(tools: &mut Tools) {
    checked::<MemoGetMemoInput>(tools, is_not_public);
    checked::<MemoListMemosInput>(tools, |page| page.memos.iter().any(is_not_public));
    checked::<MemoListMemoCommentsInput>(tools, |page| page.memos.iter().any(is_not_public));
    checked::<MemoListMemoAttachmentsInput>(tools, |_| false);
    checked::<MemoListMemoRelationsInput>(tools, |_| false);
    checked::<MemoListMemoReactionsInput>(tools, |_| false);
    checked::<AttachmentGetAttachmentInput>(tools, |_| false);
    tools.wrap(|cx: Context, mut input: UserListMemoViewsInput, next: Next<_>| async move {
        input.user = Some(user_or_me(&cx, input.user.take()).await?);
        next.run(&cx, input).await
    });
}

/// Checks the token after a read, unless the reply has something that only a good one can get.
fn checked<I: Operation>(tools: &mut Tools, proves_token: fn(&I::Output) -> bool) {
    tools.wrap(move |cx: Context, input: I, next: Next<I>| async move {
        let result = next.run(&cx, input).await;
        let is_in_doubt = match &result {
            Ok(output) => !proves_token(output),
            Err(error) => {
                matches!(error.status(), Some(StatusCode::FORBIDDEN | StatusCode::NOT_FOUND))
            }
        };
        if is_in_doubt {
            check_token(&cx).await?;
        }
        result
    });
}

fn is_not_public(memo: &Memo) -> bool {
    memo.visibility.as_ref().is_some_and(|visibility| *visibility != Visibility::Public)
}

/// Asks Memos whether the caller's token is good now. Having none is no fault.
pub async fn check_token(cx: &Context) -> Result<(), Error> {
    if !cx.credentials().is_empty() {
        ask(cx).await?;
    }
    Ok(())
}

/// The caller, asked for once in a tool call.
pub async fn me(cx: &Context) -> Result<Arc<User>, Error> {
    match cx.recall() {
        Some(user) => Ok(user),
        None => ask(cx).await,
    }
}

async fn ask(cx: &Context) -> Result<Arc<User>, Error> {
    let reply = api::auth_get_current_user(cx, AuthGetCurrentUserInput::default()).await?;
    let nobody =
        || Error::from_status(StatusCode::UNAUTHORIZED, "Memos knows no user by this token");
    let user = Arc::new(reply.user.ok_or_else(nobody)?);
    cx.remember(Arc::clone(&user));
    Ok(user)
}

pub(super) async fn user_or_me(cx: &Context, user: Option<String>) -> Result<String, Error> {
    match user.filter(|user| !user.is_empty()) {
        Some(user) => Ok(user),
        None => Ok(me(cx).await?.name.clone()),
    }
}
