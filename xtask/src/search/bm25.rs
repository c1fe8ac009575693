//! The baseline: plain BM25 over stems, and over single characters and pairs in Chinese and Thai.

use std::collections::HashMap;

use frostem::Stemmer;

const K1: f64 = 1.2;
const B: f64 = 0.75;

#[derive(Default)]
pub struct Bm25 {
    /// For each term, how often each document has it.
    counts: HashMap<String, HashMap<usize, f64>>,
    lengths: Vec<f64>,
}

impl Bm25 {
    pub fn add(&mut self, text: &str, language: &str) {
        let terms = terms(text, language);
        let document = self.lengths.len();
        self.lengths.push(terms.len() as f64);
        for term in terms {
            *self.counts.entry(term).or_default().entry(document).or_default() += 1.0;
        }
    }

    /// The numbers of the documents that have any term, best first.
    pub fn rank(&self, query: &str, language: &str) -> Vec<usize> {
        let total = self.lengths.len() as f64;
        let usual_length = self.lengths.iter().sum::<f64>() / total;
        let mut scores: HashMap<usize, f64> = HashMap::new();
        for counts in terms(query, language).iter().filter_map(|term| self.counts.get(term)) {
            let having = counts.len() as f64;
            let rarity = (1.0 + (total - having + 0.5) / (having + 0.5)).ln();
            for (&document, count) in counts {
                let length = 1.0 - B + B * self.lengths[document] / usual_length;
                *scores.entry(document).or_default() +=
                    rarity * count * (K1 + 1.0) / (count + K1 * length);
            }
        }
        let mut ranked: Vec<usize> = scores.keys().copied().collect();
        ranked.sort_by(|a, b| scores[b].total_cmp(&scores[a]).then(a.cmp(b)));
        ranked
    }
}

fn terms(text: &str, language: &str) -> Vec<String> {
    let stemmer = Stemmer::try_from_name(language).ok();
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}');
    // Combining accents, and the marks of Arabic and of the Indian scripts.
    let is_mark = |c: char| matches!(c, '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{65f}' | '\u{900}'..='\u{963}');
    let text = text.to_lowercase();
    let mut terms = Vec::new();
    for word in text.split(|c: char| is_unspaced(c) || !(c.is_alphanumeric() || is_mark(c))) {
        if !word.is_empty() {
            terms.push(stemmer.map_or(word.into(), |stemmer| stemmer.stem(word)).into_owned());
        }
    }
    for run in text.split(|c| !is_unspaced(c)) {
        let run: Vec<char> = run.chars().collect();
        terms.extend(run.windows(1).chain(run.windows(2)).map(String::from_iter));
    }
    terms
}
