//! Reads texts into numbered words.

use std::{collections::HashMap, sync::Arc};

use crate::{
    fold::{fold, normalise, strip_accents},
    language::{self, Languages, Tally},
    near::Shape,
    numbers,
    words::for_each_word,
};

/// One common word can be chance: "die" and "war" are English too.
const COMMON_WORDS_FOR_A_LANGUAGE: u32 = 2;
/// Nobody inflects or misspells a longer word. It is a key or a hash, and must match exactly.
pub(crate) const LONGEST_WORD_BYTES: usize = 100;

/// What kind of text this is within a document, such as its title.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    /// A small number. A text's length is judged against the others with the same `id`.
    pub id: u8,
    /// How much a word counts here. Ordinary text has 1.
    pub weight: f32,
}

impl Field {
    /// The field of a document that has only one.
    pub const BODY: Self = Self { id: 0, weight: 1.0 };
}

impl Default for Field {
    fn default() -> Self {
        Self::BODY
    }
}

/// Every word of the texts that it has read.
#[derive(Default)]
pub struct Vocabulary {
    numbers: HashMap<Arc<str>, u32>,
    pub(crate) words: Vec<Word>,
    /// How many texts were in each language.
    pub(crate) languages: Tally,
    bytes: usize,
}

pub(crate) struct Word {
    /// Normalised, with its accents.
    pub(crate) spelling: Arc<str>,
    pub(crate) folded: Arc<str>,
    pub(crate) shape: Shape,
    /// The languages for which it is evidence.
    pub(crate) common_in: Languages,
}

/// A text, ready to be searched. It belongs to the [`Vocabulary`] that read it.
#[derive(Debug, Default)]
pub struct Text {
    pub(crate) words: Box<[u32]>,
    pub(crate) folded: Box<str>,
    /// Empty if the text has too few common words to tell.
    pub(crate) languages: Languages,
    pub(crate) field: Field,
}

impl Vocabulary {
    /// Reads a text and learns its words.
    pub fn read(&mut self, text: &str, field: Field) -> Text {
        let normalised = normalise(text);
        let mut words = Vec::new();
        let mut tally = Tally::default();
        for_each_word(&numbers::ungrouped(&normalised), |word| {
            let number = self.number(word);
            tally.add(self.words[number as usize].common_in);
            words.push(number);
        });
        let languages = tally.leaders(COMMON_WORDS_FOR_A_LANGUAGE);
        self.languages.add(languages);
        Text { words: words.into(), folded: strip_accents(&normalised).into(), languages, field }
    }

    /// Reads a text that has markup, given as its `source` and as it reads. A phrase is found in
    /// either: `"steep hill"` in `**steep** hill`, and `__init__` where that shows as bold.
    pub fn read_marked(&mut self, source: &str, plain: &str, field: Field) -> Text {
        let mut text = self.read(plain, field);
        if source != plain {
            // Folded text has no line break, so no phrase runs from the one into the other.
            text.folded = format!("{}\n{}", text.folded, fold(source)).into();
        }
        text
    }

    /// About how much memory it takes, without its texts.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn number_of(&self, spelling: &str) -> Option<u32> {
        self.numbers.get(spelling).copied()
    }

    fn number(&mut self, spelling: &str) -> u32 {
        if let Some(number) = self.number_of(spelling) {
            return number;
        }
        let number = self.words.len() as u32;
        let spelling: Arc<str> = spelling.into();
        let folded = strip_accents(&spelling);
        let folded = if *folded == *spelling { spelling.clone() } else { folded.into() };
        // A single letter is a common word in most languages, and also an initial or a label.
        let common_in = if spelling.len() > 1 {
            Languages::where_common(&spelling)
        } else {
            Languages::default()
        };
        self.bytes += 2 * (size_of::<Word>() + size_of::<(Arc<str>, u32)>() + spelling.len());
        self.numbers.insert(spelling.clone(), number);
        self.words.push(Word { shape: Shape::of(&folded), spelling, folded, common_in });
        number
    }
}

impl Text {
    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.words) + self.folded.len()
    }

    /// The English name of its language, if that can be told.
    pub fn language(&self) -> Option<&'static str> {
        language::of_unspaced(&self.folded).or_else(|| self.languages.name())
    }

    /// The text as [`fold`](crate::fold) gives it.
    pub fn folded(&self) -> &str {
        &self.folded
    }
}
