//! Saying what a change did: in one line, and as a diff.

use std::{collections::HashSet, fmt::Write};

use similar::TextDiff;

use super::{
    Change, edits,
    effect::{Effect, Net},
};
use crate::{
    client::{quote, seconds},
    guards::{SavedMemo, Step},
    markdown,
};

/// A change that made more kinds of edit than this is only said to have edited.
const KINDS_OF_EDIT: usize = 3;

/// The fields other than the text that differ, each with its two values.
fn differences(before: &SavedMemo, after: &SavedMemo) -> Vec<(&'static str, String, String)> {
    let values = |memo: &SavedMemo| {
        let place = memo
            .location
            .as_ref()
            .map(|(name, north, east)| format!("{name} {} {}", north.0, east.0));
        [
            ("visibility", memo.audience.visibility.to_string()),
            ("space", memo.audience.space.clone()),
            ("state", if memo.archived { "ARCHIVED" } else { "NORMAL" }.to_owned()),
            ("pinned", memo.pinned.to_string()),
            ("date", memo.create_time.clone()),
            ("location", place.unwrap_or_default()),
        ]
    };
    let pairs = values(before).into_iter().zip(values(after));
    pairs
        .filter(|(old, new)| old != new)
        .map(|((field, old), (_, new))| (field, old, new))
        .collect()
}

/// What was done to a memo. `None` if only its files or references moved its update time.
/// `edit` is what to say in place of "edited".
fn verb(
    before: Option<&SavedMemo>,
    after: Option<&SavedMemo>,
    edit: Option<&str>,
) -> Option<String> {
    let (before, after) = match (before, after) {
        (None, _) => return Some("created".to_owned()),
        (_, None) => return Some("deleted".to_owned()),
        (Some(before), Some(after)) => (before, after),
    };
    let word = |(field, _, new): (&str, String, String)| match (field, &*new) {
        ("state", "ARCHIVED") => "archived".to_owned(),
        ("state", _) => "restored".to_owned(),
        ("pinned", "true") => "pinned".to_owned(),
        ("pinned", _) => "unpinned".to_owned(),
        ("visibility", _) => format!("set to {new}"),
        _ => format!("changed the {field} of"),
    };
    let mut words: Vec<String> = differences(before, after).into_iter().map(word).collect();
    if before.content != after.content {
        words.insert(0, edit.unwrap_or("edited").to_owned());
    }
    let is_redated = !after.update_time.is_empty()
        && seconds(&after.update_time) != seconds(&before.update_time);
    if words.is_empty() && is_redated {
        words.push("changed the update time of".to_owned());
    }
    (!words.is_empty()).then(|| words.join(" and "))
}

fn sign<K, T>(thing: &Net<K, T>) -> (&'static str, char) {
    match (&thing.before, &thing.after) {
        (None, _) => ("added", '+'),
        (_, None) => ("removed", '-'),
        _ => ("moved", '~'),
    }
}

/// Such as `archived 25 memos`, or `renamed #a to #b in the memo "Trip"; added 1 file`.
pub fn summary(change: &Change) -> String {
    let effect = Effect::of(&change.steps);
    // The verb, the noun, how many, and the first one's own name.
    let mut groups: Vec<(String, &str, usize, String)> = Vec::new();
    let mut count = |verb: String, noun, label: String| match groups
        .iter_mut()
        .find(|group| group.0 == verb && group.1 == noun)
    {
        Some(group) => group.2 += 1,
        None => groups.push((verb, noun, 1, label)),
    };
    let edits = effect.memos.iter().map(|memo| {
        let (before, after) = (&memo.before?.content, &memo.after?.content);
        (before != after).then(|| edits::phrase(before, after))?
    });
    let edits: Vec<Option<String>> = edits.collect();
    let is_short = edits.iter().flatten().collect::<HashSet<_>>().len() <= KINDS_OF_EDIT;
    for (memo, edit) in effect.memos.iter().zip(&edits) {
        let edit = edit.as_deref().filter(|_| is_short);
        if let (Some(verb), Some(saved)) =
            (verb(memo.before, memo.after, edit), memo.after.or(memo.before))
        {
            let noun = if saved.parent.is_empty() { "memo" } else { "comment" };
            count(verb, noun, markdown::title(&saved.content));
        }
    }
    for file in &effect.files {
        let filename =
            file.before.or(file.after).map(|saved| saved.filename.chars().take(60).collect());
        count(sign(file).0.to_owned(), "file", filename.unwrap_or_default());
    }
    effect
        .references
        .iter()
        .for_each(|one| count(sign(one).0.to_owned(), "reference", String::new()));
    effect
        .reactions
        .iter()
        .for_each(|one| count(sign(one).0.to_owned(), "reaction", String::new()));
    let phrase = |(verb, noun, count, label): (String, &str, usize, String)| match count {
        1 if label.is_empty() => format!("{verb} 1 {noun}"),
        1 => format!("{verb} the {noun} {}", quote(&label)),
        _ => format!("{verb} {count} {noun}s"),
    };
    let mut phrases: Vec<String> = groups.into_iter().take(8).map(phrase).collect();
    if phrases.is_empty() {
        let reordered = !effect.file_orders.is_empty();
        phrases.push(if reordered { "reordered files" } else { "moved an update time" }.to_owned());
    }
    phrases.join("; ")
}

/// The memos and comments that a change concerns.
pub fn memos_of(change: &Change) -> Vec<String> {
    let mut seen = HashSet::new();
    let names = change.steps.iter().flat_map(Step::memos);
    names.filter(|name| seen.insert(*name)).map(str::to_owned).collect()
}

/// Each thing that a change did, for a person to read.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub fn diff(change: &Change) -> String {
    let effect = Effect::of(&change.steps);
    let mut text = String::new();
    let mut line = |line: String| writeln!(text, "{line}").unwrap_or_default();
    for memo in &effect.memos {
        let Some(verb) = verb(memo.before, memo.after, None) else { continue };
        line(format!("{verb} {}", memo.key));
        if let (Some(before), Some(after)) = (memo.before, memo.after) {
            for (field, old, new) in differences(before, after) {
                line(format!("  {field}: {old} -> {new}"));
            }
        }
        let content = |saved: Option<&SavedMemo>| {
            saved.map_or(String::new(), |it| format!("{}\n", it.content))
        };
        let (before, after) = (content(memo.before), content(memo.after));
        let lines = TextDiff::from_lines(&before, &after);
        for edit in lines.grouped_ops(1).iter().flatten().flat_map(|op| lines.iter_changes(op)) {
            line(format!("  {} {}", edit.tag(), edit.value().trim_end()));
        }
    }
    for file in &effect.files {
        let filename = file.before.or(file.after).map_or("", |saved| &saved.filename);
        line(format!("{} file {} {}", sign(file).1, file.key, quote(filename)));
    }
    for reference in &effect.references {
        line(format!(
            "{} reference from {} to {}",
            sign(reference).1,
            reference.key.0,
            reference.key.1
        ));
    }
    for reaction in &effect.reactions {
        line(format!("{} reaction {} on {}", sign(reaction).1, reaction.key.2, reaction.key.0));
    }
    text
}
