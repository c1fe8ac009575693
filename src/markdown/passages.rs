//! Picks the parts of a note that show why it matched a search.

use memos_mcp_search::{Line, Query, matching_marked_lines};
use unicase::UniCase;

/// A longer line is a paragraph, of which only the words around the match are shown.
const PASSAGE_BYTES: usize = 200;
const LEAD_IN_BYTES: usize = 60;

/// Unicode case folding, for tags. Unlike in words, accents tell tags apart.
pub(crate) fn fold(text: &str) -> String {
    UniCase::new(text).to_folded_case()
}

/// The best `most` passages in the note's order, and how many more lines match. `plain` is the
/// content without its markup.
pub(crate) fn matching<'a>(
    content: &'a str,
    plain: &str,
    query: &Query,
    most: usize,
) -> (Vec<&'a str>, usize) {
    if !query.has_terms() {
        return (Vec::new(), 0);
    }
    let mut found: Vec<(usize, Line)> =
        matching_marked_lines(content, plain, query).into_iter().enumerate().collect();
    let more = found.len().saturating_sub(most);
    found.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    found.truncate(most);
    found.sort_unstable_by_key(|(number, _)| *number);
    let passage = |(_, line): (usize, Line<'a>)| {
        around(line.text, if line.text.len() > PASSAGE_BYTES { line.position() } else { 0 })
    };
    (found.into_iter().map(passage).collect(), more)
}

/// A task's line, whole unless it is very long.
pub(crate) fn start_of(line: &str) -> &str {
    if line.len() <= 5 * PASSAGE_BYTES { line } else { around(line, 0) }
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

    #[test]
    fn lines_are_verbatim_in_any_case() {
        let note = "Plan\r\n  - Die STRASSE\r\nother\r\nПривет";
        assert_eq!(
            matching(note, note, &Query::parse("straße привет"), 5),
            (vec!["  - Die STRASSE", "Привет"], 0)
        );
    }

    #[test]
    fn lines_with_more_of_the_words_win() {
        let note = format!("{}call the dentist", "call\n".repeat(9));
        let expected = vec!["call", "call", "call", "call", "call the dentist"];
        assert_eq!(matching(&note, &note, &Query::parse("call dentist"), 5), (expected, 5));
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
            let (passages, _) = matching(&line, &line, &Query::parse("\"needle\""), 5);
            assert!(
                passages[0].contains("Needle") && passages[0].len() < PASSAGE_BYTES + 4,
                "{line}"
            );
        }
    }
}
