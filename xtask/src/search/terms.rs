//! The baseline's terms: stems, and single characters and pairs in Chinese and Thai.

use frostem::Stemmer;

pub fn terms(text: &str, language: &str) -> Vec<String> {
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
