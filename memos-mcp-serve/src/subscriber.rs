//! One client's subscriptions, and the changes that it has yet to hear of.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{Arc, Mutex, Weak},
};

use memos_mcp_tools::{Caller, Credentials, Error};
use rmcp::model::{
    ResourceListChangedNotification, ResourceUpdatedNotification, ResourceUpdatedNotificationParam,
    ServerNotification,
};
use tokio::sync::Notify;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{Server, Watch, checks::is_rejection, lock};

const MAX_SUBSCRIBERS: usize = 256;
/// More than a caller's sessions, so that those it has abandoned never shut it out.
const MAX_SUBSCRIBERS_PER_CALLER: usize = 80;
const MAX_URIS: usize = 1000;
const MAX_URI_BYTES: usize = 2048;

/// Where a [`Watcher`](crate::Watcher) reports to one subscriber. Reporting never waits, and
/// repeats that the subscriber has not yet been sent are merged.
#[derive(Clone, Default)]
pub struct Changes(Arc<(Mutex<News>, Notify)>);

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
            self.0.1.notify_one();
        }
    }

    /// The list of resources changed.
    pub fn list_changed(&self) {
        self.news().list_changed = true;
        self.0.1.notify_one();
    }

    fn news(&self) -> std::sync::MutexGuard<'_, News> {
        lock(&self.0.0)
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

/// Who holds each place for a subscriber.
#[derive(Default)]
pub struct Places(Mutex<Vec<Weak<Credentials>>>);

impl Places {
    /// The place is free again once the result is dropped.
    fn take(&self, credentials: &Credentials) -> Result<Arc<Credentials>, Error> {
        let mut holders = lock(&self.0);
        holders.retain(|holder| holder.strong_count() > 0);
        let own = holders.iter().filter_map(Weak::upgrade).filter(|held| **held == *credentials);
        if own.count() >= MAX_SUBSCRIBERS_PER_CALLER {
            return Err(Error::refused(format!(
                "These credentials have their limit of {MAX_SUBSCRIBERS_PER_CALLER} subscribers. \
                 End one before starting another."
            )));
        }
        if holders.len() >= MAX_SUBSCRIBERS {
            let message = format!("The server has its limit of {MAX_SUBSCRIBERS} subscribers.");
            return Err(Error::refused(message));
        }
        let place = Arc::new(credentials.clone());
        holders.push(Arc::downgrade(&place));
        Ok(place)
    }
}

/// Dropping it ends the watch and its [`Feed`].
pub struct Subscriber {
    watch: Box<dyn Watch>,
    changes: Changes,
    _present: DropGuard,
    _place: Arc<Credentials>,
}

impl Subscriber {
    pub async fn start(server: &Arc<Server>, caller: &Caller) -> Result<(Self, Feed), Error> {
        let Some(watcher) = &server.watcher else {
            return Err(Error::refused("This server has no subscriptions."));
        };
        let _place = server.subscriber_places.take(&caller.credentials)?;
        // The watch outlives the request that starts it.
        let caller =
            Caller { cancellation: CancellationToken::new(), progress: None, ..caller.clone() };
        let _present = caller.cancellation.clone().drop_guard();
        let changes = Changes::default();
        let watch = watcher.watch(server.tools.context(caller.clone()), changes.clone()).await?;
        let feed = Feed { server: Arc::clone(server), caller, changes: changes.clone() };
        Ok((Self { watch, changes, _present, _place }, feed))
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
    /// Waits for news. There is no more once the subscriber has left or lost its credentials.
    pub async fn next(&self) -> Option<Vec<ServerNotification>> {
        self.caller.cancellation.run_until_cancelled(self.changes.0.1.notified()).await?;
        let rejected = self.server.verify(&self.caller).await.is_err_and(|why| is_rejection(&why));
        (!rejected).then(|| self.changes.take())
    }
}
