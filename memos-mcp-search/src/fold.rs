//! Makes text that looks the same compare equal.

use std::ops::Range;

use unicase::UniCase;
use unicode_normalization::{
    IsNormalized, UnicodeNormalization,
    char::{decompose_canonical, is_combining_mark},
    is_nfkc_quick,
};
use unicode_segmentation::UnicodeSegmentation;

/// The text without differences of case, accents, Unicode form, or kinds of quote, dash and space.
///
/// ```
/// assert_eq!(memos_mcp_search::fold("Mum’s  Café"), "mum's cafe");
/// ```
pub fn fold(text: &str) -> String {
    strip_accents(&normalise(text))
}

/// Where `text` has something that looks like `wanted`, by the rule of [`fold`].
///
/// ```
/// let text = "Call Mum’s café";
/// let found = memos_mcp_search::find(text, "mum's cafe");
/// assert_eq!(&text[found[0].clone()], "Mum’s café");
/// ```
pub fn find(text: &str, wanted: &str) -> Vec<Range<usize>> {
    let wanted = fold(wanted);
    if wanted.is_empty() {
        return Vec::new();
    }
    // Folding changes lengths, so each folded byte remembers the character that it came from.
    let mut folded = String::new();
    let mut sources: Vec<Range<usize>> = Vec::new();
    for (at, character) in text.grapheme_indices(true) {
        let piece = fold(character);
        if piece != " " || !folded.ends_with(' ') {
            folded.push_str(&piece);
            sources.resize(folded.len(), at..at + character.len());
        }
    }
    folded
        .match_indices(&wanted)
        .map(|(at, _)| sources[at].start..sources[at + wanted.len() - 1].end)
        .collect()
}

/// All of [`fold`] but the accents, which stemmers need.
pub(crate) fn normalise(text: &str) -> String {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else if is_nfkc_quick(text.chars()) == IsNormalized::Yes {
        UniCase::new(text).to_folded_case()
    } else {
        // NFKC would turn an acute accent that was typed as an apostrophe into a space.
        let composed: String = text.replace('´', "'").nfkc().collect();
        UniCase::new(composed).to_folded_case()
    };
    let mut plain = String::with_capacity(lower.len());
    for c in lower.chars() {
        match c {
            '‘' | '’' | '‚' | '‛' | 'ʼ' | '′' => plain.push('\''),
            '“' | '”' | '„' | '‟' | '«' | '»' => plain.push('"'),
            '‐'..='―' | '−' => plain.push('-'),
            _ if c.is_whitespace() && plain.ends_with(' ') => {}
            _ if c.is_whitespace() => plain.push(' '),
            _ if is_invisible(c) => {}
            _ => plain.push(c),
        }
    }
    plain
}

/// Soft hyphens, joiners, direction marks, variation selectors and the Arabic stretching stroke.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{640}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// Marks are optional in Latin, Greek, Cyrillic, Hebrew and Arabic. Elsewhere they are vowels.
pub(crate) fn strip_accents(normalised: &str) -> String {
    if normalised.is_ascii() {
        return normalised.to_owned();
    }
    let mut bare = String::with_capacity(normalised.len());
    for c in normalised.chars() {
        match c {
            // A letter of its own: мой and мои are different words.
            'й' => bare.push(c),
            '\u{80}'..='\u{6ff}' | '\u{1e00}'..='\u{1fff}' => {
                decompose_canonical(c, |part| push_bare_letter(&mut bare, part));
            }
            _ => bare.push(c),
        }
    }
    bare
}

/// Unicode does not take these letters apart, but people type them as plain ones.
fn push_bare_letter(bare: &mut String, c: char) {
    match c {
        'æ' => bare.push_str("ae"),
        'œ' => bare.push_str("oe"),
        'ø' => bare.push('o'),
        'ł' => bare.push('l'),
        'đ' => bare.push('d'),
        'ı' => bare.push('i'),
        'ی' | 'ى' => bare.push('ي'),
        'ک' => bare.push('ك'),
        _ if is_combining_mark(c) => {}
        _ => bare.push(c),
    }
}
