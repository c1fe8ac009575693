//! Share links, which show a memo to whoever has them, whatever its visibility.

use memos_mcp_tools::{Context, Error};

use super::{seconds, send};
use crate::api::{MemoListMemoSharesInput, MemoShare};

/// A memo's links that have not expired. Only its author or an admin may ask. The links of an
/// archived memo are listed too: they show nothing until it is restored.
///
/// A link's name ends in its token, which is a secret.
pub async fn live_links(cx: &Context, memo: &str) -> Result<Vec<MemoShare>, Error> {
    let mut links = send(cx, &MemoListMemoSharesInput { memo: memo.to_owned() }).await?.memo_shares;
    let now = jiff::Timestamp::now().as_second();
    links.retain(|link| link.expire_time.is_empty() || seconds(&link.expire_time) >= now);
    Ok(links)
}
