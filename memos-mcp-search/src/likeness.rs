//! How alike texts are, for finding related ones and duplicates.

use std::collections::HashMap;

use crate::vocabulary::{Text, Vocabulary};

/// Duplicates share this much of their words, and this much of their pairs of neighbouring words.
/// Without the second, two long texts on one subject would pass.
const SAME_WORDS: f32 = 0.88;
const SAME_PAIRS: f32 = 0.5;
/// Among texts that were filled in from one form, each would be compared with all the others.
const MOST_COMPARISONS: usize = 200;
/// What a word like "the" counts for. Among a few texts, rarity alone would not tell.
const COMMON_WORD: f32 = 0.1;

impl Vocabulary {
    /// How like `model` each text is, from 0 to 1: the share of their words that both have, where
    /// a word counts for more the rarer it is among `texts`.
    pub fn likeness(&self, model: &Text, texts: &[&Text]) -> Vec<f32> {
        let sets: Vec<Vec<u32>> = texts.iter().map(|text| distinct(text.words.to_vec())).collect();
        let (model, weights) = (distinct(model.words.to_vec()), self.weights(&sets));
        sets.iter().map(|set| shared(&model, set, |word| weights[word as usize])).collect()
    }

    /// The groups of texts that are the same or nearly so, each text as its number and its likeness
    /// to the first of its group. Texts without words are in none.
    pub fn duplicates(&self, texts: &[&Text]) -> Vec<Vec<(usize, f32)>> {
        let sets: Vec<Vec<u32>> = texts.iter().map(|text| distinct(text.words.to_vec())).collect();
        let weights = self.weights(&sets);
        let weight = |word: u32| weights[word as usize];
        let mut groups: Vec<Vec<(usize, f32)>> = Vec::new();
        let mut by_text: HashMap<&[u32], usize> = HashMap::new();
        let mut by_rare_word: HashMap<u32, Vec<usize>> = HashMap::new();
        for (number, set) in sets.iter().enumerate().filter(|(_, set)| !set.is_empty()) {
            let rare = rarest(set, weight);
            let alike = |group: usize| {
                let first = groups[group][0].0;
                let likeness = shared(&sets[first], set, weight);
                let is_same = likeness >= SAME_WORDS
                    && shared(&pairs(texts[first]), &pairs(texts[number]), |_| 1.0) >= SAME_PAIRS;
                is_same.then_some((group, likeness))
            };
            let same_text = by_text.get(&*texts[number].words);
            let others = rare.iter().filter_map(|word| by_rare_word.get(word)).flatten();
            let candidates = same_text.into_iter().chain(others).take(MOST_COMPARISONS);
            if let Some((group, likeness)) = candidates.copied().find_map(alike) {
                groups[group].push((number, likeness));
                continue;
            }
            by_text.insert(&texts[number].words, groups.len());
            for word in rare {
                by_rare_word.entry(word).or_default().push(groups.len());
            }
            groups.push(vec![(number, 1.0)]);
        }
        groups.retain(|group| group.len() > 1);
        groups
    }

    /// What each word counts for among these sets of words.
    fn weights(&self, sets: &[Vec<u32>]) -> Vec<f32> {
        let mut having = vec![0_u32; self.words.len()];
        for &word in sets.iter().flatten() {
            having[word as usize] += 1;
        }
        let in_use = self.languages.seen();
        let weights = having.iter().zip(&self.words).map(|(&count, word)| {
            let rarity = (1.0 + sets.len() as f32 / count.max(2) as f32).ln();
            let is_common = !word.common_in.and(in_use).is_empty();
            if is_common { rarity * COMMON_WORD } else { rarity }
        });
        weights.collect()
    }
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

/// The first word is paired with the start, so that a text of one word has a pair too.
fn pairs(text: &Text) -> Vec<(u32, u32)> {
    let before = std::iter::once(u32::MAX).chain(text.words.iter().copied());
    distinct(before.zip(text.words.iter().copied()).collect())
}

/// The share of two sorted sets' weight that both have.
fn shared<T: Ord + Copy>(a: &[T], b: &[T], weight: impl Fn(T) -> f32) -> f32 {
    let in_both = b.iter().filter(|item| a.binary_search(item).is_ok());
    let both: f32 = in_both.map(|&item| weight(item)).sum();
    let all: f32 = a.iter().chain(b).map(|&item| weight(item)).sum();
    if both > 0.0 { 2.0 * both / all } else { 0.0 }
}

/// The rarest words of a set, enough of them that any duplicate has one among its own.
fn rarest(set: &[u32], weight: impl Fn(u32) -> f32) -> Vec<u32> {
    let mut words = set.to_vec();
    words.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
    let mut left: f32 = words.iter().map(|&word| weight(word)).sum();
    let least_shared = left * SAME_WORDS / (2.0 - SAME_WORDS);
    words.retain(|&word| {
        let is_needed = left >= least_shared;
        left -= weight(word);
        is_needed
    });
    words
}
