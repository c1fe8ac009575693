//! What a write is about to change, in enough detail to take it back.
//!
//! The history stores these as JSON, so a change here is a change of its format. The fields with
//! a default came with format 2.

use memos_mcp_tools::support::Float;
use serde::{Deserialize, Serialize};

use super::Audience;
use crate::{
    api::{Attachment, MediaMetadata, Memo, MotionMedia, State},
    client,
};

/// One thing, before and after. `None` means that it does not exist.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Step {
    Memo {
        name: String,
        before: Option<Box<SavedMemo>>,
        after: Option<Box<SavedMemo>>,
    },
    File {
        name: String,
        before: Option<Box<SavedFile>>,
        after: Option<Box<SavedFile>>,
    },
    /// The order of a memo's files.
    FileOrder {
        memo: String,
        before: Vec<String>,
    },
    /// A reference is removed if it `existed`, and added if not.
    Reference {
        from: String,
        to: String,
        existed: bool,
    },
    /// A reaction is removed if it `existed`, and added if not.
    Reaction {
        memo: String,
        creator: String,
        emoji: String,
        existed: bool,
    },
}

/// A memo or a comment, with only the names of what is attached to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedMemo {
    pub creator: String,
    pub parent: String,
    pub content: String,
    pub audience: Audience,
    pub archived: bool,
    pub pinned: bool,
    /// Each time is empty where Memos is left to choose it.
    pub create_time: String,
    pub update_time: String,
    /// The place's name, latitude and longitude.
    pub location: Option<(String, Float, Float)>,
    /// Not every version names a memo's comments, but all count them.
    pub comments: Vec<String>,
    #[serde(default)]
    pub comment_count: i64,
    #[serde(default)]
    pub files: Vec<String>,
    /// How many end when it is deleted. Their tokens are secrets, and are not kept.
    #[serde(default)]
    pub share_links: usize,
}

/// A file, without its bytes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedFile {
    pub filename: String,
    pub media_type: String,
    /// In bytes, as Memos writes it.
    pub size: String,
    pub motion_media: Option<MotionMedia>,
    #[serde(default)]
    pub media_metadata: Option<MediaMetadata>,
    /// Empty for a file that is in no memo.
    pub memo: String,
    /// That of its memo.
    pub audience: Option<Audience>,
    /// Whether the history should save its bytes if it is deleted: it is the caller's own, and
    /// Memos stores it.
    pub can_be_restored: bool,
}

impl SavedMemo {
    pub fn of(memo: &Memo) -> Box<Self> {
        let location = memo.location.as_ref();
        Box::new(Self {
            creator: memo.creator.clone(),
            parent: memo.parent.clone(),
            content: memo.content.clone(),
            audience: Audience::of(memo),
            archived: memo.state == Some(State::Archived),
            pinned: memo.pinned,
            create_time: memo.create_time.clone(),
            update_time: memo.update_time.clone(),
            location: location.map(|at| (at.placeholder.clone(), at.latitude, at.longitude)),
            comments: client::comment_links(memo).map(str::to_owned).collect(),
            comment_count: memo.comment_count,
            files: memo.attachments.iter().map(|file| file.name.clone()).collect(),
            share_links: 0,
        })
    }

    /// `memo` with these fields.
    #[cfg(feature = "history")]
    pub fn applied_to(&self, memo: &Memo) -> Memo {
        let place = |(placeholder, latitude, longitude)| crate::api::Location {
            placeholder,
            latitude,
            longitude,
            ..Default::default()
        };
        Memo {
            creator: self.creator.clone(),
            parent: self.parent.clone(),
            content: self.content.clone(),
            visibility: Some(self.audience.visibility.clone()),
            space: self.audience.space.clone(),
            state: Some(if self.archived { State::Archived } else { State::Normal }),
            location: self.location.clone().map(place),
            ..memo.clone()
        }
    }

    /// Whether it is `before` with fewer readers, and the same words and place.
    fn only_hides(&self, before: &Self) -> bool {
        let is_narrowed = self.audience != before.audience || self.archived != before.archived;
        let kept = |it: &Self| (it.content.clone(), it.location.clone(), it.create_time.clone());
        is_narrowed
            && self.audience.is_within(&before.audience)
            && (self.archived || !before.archived)
            && kept(self) == kept(before)
    }
}

