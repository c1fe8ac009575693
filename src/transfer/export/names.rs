//! File names that every system accepts, and that a link can lead to.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::{
    api::{Attachment, Memo},
    client::id_of,
    markdown::{self, Document, spliced},
};

/// Leaves room for an id and an ending in the 255 bytes that most systems allow.
const MAX_BYTES: usize = 120;

/// The memo's title, or else its day.
pub(super) fn title(memo: &Memo) -> String {
    let text = &memo.content;
    let links = Document::parse(text).links.into_iter();
    let without_addresses = links.filter_map(|link| match link.is_picture {
        true => Some((link.range, "")),
        false => {
            Some((link.range.start + text[link.range.clone()].rfind("](")?..link.range.end, ""))
        }
    });
    let title = markdown::title(&markdown::plain(&spliced(text, without_addresses)));
    let title = safe(title[markdown::line_marks(&title).len()..].trim_end_matches('…'));
    if title.is_empty() {
        safe(memo.create_time.split('T').next().unwrap_or("Memo"))
    } else {
        title
    }
}

pub(super) fn file_path(file: &Attachment) -> String {
    let (stem, ending) = file.filename.rsplit_once('.').unwrap_or((&file.filename, ""));
    let stem = Some(safe(stem)).filter(|stem| !stem.is_empty()).unwrap_or("file".to_owned());
    let name = format!("{stem}.{}", safe(ending));
    format!("files/{}/{}", safe(id_of(&file.name)), name.trim_end_matches('.'))
}

fn safe(name: &str) -> String {
    // Obsidian cannot link to a name with one of these.
    let name = name.replace(['#', '^', '[', ']'], "").replace(['/', '\\', ':', '|'], " ");
    let mut name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    while name.len() > MAX_BYTES {
        name.pop();
    }
    let options = sanitize_filename::Options { windows: true, truncate: false, replacement: "" };
    // A dot at the start would hide the file.
    let name = sanitize_filename::sanitize_with_options(name.trim_matches(['.', ' ']), options);
    name.trim_matches(['.', ' ']).to_owned()
}

/// The address of the file `to`, in a link in the file `from`.
pub(super) fn address(from: &str, to: &str) -> String {
    const ENCODED: &AsciiSet =
        &CONTROLS.add(b' ').add(b'%').add(b'(').add(b')').add(b'&').add(b'`').add(b'$');
    "../".repeat(from.matches('/').count()) + &utf8_percent_encode(to, ENCODED).to_string()
}
