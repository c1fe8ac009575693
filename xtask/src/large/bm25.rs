//! The baseline: plain BM25 over each operation's route, summary and description.

use serde_json::Value;

const K1: f64 = 1.2;
const B: f64 = 0.75;

/// Each operation's route, and its words.
pub struct Bm25(Vec<(String, Vec<String>)>);

fn words(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(|word| word.to_lowercase().trim_end_matches('s').to_owned()).collect()
}

impl Bm25 {
    pub fn new(document: &Value) -> Self {
        let mut operations = Vec::new();
        for (path, item) in document["paths"].as_object().into_iter().flatten() {
            for (method, operation) in item.as_object().into_iter().flatten() {
                let route = format!("{} {path}", method.to_uppercase());
                let text = |key: &str| operation[key].as_str().unwrap_or_default();
                let words = words(&[&route, text("summary"), text("description")].join(" "));
                operations.push((route, words));
            }
        }
        Self(operations)
    }

    pub fn best(&self, query: &str, count: usize) -> Vec<&str> {
        let total = self.0.len() as f64;
        let usual_length = self.0.iter().map(|(_, words)| words.len() as f64).sum::<f64>() / total;
        let mut scores: Vec<_> = self.0.iter().map(|(route, _)| (route.as_str(), 0.0)).collect();
        for wanted in words(query) {
            let having = self.0.iter().filter(|(_, words)| words.contains(&wanted)).count() as f64;
            let rarity = (1.0 + (total - having + 0.5) / (having + 0.5)).ln();
            for ((_, words), (_, score)) in self.0.iter().zip(&mut scores) {
                let times = words.iter().filter(|word| **word == wanted).count() as f64;
                let length = 1.0 - B + B * words.len() as f64 / usual_length;
                *score += rarity * times * (K1 + 1.0) / (times + K1 * length);
            }
        }
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        scores.into_iter().take(count).map(|(route, _)| route).collect()
    }
}
