//! The writes that wait for a person's yes. They are in memory alone, and bounded.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex},
    time::Duration,
};

use rmcp::model::JsonObject;
use tokio::time::Instant;

use crate::{Caller, Error, Risk, unpoisoned};

pub(super) const LIFETIME: Duration = Duration::from_secs(10 * 60);
/// Of one call's arguments.
pub(super) const MAX_BYTES: usize = 1 << 20;
const MAX_OF_ONE_CALLER: usize = 16;
const MAX_CALLS: usize = 1024;
const MAX_BYTES_IN_ALL: usize = 64 << 20;

pub(super) struct HeldCall {
    pub name: String,
    pub arguments: JsonObject,
    pub risk: Arc<Risk>,
    /// Only the form's reply can release it, and the tool `approve` cannot.
    pub is_form: bool,
}

struct Entry {
    id: String,
    owner: u64,
    ends: Instant,
    bytes: usize,
    call: HeldCall,
}

#[derive(Default)]
pub(super) struct HeldCalls {
    /// Its random key makes ids and owners unguessable.
    hasher: RandomState,
    /// How many were ever added, and those that wait, oldest first.
    waiting: Mutex<(u64, VecDeque<Entry>)>,
}

impl HeldCalls {
    fn owner(&self, caller: &Caller) -> u64 {
        self.hasher.hash_one((&caller.credentials, &caller.session))
    }

    /// Keeps a call, and returns its id.
    pub fn add(&self, call: HeldCall, caller: &Caller) -> String {
        let (owner, now) = (self.owner(caller), Instant::now());
        let bytes = crate::results::size(&call.arguments) + call.risk.bytes();
        let (added, waiting) = &mut *unpoisoned(&self.waiting);
        *added += 1;
        let id = format!("{:016x}", self.hasher.hash_one(*added));
        waiting.retain(|entry| now < entry.ends);
        if waiting.iter().filter(|entry| entry.owner == owner).count() >= MAX_OF_ONE_CALLER
            && let Some(oldest) = waiting.iter().position(|entry| entry.owner == owner)
        {
            waiting.remove(oldest);
        }
        waiting.push_back(Entry { id: id.clone(), owner, ends: now + LIFETIME, bytes, call });
        while waiting.len() > MAX_CALLS
            || waiting.iter().map(|entry| entry.bytes).sum::<usize>() > MAX_BYTES_IN_ALL
        {
            waiting.pop_front();
        }
        id
    }

    /// Takes out the caller's call of this id, if it `is_meant`.
    pub fn take(
        &self,
        id: &str,
        caller: &Caller,
        is_meant: impl Fn(&HeldCall) -> bool,
    ) -> Result<HeldCall, Error> {
        let (owner, now) = (self.owner(caller), Instant::now());
        let (_, waiting) = &mut *unpoisoned(&self.waiting);
        waiting.retain(|entry| now < entry.ends);
        let at = waiting.iter().position(|entry| entry.id == id && entry.owner == owner);
        if at.is_some_and(|at| !is_meant(&waiting[at].call)) {
            return Err(Error::arguments(
                "Nothing was done: `question` must be the one in the error, word for word.",
            ));
        }
        at.and_then(|at| waiting.remove(at)).map(|entry| entry.call).ok_or_else(|| {
            Error::refused(
                "Nothing was done: no such write is held. One works once, for ten minutes, and \
                 only on the running server that held it. Make the first call again.",
            )
        })
    }
}
