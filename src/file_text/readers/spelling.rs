//! Writes in plain characters what a document says with a font or a position.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

/// Characters, and what each stands for.
type Table = (&'static str, &'static str);

const SYMBOL_FONT: Table = (
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz\"$'@\\^£¥³´¸¹»°±×÷",
    "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖαβχδεφγηιϕκλµνοπθρστυϖωξψζ∀∃∋≅∴⊥≤∞≥×÷≠≈°±×÷",
);
const RAISED: Table = ("0123456789+-−=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾");
/// Each accent as TeX sets it before its letter, and as a combining mark.
const ACCENTS: Table = (
    "`´ˆ˜¯˘˙¨˚˝ˇ¸",
    "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}",
);

fn look_up((from, to): Table, character: char) -> Option<char> {
    from.chars().zip(to.chars()).find(|pair| pair.0 == character).map(|pair| pair.1)
}

/// Text as its font and style show it. In the Symbol font, `50 mg` is `50 µg`.
pub(super) fn styled(text: &str, font: Option<&str>, is_raised: bool, is_struck: bool) -> String {
    let mut text = text.to_owned();
    if font.is_some_and(|font| font.eq_ignore_ascii_case("Symbol")) {
        text = text.chars().map(in_symbol_font).collect();
    } else if text == "μ" {
        // The library's spelling of Word's inserted symbol. Keyboards have the micro sign.
        text = "µ".to_owned();
    }
    if is_raised {
        text = raised(&text);
    }
    if is_struck && !text.trim().is_empty() { format!("~~{text}~~") } else { text }
}

fn in_symbol_font(character: char) -> char {
    // Office stores the font's code either as it is, or added to U+F000.
    let character = match u32::from(character) {
        code @ 0xf020..=0xf0ff => char::from(code as u8),
        _ if character == 'μ' => 'm',
        _ => character,
    };
    match look_up(SYMBOL_FONT, character) {
        Some(symbol) => symbol,
        None if ('\u{a1}'..='\u{ff}').contains(&character) => char::REPLACEMENT_CHARACTER,
        None => character,
    }
}

/// Letters stay as they are, as in `1st`.
pub(super) fn raised(text: &str) -> String {
    text.chars().map(|character| look_up(RAISED, character).unwrap_or(character)).collect()
}

/// `caf´e` as `café`.
pub(super) fn with_accents_joined(text: &str) -> String {
    let mut joined = String::new();
    for character in text.chars() {
        let letter = if character == 'ı' { 'i' } else { character };
        let accent = joined.chars().next_back().and_then(|last| look_up(ACCENTS, last));
        match accent.and_then(|accent| unicode_normalization::char::compose(letter, accent)) {
            Some(accented) => {
                joined.pop();
                joined.push(accented);
            }
            None => joined.push(character),
        }
    }
    joined
}

/// Joins the words that are split at the ends of these lines. `pre- and post-` stays.
pub(super) fn with_words_joined(text: &str, lines: impl Iterator<Item = String>) -> String {
    let ends: HashSet<String> =
        lines.filter_map(|line| Some(line.split_whitespace().next_back()?.to_owned())).collect();
    let mut joined = String::new();
    let mut words = text.split_inclusive([' ', '\n', '\t']).peekable();
    while let Some(spaced) = words.next() {
        let word = spaced.trim_end_matches([' ', '\n']);
        let start = word.strip_suffix(['-', '\u{2010}', '\u{ad}']).filter(|_| ends.contains(word));
        let next = words.peek().and_then(|next| next.chars().next());
        joined.push_str(match (start, next) {
            (Some(start), Some(next))
                if start.ends_with(char::is_alphabetic) && next.is_lowercase() =>
            {
                start
            }
            // As in `2020-2024`.
            (Some(start), Some(next)) if !start.is_empty() && next.is_alphanumeric() => word,
            _ => spaced,
        });
    }
    joined
}

/// Without ligatures, and without codes that mean something only in a font that is not known.
pub(super) fn tidied(text: &str) -> String {
    let mut tidy = String::new();
    for character in text.trim().chars() {
        match character {
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => tidy.extend(character.nfkc()),
            // Word's bullets.
            '\u{f0a7}' | '\u{f0b7}' => tidy.push('•'),
            '\u{f020}'..='\u{f0ff}' => tidy.push(char::REPLACEMENT_CHARACTER),
            '\u{ad}' => {}
            _ => tidy.push(character),
        }
    }
    tidy
}
