//! The text of a Word document: its body, notes, comments, headers and footers.

use std::io::{BufRead, BufReader, Cursor, Read};

use quick_xml::{Reader, escape::resolve_predefined_entity, events::Event};
use zip::ZipArchive;

use super::Unreadable;

/// Word's markup is often twenty times as long as the text in it.
const MAX_MARKUP_BYTES: u64 = 64 << 20;
/// Word keeps a document that has a password in Office's older container, which starts so.
const ENCRYPTED_SIGNATURE: [u8; 4] = [0xd0, 0xcf, 0x11, 0xe0];
const PARTS: [&str; 6] = ["document", "footnotes", "endnotes", "comments", "header", "footer"];

pub(super) fn text(file: &[u8], max_bytes: usize) -> Result<String, Unreadable> {
    if file.starts_with(&ENCRYPTED_SIGNATURE) {
        return Err(Unreadable::Encrypted);
    }
    let mut archive = ZipArchive::new(Cursor::new(file)).map_err(|_| Unreadable::Damaged)?;
    let mut parts: Vec<(usize, usize)> = (0..archive.len())
        .filter_map(|entry| {
            let name = archive.name_for_index(entry)?.ok()?;
            let name = name.strip_prefix("word/")?.strip_suffix(".xml")?;
            let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
            Some((PARTS.iter().position(|part| *part == kind)?, entry))
        })
        .collect();
    parts.sort_unstable();
    if parts.is_empty() {
        return Err(Unreadable::Damaged);
    }
    let mut text = String::new();
    let mut room = MAX_MARKUP_BYTES;
    for (_, entry) in parts {
        let mut markup = archive.by_index(entry).map_err(|_| Unreadable::Damaged)?.take(room);
        let outcome = add_text(BufReader::new(&mut markup), &mut text);
        room = markup.limit();
        if room == 0 || text.len() > max_bytes {
            return Err(Unreadable::TooLarge);
        }
        outcome.map_err(|_| Unreadable::Damaged)?;
    }
    if text.trim().is_empty() { Err(Unreadable::Scanned) } else { Ok(text) }
}

/// Each paragraph is a line. So is each row of a table, with a tab between its cells.
fn add_text(markup: impl BufRead, text: &mut String) -> Result<(), quick_xml::Error> {
    let mut reader = Reader::from_reader(markup);
    let (mut buffer, mut skipped) = (Vec::new(), Vec::new());
    let mut in_text = false;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "t" => in_text = true,
                // Tab stops, and the second copies of text boxes and of text that was moved.
                "tabs" | "Fallback" | "moveFrom" => {
                    reader.read_to_end_into(tag.name(), &mut skipped)?;
                }
                _ => {}
            },
            Event::Empty(tag) => match tag.local_name().as_ref() {
                "tab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "t" => in_text = false,
                "p" => text.push('\n'),
                "tc" => replace_ending(text, '\n', '\t'),
                "tr" => replace_ending(text, '\t', '\n'),
                _ => {}
            },
            Event::Text(piece) if in_text => text.push_str(&piece),
            Event::GeneralRef(entity) if in_text => match entity.resolve_char_ref()? {
                Some(character) => text.push(character),
                None => text.push_str(resolve_predefined_entity(&entity).unwrap_or_default()),
            },
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn replace_ending(text: &mut String, old: char, new: char) {
    if text.ends_with(old) {
        text.pop();
    }
    text.push(new);
}
