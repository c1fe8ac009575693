//! Taking one edit out of a text that has been edited since.
//!
//! `similar` merges the lines, and then the words of the lines that both sides changed. A merge
//! guesses where texts repeat or move, so `doubts` has the last word.

mod conflicts;
mod doubts;
#[cfg(test)]
mod random_edits;
#[cfg(test)]
mod tests;

use similar::{Algorithm, MergeResolution, TextMerge};

use super::words::{Counts, changed_tags, split};
use crate::markdown::tag_edits;

/// One place: before the edit, after it, and now.
#[derive(Debug, PartialEq)]
pub(super) struct Clash {
    pub before: String,
    pub after: String,
    pub now: String,
}

/// The lines or the words of one place: before the edit, after it, and now.
type Place<'a> = [&'a [&'a str]; 3];

impl Clash {
    fn at(place: Place<'_>) -> Self {
        let [before, after, now] = place.map(<[_]>::concat);
        Self { before, after, now }
    }
}

/// `now`, without the edit that turned `before` into `after`.
pub(super) fn take_back(before: &str, after: &str, now: &str) -> Result<String, Clash> {
    if now == after {
        return Ok(before.to_owned());
    }
    if before == after || now == before {
        return Ok(now.to_owned());
    }
    by_lines(before, after, now).or_else(|clash| by_tags(before, after, now).ok_or(clash))
}

fn by_lines(before: &str, after: &str, now: &str) -> Result<String, Clash> {
    // A last line has no line ending until something is appended, which does not change it.
    let ending =
        if [before, after, now].iter().any(|text| text.contains("\r\n")) { "\r\n" } else { "\n" };
    let texts = [before, after, now].map(|text| [text, ending].concat());
    let lines = texts.each_ref().map(|text| lines(text));
    let whole = lines.each_ref().map(Vec::as_slice);
    doubts::check_look_alikes(whole)?;
    let merged = merge(whole, conflicts::between_lines)
        .or_else(|clash| conflicts::line_for_line(whole).ok_or(clash))?;
    doubts::check_nothing_moved(whole, &merged)?;
    let text = merged.strip_suffix(ending).or_else(|| merged.strip_suffix('\n'));
    Ok(text.unwrap_or(&merged).to_owned())
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// A tag that only this edit can have put in the text is taken back wherever it stands now.
fn by_tags(before: &str, after: &str, now: &str) -> Option<String> {
    let (removed, added) = changed_tags(before, after)?;
    let [had, left, has] = [before, after, now].map(|text| Counts::new(&split(text)));
    if added.iter().any(|tag| had.of(tag) > 0 || has.of(tag) > left.of(tag)) {
        return None;
    }
    match (&removed[..], &added[..]) {
        ([], tags) => Some(tags.iter().fold(now.to_owned(), |text, tag| {
            tag_edits::remove(&text, &[tag[1..].to_owned()], &tag[1..])
        })),
        ([old], [new]) => {
            Some(split(now).into_iter().map(|word| if word == *new { old } else { word }).collect())
        }
        _ => None,
    }
}

type Resolve = fn(Place<'_>) -> Option<String>;

/// Merges lines or words. Where the edit and a later one touch, `resolve` has a try.
///
/// A piece that repeats can match either of two. So the merge must come out the same from both ends.
fn merge(whole: Place<'_>, resolve: Resolve) -> Result<String, Clash> {
    let merged = merge_from_one_end(whole, false, resolve)?;
    if merged == merge_from_one_end(whole, true, resolve)? {
        Ok(merged)
    } else {
        Err(Clash::at(whole))
    }
}

fn merge_from_one_end(
    whole: Place<'_>,
    is_backwards: bool,
    resolve: Resolve,
) -> Result<String, Clash> {
    // The library merges lines, so each piece is written as one.
    let [before, after, now] = whole.map(|pieces| {
        let mut lines: Vec<String> = pieces.iter().map(|piece| format!("{piece:?}\n")).collect();
        if is_backwards {
            lines.reverse();
        }
        lines.concat()
    });
    let mut parts = Vec::new();
    // This one matches what is unique first, and so a paragraph before the blank lines around it.
    let merge =
        TextMerge::configure().algorithm(Algorithm::Patience).merge_lines(&*after, &*before, &*now);
    for region in merge.regions() {
        let mut ranges = [region.ours_range(), region.base_range(), region.theirs_range()];
        for (range, pieces) in ranges.iter_mut().zip(whole).filter(|_| is_backwards) {
            *range = pieces.len() - range.end..pieces.len() - range.start;
        }
        let place = [0, 1, 2].map(|side| &whole[side][ranges[side].clone()]);
        let part = match region.resolution() {
            MergeResolution::Conflict => resolve(place),
            MergeResolution::Theirs => Some(place[2].concat()),
            _ => Some(place[0].concat()),
        };
        let is_safe = place[0] == place[1] || doubts::is_the_same_line(whole, &ranges);
        parts.push(part.filter(|_| is_safe).ok_or_else(|| Clash::at(place))?);
    }
    if is_backwards {
        parts.reverse();
    }
    Ok(parts.concat())
}
