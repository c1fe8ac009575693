//! What search keeps of a memo or a comment.

use std::{
    cmp::Reverse,
    hash::{DefaultHasher, Hash, Hasher},
};

use memos_mcp_search::{Field, Text, Vocabulary};

use super::moment::Moment;
use crate::{
    api::{Attachment, Memo, State},
    client,
    file_text::{Format, MAX_FILE_BYTES, Unreadable},
    markdown,
};

const COMMENT: Field = Field { id: 1, weight: 0.8 };
/// The name of a place or a file.
const LABEL: Field = Field { id: 2, weight: 0.8 };
pub(super) const FILE_TEXT: Field = Field { id: 3, weight: 0.5 };

/// Orders the memos of one second as Memos does: the listing that gave it, and its place there.
pub(super) type Row = (Moment, Reverse<usize>);

pub(crate) struct Note {
    pub name: String,
    /// Empty unless it is a comment.
    pub parent: String,
    pub creator: String,
    pub content: String,
    pub words: Text,
    pub created: i64,
    pub updated: i64,
    pub is_archived: bool,
    pub is_pinned: bool,
    pub has_open_tasks: bool,
    pub tags: Vec<String>,
    pub references: Vec<String>,
    /// The name is empty for a point on the map that has none.
    pub place: Option<(String, Text)>,
    pub files: Vec<File>,
    pub comment_count: usize,
    /// Its comments and the replies to them. A comment has none here.
    pub thread: Vec<Note>,
    pub(super) thread_read: Option<Moment>,
    pub(super) thread_failed: bool,
    /// Changes when a comment is added or removed.
    comments_hash: u64,
    hash: u64,
    /// When the request that gave it was sent.
    pub(super) read: Moment,
    pub(super) row: Row,
}

pub(crate) struct File {
    pub name: String,
    pub filename: String,
    pub filename_words: Text,
    pub is_picture: bool,
    pub body: Body,
    pub(super) size: usize,
}

pub(crate) enum Body {
    /// A picture or a recording, or a file that this caller may not read.
    None,
    Unread(Format),
    Failed(Format),
    Unreadable(Unreadable),
    Text(String, Text),
}

impl Note {
    /// Takes over the files' texts and the thread of the note that it replaces.
    pub(super) fn new(memo: Memo, old: Option<Self>, vocabulary: &mut Vocabulary) -> Self {
        let field = if memo.parent.is_empty() { Field::BODY } else { COMMENT };
        let mut note = Self {
            words: vocabulary.read(&memo.content, field),
            created: client::seconds(&memo.create_time),
            updated: client::seconds(&memo.update_time),
            is_archived: memo.state == Some(State::Archived),
            is_pinned: memo.pinned,
            has_open_tasks: memo.content.contains("[ ]")
                && !markdown::open_tasks(&memo.content).is_empty(),
            references: client::references(&memo),
            place: place_name(&memo).map(|name| (name.to_owned(), vocabulary.read(name, LABEL))),
            files: memo.attachments.iter().map(|file| File::new(file, vocabulary)).collect(),
            comment_count: memo.comment_count.try_into().unwrap_or(0),
            thread: Vec::new(),
            thread_read: None,
            thread_failed: false,
            comments_hash: comments_hash(&memo),
            hash: hash(&memo),
            read: Moment::default(),
            row: Row::default(),
            name: memo.name,
            parent: memo.parent,
            creator: memo.creator,
            content: memo.content,
            tags: memo.tags,
        };
        let Some(old) = old else { return note };
        for known in old.files {
            let same = note
                .files
                .iter_mut()
                .find(|file| file.name == known.name && file.size == known.size);
            if let Some(file) = same {
                file.body = known.body;
            }
        }
        if note.comment_count > 0 {
            note.thread = old.thread;
            note.thread_failed = old.thread_failed;
            note.thread_read = old.thread_read.filter(|_| old.comments_hash == note.comments_hash);
        }
        note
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

    /// Everything in which a word finds this memo.
    pub fn texts(&self) -> impl Iterator<Item = &Text> + Clone {
        self.with_thread().flat_map(|note| {
            let place = note.place.iter().map(|(_, words)| words);
            std::iter::once(&note.words).chain(place).chain(note.files.iter().flat_map(File::texts))
        })
    }

    /// About how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        let own = |note: &Self| {
            let names = note.tags.iter().chain(&note.references).chain([&note.name, &note.creator]);
            let names: usize = names.map(|name| size_of::<String>() + name.len()).sum();
            let files: usize = note.files.iter().map(File::bytes).sum();
            2 * size_of::<Self>() + note.content.len() + names + files
        };
        self.with_thread().map(own).sum::<usize>() + self.texts().map(Text::bytes).sum::<usize>()
    }
}

impl File {
    fn new(file: &Attachment, vocabulary: &mut Vocabulary) -> Self {
        let size = file.size.parse().unwrap_or(0);
        let kind = file.r#type.split('/').next().unwrap_or_default().to_ascii_lowercase();
        let body = match Format::of(&file.r#type, &file.filename) {
            _ if size == 0 || ["image", "audio", "video"].contains(&kind.as_str()) => Body::None,
            Some(_) if size > MAX_FILE_BYTES => Body::Unreadable(Unreadable::TooLarge),
            Some(format) => Body::Unread(format),
            None => Body::Unreadable(Unreadable::NoReader),
        };
        Self {
            name: file.name.clone(),
            filename: file.filename.clone(),
            filename_words: vocabulary.read(&file.filename, LABEL),
            is_picture: kind == "image",
            body,
            size,
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> + Clone {
        let body = if let Body::Text(_, words) = &self.body { Some(words) } else { None };
        std::iter::once(&self.filename_words).chain(body)
    }

    fn bytes(&self) -> usize {
        let text = if let Body::Text(text, _) = &self.body { text.len() } else { 0 };
        size_of::<Self>() + self.name.len() + self.filename.len() + text
    }
}

fn place_name(memo: &Memo) -> Option<&str> {
    let place = memo.location.as_ref()?;
    let is_set =
        !place.placeholder.is_empty() || place.latitude.0 != 0.0 || place.longitude.0 != 0.0;
    is_set.then_some(&place.placeholder)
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
    (memo.state == Some(State::Archived), memo.pinned, place_name(memo)).hash(&mut hasher);
    (client::references(memo), comments_hash(memo)).hash(&mut hasher);
    for file in &memo.attachments {
        (&file.name, &file.filename, &file.size).hash(&mut hasher);
    }
    hasher.finish()
}
