//! Share links, which show one memo to whoever has them.

use memos_mcp_tools::{Context, Empty, Error};

use super::{
    claim::{Claim, claim},
    gate::{self, SHOWS_NOTHING},
    record,
};
use crate::{api::*, client};

const SECONDS_IN_A_DAY: i64 = 24 * 60 * 60;

pub(super) async fn create(
    cx: Context,
    input: MemoCreateMemoShareInput,
) -> Result<MemoShare, Error> {
    let Claim { cx, memo, .. } = claim(&cx, &input.memo).await?;
    let memo =
        memo.ok_or_else(|| Error::refused("You cannot read that memo, so it was not shared."))?;
    if !memo.parent.is_empty() {
        return Err(Error::refused(format!("That is a comment. Share its memo, {}.", memo.parent)));
    }
    // In whole days, so that the question is the same when the call runs again.
    let until = match input.body.expire_time.as_deref().filter(|time| !time.is_empty()) {
        Some(time) => {
            let seconds = client::seconds(time) - jiff::Timestamp::now().as_second();
            format!("for about {} days", (seconds + SECONDS_IN_A_DAY / 2) / SECONDS_IN_A_DAY)
        }
        None => "with no end".to_owned(),
    };
    let passed = gate::check_link(&cx, &memo, &until).await?;
    record::write(&cx, passed, Vec::new(), client::send(&cx, &input)).await
}

pub(super) async fn delete(cx: Context, input: MemoDeleteMemoShareInput) -> Result<Empty, Error> {
    record::write(&cx, SHOWS_NOTHING, Vec::new(), client::send(&cx, &input)).await
}
