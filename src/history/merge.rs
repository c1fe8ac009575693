//! Taking one edit out of a text that has been edited since.

use similar::{MergeResolution, TextMerge};

/// The lines of one place: before the edit, after it, and now.
#[derive(Debug, PartialEq)]
pub(super) struct Clash {
    pub before: String,
    pub after: String,
    pub now: String,
}

/// `now`, without the edit that turned `before` into `after`.
pub(super) fn take_back(before: &str, after: &str, now: &str) -> Result<String, Clash> {
    // A last line has no line ending until something is appended, which does not change it.
    let ending =
        if [before, after, now].iter().any(|text| text.contains("\r\n")) { "\r\n" } else { "\n" };
    let [before, after, now] = [before, after, now].map(|text| [text, ending].concat());
    let merge = TextMerge::from_lines(&*after, &*before, &*now);
    let mut merged = String::new();
    for region in merge.regions() {
        let after: Vec<&str> = region.base_range().filter_map(|at| merge.base_line(at)).collect();
        let before: Vec<&str> = region.ours_range().filter_map(|at| merge.ours_line(at)).collect();
        let now: Vec<&str> = region.theirs_range().filter_map(|at| merge.theirs_line(at)).collect();
        match region.resolution() {
            MergeResolution::Conflict => {
                let lines = beside(&before, &after, &now);
                let lines = lines.or_else(|| line_by_line(&before, &after, &now));
                merged += &lines.ok_or_else(|| Clash {
                    before: before.concat(),
                    after: after.concat(),
                    now: now.concat(),
                })?;
            }
            MergeResolution::Theirs => merged.extend(now),
            _ => merged.extend(before),
        }
    }
    let text = merged.strip_suffix(ending).or_else(|| merged.strip_suffix('\n'));
    Ok(text.unwrap_or(&merged).to_owned())
}

/// The library calls edits of neighbouring lines a conflict. In a note, two appends are not one.
fn beside(before: &[&str], after: &[&str], now: &[&str]) -> Option<String> {
    let head = before.iter().zip(after).take_while(|(one, other)| one == other).count();
    let ends = before[head..].iter().rev().zip(after[head..].iter().rev());
    let tail = ends.take_while(|(one, other)| one == other).count();
    let (removed, added) = (&before[head..before.len() - tail], &after[head..after.len() - tail]);
    let find = |lines: &[&str]| now.windows(lines.len().max(1)).position(|run| run == lines);
    let at = match find(added) {
        Some(at) => at,
        None if find(removed).is_some() => return Some(now.concat()),
        None if removed.is_empty() && !share_a_word(added, now) => return Some(now.concat()),
        None if added.is_empty() && head == 0 => 0,
        None if added.is_empty() && tail == 0 => now.len(),
        None => return None,
    };
    Some([&now[..at], removed, &now[at + added.len()..]].concat().concat())
}

/// Tells lines that were reworded from lines that are gone.
fn share_a_word(lines: &[&str], others: &[&str]) -> bool {
    let (lines, others) = (lines.concat(), others.concat());
    let mut words = lines.split(|letter: char| !letter.is_alphanumeric());
    words.any(|word| !word.is_empty() && others.contains(word))
}

fn line_by_line(before: &[&str], after: &[&str], now: &[&str]) -> Option<String> {
    if before.len() != after.len() || now.len() != after.len() {
        return None;
    }
    let lines = before.iter().zip(after).zip(now);
    lines.map(|((before, after), now)| by_words(before, after, now)).collect()
}

/// A paragraph is one line, so two edits of a line can still be apart. They must not touch.
fn by_words(before: &str, after: &str, now: &str) -> Option<String> {
    let text = now.trim_end_matches(['\r', '\n']);
    let words = |line: &str| line.trim_end_matches(['\r', '\n']).replace(' ', "\n") + "\n";
    let [before, after, words_now] = [before, after, now].map(words);
    if let Some(words) = word_for_word([&before, &after, &words_now]) {
        return Some(words + &now[text.len()..]);
    }
    let merge = TextMerge::from_lines(&*after, &*before, &*words_now);
    let is_edit = |region: &similar::MergeRegion| region.resolution() != MergeResolution::Unchanged;
    if merge.is_conflicted() || merge.regions().windows(2).any(|pair| pair.iter().all(is_edit)) {
        return None;
    }
    Some(merge.to_string().strip_suffix('\n')?.replace('\n', " ") + &now[text.len()..])
}

/// Where words were only replaced, neighbours do not clash. Each text has one word to a line.
fn word_for_word(texts: [&str; 3]) -> Option<String> {
    let [before, after, now] = texts.map(|text| text.split_terminator('\n').collect::<Vec<_>>());
    if before.len() != after.len() || now.len() != after.len() {
        return None;
    }
    let mut words = Vec::new();
    for ((before, after), now) in before.into_iter().zip(after).zip(now) {
        if before != after && now != after && now != before {
            return None;
        }
        words.push(if now == after { before } else { now });
    }
    Some(words.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_edits_survive() {
        for (before, after, now, expected) in [
            ("a", "a\nours", "a\nours\ntheirs", "a\ntheirs"),
            ("a\r\nb", "a\r\nb\r\nours", "A\r\nb\r\nours\r\ntheirs", "A\r\nb\r\ntheirs"),
            ("[ ] a\n[ ] b", "[x] a\n[ ] b", "[x] a\n[x] b", "[ ] a\n[x] b"),
            ("milk\nAda", "tea\nAda", "tea\nAda now\nPack", "milk\nAda now\nPack"),
            ("#aa #bb", "#cc #bb", "#cc #dd", "#aa #dd"),
            ("a\ngone\nb", "a\nb", "a\nB", "a\ngone\nB"),
            ("a\ngone\nb", "a\nb", "A\nb", "A\ngone\nb"),
            ("a\ngone\nb\n", "a\nb\n", "top\na\nb\n", "top\na\ngone\nb\n"),
            (
                "The lease ends.",
                "The rent ends.",
                "The rent ends. Call Ada.",
                "The lease ends. Call Ada.",
            ),
        ] {
            assert_eq!(take_back(before, after, now).as_deref(), Ok(expected));
            assert_eq!(take_back(before, after, expected).as_deref(), Ok(expected), "a repeat");
        }
    }

    #[test]
    fn edits_of_the_same_words_clash() {
        for (before, after, now) in [
            ("buy milk", "buy oat milk", "buy soy milk"),
            ("a", "a\n- rye", "a\n- rye bread"),
            ("meet at five", "meet at six", "meet at six sharp"),
        ] {
            assert!(take_back(before, after, now).is_err(), "{now}");
        }
    }

    #[test]
    fn any_edit_alone_is_taken_back_exactly() {
        let pieces = ["a", "é", " ", "\n", "\r\n", "\r", "\n\n", "word "];
        let mut random = fastrand::Rng::with_seed(29);
        for _ in 0..3000 {
            let mut text = || {
                (0..random.usize(..10)).filter_map(|_| random.choice(pieces)).collect::<String>()
            };
            let (before, after, other) = (text(), text(), text());
            assert_eq!(take_back(&before, &after, &after).as_ref(), Ok(&before));
            assert_eq!(take_back(&before, &before, &other).as_ref(), Ok(&other));
        }
    }
}
