//! Carrying out an import through the guarded handlers, so that the history has it as one change.
//!
//! First every memo and comment is made. Then each gets its references, its state and, last, its
//! dates.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use memos_mcp_tools::{Context, Error, Nullable};

use super::{
    Source,
    note::Note,
    plan::{Job, State},
    present::{self, UNFINISHED},
};
use crate::{
    api::{self, *},
    client::{self, id_of},
    guards,
    tasks::bulk::{self, Stage},
    transfer::{Remark, Summary},
};

struct Writer<'a> {
    cx: &'a Context,
    source: &'a Source,
    jobs: HashMap<&'a str, &'a Job<'a>>,
    /// The memos whose last step failed or was not tried.
    undone: HashSet<&'a str>,
    /// Those of them that do not exist.
    missing: HashSet<&'a str>,
    stopped: OnceLock<String>,
    steps_done: AtomicUsize,
    steps: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Create,
    Finish,
}

/// Returns the jobs that are done.
pub(super) async fn all<'a>(
    cx: &'a Context,
    source: &'a Source,
    all: &'a [Job<'a>],
    summary: &mut Summary,
) -> Vec<&'a Job<'a>> {
    let jobs: HashMap<_, _> = all.iter().map(|job| (job.entry.name.as_str(), job)).collect();
    let is_new = |name: &String| jobs.get(&**name).is_some_and(|job| job.state == State::New);
    let new: Vec<_> = all.iter().filter(|job| job.state == State::New).collect();
    // In reverse, since some versions let nothing change under an archived memo.
    let mut unfinished: Vec<_> = all.iter().rev().collect();
    unfinished.retain(|job| match job.state {
        State::New => job.has_second_step,
        State::Unfinished => true,
        State::Same => job.is_private && job.references.iter().any(is_new),
        State::Different => false,
    });
    let steps = new.len() + unfinished.len();
    let (undone, missing, stopped, steps_done) = Default::default();
    // `targets` leaves out any of these that could not be made.
    let known =
        guards::KnownTargets(Arc::new(all.iter().map(|job| job.entry.name.clone()).collect()));
    let mut writer =
        Writer { cx: &cx.with(known), source, jobs, undone, missing, stopped, steps_done, steps };
    for (step, jobs) in [(Step::Create, new), (Step::Finish, unfinished)] {
        for level in jobs.chunk_by(|one, next| one.entry.depth == next.entry.depth) {
            writer.take_step(step, level, summary).await;
        }
    }
    summary.stopped =
        writer.stopped.take().map(|reason| match writer.undone.len() - writer.missing.len() {
            0 => reason,
            begun => {
                format!("{reason} Memos that are not finished, and may be dated 1970: {begun}.")
            }
        });
    all.iter().filter(|job| !writer.undone.contains(&*job.entry.name)).collect()
}

impl<'a> Writer<'a> {
    async fn take_step(&mut self, step: Step, jobs: &[&'a Job<'a>], summary: &mut Summary) {
        let mut names: Vec<_> = jobs.iter().map(|job| job.entry.name.clone()).collect();
        names.retain(|name| self.stopped.get().is_none() && !self.missing.contains(&**name));
        let writer = &*self;
        let report =
            bulk::each(self.cx, names, Stage::Planning, |name| writer.attempt(step, name)).await;
        for failure in report.failed.iter().filter(|failure| failure.error != bulk::NOT_TRIED) {
            let path = self.jobs.get(&*failure.name).map_or("", |job| &job.entry.path);
            summary.failed.push(Remark::new(path, &failure.error));
        }
        if let Some((reason, _)) = report.stopped {
            self.stopped.get_or_init(|| reason);
        }
        let done: HashSet<_> = report.done.iter().filter(|it| it.1).map(|it| &it.0).collect();
        for name in jobs.iter().map(|job| &job.entry.name).filter(|name| !done.contains(name)) {
            self.undone.insert(name);
            if step == Step::Create {
                self.missing.insert(name);
            }
        }
    }

