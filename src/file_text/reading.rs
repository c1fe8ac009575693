//! Gathers what a reader sends, and words the notice of what it did not read.

use std::time::Instant;

use super::{FileText, Format, Unreadable, readers::Message};

/// A notice names no more gaps than this.
const GAPS_NAMED: usize = 5;

pub(super) struct Reading {
    /// `None` for a format without pages, which comes as one part.
    pub page_count: Option<usize>,
    pub parts_read: usize,
    pub deadline: Instant,
    pub max_bytes: usize,
    whole: FileText,
    /// The first page, the last page, and what is missing on them.
    gaps: Vec<(usize, usize, String)>,
}

impl Reading {
    pub(super) fn new(max_bytes: usize, deadline: Instant) -> Self {
        let whole = FileText::default();
        Self { page_count: None, parts_read: 0, deadline, max_bytes, whole, gaps: Vec::new() }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.parts_read >= self.page_count.unwrap_or(1)
    }

    pub(super) fn take(&mut self, message: Message) -> Result<(), Unreadable> {
        match message {
            Message::PageCount(count) => self.page_count = Some(count),
            Message::Part(part) => {
                if !self.whole.text.is_empty() && !part.text.is_empty() {
                    self.whole.text.push_str("\n\n");
                }
                self.whole.text.push_str(&part.text);
                self.whole.is_machine_read |= part.is_machine_read;
                self.advance(self.parts_read + 1, part.unread);
            }
        }
        if self.whole.text.len() > self.max_bytes { Err(Unreadable::TooLarge) } else { Ok(()) }
    }

    /// Counts the pages up to `last` as done.
    pub(super) fn advance(&mut self, last: usize, unread: Option<String>) {
        let first = self.parts_read + 1;
        self.parts_read = last;
        let Some(what) = unread else { return };
        match self.gaps.last_mut() {
            Some((_, end, same)) if *end + 1 == first && *same == what => *end = last,
            _ => self.gaps.push((first, last, what)),
        }
    }

    pub(super) fn finish(mut self, format: Format) -> Result<FileText, Unreadable> {
        if !self.is_complete() {
            let last = self.page_count.ok_or(Unreadable::TooHeavy)?;
            self.advance(last, Some(Unreadable::TooHeavy.to_string()));
        }
        if self.whole.text.is_empty() && format != Format::Picture {
            let has = |reason: &Unreadable| self.gaps.iter().any(|gap| gap.2 == reason.to_string());
            let reason = [Unreadable::TooHeavy, Unreadable::Damaged].into_iter().find(has);
            return Err(reason.unwrap_or(Unreadable::Scanned));
        }
        let name = |(first, last, what): &(usize, usize, String)| match self.page_count {
            None => what.clone(),
            Some(_) if first == last => format!("page {first} ({what})"),
            Some(_) => format!("pages {first}-{last} ({what})"),
        };
        let mut named: Vec<String> = self.gaps.iter().take(GAPS_NAMED).map(name).collect();
        if let Some((first, ..)) = self.gaps.get(GAPS_NAMED) {
            named.push(format!("and more from page {first} on"));
        }
        Ok(FileText { unread: (!named.is_empty()).then(|| named.join(", ")), ..self.whole })
    }
}
