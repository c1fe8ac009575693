//! What a result says beside its hits, so that finding nothing is not taken for there being nothing.

use std::{cmp::Reverse, collections::BTreeMap};

use schemars::JsonSchema;
use serde::Serialize;

use super::parts;
use crate::search::{Body, File, Match, Results, Search, Unconfirmed, Unread};

const FILES_NAMED: usize = 5;
const PROBLEM_CHARS: usize = 150;
const LANGUAGES_NAMED: usize = 4;
/// One note in this many can seem to be in a language by chance.
const RAREST_LANGUAGE: usize = 100;

#[derive(Debug, Serialize, JsonSchema)]
pub struct NotSearched {
    pub name: String,
    pub filename: String,
    pub reason: String,
    /// Only on other people's files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creator: Option<String>,
}

pub(super) fn still_unread(unread: &Unread) -> Option<String> {
    let parts = [
        unread
            .older_memos
            .then(|| "older memos (but for the newest with the exact words)".to_owned()),
        unread.others_notes.then(|| "some memos and comments by others".to_owned()),
        (unread.threads > 0).then(|| format!("the comments on {} memo(s)", unread.threads)),
        (unread.files > 0).then(|| format!("{} file(s)", unread.files)),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    let way_out = match unread.problem {
        Some(problem) => {
            format!("Reading failed: {}", problem.chars().take(PROBLEM_CHARS).collect::<String>())
        }
        None if unread.is_too_large => {
            "The notebook is larger than search can hold: narrow with dates or exact words."
                .to_owned()
        }
        None => "Search again shortly for the rest.".to_owned(),
    };
    (!parts.is_empty()).then(|| format!("Still unread: {}. {way_out}", parts.join(", ")))
}

pub(super) fn more_duplicates(groups: &[Vec<Match>], page_size: usize) -> Option<String> {
    let largest = groups.iter().map(Vec::len).max()?;
    (groups.len() > page_size || largest > page_size.max(2)).then(|| {
        let count = groups.len();
        format!("There are {count} group(s), of up to {largest} memos. Raise `page_size` for all.")
    })
}

/// Advice for a search that found no memo. Each sentence is given only if it could find one.
pub(super) fn what_would_help(
    search: &Search,
    results: &Results,
    has_unread_archive: bool,
) -> Vec<String> {
    let criteria = search.criteria;
    let mut advice = Vec::new();
    if criteria.archived == [false] && !criteria.duplicates && results.has_archived_match() {
        return vec!["Archived memos match: give `state` ALL.".to_owned()];
    }
    if has_unread_archive {
        advice.push("Archived memos were not searched: give `state` ALL.".to_owned());
    }
    if !criteria.query.has_terms() || criteria.like.is_some() || criteria.duplicates {
        return advice;
    }
    if results.has_match_ruled_out() {
        advice.push("Memos have these words, but the other arguments rule them out.".to_owned());
        return advice;
    }
    if advice.is_empty() && results.near.is_empty() && still_unread(&results.unread()).is_none() {
        let is_old = results.as_of().is_some();
        let miss =
            if is_old { "No memo had these words at `as_of`." } else { "No memo has these words." };
        advice.push(miss.to_owned());
    }
    if criteria.with_also.is_none() {
        advice.push(match languages(results) {
            Some(languages) => format!("The notes are in {languages}. Try other words in `also`."),
            None => "Try other words in `also`.".to_owned(),
        });
    }
    let notes = results.candidates.iter().flat_map(|root| criteria.searched(root));
    let is_unread = |file: &&File| file.is_picture() && matches!(file.body, Body::Skipped);
    let pictures = notes.flat_map(|note| &note.files).filter(is_unread).count();
    advice
        .extend((pictures > 0).then(|| format!("The text in {pictures} picture(s) was not read.")));
    advice
}

/// The commonest first.
fn languages(results: &Results) -> Option<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for language in results.candidates.iter().filter_map(|note| note.words.language()) {
        *counts.entry(language).or_default() += 1;
    }
    let least = counts.values().sum::<usize>() / RAREST_LANGUAGE;
    let mut names: Vec<&str> = counts.keys().copied().filter(|name| counts[name] > least).collect();
    names.sort_by_key(|name| Reverse(counts[name]));
    names.truncate(LANGUAGES_NAMED);
    (!names.is_empty()).then(|| names.join(", "))
}

/// The newest of the files whose text could not be read: those of the memos that were found, or
/// anyone's if none was.
pub(super) fn not_searched(
    search: &Search,
    results: &Results,
    unconfirmed: &mut Unconfirmed,
    notices: &mut Vec<String>,
) -> Vec<NotSearched> {
    let mut files = Vec::new();
    let roots = if results.all.is_empty() { &results.candidates } else { &results.all };
    for &root in roots.iter().filter(|_| search.criteria.query.has_terms()) {
        for owner in search.criteria.searched(root) {
            files.extend(owner.files.iter().filter_map(|it| Some((root, owner, it, reason(it)?))));
        }
    }
    if files.len() > FILES_NAMED {
        notices.push(format!("In all, {} files could not be searched whole.", files.len()));
    }
    files.sort_unstable_by_key(|&(_, owner, file, _)| (Reverse(owner.created), &file.name));
    let named = files.into_iter().take(FILES_NAMED).map(|(root, owner, file, reason)| {
        unconfirmed.add(root, owner);
        let creator = (owner.creator != search.me).then(|| owner.creator.clone());
        NotSearched {
            name: file.name.clone(),
            filename: parts::label(&file.filename),
            reason,
            creator,
        }
    });
    named.collect()
}

fn reason(file: &File) -> Option<String> {
    match &file.body {
        Body::Unreadable(reason) => Some(reason.to_string()),
        Body::Failed => Some("could not be downloaded or read just now".to_owned()),
        Body::Text(read, ..) => read.unread.as_ref().map(|part| format!("not read: {part}")),
        Body::Unread | Body::Skipped => None,
    }
}
