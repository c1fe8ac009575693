//! A note's text while it is being edited, with a record of what changed.

use std::{collections::HashSet, ops::Range};

use crate::{
    client::{quote, some_of},
    markdown::{Document, passages::around, tag_edits, whole_lines, with_line_endings_of},
};

/// How many of an ambiguous text's places an error shows.
const PLACES_SHOWN: usize = 3;
/// Far above what Memos stores by default. It stops edits that multiply each other.
const MAX_BYTES: usize = 16 << 20;
const MAX_REPLACEMENTS: usize = 2000;

pub(super) struct Draft {
    text: String,
    changes: Vec<Range<usize>>,
}

impl Draft {
    pub(super) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), changes: Vec::new() }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Replaces the only occurrence of `old`, or `all`. The error completes a sentence about `old`.
    pub(super) fn replace(&mut self, old: &str, new: &str, all: bool) -> Result<(), String> {
        if old.is_empty() {
            return Err("is empty. To add text at the end, use `append`".to_owned());
        }
        let old = if self.text.contains(old) {
            old.to_owned()
        } else {
            with_line_endings_of(&self.text, old)
        };
        let new = with_line_endings_of(&self.text, new);
        let places = match self.places(&old) {
            places if places.is_empty() => return Err(self.not_found(&old)),
            _ if all => self.text.match_indices(&old).map(|(at, _)| at).collect(),
            places if places.len() > 1 => return Err(self.ambiguous(&places)),
            places => places,
        };
        if places.len() > MAX_REPLACEMENTS || self.text.len() + places.len() * new.len() > MAX_BYTES
        {
            return Err(format!("occurs {} times, which is too many to replace", places.len()));
        }
        let mut previous = self.text.len();
        for at in places.into_iter().rev() {
            // A match that starts at the `\n` of a `\r\n` takes the whole line ending.
            let start = at - usize::from(old.starts_with('\n') && self.text[..at].ends_with('\r'));
            self.splice(start..previous.min(at + old.len()), &new);
            previous = start;
        }
        Ok(())
    }

    /// Adds `text` on a line of its own, at the end of the note or of the section `under` a
    /// heading. The error completes a sentence about that heading.
    pub(super) fn append(&mut self, text: &str, under: Option<&str>) -> Result<(), String> {
        let mut end = self.text.len();
        // So that a list or a table above the note's closing tags stays whole.
        if !tag_edits::is_only_tags(text) {
            end = tag_edits::end_of_text(&self.text);
        }
        if let Some(heading) = under {
            end = end.min(section(&self.text, heading)?.end);
        }
        let line_ending = with_line_endings_of(&self.text, "\n");
        let mut text = with_line_endings_of(&self.text, text);
        if end < self.text.len() {
            let last = self.text[..end].trim_end().len();
            end = whole_lines(&self.text, last..last).end;
            text.truncate(text.trim_end_matches(['\r', '\n']).len());
        }
        if end > 0 && !self.text[..end].ends_with('\n') {
            let changes = self.changes.len();
            self.splice(end..end, &line_ending);
            self.changes.truncate(changes);
            end += line_ending.len();
        }
        self.splice(end..end, &text);
        Ok(())
    }

    /// The lines that hold a change, as they now stand. A removed line leaves none.
    pub(super) fn changed_lines(&self) -> Vec<&str> {
        let mut changes = self.changes.clone();
        changes.sort_by_key(|change| change.start);
        let mut shown = 0;
        let mut lines = Vec::new();
        for change in changes {
            let written = self.text[change.clone()].trim_end_matches(['\r', '\n']).len();
            let span = whole_lines(&self.text, change.start..change.start + written);
            let mut start = span.start;
            for line in self.text[span].split('\n') {
                if start >= shown && !line.trim().is_empty() {
                    lines.push(around(line, change.start.saturating_sub(start)));
                }
                start += line.len() + 1;
            }
            shown = shown.max(start);
        }
        lines
    }

    fn splice(&mut self, old: Range<usize>, new: &str) {
        let starts_a_line = |at: usize| at == 0 || self.text[..at].ends_with('\n');
        let removes_lines = new.is_empty() && starts_a_line(old.start) && starts_a_line(old.end);
        self.text.replace_range(old.clone(), new);
        let end = old.start + new.len();
        let moved = |at: usize| if at >= old.end { at - old.end + end } else { at.min(old.start) };
        self.changes.retain(|change| {
            !(old.start <= change.start && change.end <= old.end && change.start < old.end)
        });
        for change in &mut self.changes {
            *change = moved(change.start)..moved(change.end);
        }
        if !removes_lines {
            self.changes.push(old.start..end);
        }
    }

    /// The first few places of `old`, overlapping ones included: `aa` is ambiguous in `aaa`.
    fn places(&self, old: &str) -> Vec<usize> {
        let step = old.chars().next().map_or(1, char::len_utf8);
        let next = |&at: &usize| self.text[at + step..].find(old).map(|found| at + step + found);
        std::iter::successors(self.text.find(old), next).take(PLACES_SHOWN).collect()
    }

    fn not_found(&self, old: &str) -> String {
        if let Some(alike) = memos_mcp_search::find(&self.text, old).into_iter().next() {
            let alike = quote(&self.text[alike]);
            return format!("is not in the memo as it is spelled. The memo has {alike}");
        }
        let wanted = old.lines().find(|line| !self.text.contains(line)).unwrap_or(old);
        let wanted = around(wanted, 0);
        let scored = self.text.lines().map(|line| (likeness(line, wanted), line));
        match scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(likeness, _)| likeness > 0.5) {
            Some((_, line)) => {
                format!("is not in the memo. The nearest line is {}", quote(around(line, 0)))
            }
            None => "is not in the memo. It must match exactly, in case and spaces too".to_owned(),
        }
    }

    /// Shows each place with the line before it, which is what tells equal lines apart.
    fn ambiguous(&self, places: &[usize]) -> String {
        let show = |&at: &usize| {
            let line = whole_lines(&self.text, at..at);
            let previous = self.text[..line.start].trim_end().len();
            let start = whole_lines(&self.text, previous..previous).start;
            quote(around(&self.text[start..line.end], at - start))
        };
        let places: Vec<String> = places.iter().map(show).collect();
        format!(
            "matches more than once. Pass `all`, or include more of the text around it: {}",
            places.join(", ")
        )
    }
}

