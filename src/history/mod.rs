//! Recording each write before it is sent, and taking a change back.

mod describe;
mod edits;
mod effect;
mod file;
mod merge;
mod store;
mod undo;
mod words;

use std::{collections::HashSet, path::PathBuf, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use memos_mcp_tools::{Context, Error, Tools};

use self::store::Store;
#[cfg(feature = "cli")]
pub use self::{
    describe::diff,
    file::{create_file, erase},
};
pub use self::{
    describe::{memos_of, summary},
    store::Change,
    undo::undo,
};
use crate::{
    Options,
    api::Attachment,
    client::{self, HiddenTags, Part},
    guards::{Call, Recorder, Step},
};

pub const DEFAULT_DAYS: u16 = 30;

/// The folder that the options name, unless they turn the history off.
pub fn folder(options: &Options) -> Option<PathBuf> {
    options.history.clone().filter(|folder| !folder.as_os_str().eq_ignore_ascii_case("off"))
}

/// Makes every write of these tools go into the history in `folder`. Nothing is opened yet.
pub fn add(tools: &mut Tools, folder: PathBuf, days: Option<u16>) {
    let lifetime = Duration::from_secs(u64::from(days.unwrap_or(DEFAULT_DAYS)) * 24 * 60 * 60);
    let history = History(Arc::new(Store::new(folder, lifetime)));
    tools.provide(Arc::new(history.clone()) as Arc<dyn Recorder>).provide(history.clone());
    // Also on reads, so that old entries go even if nothing is ever written again.
    tools.wrap_calls(move |cx, call| {
        let history = history.clone();
        async move {
            if history.0.is_due_to_expire()
                && let Err(error) = history.run(Store::expire).await
            {
                tracing::warn!(%error, "cannot erase old changes");
            }
            call.run(cx).await
        }
    });
}

#[derive(Clone)]
struct History(Arc<Store>);

impl History {
    fn of(cx: &Context) -> Result<&Self, Error> {
        cx.get().ok_or_else(|| Error::refused("The history is off. `--history DIR` turns it on."))
    }

    /// SQLite blocks, so it runs beside the async threads.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let store = Arc::clone(&self.0);
        let finished = tokio::task::spawn_blocking(move || work(&store)).await;
        finished.map_err(|error| Error::other(error.to_string()))?
    }

    async fn save_files(&self, cx: &Context, record: i64, steps: &[Step]) -> Result<(), Error> {
        for step in steps {
            if let Step::File { name, before: Some(file), after: None } = step
                && file.can_be_restored
            {
                client::pace(cx).await?;
                let stored = Attachment { name: name.clone(), ..Default::default() };
                let download =
                    client::download(cx, &stored, Part::Whole).await.map_err(|error| {
                        Error::other(format!(
                            "{name} could not be downloaded, up to 64 MiB: {error}"
                        ))
                    })?;
                if Some(download.bytes.len()) != file.size.parse().ok() {
                    return Err(Error::other(format!("{name} was not downloaded whole.")));
                }
                let name = name.clone();
                self.run(move |store| store.add_file(record, &name, &download.bytes)).await?;
            }
        }
        Ok(())
    }
}

impl Recorder for History {
    fn record<'a>(
        &'a self,
        cx: &'a Context,
        call: &'a Call,
        steps: &'a [Step],
    ) -> BoxFuture<'a, Result<i64, Error>> {
        Box::pin(async move {
            let change = Change {
                id: call.id().to_owned(),
                time: jiff::Timestamp::now().as_second(),
                tool: call.tool.unwrap_or("a program").to_owned(),
                undoes: call.undoes.get().cloned(),
                steps: steps.to_vec(),
                ..Change::default()
            };
            let owner = owner(cx).await?;
            let record = self.run(move |store| store.add_write(&owner, &change)).await?;
            if let Err(error) = self.save_files(cx, record, steps).await {
                // If this fails too, the record stays, and undoing it changes nothing.
                self.forget(record).await.ok();
                return Err(error);
            }
            Ok(record)
        })
    }

    fn forget(&self, record: i64) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(self.run(move |store| store.remove_write(record)))
    }
}

/// One user of one Memos, whatever their token. The time tells them from a later user of the same
/// name, and from a Memos that was set up anew at the same address.
async fn owner(cx: &Context) -> Result<String, Error> {
    let me = client::me(cx).await?;
    Ok(format!("{} {} {}", client::identity(cx), me.name, me.create_time))
}

/// Up to `count` of the caller's changes, newest first, from the one numbered `from` on.
pub async fn changes(
    cx: &Context,
    memo: Option<String>,
    mut from: Option<i64>,
    count: usize,
) -> Result<Vec<Change>, Error> {
    let (history, owner) = (History::of(cx)?, owner(cx).await?);
    let mut found = Vec::new();
    while found.len() < count {
        let (owner, memo) = (owner.clone(), memo.clone());
        let page =
            history.run(move |store| store.list(&owner, memo.as_deref(), from, count)).await?;
        from = page.last().filter(|_| page.len() == count).map(|last| last.number - 1);
        found.extend(without_hidden(cx, page).await?);
        if from.is_none() {
            break;
        }
    }
    found.truncate(count);
    Ok(found)
}

/// Drops each change that concerns a memo that is hidden now, or that had a hidden tag then. It
/// goes whole, since undoing a part could take text from one memo and give it to none.
async fn without_hidden(cx: &Context, mut changes: Vec<Change>) -> Result<Vec<Change>, Error> {
    let tags = HiddenTags::of(cx);
    if tags.is_empty() {
        return Ok(changes);
    }
    let names = |step: &Step| {
        let file = if let Step::File { name, .. } = step { Some(name.as_str()) } else { None };
        step.memos().into_iter().chain(file).map(str::to_owned).collect::<Vec<_>>()
    };
    let all: HashSet<String> = changes.iter().flat_map(|it| &it.steps).flat_map(names).collect();
    let mut hidden = client::hidden_among(cx, all.clone()).await?;
    // A memo that was deleted elsewhere may have been hidden first.
    let (history, owner) = (History::of(cx)?, owner(cx).await?);
    for name in all.into_iter().filter(|it| it.starts_with("memos/") && client::is_missing(cx, it))
    {
        let (owner, memo) = (owner.clone(), name.clone());
        let its = history.run(move |store| store.list(&owner, Some(&memo), None, 1)).await?;
        let was_deleted_in_sight = |step: &Step| match step {
            Step::Memo { name: deleted, before: Some(before), after: None } => {
                *deleted == name && !tags.are_in(&before.content)
            }
            _ => false,
        };
        if !its.iter().flat_map(|change| &change.steps).any(was_deleted_in_sight) {
            hidden.insert(name);
        }
    }
    let is_hidden = |step: &Step| match step {
        Step::Memo { before, after, .. }
            if before.iter().chain(after).any(|it| tags.are_in(&it.content)) =>
        {
            true
        }
        _ => names(step).iter().any(|name| hidden.contains(name)),
    };
    changes.retain(|change| !change.steps.iter().any(is_hidden));
    Ok(changes)
}

/// The caller's change with this id.
pub async fn change(cx: &Context, id: &str) -> Result<Change, Error> {
    let (history, owner, id) = (History::of(cx)?, owner(cx).await?, id.trim().to_owned());
    let found = history.run(move |store| store.get(&owner, &id)).await?;
    without_hidden(cx, Vec::from_iter(found)).await?.pop().ok_or_else(|| {
        Error::arguments(
            "You have no change with that id on this Memos. It may have expired; list_changes, or \
             `memos-mcp history` in a shell, has those that are kept.",
        )
    })
}
