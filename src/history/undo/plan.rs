//! Every write that an undo means to send, worked out before it sends any.

use std::collections::{BTreeMap, HashMap, HashSet};

use futures_util::{StreamExt, stream};
use memos_mcp_tools::Error;

use super::{MEMOS_AT_ONCE, Undo, fields, since::Since};
use crate::{
    api::Memo,
    client,
    guards::{Audience, SavedFile, SavedMemo},
    history::effect::NetFile,
    markdown::{lines_only_in, tag_edits::is_only_tags},
};

/// Each takes up to four requests, and all must fit in our share of a minute's rate limit.
const REVERTS_UNDER_A_RATE_LIMIT: usize = 100;

/// The writes, in the order in which they are sent. One that turns out to be done is skipped.
#[derive(Default)]
pub(super) struct Plan<'a> {
    /// Replies that outlived their memo and lost their place. They are deleted and made again.
    pub orphans: Vec<&'a str>,
    /// Deleted memos and comments that come back, each after its parent.
    pub restores: Vec<Restore<'a>>,
    pub files: Vec<FileReturn<'a>>,
    /// For each memo, the order that its files had.
    pub file_orders: Vec<(&'a str, &'a [String])>,
    /// For each memo, its targets and whether it is to refer to them.
    pub references: BTreeMap<&'a str, Vec<(&'a str, bool)>>,
    /// The memo, creator and emoji, and whether that reaction is to exist.
    pub reactions: Vec<((&'a str, &'a str, &'a str), bool)>,
    /// Memos whose fields go back, each after its parent.
    pub reverts: Vec<Revert<'a>>,
    /// The memos that the change made, each followed by the comments that it made under it.
    pub removals: Vec<Vec<(&'a str, &'a SavedMemo)>>,
    /// The files that the change uploaded, or put in a memo.
    pub file_removals: Vec<NetFile<'a>>,

    /// Each memo of `restores` and `reverts`, as it will be.
    pub wanted: HashMap<&'a str, SavedMemo>,
    /// For a memo that the change moved text to, the memos that it came from.
    pub sources: HashMap<&'a str, Vec<&'a str>>,
    /// How many memos are left for another call.
    pub postponed: usize,
}

pub(super) struct Restore<'a> {
    pub name: &'a str,
    pub memo: SavedMemo,
    /// Its audience until it is whole.
    pub starts_as: Audience,
}

pub(super) struct FileReturn<'a> {
    pub name: &'a str,
    pub file: &'a SavedFile,
    /// Whether Memos still has it, in no memo.
    pub is_loose: bool,
}

pub(super) struct Revert<'a> {
    pub now: Memo,
    pub before: &'a SavedMemo,
    pub after: &'a SavedMemo,
    pub since: Since,
}

