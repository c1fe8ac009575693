//! Plain BM25, the baseline of every ranking.

use std::collections::HashMap;

const K1: f64 = 1.2;
const B: f64 = 0.75;

#[derive(Default)]
pub struct Bm25 {
    /// For each term, how often each document has it.
    counts: HashMap<String, HashMap<usize, f64>>,
    lengths: Vec<f64>,
}

impl Bm25 {
    pub fn add(&mut self, terms: Vec<String>) {
        let document = self.lengths.len();
        self.lengths.push(terms.len() as f64);
        for term in terms {
            *self.counts.entry(term).or_default().entry(document).or_default() += 1.0;
        }
    }

    /// The numbers of the documents that have any term, best first.
    pub fn rank(&self, query: &[String]) -> Vec<usize> {
        let total = self.lengths.len() as f64;
        let usual_length = self.lengths.iter().sum::<f64>() / total;
        let mut scores: HashMap<usize, f64> = HashMap::new();
        for counts in query.iter().filter_map(|term| self.counts.get(term)) {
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
