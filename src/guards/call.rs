//! What the steps of one call have in common.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use memos_mcp_tools::Context;

use crate::client;

/// One call of a tool, or of a typed handler outside any tool. Its writes are one change.
#[derive(Default)]
pub struct Call {
    /// `None` for a typed handler.
    #[cfg_attr(not(feature = "history"), expect(dead_code))]
    pub tool: Option<&'static str>,
    /// The change that this call takes back, if it is an undo.
    #[cfg(feature = "history")]
    pub undoes: OnceLock<String>,
    /// The memo whose relations it lists from their start, which the listing does not say.
    pub(super) lists_relations_of: OnceLock<String>,
    pub(super) gate: super::gate::Learnt,
    id: OnceLock<String>,
    pub(super) recorded_writes: AtomicUsize,
}

impl Call {
    pub fn of(cx: &Context) -> Option<&Arc<Self>> {
        cx.get()
    }

    /// The id of this call's change. It is random, so that an erased one never names another.
    pub fn id(&self) -> &str {
        self.id.get_or_init(|| std::iter::repeat_with(fastrand::lowercase).take(10).collect())
    }

    /// The id, if the history has any of this call's writes.
    pub fn recorded(&self) -> Option<&str> {
        (self.recorded_writes.load(Ordering::Relaxed) > 0).then(|| self.id())
    }
}

/// The context for a new call.
pub fn begin_call(cx: &Context, tool: Option<&'static str>) -> Context {
    client::begin_call(cx).with(Arc::new(Call { tool, ..Call::default() }))
}

/// The context itself, or that of a new call if it is in none.
pub fn in_a_call(cx: Context) -> Context {
    if Call::of(&cx).is_some() { cx } else { begin_call(&cx, None) }
}
