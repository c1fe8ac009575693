//! The text of a file: PDF, Word, or plain text in any common encoding.
//!
//! Without the `file-readers` feature, only UTF-8 is read.

#[cfg(feature = "file-readers")]
mod docx;
#[cfg(feature = "file-readers")]
mod pdf;

use std::fmt;

use bytes::Bytes;
use tokio::sync::Semaphore;

/// A little more than Memos takes by default.
pub(crate) const MAX_FILE_BYTES: usize = 32 << 20;

/// Memos knows few extensions, and calls what it does not know an octet stream.
const TEXT_TYPE_ENDINGS: [&str; 13] = [
    "json",
    "jsonl",
    "xml",
    "yaml",
    "toml",
    "sql",
    "script",
    "x-sh",
    "rfc822",
    "subrip",
    "x-tex",
    "php",
    "octet-stream",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Plain,
    Pdf,
    Docx,
}

/// Why a file gave no text.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "file-readers"), expect(dead_code))]
pub(crate) enum Unreadable {
    NotText,
    Damaged,
    Encrypted,
    Scanned,
    TooLarge,
    NoReader,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NotText => "not text",
            Self::Damaged => "damaged",
            Self::Encrypted => "encrypted",
            Self::Scanned => "scanned, or has no text",
            Self::TooLarge => "too large",
            Self::NoReader => "in a format that cannot be read",
        })
    }
}

impl Format {
    /// `None` for a kind of file that has no reader, such as a picture.
    pub(crate) fn of(media_type: &str, filename: &str) -> Option<Self> {
        let media_type = media_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        let filename = filename.to_lowercase();
        if media_type == "application/pdf" || filename.ends_with(".pdf") {
            Some(Self::Pdf)
        } else if media_type.ends_with("wordprocessingml.document") || filename.ends_with(".docx") {
            Some(Self::Docx)
        } else if media_type.starts_with("text/")
            || TEXT_TYPE_ENDINGS.iter().any(|ending| media_type.ends_with(ending))
            // Windows calls a CSV file an Excel file.
            || filename.ends_with(".csv")
        {
            Some(Self::Plain)
        } else {
            None
        }
    }
}

/// The file's text, if it has at most `max_bytes` of it.
pub(crate) async fn read(
    format: Format,
    file: Bytes,
    max_bytes: usize,
) -> Result<String, Unreadable> {
    // Each reader bounds its own memory. One at a time bounds the process's.
    static READING: Semaphore = Semaphore::const_new(1);
    let turn = READING.acquire().await;
    // On another thread, a long file holds up no other call, and a library's panic ends only this.
    let text = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        match format {
            Format::Plain => plain(&file),
            #[cfg(feature = "file-readers")]
            Format::Pdf => pdf::text(&file, max_bytes),
            #[cfg(feature = "file-readers")]
            Format::Docx => docx::text(&file, max_bytes),
            #[cfg(not(feature = "file-readers"))]
            Format::Pdf | Format::Docx => Err(Unreadable::NoReader),
        }
    });
    let text = text.await.unwrap_or(Err(Unreadable::Damaged))?;
    if text.len() > max_bytes { Err(Unreadable::TooLarge) } else { Ok(text) }
}

fn plain(file: &[u8]) -> Result<String, Unreadable> {
    let text = match std::str::from_utf8(file) {
        Ok(text) => text.strip_prefix('\u{feff}').unwrap_or(text).to_owned(),
        Err(_) => in_another_encoding(file)?,
    };
    // Any bytes are text in some encoding, but text has at most a stray one of these codes.
    let control_codes = text.bytes().filter(|&byte| byte < 7).count();
    if control_codes > 1 + file.len() / 200 { Err(Unreadable::NotText) } else { Ok(text) }
}

#[cfg(feature = "file-readers")]
fn in_another_encoding(file: &[u8]) -> Result<String, Unreadable> {
    use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(file, true);
    // A byte order mark, as UTF-16 has, overrides the guess.
    Ok(detector.guess(None, Utf8Detection::Allow).decode(file).0.into_owned())
}

#[cfg(not(feature = "file-readers"))]
fn in_another_encoding(_: &[u8]) -> Result<String, Unreadable> {
    Err(Unreadable::NoReader)
}

#[cfg(test)]
#[cfg(feature = "file-readers")]
mod tests;
