//! One caller's copy of the memos that they can read, within a limit on memory.

use std::{
    cmp::Reverse,
    collections::{HashMap, VecDeque},
};

use memos_mcp_search::Vocabulary;
use serde::{Deserialize, Serialize};

use super::{
    clock::Moment,
    copies::MAX_BYTES,
    file::{Body, MAX_TEXT_BYTES},
    listing::Listing,
    note::{Note, ThreadState},
    token::ShownHits,
};
use crate::{Options, api::Memo, file_text::Settings};

/// The words of what has gone are forgotten once it took this much, and a quarter of what is left.
const MOST_WASTE: usize = 8 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Notebook {
    pub notes: HashMap<String, Note>,
    /// The normal memos, and the archived ones.
    pub listings: [Listing; 2],
    pub saved: Moment,
    #[serde(skip)]
    pub state: State,
}

/// What belongs to this process, and is not saved.
#[derive(Default)]
pub(super) struct State {
    pub vocabulary: Vocabulary,
    /// The caller's full name. Empty if they have no token.
    pub me: String,
    pub options: Options,
    /// Comments and files are read only once a search needs them.
    pub wants_parts: bool,
    pub has_unsaved_changes: bool,
    /// Whether something of other people's was left out for want of room.
    pub lacks_others: bool,
    pub failures_retried: Moment,
    /// How far the log of this process's writes has been followed.
    pub written_mark: usize,
    /// Why reading stopped, if it failed.
    pub problem: Option<String>,
    pub walks: VecDeque<ShownHits>,
    /// The memory that other people's notes take, and the caller's own.
    bytes: [usize; 2],
    waste: usize,
}

/// What takes requests of its own to read.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Thread { root: String },
    File { root: String, version: String, is_own: bool },
}

impl State {
    pub fn file_settings(&self, is_own: bool) -> Settings {
        let mut settings = Settings::new(&self.options, is_own, MAX_TEXT_BYTES);
        settings.is_background = true;
        settings
    }

    /// Other people's notes have room of their own, so that they never take the caller's.
    pub fn has_room_for_notes(&self, is_own: bool) -> bool {
        self.bytes[usize::from(is_own)] < MAX_BYTES / 8 * if is_own { 5 } else { 2 }
    }

    /// Files stop sooner, so that there is room for new memos and comments.
    pub fn has_room_for_files(&self, is_own: bool) -> bool {
        self.bytes[usize::from(is_own)] < MAX_BYTES / 8 * if is_own { 4 } else { 1 }
    }

    /// The one way into the copy, for a memo or comment from a request that was sent at `asked`.
    /// `None` keeps it out, and drops `old` with its comments and files.
    fn enter(&mut self, memo: Memo, old: Option<Note>, asked: Moment) -> Option<Note> {
        if old.is_none() && memo.creator != self.me && !self.has_room_for_notes(false) {
            self.lacks_others = true;
            return None;
        }
        let mut note = match old {
            Some(old) if old.read > asked || old.is_same_as(&memo) => old,
            old => {
                self.has_unsaved_changes = true;
                let mut note = Note::new(memo, old);
                self.index(&mut note);
                note
            }
        };
        note.read = note.read.max(asked);
        Some(note)
    }

    fn index(&mut self, note: &mut Note) {
        note.index(&mut self.vocabulary);
        let settings = self.file_settings(note.creator == self.me);
        note.files.iter_mut().for_each(|file| file.rule_out(&settings));
    }

    fn bytes_of(&self, root: Option<&Note>) -> [usize; 2] {
        let mut bytes = [0; 2];
        for note in root.into_iter().flat_map(Note::with_thread) {
            let files: usize = note.files.iter().map(|file| file.bytes()).sum();
            bytes[usize::from(note.creator == self.me)] += note.bytes + files;
        }
        bytes
    }
}

