//! Tells subscribers of real changes: on a hint it reads again, with their token, and compares.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use http::StatusCode;
use memos_mcp_serve::{BoxFuture, Changes, Watch, Watcher};
use memos_mcp_tools::{Context, Credentials, Error, unpoisoned};
use tokio::{sync::Notify, task::AbortHandle, time::sleep};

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

/// Subscribers with the same credentials share one event stream, and each read.
#[derive(Default)]
pub(crate) struct MemoWatcher {
    groups: Mutex<HashMap<Credentials, Weak<Running>>>,
}

impl Watcher for MemoWatcher {
    fn watch(&self, cx: Context, changes: Changes) -> BoxFuture<'_, Result<Box<dyn Watch>, Error>> {
        Box::pin(async move {
            let list = list_digest(&newest(&cx, PAGE_SIZE, None).await?.memos);
            let state = Mutex::new(State { list, ..State::default() });
            let subscriber = Arc::new(Subscriber { changes, state });
            let running = self.group_of(cx);
            running.group.admit(&subscriber);
            Ok(Box::new(Handle { running, subscriber }) as Box<dyn Watch>)
        })
    }
}

impl MemoWatcher {
    fn group_of(&self, cx: Context) -> Arc<Running> {
        // A host's middleware may tell callers apart by an extension, and those cannot be compared.
        if !cx.caller().extensions.is_empty() {
            return Running::start(cx);
        }
        let mut groups = unpoisoned(&self.groups);
        groups.retain(|_, running| running.strong_count() > 0);
        let known = groups.entry(cx.credentials().clone()).or_default();
        known.upgrade().unwrap_or_else(|| {
            let running = Running::start(cx);
            *known = Arc::downgrade(&running);
            running
        })
    }
}

/// Ends a group's task when its last subscriber has left.
struct Running {
    group: Arc<Group>,
    task: AbortHandle,
}

impl Running {
    fn start(cx: Context) -> Arc<Self> {
        let group = Arc::new(Group { cx, subscribers: Mutex::default(), hinted: Notify::new() });
        Arc::new(Self { task: tokio::spawn(Arc::clone(&group).run()).abort_handle(), group })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Handle {
    running: Arc<Running>,
    subscriber: Arc<Subscriber>,
}

impl Watch for Handle {
    fn add(&self, uri: String) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move {
            let (group, name) = (&self.running.group, name_in(&uri)?);
            let seen = Seen::of(&guards::read_memo(&group.cx, name).await?);
            unpoisoned(&self.subscriber.state).memos.insert(name.to_owned(), seen);
            // Its event may have come between the read and now.
            self.subscriber.hint(&Hint::Memo(name.to_owned()));
            group.hinted.notify_one();
            Ok(())
        })
    }

    fn remove(&self, uri: &str) {
        if let Ok(name) = name_in(uri) {
            unpoisoned(&self.subscriber.state).memos.remove(name);
        }
    }
}

/// Subscribers whom Memos cannot tell apart.
struct Group {
    cx: Context,
    subscribers: Mutex<Vec<Weak<Subscriber>>>,
    hinted: Notify,
}

struct Subscriber {
    changes: Changes,
    state: Mutex<State>,
}

/// Digests only: no note is kept.
#[derive(Default)]
struct State {
    list: u64,
    memos: HashMap<String, Seen>,
    /// Memos that an event has named.
    named: HashSet<String>,
    /// Memos to check with no such reason, which never hold up the named.
    unsure: HashSet<String>,
}

/// Memos to read, and who is waiting for each.
type Due = HashMap<String, Vec<Arc<Subscriber>>>;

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

impl Group {
    fn admit(&self, subscriber: &Arc<Subscriber>) {
        let mut subscribers = unpoisoned(&self.subscribers);
        subscribers.retain(|other| other.strong_count() > 0);
        subscribers.push(Arc::downgrade(subscriber));
        // An event may have come since it read the list.
        self.hinted.notify_one();
    }

