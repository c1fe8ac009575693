//! Tells one subscriber of real changes: on a hint it reads again, as that subscriber, and compares.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use http::StatusCode;
use memos_mcp_serve::{BoxFuture, Changes, Watch, Watcher};
use memos_mcp_tools::{Context, Error};
use tokio::{sync::Notify, time::sleep};

use super::{
    PAGE_SIZE, document, entry,
    events::{self, Hint},
    name_in, newest, uri_of,
};
use crate::{api::Memo, guards};

/// Memos drops events under load and has none for anonymous callers, so all is read this often.
const SWEEP: Duration = Duration::from_secs(60);
/// The rest after each read. It merges a burst of events, and leaves most of a user's rate limit
/// of 600 a minute to their tools.
const PACE: Duration = Duration::from_millis(250);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);
/// With more memos to check, one long listing is cheaper than reading each.
const FEW: usize = 10;
const LONG_LISTING: usize = 1000;

pub(crate) struct MemoWatcher;

impl Watcher for MemoWatcher {
    fn watch(&self, cx: Context, changes: Changes) -> BoxFuture<'_, Result<Box<dyn Watch>, Error>> {
        Box::pin(async move {
            let list = list_digest(&newest(&cx, PAGE_SIZE, None).await?.memos);
            let state = Mutex::new(State { list, memos: HashMap::new(), due: HashSet::new() });
            let subscriber = Arc::new(Subscriber { cx, changes, state, hinted: Notify::new() });
            tokio::spawn(Arc::clone(&subscriber).run());
            Ok(Box::new(Handle(subscriber)) as Box<dyn Watch>)
        })
    }
}

struct Handle(Arc<Subscriber>);

impl Watch for Handle {
    fn add(&self, uri: String) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move {
            let name = name_in(&uri)?;
            let seen = Seen::of(&guards::read_memo(&self.0.cx, name).await?);
            self.0.state().memos.insert(name.to_owned(), seen);
            // Its event may have come between the read and now.
            self.0.hint(Hint::Memo(name.to_owned()));
            Ok(())
        })
    }

    fn remove(&self, uri: &str) {
        if let Ok(name) = name_in(uri) {
            self.0.state().memos.remove(name);
        }
    }
}

struct Subscriber {
    cx: Context,
    changes: Changes,
    state: Mutex<State>,
    hinted: Notify,
}

/// Digests only: no note is kept.
struct State {
    list: u64,
    memos: HashMap<String, Seen>,
    due: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Text(u64),
    Gone,
    Hidden,
}

impl Seen {
    fn of(memo: &Memo) -> Self {
        Self::Text(digest(document::of(memo).ok()))
    }
}

impl Subscriber {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn run(self: Arc<Self>) {
        let listen = async {
            if !self.cx.credentials().is_empty() {
                events::follow(&self.cx, |hint| self.hint(hint)).await;
            }
        };
        let sweep = async {
            loop {
                sleep(SWEEP).await;
                self.hint(Hint::Anything);
            }
        };
        let all = async { tokio::join!(listen, sweep, self.check_on_hints()) };
        self.cx.caller().cancellation.run_until_cancelled(all).await;
    }

    fn hint(&self, hint: Hint) {
        let State { memos, due, .. } = &mut *self.state();
        match hint {
            Hint::Memo(name) => due.extend(Some(name).filter(|name| memos.contains_key(name))),
            Hint::Anything => due.extend(memos.keys().cloned()),
        }
        self.hinted.notify_one();
    }

    async fn check_on_hints(&self) {
        loop {
            self.hinted.notified().await;
            if let Err(error) = self.check().await {
                tracing::debug!(%error, "cannot check for changes");
                let is_lasting = error.status() == Some(StatusCode::UNAUTHORIZED);
                sleep(error.retry_after().unwrap_or(if is_lasting {
                    SWEEP
                } else {
                    PAUSE_AFTER_FAILURE
                }))
                .await;
                self.hint(Hint::Anything);
            }
            sleep(PACE).await;
        }
    }

    async fn check(&self) -> Result<(), Error> {
        let mut due = std::mem::take(&mut self.state().due);
        let memos = newest(&self.cx, if due.len() > FEW { LONG_LISTING } else { PAGE_SIZE }, None)
            .await?
            .memos;
        let list = list_digest(&memos);
        if std::mem::replace(&mut self.state().list, list) != list {
            self.changes.list_changed();
        }
        for memo in memos.iter().filter(|memo| due.remove(&memo.name)) {
            self.compare(&memo.name, Seen::of(memo));
        }
        for name in due {
            sleep(PACE).await;
            let seen = match guards::read_memo(&self.cx, &name).await {
                Ok(memo) => Seen::of(&memo),
                Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Seen::Gone,
                Err(error) if self.is_denial(&error) => Seen::Hidden,
                Err(error) => return Err(error),
            };
            self.compare(&name, seen);
        }
        Ok(())
    }

    fn is_denial(&self, error: &Error) -> bool {
        let is_anonymous = self.cx.credentials().is_empty();
        error.status()
            == Some(if is_anonymous { StatusCode::UNAUTHORIZED } else { StatusCode::FORBIDDEN })
    }

    /// Says nothing of a memo while the subscriber may not read it, not even that it was deleted.
    fn compare(&self, name: &str, now: Seen) {
        let before = self.state().memos.get_mut(name).map(|seen| std::mem::replace(seen, now));
        let is_news = match (before, now) {
            (None, _) | (_, Seen::Hidden) | (Some(Seen::Hidden), Seen::Gone) => false,
            (Some(before), now) => before != now,
        };
        if is_news {
            self.changes.updated(&uri_of(name));
        }
    }
}

/// Stands for the first page of `resources/list`.
fn list_digest(newest: &[Memo]) -> u64 {
    digest(
        newest
            .iter()
            .take(PAGE_SIZE)
            .map(entry)
            .map(|entry| (entry.uri, entry.title))
            .collect::<Vec<_>>(),
    )
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
