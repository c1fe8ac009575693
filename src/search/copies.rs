//! The copies that this process holds, one for each caller, within one limit.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use lru::LruCache;
use memos_mcp_tools::{Context, Credentials, Error, Tools};
use tokio::{
    sync::{OnceCell, watch},
    time::{Instant, sleep_until},
};

use super::{
    clock::{Clock, Moment},
    notebook::Notebook,
};
use crate::{
    Options,
    client::{HiddenTags, unpoisoned},
};

pub(super) const MAX_BYTES: usize = 512 << 20;
/// After this long without a search, a caller's notes and token leave the memory.
const LONGEST_IDLE: Duration = Duration::from_secs(2 * 60 * 60);

struct Copies(Mutex<LruCache<Whose, Arc<SharedCopy>>>);

/// Callers share a copy, in memory and on disk, only if all of this is the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Whose {
    credentials: Credentials,
    /// An embedder's middleware may sign in callers who have no credentials.
    user: String,
    /// Stands for the settings that decide what a copy holds.
    view: String,
}

/// A notebook, as the calls of its caller and its background reader share it.
pub(super) struct SharedCopy {
    pub clock: Clock,
    pub opened: Moment,
    /// Since when a task has been reading into it. That task also sends this after each step.
    pub reading_since: watch::Sender<Option<Instant>>,
    #[cfg(feature = "history")]
    pub disk: Option<super::disk::Disk>,
    /// Set once what the disk had is in the notebook.
    pub restored: OnceCell<()>,
    notebook: Mutex<Notebook>,
    whose: Whose,
    copies: Weak<Copies>,
    bytes: AtomicUsize,
    last_used: Mutex<Instant>,
}

/// Lets these tools search.
pub(crate) fn add(tools: &mut Tools) {
    tools.provide(Arc::new(Copies(Mutex::new(LruCache::unbounded()))));
}

impl SharedCopy {
    /// The caller's copy, which is empty the first time.
    pub fn open(cx: &Context, user: &str) -> Result<Arc<Self>, Error> {
        let missing = || Error::other("These tools were not made by `memos_mcp::tools`.");
        let copies = cx.get::<Arc<Copies>>().ok_or_else(missing)?;
        let options = Options::of(cx);
        let view = format!("ocr: {:?}, {:?}", options.ocr, HiddenTags::of(cx));
        let whose = Whose { credentials: cx.credentials().clone(), user: user.to_owned(), view };
        let new = || {
            let mut notebook = Notebook::default();
            (notebook.state.me, notebook.state.options) = (user.to_owned(), options.clone());
            let clock = Clock::default();
            let copy = Arc::new(Self {
                opened: clock.now(),
                clock,
                reading_since: watch::Sender::default(),
                #[cfg(feature = "history")]
                disk: super::disk::Disk::of(cx, &whose),
                restored: OnceCell::new(),
                notebook: Mutex::new(notebook),
                whose: whose.clone(),
                copies: Arc::downgrade(copies),
                bytes: AtomicUsize::new(0),
                last_used: Mutex::new(Instant::now()),
            });
            tokio::spawn(drop_when_idle(Arc::downgrade(&copy)));
            copy
        };
        let copy = unpoisoned(&copies.0).get_or_insert(whose.clone(), new).clone();
        *unpoisoned(&copy.last_used) = Instant::now();
        Ok(copy)
    }

    pub fn notebook(&self) -> MutexGuard<'_, Notebook> {
        unpoisoned(&self.notebook)
    }

    /// Changes the notebook, and then drops the copies used longest ago until all fit.
    pub fn fill<T>(&self, change: impl FnOnce(&mut Notebook) -> T) -> T {
        let mut notebook = self.notebook();
        let result = change(&mut notebook);
        notebook.compact();
        self.bytes.store(notebook.bytes(), Relaxed);
        drop(notebook);
        if let Some(copies) = self.copies.upgrade() {
            make_room(&mut unpoisoned(&copies.0), MAX_BYTES, |copy| copy.bytes.load(Relaxed));
        }
        result
    }

    /// Whether later calls will get it. If not, a call that has it may finish, but reading stops.
    pub fn is_held(&self) -> bool {
        self.copies.upgrade().is_some_and(|copies| {
            unpoisoned(&copies.0).peek(&self.whose).is_some_and(|held| std::ptr::eq(&**held, self))
        })
    }
}

fn make_room<K: Eq + std::hash::Hash, V>(
    held: &mut LruCache<K, V>,
    max_bytes: usize,
    bytes: impl Fn(&V) -> usize,
) {
    while held.iter().map(|(_, copy)| bytes(copy)).sum::<usize>() > max_bytes {
        held.pop_lru();
    }
}

async fn drop_when_idle(copy: Weak<SharedCopy>) {
    let end = || Some(*unpoisoned(&copy.upgrade()?.last_used) + LONGEST_IDLE);
    while let Some(end) = end().filter(|end| *end > Instant::now()) {
        sleep_until(end).await;
    }
    if let Some(copy) = copy.upgrade().filter(|copy| copy.is_held())
        && let Some(copies) = copy.copies.upgrade()
    {
        unpoisoned(&copies.0).pop(&copy.whose);
    }
}

/// Without the `history` feature, nothing is kept on disk.
#[cfg(not(feature = "history"))]
mod without_disk {
    use super::{Arc, SharedCopy};
    use crate::file_text::{FileText, Unreadable};

    type Read = Result<FileText, Unreadable>;

    impl SharedCopy {
        pub async fn restore(self: &Arc<Self>) {}
        pub async fn save(self: &Arc<Self>) {}
        pub async fn save_text(self: &Arc<Self>, _: &str, _: &Read) {}
        pub async fn saved_text(self: &Arc<Self>, _: &str) -> Option<Read> {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_copies_used_longest_ago_make_way() {
        let mut held = LruCache::unbounded();
        for (whose, bytes) in [("a", 30), ("b", 30), ("c", 50), ("d", 40)] {
            held.put(whose, bytes);
        }
        make_room(&mut held, 100, |bytes| *bytes);
        assert_eq!(held.iter().map(|(whose, _)| *whose).collect::<Vec<_>>(), ["d", "c"]);
    }
}
