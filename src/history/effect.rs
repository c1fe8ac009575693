//! What a change came to in the end, whatever steps it took.

use std::{collections::HashMap, hash::Hash};

use crate::guards::{SavedFile, SavedMemo, Step};

/// One thing before a change's first step and after its last. `None` means that it did not exist.
#[derive(Clone, Copy)]
pub(super) struct Net<K, T> {
    pub key: K,
    pub before: Option<T>,
    pub after: Option<T>,
}

pub(super) type NetMemo<'a> = Net<&'a str, &'a SavedMemo>;
pub(super) type NetFile<'a> = Net<&'a str, &'a SavedFile>;

/// Each list is in the order in which the change first touched its things, except that a
/// memo comes before its comments.
#[derive(Default)]
pub(super) struct Effect<'a> {
    pub memos: Vec<NetMemo<'a>>,
    pub files: Vec<NetFile<'a>>,
    /// By their memo.
    pub file_orders: Vec<Net<&'a str, &'a [String]>>,
    /// By the memo that refers, and the one that it refers to.
    pub references: Vec<Net<(&'a str, &'a str), ()>>,
    /// By their memo, creator and emoji.
    pub reactions: Vec<Net<(&'a str, &'a str, &'a str), ()>>,
}

impl<'a> Effect<'a> {
    pub fn of(steps: &'a [Step]) -> Self {
        let mut all = Self::default();
        for step in steps {
            match step {
                Step::Memo { name, before, after } => {
                    all.memos.push(Net {
                        key: name,
                        before: before.as_deref(),
                        after: after.as_deref(),
                    });
                }
                Step::File { name, before, after } => {
                    all.files.push(Net {
                        key: name,
                        before: before.as_deref(),
                        after: after.as_deref(),
                    });
                }
                Step::FileOrder { memo, before } => {
                    all.file_orders.push(Net { key: memo, before: Some(before), after: None });
                }
                Step::Reference { from, to, existed } => {
                    all.references.push(toggle((from, to), *existed))
                }
                Step::Reaction { memo, creator, emoji, existed } => {
                    all.reactions.push(toggle((memo, creator, emoji), *existed));
                }
            }
        }
        Self {
            memos: parents_first(net(all.memos)),
            files: net(all.files),
            file_orders: net(all.file_orders),
            references: net(all.references),
            reactions: net(all.reactions),
        }
    }
}

fn parents_first(mut memos: Vec<NetMemo<'_>>) -> Vec<NetMemo<'_>> {
    let parents: HashMap<&str, &str> =
        memos.iter().filter_map(|it| Some((it.key, &*it.before.or(it.after)?.parent))).collect();
    memos.sort_by_cached_key(|memo| {
        let chain = std::iter::successors(Some(memo.key), |name| parents.get(name).copied());
        // Bounded, in case a thread loops.
        chain.take(parents.len() + 1).count()
    });
    memos
}

fn toggle<K>(key: K, existed: bool) -> Net<K, ()> {
    Net { key, before: existed.then_some(()), after: (!existed).then_some(()) }
}

/// Joins the steps of each thing, and drops those that end as they began.
fn net<K: Copy + Eq + Hash, T: PartialEq>(steps: Vec<Net<K, T>>) -> Vec<Net<K, T>> {
    let (mut things, mut positions) = (Vec::<Net<K, T>>::new(), HashMap::new());
    for step in steps {
        let position = *positions.entry(step.key).or_insert(things.len());
        match things.get_mut(position) {
            Some(thing) => thing.after = step.after,
            None => things.push(step),
        }
    }
    things.retain(|thing| thing.before != thing.after);
    things
}
