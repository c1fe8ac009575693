//! What a result says beside its hits, so that finding nothing is not taken for there being nothing.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::page::{size, take};
use crate::{
    markdown::passages,
    search::{Body, Results, Search, Source, Unread},
};

const FILES_NAMED: usize = 5;
const PROBLEM_CHARS: usize = 150;

#[derive(Debug, Serialize, JsonSchema)]
pub struct NotSearched {
    pub name: String,
    pub filename: String,
    pub reason: String,
}

/// What limits every page of this search.
pub(super) fn about_the_search(search: &Search, results: &Results) -> Vec<String> {
    let unread = search.uses_notebook().then(|| results.unread());
    unread.as_ref().and_then(still_unread).into_iter().collect()
}

fn still_unread(unread: &Unread) -> Option<String> {
    let parts = [
        unread
            .older_memos
            .then(|| "older memos (but for the newest with the exact words)".to_owned()),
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

/// Advice for a search that found no memo. Each sentence is given only if it could find one.
pub(super) fn what_would_help(
    search: &Search,
    results: &Results,
    has_unread_archive: bool,
) -> Vec<String> {
    let criteria = search.criteria;
    let mut advice = Vec::new();
    if criteria.archived == [false] && results.has_archived_match() {
        advice.push("Archived memos match: give `state` ALL.");
    } else if has_unread_archive {
        advice.push("Archived memos were not searched: give `state` ALL.");
    }
    if criteria.like.is_none() && results.has_match_ruled_out() {
        advice.push("Memos have these words, but the other arguments rule them out.");
    }
    if advice.is_empty() && results.near.is_empty() && !criteria.query.is_empty() {
        advice.push("No memo has these words. Try synonyms, joined with OR.");
    }
    advice.into_iter().map(str::to_owned).collect()
}

/// The newest of the files whose text could not be read, within `room` bytes.
pub(super) fn not_searched(
    results: &Results,
    mut room: usize,
    sources: &mut Vec<Source>,
    notices: &mut Vec<String>,
) -> Vec<NotSearched> {
    let mut files = Vec::new();
    for root in &results.candidates {
        for owner in root.with_thread() {
            let unreadable = owner
                .files
                .iter()
                .filter(|file| matches!(file.body, Body::Unreadable(_) | Body::Failed(_)));
            files.extend(unreadable.map(|file| (*root, owner, file)));
        }
    }
    files.sort_unstable_by_key(|(_, owner, file)| (Reverse(owner.created), &file.name));
    let mut named = Vec::new();
    for (root, owner, file) in files.iter().take(FILES_NAMED) {
        let reason = match &file.body {
            Body::Unreadable(reason) => reason.to_string(),
            _ => "could not be downloaded".to_owned(),
        };
        let file = NotSearched {
            name: file.name.clone(),
            filename: passages::around(&file.filename, 0).to_owned(),
            reason,
        };
        if take(&mut room, size(&file)) {
            named.push(file);
            sources.extend([Source::new(root, root), Source::new(root, owner)]);
        }
    }
    if named.len() < files.len() {
        notices.push(format!("In all, {} files could not be searched.", files.len()));
    }
    named
}
