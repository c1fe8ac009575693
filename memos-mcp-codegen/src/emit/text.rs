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

/// The members of a JSON object, as constants.
pub fn members(object: &Map<String, Value>) -> TokenStream {
    let (keys, values) = (object.keys(), object.values().map(constant));
    quote!(&[#((#keys, #values)),*])
}

fn constant(value: &Value) -> TokenStream {
    match value {
        Value::Null => quote!(json::Null),
        Value::Bool(flag) => quote!(json::Bool(#flag)),
        Value::Number(number) => {
            let (variant, literal) = match (number.as_i64(), number.as_u64()) {
                (Some(integer), _) => ("Int", Literal::i64_unsuffixed(integer)),
                (_, Some(integer)) => ("Uint", Literal::u64_unsuffixed(integer)),
                _ => ("Float", Literal::f64_unsuffixed(number.as_f64().unwrap_or_default())),
            };
            let variant = ident(variant);
            quote!(json::#variant(#literal))
        }
        Value::String(text) => quote!(json::Text(#text)),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            let texts = items.iter().filter_map(Value::as_str);
            quote!(json::Texts(&[#(#texts),*]))
        }
        Value::Array(items) => {
            let items = items.iter().map(constant);
            quote!(json::List(&[#(#items),*]))
        }
        Value::Object(object) => {
            let members = members(object);
            quote!(json::Object(#members))
        }
    }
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
