//! Putting all that an undo would show to the gate, as one question.

use std::collections::BTreeMap;

use memos_mcp_tools::{Error, Risky};

use super::{Undo, plan::Plan};
use crate::{
    api::{Attachment, Memo, Reaction},
    client,
    guards::{self, Source, Write},
};

impl Undo<'_> {
    pub(super) async fn pass_the_gate(&self, plan: &Plan<'_>) -> Result<(), Error> {
        if self.cx.risky() == Risky::Allow {
            return Ok(());
        }
        for before in self.effect.memos.iter().filter_map(|memo| memo.before) {
            guards::keep_bookmarks_of(self.cx, &before.content);
        }
        // Each memo that gains anything, as it is and as it will be.
        let mut memos: BTreeMap<&str, (Option<Memo>, Memo)> = BTreeMap::new();
        for revert in &plan.reverts {
            let now = &revert.now;
            let after = plan.wanted.get(&*now.name).map_or(now.clone(), |it| it.applied_to(now));
            memos.insert(&now.name, (Some(now.clone()), after));
        }
        for restore in &plan.restores {
            let blank = Memo { name: restore.name.to_owned(), ..Memo::default() };
            memos.insert(restore.name, (None, restore.memo.applied_to(&blank)));
        }
        let reactions = || plan.reactions.iter().filter(|(_, is_wanted)| *is_wanted).map(|it| it.0);
        let others = plan.files.iter().map(|file| &*file.file.memo);
        let others =
            others.chain(plan.references.keys().copied()).chain(reactions().map(|it| it.0));
        for name in others.filter(|name| !name.is_empty()).collect::<Vec<_>>() {
            if !memos.contains_key(name)
                && let Some(now) = self.find(name).await?
            {
                memos.insert(name, (Some(now.clone()), now));
            }
        }

        for file in &plan.files {
            if let Some((_, after)) = memos.get_mut(&*file.file.memo) {
                let (name, filename) = (file.name.to_owned(), file.file.filename.clone());
                after.attachments.push(Attachment { name, filename, ..Attachment::default() });
            }
        }
        for (name, targets) in &plan.references {
            if let Some((before, after)) = memos.get_mut(name) {
                // A reply that is deleted and made again loses the references to it meanwhile.
                if let Some(before) = before {
                    let mut kept = client::references(before);
                    kept.retain(|target| !plan.orphans.contains(&&**target));
                    *before = guards::referring_to(before, &kept);
                }
                let mut all = client::references(after);
                all.extend(
                    targets.iter().filter(|(_, is_wanted)| *is_wanted).map(|it| it.0.to_owned()),
                );
                *after = guards::referring_to(after, &all);
            }
        }
        for (name, _, emoji) in reactions() {
            if let Some((_, after)) = memos.get_mut(name) {
                after
                    .reactions
                    .push(Reaction { reaction_type: emoji.to_owned(), ..Reaction::default() });
            }
        }

        let threads: Vec<Memo> = memos.values().map(|(_, after)| after.clone()).collect();
        let writes = memos.values().map(|(before, after)| Write {
            before: before.as_ref(),
            after: after.clone(),
            ancestors: &threads,
            chosen: Vec::new(),
        });
        guards::check_plan(self.cx, &writes.collect::<Vec<_>>(), Source::History).await
    }
}
