//! How many memos to ask Memos for in one request.
//!
//! Every request costs Memos a pass over all memos, so few large pages are cheapest. But once any
//! comment or reference exists, its time jumps with the size of a page: among 20,000 memos, 260
//! take 0.2 s and 1,000 take from 5 s to over 20. Nothing tells us how many memos a Memos has, so
//! the time that pages take decides.

use std::{sync::Mutex, time::Duration};

use super::MAX_PAGE_SIZE;
use crate::client::{release::Release, unpoisoned};

/// A page that no Memos is slow on.
pub(super) const SMALL_PAGE: usize = 260;
pub(super) const LARGE_PAGE: usize = MAX_PAGE_SIZE as usize;
/// A Memos that is this quick has too few memos for the jump to hurt.
const QUICK_FOR_EACH_MEMO: Duration = Duration::from_micros(250);
const TOO_SLOW_FOR_A_LARGE_PAGE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(in crate::client) struct ListingSpeed(Mutex<Speed>);

#[derive(Clone, Copy, Default, PartialEq)]
enum Speed {
    #[default]
    NotQuick,
    Quick,
    /// A large page was slow although a small one was quick, so none is tried again.
    Jumps,
}

impl ListingSpeed {
    pub(super) fn page_size(&self, release: &Release) -> usize {
        let is_quick = *unpoisoned(&self.0) == Speed::Quick;
        if is_quick || release.pages_cost_the_same() { LARGE_PAGE } else { SMALL_PAGE }
    }

    /// Learns from a request for `asked` memos that gave `got`, which is none if it failed.
    pub(super) fn note(&self, asked: usize, got: usize, took: Duration) {
        let mut speed = unpoisoned(&self.0);
        if asked > SMALL_PAGE && took > TOO_SLOW_FOR_A_LARGE_PAGE {
            *speed = Speed::Jumps;
        } else if got >= SMALL_PAGE && *speed != Speed::Jumps {
            let is_quick = took < QUICK_FOR_EACH_MEMO.mul_f64(got as f64);
            *speed = if is_quick { Speed::Quick } else { Speed::NotQuick };
        }
    }
}
