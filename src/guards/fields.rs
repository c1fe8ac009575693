//! The fields of a memo that a write can overwrite.

use std::hash::BuildHasher;

use serde_json::{Value, json};

use crate::{api::Memo, client};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Content,
    Visibility,
    State,
    Pinned,
    CreateTime,
    Space,
    Location,
    References,
}

impl Field {
    pub const ALL: [Self; 8] = [
        Self::Content,
        Self::Visibility,
        Self::State,
        Self::Pinned,
        Self::CreateTime,
        Self::Space,
        Self::Location,
        Self::References,
    ];

    /// What results call it.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Content => "content",
            Self::Visibility => "visibility",
            Self::State => "state",
            Self::Pinned => "pinned",
            Self::CreateTime => "createTime",
            Self::Space => "space",
            Self::Location => "location",
            Self::References => "relations",
        }
    }

    pub(super) fn value(self, memo: &Memo) -> Value {
        match self {
            Self::Content => json!(memo.content),
            Self::Visibility => json!(memo.visibility),
            Self::State => json!(memo.state),
            Self::Pinned => json!(memo.pinned),
            Self::CreateTime => json!(memo.create_time),
            Self::Space => json!(memo.space),
            Self::Location => json!(memo.location),
            Self::References => json!(client::references(memo)),
        }
    }

    /// Equal for equal values. Every memo of every listing is hashed, so no JSON is built.
    pub(super) fn fingerprint(self, memo: &Memo, hasher: &impl BuildHasher) -> u64 {
        match self {
            Self::Content => hasher.hash_one(&memo.content),
            Self::Visibility => hasher.hash_one(memo.visibility.as_ref().map(|it| it.as_str())),
            Self::State => hasher.hash_one(memo.state.as_ref().map(|it| it.as_str())),
            Self::Pinned => hasher.hash_one(memo.pinned),
            Self::CreateTime => hasher.hash_one(&memo.create_time),
            Self::Space => hasher.hash_one(&memo.space),
            Self::Location => hasher.hash_one(memo.location.as_ref().map(|place| {
                (&place.placeholder, place.latitude.0.to_bits(), place.longitude.0.to_bits())
            })),
            Self::References => {
                let mut targets = client::references(memo);
                targets.sort();
                hasher.hash_one(targets)
            }
        }
    }
}
