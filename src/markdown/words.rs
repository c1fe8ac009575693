//! Where a note's words begin and end, in any script.

use std::ops::Range;

use icu_segmenter::WordSegmenter;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::{Document, spliced};

/// What Korean writes directly after any noun.
const PARTICLES: &str =
    "의 에 에서 에게 에게서 한테 께 께서 도 만 까지 부터 보다 처럼 에는 에도 에서는 에서도 님 씨";
/// Those whose form depends on how the noun ends.
const CHANGING_PARTICLES: &str = "이 가 은 는 을 를 과 와 으로 로 이랑 랑 이나 이다 이에요 예요";

#[derive(PartialEq)]
pub(super) enum Fit {
    Whole,
    InDoubt,
    PartOfAWord,
}

pub(super) struct Edges {
    /// With `*` for each `_` of emphasis, since any other `_` is part of a word.
    text: String,
    /// Where a dictionary divides the scripts that have no spaces.
    by_dictionary: Vec<usize>,
}

impl Edges {
    pub fn of(document: &Document) -> Self {
        let text = document.text;
        let mut by_dictionary = Vec::new();
        if text.contains(has_no_spaces) {
            by_dictionary
                .extend(WordSegmenter::new_dictionary(Default::default()).segment_str(text));
        }
        let marks = document.marks.iter().map(|(range, _)| range.clone());
        let stars = marks.map(|range| (range.clone(), text[range].replace('_', "*")));
        Self { text: spliced(text, stars), by_dictionary }
    }

    /// Whether this place is whole words, for which `new` can stand.
    pub fn fit(&self, place: &Range<usize>, new: &str) -> Fit {
        let are_both = |at: usize, test: fn(char) -> bool| {
            self.text[..at].ends_with(test) && self.text[at..].starts_with(test)
        };
        let is_unsure =
            |at| are_both(at, has_no_spaces) && self.by_dictionary.binary_search(&at).is_err();
        let (old, after) = (&self.text[place.clone()], &self.text[place.end..]);
        let ending = &after[..after.find(|c| !is_hangul(c)).unwrap_or(after.len())];
        let is_among = |particles: &str| particles.split(' ').any(|particle| particle == ending);
        let is_possessive = ["'s", "’s"]
            .iter()
            .any(|ending| after.strip_prefix(ending).is_some_and(|rest| !rest.starts_with(joins)));
        let is_tied = are_tied(old.chars().next(), self.text[..place.start].chars().rev())
            || (are_tied(old.chars().next_back(), after.chars()) && !is_possessive);
        // One syllable and a particle may as well be another word.
        let takes_ending = old.chars().count() > 1
            && (is_among(PARTICLES)
                || (is_among(CHANGING_PARTICLES) && last_sound(old) == last_sound(new)));

        if are_both(place.start, joins) || (are_both(place.end, joins) && ending.is_empty()) {
            Fit::PartOfAWord
        } else if is_tied
            || is_unsure(place.start)
            || is_unsure(place.end)
            || (are_both(place.end, joins) && !takes_ending)
        {
            Fit::InDoubt
        } else {
            Fit::Whole
        }
    }
}

/// Whether a sign ties the character at an edge to what lies beyond, as in `don't` and `2.5`.
fn are_tied(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> bool {
    match (edge, beyond.next(), beyond.next()) {
        (Some(edge), Some('\'' | '’'), Some(next)) => joins(edge) && joins(next),
        (Some(edge), Some('.' | ',' | ':'), Some(next)) => edge.is_numeric() && next.is_numeric(),
        _ => false,
    }
}

fn is_hangul(letter: char) -> bool {
    ('가'..='힣').contains(&letter)
}

/// What chooses a particle: whether the last syllable ends in a consonant, and whether that is ㄹ.
fn last_sound(word: &str) -> Option<(bool, bool)> {
    let syllable = word.chars().next_back().filter(|&letter| is_hangul(letter))?;
    let consonant = (syllable as u32 - '가' as u32) % 28;
    Some((consonant != 0, consonant == 8))
}

/// Thai, Lao, Burmese, Khmer, Japanese and Chinese.
fn has_no_spaces(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}')
}

/// Whether a character makes one word with its neighbours, in a script that has spaces.
fn joins(letter: char) -> bool {
    let is_mark = letter.general_category_group() == GeneralCategoryGroup::Mark;
    !has_no_spaces(letter) && (letter.is_alphanumeric() || letter == '_' || is_mark)
}

/// Whether `after` has nothing but words and signs of `before`, in their order, and ticks.
pub(crate) fn only_ticks_or_removes(before: &str, after: &str) -> bool {
    let [before, after] = [before, after].map(|text| {
        spliced(text, Document::parse(text).tasks.into_iter().map(|task| (task.checkbox, "[]")))
    });
    let mut known = words_and_signs(&before);
    words_and_signs(&after).all(|word| known.any(|old| old == word))
}

fn words_and_signs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let word = text.len() - text.trim_start_matches(joins).len();
        let (next, rest) = text.split_at(word.max(text.chars().next()?.len_utf8()));
        text = rest;
        Some(next)
    })
}
