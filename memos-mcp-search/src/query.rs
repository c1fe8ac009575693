//! Reads a query: words, quoted text, `OR`, `AND` and `NOT`.

use crate::{
    fold::{normalise, strip_accents},
    numbers,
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
/// - `-a` and `NOT a` rule a document out. `AND` changes nothing.
/// - `"Quoted text"` is literal, also inside longer words.
/// - A number matches however its thousands are marked.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Each group is one term, or several that `OR` joined.
    pub(crate) groups: Vec<Vec<Term>>,
    pub(crate) excluded: Vec<Term>,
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
    Number,
    Quoted,
}

impl Query {
    /// A quote opens at the start of a word and closes at the end of one. Any other quote, and an
    /// operator that lacks a term to work on, is ordinary text.
    pub fn parse(text: &str) -> Self {
        let mut query = Self::default();
        let (mut after_or, mut after_not, mut was_excluded) = (false, false, false);
        let mut rest = text.trim_start_matches(is_gap);
        while !rest.is_empty() {
            let (word, after) = rest.split_once(is_gap).unwrap_or((rest, ""));
            let after = after.trim_start_matches(is_gap);
            let is_operator = !after.is_empty()
                && (word == "NOT" || matches!(word, "OR" | "AND") && !query.is_empty());
            if is_operator {
                after_or |= word == "OR";
                after_not |= word == "NOT";
                rest = after;
                continue;
            }
            let negated = after_minus(rest);
            let (term, after) = first_term(negated.unwrap_or(rest));
            rest = after.trim_start_matches(is_gap);
            let Some(term) = term else { continue };
            // `NOT jam OR jelly` means neither.
            was_excluded = negated.is_some() || after_not || (after_or && was_excluded);
            match query.groups.last_mut() {
                _ if was_excluded => query.excluded.push(term),
                Some(group) if after_or => group.push(term),
                _ => query.groups.push(vec![term]),
            }
            (after_or, after_not) = (false, false);
        }
        // A query of punctuation alone must not match everything.
        if query.is_empty() && !text.trim().is_empty() {
            query.groups.push(Term::quoted(text.trim()).into_iter().collect());
        }
        query
    }

    /// Whether it neither wants nor rules out anything, and so matches everything.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.excluded.is_empty()
    }

    /// Whether it wants any term, so that documents can be ranked by it.
    pub fn has_terms(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Whether it rules any document out with `-` or `NOT`.
    pub fn has_exclusions(&self) -> bool {
        !self.excluded.is_empty()
    }

    /// Adds the terms of another phrasing, for ranking. A word that several have counts for more.
    pub fn add_terms_of(&mut self, other: Self) {
        self.groups.extend(other.groups);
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
        let kind = if numbers::runs(bare).eq([(0, bare)]) {
            Kind::Number
        } else if words(bare) == [bare] && !bare.starts_with(is_unspaced) {
            Kind::Word
        } else {
            Kind::Compound
        };
        Self::new(typed.trim_matches(is_mark), bare, kind)
    }

    fn new(typed: &str, normalised: &str, kind: Kind) -> Option<Self> {
        let folded = strip_accents(normalised);
        let words = words(&numbers::ungrouped(normalised)).into_iter().map(str::to_owned).collect();
        (!folded.is_empty()).then(|| Self { typed: typed.to_owned(), kind, folded, words })
    }
}

/// The term at the start of `text`, and what follows it.
fn first_term(text: &str) -> (Option<Term>, &str) {
    if let Some((inside, after)) = quoted(text) {
        return (Term::quoted(inside), after);
    }
    let (word, after) = text.split_once(is_gap).unwrap_or((text, ""));
    (Term::unquoted(word), after)
}

/// What follows a minus that rules a term out. That of `-5` or `--force` does not.
fn after_minus(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('-')?;
    (rest.starts_with(|c: char| c.is_alphabetic() || c == '#') || quoted(rest).is_some())
        .then_some(rest)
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
