//! Links a query's words to the vocabulary's, and tests documents against the query.

use std::ops::Range;

use crate::{
    fold::strip_accents,
    language::{Languages, Stems, Tally},
    near::{self, Shape},
    numbers,
    query::{Kind, Query, Term},
    vocabulary::{LONGEST_WORD_BYTES, Text, Vocabulary, Word},
    words::{has_whole, is_unspaced},
};

/// How much another form or spelling counts, where the word as it was typed counts 1.
const OTHER_FORM: f32 = 0.8;
/// The same, for a form in a language that the text does not seem to be in.
const DOUBTFUL_FORM: f32 = 0.7;
/// Words of up to this many letters are often one letter from another word.
const SHORT_WORD: usize = 5;

/// A query, ready to test and score documents.
///
/// It knows the words that the vocabulary had when it was made. Make another after reading more.
pub struct Matcher {
    pub(crate) groups: Vec<Vec<Placed>>,
    /// Wants any of the terms that rule a document out.
    excluded: Option<Box<Matcher>>,
    /// Every word of every term, in order.
    pub(crate) wanted: Vec<Wanted>,
    /// For each word of the vocabulary, its place in `links`. Place 0 is empty.
    places: Vec<u32>,
    links: Vec<Vec<Link>>,
    /// Assumed for a text that is too short to show its own.
    usual_languages: Languages,
}

/// A term, and where its words are in [`Matcher::wanted`].
pub(crate) struct Placed {
    pub(crate) term: Term,
    pub(crate) wanted: Range<usize>,
}

pub(crate) struct Wanted {
    /// A word like "the" or "where", in a query that has others.
    pub(crate) is_common: bool,
    pub(crate) is_unspaced: bool,
}

/// What a word of the vocabulary is to one wanted word.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) wanted: usize,
    /// The languages in which it is the wanted word, or a form of it.
    form_in: Languages,
    /// What it counts for there.
    pub(crate) as_form: f32,
    /// What it counts for as a near miss, in any other language.
    pub(crate) as_near_miss: f32,
}

impl Link {
    pub(crate) fn is_form(&self, languages: Languages) -> bool {
        !self.form_in.and(languages).is_empty()
    }
}

impl Matcher {
    /// Looks through the vocabulary once for each word of the query.
    pub fn new(vocabulary: &Vocabulary, query: &Query) -> Self {
        let excluded = Query { groups: vec![query.excluded.clone()], excluded: Vec::new() };
        let mut matcher = Self {
            groups: Vec::new(),
            excluded: query.has_exclusions().then(|| Box::new(Self::new(vocabulary, &excluded))),
            wanted: Vec::new(),
            places: vec![0; vocabulary.words.len()],
            links: vec![Vec::new()],
            usual_languages: vocabulary.languages.leaders(1),
        };
        let is_common = common_words(vocabulary, query);
        for group in &query.groups {
            let mut placed = Vec::new();
            for term in group {
                let start = matcher.wanted.len();
                for word in &term.words {
                    matcher.want(vocabulary, word, is_common(word));
                }
                placed.push(Placed { term: term.clone(), wanted: start..matcher.wanted.len() });
            }
            matcher.groups.push(placed);
        }
        matcher
    }

