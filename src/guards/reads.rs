//! Reading one thing, with a wrong token as an error and never as a view of what is public.

use memos_mcp_tools::{Context, Error};

use super::{claim::keep_for_change, results};
use crate::{api::*, client};

/// Checks the token after a read, unless the reply has something that only a good one can get.
pub(super) async fn with_token_checked<T>(
    cx: &Context,
    result: Result<T, Error>,
    proves_token: impl FnOnce(&T) -> bool,
) -> Result<T, Error> {
    let is_in_doubt = match &result {
        Ok(output) => !proves_token(output),
        Err(error) => client::is_hidden(error),
    };
    if is_in_doubt {
        client::check_token(cx).await?;
    }
    result
}

pub(super) fn is_not_public(memo: &Memo) -> bool {
    memo.visibility.as_ref().is_some_and(|visibility| *visibility != Visibility::Public)
}

pub(super) async fn memo(cx: Context, input: MemoGetMemoInput) -> Result<Memo, Error> {
    let memo = with_token_checked(&cx, client::send(&cx, &input).await, is_not_public).await?;
    let memo = client::tidy(&cx, memo).await?;
    keep_for_change(&cx, &memo);
    Ok(results::single(&cx, memo).await)
}

pub(super) async fn attachment(
    cx: Context,
    input: AttachmentGetAttachmentInput,
) -> Result<Attachment, Error> {
    with_token_checked(&cx, client::attachment(&cx, &input.attachment).await, |_| false).await
}

pub(super) async fn views(
    cx: Context,
    mut input: UserListMemoViewsInput,
) -> Result<ListMemoViewsResponse, Error> {
    input.user = Some(user_or_me(&cx, input.user.take()).await?);
    client::send(&cx, &input).await
}

pub(super) async fn user_or_me(cx: &Context, user: Option<String>) -> Result<String, Error> {
    match user.filter(|user| !user.is_empty()) {
        Some(user) => Ok(user),
        None => Ok(client::me(cx).await?.name.clone()),
    }
}
