//! Replacing words throughout a note, wherever it is certain that they are meant.

use std::ops::Range;

use pulldown_cmark::LinkType;

use super::{
    Document, containing, spliced,
    tags::is_tag_character,
    with_line_endings_of,
    words::{Edges, Fit},
};

pub(crate) struct Replaced {
    pub text: String,
    /// The places in the old text that were left though they may be meant.
    pub left: Vec<usize>,
}

/// Replaces `old` where it stands as whole words in the same case. Where the text already reads
/// `new`, it is left, so that a second run changes nothing.
pub(crate) fn replace(content: &str, old: &str, new: &str) -> Replaced {
    let (exact, alike) = (places(content, old), memos_mcp_search::find(content, old));
    if exact.is_empty() && alike.is_empty() {
        return Replaced { text: content.to_owned(), left: Vec::new() };
    }
    let document = Document::parse(content);
    let edges = Edges::of(&document);
    let is_word = |place: &Range<usize>| edges.fit(place, new) != Fit::PartOfAWord;
    let mut done = places(content, new);
    done.retain(|place| is_word(place) && !places(new, old).is_empty());
    let is_open = |place: &Range<usize>| is_word(place) && containing(&done, place.start).is_none();

    let markup = Markup::of(document, old, new);
    let exact: Vec<_> = exact.into_iter().filter(is_open).collect();
    let is_certain =
        |place: &Range<usize>| edges.fit(place, new) == Fit::Whole && markup.allows(place);
    let (certain, mut left): (Vec<_>, Vec<_>) = exact.iter().cloned().partition(is_certain);
    // In another case, or with other accents.
    let is_other = |place: &Range<usize>| containing(&exact, place.end - 1).is_none();
    let differs_from_new = |place: &Range<usize>| content[place.clone()] != *new;
    left.extend(alike.into_iter().filter(is_open).filter(is_other).filter(differs_from_new));
    left.sort_by_key(|place| place.start);

    let new = with_line_endings_of(content, new);
    Replaced {
        text: spliced(content, certain.into_iter().map(|place| (place, &new))),
        left: left.into_iter().map(|place| place.start).collect(),
    }
}

/// Where `content` has these words, however their quotation marks and line endings were typed.
fn places(content: &str, words: &str) -> Vec<Range<usize>> {
    let ((text, origins), (words, _)) = (evened(content), evened(words));
    let found = text.match_indices(&words).filter(|_| !words.is_empty());
    found.map(|(at, _)| origins[at]..origins[at + words.len()]).collect()
}

/// The text in one spelling, and for each of its bytes and its end, the place in the original.
fn evened(text: &str) -> (String, Vec<usize>) {
    let (mut even, mut origins) = (String::new(), Vec::new());
    for (at, character) in text.char_indices() {
        match character {
            '\n' if text[..at].ends_with('\r') => {}
            '\r' => even.push('\n'),
            '‘' | '’' | 'ʼ' => even.push('\''),
            '“' | '”' => even.push('"'),
            '\u{a0}' | '\u{202f}' => even.push(' '),
            _ => even.push(character),
        }
        origins.resize(even.len(), at);
    }
    origins.push(text.len());
    (even, origins)
}

/// The parts of a note that stop working if only some of their text is replaced.
struct Markup {
    /// For each byte, whether it is in such a part.
    is_inside: Vec<bool>,
    /// For each place between bytes, whether it would split such a part.
    is_split: Vec<bool>,
    /// Whether the old text has signs, as an address or a `#tag` does, and so may name a whole part.
    may_be_named: bool,
}

impl Markup {
    fn of(document: Document, old: &str, new: &str) -> Self {
        let content = document.text;
        let mut parts = document.addresses();
        let breaks_links = new.contains(['[', ']', '<', '`', '\\', '$', '|', '\n']);
        for link in &document.links {
            let text_is_label = matches!(link.form, LinkType::Shortcut | LinkType::Collapsed);
            parts.push(link.target.clone());
            parts.extend((text_is_label || breaks_links).then(|| link.range.clone()));
        }
        parts.extend(document.labels.iter().map(|label| label.range.clone()));
        // The parser lists only the first definition of a label, and only the targets that are used.
        let kinds_of_text = [&document.prose, &document.code, &document.html];
        for (at, _) in content.match_indices("]:") {
            let start = content[..at].rfind('[').unwrap_or(at);
            if kinds_of_text.iter().all(|it| containing(it, at).is_none())
                && !content[start..].starts_with("[^")
            {
                parts.extend([start..at + 1, document.target(at + 2..content.len())]);
            }
        }
        for html in &document.html {
            let mut start = html.start;
            for piece in content[html.clone()].split_inclusive('>') {
                parts.extend(piece.find('<').map(|at| start + at..start + piece.len()));
                start += piece.len();
            }
        }
        if new.is_empty() || !new.chars().all(is_tag_character) || old.contains(char::is_whitespace)
        {
            parts.extend(document.tags());
        }
        parts.extend(document.tasks.into_iter().map(|task| task.checkbox));
        let entities = document.marks.into_iter().filter(|(_, read)| !read.is_empty());
        parts.extend(entities.map(|(range, _)| range));

        let (mut is_inside, mut is_split) =
            (vec![false; content.len()], vec![false; content.len() + 1]);
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            is_split[part.start + 1..part.end].fill(true);
            is_inside[part].fill(true);
        }
        Self { is_inside, is_split, may_be_named: old.contains(|c: char| c.is_ascii_punctuation()) }
    }

    fn allows(&self, place: &Range<usize>) -> bool {
        !self.is_inside[place.clone()].contains(&true)
            || (self.may_be_named && !self.is_split[place.start] && !self.is_split[place.end])
    }
}
