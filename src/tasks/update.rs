//! `update_memos`: archiving, pinning, sharing, tagging or rewording many memos in one call.

use std::collections::HashSet;

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Hints, ToolInfo, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    bulk::{self, Failure},
    edit::store,
    given,
    text_change::{Lines, Replace, TextChange},
};
use crate::{
    api::{self, Memo, MemoUpdateMemoBody, MemoUpdateMemoInput, State, Visibility},
    client, guards,
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "update_memos",
    title: "Update Memos",
    description: "Archive, restore, pin, share, tag or reword one or many memos. Check `failed`.",
    toolset: "memos",
    hints: Hints::REPLACE,
};

const MAX_NAMES: usize = 1000;
const NOTICES_SHOWN: usize = 5;
const ROOM_FOR_NOTICES: usize = 200;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub names: Vec<String>,
    pub state: Option<State>,
    pub pinned: Option<bool>,
    /// PROTECTED: signed-in users. PUBLIC: anyone.
    pub visibility: Option<Visibility>,
    pub add_tags: Option<Vec<String>>,
    /// Not their children.
    pub remove_tags: Option<Vec<String>>,
    /// Whole words, in their case, outside URLs.
    pub replace: Option<Replace>,
    /// Only show what would change.
    pub dry_run: Option<bool>,
    /// Share comments too, where Memos would.
    pub force: Option<bool>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    pub updated: Vec<String>,
    pub unchanged: Vec<String>,
    pub failed: Vec<Failure>,
    #[serde(skip_serializing_if = "is_unset")]
    pub dry_run: bool,
    /// In a dry run, the lines that would change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Lines>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

struct Update {
    fields: MemoUpdateMemoBody,
    text: TextChange,
    dry_run: bool,
    force: Option<bool>,
}

#[derive(Default)]
struct Done {
    is_changed: bool,
    lines: Option<Lines>,
    notice: Option<String>,
}

pub(super) async fn update_memos(cx: Context, input: Input) -> Result<Output, Error> {
    let Input { names, state, pinned, visibility, force, .. } = input;
    let update = Update {
        fields: MemoUpdateMemoBody { state, pinned, visibility, ..Default::default() },
        text: TextChange::new(input.add_tags, input.remove_tags, input.replace)?,
        dry_run: input.dry_run == Some(true),
        force,
    };
    if update.fields == MemoUpdateMemoBody::default() && update.text.is_empty() {
        return Err(Error::arguments(
            "Give `state`, `pinned`, `visibility`, `add_tags`, `remove_tags` or `replace`.",
        ));
    }
    if names.len() > MAX_NAMES {
        return Err(Error::arguments(format!("One call takes up to {MAX_NAMES} names.")));
    }
    // A wrong token is the call's failure, not each memo's.
    client::me(&cx).await?;
    // A malformed name stays as it is, and fails alone.
    let mut names: Vec<String> =
        names.into_iter().map(|name| client::memo_name(&name).unwrap_or(name)).collect();
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));

    let report = bulk::each(&cx, names, |name| update.apply(&cx, name)).await;
    Ok(output(&cx, report, update.dry_run))
}

impl Update {
    async fn apply(&self, cx: &Context, name: String) -> Result<Done, Error> {
        let has_read = std::sync::OnceLock::new();
        let result = guards::edit(cx, &name, |cx, memo| {
            has_read.get_or_init(|| ());
            self.apply_to(cx, memo)
        });
        match result.await {
            // An admin may be allowed to change a memo that they cannot read.
            Err(error)
                if error.status() == Some(StatusCode::FORBIDDEN)
                    && has_read.get().is_none()
                    && self.text.is_empty()
                    && !self.dry_run =>
            {
                api::memo_update_memo(cx, self.request(&name)).await?;
                Ok(Done { is_changed: true, ..Done::default() })
            }
            result => result,
        }
    }

    fn request(&self, memo: &str) -> MemoUpdateMemoInput {
        let (memo, body) = (memo.to_owned(), self.fields.clone());
        MemoUpdateMemoInput { memo, body, force: self.force, ..Default::default() }
    }

    async fn apply_to(&self, cx: Context, memo: Memo) -> Result<Done, Error> {
        guards::check_may_change(&cx, &memo).await?;
        let wanted = guards::updated(&memo, self.fields.clone());
        let (content, keeps_time) = self.text.apply(&memo)?;
        let is_changed = wanted != memo || content != memo.content;
        if self.dry_run {
            return Ok(Done { is_changed, lines: Lines::between(&memo, &content), notice: None });
        }
        guards::refuse_if_stale(&cx, &memo, &wanted)?;
        // An earlier try may have hidden the memo and not yet its comments.
        let may_be_unfinished = self.fields.visibility.is_some() && memo.comment_count > 0;
        if !is_changed && !may_be_unfinished {
            return Ok(Done::default());
        }
        let mut request = self.request(&memo.name);
        if content != memo.content {
            request.body.content = Some(content);
            request.body.update_time = keeps_time.then(|| memo.update_time.clone());
        }
        let notice = guards::notice_of(&store(&cx, &memo, request).await?.extra);
        Ok(Done { is_changed, lines: None, notice })
    }
}

fn output(cx: &Context, report: bulk::Report<Done>, dry_run: bool) -> Output {
    let mut output = Output { failed: report.failed, dry_run, ..Output::default() };
    let mut notices = Vec::new();
    for (name, done) in report.done {
        notices.extend(done.notice.map(|notice| format!("{name}: {notice}")));
        output.lines.extend(done.lines);
        if done.is_changed { &mut output.updated } else { &mut output.unchanged }.push(name);
    }
    let unsaid = notices.drain(notices.len().min(NOTICES_SHOWN)..).count();
    if unsaid > 0 {
        notices.push(format!("The same holds for {unsaid} more memos."));
    }
    if let Some((reason, first)) = report.stopped {
        notices.push(format!("{reason} To go on, call again with the names from {first} on."));
    }
    let mut beside = notices.concat().len();
    let lists = &mut [&mut output.updated, &mut output.unchanged];
    notices.extend(bulk::fit_lists(cx, beside, &mut output.failed, lists));

    let size = |value: serde_json::Value| value.to_string().len();
    let lines = std::mem::take(&mut output.lines);
    let count = lines.len();
    beside += size(serde_json::json!(output)) + ROOM_FOR_NOTICES;
    for entry in lines {
        beside += size(serde_json::json!(entry)) + 1;
        if cx.max_result_bytes().is_some_and(|budget| beside > budget) {
            notices.push(format!("`lines` is cut to {} of {count} memos.", output.lines.len()));
            break;
        }
        output.lines.push(entry);
    }
    output.notice = given(Some(notices.join(" ")));
    output
}
