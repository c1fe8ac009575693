//! A text as the pieces that a person edits, and what one text has more of than another.

use std::collections::HashMap;

use similar::DiffableStr;

use crate::markdown::tag_edits::is_only_tags;

/// Words, tags, marks and spaces. In a script without spaces, each character is a word.
pub(super) fn split(text: &str) -> Vec<&str> {
    let (mut words, mut end) = (Vec::<&str>::new(), 0);
    let mut is_in_tag = false;
    for piece in text.tokenize_unicode_words() {
        end += piece.len();
        let goes_on = is_in_tag && !piece.trim().is_empty() && is_only_tags(&format!("#t{piece}"));
        match words.last_mut() {
            Some(tag) if goes_on => *tag = &text[end - piece.len() - tag.len()..end],
            _ => words.push(piece),
        }
        is_in_tag = goes_on || piece == "#";
    }
    words
}

/// Whether a piece tells one line from another. A mark or the `x` of a ticked box does not.
pub(super) fn is_telling(piece: &str) -> bool {
    piece.len() > 1 && piece.contains(char::is_alphanumeric)
}

/// How often each piece occurs in a text.
pub(super) struct Counts<'a>(HashMap<&'a str, usize>);

impl<'a> Counts<'a> {
    pub fn new(pieces: &[&'a str]) -> Self {
        let mut counts = HashMap::new();
        for piece in pieces {
            *counts.entry(*piece).or_default() += 1;
        }
        Self(counts)
    }

    pub fn of(&self, piece: &str) -> usize {
        self.0.get(piece).copied().unwrap_or(0)
    }
}

/// The words and marks that `text` has more often than `other`, each once and sorted.
pub(super) fn surplus<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    let (own, others) = (Counts::new(&split(text)), Counts::new(&split(other)));
    let mut words: Vec<&str> = own.0.keys().copied().collect();
    words.retain(|word| !word.trim().is_empty() && own.of(word) > others.of(word));
    words.sort_unstable();
    words
}

/// The tags that an edit removed and those that it added, if it changed no other word. The word of
/// a removed tag may stay in its sentence.
pub(super) fn changed_tags<'a>(
    before: &'a str,
    after: &'a str,
) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
    let (mut removed, mut added) = (surplus(before, after), surplus(after, before));
    removed.retain(|word| word.contains(char::is_alphanumeric));
    added.retain(|word| word.starts_with('#') || !removed.iter().any(|tag| tag.contains(word)));
    let mut all = removed.iter().chain(&added).peekable();
    (all.peek().is_some() && all.all(|word| is_only_tags(word))).then_some((removed, added))
}
