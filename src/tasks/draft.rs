//! A note's text while it is being edited, with a record of what changed.

use std::ops::Range;

use crate::markdown::{passages::around, whole_lines};

/// How many of an ambiguous text's places an error shows.
const PLACES_SHOWN: usize = 3;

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

    /// Replaces the only occurrence of `old`. The error completes a sentence about `old`.
    pub(super) fn replace(&mut self, old: &str, new: &str) -> Result<(), String> {
        if old.is_empty() {
            return Err("is empty. To add text at the end, use `append`".to_owned());
        }
        let old =
            if self.text.contains(old) { old.to_owned() } else { self.with_own_line_endings(old) };
        match self.places(&old)[..] {
            [] => Err(self.not_found(&old)),
            [at] => {
                // A match that starts at the `\n` of a `\r\n` takes the whole line ending.
                let start =
                    at - usize::from(old.starts_with('\n') && self.text[..at].ends_with('\r'));
                self.splice(start..at + old.len(), &self.with_own_line_endings(new));
                Ok(())
            }
            ref places => Err(self.ambiguous(places)),
        }
    }

    /// Adds `text` at the end, starting on a line of its own.
    pub(super) fn append(&mut self, text: &str) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push_str(&self.with_own_line_endings("\n"));
        }
        self.splice(self.text.len()..self.text.len(), &self.with_own_line_endings(text));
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

    /// A model writes `\n` whatever the note has.
    fn with_own_line_endings(&self, text: &str) -> String {
        if self.text.contains("\r\n") {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text.to_owned()
        }
    }

    /// The first few places of `old`, overlapping ones included: `aa` is ambiguous in `aaa`.
    fn places(&self, old: &str) -> Vec<usize> {
        let step = old.chars().next().map_or(1, char::len_utf8);
        let next = |&at: &usize| self.text[at + step..].find(old).map(|found| at + step + found);
        std::iter::successors(self.text.find(old), next).take(PLACES_SHOWN).collect()
    }

    fn not_found(&self, old: &str) -> String {
        let wanted = old.lines().find(|line| !self.text.contains(line)).unwrap_or(old);
        let wanted = around(wanted, 0);
        let likeness = self.text.lines().map(|line| (strsim::sorensen_dice(line, wanted), line));
        match likeness.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(likeness, _)| likeness > 0.5) {
            Some((_, line)) => {
                format!("is not in the memo. The nearest line is {:?}", around(line, 0))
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
            format!("{:?}", around(&self.text[start..line.end], at - start))
        };
        let places: Vec<String> = places.iter().map(show).collect();
        format!("matches more than once. Include more of the text around it: {}", places.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apply_in_order_and_report_their_lines() {
        let mut draft = Draft::new("# List\n- [ ] milk\n- [ ] tea\n- [ ] jam");
        draft.replace("[ ] jam", "[x] jam").unwrap();
        draft.replace("- [ ] milk\n", "").unwrap();
        draft.replace("List", "Shopping").unwrap();
        draft.replace("[x] jam", "[x] honey").unwrap();
        draft.append("- [ ] rice\n- [ ] salt\n");
        assert_eq!(draft.text(), "# Shopping\n- [ ] tea\n- [x] honey\n- [ ] rice\n- [ ] salt\n");
        assert_eq!(
            draft.changed_lines(),
            ["# Shopping", "- [x] honey", "- [ ] rice", "- [ ] salt"]
        );
    }

    #[test]
    fn a_note_keeps_its_line_endings() {
        let mut draft = Draft::new("a\r\nb");
        draft.replace("a\nb", "a\nc").unwrap();
        draft.append("d\ne");
        assert_eq!(draft.text(), "a\r\nc\r\nd\r\ne");
        draft.replace("\nc", "\nC").unwrap();
        draft.replace("\ne", "").unwrap();
        assert_eq!(draft.text(), "a\r\nC\r\nd");
    }

    #[test]
    fn refusals_show_the_way_out() {
        let refusal = |text, old| Draft::new(text).replace(old, "x").unwrap_err();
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
                if draft.replace(&text(4), &text(4)).is_err() {
                    assert_eq!(draft.text(), before);
                }
            }
            draft.append(&text(3));
            assert!(draft.changed_lines().iter().all(|line| draft.text().contains(line)));
        }
    }
}
