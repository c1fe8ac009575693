//! Making memos of a folder of Markdown files.
//!
//! Nothing but Memos itself remembers how far a run came. A note is read again at each step, so
//! that only names stay in memory.

mod front_matter;
mod note;
mod plan;
mod present;
mod vault;
mod write;

use std::{
    collections::{HashMap, HashSet},
    iter::successors,
};

use cap_std::fs::Dir;
use memos_mcp_tools::{Context, Error};
use unicode_normalization::UnicodeNormalization;

use self::{
    note::Note,
    vault::{Vault, note_title},
};
use super::{Remark, Summary, take_turns};
use crate::{
    client::{self, stable_hash},
    guards,
};

/// Far deeper than people reply, and an end to a thread that loops.
const MAX_DEPTH: usize = 64;

/// The notes of a folder, each with the memo that it stands for.
struct Source {
    vault: Vault,
    /// The memo's full name, by the note's path.
    names: HashMap<String, String>,
    /// Each comment comes after what it is on.
    entries: Vec<Entry>,
}

#[derive(Clone, Default)]
struct Entry {
    path: String,
    name: String,
    /// For a comment, the nearest thing above it that is the caller's own.
    parent: Option<String>,
    /// How many of those it is below a memo.
    depth: usize,
    is_by_another: bool,
}

pub(super) async fn run(cx: &Context, directory: Dir, is_dry: bool) -> Result<Summary, Error> {
    let cx = &if is_dry { cx.clone() } else { guards::lock_imports(cx).await? };
    let mut summary = Summary::default();
    let source = Source::read(cx, Vault::open(directory, &mut summary)?, &mut summary).await?;
    if source.names.is_empty() && summary.failed.is_empty() {
        return Err(Error::arguments("The folder has no notes: no file in it ends in .md."));
    }
    let jobs = plan::make(cx, &source, is_dry, &mut summary).await?;
    let done = match is_dry {
        true => jobs.iter().collect(),
        false => write::all(cx, &source, &jobs, &mut summary).await,
    };
    for job in done.into_iter().filter(|job| job.state.is_to_do()) {
        summary.notes += 1;
        summary.files += job.files;
        summary.were_shared += usize::from(job.was_shared);
    }
    Ok(summary)
}

impl Source {
    async fn read(cx: &Context, vault: Vault, summary: &mut Summary) -> Result<Self, Error> {
        let me = client::me(cx).await?;
        let (mut notes, mut attached) = (Vec::new(), HashSet::new());
        for path in vault.paths.iter().filter(|path| note_title(path).is_some()) {
            take_turns(cx).await?;
            // Two users of one Memos may import the same folder, and cannot share an id.
            let id = stable_hash(&format!("{}/{}", me.name, path.nfc()));
            let mut entry =
                Entry { path: path.clone(), name: format!("memos/{id:016x}"), ..Entry::default() };
            // A note that cannot be read is reported later. Links to it work once it is mended.
            if let Some(origin) = vault.parts(path).ok().and_then(|parts| parts.known.memos) {
                (entry.name, entry.parent) = (origin.name, origin.comment_on);
                entry.is_by_another = origin.author.is_some();
                attached.extend(origin.files.into_iter().map(|file| file.path));
            }
            notes.push(entry);
        }
        // A memo's file may be Markdown too.
        notes.retain(|entry| !attached.contains(&entry.path));
        let names = notes.iter().map(|entry| (entry.path.clone(), entry.name.clone())).collect();

        let (mut by_name, mut entries) = (HashMap::new(), Vec::new());
        for entry in &notes {
            by_name.entry(&entry.name).or_insert(entry);
        }
        for entry in &notes {
            if let Some(first) = by_name.get(&entry.name).filter(|first| first.path != entry.path) {
                let why =
                    format!("It stands for the same memo as {}. Keep one of them.", first.path);
                summary.failed.push(Remark::new(&entry.path, why));
                continue;
            }
            let up = |name: &String| by_name.get(name)?.parent.clone();
            let mut above: Vec<_> = successors(entry.parent.clone(), up).take(MAX_DEPTH).collect();
            above.retain(|name| by_name.get(name).is_none_or(|it| !it.is_by_another));
            let parent = above.first().or(entry.parent.as_ref()).cloned();
            entries.push(Entry { parent, depth: above.len(), ..entry.clone() });
        }
        entries.sort_by_key(|entry| entry.depth);
        Ok(Self { vault, names, entries })
    }

    fn note(&self, entry: &Entry) -> Result<Note, Error> {
        note::read(&self.vault, &self.names, &entry.path)
    }
}
