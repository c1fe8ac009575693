//! Cuts normalised text into words.
//!
//! In a script that is written without spaces, each character is a word. Ranking also counts
//! neighbouring words as a pair, so no dictionary is needed.

use unicode_script::{Script, UnicodeScript};
use unicode_segmentation::UnicodeSegmentation;

/// Calls `each` with every run of letters and digits, and every character of an unspaced script.
pub(crate) fn for_each_word<'a>(text: &'a str, mut each: impl FnMut(&'a str)) {
    let pieces = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
    for piece in pieces.filter(|piece| !piece.is_empty()) {
        if piece.is_ascii() {
            each(piece);
            continue;
        }
        let mut start = 0;
        for (at, character) in piece.grapheme_indices(true) {
            if character.starts_with(joins_a_word) {
                continue;
            }
            if start < at {
                each(&piece[start..at]);
            }
            if character.starts_with(char::is_alphanumeric) {
                each(character);
            }
            start = at + character.len();
        }
        if start < piece.len() {
            each(&piece[start..]);
        }
    }
}

pub(crate) fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word));
    words
}

/// Whether a word goes on through this character.
pub(crate) fn joins_a_word(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

/// Korean has spaces, but its particles are written onto the word before them.
pub(crate) fn is_unspaced(c: char) -> bool {
    use Script::{Han, Hangul, Hiragana, Katakana, Khmer, Lao, Myanmar, Thai};
    // Thai is the first of these in Unicode. The long vowel mark belongs to no one script.
    c >= '\u{e00}'
        && (c == 'ー'
            || matches!(
                c.script(),
                Han | Hangul | Hiragana | Katakana | Khmer | Lao | Myanmar | Thai
            ))
}

/// Whether `text` has `wanted`, and not as part of a longer word.
pub(crate) fn has_whole(text: &str, wanted: &str) -> bool {
    let starts_in_word = wanted.starts_with(joins_a_word);
    let ends_in_word = wanted.ends_with(joins_a_word);
    let mut from = 0;
    while let Some(found) = text[from..].find(wanted) {
        let at = from + found;
        let runs_on_before = starts_in_word && text[..at].ends_with(joins_a_word);
        let runs_on_after = ends_in_word && text[at + wanted.len()..].starts_with(joins_a_word);
        if !runs_on_before && !runs_on_after {
            return true;
        }
        from = at + wanted.chars().next().map_or(1, char::len_utf8);
    }
    false
}
