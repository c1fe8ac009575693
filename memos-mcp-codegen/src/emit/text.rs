//! Writes names and words from a document so that they stay names and words.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use serde_json::{Map, Value};

use crate::model::prose;

/// The keywords of every edition that can be raw identifiers, in order.
const KEYWORDS: [&str; 48] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// `name` comes from `names`, so it is an identifier or a keyword.
pub fn ident(name: &str) -> Ident {
    if KEYWORDS.binary_search(&name).is_ok() {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// A string literal for JSON, raw where that is safe, since it is easier to read.
pub fn json(text: &str) -> Literal {
    let is_plain = !text.contains("\"#") && text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    let raw = (is_plain && text.contains('"')).then(|| format!("r#\"{text}\"#").parse().ok());
    raw.flatten().unwrap_or_else(|| Literal::string(text))
}

/// A JSON object as a string literal, unless it is empty.
pub fn object(object: &Map<String, Value>) -> Option<Literal> {
    (!object.is_empty()).then(|| json(&Value::from(object.clone()).to_string()))
}

/// Words as a doc comment.
pub struct Doc {
    pub comment: TokenStream,
    /// Whether the comment had to escape something, and so differs from the words.
    pub is_escaped: bool,
}

impl Doc {
    pub fn new(words: &str) -> Self {
        let tidy = prose::tidy(words);
        let markdown: Vec<_> = tidy.lines().map(inert).collect();
        let is_escaped = !markdown.iter().eq(tidy.lines());
        let lines = markdown.iter().map(|line| format!(" {line}"));
        Self { comment: quote!(#(#[doc = #lines])*), is_escaped }
    }
}

/// A tidy line that opens no code block, which would be a doctest, and no heading or HTML tag.
fn inert(line: &str) -> String {
    let mut inert = String::with_capacity(line.len());
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        let next = letters.peek().copied().unwrap_or(' ');
        match letter {
            '`' | '~' if next == letter => inert.extend(['\\', letter]),
            '#' if inert.is_empty() => inert.push_str("\\#"),
            '<' if next.is_ascii_alphabetic() || "/!?".contains(next) => inert.push_str("&lt;"),
            _ => inert.push(letter),
        }
    }
    inert
}
