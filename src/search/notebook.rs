//! One caller's copy of the memos that they can read, and what is still to be read into it.

use std::{
    cmp::Reverse,
    collections::{HashMap, VecDeque},
    time::Duration,
};

use memos_mcp_search::Vocabulary;
use tokio::time::Instant;

use super::{
    moment::Moment,
    note::{Body, Note},
    shelf::MAX_BYTES,
    token::ShownHits,
};
use crate::api::Memo;

/// The rest of the process's limit is for other callers, and for what each call reads afresh.
const MAX_NOTEBOOK_BYTES: usize = MAX_BYTES / 4 * 3;
/// Comments and files stop sooner, so that there is room for new memos.
const MAX_BYTES_FOR_PARTS: usize = MAX_BYTES / 2;

/// An edit need not move a memo's update time, so only reading it again shows that it changed.
const REREAD_AFTER: Duration = Duration::from_secs(60);
/// A large notebook is read less often: for at most this part of the time,
const REST_PER_READING: u32 = 10;
/// and at this rate for comments, which take a request for each memo that has any.
const REST_PER_THREAD: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Notebook {
    pub notes: HashMap<String, Note>,
    pub vocabulary: Vocabulary,
    /// The normal memos, and the archived ones.
    listings: [Listing; 2],
    /// When the threads were last asked for again. `None` until a search needs comments and files.
    threads_due: Option<(Moment, Instant)>,
    /// How long reading comments and files has taken since then.
    pub parts_took: Duration,
    /// How far the log of this process's writes has been followed.
    pub written_mark: usize,
    pub reading_since: Option<Instant>,
    /// Why reading stopped, if it failed.
    pub problem: Option<String>,
    /// Counts the changes to its notes.
    pub changes: usize,
    pub walks: VecDeque<ShownHits>,
    note_bytes: usize,
}

#[derive(Default)]
struct Listing {
    pass: Option<Pass>,
    /// `None` until it has been read once.
    due: Option<Instant>,
    /// Whether the last pass stopped for want of memory.
    is_cut: bool,
}

/// One reading of a listing, from its first page to its last.
struct Pass {
    began: Moment,
    began_at: Instant,
    next_token: Option<String>,
    rows: usize,
}

