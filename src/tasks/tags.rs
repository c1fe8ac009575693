//! `list_tags` and `rename_tag`.

use std::{cmp::Reverse, collections::BTreeSet};

use memos_mcp_tools::{Context, Cut, Error, Hints, ToolInfo, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    bulk::{self, Failure, Report},
    creator_name,
    edit::{new_text, store},
    given,
    plan::{TextCheck, Write},
    walk::Walk,
};
use crate::{
    api::{Memo, MemoListMemosInput, State},
    client::{self, may_have_tag, quote},
    guards,
    markdown::{
        passages::fold,
        tag_edits,
        tags::{self, under},
    },
};

pub(super) const LIST: ToolInfo = ToolInfo {
    name: "list_tags",
    title: "List Tags",
    description: "List tags with the number of unarchived memos that have each, most used first.",
    toolset: "tags",
    hints: Hints::READ,
};

pub(super) const RENAME: ToolInfo = ToolInfo {
    name: "rename_tag",
    title: "Rename Tag",
    description: "Rename a tag and its children in all your memos, archived ones too, but not in comments, \
        code or links. Case matters. Renaming to a tag in use merges the two. Safe to run again.",
    toolset: "tags",
    hints: Hints::REPLACE,
};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListInput {
    /// `me` or a username. Default: all that you can read.
    pub creator: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Tags {
    pub tags: Vec<TagCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TagCount {
    pub tag: String,
    pub count: u64,
}

pub(super) async fn list_tags(cx: Context, input: ListInput) -> Result<Tags, Error> {
    let creator = creator_name(&cx, input.creator).await?;
    let counts = client::tag_counts(&cx, creator.as_deref()).await?;
    let mut tags: Vec<TagCount> =
        counts.into_iter().map(|(tag, count)| TagCount { tag, count }).collect();
    tags.sort_by_key(|tag| Reverse(tag.count));
    cx.may_cut(Cut::list("/tags", "They are the least used."));
    Ok(Tags { tags, notice: None })
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenameInput {
    pub from: String,
    pub to: String,
    /// Only name the memos that would change.
    pub dry_run: Option<bool>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Renamed {
    pub memos: Vec<String>,
    pub failed: Vec<Failure>,
    #[serde(skip_serializing_if = "is_unset")]
    pub dry_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

pub(super) async fn rename_tag(cx: Context, input: RenameInput) -> Result<Renamed, Error> {
    let rename = Rename::new(&input.from, &input.to)?;
    let Found { memos, other_cases, merges } = rename.find(&cx).await?;
    let Rename { from, to } = rename;
    let dry_run = input.dry_run == Some(true);
    let mut notices = Vec::new();
    if memos.is_empty() {
        notices.push(format!("None of your memos has #{from}."));
    } else if merges {
        let verb = if dry_run { "would merge" } else { "merges" };
        notices.push(format!("#{to} is already in use, so this {verb} the two tags."));
    }
    let plan = rename.plan(&cx, memos).await.pass_the_gate(&cx, dry_run, |write| write).await?;
    let report = match dry_run {
        true => plan,
        false => plan.then(&cx, |name| rename.apply(&cx, name)).await,
    };
    let renamed: Vec<String> = report.done.into_iter().map(|(name, _)| name).collect();
    let failed = report.failed;
    notices
        .extend(report.stopped.map(|(reason, _)| format!("{reason} To go on, repeat the call.")));
    let other_cases = other_cases.iter().take(CASES_SHOWN);
    notices.extend(other_cases.map(|tag| format!("#{tag} differs in case, and was left.")));
    bulk::allow_cuts(&cx, &["/memos"], renamed.len(), failed.len());
    Ok(Renamed { memos: renamed, failed, dry_run, notice: given(Some(notices.join(" "))) })
}

const CASES_SHOWN: usize = 5;

#[derive(Default)]
struct Found {
    /// The caller's memos that have the tag.
    memos: Vec<Memo>,
    /// Its spellings in another case, other than the new name.
    other_cases: BTreeSet<String>,
    /// Whether any of the caller's memos has the new name already.
    merges: bool,
}

#[derive(Clone, Copy)]
struct Rename<'a> {
    from: &'a str,
    to: &'a str,
}

impl<'a> Rename<'a> {
    fn new(from: &'a str, to: &'a str) -> Result<Self, Error> {
        let (from, to) = (tags::bare(from), tags::bare(to));
        if from.is_empty() || from.contains(char::is_whitespace) {
            return Err(Error::arguments("`from` is one tag, as list_tags shows it."));
        }
        tags::check(to).map_err(|problem| Error::arguments(format!("`to`: {problem}.")))?;
        match under(to, from) {
            None => Ok(Self { from, to }),
            Some("") => Err(Error::arguments("`from` and `to` are the same tag.")),
            Some(_) => Err(Error::arguments(
                "`to` is under `from`, so running this again after a failure would rename twice. \
                 Rename to an unused tag first, and from that to `to`.",
            )),
        }
    }

    fn concerns(&self, memo: &Memo) -> bool {
        memo.tags.iter().any(|tag| under(tag, self.from).is_some())
    }

    async fn find(&self, cx: &Context) -> Result<Found, Error> {
        let me = quote(&client::me(cx).await?.name);
        let (depth, folded) = (self.from.split('/').count(), fold(self.from));
        let mut found = Found::default();
        for state in [State::Normal, State::Archived] {
            let with_tag = |tag| MemoListMemosInput {
                state: Some(state.clone()),
                filter: Some(format!("creator == {me} && {}", may_have_tag(tag))),
                ..Default::default()
            };
            let mut walk = Walk::new(cx, with_tag(self.from), usize::MAX);
            while let Some(memo) = walk.next().await? {
                for tag in &memo.tags {
                    let head = tag.split('/').take(depth).collect::<Vec<_>>().join("/");
                    if head != self.from && head != self.to && fold(&head) == folded {
                        found.other_cases.insert(head);
                    }
                }
                if self.concerns(&memo) {
                    found.memos.push(memo);
                }
            }
            // Some versions also list `a` for `#a/b`, so the text decides.
            let has_new_name =
                |memo: &Memo| !tags::occurrences(&memo.content, &memo.tags, self.to).is_empty();
            if !found.merges {
                found.merges =
                    !Walk::new(cx, with_tag(self.to), 10).take(1, has_new_name).await?.is_empty();
            }
        }
        Ok(found)
    }

    /// The listing has all that this needs.
    async fn plan(&self, cx: &Context, memos: Vec<Memo>) -> Report<Write> {
        let (mut plan, texts) =
            (Report { done: Vec::new(), failed: Vec::new(), stopped: None }, TextCheck::default());
        for memo in memos {
            let name = memo.name.clone();
            let write = async {
                let after = Memo { content: self.rewrite(&memo)?, ..memo.clone() };
                let write = Write::new(Some(memo), after);
                texts.check(cx, &write).await.map(|()| write)
            };
            match write.await {
                Ok(write) => plan.done.push((name, write)),
                Err(error) => plan.failed.push(Failure { name, error: error.to_string() }),
            }
        }
        plan
    }

    fn rewrite(&self, memo: &Memo) -> Result<String, Error> {
        let renamed =
            memo.tags.iter().filter_map(|tag| Some([self.to, under(tag, self.from)?].concat()));
        let renamed: Vec<String> = renamed.collect();
        if let Some(tag) = renamed.iter().find(|tag| under(tag, self.from).is_some()) {
            let message = format!(
                "It would have #{tag}, which a second run would rename again. Use edit_memo."
            );
            return Err(Error::refused(message));
        }
        let mut content = tags::rename(&memo.content, &memo.tags, self.from, self.to);
        if content == memo.content {
            return Err(self.left_in_place());
        }
        let known = [&memo.tags[..], &renamed].concat();
        for merged in renamed.iter().filter(|tag| memo.tags.contains(tag)) {
            content = tag_edits::without_repeats(&content, &known, merged);
        }
        Ok(content)
    }

    /// Reads afresh, since the listing may be minutes old by now.
    async fn apply(&self, cx: &Context, name: String) -> Result<Write, Error> {
        guards::edit(cx, &name, |cx, memo| async move {
            if !self.concerns(&memo) {
                return Ok(Write::of(memo));
            }
            let mut update = new_text(&memo, self.rewrite(&memo)?);
            update.body.update_time = Some(memo.update_time.clone());
            let after = store(&cx, &memo, update).await?;
            if self.concerns(&after) {
                return Err(self.left_in_place().advise("Its other uses were renamed."));
            }
            Ok(Write::new(Some(memo), after))
        })
        .await
    }

    fn left_in_place(&self) -> Error {
        Error::refused(format!(
            "Memos also reads #{} in a link, URL or formula here, which was left as it is. edit_memo can change it.",
            self.from
        ))
    }
}
