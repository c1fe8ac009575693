//! The text of a file. Libraries read it. This folder chooses the reader, sets its limits, and
//! says what was not read.
//!
//! Without the `file-readers` feature, only UTF-8 text is read.

mod format;
pub(crate) mod plain;
#[cfg(feature = "file-readers")]
pub(crate) mod process;
#[cfg(feature = "file-readers")]
pub(crate) mod readers;
#[cfg(feature = "file-readers")]
mod reading;

use std::{fmt, path::PathBuf};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

pub(crate) use self::format::Format;
use crate::Options;

/// A little more than Memos takes by default.
pub(crate) const MAX_FILE_BYTES: usize = 32 << 20;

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
#[cfg_attr(not(feature = "file-readers"), allow(dead_code))]
pub(crate) struct Settings {
    /// Tesseract's languages, if pictures and scans are read.
    pub ocr: Option<String>,
    /// A file with more text than this is too large.
    pub max_bytes: usize,
    /// Files that nobody waits for have a queue of their own.
    pub is_background: bool,
    program: Option<PathBuf>,
}

impl Settings {
    /// OCR takes seconds for a picture, so it is spent only on the caller's own files.
    pub(crate) fn new(options: &Options, is_own_file: bool, max_bytes: usize) -> Self {
        let may_use_ocr = is_own_file && cfg!(feature = "file-readers");
        let ocr = options.ocr.clone().filter(|languages| may_use_ocr && !languages.is_empty());
        Self { ocr, max_bytes, is_background: false, program: options.file_reader.clone() }
    }

    /// Whether a file of this format is worth downloading.
    pub(crate) fn can_read(&self, format: Format) -> bool {
        format != Format::Picture || self.ocr.is_some()
    }
}

/// Why a file gave no text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Unreadable {
    NotText,
    Damaged,
    Encrypted,
    Scanned,
    TooLarge,
    /// It needs more time or memory than a reader has.
    TooHeavy,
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
            Self::TooHeavy => "too heavy to read",
            Self::NoReader => "in a format that cannot be read",
            Self::ReaderFailed => "waiting for a reader that cannot be run; see `memos-mcp doctor`",
        })
    }
}

/// The file's text. A picture that shows no words has an empty one.
pub(crate) async fn read(
    format: Format,
    file: Bytes,
    settings: &Settings,
) -> Result<FileText, Unreadable> {
    let read = match format {
        Format::Plain => {
            let text = tokio::task::spawn_blocking(move || plain::text(file.into()));
            text.await.unwrap_or(Err(Unreadable::Damaged))?
        }
        #[cfg(feature = "file-readers")]
        _ => process::read(format, file, settings).await?,
        #[cfg(not(feature = "file-readers"))]
        _ => return Err(Unreadable::NoReader),
    };
    if read.text.len() > settings.max_bytes { Err(Unreadable::TooLarge) } else { Ok(read) }
}
