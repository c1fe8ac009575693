//! Finding the part of a note that a heading or some lines name.

use std::ops::Range;

use super::{Document, passages::fold, whole_lines};

fn bare(heading: &str) -> &str {
    let line = heading.lines().next().unwrap_or_default().trim().trim_start_matches('#');
    line.strip_suffix(" #").unwrap_or(line).trim()
}

impl<'a> Document<'a> {
    /// From the heading to the next one of its level or above. The error has the note's headings,
    /// if not exactly one of them fits.
    pub fn section(&self, heading: &str) -> Result<Range<usize>, Vec<&'a str>> {
        let titles: Vec<&str> =
            self.headings.iter().map(|one| bare(&self.text[one.range.clone()])).collect();
        let wanted = bare(heading);
        let mut fitting: Vec<usize> = (0..titles.len()).filter(|&n| titles[n] == wanted).collect();
        if fitting.is_empty() {
            fitting.extend((0..titles.len()).filter(|&n| fold(titles[n]) == fold(wanted)));
        }
        let [number] = fitting[..] else { return Err(titles) };
        let found = &self.headings[number];
        let next = self.headings[number + 1..].iter().find(|next| next.level <= found.level);
        Ok(found.range.start..next.map_or(self.text.len(), |next| next.range.start))
    }

    /// The one place `within` that has these whole lines, with what is nested under them. The error
    /// completes a sentence about the lines.
    pub fn lines(&self, within: Range<usize>, wanted: &str) -> Result<Range<usize>, &'static str> {
        let wanted = super::with_line_endings_of(self.text, wanted.trim());
        let places =
            self.text[within.clone()].match_indices(&wanted).map(|(at, _)| within.start + at);
        let lines = places.map(|at| whole_lines(self.text, at..at + wanted.len()));
        let mut lines = lines.filter(|lines| self.text[lines.clone()].trim() == wanted);
        let found = lines.next().ok_or("is not a whole line of the memo, as it is spelled")?;
        if lines.next().is_some() {
            return Err(
                "occurs more than once. Give its `section`, or the next line in the same string",
            );
        }
        let items = self.list_items.iter().map(|item| {
            let text = &self.text[item.clone()];
            item.end - text.trim_start().len()..item.start + text.trim_end().len()
        });
        let end = items
            .filter(|item| found.contains(&item.start))
            .fold(found.end, |end, item| end.max(item.end));
        // A line that merely follows an item is part of it to Markdown, but not to its writer.
        let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '>']).len();
        let least = self.text[found.clone()].lines().filter(|it| !it.is_empty()).map(depth).min();
        let below = self.text[found.end..end].split_inclusive('\n');
        let nested = below.take_while(|line| line.trim().is_empty() || Some(depth(line)) > least);
        let end = found.end + nested.map(str::len).sum::<usize>();
        Ok(whole_lines(self.text, found.start..self.text[..end].trim_end().len()))
    }
}
