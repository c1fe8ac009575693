//! The files of the folder that is imported, and which of them a link means.
//!
//! A link is only ever looked up among the files that were listed, so none leads anywhere else.

use std::{collections::HashMap, io::Read};

use cap_std::fs::Dir;
use jiff::{Timestamp, tz::TimeZone};
use memos_mcp_tools::Error;

use super::front_matter::{self, Parts};
use crate::{
    file_text,
    transfer::{Remark, Summary, format::path_key},
};

const MAX_NOTE_BYTES: u64 = 4 << 20;
/// The most that the history can keep when an undo deletes the file.
const MAX_FILE_BYTES: u64 = 64 << 20;

pub(super) struct Vault {
    directory: Dir,
    zone: TimeZone,
    /// In order. Each has `/` between its folders.
    pub paths: Vec<String>,
    /// Places in `paths`, by the key of the file's own name.
    by_name: HashMap<String, Vec<usize>>,
}

impl Vault {
    pub fn open(directory: Dir, summary: &mut Summary) -> Result<Self, Error> {
        let (mut paths, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            let entries = directory.read_dir(format!("./{folder}"));
            let entries = entries.and_then(Iterator::collect).unwrap_or_else(|error| {
                summary.failed.push(Remark::new(&folder, error));
                Vec::new()
            });
            for entry in entries {
                let name = entry.file_name();
                let path = format!("{folder}{}", name.display());
                let mut fail = |why: &str| summary.failed.push(Remark::new(&path, why));
                match entry.metadata() {
                    _ if name.as_encoded_bytes().starts_with(b".") => {}
                    _ if name.to_str().is_none() => fail("Its name is not UTF-8. Rename it."),
                    Err(error) => fail(&error.to_string()),
                    Ok(found) if found.is_dir() => folders.push(path + "/"),
                    Ok(found) if found.len() > MAX_FILE_BYTES => fail("It is over 64 MiB."),
                    Ok(found) if found.is_file() => paths.push(path),
                    Ok(_) => summary.skipped.push(Remark::new(
                        &path,
                        "It is a symbolic link or a special file. Put a copy in its place.",
                    )),
                }
            }
        }
        paths.sort();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (place, path) in paths.iter().enumerate() {
            by_name.entry(path_key(file_name(path))).or_default().push(place);
        }
        Ok(Self { directory, zone: crate::zone::time_zone()?, paths, by_name })
    }

    pub fn size(&self, path: &str) -> u64 {
        self.directory.metadata(path).map_or(0, |found| found.len())
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let read = self.directory.open(path);
        read.and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
            .map_err(|error| Error::other(format!("{path} cannot be read: {error}.")))?;
        Ok(bytes)
    }

    /// A note's front matter and text. The file's own times stand in for any that it lacks.
    pub fn parts(&self, path: &str) -> Result<Parts, Error> {
        if self.size(path) > MAX_NOTE_BYTES {
            return Err(Error::other("A note cannot be over 4 MiB. Split it."));
        }
        let text = file_text::plain::text(self.bytes(path)?)
            .map_err(|why| Error::other(format!("It is {why}. Save it as UTF-8.")))?;
        let mut parts = front_matter::read(&text.text, &self.zone)?;
        let found = self.directory.metadata(path).ok();
        let times = found.iter().flat_map(|found| [found.modified(), found.created()]).flatten();
        let times: Vec<_> =
            times.filter_map(|it| Timestamp::try_from(it.into_std()).ok()).collect();
        let written = |time: &Timestamp| time.strftime("%FT%TZ").to_string();
        // A copy is born when it is copied, and keeps only the time of its last change.
        let earliest = times.iter().filter(|time| time.as_second() > 0).min().map(written);
        let known = &mut parts.known;
        known.created =
            known.created.take().or(earliest.into_iter().chain(known.updated.clone()).min());
        known.updated =
            known.updated.take().or(times.first().map(written).max(known.created.clone()));
        Ok(parts)
    }

    /// The file that `target` means in the note `from`, as Obsidian finds it: beside the note, from
    /// the top of the folder, or else the nearest to the top whose path ends like that.
    pub fn resolve(&self, from: &str, target: &str) -> Option<&str> {
        let target = target.replace('\\', "/");
        [format!("{target}.md"), target].iter().find_map(|target| {
            let places = self.by_name.get(&path_key(file_name(target)))?;
            let named = || places.iter().map(|place| self.paths[*place].as_str());
            let mut wanted = vec![without_dots(target)];
            if !target.starts_with('/') {
                wanted.insert(0, without_dots(&format!("{from}/../{target}")));
            }
            let exact = wanted.iter().flatten().find_map(|wanted| {
                let alike = || named().find(|path| path_key(path) == path_key(wanted));
                named().find(|path| path == wanted).or_else(alike)
            });
            let ending = path_key(&format!("/{target}"));
            let ends_alike = named().filter(|path| path_key(path).ends_with(&ending));
            exact.or_else(|| ends_alike.min_by_key(|path| path.matches('/').count()))
        })
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A note's name without its ending. `None` for any other file.
pub(super) fn note_title(path: &str) -> Option<&str> {
    let (title, ending) = file_name(path).rsplit_once('.')?;
    ["md", "markdown"].contains(&&*ending.to_lowercase()).then_some(title)
}

/// `None` if the path leads out of the folder.
fn without_dots(path: &str) -> Option<String> {
    let mut steps = Vec::new();
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}
