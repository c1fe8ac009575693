//! Writes to one memo take turns within this process, since Memos has no conflict check.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use memos_mcp_tools::{Context, Error};
use tokio::sync::OwnedMutexGuard;

use super::memo_name;

type Queue = tokio::sync::Mutex<Entry>;

/// The names that a call holds or waits for. No other is kept.
#[derive(Clone, Default)]
pub(super) struct Locks(Arc<Mutex<HashMap<String, Weak<Queue>>>>);

/// Removes its name from the table when the last call that wants it is done.
struct Entry {
    name: String,
    locks: Locks,
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut table = self.locks.0.lock().unwrap_or_else(PoisonError::into_inner);
        if table.get(&self.name).is_some_and(|queue| queue.strong_count() == 0) {
            table.remove(&self.name);
        }
    }
}

impl Locks {
    fn queue(&self, name: &str) -> Arc<Queue> {
        let mut table = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        table.get(name).and_then(Weak::upgrade).unwrap_or_else(|| {
            let queue = Arc::new(Queue::new(Entry { name: name.to_owned(), locks: self.clone() }));
            table.insert(name.to_owned(), Arc::downgrade(&queue));
            queue
        })
    }
}

/// The locks that a context holds until its last clone is dropped.
#[derive(Clone, Default)]
struct Held(Vec<Arc<OwnedMutexGuard<Entry>>>);

/// A context that holds the memo's lock. Calls made through it do not take that lock again.
pub async fn lock(cx: &Context, memo: &str) -> Result<Context, Error> {
    Ok(lock_all(cx, [memo_name(memo)?]).await)
}

/// Locks full names, in one order for every call. A call locks its memo before any files.
pub(super) async fn lock_all(cx: &Context, names: impl IntoIterator<Item = String>) -> Context {
    let Some(locks) = cx.get::<Locks>() else { return cx.clone() };
    // MySQL compares ids without case.
    let mut names: Vec<String> = names.into_iter().map(|name| name.to_lowercase()).collect();
    names.sort();
    let mut held = cx.get::<Held>().cloned().unwrap_or_default();
    for name in names {
        if !held.0.iter().any(|entry| entry.name == name) {
            held.0.push(Arc::new(locks.queue(&name).lock_owned().await));
        }
    }
    cx.with(held)
}

#[cfg(test)]
mod tests {
    use memos_mcp_tools::{Backend, Caller, Tools};

    use super::*;

    #[tokio::test]
    async fn a_lock_is_taken_once_and_forgotten_when_released() {
        let locks = Locks::default();
        let mut tools = Tools::new(Backend::in_process(axum::Router::new()));
        let cx = tools.provide(locks.clone()).context(Caller::default());

        let outer = lock(&cx, "abc").await.unwrap();
        let inner = lock(&outer, "memos/abc").await.unwrap();
        let mut rival = Box::pin(lock(&cx, "abc"));
        assert!(futures_util::FutureExt::now_or_never(&mut rival).is_none());

        drop((outer, inner));
        drop(rival.await.unwrap());
        assert!(locks.0.lock().unwrap().is_empty());
    }
}
