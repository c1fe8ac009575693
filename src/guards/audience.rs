//! Who can read a memo.

use serde::{Deserialize, Serialize};

use crate::api::{Memo, Visibility};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Audience {
    pub visibility: Visibility,
    /// Counts only with the visibility SPACE.
    pub space: String,
}

impl Audience {
    pub fn of(memo: &Memo) -> Self {
        let visibility = memo.visibility.clone().unwrap_or(Visibility::Private);
        Self { visibility, space: memo.space.clone() }
    }

    /// Whether all who are in this audience are in the other.
    pub fn is_within(&self, other: &Self) -> bool {
        use Visibility::{Private, Protected, Public, Space};
        match (&self.visibility, &other.visibility) {
            (Private, _) | (_, Public) | (Protected | Space, Protected) => true,
            (Space, Space) => self.space == other.space,
            (own, other) => own == other,
        }
    }
}
