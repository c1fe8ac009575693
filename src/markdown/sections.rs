//! Finding the part of a note that is under a heading.

use std::ops::Range;

use super::{Document, passages::fold};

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
}
