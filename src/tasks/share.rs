//! `share_memo`: showing a memo to one friend, without making it public.

use jiff::{SignedDuration, Timestamp};
use memos_mcp_tools::{Context, Error, Hints, ToolInfo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    api::{self, MemoCreateMemoShareInput, MemoDeleteMemoShareInput},
    client, guards,
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "share_memo",
    title: "Share Memo",
    description: "Make a link that shows a memo and its files to whoever has it, until it expires. The \
        memo's visibility stays as it is.",
    toolset: "share",
    hints: Hints::CHANGE,
};

const DEFAULT_DAYS: u16 = 7;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// memos/ID
    pub name: String,
    /// Default 7. 0 ends all the memo's links.
    #[schemars(range(max = 3650))]
    pub days: Option<u16>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
    /// How many links were ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<usize>,
}

pub(super) async fn share_memo(cx: Context, input: Input) -> Result<Output, Error> {
    let (cx, memo) = guards::read_for_change(&cx, &input.name).await?;
    guards::check_may_change(&cx, &memo).await?;
    let days = input.days.unwrap_or(DEFAULT_DAYS);
    if days == 0 {
        let links = client::live_links(&cx, &memo.name).await?;
        for link in &links {
            let link =
                MemoDeleteMemoShareInput { memo: memo.name.clone(), share: link.name.clone() };
            api::memo_delete_memo_share(&cx, link).await?;
        }
        return Ok(Output { ended: Some(links.len()), ..Output::default() });
    }
    if client::web_root(&cx).await.is_none() {
        return Err(Error::refused("No link was made: nothing says where people open Memos.")
            .advise("The operator can set --web-url."));
    }
    let end = Timestamp::now().checked_add(SignedDuration::from_hours(24 * i64::from(days)));
    let end = end.map_err(|error| Error::arguments(format!("`days`: {error}")))?;
    let mut link = MemoCreateMemoShareInput { memo: memo.name, ..Default::default() };
    link.body.expire_time = Some(format!("{end:.0}"));
    let link = api::memo_create_memo_share(&cx, link).await?;
    let url = client::memo_url(&cx, &format!("memos/shares/{}", client::id_of(&link.name))).await;
    Ok(Output { url: Some(url), expires: Some(link.expire_time), ended: None })
}