    /// Returns whether the step was taken before the run had to stop.
    async fn attempt(&self, step: Step, name: String) -> Result<bool, Error> {
        let job = self.jobs.get(&*name).filter(|_| self.stopped.get().is_none());
        let Some(job) = job else { return Ok(false) };
        let note = self.source.note(job.entry)?;
        let outcome = match step {
            Step::Create => Box::pin(self.create(job, note)).await,
            Step::Finish => Box::pin(self.finish(job, note)).await,
        };
        self.cx.progress(self.steps_done.fetch_add(1, Ordering::Relaxed) + 1, self.steps).await;
        match outcome {
            Err(_) if self.stopped.get().is_some() => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    async fn wait_to_create(&self) -> Result<(), Error> {
        let waited = client::pace_creation(self.cx).await;
        waited.inspect_err(|reason| drop(self.stopped.set(reason.to_string())))
    }

    async fn create(&self, job: &Job<'_>, note: Note) -> Result<(), Error> {
        if job.entry.parent.as_ref().is_some_and(|parent| self.missing.contains(&**parent)) {
            return Err(Error::refused("It is a comment on a note that was left out."));
        }
        guards::forget_shown(self.cx, &job.entry.name);
        let mut attachments = Vec::new();
        for file in &note.origin.files {
            self.wait_to_create().await?;
            let bytes = self.source.vault.bytes(&file.path)?;
            let mut upload = client::upload_request(&file.filename, &file.r#type, &bytes);
            upload.attachment_id = Some(id_of(&file.name).to_owned());
            drop(bytes);
            let stored = api::attachment_create_attachment(self.cx, upload).await;
            let stored = stored.map_err(|error| error.advise(format!("That is {}.", file.path)))?;
            attachments.push(MemoCreateMemoBodyAttachments { name: stored.name });
        }
        self.wait_to_create().await?;
        let id = Some(id_of(&job.entry.name).to_owned());
        if let Some(memo) = job.entry.parent.clone() {
            // Some versions refuse a text that shows a file which the comment does not have yet.
            let content = if attachments.is_empty() { note.text } else { String::new() };
            let visibility = Some(Visibility::Private);
            let body = MemoCreateMemoCommentBody { content, visibility, ..Default::default() };
            let input = MemoCreateMemoCommentInput { memo, comment_id: id, body };
            return api::memo_create_memo_comment(self.cx, input).await.map(drop);
        }
        let (create_time, update_time) = match job.has_second_step {
            true => (Some(UNFINISHED.to_owned()), None),
            false => (note.front.created, note.front.updated),
        };
        let body = MemoCreateMemoBody {
            content: note.text,
            visibility: Some(Visibility::Private),
            location: note.origin.place,
            attachments: Some(attachments),
            create_time,
            update_time,
            ..Default::default()
        };
        api::memo_create_memo(self.cx, MemoCreateMemoInput { memo_id: id, body }).await.map(drop)
    }

    /// What the memo is to refer to. One that was whole gets only what this run has made, so that
    /// a reference which its owner removed stays away.
    async fn targets(&self, job: &Job<'_>) -> Result<Vec<String>, Error> {
        let mut targets = Vec::new();
        for name in job.references.iter().filter(|name| !self.missing.contains(name.as_str())) {
            let is_wanted = match self.jobs.get(&**name) {
                Some(target) => job.state.is_to_do() || target.state == State::New,
                None => job.state.is_to_do() && present::memo(self.cx, name).await?.is_some(),
            };
            if is_wanted {
                targets.push(name.clone());
            }
        }
        Ok(targets)
    }

    async fn finish(&self, job: &Job<'_>, note: Note) -> Result<(), Error> {
        let (note, targets) = (&note, &self.targets(job).await?);
        guards::edit(self.cx, &job.entry.name, |cx, now| async move {
            let mut body = MemoUpdateMemoBody::default();
            // Its owner may have shared it meanwhile, and then it gains nothing to read.
            let has_link = job.state != State::New
                && now.parent.is_empty()
                && !client::live_links(&cx, &now.name).await?.is_empty();
            if now.visibility == Some(Visibility::Private) && !has_link {
                let known = client::references(&now);
                if targets.iter().any(|target| !known.contains(target)) {
                    let all =
                        guards::set_references_request(&now.name, &[&*known, targets].concat());
                    api::memo_set_memo_relations(&cx, all).await?;
                }
                if job.state.is_to_do() && !now.parent.is_empty() {
                    body = complete_comment(&cx, &now, note).await?;
                }
            }
            body.update_time = Some(now.update_time);
            if job.state.is_to_do() {
                body.pinned = note.front.pinned.then_some(true);
                body.state = note.front.archived.then_some(api::State::Archived);
                body.create_time.clone_from(&note.front.created);
                body.update_time.clone_from(&note.front.updated);
            }
            let update = MemoUpdateMemoInput { memo: now.name, body, ..Default::default() };
            api::memo_update_memo(&cx, update).await.map(drop)
        })
        .await
    }
}

/// Gives a comment its files, and returns the rest of what it could not be made with.
async fn complete_comment(
    cx: &Context,
    now: &Memo,
    note: &Note,
) -> Result<MemoUpdateMemoBody, Error> {
    let files: Vec<_> = note.origin.files.iter().map(|file| file.name.clone()).collect();
    if now.attachments.is_empty() && !files.is_empty() {
        api::memo_set_memo_attachments(cx, guards::set_files_request(&now.name, files)).await?;
    }
    Ok(MemoUpdateMemoBody {
        content: Some(note.text.clone()).filter(|text| now.content.is_empty() && !text.is_empty()),
        location: note.origin.place.clone().map_or(Nullable::Absent, Nullable::Value),
        ..Default::default()
    })
}