/// The part of a note under this heading. The error completes a sentence about the heading.
pub(super) fn section(text: &str, heading: &str) -> Result<Range<usize>, String> {
    Document::parse(text).section(heading).map_err(|headings| {
        let headings: Vec<String> = headings.into_iter().map(quote).collect();
        if headings.is_empty() {
            return "names a heading, and the memo has none".to_owned();
        }
        format!("must fit exactly one of the memo's headings: {}", some_of(&headings))
    })
}

/// The share of neighbouring letters that two lines have in common. It counts letters, not bytes,
/// so that it works in any script.
fn likeness(one: &str, other: &str) -> f64 {
    let pairs = |line: &str| line.chars().zip(line.chars().skip(1)).collect::<HashSet<_>>();
    let (one, other) = (pairs(one), pairs(other));
    2.0 * one.intersection(&other).count() as f64 / (one.len() + other.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apply_in_order_and_report_their_lines() {
        let mut draft = Draft::new("# List\n- [ ] milk\n- [ ] tea\n- [ ] jam");
        draft.replace("[ ] jam", "[x] jam", false).unwrap();
        draft.replace("- [ ] milk\n", "", false).unwrap();
        draft.replace("List", "Shopping", false).unwrap();
        draft.replace("[x] jam", "[x] honey", false).unwrap();
        draft.append("- [ ] rice\n- [ ] salt\n", None).unwrap();
        assert_eq!(draft.text(), "# Shopping\n- [ ] tea\n- [x] honey\n- [ ] rice\n- [ ] salt\n");
        assert_eq!(
            draft.changed_lines(),
            ["# Shopping", "- [x] honey", "- [ ] rice", "- [ ] salt"]
        );
    }

    #[test]
    fn a_note_keeps_its_line_endings() {
        let mut draft = Draft::new("a\r\nb");
        draft.replace("a\nb", "a\nc", false).unwrap();
        draft.append("d\ne", None).unwrap();
        assert_eq!(draft.text(), "a\r\nc\r\nd\r\ne");
        draft.replace("\nc", "\nC", false).unwrap();
        draft.replace("\ne", "", false).unwrap();
        assert_eq!(draft.text(), "a\r\nC\r\nd");
    }

    #[test]
    fn an_append_keeps_lists_whole_and_tags_last() {
        let note = "# Trip\n## Pack\n- hat\n\n## Book\n- inn\n\n#travel #2027\n";
        for (text, under, after) in [
            ("- bus", None, "- inn"),
            ("- map\n", Some("pack"), "- hat"),
            ("- bus", Some("## Book"), "- inn"),
            ("- bus", Some("Trip"), "- inn"),
        ] {
            let mut draft = Draft::new(note);
            draft.append(text, under).unwrap();
            assert_eq!(draft.text(), note.replace(after, &format!("{after}\n{}", text.trim())));
            assert_eq!(draft.changed_lines(), [text.trim()]);
        }
        let refusal = Draft::new(note).append("x", Some("Food")).unwrap_err();
        assert!(refusal.ends_with(r#""Trip", "Pack", "Book""#), "{refusal}");
    }

    #[test]
    fn the_nearest_line_can_be_copied_in_any_script() {
        let refusal =
            Draft::new("- [x] दूध लाना है").replace("- [ ] दूध लाना है", "x", false).unwrap_err();
        assert!(refusal.ends_with("\"- [x] दूध लाना है\""), "{refusal}");
    }

    #[test]
    fn refusals_show_the_way_out() {
        let refusal = |text, old| Draft::new(text).replace(old, "x", false).unwrap_err();
        assert!(
            refusal("a\n- [x] call Ada", "- [ ] call Ada")
                .ends_with(r#"nearest line is "- [x] call Ada""#)
        );
        assert!(
            refusal("Mon\n- run\nTue\n- run", "- run").ends_with(r#""Mon\n- run", "Tue\n- run""#)
        );
        assert!(refusal("aaa", "aa").contains("more than once"));
        assert!(refusal("a", "").contains("append"));
    }

    #[test]
    fn any_edits_report_only_text_that_is_there() {
        let mut random = fastrand::Rng::with_seed(3);
        let long = "日本 ".repeat(40);
        let pieces = ["a", "b", "é", "👍", "\n", "\r\n", "\r", " ", &long];
        for _ in 0..3000 {
            let mut text = |most| {
                (0..random.usize(..most)).filter_map(|_| random.choice(pieces)).collect::<String>()
            };
            let mut draft = Draft::new(&text(15));
            for _ in 0..6 {
                let before = draft.text().to_owned();
                if draft.replace(&text(4), &text(4), before.len().is_multiple_of(2)).is_err() {
                    assert_eq!(draft.text(), before);
                }
            }
            draft.append(&text(3), None).unwrap();
            assert!(draft.changed_lines().iter().all(|line| draft.text().contains(line)));
        }
    }
}
