//! `merge_memos`: one memo gets all that some others have, and those are archived.
//!
//! It only adds until its last steps, and skips what is there, so a repeat finishes it.

use memos_mcp_tools::{Context, Cut, Error, Hints, ToolInfo, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    carry, given,
    plan::{Write, check_all},
    walk::Walk,
};
use crate::{
    api::{Memo, MemoListMemosInput, State},
    client::{self, id_of, memo_name, quote, some_of},
    guards,
    markdown::excerpt,
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "merge_memos",
    title: "Merge Memos",
    description: "Add the text, files and references of the memos `from` to the memo `name`, and archive them.",
    toolset: "memos",
    hints: Hints::REPLACE,
};

const MAX_SOURCES: usize = 50;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub name: String,
    pub from: Vec<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    pub name: String,
    pub archived: Vec<String>,
    /// How many files and references it gained.
    #[serde(skip_serializing_if = "is_unset")]
    pub files: usize,
    #[serde(skip_serializing_if = "is_unset")]
    pub references: usize,
    /// The memo whose place it took over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place_from: Option<String>,
    /// The memos whose links and references now lead to it.
    #[serde(skip_serializing_if = "is_unset")]
    pub relinked: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

pub(super) async fn merge_memos(cx: Context, input: Input) -> Result<Output, Error> {
    let name = memo_name(&input.name)?;
    let mut from: Vec<String> = Vec::new();
    for source in input.from.iter().take(MAX_SOURCES + 1).map(|source| memo_name(source)) {
        let source = source?;
        if source != name && !from.contains(&source) {
            from.push(source);
        }
    }
    if from.is_empty() || input.from.len() > MAX_SOURCES {
        return Err(Error::arguments(format!(
            "`from` is 1 to {MAX_SOURCES} memos other than `name`."
        )));
    }
    client::me(&cx).await?;
    let locked =
        guards::lock_memos(&cx, &[&from[..], std::slice::from_ref(&name)].concat()).await?;
    let plan = Plan::new(&locked, name, from).await.map_err(carry::nothing_changed)?;
    let Plan { writes, mut output, mut notices } = plan;
    let mut locked = Some(locked);
    for write in &writes {
        // Only the first write needs all the locks. The memos that link here have their own.
        let cx = locked.take().unwrap_or_else(|| cx.clone());
        client::pace(&cx).await.map_err(carry::unfinished)?;
        let notice = write.carry_out(&cx).await.map_err(carry::unfinished)?;
        notices.extend(notice.map(|notice| format!("{}: {notice}", write.after.name)));
    }
    cx.may_cut(Cut::list("/relinked", "All were changed."));
    output.notice = given(Some(notices.join(" ")));
    Ok(output)
}

#[derive(Default)]
struct Plan {
    /// The target, then the memos that lead to a source, then the sources.
    writes: Vec<Write>,
    output: Output,
    notices: Vec<String>,
}

impl Plan {
    async fn new(cx: &Context, name: String, from: Vec<String>) -> Result<Self, Error> {
        let mut target = Write::of(carry::read(cx, &name).await?);
        let mut sources = Vec::new();
        for source in &from {
            let source = carry::read(cx, source).await?;
            carry::check_may_take_from(cx, &target.after, &source).await?;
            sources.push(source);
        }
        target.after.content = carry::relinked(cx, &target.after.content, &from, &name).await;
        let mut plan = Self {
            output: Output { name, archived: from, ..Output::default() },
            ..Self::default()
        };
        for source in &sources {
            plan.add(cx, source, &mut target).await?;
        }
        (plan.output.files, plan.output.references) =
            (target.copied.len(), target.added_references.len());
        plan.writes.push(target);
        plan.redirect(cx, &sources).await?;
        for source in sources {
            let archived = Memo { state: Some(State::Archived), ..source.clone() };
            plan.writes.push(Write::new(Some(source), archived));
        }
        check_all(cx, &plan.writes).await?;
        Ok(plan)
    }

