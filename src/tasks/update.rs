//! `update_memos`: archiving, pinning, sharing, tagging or rewording many memos in one call.

use std::collections::{HashMap, HashSet};

use http::StatusCode;
use memos_mcp_tools::{Context, Cut, Error, Hints, ToolInfo, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    bulk::{self, Failure, Report, Stage},
    edit::store,
    given,
    plan::{TextCheck, Write},
    text_change::{Left, Lines, Replace, TextChange},
    walk::Walk,
};
use crate::{
    api::{
        self, Memo, MemoListMemosInput, MemoUpdateMemoBody, MemoUpdateMemoInput, State, Visibility,
    },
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
/// Fewer memos than this are read one by one, which is quicker than a listing.
const WORTH_A_LISTING: usize = 8;
/// A listing ends when it has passed this many rows for each memo that is still sought.
const ROWS_FOR_A_READ: usize = 100;
const NOTICES_SHOWN: usize = 5;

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
    /// Whole words, in their case. Check `left`.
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
    /// The lines that change: in a dry run, or where a removed tag may have been a word.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Lines>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left: Vec<Left>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

struct Update {
    fields: MemoUpdateMemoBody,
    text: TextChange,
    dry_run: bool,
    force: Option<bool>,
}

/// What the update makes of one memo.
struct Planned {
    write: Write,
    /// `None` if there is nothing to send.
    request: Option<MemoUpdateMemoInput>,
    lines: Option<Lines>,
    left: Option<Left>,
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

    let plan = update.plan(&cx, &names).await;
    let (busy, idle) = plan.done.into_iter().partition(|(_, planned)| planned.request.is_some());
    let busy = Report::<Planned> { done: busy, ..plan };
    let mut report = busy.pass_the_gate(&cx, update.dry_run, |planned| &planned.write).await?;
    if !update.dry_run {
        report = report.then(&cx, |name| update.apply(&cx, name)).await;
    }
    report.done.extend::<Vec<_>>(idle);
    let order: HashMap<&String, usize> = names.iter().zip(0..).collect();
    report.done.sort_by_key(|(name, _)| order.get(name).copied());
    report.failed.sort_by_key(|failure| order.get(&failure.name).copied());
    if report.done.is_empty() && !report.failed.is_empty() {
        let error = all_failed(&report);
        return Err(error.with_report(serde_json::to_value(output(&cx, report, update.dry_run))?));
    }
    Ok(output(&cx, report, update.dry_run))
}

impl Update {
    async fn plan(&self, cx: &Context, names: &[String]) -> Report<Planned> {
        // If the listing fails, reading the memos one by one says why for each.
        let (listed, texts) =
            (&self.list(cx, names).await.unwrap_or_default(), &TextCheck::default());
        let plan_one = |name: String| async move {
            let read = match listed.get(&name) {
                Some(memo) => Ok(memo.clone()),
                None => guards::read_memo(cx, &name).await,
            };
            let memo = match read {
                // Only the write can tell whether it is allowed.
                Err(error) if self.needs_no_read(&error) && !self.dry_run => {
                    return Ok(self.plan_unread(&name));
                }
                read => read?,
            };
            guards::check_may_change(cx, &memo).await?;
            let planned = self.work_out(cx, &memo).await?;
            texts.check(cx, &planned.write).await?;
            // What a comment may become depends on its memo, so that has to be changed first.
            if planned.request.is_some() && !names.contains(&memo.parent) {
                guards::check_update(cx, &memo, &self.request(&name)).await?;
            }
            Ok(planned)
        };
        bulk::each(cx, names.to_vec(), Stage::Planning, plan_one).await
    }

    /// As many of these memos as a listing of the caller's own finds with fewer requests.
    async fn list(&self, cx: &Context, names: &[String]) -> Result<HashMap<String, Memo>, Error> {
        let filter = Some(format!("creator == {}", client::quote(&client::me(cx).await?.name)));
        let (mut sought, mut found) = (names.iter().collect::<HashSet<_>>(), HashMap::new());
        let mut states = [State::Normal, State::Archived];
        if self.fields.state == Some(State::Normal) {
            states.reverse();
        }
        for state in states {
            let listing = MemoListMemosInput {
                state: Some(state),
                filter: filter.clone(),
                ..Default::default()
            };
            let (mut walk, mut rows) = (Walk::new(cx, listing, sought.len() * 10), 0);
            let is_worth_it = sought.len() >= WORTH_A_LISTING;
            while is_worth_it
                && rows < sought.len() * ROWS_FOR_A_READ
                && let Some(memo) = walk.next().await?
            {
                rows += 1;
                if sought.remove(&memo.name) {
                    found.insert(memo.name.clone(), memo);
                    rows = 0;
                }
            }
        }
        Ok(found)
    }

    /// An admin may be allowed to change a memo that they cannot read.
    fn needs_no_read(&self, error: &Error) -> bool {
        error.status() == Some(StatusCode::FORBIDDEN) && self.text.is_empty()
    }

    fn plan_unread(&self, name: &str) -> Planned {
        let after = guards::updated(
            &Memo { name: name.to_owned(), ..Default::default() },
            self.fields.clone(),
        );
        let (write, request) = (Write::new(None, after), Some(self.request(name)));
        Planned { write, request, lines: None, left: None, notice: None }
    }

    fn request(&self, memo: &str) -> MemoUpdateMemoInput {
        let (memo, body) = (memo.to_owned(), self.fields.clone());
        MemoUpdateMemoInput { memo, body, force: self.force, ..Default::default() }
    }

    async fn work_out(&self, cx: &Context, memo: &Memo) -> Result<Planned, Error> {
        let (text, mut request) = (self.text.apply(memo)?, self.request(&memo.name));
        let lines = Lines::between(memo, &text.content).filter(|_| self.dry_run || text.took_words);
        if text.content != memo.content {
            request.body.content = Some(text.content);
            request.body.update_time = text.keeps_time.then(|| memo.update_time.clone());
        }
        let after = guards::updated(memo, request.body.clone());
        // An earlier try may have hidden the memo and not yet its comments.
        let may_be_unfinished =
            self.fields.visibility.is_some() && client::may_have_comments(cx, memo).await?;
        let request = (after != *memo || may_be_unfinished).then_some(request);
        let write = Write::new(Some(memo.clone()), after);
        Ok(Planned { write, request, lines, left: text.left, notice: None })
    }

    /// Works the change out again under the memo's lock, since the plan may be a minute old by now.
    async fn apply(&self, cx: &Context, name: String) -> Result<Planned, Error> {
        let has_read = std::sync::OnceLock::new();
        let result = guards::edit(cx, &name, |cx, memo| {
            has_read.get_or_init(|| ());
            async move {
                let mut planned = self.work_out(&cx, &memo).await?;
                guards::refuse_if_stale(&cx, &memo, &guards::updated(&memo, self.fields.clone()))?;
                if let Some(request) = planned.request.take() {
                    planned.notice = guards::notice_of(&store(&cx, &memo, request).await?.extra);
                }
                Ok(planned)
            }
        });
        match result.await {
            Err(error) if self.needs_no_read(&error) && has_read.get().is_none() => {
                api::memo_update_memo(cx, self.request(&name)).await?;
                Ok(self.plan_unread(&name))
            }
            result => result,
        }
    }
}

fn how_to_go_on(stopped: &(String, String)) -> String {
    let (reason, first) = stopped;
    format!("{reason} To go on, call again with the names from {first} on.")
}

fn all_failed(report: &Report<Planned>) -> Error {
    let mut sentences = vec!["No memo was updated.".to_owned()];
    let shown = report.failed.iter().take(NOTICES_SHOWN);
    sentences.extend(shown.map(|Failure { name, error }| format!("{name}: {error}")));
    if report.failed.len() > NOTICES_SHOWN {
        sentences.push(format!("{} more failed too.", report.failed.len() - NOTICES_SHOWN));
    }
    sentences.extend(report.stopped.as_ref().map(how_to_go_on));
    Error::refused(sentences.join("\n"))
}

fn output(cx: &Context, report: Report<Planned>, dry_run: bool) -> Output {
    let mut output = Output { failed: report.failed, dry_run, ..Output::default() };
    let mut notices = Vec::new();
    for (name, Planned { write, lines, left, notice, .. }) in report.done {
        notices.extend(notice.map(|notice| format!("{name}: {notice}")));
        output.lines.extend(lines);
        output.left.extend(left);
        let is_changed = write.before != Some(write.after);
        if is_changed { &mut output.updated } else { &mut output.unchanged }.push(name);
    }
    let unsaid = notices.drain(notices.len().min(NOTICES_SHOWN)..).count();
    if unsaid > 0 {
        notices.push(format!("The same holds for {unsaid} more memos."));
    }
    let places: usize = output.left.iter().map(|left| left.places).sum();
    if places > 0 {
        notices.push(format!(
            "Left in {places} places: in an address, a tag or a longer word, or spelled otherwise. \
             edit_memo can change those that are meant."
        ));
    }
    notices.extend(report.stopped.as_ref().map(how_to_go_on));
    cx.may_cut(Cut::list("/lines", "To see them all, give fewer names."));
    let succeeded = output.updated.len() + output.unchanged.len();
    bulk::allow_cuts(cx, &["/unchanged", "/left", "/updated"], succeeded, output.failed.len());
    output.notice = given(Some(notices.join(" ")));
    output
}
