//! Deciding what becomes of each note, and asking once, before anything is written.

use std::collections::{HashMap, HashSet};

use memos_mcp_tools::{Context, Error, Risky};

use super::{
    Entry, Source,
    note::Note,
    present::{Found, Present, UNFINISHED},
};
use crate::{
    api::{Memo, Visibility},
    client::{self, HiddenTags, StorageLimits, seconds, stable_hash},
    guards,
    markdown::Document,
    transfer::{Remark, Summary, take_turns},
};

/// A note that Memos has, or is to get.
pub(super) struct Job<'a> {
    pub entry: &'a Entry,
    pub state: State,
    /// Whether the memo is whole only after a second step, once all others exist.
    pub has_second_step: bool,
    pub is_private: bool,
    pub references: Vec<String>,
    pub files: usize,
    pub was_shared: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    New,
    Unfinished,
    Same,
    Different,
}

impl State {
    pub fn is_to_do(self) -> bool {
        matches!(self, Self::New | Self::Unfinished)
    }
}

/// The jobs come in the order of the entries.
pub(super) async fn make<'a>(
    cx: &Context,
    source: &'a Source,
    is_dry: bool,
    summary: &mut Summary,
) -> Result<Vec<Job<'a>>, Error> {
    let (limits, hidden_tags) = (client::limits(cx).await?, HiddenTags::of(cx));
    let present = Present::read(cx, source.entries.len()).await?;
    let (mut jobs, mut to_ask, mut too_long) = (Vec::new(), Vec::new(), Vec::new());
    let (mut is_private, mut hidden, mut linked) = (HashMap::new(), HashSet::new(), HashSet::new());
    // A memo may have got its tag after its note was saved.
    let mut hidden_since = HashSet::new();
    if !hidden_tags.is_empty() {
        hidden_since = client::hidden_among(cx, source.names.values().cloned().collect()).await?;
    }
    for entry in &source.entries {
        take_turns(cx).await?;
        let note = match source.note(entry) {
            Ok(note) => note,
            Err(error) => {
                summary.failed.push(Remark::new(&entry.path, error));
                continue;
            }
        };
        linked.extend(note.origin.files.iter().map(|file| file.path.clone()));
        let parent = entry.parent.as_ref();
        if hidden_tags.are_in(&note.text)
            || hidden_since.contains(&entry.name)
            || parent.is_some_and(|it| hidden.contains(it))
        {
            hidden.insert(&entry.name);
            continue;
        }
        let mut skip = |why: &str| summary.skipped.push(Remark::new(&entry.path, why));
        if entry.is_by_another {
            skip("It is another person's comment, and would appear as yours.");
            continue;
        }
        let found = present.find(cx, &entry.name, parent.is_some()).await?;
        let job = Job::new(entry, &note, found);
        match (job.state, parent.map(|parent| is_private.get(parent))) {
            (State::Same, _) => summary.unchanged += 1,
            (State::Different, _) if note.origin.format > 0 => {
                skip("Its memo has another text, which stays. Delete the memo to get this one.");
            }
            (State::Different, _) => {
                skip("Its memo has another text, which stays. Rename the file to import it anew.");
            }
            (_, Some(None)) => {
                skip("It is a comment on a note that was left out.");
                continue;
            }
            (_, Some(Some(false))) => {
                skip("It is a comment on a shared memo, so others would see it.");
                continue;
            }
            _ if limits.content_bytes.is_some_and(|limit| note.text.len() > limit) => {
                too_long.push((&entry.path, note.text.len()));
                continue;
            }
            _ => {
                let mut passed = check_files(source, &note, &limits);
                if passed.is_ok() && cx.risky() != Risky::Allow {
                    passed = check_or_keep(cx, &note, &mut to_ask).await;
                }
                if let Err(error) = passed {
                    summary.failed.push(Remark::new(&entry.path, error));
                    continue;
                }
                summary
                    .warnings
                    .extend(note.warnings.iter().map(|it| Remark::new(&entry.path, it)));
            }
        }
        let is_under_private = parent.is_none_or(|parent| is_private.get(parent) == Some(&true));
        is_private.insert(&entry.name, job.is_private && is_under_private);
        jobs.push(job);
    }
    name_too_long(&too_long, &limits, summary);
    summary.hidden = hidden.len();
    let is_unused = |path: &&String| !linked.contains(*path) && !source.names.contains_key(*path);
    let unused = source.vault.paths.iter().filter(is_unused);
    summary.skipped.extend(unused.map(|path| Remark::new(path, "No note links to it.")));
    if !is_dry {
        guards::uploads_own_files(cx);
        guards::check_plan(cx, &to_ask, guards::Source::Notebook).await?;
    }
    Ok(jobs)
}

