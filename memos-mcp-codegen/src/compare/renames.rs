//! Pairs the members of an old list with those of a new one, in linear time.
//!
//! Each function fills in more of `successors`, which has the new index of each old member.

use std::{collections::HashMap, hash::Hash};

use crate::report::nearest;

/// How far from its old place among the unpaired members a renamed one is looked for.
const REACH: usize = 8;

/// The indices of the new members that succeed no old one.
pub(super) fn unpaired(successors: &[Option<usize>], new_count: usize) -> Vec<usize> {
    let mut is_paired = vec![false; new_count];
    for index in successors.iter().flatten() {
        is_paired[*index] = true;
    }
    (0..new_count).filter(|index| !is_paired[*index]).collect()
}

/// Pairs the members that have equal keys.
pub(super) fn by_key<K: Hash + Eq>(
    successors: &mut [Option<usize>],
    new_count: usize,
    old_key: impl Fn(usize) -> Option<K>,
    new_key: impl Fn(usize) -> Option<K>,
) {
    let free = unpaired(successors, new_count).into_iter().rev();
    let mut free: HashMap<_, _> = free.filter_map(|at| Some((new_key(at)?, at))).collect();
    for (at, successor) in successors.iter_mut().enumerate() {
        if successor.is_none() {
            *successor = old_key(at).and_then(|key| free.remove(&key));
        }
    }
}

/// Pairs the members that are alike and have nearly the same name.
pub(super) fn by_near_name<'a>(
    successors: &mut [Option<usize>],
    new_count: usize,
    old_name: impl Fn(usize) -> Option<&'a str>,
    new_name: impl Fn(usize) -> Option<&'a str>,
    is_alike: impl Fn(usize, usize) -> bool,
) {
    let mut free: Vec<_> = unpaired(successors, new_count).into_iter().map(Some).collect();
    let gone: Vec<_> = (0..successors.len()).filter(|at| successors[*at].is_none()).collect();
    for (rank, &at) in gone.iter().enumerate() {
        let middle = rank * free.len() / gone.len();
        let window = middle.saturating_sub(REACH)..free.len().min(middle + REACH + 1);
        let candidates: Vec<_> = window
            .filter_map(|slot| {
                let index = free[slot].filter(|index| is_alike(at, *index))?;
                Some((slot, new_name(index)?))
            })
            .collect();
        let names = candidates.iter().map(|(_, name)| *name);
        let near = old_name(at).and_then(|name| nearest(name, names));
        if let Some((slot, _)) = candidates.iter().find(|(_, name)| Some(*name) == near) {
            successors[at] = free[*slot].take();
        }
    }
}
