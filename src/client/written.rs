//! The memos that this process has written to, for whoever keeps a copy of them.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
    sync::Mutex,
};

use memos_mcp_tools::Context;

use super::{memory, unpoisoned};

const REMEMBERED: usize = 10_000;

#[derive(Default)]
pub(super) struct Written(Mutex<Log>);

#[derive(Default)]
struct Log {
    /// How many names have ever been added.
    count: usize,
    latest: VecDeque<(String, u64)>,
    /// Writers are kept as hashes, so that the log holds no token.
    hasher: RandomState,
}

pub struct Write {
    pub name: String,
    /// Whether it was made with the credentials of the caller who asks.
    pub is_own: bool,
}

/// Notes that these memos or comments, or their files, references or reactions, may have changed.
pub fn note_written<'a>(cx: &Context, names: impl Iterator<Item = &'a str>) {
    let Ok(memory) = memory(cx) else { return };
    let mut log = unpoisoned(&memory.written.0);
    let writer = log.hasher.hash_one(cx.credentials());
    for name in names {
        if log.latest.len() == REMEMBERED {
            log.latest.pop_front();
        }
        log.latest.push_back((name.to_owned(), writer));
        log.count += 1;
    }
}

/// The mark to give next time, and the names that any caller wrote since `mark`. The names are
/// `None` if there have been too many to remember.
pub fn written_since(cx: &Context, mark: usize) -> (usize, Option<Vec<Write>>) {
    let Ok(memory) = memory(cx) else { return (mark, None) };
    let log = unpoisoned(&memory.written.0);
    let start = log.latest.len().checked_sub(log.count.saturating_sub(mark));
    let caller = log.hasher.hash_one(cx.credentials());
    let write =
        |(name, writer): &(String, u64)| Write { name: name.clone(), is_own: *writer == caller };
    (log.count, start.map(|start| log.latest.range(start..).map(write).collect()))
}
