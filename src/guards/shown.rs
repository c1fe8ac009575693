//! Refusing to overwrite what has changed since the caller was last shown it.
//!
//! Only fingerprints are kept, and only in this process.

use std::{
    borrow::Borrow,
    hash::BuildHasher,
    sync::{Arc, Mutex},
};

use foldhash::{HashMap, quality::RandomState};
use memos_mcp_tools::{Context, Delivered, Error, Tools};
use serde_json::{Map, Value};

use super::{Call, fields::Field};
use crate::{
    api::{ListMemoCommentsResponse, ListMemoRelationsResponse, ListMemosResponse, Memo},
    client::unpoisoned,
};

/// At least this many of the memos shown last are remembered, and at most twice as many.
const REMEMBERED: usize = 50_000;

/// One for each field, if it was shown.
type Fingerprints = [Option<u64>; Field::ALL.len()];

#[derive(Clone, Default)]
struct Shown(Arc<Memory>);

#[derive(Default)]
struct Memory {
    hasher: RandomState,
    generations: Mutex<Generations>,
}

/// By a hash of the caller's credentials and session, and the memo's name.
#[derive(Default)]
struct Generations {
    newer: HashMap<u64, Fingerprints>,
    older: HashMap<u64, Fingerprints>,
}

impl Generations {
    fn get(&self, key: u64) -> Fingerprints {
        self.newer.get(&key).or_else(|| self.older.get(&key)).copied().unwrap_or_default()
    }

    fn set(&mut self, key: u64, fingerprints: Fingerprints) {
        if self.newer.len() >= REMEMBERED {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(key, fingerprints);
    }
}

/// Listens to what each tool that returns the API's own types has delivered.
pub(super) fn add(tools: &mut Tools) {
    let note_list = |cx: &Context, memos: &[Memo], delivered: &Delivered| {
        for (index, memo) in memos.iter().enumerate() {
            note_delivered(cx, delivered, Some(("memos", index)), memo, &Field::ALL);
        }
    };
    tools.provide(Shown::default());
    tools.on_delivery(|cx, memo: &Memo, it| note_delivered(cx, it, None, memo, &Field::ALL));
    tools.on_delivery(move |cx, page: &ListMemosResponse, it| note_list(cx, &page.memos, it));
    tools
        .on_delivery(move |cx, page: &ListMemoCommentsResponse, it| note_list(cx, &page.memos, it));
    tools.on_delivery(|cx, page: &ListMemoRelationsResponse, delivered| {
        let name = Call::of(cx).and_then(|call| call.lists_relations_of.get());
        if let Some(name) = name.filter(|_| page.next_page_token.is_empty()).cloned() {
            let memo = Memo { name, relations: page.relations.clone(), ..Memo::default() };
            note_delivered(cx, delivered, None, &memo, &[Field::References]);
        }
    });
}

/// Notes those of a memo's `fields` that were delivered whole. The output has the memo at its
/// root, or as an `item` of one of its lists.
pub fn note_delivered(
    cx: &Context,
    delivered: &Delivered,
    item: Option<(&str, usize)>,
    memo: &Memo,
    fields: &[Field],
) {
    let is_delivered = |field: &Field| {
        let has = || match item {
            Some((list, index)) => delivered.has(&format!("/{list}/{index}/{}", field.key())),
            None => delivered.has(&format!("/{}", field.key())),
        };
        let is_counted = memo.relations.is_empty() && memo.relation_count > 0;
        !(*field == Field::References && is_counted) && (delivered.is_whole() || has())
    };
    note_shown(cx, memo, fields.iter().copied().filter(is_delivered));
}

/// The memory, and this caller's key for the memo. Callers with no credentials cannot be told
/// apart, so nothing is kept for them.
fn entry<'a>(cx: &'a Context, name: &str) -> Option<(&'a Memory, u64)> {
    let Shown(memory) = cx.get().filter(|_| !cx.credentials().is_empty())?;
    Some((memory, memory.hasher.hash_one((cx.credentials(), &cx.caller().session, name))))
}

/// Notes that the caller knows these fields whole in another way than from a result: they wrote
/// them, or read them in a refusal or a resource.
pub fn note_shown(cx: &Context, memo: &Memo, fields: impl IntoIterator<Item = impl Borrow<Field>>) {
    let Some((memory, key)) = entry(cx, &memo.name) else { return };
    let mut generations = unpoisoned(&memory.generations);
    let mut fingerprints = generations.get(key);
    for field in fields {
        let field = *field.borrow();
        fingerprints[field as usize] = Some(field.fingerprint(memo, &memory.hasher));
    }
    generations.set(key, fingerprints);
}

/// Forgets an earlier memo of this name.
#[cfg(feature = "transfer")]
pub fn forget_shown(cx: &Context, name: &str) {
    if let Some((memory, key)) = entry(cx, name) {
        unpoisoned(&memory.generations).set(key, Fingerprints::default());
    }
}

/// Refuses to turn `now` into `wanted` if that changes a field which is no longer as the caller
/// last saw it. The refusal shows those fields, so the same call is not refused twice.
pub fn refuse_if_stale(cx: &Context, now: &Memo, wanted: &Memo) -> Result<(), Error> {
    let Some((memory, key)) = entry(cx, &now.name) else { return Ok(()) };
    let seen = unpoisoned(&memory.generations).get(key);
    let is_stale = |field: &Field| {
        let present = field.fingerprint(now, &memory.hasher);
        seen[*field as usize].is_some_and(|seen| seen != present)
            && field.fingerprint(wanted, &memory.hasher) != present
    };
    let stale: Vec<Field> = Field::ALL.into_iter().filter(is_stale).collect();
    if stale.is_empty() {
        return Ok(());
    }
    note_shown(cx, now, &stale);
    let present: Map<String, Value> =
        stale.iter().map(|field| (field.key().to_owned(), field.value(now))).collect();
    Err(Error::refused(format!(
        "Nothing was changed: {} has changed since you last read it, and this call would \
         overwrite that. Keep what is new unless the user wants it gone, and call again. It now \
         has: {}",
        now.name,
        Value::Object(present)
    )))
}
