//! What search keeps of a memo or a comment.

use std::{
    cmp::Reverse,
    hash::{DefaultHasher, Hash, Hasher},
};

use memos_mcp_search::{Field, Text, Vocabulary};
use serde::{Deserialize, Serialize};

use super::{
    clock::Moment,
    file::{File, LABEL},
};
use crate::{
    api::{Memo, State, Visibility},
    client, markdown,
};

const COMMENT: Field = Field { id: 1, weight: 0.8 };

/// Orders the memos of one second as Memos does: the listing that gave it, and its place there.
pub(super) type Row = (Moment, Reverse<usize>);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Note {
    pub name: String,
    /// Empty unless it is a comment.
    pub parent: String,
    pub creator: String,
    pub content: String,
    pub created: i64,
    pub updated: i64,
    pub is_archived: bool,
    pub is_pinned: bool,
    pub visibility: Option<Visibility>,
    pub space: String,
    pub open_tasks: usize,
    pub tags: Vec<String>,
    pub references: Vec<String>,
    /// Its name, or else its latitude and longitude.
    pub place: Option<String>,
    pub files: Vec<File>,
    pub comment_count: usize,
    /// Its comments and the replies to them, oldest first. A comment has none here.
    pub thread: Vec<Note>,
    pub(super) thread_state: ThreadState,
    pub(super) thread_read: Moment,
    /// Changes when a comment is added or removed.
    comments_hash: u64,
    hash: u64,
    /// When the request that gave it was sent.
    pub(super) read: Moment,
    pub(super) row: Row,
    #[serde(skip)]
    pub words: Text,
    #[serde(skip)]
    pub place_words: Text,
    /// About how much memory it takes with its new words, and without its files and thread.
    #[serde(skip)]
    pub(super) bytes: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum ThreadState {
    #[default]
    Read,
    /// Nothing says that it has changed, but it is time to look.
    Due,
    /// It has comments that were never read.
    Unread,
    Failed,
}

impl Note {
    /// Takes over the files' texts and the thread of the note that it replaces.
    pub(super) fn new(memo: Memo, old: Option<Self>) -> Self {
        let has_boxes = memo.content.contains("[ ]");
        let mut note = Self {
            created: client::seconds(&memo.create_time),
            updated: client::seconds(&memo.update_time),
            is_archived: memo.state == Some(State::Archived),
            is_pinned: memo.pinned,
            open_tasks: if has_boxes { markdown::open_tasks(&memo.content).len() } else { 0 },
            references: client::references(&memo),
            place: place(&memo),
            files: memo.attachments.iter().map(File::new).collect(),
            comment_count: memo.comment_count.try_into().unwrap_or(0),
            comments_hash: comments_hash(&memo),
            hash: hash(&memo),
            name: memo.name,
            parent: memo.parent,
            creator: memo.creator,
            content: memo.content,
            visibility: memo.visibility,
            space: memo.space,
            tags: memo.tags,
            ..Self::default()
        };
        let old = old.unwrap_or_default();
        for known in old.files {
            let version = known.version();
            if let Some(file) = note.files.iter_mut().find(|file| file.version() == version) {
                file.body = known.body;
            }
        }
        if note.comment_count > 0 {
            let is_same = old.comments_hash == note.comments_hash;
            note.thread_state = if is_same { old.thread_state } else { ThreadState::Unread };
            (note.thread, note.thread_read) = (old.thread, old.thread_read);
        }
        note.row = old.row;
        note
    }

    /// Reads the words of its text, its place and its files' names.
    pub(super) fn index(&mut self, vocabulary: &mut Vocabulary) {
        let before = vocabulary.bytes();
        let field = if self.parent.is_empty() { Field::BODY } else { COMMENT };
        self.words = vocabulary.read_marked(&self.content, &markdown::plain(&self.content), field);
        if let Some(place) = &self.place {
            self.place_words = vocabulary.read(place, LABEL);
        }
        for file in &mut self.files {
            file.filename_words = vocabulary.read(&file.filename, LABEL);
        }
        let names = self.tags.iter().chain(&self.references).chain([&self.name, &self.creator]);
        let names: usize = names.map(|name| size_of::<String>() + name.len()).sum();
        let words = self.words.bytes() + vocabulary.bytes() - before;
        self.bytes = 2 * size_of::<Self>() + self.content.len() + names + words;
    }

    pub(super) fn is_same_as(&self, memo: &Memo) -> bool {
        self.hash == hash(memo)
    }

    /// Itself, and then its comments.
    pub fn with_thread(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(&self.thread)
    }

    /// The files of the memo and of its comments.
    pub(super) fn all_files_mut(&mut self) -> impl Iterator<Item = &mut File> {
        self.files.iter_mut().chain(self.thread.iter_mut().flat_map(|comment| &mut comment.files))
    }

    /// Its text, its place and its files, without its comments.
    pub fn texts(&self) -> impl Iterator<Item = &Text> + Clone {
        let place = self.place.as_ref().map(|_| &self.place_words);
        std::iter::once(&self.words).chain(place).chain(self.files.iter().flat_map(File::texts))
    }
}

fn place(memo: &Memo) -> Option<String> {
    let place = memo.location.as_ref()?;
    let (latitude, longitude) = (place.latitude.0, place.longitude.0);
    if !place.placeholder.is_empty() {
        return Some(place.placeholder.clone());
    }
    (latitude != 0.0 || longitude != 0.0).then(|| format!("{latitude}, {longitude}"))
}

fn comments_hash(memo: &Memo) -> u64 {
    let mut comments: Vec<&str> = client::comment_links(memo).collect();
    comments.sort_unstable();
    let mut hasher = DefaultHasher::new();
    (memo.comment_count, comments).hash(&mut hasher);
    hasher.finish()
}

/// Covers all that a note takes from its memo.
fn hash(memo: &Memo) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&memo.content, &memo.tags, &memo.creator, &memo.create_time, &memo.update_time)
        .hash(&mut hasher);
    (memo.state == Some(State::Archived), memo.pinned, place(memo)).hash(&mut hasher);
    (memo.visibility.as_ref().map(Visibility::as_str), &memo.space).hash(&mut hasher);
    (client::references(memo), comments_hash(memo)).hash(&mut hasher);
    for file in &memo.attachments {
        (&file.name, &file.filename, &file.size).hash(&mut hasher);
    }
    hasher.finish()
}