impl<'a> Undo<'a> {
    pub(super) async fn plan(&self) -> Result<Plan<'a>, Error> {
        let mut plan = Plan::default();
        self.plan_restores(&mut plan).await?;
        let gone = self.plan_reverts(&mut plan).await?;
        self.keep_moved_text(&mut plan, &gone);
        let made = self.plan_removals(&mut plan);
        self.plan_files(&mut plan, &made).await?;
        self.plan_links(&mut plan, &made).await?;
        Ok(plan)
    }

    /// Returns the memos that no longer exist.
    async fn plan_reverts(&self, plan: &mut Plan<'a>) -> Result<HashSet<&'a str>, Error> {
        let mut reads = Vec::new();
        for memo in self.effect.memos.iter().filter(|memo| !self.settled.contains(memo.key)) {
            if let (name, Some(before), Some(after)) = (memo.key, memo.before, memo.after) {
                reads.push((name, self.read_for_revert(name, before, after)));
            }
        }
        // A call that spent all its time or its requests on reading would never get on.
        let time_for_writing = self.cx.time_left().map(|left| left * 2 / 3);
        let is_limited =
            time_for_writing.is_some() && client::release(self.cx).await?.has_rate_limit();
        let most = if is_limited { REVERTS_UNDER_A_RATE_LIMIT } else { usize::MAX };

        let (names, reads): (Vec<_>, Vec<_>) = reads.into_iter().unzip();
        let (mut reads, mut gone) = (stream::iter(reads).buffered(MEMOS_AT_ONCE), HashSet::new());
        for name in names {
            let is_late = !plan.reverts.is_empty() && self.cx.time_left() < time_for_writing;
            if is_late || plan.reverts.len() == most {
                self.report.hold(name);
                plan.postponed += 1;
            } else if let Some(revert) = reads.next().await.transpose()?.flatten() {
                self.plan_revert(plan, name, revert);
            } else {
                self.report.leave(name, "it has been deleted or hidden since.");
                self.report.hold(name);
                gone.insert(name);
            }
        }
        Ok(gone)
    }

    async fn read_for_revert(
        &self,
        name: &str,
        before: &'a SavedMemo,
        after: &'a SavedMemo,
    ) -> Result<Option<Revert<'a>>, Error> {
        let Some(now) = self.find(name).await? else { return Ok(None) };
        let since = self.since(&now, before, after).await?;
        Ok(Some(Revert { now, before, after, since }))
    }

    fn plan_revert(&self, plan: &mut Plan<'a>, name: &'a str, mut revert: Revert<'a>) {
        let parent = plan.wanted.get(&*revert.before.parent);
        if self.report.names(&revert.before.parent)
            && parent.is_none_or(|parent| !revert.before.audience.is_within(&parent.audience))
        {
            revert.since.stays_hidden = Some("its memo stays less public, and so does it.");
        }
        match fields::revert(&revert.now, revert.before, revert.after, &revert.since) {
            Ok(reverted) => {
                reverted.withheld.iter().for_each(|reason| self.report.leave(name, reason));
                if reverted.is_text_withheld {
                    self.report.hold(name);
                }
                plan.wanted.insert(name, reverted.memo);
                plan.reverts.push(revert);
            }
            Err(clash) => self.report.clash(name, clash + &self.later_changes(name)),
        }
    }

    /// Text that the change moved or merged stays in its new memo, unless its old one gets it back.
    fn keep_moved_text(&self, plan: &mut Plan<'a>, gone: &HashSet<&str>) {
        let content = |memo: Option<&'a SavedMemo>| memo.map_or("", |memo| &*memo.content);
        let mut taken_from: HashMap<&str, &str> = HashMap::new();
        // A merge leaves its sources as they were, but someone may have emptied them since.
        let (mut merged, mut without_their_files) = (HashSet::new(), Vec::new());
        let mut lost_places = Vec::new();
        for memo in &self.effect.memos {
            let (before, mut left) = (content(memo.before), content(memo.after));
            let now = plan.wanted.get(memo.key);
            if before == left && (now.is_some() || gone.contains(memo.key)) {
                merged.insert(memo.key);
                left = now.map_or("", |now| &now.content);
                let is_lost = |file| now.is_none_or(|now| !now.files.contains(file));
                if memo.before.is_some_and(|had| had.files.iter().any(is_lost)) {
                    without_their_files.push(memo.key);
                }
                let place = memo.before.and_then(|had| had.location.as_ref());
                if place != now.and_then(|now| now.location.as_ref()) {
                    lost_places.extend(place.map(|place| (place, memo.key)));
                }
            }
            let lines = lines_only_in(before, left).into_iter().filter(|it| !is_only_tags(it));
            taken_from.extend(lines.map(|line| (line, memo.key)));
        }
        let mut moves = Vec::new();
        for memo in &self.effect.memos {
            let lines = lines_only_in(content(memo.after), content(memo.before));
            moves.extend(lines.iter().filter_map(|line| Some((memo.key, *taken_from.get(line)?))));
            let [had, got] = [memo.before, memo.after].map(|it| it?.location.as_ref());
            let carried = lost_places.iter().filter(|(it, _)| got == Some(it) && had != got);
            moves.extend(carried.map(|(_, source)| (memo.key, *source)));
        }
        for copy in self.effect.files.iter().filter(|file| file.before.is_none()) {
            let target = copy.after.map_or("", |copy| &*copy.memo);
            moves.extend(without_their_files.iter().map(|source| (target, *source)));
        }
        for (target, source) in moves.into_iter().filter(|(target, source)| target != source) {
            plan.sources.entry(target).or_default().push(source);
            if merged.contains(source) && !gone.contains(source) {
                self.report
                    .leave(source, "it has lost text, files or its place since it was merged.");
                self.report.hold(source);
            }
        }
        // A memo that stays may itself be the source of another.
        let mut planned = usize::MAX;
        while plan.reverts.len() < planned {
            planned = plan.reverts.len();
            plan.reverts.retain(|revert| !self.has_the_only_copy(&plan.sources, &revert.now.name));
        }
        plan.wanted.retain(|name, _| !self.has_the_only_copy(&plan.sources, name));
    }

    /// If so, the memo is named and held.
    pub(super) fn has_the_only_copy(&self, sources: &HashMap<&str, Vec<&str>>, name: &str) -> bool {
        let held = sources.get(name).into_iter().flatten().find(|it| self.report.holds(it));
        if let Some(source) = held {
            self.report
                .leave(name, format!("it has text or files that {source} does not get back."));
            self.report.hold(name);
        }
        held.is_some()
    }

    /// Reads nothing, since each is checked as it is deleted. Returns all that the change made.
    fn plan_removals(&self, plan: &mut Plan<'a>) -> HashSet<&'a str> {
        let mut positions: HashMap<&str, usize> = HashMap::new();
        for memo in &self.effect.memos {
            let (None, Some(made)) = (memo.before, memo.after) else { continue };
            let position = positions.get(&*made.parent).copied().unwrap_or(plan.removals.len());
            positions.insert(memo.key, position);
            match plan.removals.get_mut(position) {
                Some(thread) => thread.push((memo.key, made)),
                None => plan.removals.push(vec![(memo.key, made)]),
            }
        }
        plan.removals.retain(|thread| !self.settled.contains(thread[0].0));
        positions.into_keys().collect()
    }
}