impl Notebook {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.state.bytes.iter().sum::<usize>() + self.state.waste
    }

    pub fn listing(&mut self, archived: bool) -> &mut Listing {
        &mut self.listings[usize::from(archived)]
    }

    pub fn was_listed(&self, archived: bool) -> bool {
        self.listings[usize::from(archived)].read.is_some()
    }

    /// Adds, changes or drops one memo, and keeps the count of memory.
    fn replace(&mut self, name: &str, new: impl FnOnce(Option<Note>, &mut State) -> Option<Note>) {
        let (old, state) = (self.notes.remove(name), &mut self.state);
        let before = state.bytes_of(old.as_ref());
        let new = new(old, state);
        for (side, after) in state.bytes_of(new.as_ref()).into_iter().enumerate() {
            state.bytes[side] = state.bytes[side] + after - before[side];
            state.waste += before[side].saturating_sub(after);
            state.has_unsaved_changes |= after < before[side];
        }
        self.notes.extend(new.map(|note| (name.to_owned(), note)));
    }

    /// Stores memos from a request that was sent at `asked`.
    pub fn put(&mut self, memos: Vec<Memo>, asked: Moment) {
        for (place, memo) in memos.into_iter().enumerate() {
            self.replace(&memo.name.clone(), |old, state| {
                let row = old.as_ref().map_or((asked, Reverse(place)), |old| old.row);
                let mut note = state.enter(memo, old, asked)?;
                note.row = row;
                Some(note)
            });
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.replace(name, |_, _| None);
    }

    /// Changes a note, if it is still there.
    fn edit(&mut self, name: &str, change: impl FnOnce(&mut Note, &mut State)) {
        self.replace(name, |mut note, state| {
            change(note.as_mut()?, state);
            note
        });
    }

    /// Stores comments of the memo `root`, and drops those that `asked_for` covers and that did not come.
    pub fn put_comments(
        &mut self,
        root: &str,
        comments: Vec<Memo>,
        asked: Moment,
        asked_for: impl Fn(&Note) -> bool,
    ) {
        self.edit(root, |note, state| {
            let mut known: HashMap<String, Note> =
                note.thread.drain(..).map(|comment| (comment.name.clone(), comment)).collect();
            for memo in comments {
                let old = known.remove(&memo.name);
                note.thread.extend(state.enter(memo, old, asked));
            }
            note.thread
                .extend(known.into_values().filter(|old| old.read > asked || !asked_for(old)));
            note.thread.sort_by(|a, b| (a.created, &a.name).cmp(&(b.created, &b.name)));
        });
    }

    /// Stores a memo's whole thread, or what came of it before reading failed.
    pub fn put_thread(&mut self, root: &str, comments: Vec<Memo>, asked: Moment, has_failed: bool) {
        self.put_comments(root, comments, asked, |_| true);
        if let Some(note) = self.notes.get_mut(root) {
            note.thread_state = if has_failed { ThreadState::Failed } else { ThreadState::Read };
            note.thread_read = note.thread_read.max(asked);
        }
    }

    pub fn put_body(
        &mut self,
        root: &str,
        version: &str,
        body: impl FnOnce(&mut Vocabulary) -> Body,
    ) {
        self.edit(root, |note, state| {
            if let Some(file) = note.all_files_mut().find(|file| file.version() == version) {
                file.body = body(&mut state.vocabulary);
            }
        });
    }

    /// Gives back the memory of words that only deleted notes and files had.
    pub fn compact(&mut self) {
        if self.state.waste > MOST_WASTE.max(self.state.bytes.iter().sum::<usize>() / 4) {
            self.index_anew();
        }
    }

    pub fn index_anew(&mut self) {
        let state = &mut self.state;
        (state.vocabulary, state.bytes, state.waste) = Default::default();
        state.lacks_others = false;
        for root in self.notes.values_mut() {
            state.index(root);
            root.thread.iter_mut().for_each(|comment| state.index(comment));
            for file in root.all_files_mut() {
                file.body = match std::mem::take(&mut file.body) {
                    Body::Text(text, ..) => Body::of(Ok(text), &mut state.vocabulary),
                    other => other,
                };
            }
            let bytes = state.bytes_of(Some(root));
            state.bytes = [state.bytes[0] + bytes[0], state.bytes[1] + bytes[1]];
        }
    }

    /// A memo's comments, if they were never read, and its unread files for which there is room.
    pub fn unread_parts<'a>(&'a self, root: &'a Note) -> impl Iterator<Item = Part> + 'a {
        let has_room = self.state.has_room_for_notes(root.creator == self.state.me);
        let thread = (has_room && root.thread_state == ThreadState::Unread)
            .then(|| Part::Thread { root: root.name.clone() });
        let files = root.with_thread().flat_map(move |note| {
            let is_own = note.creator == self.state.me;
            let unread = note.files.iter().filter(move |file| {
                matches!(file.body, Body::Unread) && self.state.has_room_for_files(is_own)
            });
            unread.map(move |file| Part::File {
                root: root.name.clone(),
                version: file.version(),
                is_own,
            })
        });
        thread.into_iter().chain(files)
    }

    /// The unread parts of all listed memos: the caller's own first, comments before files, and
    /// then the newest.
    pub fn all_unread_parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for root in self.notes.values().filter(|note| self.was_listed(note.is_archived)) {
            parts.extend(self.unread_parts(root).map(|part| {
                let order = match part {
                    Part::Thread { .. } => (root.creator != self.state.me, false),
                    Part::File { is_own, .. } => (!is_own, true),
                };
                (order, Reverse(root.updated), part)
            }));
        }
        parts.sort_unstable();
        parts.into_iter().map(|(.., part)| part).collect()
    }

    pub fn retry_failures(&mut self) {
        for note in self.notes.values_mut() {
            if note.thread_state == ThreadState::Failed {
                note.thread_state = ThreadState::Unread;
            }
            for file in note.all_files_mut().filter(|file| matches!(file.body, Body::Failed)) {
                file.body = Body::Unread;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{api::Attachment, file_text::FileText, search::clock::Clock};

    fn with_files(creator: &str, count: usize) -> Memo {
        let file = |number| Attachment {
            name: format!("attachments/{creator}{number}"),
            filename: "rows.csv".to_owned(),
            size: "1".to_owned(),
            ..Attachment::default()
        };
        let (name, attachments) = (format!("memos/{creator}"), (0..count).map(file).collect());
        Memo { name, creator: creator.to_owned(), attachments, ..Memo::default() }
    }

    #[test]
    fn other_peoples_files_leave_room_for_mine_and_their_memory_comes_back() {
        let (mut notebook, now) = (Notebook::default(), Clock::default().now());
        notebook.state.me = "ana".to_owned();
        notebook.listing(false).read = Some(now);
        notebook.put(vec![with_files("ben", 12), with_files("ana", 1)], now);
        assert!(matches!(notebook.all_unread_parts()[0], Part::File { is_own: true, .. }));

        let mut number = 0_u32..;
        while let Some(Part::File { root, version, is_own: false }) =
            notebook.all_unread_parts().pop()
        {
            let text = number.by_ref().take(200_000).map(|it| format!("x{it:08},")).collect();
            let read = Ok(FileText { text, ..FileText::default() });
            notebook.put_body(&root, &version, |vocabulary| Body::of(read, vocabulary));
        }
        assert!(matches!(notebook.all_unread_parts()[..], [Part::File { is_own: true, .. }]));
        assert!((MAX_BYTES / 8..MAX_BYTES / 4).contains(&notebook.bytes()));

        notebook.remove("memos/ben");
        notebook.compact();
        assert!(notebook.bytes() < 10_000 && notebook.state.vocabulary.bytes() < 1000);
    }
}
