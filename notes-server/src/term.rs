//! The values in a filter, with the habits that they take from Memos' SQL.

use super::Release::{self, V0_30};

#[derive(Clone, PartialEq)]
pub enum Term {
    Null,
    /// SQL's NULL as a truth value: neither it nor its negation selects a row.
    Unknown,
    Bool(bool),
    /// A boolean that is stored only when true, so a false one equals nothing.
    Flag(bool),
    Int(i64),
    Time(i64),
    Span(i64),
    Text(String),
    List(Vec<Term>),
    Tags(Vec<String>),
    /// The field `tag`, which only `in` takes.
    AnyTag(Vec<String>),
}

impl Term {
    pub fn time(second: i64, release: Release) -> Self {
        if release >= V0_30 { Self::Time(second) } else { Self::Int(second) }
    }

    pub fn name(collection: &str, id: Option<&str>) -> Self {
        id.map_or(Self::Null, |id| Self::Text(format!("{collection}/{id}")))
    }
}

/// SQL's LIKE: `%` is any run, `_` any character, and ASCII case is ignored.
pub fn like(text: &str, pattern: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    // `reached[n]` says that the pattern so far matches the first `n` characters.
    let mut reached = vec![false; text.len() + 1];
    reached[0] = true;
    for wanted in pattern.chars() {
        if wanted == '%' {
            let first = reached.iter().position(|yes| *yes).unwrap_or(reached.len());
            reached[first..].fill(true);
        } else {
            let step = text
                .iter()
                .zip(&reached)
                .map(|(c, yes)| *yes && (wanted == '_' || wanted.eq_ignore_ascii_case(c)));
            reached = [false].into_iter().chain(step).collect();
        }
    }
    reached[text.len()]
}
