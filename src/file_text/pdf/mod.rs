//! The text of a PDF.
//!
//! lopdf reads the file and decodes its fonts. Its own `extract_text` ignores where text is placed,
//! which joins the last word of a line to the next, so [`page`] finds the gaps.

mod font;
mod page;

use std::cell::Cell;

use lopdf::{DecompressError, Document, LoadOptions, Object, ObjectId};
use unicode_bidi::ParagraphBidiInfo;

use self::page::Pages;
use super::Unreadable;

/// Limits on what is unpacked, since a small file can unpack to gigabytes.
const MAX_STREAM_BYTES: usize = 4 << 20;
const MAX_PACKED_OBJECT_BYTES: usize = 16 << 20;
const MAX_DRAWING_BYTES: usize = 64 << 20;

thread_local! {
    /// Kept here because lopdf's filter is a plain function, with no state of its own.
    static PACKED_OBJECT_BYTES: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn text(file: &[u8], max_bytes: usize) -> Result<String, Unreadable> {
    PACKED_OBJECT_BYTES.set(0);
    let options = LoadOptions {
        filter: Some(keep_within_limits),
        ..LoadOptions::with_max_decompressed_size(MAX_STREAM_BYTES)
    };
    let document = Document::load_mem_with_options(file, options);
    if PACKED_OBJECT_BYTES.get() > MAX_PACKED_OBJECT_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let document = document?;
    // One that opens without a password has been decrypted by now.
    if document.trailer.has(b"Encrypt") {
        return Err(Unreadable::Encrypted);
    }
    if document.page_iter().next().is_none() {
        return Err(Unreadable::Damaged);
    }
    let mut pages = Pages::new(&document, max_bytes);
    for page in document.page_iter() {
        pages.read(page)?;
    }
    if !pages.text.contains(char::is_alphanumeric) {
        return Err(if pages.has_undecoded_text {
            Unreadable::NoReader
        } else {
            Unreadable::Scanned
        });
    }
    Ok(pages.text.lines().map(in_reading_order).collect())
}

/// Drops pictures, and stops unpacking objects once there are too many.
fn keep_within_limits(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    if let Object::Stream(stream) = object {
        if stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Image")
        {
            return None;
        }
        if stream.dict.has_type(b"ObjStm") {
            let so_far = PACKED_OBJECT_BYTES.get();
            if so_far > MAX_PACKED_OBJECT_BYTES {
                return None;
            }
            let unpacked = stream.get_plain_content_with_limit(MAX_STREAM_BYTES);
            PACKED_OBJECT_BYTES
                .set(so_far + unpacked.map_or(MAX_STREAM_BYTES, |bytes| bytes.len()));
        }
    }
    Some((id, object.clone()))
}

/// A PDF has Arabic and Hebrew as they lie on the page, from left to right.
fn in_reading_order(line: &str) -> String {
    let line = line.trim_end();
    if line.is_ascii() {
        return format!("{line}\n");
    }
    format!("{}\n", ParagraphBidiInfo::new(line, None).reorder_line(0..line.len()))
}

impl From<lopdf::Error> for Unreadable {
    fn from(error: lopdf::Error) -> Self {
        match error {
            lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. }) => Self::TooLarge,
            lopdf::Error::Decryption(_) | lopdf::Error::InvalidPassword => Self::Encrypted,
            _ => Self::Damaged,
        }
    }
}
