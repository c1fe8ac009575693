//! Finding the part of a note that is under a heading.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Tag};

use super::{events, passages::fold};

struct Heading<'a> {
    text: &'a str,
    level: HeadingLevel,
    start: usize,
}

fn bare(heading: &str) -> &str {
    let line = heading.lines().next().unwrap_or_default().trim().trim_start_matches('#');
    line.strip_suffix(" #").unwrap_or(line).trim()
}

/// From the heading to the next one of its level or above. The error has the note's headings, if
/// not exactly one of them fits.
pub(crate) fn section<'a>(content: &'a str, heading: &str) -> Result<Range<usize>, Vec<&'a str>> {
    let as_heading = |(event, range): (Event<'_>, Range<usize>)| match event {
        Event::Start(Tag::Heading { level, .. }) => {
            Some(Heading { start: range.start, text: bare(&content[range]), level })
        }
        _ => None,
    };
    let headings: Vec<Heading<'_>> = events(content).filter_map(as_heading).collect();
    let wanted = bare(heading);
    let mut fitting: Vec<&Heading<'_>> = headings.iter().filter(|one| one.text == wanted).collect();
    if fitting.is_empty() {
        fitting.extend(headings.iter().filter(|one| fold(one.text) == fold(wanted)));
    }
    let [found] = fitting[..] else { return Err(headings.iter().map(|one| one.text).collect()) };
    let next = headings.iter().find(|next| next.start > found.start && next.level <= found.level);
    Ok(found.start..next.map_or(content.len(), |next| next.start))
}
