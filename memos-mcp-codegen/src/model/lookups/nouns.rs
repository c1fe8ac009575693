//! What a path or a name is about.

use heck::ToSnakeCase;

/// Words of a path or a type's name that say how something is listed, and not what.
const LISTING_WORDS: [&str; 13] = [
    "search", "list", "all", "query", "find", "object", "dto", "item", "result", "response",
    "summary", "info", "detail",
];

/// A path without the names of its parameters or a closing slash.
pub fn anonymous(path: &str) -> String {
    let pieces = path.split('{').map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest));
    pieces.collect::<Vec<_>>().join("{}").trim_end_matches('/').trim_end_matches(".json").to_owned()
}

/// The words of a name or path, each in the singular.
pub fn words(text: &str) -> Vec<String> {
    text.to_snake_case()
        .split('_')
        .filter(|word| !matches!(*word, "" | "by"))
        .map(singular)
        .collect()
}

pub fn noun(text: &str) -> Option<String> {
    words(text).into_iter().rfind(|word| !LISTING_WORDS.contains(&&**word))
}

/// Not always a word, but the same for a noun and its plural: `movies` and `movie` give `movy`.
fn singular(word: &str) -> String {
    let endings = [
        ("ies", "y"),
        ("ie", "y"),
        ("sses", "ss"),
        ("uses", "us"),
        ("ches", "ch"),
        ("che", "ch"),
        ("xes", "x"),
        ("ss", "ss"),
        ("us", "us"),
        ("s", ""),
    ];
    let stem =
        endings.iter().find_map(|(end, new)| Some(format!("{}{new}", word.strip_suffix(end)?)));
    stem.unwrap_or_else(|| word.to_owned())
}
