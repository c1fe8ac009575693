//! Reads a query: words, `OR` and quoted text.

use crate::{
    fold::{normalise, strip_accents},
    words::{is_unspaced, words},
};

const QUOTES: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];
/// Punctuation around a word that belongs to the sentence. `#work`, `C++` and `50%` keep theirs.
const SENTENCE_MARKS: &str = ".,;:?!¿¡()[]{}\"'`*。、「」『』《》؟،।";
/// These part words even with no space after them.
const SEPARATORS: [char; 7] = ['，', '。', '、', '；', '？', '！', '：'];

/// Terms that a document must all have. Any text is a query.
///
/// - A word matches its other forms, but never part of a longer word.
/// - `a OR b` takes either.
/// - `"Quoted text"` is literal, also inside longer words.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Each group is one term, or several that `OR` joined.
    pub(crate) groups: Vec<Vec<Term>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Term {
    typed: String,
    pub(crate) kind: Kind,
    pub(crate) folded: String,
    /// Normalised, with their accents.
    pub(crate) words: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// One word, in any of its forms.
    Word,
    /// Such as `e-mail`, `#work` or 拉面: as it stands, but not inside a longer word.
    Compound,
    Quoted,
}

impl Query {
    /// A quote opens at the start of a word and closes at the end of one. Any other quote, and an
    /// `OR` that does not stand between two terms, is ordinary text.
    pub fn parse(text: &str) -> Self {
        let mut groups: Vec<Vec<Term>> = Vec::new();
        let mut after_or = false;
        let mut rest = text.trim_start_matches(is_gap);
        while !rest.is_empty() {
            let (term, after) = match quoted(rest) {
                Some((inside, after)) => (Term::quoted(inside), after),
                None => {
                    let (word, after) = rest.split_once(is_gap).unwrap_or((rest, ""));
                    (Term::unquoted(word), after)
                }
            };
            let is_or =
                rest.starts_with("OR") && term.as_ref().is_some_and(|term| term.typed == "OR");
            rest = after.trim_start_matches(is_gap);
            if is_or && !groups.is_empty() && !rest.is_empty() {
                after_or = true;
            } else if let Some(term) = term {
                match groups.last_mut() {
                    Some(group) if after_or => group.push(term),
                    _ => groups.push(vec![term]),
                }
                after_or = false;
            }
        }
        // A query of punctuation alone must not match everything.
        if groups.is_empty() && !text.trim().is_empty() {
            groups.push(Term::quoted(text.trim()).into_iter().collect());
        }
        Self { groups }
    }

    /// Whether it has no terms, and so matches everything.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// The terms as they were typed. A match has one from each list.
    pub fn terms(&self) -> Vec<Vec<&str>> {
        let typed = self.groups.iter().map(|group| group.iter().map(|term| &*term.typed).collect());
        typed.collect()
    }
}

impl Term {
    fn quoted(typed: &str) -> Option<Self> {
        Self::new(typed, &normalise(typed), Kind::Quoted)
    }

    fn unquoted(typed: &str) -> Option<Self> {
        let is_mark = |c: char| SENTENCE_MARKS.contains(c) || QUOTES.contains(&c);
        let normalised = normalise(typed);
        let bare = without_clitics(normalised.trim_matches(is_mark).trim());
        if bare == "-" {
            return None;
        }
        let is_word = words(bare) == [bare] && !bare.starts_with(is_unspaced);
        Self::new(
            typed.trim_matches(is_mark),
            bare,
            if is_word { Kind::Word } else { Kind::Compound },
        )
    }

    fn new(typed: &str, normalised: &str, kind: Kind) -> Option<Self> {
        let folded = strip_accents(normalised);
        let words = words(normalised).into_iter().map(str::to_owned).collect();
        (!folded.is_empty()).then(|| Self { typed: typed.to_owned(), kind, folded, words })
    }
}

/// `mum's` and `l'école` are forms of `mum` and `école`.
fn without_clitics(word: &str) -> &str {
    let word = word.strip_suffix("'s").unwrap_or(word);
    match word.split_once('\'') {
        Some(("l" | "d" | "qu" | "dell" | "all" | "nell" | "un", rest)) => rest,
        _ => word,
    }
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || SEPARATORS.contains(&c)
}

/// The text between quotes at the start of `text`, and what follows it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix(QUOTES)?;
    let ends_a_word = |after: &str| {
        let next = after.trim_start_matches([',', '.', ';', ':', '?', '!', ')']).chars().next();
        next.is_none_or(|c| is_gap(c) || is_unspaced(c))
    };
    inside
        .match_indices(QUOTES)
        .map(|(at, quote)| (&inside[..at], &inside[at + quote.len()..]))
        .find(|(_, after)| ends_a_word(after))
        .filter(|(phrase, _)| !phrase.trim().is_empty())
}
