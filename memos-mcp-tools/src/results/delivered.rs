//! How much of a handler's output reached the model.

use super::selection::Selection;
use crate::pointer::below;

/// Which parts of an output are in the result. See [`Tools::on_delivery`](crate::Tools::on_delivery).
#[derive(Debug, Clone, Default)]
pub struct Delivered {
    pub(crate) selection: Selection,
    /// The lists of which only these items are there.
    pub(crate) lists: Vec<(String, Vec<usize>)>,
    /// The values that are left out, or are there in part.
    pub(crate) lost: Vec<String>,
}

impl Delivered {
    /// Whether nothing was selected or cut.
    pub fn is_whole(&self) -> bool {
        self.selection.paths.is_empty() && self.lists.is_empty() && self.lost.is_empty()
    }

    /// Whether the value at a JSON pointer, such as `/books/3/title`, was delivered whole. For a
    /// field that the output leaves out, this says whether the model could see that it is absent.
    pub fn has(&self, pointer: &str) -> bool {
        let is_lost = |lost: &String| below(pointer, lost).or(below(lost, pointer)).is_some();
        let is_among = |(list, items): &(String, Vec<usize>)| match below(pointer, list) {
            Some(rest) => {
                let index = rest.split('/').nth(1).and_then(|index| index.parse().ok());
                index.is_some_and(|index| items.binary_search(&index).is_ok())
            }
            None => below(list, pointer).is_none(),
        };
        self.selection.keeps(pointer)
            && !self.lost.iter().any(is_lost)
            && self.lists.iter().all(is_among)
    }
}
