//! Finds the lines that show why a text matched.

use std::collections::HashMap;

use crate::{
    fold::find,
    matcher::Matcher,
    numbers,
    query::{Kind, Query},
    vocabulary::{Field, Text, Vocabulary},
    words::words,
};

/// A line that has some of a query.
#[derive(Debug)]
pub struct Line<'a> {
    /// The line as it stands.
    pub text: &'a str,
    /// Higher for a line with more of the query.
    pub score: f32,
    /// The folded word or term that counts most.
    best: String,
}

impl Line<'_> {
    /// The byte of the line at which to look first.
    pub fn position(&self) -> usize {
        let mut found = find(self.text, &self.best);
        // Markup may stand between the words of a phrase.
        if let Some(longest) = words(&self.best).into_iter().max_by_key(|word| word.len())
            && found.is_empty()
        {
            found = find(self.text, longest);
        }
        let starts_a_word = |at: &usize| !self.text[..*at].ends_with(char::is_alphanumeric);
        let mut starts = found.iter().map(|range| range.start);
        starts.clone().find(starts_a_word).or_else(|| starts.next()).unwrap_or(0)
    }
}

/// The lines of `text` that have a term, in order. Near misses and parts of a term count only
/// where no line has the term itself.
pub fn matching_lines<'a>(text: &'a str, query: &Query) -> Vec<Line<'a>> {
    matching_marked_lines(text, text, query)
}

/// The same for a text with markup. `plain` has its lines as they read.
pub fn matching_marked_lines<'a>(text: &'a str, plain: &str, query: &Query) -> Vec<Line<'a>> {
    let mut vocabulary = Vocabulary::default();
    // The whole text shows its language better than a line does.
    let languages = vocabulary.read(text, Field::BODY).languages;
    let mut plain_lines = plain.lines();
    let read = |line| {
        let plain = plain_lines.next().unwrap_or(line);
        Text { languages, ..vocabulary.read_marked(line, plain, Field::BODY) }
    };
    let texts: Vec<Text> = text.lines().map(read).collect();
    let matcher = Matcher::new(&vocabulary, query);
    let weights = matcher.weigh(texts.iter().map(|text| [text]));

    // For each line, the term or word that counts most, and how much.
    let mut best: Vec<Option<(f32, &str)>> = vec![None; texts.len()];
    let mut offer = |line: usize, worth: f32, folded| {
        if best[line].is_none_or(|(most, _)| worth > most) {
            best[line] = Some((worth, folded));
        }
    };
    for group in &matcher.groups {
        let mut is_found = false;
        for placed in group.iter().filter(|placed| placed.term.kind != Kind::Word) {
            for line in (0..texts.len()).filter(|&line| matcher.has(&texts[line], placed)) {
                let term = &*placed.term.folded;
                let as_written = numbers::find(&texts[line].folded, term)
                    .filter(|_| placed.term.kind == Kind::Number);
                offer(line, f32::MAX, as_written.unwrap_or(term));
                is_found = true;
            }
        }
        let terms = group.iter().filter(|placed| !is_found || placed.term.kind == Kind::Word);
        let wanted: Vec<usize> = terms.flat_map(|placed| placed.wanted.clone()).collect();
        let mut occurrences = Vec::new();
        for (line, text) in texts.iter().enumerate() {
            for &word in &text.words {
                for link in matcher.links(word) {
                    if wanted.contains(&link.wanted) && !matcher.wanted[link.wanted].is_common {
                        occurrences.push((line, word, link.is_form(matcher.languages(text))));
                    }
                }
            }
        }
        is_found |= occurrences.iter().any(|&(.., is_form)| is_form);
        occurrences.retain(|&(.., is_form)| is_form || !is_found);
        let mut counts = HashMap::new();
        for &(_, word, _) in &occurrences {
            *counts.entry(word).or_insert(0.0) += 1.0;
        }
        for (line, word, _) in occurrences {
            offer(line, 1.0 / counts[&word], &*vocabulary.words[word as usize].folded);
        }
    }
    let lines = text.lines().zip(&texts).zip(best).filter_map(|((line, text), best)| {
        let best = best?.1.to_owned();
        Some(Line { text: line, score: matcher.score([text], &weights), best })
    });
    lines.collect()
}
