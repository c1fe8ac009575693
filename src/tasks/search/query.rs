//! The words of a search.
//!
//! Memos' own text matching varies with its version and database, so it only narrows the field,
//! and [`Query::matches`] decides.

use std::cmp::Reverse;

use crate::markdown::passages::fold;

/// The query travels in a URL, which proxies limit.
pub(super) const MAX_BYTES: usize = 1000;
/// A few words narrow as well as many, and each is one more pass over every note for Memos.
const NARROWING_WORDS: usize = 3;

/// Words and quoted phrases, all of which a note must contain.
#[derive(Debug, Default)]
pub(super) struct Query {
    typed: Vec<String>,
    folded: Vec<String>,
}

impl Query {
    /// A quote opens a phrase at the start of a word and closes it at the end of one. Any other
    /// quote, like every other character, stands for itself.
    pub(super) fn parse(text: &str) -> Self {
        let mut query = Self::default();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let word = || rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let (term, after) = phrase(rest).unwrap_or_else(word);
            query.typed.push(term.to_owned());
            query.folded.push(fold(term));
            rest = after.trim_start();
        }
        query
    }

    /// The terms, case-folded.
    pub(super) fn terms(&self) -> &[String] {
        &self.folded
    }

    pub(super) fn matches(&self, content: &str) -> bool {
        self.folded.is_empty() || {
            let content = fold(content);
            self.folded.iter().all(|term| content.contains(term))
        }
    }

    /// Text that every match contains, for Memos to look for. Where `%` and `_` are wildcards they
    /// only let more through, but a backslash or a control character could lose a match.
    pub(super) fn narrowing(&self) -> Vec<&str> {
        let pieces =
            self.typed.iter().flat_map(|term| term.split(|c: char| c == '\\' || c.is_control()));
        let mut pieces: Vec<&str> = pieces.filter(|piece| !piece.is_empty()).collect();
        pieces.sort_by_key(|piece| Reverse(piece.len()));
        pieces.truncate(NARROWING_WORDS);
        pieces
    }
}

fn phrase(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('"')?;
    let mut endings = inside.match_indices('"').map(|(at, _)| (&inside[..at], &inside[at + 1..]));
    let ending = endings.find(|(_, after)| after.chars().next().is_none_or(char::is_whitespace));
    ending.filter(|(phrase, _)| !phrase.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_phrases() {
        for (text, expected) in [
            ("  Tea\tTIME ", &["tea", "time"][..]),
            (r#"a "Green  tea" b"#, &["a", "green  tea", "b"]),
            (r#"5" nail "open"#, &["5\"", "nail", "\"open"]),
            (r#""say "hi"" """#, &["say \"hi\"", "\"\""]),
            (r"100% a_b C:\dir", &["100%", "a_b", r"c:\dir"]),
            ("", &[]),
        ] {
            assert_eq!(Query::parse(text).terms(), expected);
        }
    }

    #[test]
    fn every_term_is_needed_in_any_order() {
        let query = Query::parse("GRÜN \"a_b c\"");
        assert!(query.matches("a_b c, grün"));
        assert!(!query.matches("axb c, grün"));
        assert!(!query.matches("a_b c"));
    }

    #[test]
    fn any_text_finds_itself_and_narrowing_loses_nothing() {
        let pieces = [
            "\"",
            " ",
            "\\",
            "%",
            "_",
            "\n",
            "\0",
            "a",
            "B",
            "ß",
            "İ",
            "Σ",
            "👍",
            "\u{a0}",
            ") || true",
        ];
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..5000 {
            let text: String =
                (0..random.usize(..12)).filter_map(|_| random.choice(pieces)).collect();
            let query = Query::parse(&text);
            assert!(query.matches(&format!("x{text}y")), "{text:?}");
            assert_eq!(query.terms().is_empty(), text.trim().is_empty(), "{text:?}");
            assert!(query.terms().iter().all(|term| !term.is_empty()), "{text:?}");
            assert!(
                query
                    .narrowing()
                    .iter()
                    .all(|piece| text.contains(piece) && !piece.contains(['\\', '\0']))
            );
        }
    }
}
