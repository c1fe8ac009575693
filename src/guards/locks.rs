//! Writes to one memo take turns, also between the processes of one user on one machine.
//!
//! No two calls can wait for each other, because every call locks in this order: a comment before
//! the memo that it is under, several memos at once, and last the files that are in no memo.

use std::{
    collections::HashMap,
    fs::{File, TryLockError},
    io,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use memos_mcp_tools::{Context, Error};
use tokio::sync::OwnedMutexGuard;

use crate::client::{self, unpoisoned};

/// Names share this many locks, which bounds the number of lock files.
const LOCKS: u64 = 4093;
/// For a caller with no deadline of its own.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// The queue of this process's calls for each lock.
#[derive(Clone, Default)]
pub(super) struct Locks(Arc<Mutex<HashMap<u64, Arc<tokio::sync::Mutex<()>>>>>);

/// The locks that a context holds until its last clone is dropped.
#[derive(Clone, Default)]
struct HeldLocks(Vec<Arc<Lock>>);

struct Lock {
    number: u64,
    _among_processes: Option<File>,
    _in_this_process: OwnedMutexGuard<()>,
}

/// A context that holds the locks of these full names. Calls made through it do not wait for
/// them again.
pub async fn lock_memos(cx: &Context, names: &[String]) -> Result<Context, Error> {
    let memos = instance(cx).await?;
    // MySQL compares ids without case.
    let number = |name: &String| client::stable_hash(&[&*memos, &name.to_lowercase()].concat());
    lock(cx, names.iter().map(|name| number(name) % LOCKS).collect()).await
}

pub(super) async fn lock_memo(cx: &Context, name: &str) -> Result<Context, Error> {
    lock_memos(cx, &[client::memo_name(name)?]).await
}

/// Locks the caller's files that are in no memo, so that two memos cannot both take one.
pub(super) async fn lock_loose_files(cx: &Context) -> Result<Context, Error> {
    let owner = instance(cx).await? + &client::me(cx).await?.name;
    lock(cx, vec![LOCKS + client::stable_hash(&owner) % LOCKS]).await
}

/// Lets one import of the caller's run at a time, since two would each find the other half done.
#[cfg(feature = "transfer")]
pub async fn lock_imports(cx: &Context) -> Result<Context, Error> {
    let owner = instance(cx).await? + &client::me(cx).await?.name;
    let locked = lock(cx, vec![3 * LOCKS + client::stable_hash(&owner) % LOCKS]).await;
    locked.map_err(|_| Error::refused("Another import is still running. Try again after it."))
}

/// The same for two processes that reach one Memos by different addresses, where Memos tells.
async fn instance(cx: &Context) -> Result<String, Error> {
    let release = client::release(cx).await?;
    Ok(release.instance_url().map_or_else(|| client::identity(cx), str::to_owned))
}

async fn lock(cx: &Context, mut numbers: Vec<u64>) -> Result<Context, Error> {
    let locks: &Locks = cx.get().ok_or_else(|| Error::other("These tools have no locks."))?;
    let mut held = cx.get::<HeldLocks>().cloned().unwrap_or_default();
    numbers.sort_unstable();
    let take_all = async {
        for number in numbers {
            if held.0.iter().all(|lock| lock.number != number) {
                let queue = Arc::clone(unpoisoned(&locks.0).entry(number).or_default());
                let _in_this_process = queue.lock_owned().await;
                let _among_processes = lock_file(number).await.inspect_err(|error| {
                    tracing::warn!(%error, "writes take turns only within this process");
                });
                let _among_processes = _among_processes.ok();
                held.0.push(Arc::new(Lock { number, _among_processes, _in_this_process }));
            }
        }
    };
    match tokio::time::timeout(cx.time_left().unwrap_or(LONGEST_WAIT), take_all).await {
        Ok(()) => Ok(cx.with(held)),
        Err(_) => Err(Error::refused(
            "Another call is still changing this memo, so this one did not. Try again.",
        )),
    }
}

/// The system releases the lock when the file is closed, also if the process is killed.
async fn lock_file(number: u64) -> io::Result<File> {
    let file = File::create(folder()?.join(number.to_string()))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(error),
        Err(TryLockError::WouldBlock) => {
            tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await?
        }
    }
}

/// Clients start their servers with different variables, so the path depends on none.
#[cfg(unix)]
fn folder() -> io::Result<PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    let user = rustix::process::geteuid().as_raw();
    let folder = PathBuf::from(format!("/tmp/memos-mcp-locks-{user}"));
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let found = folder.symlink_metadata()?;
    if found.is_dir() && found.uid() == user {
        return Ok(folder);
    }
    Err(io::Error::other(format!("{} is not a folder of this user's", folder.display())))
}

#[cfg(not(unix))]
fn folder() -> io::Result<PathBuf> {
    let folder = std::env::temp_dir().join("memos-mcp-locks");
    std::fs::create_dir_all(&folder).map(|()| folder)
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use memos_mcp_tools::{Backend, Caller, Tools};

    use super::*;

    /// Each has its own queues, as another process would.
    fn context(patience: Duration) -> Context {
        let mut tools = Tools::new(Backend::in_process(axum::Router::new()));
        let caller = Caller { deadline: Some(Instant::now() + patience), ..Caller::default() };
        tools.provide(Locks::default()).context(caller)
    }

    #[tokio::test]
    async fn a_lock_is_taken_once_and_a_rival_waits_until_its_deadline() {
        let number = 2 * LOCKS + u64::from(std::process::id() % 100);
        let outer = lock(&context(LONGEST_WAIT), vec![number]).await.unwrap();
        let inner = lock(&outer, vec![number, number]).await.unwrap();

        let refusal = lock(&context(Duration::from_millis(20)), vec![number]).await.err();
        assert!(refusal.unwrap().to_string().contains("Try again"));
        drop((outer, inner));
        assert!(lock(&context(LONGEST_WAIT), vec![number]).await.is_ok());
    }
}