impl SavedFile {
    pub(super) fn of(file: &Attachment, memo: Option<&Memo>) -> Box<Self> {
        Box::new(Self {
            filename: file.filename.clone(),
            media_type: file.r#type.clone(),
            size: file.size.clone(),
            motion_media: file.motion_media.clone(),
            media_metadata: file.media_metadata.clone(),
            memo: memo.map_or(&file.memo, |memo| &memo.name).clone(),
            audience: memo.map(Audience::of),
            can_be_restored: !client::is_external(file),
        })
    }
}

impl Step {
    pub(super) fn create(memo: &Memo) -> Self {
        Self::Memo { name: memo.name.clone(), before: None, after: Some(SavedMemo::of(memo)) }
    }

    pub(super) fn update(before: &Memo, after: &Memo) -> Self {
        Self::Memo {
            name: before.name.clone(),
            before: Some(SavedMemo::of(before)),
            after: Some(SavedMemo::of(after)),
        }
    }

    /// Memos moves a memo's update time when its files or references are set.
    pub(super) fn touch(memo: &Memo) -> Self {
        Self::update(memo, &Memo { update_time: String::new(), ..memo.clone() })
    }

    /// A file that is in no memo joins this one.
    pub(super) fn link(file: &Attachment, memo: &Memo) -> Self {
        let (before, after) = (SavedFile::of(file, None), SavedFile::of(file, Some(memo)));
        Self::File { name: file.name.clone(), before: Some(before), after: Some(after) }
    }

    pub(super) fn file_order(memo: &Memo) -> Self {
        let before = memo.attachments.iter().map(|file| file.name.clone()).collect();
        Self::FileOrder { memo: memo.name.clone(), before }
    }

    /// All that goes with a memo. `me` is the caller, who cannot restore what others made.
    pub(super) fn delete(memo: &Memo, share_links: usize, me: &str) -> Vec<Self> {
        let name = || memo.name.clone();
        let before = Some(Box::new(SavedMemo { share_links, ..*SavedMemo::of(memo) }));
        let mut steps = vec![Self::Memo { name: name(), before, after: None }];
        for file in &memo.attachments {
            let mut saved = SavedFile::of(file, Some(memo));
            saved.can_be_restored &= memo.creator == me;
            steps.push(Self::File { name: file.name.clone(), before: Some(saved), after: None });
        }
        if memo.attachments.len() > 1 {
            steps.push(Self::file_order(memo));
        }
        for to in client::references(memo) {
            steps.push(Self::Reference { from: name(), to, existed: true });
        }
        for from in client::incoming_references(memo) {
            steps.push(Self::Reference { from, to: name(), existed: true });
        }
        for reaction in &memo.reactions {
            let (creator, emoji) = (reaction.creator.clone(), reaction.reaction_type.clone());
            steps.push(Self::Reaction { memo: name(), creator, emoji, existed: true });
        }
        steps
    }

    /// The memos and comments that it concerns.
    pub fn memos(&self) -> Vec<&str> {
        let mut names: Vec<&String> = match self {
            Self::Memo { name, before, after } => {
                let parent = before.as_ref().or(after.as_ref()).map(|saved| &saved.parent);
                [name].into_iter().chain(parent).collect()
            }
            Self::File { before, after, .. } => {
                before.iter().chain(after).map(|saved| &saved.memo).collect()
            }
            Self::FileOrder { memo, .. } | Self::Reaction { memo, .. } => vec![memo],
            Self::Reference { from, to, .. } => vec![from, to],
        };
        names.retain(|name| !name.is_empty());
        names.into_iter().map(String::as_str).collect()
    }

    /// Whether it removes or overwrites something, as opposed to only adding or hiding.
    pub(super) fn overwrites(&self) -> bool {
        match self {
            Self::Memo { before: Some(before), after: Some(after), .. } => {
                !after.only_hides(before)
            }
            Self::Memo { before, .. } => before.is_some(),
            Self::File { after, .. } => after.is_none(),
            Self::FileOrder { .. } => true,
            Self::Reference { existed, .. } | Self::Reaction { existed, .. } => *existed,
        }
    }
}
