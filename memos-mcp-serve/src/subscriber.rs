//! One client's subscriptions, and the changes that it has yet to hear of.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{Arc, Mutex, Weak},
};

use memos_mcp_tools::{Caller, Error};
use rmcp::model::{
    ResourceListChangedNotification, ResourceUpdatedNotification, ResourceUpdatedNotificationParam,
    ServerNotification,
};
use tokio::sync::Notify;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{Server, Watch, checks::is_rejection, identity::Identity, lock};

const MAX_SUBSCRIBERS: usize = 256;
/// More than a caller's sessions, so that those it has abandoned never shut it out.
const MAX_SUBSCRIBERS_PER_CALLER: usize = 80;
const MAX_URIS: usize = 1000;
const MAX_URI_BYTES: usize = 2048;

/// Where a [`Watcher`](crate::Watcher) reports to one subscriber. Reporting never waits, and
/// repeats that the subscriber has not yet been sent are merged.
#[derive(Clone, Default)]
pub struct Changes {
    news: Arc<Mutex<News>>,
    arrived: Arc<Notify>,
}

#[derive(Default)]
struct News {
    subscribed: HashSet<String>,
    updated: BTreeSet<String>,
    list_changed: bool,
}

impl Changes {
    /// A resource changed or went away. One that is not subscribed to is ignored.
    pub fn updated(&self, uri: &str) {
        let mut news = self.news();
        if news.subscribed.contains(uri) {
            news.updated.insert(uri.to_owned());
            self.arrived.notify_one();
        }
    }

    /// The list of resources changed.
    pub fn list_changed(&self) {
        self.news().list_changed = true;
        self.arrived.notify_one();
    }

    fn news(&self) -> std::sync::MutexGuard<'_, News> {
        lock(&self.news)
    }

    fn take(&self) -> Vec<ServerNotification> {
        let mut news = self.news();
        let list = std::mem::take(&mut news.list_changed);
        let updates = std::mem::take(&mut news.updated).into_iter().map(|uri| {
            ResourceUpdatedNotification::new(ResourceUpdatedNotificationParam::new(uri)).into()
        });
        updates.chain(list.then(|| ResourceListChangedNotification::default().into())).collect()
    }
}

/// Counts the subscribers, in all and for each caller.
#[derive(Default)]
pub struct SubscriberLimit(Mutex<Vec<Weak<Identity>>>);

impl SubscriberLimit {
    /// Counts one more subscriber until the result is dropped.
    pub fn admit(&self, caller: &Caller) -> Result<Arc<Identity>, Error> {
        let identity = Arc::new(Identity::of(caller));
        let mut subscribers = lock(&self.0);
        subscribers.retain(|subscriber| subscriber.strong_count() > 0);
        let own = subscribers.iter().filter_map(Weak::upgrade).filter(|one| *one == identity);
        if own.count() >= MAX_SUBSCRIBERS_PER_CALLER {
            return Err(Error::refused(format!(
                "These credentials have their limit of {MAX_SUBSCRIBERS_PER_CALLER} subscribers. \
                 End one before starting another."
            )));
        }
        if subscribers.len() >= MAX_SUBSCRIBERS {
            let message = format!("The server has its limit of {MAX_SUBSCRIBERS} subscribers.");
            return Err(Error::refused(message));
        }
        subscribers.push(Arc::downgrade(&identity));
        Ok(identity)
    }
}

/// Dropping it ends the watch and its [`Feed`].
pub struct Subscriber {
    watch: Box<dyn Watch>,
    changes: Changes,
    _cancel_on_drop: DropGuard,
    _counted: Arc<Identity>,
}

impl Subscriber {
    pub async fn start(server: &Arc<Server>, caller: &Caller) -> Result<(Self, Feed), Error> {
        let Some(watcher) = &server.watcher else {
            return Err(Error::refused("This server has no subscriptions."));
        };
        let _counted = server.subscriber_limit.admit(caller)?;
        // The watch outlives the request that starts it.
        let caller =
            Caller { cancellation: CancellationToken::new(), progress: None, ..caller.clone() };
        let _cancel_on_drop = caller.cancellation.clone().drop_guard();
        let changes = Changes::default();
        let watch = watcher.watch(server.tools.context(caller.clone()), changes.clone()).await?;
        let feed = Feed { server: Arc::clone(server), caller, changes: changes.clone() };
        Ok((Self { watch, changes, _cancel_on_drop, _counted }, feed))
    }

    pub async fn add(&self, uri: String) -> Result<(), Error> {
        {
            let subscribed = &mut self.changes.news().subscribed;
            if subscribed.contains(&uri) {
                return Ok(());
            }
            if subscribed.len() >= MAX_URIS || uri.len() > MAX_URI_BYTES {
                return Err(Error::arguments(format!(
                    "A client can subscribe to {MAX_URIS} URIs, of {MAX_URI_BYTES} bytes each."
                )));
            }
            subscribed.insert(uri.clone());
        }
        self.watch.add(uri.clone()).await.inspect_err(|_| self.remove(&uri))
    }

    pub fn remove(&self, uri: &str) {
        let mut news = self.changes.news();
        news.subscribed.remove(uri);
        news.updated.remove(uri);
        drop(news);
        self.watch.remove(uri);
    }
}

/// The notifications for one subscriber.
pub struct Feed {
    server: Arc<Server>,
    caller: Caller,
    changes: Changes,
}

impl Feed {
    /// Waits for news, and returns `None` once the subscriber has left. While the API rejects the
    /// subscriber's credentials, this is an error and the news is kept for a later call.
    pub async fn next(&self) -> Option<Result<Vec<ServerNotification>, Error>> {
        self.caller.cancellation.run_until_cancelled(self.changes.arrived.notified()).await?;
        Some(match self.server.verify(&self.caller).await {
            Err(error) if is_rejection(&error) => Err(error),
            _ => Ok(self.changes.take()),
        })
    }
}
