//! The notebooks that this process holds, one for each credential, within one limit.

use std::sync::{
    Arc, Mutex, MutexGuard, Weak,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use memos_mcp_tools::{Context, Credentials};
use tokio::sync::watch;

use super::notebook::Notebook;
use crate::client::{self, unpoisoned};

pub(super) const MAX_BYTES: usize = 512 << 20;

/// The one used longest ago is first.
static SHELF: Mutex<Vec<Arc<Shelved>>> = Mutex::new(Vec::new());

/// One caller's notebook, with whose it is.
#[derive(Default)]
pub(super) struct Shelved {
    /// Other `Tools` in this process may have another Memos, or other wrappers.
    tools: Weak<()>,
    credentials: Credentials,
    /// An embedder's middleware may sign in callers who have no credentials.
    user: String,
    notebook: Mutex<Notebook>,
    /// Whether a task is reading into it.
    pub is_reading: watch::Sender<bool>,
    bytes: AtomicUsize,
    is_dropped: AtomicBool,
}

impl Shelved {
    /// The caller's notebook, which is empty the first time.
    pub fn open(cx: &Context, user: &str) -> Arc<Self> {
        let tools = client::tools_identity(cx);
        let mut shelf = unpoisoned(&SHELF);
        shelf.retain(|shelved| shelved.tools.strong_count() > 0);
        let own = shelf.iter().position(|shelved| {
            shelved.tools.ptr_eq(&tools)
                && shelved.credentials == *cx.credentials()
                && shelved.user == user
        });
        let shelved = own.map(|at| shelf.remove(at)).unwrap_or_else(|| {
            let (credentials, user) = (cx.credentials().clone(), user.to_owned());
            Arc::new(Self { tools, credentials, user, ..Self::default() })
        });
        shelf.push(shelved.clone());
        shelved
    }

    pub fn notebook(&self) -> MutexGuard<'_, Notebook> {
        unpoisoned(&self.notebook)
    }

    /// Changes the notebook, and then makes room for it.
    pub fn fill<T>(&self, change: impl FnOnce(&mut Notebook) -> T) -> T {
        let mut notebook = self.notebook();
        let result = change(&mut notebook);
        self.bytes.store(notebook.bytes(), Relaxed);
        drop(notebook);
        make_room(&mut unpoisoned(&SHELF), MAX_BYTES);
        result
    }

    /// Whether it was dropped for room. A call that has it may finish, but reading stops.
    pub fn is_dropped(&self) -> bool {
        self.is_dropped.load(Relaxed)
    }
}

fn make_room(shelf: &mut Vec<Arc<Shelved>>, max_bytes: usize) {
    let mut total: usize = shelf.iter().map(|shelved| shelved.bytes.load(Relaxed)).sum();
    while total > max_bytes && !shelf.is_empty() {
        let oldest = shelf.remove(0);
        oldest.is_dropped.store(true, Relaxed);
        total = total.saturating_sub(oldest.bytes.load(Relaxed));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notebooks_used_longest_ago_make_way() {
        let all = [30, 30, 50, 40]
            .map(|bytes| Arc::new(Shelved { bytes: bytes.into(), ..Shelved::default() }));
        let mut shelf = all.to_vec();
        make_room(&mut shelf, 100);
        assert_eq!(shelf.len(), 2);
        assert_eq!(all.map(|shelved| shelved.is_dropped()), [true, true, false, false]);
    }
}
