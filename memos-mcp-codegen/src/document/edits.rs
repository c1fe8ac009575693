//! What overlays did to a file, so that an error can still point at the text that caused it.

use std::sync::Arc;

use super::position::Text;

#[cfg_attr(not(feature = "overlay"), allow(dead_code))]
pub(super) enum Edit {
    /// The value at `pointer` is the one at `from` in an overlay or, without one, in this file.
    Put { pointer: String, from: String, overlay: Option<Arc<Text>> },
    /// An item of the list at `pointer` was removed.
    Removed { pointer: String, index: usize },
}

/// Where the value that is now at `pointer` was written: in an overlay, or else in the file.
pub(super) fn trace_back<'e>(edits: &'e [Edit], pointer: &str) -> (Option<&'e Text>, String) {
    let mut traced = pointer.to_owned();
    for edit in edits.iter().rev() {
        match edit {
            Edit::Put { pointer, from, overlay } => {
                let Some(rest) = below(&traced, pointer) else { continue };
                traced = format!("{from}{rest}");
                if overlay.is_some() {
                    return (overlay.as_deref(), traced);
                }
            }
            Edit::Removed { pointer, index } => {
                let Some(rest) = below(&traced, pointer).and_then(|it| it.strip_prefix('/')) else {
                    continue;
                };
                let (step, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                if let Some(item) = step.parse::<usize>().ok().filter(|item| item >= index) {
                    traced = format!("{pointer}/{}{rest}", item + 1);
                }
            }
        }
    }
    (None, traced)
}

fn below<'p>(pointer: &'p str, outer: &str) -> Option<&'p str> {
    pointer.strip_prefix(outer).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
