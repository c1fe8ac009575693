//! When all memos were last listed, and when they and their comments are to be read again.
//!
//! Only the whole listing shows that a memo was deleted, archived, hidden or commented on
//! elsewhere. Before Memos 26.11.2, only a request for each memo shows that a comment was edited.

use std::{cmp::Reverse, time::Duration};

use serde::{Deserialize, Serialize};

use super::{
    clock::Moment,
    note::{Note, ThreadState},
    notebook::Notebook,
};
use crate::api::Memo;

const MINUTE: Duration = Duration::from_secs(60);
/// So few memos take two requests, as asking what has changed would.
const SMALL: usize = 500;
/// So many take a dozen requests and about a second, which a call can wait for.
const QUICK: usize = 3000;
/// A count or a miss may keep Memos listing for a tenth of the time, and other searches for a fiftieth.
const REST_FOR_COUNTS: u32 = 10;
const REST: u32 = 50;
pub(super) const LEAST_REST: Duration = Duration::from_secs(10 * 60);
/// How many threads are read again with each listing. No thread waits longer than a week.
pub(super) const FEW_THREADS: usize = 5;
const LONGEST_THREAD_REST: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Listing {
    /// When the last whole pass began.
    pub read: Option<Moment>,
    /// When Memos was last asked what had changed.
    pub news_read: Moment,
    /// The pass that the background reader is to go on with, in this process or the next.
    pub pass: Option<Pass>,
    /// Whether the last pass stopped for want of memory.
    pub is_cut: bool,
    rows: usize,
    took: Duration,
}

/// One reading of a listing, from its first page to its last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Pass {
    pub next_token: Option<String>,
    began: Option<Moment>,
    rows: usize,
    took: Duration,
}

/// Why a search would have the memos listed again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Routine,
    /// The answer is a count, or that there is nothing.
    Count,
    /// Much of the copy has turned out to be old.
    Doubt,
}

impl Listing {
    pub fn is_small(&self) -> bool {
        self.read.is_some() && self.rows <= SMALL
    }

    pub fn is_quick(&self) -> bool {
        self.read.is_some() && self.rows <= QUICK
    }

    /// A copy that another process read before this one `opened` it is checked at once, if that is quick.
    pub fn is_due(&self, need: Need, opened: Moment, now: Moment) -> bool {
        let Some(read) = self.read else { return true };
        let rest = match need {
            Need::Doubt => Duration::ZERO,
            _ if self.is_small() || (self.is_quick() && read < opened) => Duration::ZERO,
            Need::Count if self.is_quick() => self.took * REST_FOR_COUNTS,
            _ => LEAST_REST.max(self.took * REST),
        };
        now.since(read) >= rest
    }
}

impl Notebook {
    /// Stores a page that was asked for at `asked`, and returns the pass if it goes on. The last
    /// page drops the memos that have gone.
    pub fn put_page(
        &mut self,
        archived: bool,
        mut pass: Pass,
        (memos, next_token): (Vec<Memo>, String),
        (asked, answered): (Moment, Moment),
    ) -> Option<Pass> {
        let began = *pass.began.get_or_insert(asked);
        pass.took += answered.since(asked);
        let names: Vec<String> = memos.iter().map(|memo| memo.name.clone()).collect();
        self.put(memos, asked);
        for name in names {
            pass.rows += 1;
            if let Some(note) = self.notes.get_mut(&name) {
                note.row = (began, Reverse(pass.rows));
            }
        }
        let has_more = !next_token.is_empty();
        if has_more && self.state.has_room_for_notes(true) {
            return Some(Pass { next_token: Some(next_token), ..pass });
        }
        let is_gone = |note: &&Note| note.is_archived == archived && note.read < began;
        let gone: Vec<String> =
            self.notes.values().filter(is_gone).map(|note| note.name.clone()).collect();
        gone.iter().for_each(|name| self.remove(name));
        self.state.has_unsaved_changes |= !self.listing(archived).is_quick();
        let listing = self.listing(archived);
        *listing = Listing {
            read: listing.read.max(Some(began)),
            news_read: listing.news_read.max(began),
            pass: None,
            is_cut: has_more,
            rows: pass.rows,
            took: pass.took,
        };
        None
    }

    /// The memos whose threads a search is to read again now. Those that are more than a week old
    /// are left for the background reader.
    pub fn threads_to_revisit(&mut self, archived: bool, now: Moment, all: bool) -> Vec<String> {
        let is_read = |note: &&mut Note| {
            note.is_archived == archived
                && note.comment_count > 0
                && matches!(note.thread_state, ThreadState::Read | ThreadState::Due)
        };
        let mut roots: Vec<&mut Note> = self.notes.values_mut().filter(is_read).collect();
        if roots.len() > FEW_THREADS && !all {
            roots.retain(|root| now.since(root.thread_read) > MINUTE);
            // People edit and answer recent comments far more often than old ones.
            let urgency = |root: &Note| {
                let last = root.thread.iter().map(|comment| comment.updated).max().unwrap_or(0);
                let quiet = now.seconds().saturating_sub(last).max(1);
                now.since(root.thread_read).as_secs_f64() / quiet as f64
            };
            roots.sort_by(|a, b| urgency(b).total_cmp(&urgency(a)));
            for root in roots.split_off(FEW_THREADS.min(roots.len())) {
                if now.since(root.thread_read) > LONGEST_THREAD_REST {
                    root.thread_state = ThreadState::Due;
                }
            }
        }
        roots.iter().map(|root| root.name.clone()).collect()
    }
}
