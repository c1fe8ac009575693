//! Finds each old operation in the new document.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::renames;
use crate::api::{Api, Heading};

/// An operation, with its id unless that is missing or shared.
pub(super) struct Named<'d> {
    pub id: Option<&'d str>,
    pub heading: Heading<'d>,
    pub node: &'d Value,
}

impl<'d> Named<'d> {
    pub fn all(api: &Api<'d>) -> Vec<Self> {
        let mut uses = HashMap::<_, usize>::new();
        for heading in &api.headings {
            *uses.entry(heading.id).or_default() += 1;
        }
        let paths = &api.document.root()["paths"];
        let named = |heading: &Heading<'d>| Self {
            id: heading.id.filter(|_| uses[&heading.id] == 1),
            heading: *heading,
            node: &paths[heading.path][heading.method],
        };
        api.headings.iter().map(named).collect()
    }

    pub fn route(&self) -> String {
        self.heading.route()
    }

    pub fn name(&self) -> String {
        self.id.map_or_else(|| self.route(), str::to_owned)
    }

    /// The route without the API's root and the names of its parameters.
    pub fn shape(&self, root: &str) -> String {
        let Heading { method, path, .. } = self.heading;
        format!("{method} {}", anonymous(path.strip_prefix(root).unwrap_or(path)))
    }
}

pub(super) struct Matches<'d> {
    /// For each old operation, the index of the new one.
    pub successors: Vec<Option<usize>>,
    /// The old and the new root of the API.
    pub roots: (&'d str, &'d str),
}

/// Matches by id, then by route, then by the route's shape, and last by a nearly equal id.
pub(super) fn matches<'d>(old: &[Named<'d>], new: &[Named<'d>]) -> Matches<'d> {
    let mut successors = vec![None; old.len()];
    renames::by_key(&mut successors, new.len(), |at| old[at].id, |at| new[at].id);
    let paths = (old.iter().zip(&successors))
        .filter_map(|(old, at)| Some((old.heading.path, new[(*at)?].heading.path)));
    let roots = roots(paths);
    renames::by_key(
        &mut successors,
        new.len(),
        |at| Some(old[at].route()),
        |at| Some(new[at].route()),
    );
    renames::by_key(
        &mut successors,
        new.len(),
        |at| Some(old[at].shape(roots.0)),
        |at| Some(new[at].shape(roots.1)),
    );
    // Ids share long prefixes, so the usual measure of nearness would pair unrelated operations.
    let is_slip = |before: usize, after: usize| {
        let (old, new) = (&old[before], &new[after]);
        old.heading.method == new.heading.method
            && old.heading.tag() == new.heading.tag()
            && old.id.zip(new.id).is_some_and(|(old, new)| {
                old.len().abs_diff(new.len()) <= 2
                    && old.len() <= MAX_SLIP_BYTES
                    && strsim::osa_distance(old, new) <= 2
            })
    };
    let (old_id, new_id) = (|at: usize| old[at].id, |at: usize| new[at].id);
    renames::by_near_name(&mut successors, new.len(), old_id, new_id, is_slip);
    Matches { successors, roots }
}

/// The distance between two texts costs the product of their lengths.
const MAX_SLIP_BYTES: usize = 200;

fn anonymous(path: &str) -> String {
    let pieces = path.split('{').map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest));
    pieces.collect::<Vec<_>>().join("{}")
}

/// What is left of two paths without the segments that they end in alike.
fn heads<'a>(mut old: &'a str, mut new: &'a str) -> (&'a str, &'a str) {
    while let (Some(one), Some(other)) = (old.rsplit_once('/'), new.rsplit_once('/')) {
        if anonymous(one.1) != anonymous(other.1) {
            break;
        }
        (old, new) = (one.0, other.0);
    }
    (old, new)
}

/// The old and new root of the API: the change of prefix that most operations share.
fn roots<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> (&'a str, &'a str) {
    let mut counts = IndexMap::<_, usize>::new();
    let mut total = 0;
    for (old, new) in pairs {
        total += 1;
        let (old_head, new_head) = heads(old, new);
        // A path that shares no ending with its old self has moved on its own.
        if old_head != old {
            *counts.entry((old_head, new_head)).or_default() += 1;
        }
    }
    counts.into_iter().find(|(_, count)| count * 2 > total).map_or(("", ""), |(roots, _)| roots)
}
