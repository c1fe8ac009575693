//! Word, Excel and PowerPoint files, by office_oxide.

use std::io::Cursor;

use office_oxide::{
    Document, DocumentFormat, OfficeError,
    ir::{Element, InlineContent, List, VerticalAlign},
    limits::Limits,
    options::ParseOptions,
};

use super::{FileText, Format, Unreadable, part, spelling, word};

pub(super) fn read(format: Format, file: &[u8]) -> Result<FileText, Unreadable> {
    let is_old_container = file.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]);
    let kind = match format {
        Format::Docx => DocumentFormat::Docx,
        Format::Pptx => DocumentFormat::Pptx,
        Format::Ppt => DocumentFormat::Ppt,
        Format::Xls if is_old_container => DocumentFormat::Xls,
        // Banks and shops export text and HTML under this name, since Excel opens them.
        Format::Xls if !file.starts_with(b"PK") => return super::super::plain::text(file.to_vec()),
        _ => DocumentFormat::Xlsx,
    };
    let mut options = ParseOptions::default();
    options.limits = Limits::strict();
    let document = Document::from_reader_with(Cursor::new(file.to_vec()), kind, &options);
    let document = document.map_err(|error| reason(&error))?;

    let mut unread = Vec::new();
    if document.damage().iter().any(|damage| damage.is_loss()) {
        unread.push("parts that are damaged or too large".to_owned());
    }
    if let Some(docx) = document.as_docx() {
        unread.extend(word::losses(file));
        return Ok(part(&word::text(docx.clone()), unread));
    }
    // The library does not tell the fonts of this format's cells.
    let has = |name: &[u8]| file.windows(name.len()).any(|bytes| bytes == name);
    if kind == DocumentFormat::Xls && (has(b"Symbol") || has(b"S\0y\0m\0b\0o\0l\0")) {
        unread.push("any letters in the Symbol font: µg may read as mg".to_owned());
    }
    let mut content = document.to_ir();
    for section in &mut content.sections {
        spell_out(&mut section.elements);
        section.speaker_notes.iter_mut().for_each(|notes| spell_out(notes));
    }
    let mut text = content.plain_text();
    // The library gives only a sheet's first 10,000 rows with their styles.
    if text.contains("worksheet truncated at") {
        text = document.plain_text();
        unread.push("any superscripts or Symbol font, as it is so long".to_owned());
    }
    Ok(part(&text, unread))
}

/// Each format has errors of its own for these causes, which only their messages have in common.
fn reason(error: &OfficeError) -> Unreadable {
    match error.to_string() {
        message if message.contains("encrypted") => Unreadable::Encrypted,
        message if message.contains("limit") => Unreadable::TooLarge,
        message if message.contains("thread spawn") => Unreadable::ReaderFailed,
        _ => Unreadable::Damaged,
    }
}

fn spell_out(elements: &mut [Element]) {
    for element in elements {
        match element {
            Element::Heading(heading) => spell_out_line(&mut heading.content),
            Element::Paragraph(paragraph) => spell_out_line(&mut paragraph.content),
            Element::TextBox(text_box) => spell_out(&mut text_box.content),
            Element::List(list) => spell_out_list(list),
            Element::Table(table) => {
                let cells = table.rows.iter_mut().flat_map(|row| &mut row.cells);
                cells.for_each(|cell| spell_out(&mut cell.content));
            }
            _ => {}
        }
    }
}

fn spell_out_list(list: &mut List) {
    for item in &mut list.items {
        spell_out(&mut item.content);
        item.nested.iter_mut().for_each(spell_out_list);
    }
}

fn spell_out_line(line: &mut [InlineContent]) {
    for content in line {
        let InlineContent::Text(span) = content else { continue };
        let is_raised = span.vertical_align == Some(VerticalAlign::Superscript);
        let font = span.font_name.as_deref();
        span.text = spelling::styled(&span.text, font, is_raised, span.strikethrough);
        if let Some(address) = span.hyperlink.take().filter(|address| *address != span.text) {
            span.text = format!("{} ({address})", span.text);
        }
    }
}
