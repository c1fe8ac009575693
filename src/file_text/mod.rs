//! The text of a file: PDF, Word, or plain text in any common encoding.
//!
//! Without the `file-readers` feature, only UTF-8 is read.

#[cfg(feature = "file-readers")]
mod docx;
#[cfg(feature = "file-readers")]
mod pdf;

use std::fmt;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use crate::Options;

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

/// What was read of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileText {
    pub text: String,
    /// What gave no text although the rest did, such as `pages 2-4 (scanned)`.
    pub unread: Option<String>,
    /// Whether some of the text comes from OCR, and so may have wrong letters.
    pub is_machine_read: bool,
}

/// How one file is to be read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// Tesseract's languages, if pictures and scans are read.
    pub ocr: Option<String>,
    /// A file with more text than this is too large.
    pub max_bytes: usize,
    /// Files that nobody waits for have a queue of their own.
    pub is_background: bool,
}

impl Settings {
    /// OCR takes seconds for a picture, so it is spent only on the caller's own files.
    pub(crate) fn new(options: &Options, is_own_file: bool, max_bytes: usize) -> Self {
        let ocr = options.ocr.clone().filter(|_| is_own_file);
        Self { ocr, max_bytes, is_background: false }
    }

    /// Whether a file of this format is worth downloading.
    pub(crate) fn can_read(&self, format: Format) -> bool {
        format != Format::Picture || self.ocr.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Format {
    Plain,
    Pdf,
    Docx,
    Picture,
}

/// Why a file gave no text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Unreadable {
    NotText,
    Damaged,
    Encrypted,
    Scanned,
    TooLarge,
    NoReader,
    /// The fault is not the file's, so a later try may work.
    ReaderFailed,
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
            Self::ReaderFailed => "unread, since its reader could not be run",
        })
    }
}

impl Format {
    /// `None` for a kind of file that has no reader, such as a recording.
    pub(crate) fn of(media_type: &str, filename: &str) -> Option<Self> {
        let media_type = media_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        let filename = filename.to_lowercase();
        if media_type == "application/pdf" || filename.ends_with(".pdf") {
            Some(Self::Pdf)
        } else if media_type.ends_with("wordprocessingml.document") || filename.ends_with(".docx") {
            Some(Self::Docx)
        } else if media_type.starts_with("image/") && !media_type.ends_with("xml") {
            Some(Self::Picture)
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

/// The file's text. A picture that shows no words has an empty one.
pub(crate) async fn read(
    format: Format,
    file: Bytes,
    settings: &Settings,
) -> Result<FileText, Unreadable> {
    // Each reader bounds its own memory. One at a time in each queue bounds the process's.
    static FOR_CALLS: Semaphore = Semaphore::const_new(1);
    static IN_BACKGROUND: Semaphore = Semaphore::const_new(1);
    let queue = if settings.is_background { &IN_BACKGROUND } else { &FOR_CALLS };
    let turn = queue.acquire().await;
    let max_bytes = settings.max_bytes;
    // On another thread, a long file holds up no other call, and a library's panic ends only this.
    let text = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        match format {
            Format::Plain => plain(&file),
            Format::Picture => Err(Unreadable::NoReader),
            #[cfg(feature = "file-readers")]
            Format::Pdf => pdf::text(&file, max_bytes),
            #[cfg(feature = "file-readers")]
            Format::Docx => docx::text(&file, max_bytes),
            #[cfg(not(feature = "file-readers"))]
            Format::Pdf | Format::Docx => Err(Unreadable::NoReader),
        }
    });
    let text = text.await.unwrap_or(Err(Unreadable::Damaged))?;
    if text.len() > max_bytes {
        return Err(Unreadable::TooLarge);
    }
    Ok(FileText { text, ..Default::default() })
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
