//! Reads in the background what takes too long for a call: a large listing, comments and files.

use std::{sync::Arc, time::Duration};

use memos_mcp_tools::{Context, Error};
use tokio::time::Instant;

use super::{
    copies::SharedCopy,
    listing::Pass,
    note::ThreadState,
    notebook::{Notebook, Part},
    requests::Requests,
};
use crate::client::{self, MAX_PAGE_SIZE};

/// After so many, what has become more urgent meanwhile comes first.
const PARTS_PER_STEP: usize = 32;
/// A client may end this process at any time, and the next one goes on from what was saved.
const SAVE_EVERY: Duration = Duration::from_secs(10);

enum Step {
    Page { archived: bool, pass: Pass },
    Parts(Vec<Part>),
}

impl Notebook {
    /// What was never read comes before what is only read again.
    fn next_step(&self) -> Option<Step> {
        let page = |is_first: bool| {
            [false, true].into_iter().find_map(|archived| {
                let pass = self.listings[usize::from(archived)].pass.clone()?;
                (self.was_listed(archived) != is_first).then_some(Step::Page { archived, pass })
            })
        };
        let parts = |parts: Vec<Part>| {
            let parts: Vec<Part> = parts.into_iter().take(PARTS_PER_STEP).collect();
            (self.state.wants_parts && !parts.is_empty()).then_some(Step::Parts(parts))
        };
        let due = self.notes.values().filter(|note| note.thread_state == ThreadState::Due);
        page(true)
            .or_else(|| parts(self.all_unread_parts()))
            .or_else(|| page(false))
            .or_else(|| parts(due.map(|note| Part::Thread { root: note.name.clone() }).collect()))
    }
}

/// Starts a task that reads until nothing is left, unless one is at work already.
pub(super) fn start(cx: &Context, copy: &Arc<SharedCopy>) {
    let mut notebook = copy.notebook();
    if copy.reading_since.borrow().is_some() || notebook.next_step().is_none() {
        return;
    }
    copy.reading_since.send_replace(Some(Instant::now()));
    notebook.state.problem = None;
    drop(notebook);
    let (cx, reading) = (cx.in_background(), Reading(copy.clone()));
    tokio::spawn(async move {
        let copy = &reading.0;
        if let Err(error) = read_all(&cx, copy).await {
            copy.notebook().state.problem = Some(error.to_string());
        }
        copy.save().await;
    });
}

/// Says that the task has ended, however it ends.
struct Reading(Arc<SharedCopy>);

impl Drop for Reading {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.notebook().state.problem = Some("A wrapper panicked.".to_owned());
        }
        self.0.reading_since.send_replace(None);
    }
}

async fn read_all(cx: &Context, copy: &Arc<SharedCopy>) -> Result<(), Error> {
    let mut saved = Instant::now();
    loop {
        let Some(step) = copy.notebook().next_step() else { return Ok(()) };
        // Memos treats an expired token as no token, and would list only public memos. So each
        // step checks the token again.
        let requests =
            Requests { cx: client::begin_call(cx), copy: copy.clone(), is_background: true };
        match step {
            Step::Page { archived, pass } => {
                let pass = requests.page(archived, pass, MAX_PAGE_SIZE).await?;
                let mut notebook = copy.notebook();
                notebook.listing(archived).pass = pass;
                notebook.state.has_unsaved_changes = true;
            }
            Step::Parts(parts) => requests.parts(parts).await?,
        }
        copy.reading_since.send_modify(|_| {});
        if saved.elapsed() > SAVE_EVERY {
            copy.save().await;
            saved = Instant::now();
        }
    }
}