impl<'a> Job<'a> {
    fn new(entry: &'a Entry, note: &Note, found: Option<Found>) -> Self {
        let Note { text, front, origin, .. } = note;
        let is_comment = entry.parent.is_some();
        let has_text = |found: Found, text: &str| found.text_hash == stable_hash(text);
        // A comment cannot be made with a date, so it is unfinished until it has its own.
        let is_undated = |found: Found| {
            front.created.as_ref().is_some_and(|created| seconds(created) != found.created)
                && (has_text(found, text) || has_text(found, ""))
        };
        let state = match found {
            None => State::New,
            Some(found) if found.created == seconds(UNFINISHED) => State::Unfinished,
            Some(found) if is_comment && is_undated(found) => State::Unfinished,
            Some(found) if has_text(found, text) => State::Same,
            Some(_) => State::Different,
        };
        let has_links = !origin.files.is_empty() || !origin.references.is_empty();
        Self {
            entry,
            state,
            has_second_step: is_comment || has_links || front.pinned || front.archived,
            is_private: found.is_none_or(|found| found.is_private),
            references: origin.references.clone(),
            files: origin.files.len(),
            was_shared: origin.visibility.as_ref().is_some_and(|it| *it != Visibility::Private),
        }
    }
}

/// Gives all of them the one setting that takes the longest.
fn name_too_long(notes: &[(&String, usize)], limits: &StorageLimits, summary: &mut Summary) {
    let why = format!(
        "It is over Memos' limit of {} bytes. Have an admin raise \"Content length limit\" in \
         Memos' settings to {}, and import again.",
        limits.content_bytes.unwrap_or(0),
        notes.iter().map(|(_, bytes)| *bytes).max().unwrap_or(0),
    );
    summary.failed.extend(notes.iter().map(|(path, _)| Remark::new(path, &why)));
}

fn check_files(source: &Source, note: &Note, limits: &StorageLimits) -> Result<(), Error> {
    for file in &note.origin.files {
        let bytes = source.vault.size(&file.path);
        if let Some(limit) = limits.upload_bytes.filter(|limit| bytes > *limit as u64) {
            return Err(Error::refused(format!(
                "Its file {} has {bytes} bytes, and Memos takes {limit}. An admin can raise \
                 \"Maximum upload size\" in Memos' settings. Then import again.",
                file.path
            )));
        }
    }
    Ok(())
}

/// Only a note that loads something remote is kept for the question. The gate sees any other now.
async fn check_or_keep(
    cx: &Context,
    note: &Note,
    to_ask: &mut Vec<guards::Write<'static>>,
) -> Result<(), Error> {
    guards::keep_bookmarks_of(cx, &note.text);
    let (name, content) = (note.origin.name.clone(), note.text.clone());
    let write = guards::Write::new_memo(Memo { name, content, ..Default::default() });
    if cx.risky() == Risky::Ask && !Document::parse(&note.text).remote_embeds().is_empty() {
        to_ask.push(write);
        return Ok(());
    }
    guards::check_plan(cx, &[write], guards::Source::Notebook).await
}
