//! A note's Markdown. [`Document`] is the one parse, and all else here takes its ranges from that.
//!
//! Text that is returned is a slice of the source, so that it can be quoted back in an edit.

mod document;
mod embeds;
pub(crate) mod excerpt;
pub(crate) mod passages;
mod replace;
mod sections;
pub(crate) mod tag_edits;
pub(crate) mod tags;
#[cfg(test)]
mod tests;
pub(crate) mod words;

use std::{borrow::Cow, collections::HashSet, ops::Range};

pub(crate) use self::{
    document::{Document, Link},
    replace::replace,
};

/// A title is for recognising a note, not for reading it.
const TITLE_CHARS: usize = 60;

/// The text with each range replaced. They come in order, and one that overlaps the last is skipped.
pub(crate) fn spliced(
    text: &str,
    edits: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        if range.start >= copied {
            result.extend([&text[copied..range.start], new.as_ref()]);
            copied = range.end;
        }
    }
    result + &text[copied..]
}

/// The one of these ranges, which are in order and apart, that holds the byte `at`.
pub(crate) fn containing(ranges: &[Range<usize>], at: usize) -> Option<&Range<usize>> {
    ranges.get(ranges.partition_point(|range| range.end <= at)).filter(|range| range.start <= at)
}

/// Where a text has the id of the file with this full name in an address, outside code.
pub(crate) fn places_of_file(text: &str, name: &str) -> Vec<Range<usize>> {
    let (path, id) = (format!("/file/{name}"), name.trim_start_matches("attachments/"));
    let ends = text.match_indices(&path).map(|(at, _)| at + path.len());
    let goes_on =
        |end: usize| text[end..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let mut places: Vec<_> =
        ends.filter(|&end| !goes_on(end)).map(|end| end - id.len()..end).collect();
    if !places.is_empty() {
        let code = Document::parse(text).code;
        places.retain(|place| containing(&code, place.start).is_none());
    }
    places
}

/// The text as it reads: `**steep** a\_b` is `steep a_b`. It has the same lines, and its addresses.
pub(crate) fn plain(content: &str) -> Cow<'_, str> {
    if !content.contains(['*', '_', '~', '`', '\\', '&']) {
        return Cow::Borrowed(content);
    }
    Cow::Owned(spliced(content, Document::parse(content).marks))
}

/// Widens a range to whole lines, without the last line's ending.
pub(crate) fn whole_lines(content: &str, range: Range<usize>) -> Range<usize> {
    let start = content[..range.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let end = content[range.end..].find(['\n', '\r']).map_or(content.len(), |at| range.end + at);
    start..end
}

/// A model writes `\n`, whatever the note has.
pub(crate) fn with_line_endings_of(content: &str, text: &str) -> String {
    if content.contains("\r\n") {
        text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        text.to_owned()
    }
}

/// What opens a line and makes it a quotation, a list item, a task or a heading.
pub(crate) fn line_marks(line: &str) -> &str {
    let is_mark = |word: &&str| {
        let word = word.trim_end_matches([' ', '\t']);
        let number = word.strip_suffix(['.', ')']).filter(|it| !it.is_empty());
        matches!(word, "-" | "*" | "+" | "[" | "]" | "[x]" | "[X]")
            || word.trim_matches(['>', '#']).is_empty()
            || number.is_some_and(|it| it.bytes().all(|digit| digit.is_ascii_digit()))
    };
    &line[..line.split_inclusive([' ', '\t']).take_while(is_mark).map(str::len).sum()]
}

/// The lines of `text` that `other` lacks, apart from blank ones.
pub(crate) fn lines_only_in<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    let other: HashSet<&str> = other.lines().collect();
    text.lines().filter(|line| !line.trim().is_empty() && !other.contains(line)).collect()
}

/// The first line of each unticked task. A box inside code is no task.
pub(crate) fn open_tasks(content: &str) -> Vec<&str> {
    let open = Document::parse(content).tasks.into_iter().filter(|task| !task.is_done);
    open.map(|task| content[whole_lines(content, task.checkbox)].trim_end()).collect()
}

/// The first line that says something, without its heading marks, and shortened. Many people open
/// a note with a line of tags, which is the title only if nothing follows.
pub(crate) fn title(content: &str) -> String {
    let is_only_markup =
        |line: &str| line.starts_with("```") || line.chars().all(|c| c.is_ascii_punctuation());
    let is_only_tags = |line: &str| {
        line.split_whitespace().all(|word| word.starts_with('#') && !word.ends_with('#'))
    };
    let mut lines = content
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .filter(|line| !is_only_markup(line));
    let line =
        lines.clone().find(|line| !is_only_tags(line)).or_else(|| lines.next()).unwrap_or_default();
    let heading = line.trim_start_matches('#');
    let line = if heading.starts_with([' ', '\t']) { heading.trim_start() } else { line };
    match line.char_indices().nth(TITLE_CHARS) {
        Some((cut, _)) => format!("{}…", line[..cut].trim_end()),
        None => line.to_owned(),
    }
}
