//! What search keeps of an attached file.

use memos_mcp_search::{Field, Text, Vocabulary};
use serde::{Deserialize, Serialize};

use crate::{
    api::Attachment,
    file_text::{FileText, Format, MAX_FILE_BYTES, Settings, Unreadable},
};

/// The name of a place or a file.
pub(super) const LABEL: Field = Field { id: 2, weight: 0.8 };
const FILE_TEXT: Field = Field { id: 3, weight: 0.5 };
/// About a thousand pages.
pub(super) const MAX_TEXT_BYTES: usize = 2 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct File {
    pub name: String,
    pub filename: String,
    pub size: usize,
    media_type: String,
    #[serde(skip)]
    pub filename_words: Text,
    /// On disk it is kept apart, so that saving the notebook does not write it again.
    #[serde(skip)]
    pub body: Body,
}

#[derive(Default)]
pub(crate) enum Body {
    #[default]
    Unread,
    /// A recording, a picture without OCR, or a file that this caller may not read.
    Skipped,
    /// It could not be downloaded, or its reader could not be run. It will be tried again.
    Failed,
    Unreadable(Unreadable),
    /// With the memory that it takes.
    Text(FileText, Text, usize),
}

impl File {
    pub(super) fn new(file: &Attachment) -> Self {
        Self {
            name: file.name.clone(),
            filename: file.filename.clone(),
            size: file.size.parse().unwrap_or(0),
            media_type: file.r#type.to_ascii_lowercase(),
            filename_words: Text::default(),
            body: Body::Unread,
        }
    }

    /// Differs if the file was replaced.
    pub(super) fn version(&self) -> String {
        format!("{} {}", self.name, self.size)
    }

    pub fn is_picture(&self) -> bool {
        self.media_type.starts_with("image/")
    }

    pub(super) fn format(&self) -> Option<Format> {
        Format::of(&self.media_type, &self.filename)
    }

    /// Settles what can be told without downloading it.
    pub(super) fn rule_out(&mut self, settings: &Settings) {
        let is_media =
            ["image/", "audio/", "video/"].iter().any(|it| self.media_type.starts_with(it));
        self.body = match self.format().filter(|&format| settings.can_read(format)) {
            _ if self.size == 0 => Body::Skipped,
            Some(_) if self.size > MAX_FILE_BYTES => Body::Unreadable(Unreadable::TooLarge),
            Some(_) => return,
            None if is_media => Body::Skipped,
            None => Body::Unreadable(Unreadable::NoReader),
        };
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> + Clone {
        let body = if let Body::Text(_, words, _) = &self.body { Some(words) } else { None };
        std::iter::once(&self.filename_words).chain(body)
    }

    pub(super) fn bytes(&self) -> usize {
        let text = if let Body::Text(.., bytes) = self.body { bytes } else { 0 };
        size_of::<Self>() + self.name.len() + 3 * self.filename.len() + text
    }
}

impl Body {
    pub(super) fn of(read: Result<FileText, Unreadable>, vocabulary: &mut Vocabulary) -> Self {
        match read {
            Ok(read) => {
                let before = vocabulary.bytes();
                let words = vocabulary.read(&read.text, FILE_TEXT);
                let bytes = read.text.len() + words.bytes() + vocabulary.bytes() - before;
                Self::Text(read, words, bytes)
            }
            Err(Unreadable::ReaderFailed) => Self::Failed,
            Err(reason) => Self::Unreadable(reason),
        }
    }
}
