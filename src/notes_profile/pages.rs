//! Listings paged by number.

use memos_mcp_tools::Context;
use schemars::JsonSchema;
use serde::Serialize;

const DEFAULT_SIZE: usize = 20;
const MAX_SIZE: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Page {
    pub(super) start: usize,
    pub(super) size: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Rest {
    has_more: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Page {
    /// Values out of range are brought into it, as the former server did.
    pub(super) fn new(size: Option<i32>, number: Option<i32>) -> Self {
        let natural = |value: Option<i32>| usize::try_from(value?).ok();
        let size =
            natural(size).filter(|size| *size > 0).map_or(DEFAULT_SIZE, |size| size.min(MAX_SIZE));
        Self { start: natural(number).unwrap_or(0).saturating_mul(size), size }
    }

    /// Cuts `items`, which begin at this page's start, to the page and the result budget.
    pub(super) fn cut(self, cx: &Context, items: &mut Vec<impl Serialize>) -> Rest {
        let whole = self.size.min(items.len());
        let fitting = cx.fit(&items[..whole], &[]);
        let (shown, notice) = if fitting == whole {
            (whole, None)
        } else {
            // It ends where a page of the size that fits begins, so that going on skips nothing.
            let number = self.start / fitting + 1;
            let notice = format!(
                "Cut to fit the size limit. Go on with page_size {fitting} and page {number}."
            );
            (number * fitting - self.start, Some(notice))
        };
        let has_more = items.drain(shown..).count() > 0;
        Rest { has_more, notice }
    }
}
