//! Reading front matter. Each key is read by itself, so that what is not understood can stay as it
//! was written, and a template's `{{date}}` spoils no other key.

use std::collections::HashMap;

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use memos_mcp_tools::Error;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    markdown::tags::{bare, is_tag_character},
    transfer::format::{self, FrontMatter, Origin},
};

const CREATED: [&str; 5] = ["created", "date", "createdat", "datecreated", "creationdate"];
const UPDATED: [&str; 5] = ["updated", "modified", "updatedat", "datemodified", "lastmod"];

#[derive(Default)]
pub(super) struct Parts {
    pub known: FrontMatter,
    pub tags: Vec<String>,
    /// The other lines of the front matter.
    pub unknown: String,
    pub warnings: Vec<String>,
    pub body: String,
}

pub(super) fn read(file: &str, zone: &TimeZone) -> Result<Parts, Error> {
    // In an export that no editor has converted, a carriage return is the memo's own.
    if file.starts_with("---\n")
        && file.contains('\r')
        && let parts = read_lines(file, zone)?
        && parts.known.memos.is_some()
    {
        return Ok(parts);
    }
    read_lines(&file.replace("\r\n", "\n").replace('\r', "\n"), zone)
}

fn read_lines(file: &str, zone: &TimeZone) -> Result<Parts, Error> {
    let (entries, body) = split(file).unwrap_or((Vec::new(), file));
    let mut parts = Parts { body: body.to_owned(), ..Parts::default() };
    for entry in entries {
        if parts.take(&entry, zone)?.is_none() {
            parts.unknown.push_str(&entry);
        }
    }
    Ok(parts)
}

/// The lines of each key, and the text below them. `None` if the file has no front matter.
fn split(file: &str) -> Option<(Vec<String>, &str)> {
    let mut rest = file.trim_start();
    let mut next_line = || {
        let line = rest.split_inclusive('\n').next()?;
        rest = &rest[line.len()..];
        Some(line)
    };
    next_line().filter(|line| line.trim_end() == "---")?;
    let mut entries: Vec<String> = Vec::new();
    loop {
        let line = next_line()?;
        if matches!(line.trim_end(), "---" | "...") {
            break;
        }
        let goes_on = line.starts_with([' ', '\t', '\n', '-', ']', '}']);
        match entries.last_mut() {
            Some(entry) if goes_on => entry.push_str(line),
            _ => entries.push(line.to_owned()),
        }
    }
    // Text between two rules is no front matter.
    let first = entries.iter().find(|it| !it.trim().is_empty() && !it.starts_with('#'));
    let has_key = first.map_or(entries.concat().trim().is_empty(), |it| it.contains(':'));
    has_key.then_some((entries, rest))
}

impl Parts {
    /// `None` if the entry is not understood.
    fn take(&mut self, entry: &str, zone: &TimeZone) -> Result<Option<()>, Error> {
        let key = entry.split(':').next().unwrap_or_default();
        let key = key.to_lowercase().replace([' ', '_', '-', '"', '\''], "");
        let known = &mut self.known;
        let time = match &*key {
            "memos" if entry.contains("format") => {
                known.memos = Some(origin(entry)?);
                return Ok(Some(()));
            }
            "pinned" | "pin" => return Ok(value(entry).map(|pinned| known.pinned = pinned)),
            "archived" => return Ok(value(entry).map(|archived| known.archived = archived)),
            "tags" | "tag" => return Ok(tags(entry).map(|tags| self.tags.extend(tags))),
            key if CREATED.contains(&key) && known.created.is_none() => &mut known.created,
            key if UPDATED.contains(&key) && known.updated.is_none() => &mut known.updated,
            _ => return Ok(None),
        };
        let Some(written) = value::<String>(entry) else { return Ok(None) };
        *time = instant(&written, zone);
        if time.is_none() && written.contains(|letter: char| letter.is_ascii_digit()) {
            self.warnings.push(format!(
                "{written:?} is not a date like 2026-03-14, so it stays in the text and the \
                 file's own date is used."
            ));
        }
        Ok(time.as_ref().map(drop))
    }
}

fn parse<T: DeserializeOwned>(entry: &str) -> Result<Option<T>, serde_saphyr::Error> {
    let options = serde_saphyr::options! { with_snippet: false };
    let map: HashMap<String, T> = serde_saphyr::from_str_with_options(entry, options)?;
    Ok(map.into_values().next())
}

fn value<T: DeserializeOwned>(entry: &str) -> Option<T> {
    parse(entry).ok()?
}

fn origin(entry: &str) -> Result<Origin, Error> {
    let read = parse::<Origin>(entry);
    // A newer format may not fit our types.
    let version = match &read {
        Ok(origin) => origin.as_ref().map(|origin| origin.format),
        Err(_) => value::<Value>(entry).and_then(|origin| origin["format"].as_u64()),
    };
    if version > Some(format::VERSION) {
        return Err(Error::other("It is in a newer format. Update memos-mcp to import it."));
    }
    let damaged = |why: String| Error::other(format!("Its `memos` key is damaged: {why}."));
    let origin = read.map_err(|error| damaged(error.to_string()))?.unwrap_or_default();
    match origin.name.strip_prefix("memos/") {
        Some(id) if crate::client::new_id(Some(id)).is_ok_and(|valid| valid == id) => Ok(origin),
        _ => Err(damaged("it needs a `name` like memos/abc".to_owned())),
    }
}

/// A list, or one text with commas or spaces. What Memos takes in no tag becomes a hyphen.
fn tags(entry: &str) -> Option<Vec<String>> {
    // To YAML, `tags: #a #b` has only a comment.
    let entry = entry.replace(" #", " ").replace("[#", "[").replace(",#", ",");
    let typed = match value::<Option<Vec<Option<String>>>>(&entry) {
        Some(list) => list.into_iter().flatten().flatten().collect(),
        None => {
            let text = value::<String>(&entry)?;
            let separator = if text.contains(',') { ',' } else { ' ' };
            text.split(separator).map(str::to_owned).collect::<Vec<_>>()
        }
    };
    let tags = typed.iter().map(|tag| {
        let words = bare(tag).split(|letter| !is_tag_character(letter));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
    });
    Some(tags.filter(|tag| !tag.is_empty()).collect())
}

/// The time as Memos takes it. Only dates that begin with their year are certain.
fn instant(written: &str, zone: &TimeZone) -> Option<String> {
    let written = written.trim_matches([' ', '[', ']']).replace('/', "-");
    if let Some(Ok(in_utc)) = written.strip_suffix('Z').map(str::parse::<DateTime>) {
        return Some(format!("{}Z", in_utc.strftime("%FT%T")));
    }
    let with_offset = written.replace(" +", "+").replace(" -", "-").parse::<Timestamp>();
    let time = with_offset.or_else(|_| zone.to_timestamp(written.parse()?)).ok()?;
    Some(time.strftime("%FT%TZ").to_string())
}
