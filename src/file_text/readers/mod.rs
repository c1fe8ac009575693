//! One reader for each format. They block, and may take any time and memory.

mod mail;
pub(crate) mod ocr;
mod office;
mod pdf;
mod pdf_page;
mod spelling;
mod word;

use serde::{Deserialize, Serialize};

use super::{FileText, Format, Unreadable};

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub format: Format,
    pub ocr: Option<String>,
    pub pages_to_skip: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    PageCount(usize),
    /// The next page, or all of a file that has none.
    Part(FileText),
}

/// Takes a message, and says whether to go on.
type Receiver<'a> = &'a mut dyn FnMut(Message) -> Result<bool, Unreadable>;

pub(super) fn read(job: &Job, file: &[u8], send: Receiver) -> Result<(), Unreadable> {
    let whole = match job.format {
        Format::Pdf => return pdf::read(job, file, send),
        Format::Plain => super::plain::text(file.to_vec()),
        Format::Mail => mail::read(file),
        Format::Picture => ocr::read(file, job.ocr.as_deref().ok_or(Unreadable::NoReader)?),
        format => office::read(format, file),
    };
    send(Message::Part(whole?)).map(drop)
}

/// A reader's text and the things that it left out, as a part.
fn part(text: &str, mut unread: Vec<String>) -> FileText {
    let text = spelling::tidied(text);
    if text.contains(char::REPLACEMENT_CHARACTER) {
        unread.push("the characters shown as \u{fffd}".to_owned());
    }
    let unread = (!unread.is_empty()).then(|| unread.join("; "));
    FileText { text, unread, is_machine_read: false }
}

/// A file chooses the names of its fonts and attachments, so a notice shows only their start.
fn short(name: &str) -> String {
    name.chars().filter(|character| !character.is_control()).take(40).collect()
}
