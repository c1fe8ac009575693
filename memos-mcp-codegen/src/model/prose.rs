//! Tidies a document's words for a model, and puts in words what a portable schema cannot say.

use serde_json::Value;

use crate::api::Schema;

/// The longest description that every client takes.
pub const MAX_DESCRIPTION: usize = 1024;
const MAX_VALUES: usize = 240;
const MAX_MEANINGS: usize = 600;
/// Half an example would mislead, so a longer one is left out.
const MAX_EXAMPLE: usize = 200;

/// One line for each paragraph or list item, with single spaces and no invisible characters.
pub fn tidy(text: &str) -> String {
    let is_gap = |letter: char| match letter {
        '!'..='~' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => true,
        _ => letter.is_whitespace() || letter.is_control(),
    };
    let mut tidy = String::with_capacity(text.len());
    let mut gap = "";
    for line in text.lines() {
        let mut words = line.split(is_gap).filter(|word| !word.is_empty()).peekable();
        match words.peek() {
            None => gap = "\n\n",
            Some(&("-" | "*" | "|")) if gap == " " => gap = "\n",
            Some(_) => {}
        }
        for word in words {
            tidy.push_str(if tidy.is_empty() { "" } else { gap });
            tidy.push_str(word);
            gap = " ";
        }
    }
    tidy
}

/// At most `limit` characters, ending at a word.
pub fn shorten(text: &str, limit: usize) -> String {
    let mut ends = text.char_indices().map(|(at, _)| at).skip(limit - 1);
    let (Some(end), Some(_)) = (ends.next(), ends.next()) else { return text.to_owned() };
    let kept = &text[..end];
    format!("{}…", kept.rsplit_once(char::is_whitespace).map_or(kept, |(words, _)| words))
}

/// Joins sentences, ending each but the last with a full stop.
pub fn sentences(parts: impl IntoIterator<Item = String>) -> String {
    let join = |text: String, next: String| {
        let stop = if text.ends_with(['.', '!', '?', ':', '…', '。']) { "" } else { "." };
        format!("{text}{stop} {next}")
    };
    parts.into_iter().filter(|part| !part.is_empty()).reduce(join).unwrap_or_default()
}

/// The values that are known for a string that may be any.
pub fn known_values(schema: &Schema) -> Option<String> {
    let text =
        schema.forms()?.text.as_ref().filter(|text| !text.closed && !text.values.is_empty())?;
    let values = text.values.iter().copied().collect::<Vec<_>>().join(", ");
    Some(format!("Known values: {}.", shorten(&tidy(&values), MAX_VALUES)))
}

pub fn meanings(meanings: &str) -> String {
    format!("{}.", shorten(&tidy(meanings), MAX_MEANINGS))
}

/// An example, unless it is no value of the schema, or says nothing that the schema does not.
pub fn example(example: &Value, schema: &Schema) -> Option<String> {
    let is_obvious = example.is_boolean()
        || example.is_null()
        || example == "string"
        || schema.values().is_some()
        || schema.notes.default == Some(example);
    let json = example.to_string();
    (schema.admits(example) && !is_obvious && json.len() <= MAX_EXAMPLE)
        .then(|| tidy(&format!("Example: {json}")))
}
