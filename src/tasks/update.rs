//! `update_memos`: archiving, pinning or sharing many memos in one call.

use std::collections::HashSet;

use memos_mcp_tools::{Context, Error, Hints, ToolInfo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::{
    bulk::{self, Failure},
    given, notice_of,
};
use crate::{
    api::{self, MemoUpdateMemoBody, MemoUpdateMemoInput, State, Visibility},
    guards,
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "update_memos",
    title: "Update Memos",
    description: "Archive, restore, pin or set the visibility of one or many memos. Check `failed`.",
    toolset: "memos",
    hints: Hints::REPLACE,
};

const MAX_NAMES: usize = 1000;
const NOTICES_SHOWN: usize = 5;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Input {
    names: Vec<String>,
    state: Option<State>,
    pinned: Option<bool>,
    /// PROTECTED: signed-in users. PUBLIC: anyone.
    visibility: Option<Visibility>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    updated: Vec<String>,
    failed: Vec<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

pub(super) async fn update_memos(cx: Context, input: Input) -> Result<Output, Error> {
    let Input { names, state, pinned, visibility } = input;
    if state.is_none() && pinned.is_none() && visibility.is_none() {
        return Err(Error::arguments("Give `state`, `pinned` or `visibility`."));
    }
    if names.len() > MAX_NAMES {
        return Err(Error::arguments(format!("One call takes up to {MAX_NAMES} names.")));
    }
    // A wrong token is the call's failure, not each memo's.
    guards::me(&cx).await?;
    // A malformed name stays as it is, and fails alone.
    let mut names: Vec<String> =
        names.into_iter().map(|name| guards::memo_name(&name).unwrap_or(name)).collect();
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));

    let body = MemoUpdateMemoBody { state, pinned, visibility, ..Default::default() };
    let notices = Mutex::new(Vec::new());
    let update = |memo| async {
        let input = MemoUpdateMemoInput { memo, body: body.clone(), ..Default::default() };
        let memo = api::memo_update_memo(&cx, input).await?;
        notices
            .lock()
            .await
            .extend(notice_of(&memo.extra).map(|notice| format!("{}: {notice}", memo.name)));
        Ok(())
    };
    let mut report = bulk::each(&cx, names, update).await;
    let mut notices = notices.into_inner();
    let unsaid = notices.drain(notices.len().min(NOTICES_SHOWN)..).count();
    notices.extend((unsaid > 0).then(|| format!("The same holds for {unsaid} more memos.")));
    notices.extend(report.keep_what_fits(&cx));
    let notice = given(Some(notices.join(" ")));
    Ok(Output { updated: report.changed, failed: report.failed, notice })
}