impl Notebook {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.note_bytes + self.vocabulary.bytes()
    }

    pub fn has_room_for_parts(&self) -> bool {
        self.bytes() < MAX_BYTES_FOR_PARTS
    }

    /// Stores memos from a request that was sent at `asked`. Returns whether the last was changed.
    pub fn put(&mut self, memos: Vec<Memo>, asked: Moment) -> bool {
        let mut is_news = false;
        for (place, memo) in memos.into_iter().enumerate() {
            is_news = false;
            match self.notes.get_mut(&memo.name) {
                Some(known) if known.read > asked => {}
                Some(known) if known.is_same_as(&memo) => known.read = asked,
                _ => {
                    let old = self.remove(&memo.name);
                    let row = old.as_ref().map_or((asked, Reverse(place)), |old| old.row);
                    let mut note = Note::new(memo, old, &mut self.vocabulary);
                    (note.read, note.row) = (asked, row);
                    self.note_bytes += note.bytes();
                    self.changes += 1;
                    self.notes.insert(note.name.clone(), note);
                    is_news = true;
                }
            }
        }
        is_news
    }

    pub fn remove(&mut self, name: &str) -> Option<Note> {
        let note = self.notes.remove(name)?;
        self.note_bytes -= note.bytes();
        self.changes += 1;
        Some(note)
    }

    /// Changes a note, if it is still there.
    pub fn edit(&mut self, name: &str, change: impl FnOnce(&mut Note, &mut Vocabulary)) {
        if let Some(note) = self.notes.get_mut(name) {
            self.note_bytes -= note.bytes();
            change(note, &mut self.vocabulary);
            self.note_bytes += note.bytes();
            self.changes += 1;
        }
    }

    /// Stores comments of the memo `root`, and drops those that `asked_for` covers and that did not come.
    pub fn put_comments(
        &mut self,
        root: &str,
        comments: Vec<Memo>,
        asked: Moment,
        asked_for: impl Fn(&Note) -> bool,
    ) {
        self.edit(root, |note, vocabulary| {
            let mut known: HashMap<String, Note> =
                note.thread.drain(..).map(|comment| (comment.name.clone(), comment)).collect();
            for memo in comments {
                let mut comment = match known.remove(&memo.name) {
                    Some(old) if old.read > asked || old.is_same_as(&memo) => old,
                    old => Note::new(memo, old, vocabulary),
                };
                comment.read = comment.read.max(asked);
                note.thread.push(comment);
            }
            note.thread
                .extend(known.into_values().filter(|old| old.read > asked || !asked_for(old)));
            note.thread.sort_by(|a, b| (a.created, &a.name).cmp(&(b.created, &b.name)));
        });
    }

    /// Begins a pass over a listing, unless one is under way or the last is recent enough.
    pub fn want_listing(&mut self, archived: bool) {
        let listing = &mut self.listings[usize::from(archived)];
        if listing.pass.is_none() && listing.due.is_none_or(|due| due <= Instant::now()) {
            let (began, began_at) = (Moment::now(), Instant::now());
            listing.pass = Some(Pass { began, began_at, next_token: None, rows: 0 });
        }
    }

    /// Asks for comments and files too, and for all comments again once they are due.
    pub fn want_parts(&mut self) {
        let threads = || self.notes.values().filter(|note| note.comment_count > 0).count() as u32;
        let is_due = |(_, since): (Moment, Instant)| {
            since.elapsed() >= REREAD_AFTER.max(self.parts_took * REST_PER_READING)
                && since.elapsed() >= REST_PER_THREAD * threads()
                && self.with_unread_parts().next().is_none()
        };
        if self.threads_due.is_none_or(is_due) {
            self.threads_due = Some((Moment::now(), Instant::now()));
            self.parts_took = Duration::ZERO;
            for file in self.notes.values_mut().flat_map(Note::all_files_mut) {
                if let Body::Failed(format) = file.body {
                    file.body = Body::Unread(format);
                }
            }
        }
    }

    /// Makes the next search read all the memos again.
    pub fn doubt_listings(&mut self) {
        for listing in &mut self.listings {
            listing.due = listing.due.map(|_| Instant::now());
        }
    }

    pub fn doubt_threads(&mut self) {
        self.threads_due = self.threads_due.map(|_| (Moment::now(), Instant::now()));
    }

    pub fn was_listed(&self, archived: bool) -> bool {
        self.listings[usize::from(archived)].due.is_some()
    }

    pub fn is_being_listed(&self, archived: bool) -> bool {
        self.listings[usize::from(archived)].pass.is_some()
    }

    pub fn is_cut(&self, archived: bool) -> bool {
        self.listings[usize::from(archived)].is_cut
    }

    /// The listing whose page comes next, and that page's token.
    pub fn next_page(&self) -> Option<(bool, Option<String>)> {
        [false, true].into_iter().find_map(|archived| {
            Some((archived, self.listings[usize::from(archived)].pass.as_ref()?.next_token.clone()))
        })
    }

    /// Stores the page that [`Self::next_page`] named. The last one drops the memos that have gone.
    pub fn put_page(
        &mut self,
        archived: bool,
        memos: Vec<Memo>,
        next_token: String,
        asked: Moment,
    ) {
        let Some(mut pass) = self.listings[usize::from(archived)].pass.take() else { return };
        let names: Vec<String> = memos.iter().map(|memo| memo.name.clone()).collect();
        self.put(memos, asked);
        for name in names {
            pass.rows += 1;
            if let Some(note) = self.notes.get_mut(&name) {
                note.row = (pass.began, Reverse(pass.rows));
            }
        }
        let has_more = !next_token.is_empty();
        if has_more && self.bytes() < MAX_NOTEBOOK_BYTES {
            pass.next_token = Some(next_token);
            self.listings[usize::from(archived)].pass = Some(pass);
            return;
        }
        let is_gone = |note: &&Note| note.is_archived == archived && note.read < pass.began;
        let gone: Vec<String> =
            self.notes.values().filter(is_gone).map(|note| note.name.clone()).collect();
        for name in gone {
            self.remove(&name);
        }
        let rest = REREAD_AFTER.max(pass.began_at.elapsed() * REST_PER_READING);
        self.listings[usize::from(archived)] =
            Listing { pass: None, due: Some(Instant::now() + rest), is_cut: has_more };
    }

    pub fn needs_thread(&self, note: &Note) -> bool {
        let Some((due, _)) = self.threads_due else { return false };
        note.comment_count > 0 && note.thread_read.is_none_or(|read| read < due)
    }

    /// The memos whose comments or files are to be read.
    pub fn with_unread_parts(&self) -> impl Iterator<Item = &Note> {
        let is_wanted = self.threads_due.is_some() && self.has_room_for_parts();
        self.notes.values().take_while(move |_| is_wanted).filter(|note| {
            let mut files = note.with_thread().flat_map(|note| &note.files);
            (self.needs_thread(note) || files.any(|file| matches!(file.body, Body::Unread(_))))
                && self.was_listed(note.is_archived)
        })
    }

    pub fn has_work(&self) -> bool {
        self.next_page().is_some() || self.with_unread_parts().next().is_some()
    }
}
