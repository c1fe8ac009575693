//! The baseline: plain BM25 over each operation's route, summary and description.

use serde_json::Value;

use crate::bm25::Bm25;

#[derive(Default)]
pub struct Baseline {
    routes: Vec<String>,
    index: Bm25,
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(|word| word.to_lowercase().trim_end_matches('s').to_owned()).collect()
}

impl Baseline {
    pub fn new(document: &Value) -> Self {
        let mut all = Self::default();
        for (path, item) in document["paths"].as_object().into_iter().flatten() {
            for (method, operation) in item.as_object().into_iter().flatten() {
                let route = format!("{} {path}", method.to_uppercase());
                let text = |key: &str| operation[key].as_str().unwrap_or_default();
                all.index.add(words(&[&route, text("summary"), text("description")].join(" ")));
                all.routes.push(route);
            }
        }
        all
    }

    pub fn best(&self, query: &str, count: usize) -> Vec<&str> {
        let ranked = self.index.rank(&words(query));
        ranked.into_iter().take(count).map(|number| self.routes[number].as_str()).collect()
    }
}
