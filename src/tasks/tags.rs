//! `list_tags` and `rename_tag`.

use std::{cmp::Reverse, collections::BTreeSet};

use memos_mcp_tools::{Context, Error, Hints, ToolInfo, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    bulk::{self, Failure, Report},
    creator_name,
    edit::store,
    given, keep_what_fits, may_have_tag,
    walk::Walk,
};
use crate::{
    api::{Memo, MemoListMemosInput, State},
    guards,
    markdown::{
        passages::fold,
        tags::{self, under},
    },
    versions::{self, quote},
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
        code or links. Case matters. Renaming to a tag in use merges the two for good. Safe to run again.",
    toolset: "tags",
    hints: Hints::REPLACE,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListInput {
    /// `me` or a username. Default: all that you can read.
    creator: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Tags {
    tags: Vec<TagCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct TagCount {
    tag: String,
    count: u64,
}

pub(super) async fn list_tags(cx: Context, input: ListInput) -> Result<Tags, Error> {
    let creator = creator_name(&cx, input.creator).await?;
    let counts = versions::tag_counts(&cx, creator.as_deref()).await?;
    let mut tags: Vec<TagCount> =
        counts.into_iter().map(|(tag, count)| TagCount { tag, count }).collect();
    tags.sort_by_key(|tag| Reverse(tag.count));
    let notice = keep_what_fits(&cx, &mut tags, "They are the least used.");
    Ok(Tags { tags, notice })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RenameInput {
    from: String,
    to: String,
    /// Only name the memos that would change.
    dry_run: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Renamed {
    memos: Vec<String>,
    failed: Vec<Failure>,
    #[serde(skip_serializing_if = "is_unset")]
    dry_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

pub(super) async fn rename_tag(cx: Context, input: RenameInput) -> Result<Renamed, Error> {
    let rename = Rename::new(&input.from, &input.to)?;
    let (memos, other_cases) = rename.find(&cx).await?;
    let dry_run = input.dry_run == Some(true);
    let mut report = Report::default();
    if dry_run {
        memos
            .iter()
            .for_each(|memo| report.record(memo.name.clone(), rename.rewrite(memo).map(drop)));
    } else {
        let names = memos.into_iter().map(|memo| memo.name).collect();
        report = bulk::each(&cx, names, |name| rename.apply(&cx, name)).await;
    }
    let other_cases =
        other_cases.iter().map(|tag| format!("#{tag} differs in case, and was left."));
    let notices: Vec<String> = report.keep_what_fits(&cx).into_iter().chain(other_cases).collect();
    let notice = given(Some(notices.join(" ")));
    Ok(Renamed { memos: report.changed, failed: report.failed, dry_run, notice })
}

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

    /// The caller's memos that have the tag, and its spellings in another case, other than `to`.
    async fn find(&self, cx: &Context) -> Result<(Vec<Memo>, BTreeSet<String>), Error> {
        let me = quote(&guards::me(cx).await?.name);
        let (depth, folded) = (self.from.split('/').count(), fold(self.from));
        let (mut memos, mut other_cases) = (Vec::new(), BTreeSet::new());
        for state in [State::Normal, State::Archived] {
            let filter = Some(format!("creator == {me} && {}", may_have_tag(self.from)));
            let listing = MemoListMemosInput { state: Some(state), filter, ..Default::default() };
            let mut walk = Walk::new(cx, listing, usize::MAX);
            while let Some(memo) = walk.next().await? {
                let heads = memo
                    .tags
                    .iter()
                    .map(|tag| tag.split('/').take(depth).collect::<Vec<_>>().join("/"));
                other_cases.extend(
                    heads.filter(|head| {
                        head != self.from && head != self.to && fold(head) == folded
                    }),
                );
                memos.extend(Some(memo).filter(|memo| self.concerns(memo)));
            }
        }
        Ok((memos, other_cases))
    }

    fn rewrite(&self, memo: &Memo) -> Result<String, Error> {
        let mut new_tags =
            memo.tags.iter().filter_map(|tag| Some([self.to, under(tag, self.from)?].concat()));
        if let Some(tag) = new_tags.find(|tag| under(tag, self.from).is_some()) {
            let message = format!(
                "It would have #{tag}, which a second run would rename again. Use edit_memo."
            );
            return Err(Error::refused(message));
        }
        let content = tags::rename(&memo.content, &memo.tags, self.from, self.to);
        if content == memo.content { Err(self.left_in_place()) } else { Ok(content) }
    }

    /// Reads afresh, since the listing may be minutes old by now.
    async fn apply(&self, cx: &Context, name: String) -> Result<(), Error> {
        let (cx, memo) = guards::read_for_change(cx, &name).await?;
        if self.concerns(&memo) && self.concerns(&store(&cx, &memo, &self.rewrite(&memo)?).await?) {
            return Err(self.left_in_place().advise("Its other uses were renamed."));
        }
        Ok(())
    }

    fn left_in_place(&self) -> Error {
        Error::refused(format!(
            "Memos also reads #{} in a link, URL or formula here, which was left as it is. edit_memo can change it.",
            self.from
        ))
    }
}
