//! Listings paged by number.

use memos_mcp_tools::{Context, Cut, WayOn};
use serde_json::json;

const DEFAULT_SIZE: usize = 20;
const MAX_SIZE: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Page {
    pub(super) start: usize,
    pub(super) size: usize,
}

impl Page {
    /// Values out of range are brought into it, as the former server did.
    pub(super) fn new(size: Option<i32>, number: Option<i32>) -> Self {
        let natural = |value: Option<i32>| usize::try_from(value?).ok();
        let size =
            natural(size).filter(|size| *size > 0).map_or(DEFAULT_SIZE, |size| size.min(MAX_SIZE));
        Self { start: natural(number).unwrap_or(0).saturating_mul(size), size }
    }

    /// Ends `items`, which begin at this page's start, with the page. Returns whether there are
    /// more. `place` is where the result has them.
    pub(super) fn end<T>(self, cx: &Context, place: &'static str, items: &mut Vec<T>) -> bool {
        cx.may_cut(Cut::resumed(place, Some("has_more"), move |fitting, _| {
            // It ends where a page of the size that fits begins, so that going on skips nothing.
            let number = self.start / fitting + 1;
            WayOn {
                shown: Some(number * fitting - self.start),
                keys: json!({"has_more": true}),
                advice: format!("Go on with page_size {fitting} and page {number}."),
            }
        }));
        items.drain(self.size.min(items.len())..).count() > 0
    }
}
