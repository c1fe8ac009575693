//! BM25 over a document's fields, with near misses and pairs of neighbouring words.

use crate::{
    matcher::{Link, Matcher},
    vocabulary::Text,
};

/// BM25's k1: how soon more of the same word stops counting.
const SATURATION: f32 = 0.6;
/// BM25's b: how much a long text is marked down.
const LENGTH_EFFECT: f32 = 0.5;
/// What a word like "the" counts for. In a small collection, rarity alone would not tell.
const COMMON_WORD: f32 = 0.1;
/// What two words count for when they stand together, beside what each counts for.
const PAIR: f32 = 0.3;
/// In a script without spaces, most words are such a pair of characters.
const UNSPACED_PAIR: f32 = 0.6;
/// A near miss of a word that other documents have exactly is probably another word.
const NEAR_MISS_OF_A_KNOWN_WORD: f32 = 0.5;
/// Weights are logarithms, kept in a byte with this many steps to the unit.
const STEPS: f32 = 16.0;

/// The three ways in which a document can have a wanted word.
const FORM: usize = 0;
const NEAR_MISS: usize = 1;
const AFTER_PREVIOUS: usize = 2;
const WAYS: usize = 3;

/// All that a score takes from the other documents: how rare each wanted word is, and then how
/// long each field usually is.
///
/// With the same weights a document keeps its score while others change. They are a few bytes, so
/// that a page token can carry them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights(pub Vec<u8>);

impl Weights {
    fn get(&self, place: usize) -> f32 {
        f32::from(self.0.get(place).copied().unwrap_or(0)) / STEPS
    }
}

impl Matcher {
    /// The number and score of each document that has any of the words, best first.
    pub fn rank<'a, D>(&self, documents: impl IntoIterator<Item = D> + Clone) -> Vec<(usize, f32)>
    where
        D: IntoIterator<Item = &'a Text>,
    {
        let weights = self.weigh(documents.clone());
        let scores = documents.into_iter().map(|document| self.score(document, &weights));
        let mut ranked: Vec<_> = scores.enumerate().filter(|(_, score)| *score > 0.0).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// Measures a collection for [`Self::score`].
    pub fn weigh<'a, D>(&self, documents: impl IntoIterator<Item = D>) -> Weights
    where
        D: IntoIterator<Item = &'a Text>,
    {
        let mut total = 0_usize;
        // For each way to have each word: how many documents do, and the last that did.
        let mut having = vec![(0_usize, 0); self.wanted.len() * WAYS];
        // For each field: its words and its texts.
        let mut fields: Vec<(usize, usize)> = Vec::new();
        for document in documents {
            total += 1;
            for text in document {
                let id = usize::from(text.field.id);
                fields.resize(fields.len().max(id + 1), (0, 0));
                fields[id] = (fields[id].0 + text.words.len(), fields[id].1 + 1);
                self.for_each_occurrence(text, |place, _| {
                    if having[place].1 != total {
                        having[place] = (having[place].0 + 1, total);
                    }
                });
            }
        }
        let rarity = |count: usize| {
            (1.0 + (total.saturating_sub(count) as f32 + 0.5) / (count as f32 + 0.5)).ln()
        };
        let mut weights = Vec::new();
        for ways in having.chunks(WAYS) {
            let (forms, near_misses) = (ways[FORM].0, ways[NEAR_MISS].0);
            let doubt = if forms > 0 { NEAR_MISS_OF_A_KNOWN_WORD } else { 1.0 };
            weights.push(rarity(forms));
            weights.push(rarity(forms + near_misses) * doubt);
            weights.push(rarity(ways[AFTER_PREVIOUS].0));
        }
        weights
            .extend(fields.iter().map(|&(words, texts)| (words as f32 / texts.max(1) as f32).ln()));
        Weights(weights.iter().map(|weight| (weight * STEPS).ceil() as u8).collect())
    }

    /// How well a document answers the query. It is 0 if it has nothing but common words.
    pub fn score<'a>(
        &self,
        document: impl IntoIterator<Item = &'a Text>,
        weights: &Weights,
    ) -> f32 {
        // For each way to have each word: how often the document does, and the most that one counts for.
        let mut found = vec![(0.0_f32, 0.0_f32); self.wanted.len() * WAYS];
        let mut has_any = false;
        for text in document {
            let usual_length = weights.get(found.len() + usize::from(text.field.id)).exp();
            let length = text.words.len() as f32 / usual_length;
            let once = text.field.weight / (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length);
            self.for_each_occurrence(text, |place, worth| {
                found[place] = (found[place].0 + once, found[place].1.max(worth));
                has_any |= !self.wanted[place / WAYS].is_common;
            });
        }
        if !has_any {
            return 0.0;
        }
        let word_score = |number: usize| {
            let [form, near_miss, pair] = [FORM, NEAR_MISS, AFTER_PREVIOUS].map(|way| {
                let place = number * WAYS + way;
                let (count, worth) = found[place];
                weights.get(place) * worth * count * (SATURATION + 1.0) / (count + SATURATION)
            });
            let wanted = &self.wanted[number];
            let score =
                form.max(near_miss) + pair * if wanted.is_unspaced { UNSPACED_PAIR } else { PAIR };
            if wanted.is_common { score * COMMON_WORD } else { score }
        };
        // Of the terms that `OR` joins, only the best counts.
        let group_scores = self.groups.iter().map(|group| {
            let term_scores =
                group.iter().map(|placed| placed.wanted.clone().map(word_score).sum());
            term_scores.fold(0.0, f32::max)
        });
        group_scores.sum()
    }

    /// Calls `each` with the place of a wanted word and way, and what that occurrence counts for.
    fn for_each_occurrence(&self, text: &Text, mut each: impl FnMut(usize, f32)) {
        let languages = self.languages(text);
        let mut previous: &[Link] = &[];
        for &word in &text.words {
            let links = self.links(word);
            for link in links {
                if !link.is_form(languages) {
                    each(link.wanted * WAYS + NEAR_MISS, link.as_near_miss);
                    continue;
                }
                each(link.wanted * WAYS + FORM, link.as_form);
                let follows = previous.iter().any(|before| {
                    before.wanted + 1 == link.wanted
                        && before.is_form(languages)
                        && !self.wanted[before.wanted].is_common
                });
                if follows {
                    each(link.wanted * WAYS + AFTER_PREVIOUS, 1.0);
                }
            }
            previous = links;
        }
    }
}