    fn present(&self) -> Vec<Arc<Subscriber>> {
        unpoisoned(&self.subscribers).iter().filter_map(Weak::upgrade).collect()
    }

    async fn run(self: Arc<Self>) {
        let listen = async {
            if !self.cx.credentials().is_empty() {
                events::follow(&self.cx, |hint| self.hint(&hint)).await;
            }
        };
        let sweep = async {
            loop {
                sleep(SWEEP).await;
                self.hint(&Hint::Anything);
            }
        };
        tokio::join!(listen, sweep, self.check_on_hints());
    }

    fn hint(&self, hint: &Hint) {
        self.present().iter().for_each(|subscriber| subscriber.hint(hint));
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
                self.hint(&Hint::Anything);
            }
            sleep(PACE).await;
        }
    }

    /// Taken before reading, so that nobody compares with a read older than their own.
    fn take(&self, set: fn(&mut State) -> &mut HashSet<String>) -> Due {
        let mut due = Due::new();
        for subscriber in self.present() {
            for name in std::mem::take(set(&mut unpoisoned(&subscriber.state))) {
                due.entry(name).or_default().push(Arc::clone(&subscriber));
            }
        }
        due
    }

    async fn check(&self) -> Result<(), Error> {
        let subscribers = self.present();
        let mut named = self.take(|state| &mut state.named);
        let mut unsure = self.take(|state| &mut state.unsure);
        let count = if named.len() + unsure.len() > FEW { LONG_LISTING } else { PAGE_SIZE };
        let memos = newest(&self.cx, count, None).await?.memos;
        let list = list_digest(&memos);
        subscribers.into_iter().for_each(|subscriber| subscriber.compare_list(list));
        for memo in memos {
            for waiting in [named.remove(&memo.name), unsure.remove(&memo.name)].iter().flatten() {
                let seen = Seen::of(&memo);
                waiting.iter().for_each(|subscriber| subscriber.compare(&memo.name, seen));
            }
        }
        self.read_each(named).await?;
        for one in unsure {
            self.read_each(self.take(|state| &mut state.named).into_iter().chain([one])).await?;
        }
        Ok(())
    }

    async fn read_each(
        &self,
        due: impl IntoIterator<Item = (String, Vec<Arc<Subscriber>>)>,
    ) -> Result<(), Error> {
        for (name, waiting) in due {
            sleep(PACE).await;
            let seen = match guards::read_memo(&self.cx, &name).await {
                Ok(memo) => Seen::of(&memo),
                Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Seen::Gone,
                Err(error) if self.is_denial(&error) => Seen::Hidden,
                Err(error) => return Err(error),
            };
            waiting.iter().for_each(|subscriber| subscriber.compare(&name, seen));
        }
        Ok(())
    }

    fn is_denial(&self, error: &Error) -> bool {
        let is_anonymous = self.cx.credentials().is_empty();
        error.status()
            == Some(if is_anonymous { StatusCode::UNAUTHORIZED } else { StatusCode::FORBIDDEN })
    }
}

impl Subscriber {
    fn hint(&self, hint: &Hint) {
        let State { memos, named, unsure, .. } = &mut *unpoisoned(&self.state);
        match hint {
            Hint::Memo(name) => named.extend(memos.contains_key(name).then(|| name.clone())),
            Hint::Anything => unsure.extend(memos.keys().cloned()),
        }
    }

    fn compare_list(&self, now: u64) {
        if std::mem::replace(&mut unpoisoned(&self.state).list, now) != now {
            self.changes.list_changed();
        }
    }

    /// Says nothing of a memo while the subscriber may not read it, not even that it was deleted.
    fn compare(&self, name: &str, now: Seen) {
        let before =
            unpoisoned(&self.state).memos.get_mut(name).map(|seen| std::mem::replace(seen, now));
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