    /// Whether the document has every term, and none that rules it out. The terms may be in different texts.
    pub fn has_all<'a>(&self, document: impl IntoIterator<Item = &'a Text> + Clone) -> bool {
        self.groups.iter().all(|group| {
            let has_one = |text| group.iter().any(|placed| self.has(text, placed));
            document.clone().into_iter().any(has_one)
        }) && !self.rules_out(document)
    }

    /// Whether the document has a term that came after `-` or `NOT`.
    pub fn rules_out<'a>(&self, document: impl IntoIterator<Item = &'a Text>) -> bool {
        let Some(excluded) = &self.excluded else { return false };
        let has_one = |text| excluded.groups.iter().flatten().any(|term| excluded.has(text, term));
        document.into_iter().any(has_one)
    }

    /// Whether the text has any term. Near misses and common words do not count.
    pub fn has_any(&self, text: &Text) -> bool {
        self.groups.iter().flatten().any(|placed| {
            let is_common =
                placed.term.kind == Kind::Word && self.wanted[placed.wanted.start].is_common;
            !is_common && self.has(text, placed)
        })
    }

    pub(crate) fn has(&self, text: &Text, placed: &Placed) -> bool {
        match placed.term.kind {
            Kind::Quoted => text.folded.contains(&placed.term.folded),
            Kind::Compound => has_whole(&text.folded, &placed.term.folded),
            Kind::Number => numbers::find(&text.folded, &placed.term.folded).is_some(),
            Kind::Word => {
                let languages = self.languages(text);
                let mut links = text.words.iter().flat_map(|&word| self.links(word));
                links.any(|link| link.wanted == placed.wanted.start && link.is_form(languages))
            }
        }
    }

    pub(crate) fn links(&self, word: u32) -> &[Link] {
        self.places.get(word as usize).map_or(&[], |&place| &self.links[place as usize])
    }

    /// Never empty, so that a link that holds in all languages holds in this text.
    pub(crate) fn languages(&self, text: &Text) -> Languages {
        let own = if text.languages.is_empty() { self.usual_languages } else { text.languages };
        own.or(Languages::ENGLISH)
    }

    fn want(&mut self, vocabulary: &Vocabulary, spelling: &str, is_common: bool) {
        let wanted = self.wanted.len();
        let is_unspaced = spelling.starts_with(is_unspaced);
        self.wanted.push(Wanted { is_common, is_unspaced });
        let same = Link { wanted, form_in: Languages::ALL, as_form: 1.0, as_near_miss: 0.0 };
        if is_unspaced || spelling.len() > LONGEST_WORD_BYTES {
            if let Some(number) = vocabulary.number_of(spelling) {
                self.link(number as usize, same);
            }
            return;
        }
        let folded = strip_accents(spelling);
        let shape = Shape::of(&folded);
        let script = Languages::of_script(&folded);
        let main = script.first();
        let in_use = script.and(vocabulary.languages.seen()).or(main);
        let stems = Stems::in_each(in_use, spelling, &folded);
        let forms_in = |word: &Word| {
            let shared =
                stems.iter().filter(|stems| stems.shared_with(&word.spelling, &word.folded));
            let languages = shared.fold(Languages::default(), |all, stems| all.or(stems.language));
            if languages.and(main).is_empty() { languages } else { Languages::ALL }
        };
        // Where "Porto" is a word, "port" is another and no misspelling.
        let is_known = vocabulary.number_of(spelling).is_some();
        let is_another = |word: &Word| {
            is_known && word.folded.chars().count() <= SHORT_WORD && !word.folded.contains(&folded)
        };
        for (number, word) in vocabulary.words.iter().enumerate() {
            if *word.folded == folded {
                let as_form = if *word.spelling == *spelling { 1.0 } else { OTHER_FORM };
                self.link(number, Link { as_form, ..same });
            } else if word.folded.len() <= LONGEST_WORD_BYTES {
                let form_in = forms_in(word);
                let near_miss = match (form_in.is_empty(), is_common) {
                    (false, _) => Some(DOUBTFUL_FORM),
                    (true, false) => near::closeness((&folded, shape), (&word.folded, word.shape)),
                    (true, true) => None,
                };
                if let Some(as_near_miss) =
                    near_miss.filter(|_| !form_in.is_empty() || !is_another(word))
                {
                    self.link(number, Link { wanted, form_in, as_form: OTHER_FORM, as_near_miss });
                }
            }
        }
    }

    fn link(&mut self, word: usize, link: Link) {
        if self.places[word] == 0 {
            self.places[word] = self.links.len() as u32;
            self.links.push(Vec::new());
        }
        self.links[self.places[word] as usize].push(link);
    }
}

/// Tells the words that only make the query a sentence, in the language that it seems to be in.
fn common_words(vocabulary: &Vocabulary, query: &Query) -> impl Fn(&str) -> bool {
    let in_use = vocabulary.languages.seen().or(Languages::ENGLISH);
    let words = || query.groups.iter().flatten().flat_map(|term| &term.words);
    let mut tally = Tally::default();
    for word in words() {
        tally.add(Languages::where_common(word).and(in_use));
    }
    let languages = tally.leaders(1);
    let is_common = move |word: &str| !Languages::where_common(word).and(languages).is_empty();
    let has_others = words().any(|word| !is_common(word));
    move |word| has_others && is_common(word)
}
