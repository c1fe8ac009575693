//! Picks the parts of a note that show why it matched a search.

use std::cmp::Reverse;

use unicase::UniCase;

/// A longer line is a paragraph, of which only the words around the match are shown.
const PASSAGE_BYTES: usize = 200;
const LEAD_IN_BYTES: usize = 60;
const PASSAGES_PER_NOTE: usize = 5;

/// Unicode case folding, which is also how Memos compares text.
pub(crate) fn fold(text: &str) -> String {
    UniCase::new(text).to_folded_case()
}

/// The best passages in the note's order, and how many more lines match. `terms` are folded.
pub(crate) fn matching<'a>(content: &'a str, terms: &[String]) -> (Vec<&'a str>, usize) {
    // A phrase may span lines.
    let terms: Vec<&str> =
        terms.iter().flat_map(|term| term.lines()).filter(|term| !term.is_empty()).collect();
    if terms.is_empty() {
        return (Vec::new(), 0);
    }
    let mut found = Vec::new();
    for (number, line) in content.lines().enumerate() {
        let folded = fold(line);
        let places: Vec<usize> = terms.iter().filter_map(|term| folded.find(term)).collect();
        if let Some(&first) = places.iter().min() {
            found.push((Reverse(places.len()), number, line, first));
        }
    }
    let more = found.len().saturating_sub(PASSAGES_PER_NOTE);
    found.sort_unstable();
    found.truncate(PASSAGES_PER_NOTE);
    found.sort_unstable_by_key(|&(_, number, ..)| number);
    (
        found.into_iter().map(|(_, _, line, first)| around(line, unfolded(line, first))).collect(),
        more,
    )
}

/// Maps a position in the folded line back, since folding changes lengths (`ß` is `ss`).
fn unfolded(line: &str, position: usize) -> usize {
    let mut folded = 0;
    let reaches = |&(_, c): &(usize, char)| {
        folded += if c.is_ascii() { 1 } else { fold(c.encode_utf8(&mut [0; 4])).len() };
        folded > position
    };
    line.char_indices().find(reaches).map_or(0, |(at, _)| at)
}

/// The whole line if it is short, or else the words around byte `at`.
pub(crate) fn around(line: &str, at: usize) -> &str {
    if line.len() <= PASSAGE_BYTES {
        return line.trim_end();
    }
    let boundary = |index: usize| {
        (index..line.len()).find(|&i| line.is_char_boundary(i)).unwrap_or(line.len())
    };
    let mut start = boundary(at.saturating_sub(LEAD_IN_BYTES));
    let mut end = boundary(start + PASSAGE_BYTES);
    if start > 0 {
        start += line[start..at].find(' ').map_or(0, |space| space + 1);
    }
    if end < line.len() {
        let tail = boundary(end - LEAD_IN_BYTES / 2);
        end = line[tail..end].rfind(' ').map_or(end, |space| tail + space);
    }
    line[start..end].trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(words: &[&str]) -> Vec<String> {
        words.iter().map(|word| fold(word)).collect()
    }

    #[test]
    fn lines_are_verbatim_in_any_case() {
        let note = "Plan\r\n  - Die STRASSE\r\nother\r\nПривет";
        assert_eq!(
            matching(note, &terms(&["straße", "привет"])),
            (vec!["  - Die STRASSE", "Привет"], 0)
        );
    }

    #[test]
    fn lines_with_more_of_the_words_win() {
        let note = format!("{}call the dentist", "call\n".repeat(9));
        let expected = vec!["call", "call", "call", "call", "call the dentist"];
        assert_eq!(matching(&note, &terms(&["call", "dentist"])), (expected, 5));
    }

    #[test]
    fn a_paragraph_is_cut_around_the_match() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = ["word ", "ß", "İ", "ſ", "日本語", "👍", " "];
        for _ in 0..500 {
            let mut filler = || {
                (0..random.usize(..200)).filter_map(|_| random.choice(pieces)).collect::<String>()
            };
            let line = format!("{}Needle{}", filler(), filler());
            let (passages, _) = matching(&line, &terms(&["needle"]));
            assert!(
                passages[0].contains("Needle") && passages[0].len() < PASSAGE_BYTES + 4,
                "{line}"
            );
        }
    }
}
