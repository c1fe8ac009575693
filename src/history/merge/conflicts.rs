//! The library calls any two edits that touch a conflict. In a note, many are not.

use std::collections::{HashMap, HashSet};

use super::{Place, by_tags, merge};
use crate::{
    history::words::{Counts, is_telling, split},
    markdown::tag_edits::is_only_tags,
};

pub(super) fn between_lines(place: Place<'_>) -> Option<String> {
    let [before, after, now] = place.map(<[_]>::concat);
    beside(place)
        .or_else(|| line_for_line(place))
        .or_else(|| by_words(place))
        .or_else(|| by_tags(&before, &after, &now))
}

/// For a later edit of the lines next to ours, such as a second append.
fn beside([before, after, now]: Place<'_>) -> Option<String> {
    let head = before.iter().zip(after).take_while(|(one, other)| one == other).count();
    let ends = before[head..].iter().rev().zip(after[head..].iter().rev());
    let tail = ends.take_while(|(one, other)| one == other).count();
    let (removed, added) = (&before[head..before.len() - tail], &after[head..after.len() - tail]);
    let find = |lines: &[&str]| now.windows(lines.len().max(1)).position(|run| run == lines);
    let at = match find(added) {
        Some(at) => at,
        None if find(removed).is_some() => return Some(now.concat()),
        // Our lines are gone, and not only reworded.
        None if removed.is_empty() && !share_a_word(added, now) => return Some(now.concat()),
        None if added.is_empty() && head == 0 => 0,
        None if added.is_empty() && tail == 0 => now.len(),
        None => return None,
    };
    Some([&now[..at], removed, &now[at + added.len()..]].concat().concat())
}

pub(super) fn share_a_word(pieces: &[&str], others: &[&str]) -> bool {
    let (text, other) = (pieces.concat(), others.concat());
    let others: HashSet<&str> = split(&other).into_iter().collect();
    split(&text).into_iter().any(|word| is_telling(word) && others.contains(word))
}

/// For an edit that only reworded lines, each of which is still there, once.
pub(super) fn line_for_line([before, after, now]: Place<'_>) -> Option<String> {
    let (left, has) = (Counts::new(after), Counts::new(now));
    let edited = after.iter().zip(before).filter(|(new, old)| new != old);
    let edited: HashMap<&&str, &&str> = edited.collect();
    let is_certain = |(new, old): (&&&str, &&&str)| {
        left.of(new) == 1 && has.of(new) == 1 && !edited.contains_key(old)
    };
    (before.len() == after.len() && edited.iter().all(is_certain))
        .then(|| now.iter().map(|line| **edited.get(line).unwrap_or(&line)).collect())
}

/// A paragraph is one line, so two edits of a line can still be apart. If ours also added or
/// removed a line, words could change places between lines.
fn by_words(place: Place<'_>) -> Option<String> {
    let texts = place.map(<[_]>::concat);
    let words = texts.each_ref().map(|text| split(text));
    let merged = || merge(words.each_ref().map(Vec::as_slice), between_words).ok();
    (place[0].len() == place[1].len()).then(merged)?
}

/// Words typed next to ours may depend on them, as in "six sharp". Tags and new lines do not.
fn between_words([before, after, now]: Place<'_>) -> Option<String> {
    let around = |ours: &[&str]| {
        let starts = 0..=now.len().checked_sub(ours.len())?;
        starts.filter(|at| now[*at..].starts_with(ours)).find_map(|at| {
            let (left, right) = (now[..at].concat(), now[at + ours.len()..].concat());
            let is_apart = |text: &str| text.is_empty() || is_only_tags(text);
            let is_left_apart = left.ends_with('\n') || is_apart(&left);
            let is_right_apart = right.starts_with(['\r', '\n']) || is_apart(&right);
            (is_left_apart && is_right_apart).then_some((left, right))
        })
    };
    // The old words may be back already.
    let old = around(before).filter(|_| !before.is_empty());
    let (left, right) = old.or_else(|| around(after))?;
    Some([left, before.concat(), right].concat())
}
