//! Near misses: words that are misspelt, or inside one another.

/// How much each kind of near miss counts, where the word itself counts 1.
const MISSPELT: f32 = 0.6;
const START_OF_A_LONGER_WORD: f32 = 0.5;
const INSIDE_A_LONGER_WORD: f32 = 0.3;
const PART_OF_THE_WANTED_WORD: f32 = 0.3;
const SAME_START: f32 = 0.4;

/// What rules out most pairs of words without comparing their letters.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    length: u32,
    /// A bit for each letter that the word has. Several letters share a bit.
    letters: u32,
}

impl Shape {
    pub(crate) fn of(word: &str) -> Self {
        let letters = word.chars().fold(0, |bits, c| bits | 1 << (u32::from(c) % 32));
        Self { length: word.chars().count() as u32, letters }
    }

    fn letters_not_in(self, other: Self) -> u32 {
        (self.letters & !other.letters).count_ones()
    }
}

/// How much `word` counts for `wanted`, if it is a near miss. Both are folded.
pub(crate) fn closeness(wanted: (&str, Shape), word: (&str, Shape)) -> Option<f32> {
    let ((wanted, wanted_shape), (word, shape)) = (wanted, word);
    let (missing, extra) = (wanted_shape.letters_not_in(shape), shape.letters_not_in(wanted_shape));
    let shorter = wanted_shape.length.min(shape.length);
    let edits = match wanted_shape.length.max(shape.length) {
        0..=4 => 0,
        5..=8 => 1,
        _ => 2,
    };
    // A number that is one digit off is another number.
    let is_misspelt = missing.max(extra) <= edits
        && wanted_shape.length.abs_diff(shape.length) <= edits
        && !wanted.contains(char::is_numeric)
        && strsim::osa_distance(wanted, word) <= edits.max(u32::from(shorter == 4)) as usize;
    if is_misspelt {
        return Some(MISSPELT);
    }
    if missing == 0 && shorter >= 3 && word.contains(wanted) {
        let is_start = word.starts_with(wanted);
        return Some(if is_start { START_OF_A_LONGER_WORD } else { INSIDE_A_LONGER_WORD });
    }
    // A form in a language that has no stemmer, or that was not recognised.
    let same = wanted.chars().zip(word.chars()).take_while(|(a, b)| a == b).count() as u32;
    if same >= 5 && same + 2 >= shorter && !wanted.contains(char::is_numeric) {
        return Some(SAME_START);
    }
    let is_part =
        extra == 0 && shorter >= 4 && (wanted.starts_with(word) || wanted.ends_with(word));
    is_part.then_some(PART_OF_THE_WANTED_WORD)
}
