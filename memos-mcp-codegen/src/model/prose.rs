//! Tidies a document's words for a model, and puts in words what a portable schema cannot say.

use indexmap::IndexSet;

use crate::api::{Object, Schema, Schemas, Variant};

/// The longest description that every client takes.
pub const MAX_DESCRIPTION: usize = 1024;
const MAX_FORMS: usize = 700;
const MAX_VALUES: usize = 240;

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

/// Which fields of a merged union go together.
pub fn forms<'d>(schemas: &mut Schemas<'d>, object: &Object<'d>) -> Option<String> {
    let forms: IndexSet<_> =
        object.variants.iter().map(|variant| form(schemas, object, variant)).collect();
    let list = |is_shown: fn(&&str) -> bool| {
        let braced = |fields: &Vec<String>| {
            let shown: Vec<_> = fields.iter().map(String::as_str).filter(is_shown).collect();
            format!("{{{}}}", shown.join(", "))
        };
        tidy(&forms.iter().map(braced).collect::<Vec<_>>().join(" | "))
    };
    let whole = list(|_| true);
    (forms.len() > 1).then(|| match whole.len() {
        ..=MAX_FORMS => format!("Give one form (? is optional): {whole}"),
        _ => {
            let required = shorten(&list(|field| !field.ends_with('?')), MAX_FORMS);
            format!("Give one form (only required fields are shown): {required}")
        }
    })
}

/// What sets one branch apart: its tags, and its fields, of which the optional ones end in `?`.
fn form<'d>(schemas: &mut Schemas<'d>, object: &Object<'d>, variant: &Variant<'d>) -> Vec<String> {
    let is_everywhere = |name| object.variants.iter().all(|v| v.properties.contains_key(name));
    let (mut tags, mut fields) = (Vec::new(), Vec::new());
    for (name, id) in &variant.properties {
        let schema = schemas.get(*id);
        let merged = object.properties.get(name).map(|id| schemas.get(*id));
        let merged = merged.as_ref().and_then(|merged| merged.values());
        match schema.values().filter(|values| values.len() <= 3 && Some(*values) != merged) {
            _ if schema.notes.read_only => {}
            Some(values) => {
                let values: Vec<_> = values.iter().copied().collect();
                tags.push(format!("{name}={}", values.join("/")));
            }
            None if variant.required.contains(name) && !object.required.contains(name) => {
                fields.push((*name).to_owned());
            }
            None if !is_everywhere(name) => fields.push(format!("{name}?")),
            None => {}
        }
    }
    let undeclared = variant.required.iter().filter(|name| !variant.properties.contains_key(*name));
    tags.extend(undeclared.map(|name| (*name).to_owned()).chain(fields));
    tags
}
