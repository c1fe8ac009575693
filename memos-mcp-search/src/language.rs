//! Tells a text's language from its common words, and finds the stems of words.
//!
//! Using every stemmer on every word would join too much: to the German one, "care" is a form of
//! "car". So a word is stemmed in the main language of its script, and in the language of its text.

use std::{collections::HashMap, sync::LazyLock};

use frostem::{Algorithm, Stemmer};
use unicode_script::{Script, UnicodeScript};

use crate::fold::strip_accents;

/// Each language's code, script and name. The first of a script is its main one.
const LANGUAGES: [(Algorithm, &str, Script, &str); 24] = [
    (Algorithm::English, "en", Script::Latin, "English"),
    (Algorithm::Spanish, "es", Script::Latin, "Spanish"),
    (Algorithm::French, "fr", Script::Latin, "French"),
    (Algorithm::German, "de", Script::Latin, "German"),
    (Algorithm::Portuguese, "pt", Script::Latin, "Portuguese"),
    (Algorithm::Italian, "it", Script::Latin, "Italian"),
    (Algorithm::Indonesian, "id", Script::Latin, "Indonesian"),
    (Algorithm::Turkish, "tr", Script::Latin, "Turkish"),
    (Algorithm::Polish, "pl", Script::Latin, "Polish"),
    (Algorithm::Dutch, "nl", Script::Latin, "Dutch"),
    (Algorithm::Romanian, "ro", Script::Latin, "Romanian"),
    (Algorithm::Czech, "cs", Script::Latin, "Czech"),
    (Algorithm::Hungarian, "hu", Script::Latin, "Hungarian"),
    (Algorithm::Swedish, "sv", Script::Latin, "Swedish"),
    (Algorithm::Danish, "da", Script::Latin, "Danish"),
    (Algorithm::Norwegian, "no", Script::Latin, "Norwegian"),
    (Algorithm::Finnish, "fi", Script::Latin, "Finnish"),
    (Algorithm::Russian, "ru", Script::Cyrillic, "Russian"),
    (Algorithm::Ukrainian, "uk", Script::Cyrillic, "Ukrainian"),
    (Algorithm::Arabic, "ar", Script::Arabic, "Arabic"),
    (Algorithm::Persian, "fa", Script::Arabic, "Persian"),
    (Algorithm::Hindi, "hi", Script::Devanagari, "Hindi"),
    (Algorithm::Greek, "el", Script::Greek, "Greek"),
    (Algorithm::Tamil, "ta", Script::Tamil, "Tamil"),
];

/// The languages in which each word is as common as "the" or "where".
static COMMON_WORDS: LazyLock<HashMap<&str, Languages>> = LazyLock::new(|| {
    let mut common: HashMap<&str, Languages> = HashMap::with_capacity(8192);
    for (number, (_, code, ..)) in LANGUAGES.iter().enumerate() {
        for word in stop_words::lookup(code).unwrap_or_default() {
            common.entry(word).or_default().0 |= 1 << number;
        }
    }
    common
});

/// A set of languages, as one bit for each row of [`LANGUAGES`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Languages(u32);

impl Languages {
    pub(crate) const ALL: Self = Self(u32::MAX);
    pub(crate) const ENGLISH: Self = Self(1);

    pub(crate) fn where_common(word: &str) -> Self {
        COMMON_WORDS.get(word).copied().unwrap_or_default()
    }

    /// The languages that are written in a word's script. The first is the main one.
    pub(crate) fn of_script(word: &str) -> Self {
        let script = word.chars().next().map(|c| c.script());
        Self::matching(|number| Some(LANGUAGES[number].2) == script)
    }

    fn matching(test: impl Fn(usize) -> bool) -> Self {
        Self((0..LANGUAGES.len()).filter(|&number| test(number)).map(|number| 1 << number).sum())
    }

    fn numbers(self) -> impl Iterator<Item = usize> {
        (0..LANGUAGES.len()).filter(move |number| self.0 & (1 << number) != 0)
    }

    pub(crate) fn name(self) -> Option<&'static str> {
        self.numbers().next().map(|number| LANGUAGES[number].3)
    }

    pub(crate) fn first(self) -> Self {
        Self(self.0 & self.0.wrapping_neg())
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// The language of a text that opens in a script which has no common words to tell it by.
pub(crate) fn of_unspaced(text: &str) -> Option<&'static str> {
    let letters = || text.chars().take(200).filter(|c| !c.is_ascii()).map(|c| c.script());
    let telling = [
        (Script::Hiragana, "Japanese"),
        (Script::Hangul, "Korean"),
        (Script::Thai, "Thai"),
        (Script::Han, "Chinese"),
    ];
    let (_, name) = telling.iter().find(|(script, _)| letters().any(|own| own == *script))?;
    Some(name)
}

/// A count for each language.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally([u32; LANGUAGES.len()]);

impl Tally {
    pub(crate) fn add(&mut self, languages: Languages) {
        if !languages.is_empty() {
            for number in languages.numbers() {
                self.0[number] = self.0[number].saturating_add(1);
            }
        }
    }

    pub(crate) fn seen(&self) -> Languages {
        Languages::matching(|number| self.0[number] > 0)
    }

    /// Those with the highest count. English wins a tie, and any other needs a count of `least`.
    pub(crate) fn leaders(&self, least: u32) -> Languages {
        let most = self.0.iter().copied().max().unwrap_or(0);
        if most > 0 && self.0[0] == most {
            return Languages::ENGLISH;
        }
        Languages::matching(|number| most >= least && self.0[number] == most)
    }
}

/// A word's stems in one language.
pub(crate) struct Stems {
    pub(crate) language: Languages,
    stemmer: Stemmer,
    stems: [String; 2],
}

impl Stems {
    pub(crate) fn in_each(languages: Languages, spelling: &str, folded: &str) -> Vec<Self> {
        let stems = |number: usize| {
            let stemmer = Stemmer::new(LANGUAGES[number].0);
            Self {
                language: Languages(1 << number),
                stemmer,
                stems: stems(stemmer, spelling, folded),
            }
        };
        languages.numbers().map(stems).collect()
    }

    /// Whether the other word is a form of this one.
    pub(crate) fn shared_with(&self, spelling: &str, folded: &str) -> bool {
        self.may_be_in(folded)
            && stems(self.stemmer, spelling, folded).iter().any(|stem| self.stems.contains(stem))
    }

    /// Rules out nearly every word without stemming it.
    fn may_be_in(&self, folded: &str) -> bool {
        let stem = &self.stems[1];
        match self.stemmer.algorithm() {
            // These strip prefixes too, and may then change the first letter.
            Algorithm::Arabic | Algorithm::Persian | Algorithm::Indonesian => {
                stem.chars().skip(1).take(2).all(|letter| folded.contains(letter))
            }
            _ => stem.chars().zip(folded.chars()).take(2).all(|(a, b)| a == b),
        }
    }
}

/// A stemmer knows endings by their accents, but people often leave accents out. So try both.
fn stems(stemmer: Stemmer, spelling: &str, folded: &str) -> [String; 2] {
    let bare = strip_accents(&stemmer.stem(folded));
    if spelling == folded {
        return [bare.clone(), bare];
    }
    [strip_accents(&stemmer.stem(spelling)), bare]
}
