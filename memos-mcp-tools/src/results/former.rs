//! What the task tools that still cut their own results use.

use serde::Serialize;

use super::size;
use crate::Context;

/// What a listing says when it was cut and its token resumes it.
pub const CUT_NOTICE: &str = "Cut to fit the size limit. The page token resumes at the next item.";

impl Context {
    #[doc(hidden)]
    pub fn fit<T: Serialize>(&self, items: &[T], _: &[String]) -> usize {
        let mut used = 320;
        let fitting = items.iter().take_while(|item| {
            used += size(item) + ",".len();
            used <= self.max_result_bytes().unwrap_or(usize::MAX)
        });
        fitting.count().max(1).min(items.len())
    }
}