    async fn add(&mut self, cx: &Context, source: &Memo, target: &mut Write) -> Result<(), Error> {
        let Output { name, archived, place_from, .. } = &mut self.output;
        let mut text = carry::relinked(cx, &source.content, archived, name).await;
        for file in source.attachments.iter().filter(|file| !client::is_external(file)) {
            text = carry::with_copy(&text, file, target);
        }
        let content = &target.after.content;
        target.after.content = excerpt::put(content, 0..content.len(), &text, false)
            .ok_or_else(|| carry::would_become_code(&source.name))?;

        let known = [client::references(&target.after), target.added_references.clone()].concat();
        let is_new = |it: &String| it != name && !archived.contains(it) && !known.contains(it);
        target.added_references.extend(client::references(source).into_iter().filter(is_new));
        if target.after.location.is_none() && source.location.is_some() {
            (target.after.location, *place_from) =
                (source.location.clone(), Some(source.name.clone()));
        }
        let staying = [
            (source.comment_count > 0, "comments"),
            (!source.reactions.is_empty(), "reactions"),
            (
                source.attachments.iter().any(client::is_external),
                "files that are kept outside Memos",
            ),
            (source.location.is_some() && source.location != target.after.location, "place"),
        ];
        let staying: Vec<&str> =
            staying.iter().filter(|(stays, _)| *stays).map(|it| it.1).collect();
        if !staying.is_empty() {
            self.notices.push(format!("{} keeps its {}.", source.name, staying.join(" and its ")));
        }
        Ok(())
    }

    /// Makes what refers or links to a source lead to the target.
    async fn redirect(&mut self, cx: &Context, sources: &[Memo]) -> Result<(), Error> {
        let Output { name, archived, relinked, .. } = &mut self.output;
        let paths = archived.iter().flat_map(|it| [format!("/{it}"), format!("/m/{}", id_of(it))]);
        let tests: Vec<String> =
            paths.map(|path| format!("content.contains({})", quote(&path))).collect();
        let mut memos = Vec::new();
        // Memos limits how deeply a filter may nest.
        for tests in tests.chunks(20) {
            let listing =
                MemoListMemosInput { filter: Some(tests.join(" || ")), ..Default::default() };
            memos.extend(Walk::new(cx, listing, usize::MAX).take(usize::MAX, |_| true).await?);
        }
        let referrers: Vec<String> = sources.iter().flat_map(client::incoming_references).collect();
        let mut others = Vec::new();
        for referrer in referrers.iter().filter(|it| *it != name && !archived.contains(it)) {
            if memos.iter().all(|memo| memo.name != *referrer) {
                client::pace(cx).await?;
                match guards::read_memo(cx, referrer).await {
                    Ok(memo) => memos.push(memo),
                    Err(error) if client::is_hidden(&error) => others.push(referrer.clone()),
                    Err(error) => return Err(error),
                }
            }
        }
        memos.sort_by(|a, b| a.name.cmp(&b.name));
        memos.dedup_by(|a, b| a.name == b.name);
        for memo in memos.into_iter().filter(|it| it.name != *name && !archived.contains(&it.name))
        {
            let content = carry::relinked(cx, &memo.content, archived, name).await;
            let refers = referrers.contains(&memo.name);
            if content == memo.content && !refers {
                continue;
            }
            if guards::check_may_change(cx, &memo).await.is_err() {
                others.push(memo.name);
                continue;
            }
            relinked.push(memo.name.clone());
            let mut write = Write::new(Some(memo.clone()), Memo { content, ..memo });
            if refers {
                (write.added_references, write.dropped_references) =
                    (vec![name.clone()], archived.clone());
            }
            self.writes.push(write);
        }
        if !others.is_empty() {
            let others = some_of(&others);
            self.notices.push(format!(
                "These are not yours, and still lead to the archived memos: {others}."
            ));
        }
        Ok(())
    }
}
