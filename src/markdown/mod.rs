//! Reads a note's Markdown: its tags, open tasks, title and matching passages.
//!
//! Everything returned is a slice of the source, so that it can be quoted back in an edit.

pub(crate) mod passages;
pub(crate) mod sections;
pub(crate) mod tag_edits;
pub(crate) mod tags;
pub(crate) mod words;

use std::{collections::HashSet, ops::Range};

use pulldown_cmark::{Event, Options, Parser};

/// A title is for recognising a note, not for reading it.
const TITLE_CHARS: usize = 60;

/// Parses with the extensions that Memos has.
fn events(content: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let extensions = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_MATH;
    Parser::new_ext(content, extensions).into_offset_iter()
}

/// Widens a range to whole lines, without the last line's ending.
pub(crate) fn whole_lines(content: &str, range: Range<usize>) -> Range<usize> {
    let start = content[..range.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let end = content[range.end..].find(['\n', '\r']).map_or(content.len(), |at| range.end + at);
    start..end
}

/// The lines of `text` that `other` lacks, apart from blank ones.
pub(crate) fn lines_only_in<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    let other: HashSet<&str> = other.lines().collect();
    text.lines().filter(|line| !line.trim().is_empty() && !other.contains(line)).collect()
}

/// The first line of each unticked task. A box inside code is no task.
pub(crate) fn open_tasks(content: &str) -> Vec<&str> {
    events(content)
        .filter(|(event, _)| *event == Event::TaskListMarker(false))
        .map(|(_, marker)| content[whole_lines(content, marker)].trim_end())
        .collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn open_tasks_are_whole_lines_outside_code() {
        let note = "- [ ] one\r\n- [x] done\r\n  * [ ] nested **two**\r\n\r\n> 1. [ ] quoted\n\n```\n- [ ] code\n```\n[ ] prose";
        assert_eq!(open_tasks(note), ["- [ ] one", "  * [ ] nested **two**", "> 1. [ ] quoted"]);
    }

    #[test]
    fn titles() {
        for (note, expected) in [
            ("\n\n## Plan\ntext", "Plan"),
            ("\u{feff}# Plan\r\ntext", "Plan"),
            ("#work today", "#work today"),
            ("---\n```rust\nfn main() {}", "fn main() {}"),
            ("#work #plans\n\n# Plan", "Plan"),
            ("#work #plans", "#work #plans"),
            ("", ""),
        ] {
            assert_eq!(title(note), expected);
        }
        assert_eq!(title(&"é".repeat(61)), format!("{}…", "é".repeat(60)));
    }
}
