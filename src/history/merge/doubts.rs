//! The cases in which a clean merge may have changed the wrong place, or missed the right one.

use std::{collections::HashSet, ops::Range};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Clash, Place, conflicts::share_a_word, lines};
use crate::history::words::{Counts, is_telling, split};

/// The lines that the edit removed and those that it added, at each of its places.
fn edits<'a>(before: &'a [&'a str], after: &'a [&'a str]) -> Vec<[&'a [&'a str]; 2]> {
    let changes = capture_diff_slices(Algorithm::Myers, before, after).into_iter();
    let changes = changes.filter(|change| change.tag() != DiffTag::Equal);
    changes.map(|change| [&before[change.old_range()], &after[change.new_range()]]).collect()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Where a line looks like the edited one, before or after the edit, only their order tells them
/// apart. So none of them may have changed since.
pub(super) fn check_look_alikes(whole @ [before, after, now]: Place<'_>) -> Result<(), Clash> {
    let (left, has) = (Counts::new(after), Counts::new(now));
    for [removed, added] in edits(before, after) {
        let all = |lines: &[&str], has_a_twin: &dyn Fn(&str) -> bool| {
            let mut lines = lines.iter().filter(|line| !is_blank(line)).peekable();
            lines.peek().is_some() && lines.all(|line| has_a_twin(line))
        };
        if all(removed, &|line| left.of(line) > 0)
            || all(added, &|line| left.of(line).max(has.of(line)) > 1)
        {
            let edited: HashSet<&str> = removed.iter().chain(added).copied().collect();
            let is_alike = |line: &&str| edited.contains(line) && !is_blank(line);
            let alike: [Vec<&str>; 3] =
                whole.map(|lines| lines.iter().copied().filter(is_alike).collect());
            if alike[2] != alike[1] && alike[2] != alike[0] {
                return Err(Clash::at(alike.each_ref().map(Vec::as_slice)));
            }
        }
    }
    Ok(())
}

/// A line or a word of the edit that was moved looks deleted, and the merge leaves it in.
pub(super) fn check_nothing_moved(
    [before, after, now]: Place<'_>,
    merged: &str,
) -> Result<(), Clash> {
    let texts = [before.concat(), after.concat(), now.concat(), merged.to_owned()];
    let [of_lines, of_words] =
        [lines, split].map(|cut| texts.each_ref().map(|text| Counts::new(&cut(text))));
    let is_left_in = |counts: &[Counts<'_>; 4], piece: &str| {
        let [before, after, now, merged] = counts.each_ref().map(|counts| counts.of(piece));
        let due = after.min(now).saturating_sub(before);
        is_telling(piece) && now.saturating_sub(merged) < due
    };
    for [removed, added] in edits(before, after) {
        let whole_lines = added.iter().copied().filter(|line| is_left_in(&of_lines, line));
        let words = added.iter().flat_map(|line| split(line));
        if let Some(moved) = whole_lines.chain(words.filter(|it| is_left_in(&of_words, it))).next()
        {
            let found: Vec<&str> = now.iter().copied().filter(|it| it.contains(moved)).collect();
            return Err(Clash::at([removed, added, &found]));
        }
    }
    Ok(())
}

/// Whether words that are about to change still stand in their line. Any two tasks have a box in
/// common, so that a tick can match another task's.
pub(super) fn is_the_same_line(whole: Place<'_>, ranges: &[Range<usize>; 3]) -> bool {
    let [before, after, now] = [0, 1, 2].map(|side| {
        let (pieces, range) = (whole[side], &ranges[side]);
        let is_ending = |piece: &&str| piece.ends_with('\n');
        let start = pieces[..range.start].iter().rposition(is_ending).map_or(0, |at| at + 1);
        let rest = pieces[range.end..].iter().position(is_ending);
        &pieces[start..rest.map_or(pieces.len(), |rest| range.end + rest)]
    });
    let is_part_of_a_line = after.len() > ranges[1].len();
    !is_part_of_a_line
        || !after.iter().any(|it| is_telling(it))
        || share_a_word(after, now)
        || share_a_word(before, now)
}
