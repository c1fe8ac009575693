//! What a write adds to a memo that its readers could learn something from.

use std::collections::HashSet;

use crate::{api::Memo, client, markdown::words::only_ticks_or_removes};

/// A changed line is shown whole up to this length, and otherwise from its first to its last
/// changed word.
const WHOLE_LINE_BYTES: usize = 60;
/// Each new line is compared with this many of the lines that went.
const MAX_COMPARED: usize = 200;

#[derive(Default)]
pub(super) struct Gains {
    /// Each new line, with the part of it that is shown.
    pub lines: Vec<(String, String)>,
    /// What is new beside the text: what kind of thing it is, and its words.
    pub things: Vec<(&'static str, String)>,
}

impl Gains {
    pub fn between(before: Option<&Memo>, after: &Memo, chosen: &[String]) -> Self {
        let blank = Memo::default();
        let before = before.unwrap_or(&blank);
        let mut things = things_of(after);
        for known in things_of(before) {
            if let Some(at) = things.iter().position(|thing| *thing == known) {
                things.remove(at);
            }
        }
        things.extend(chosen.iter().map(|text| ("with", text.clone())));
        Self { lines: new_lines(&before.content, &after.content), things }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.things.is_empty()
    }

    /// Each gain as the gate names it.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        let lines = self.lines.iter().map(|(line, _)| format!("line {line}"));
        lines.chain(self.things.iter().map(|(kind, words)| format!("{kind} {words}")))
    }
}

fn things_of(memo: &Memo) -> Vec<(&'static str, String)> {
    let files = memo.attachments.iter().map(|file| ("file", file.filename.clone()));
    let references = client::references(memo).into_iter().map(|to| ("reference to", to));
    let place = memo
        .location
        .iter()
        .map(|at| ("place", format!("{} ({}, {})", at.placeholder, at.latitude.0, at.longitude.0)));
    let worded = memo.reactions.iter().filter(|it| emojis::get(&it.reaction_type).is_none());
    let reactions = worded.map(|reaction| ("reaction", reaction.reaction_type.clone()));
    files.chain(references).chain(place).chain(reactions).collect()
}

fn new_lines(before: &str, after: &str) -> Vec<(String, String)> {
    if before == after || only_ticks_or_removes(before, after) {
        return Vec::new();
    }
    let (old, new): (HashSet<&str>, HashSet<&str>) =
        (before.lines().collect(), after.lines().collect());
    let gone: Vec<&str> =
        before.lines().filter(|line| !new.contains(line)).take(MAX_COMPARED).collect();
    let added = after.lines().filter(|line| !old.contains(line) && !line.trim().is_empty());
    let with_shown = |line: &str| {
        let parts = gone.iter().map(|old| changed_words(old, line));
        let part = parts.min_by_key(|part| part.len()).filter(|_| line.len() > WHOLE_LINE_BYTES);
        let shown = match part {
            Some(part) if part.len() < line.len() => format!("…{part}…"),
            _ => line.to_owned(),
        };
        (line.to_owned(), shown)
    };
    added.map(with_shown).collect()
}

/// The part of `new` from its first to its last word that `old` does not have there.
fn changed_words<'a>(old: &str, new: &'a str) -> &'a str {
    let (old, words): (Vec<&str>, Vec<&str>) = (old.split(' ').collect(), new.split(' ').collect());
    let same = |pair: &(&&str, &&str)| pair.0 == pair.1;
    let start = old.iter().zip(&words).take_while(same).count();
    let end = old[start..].iter().rev().zip(words[start..].iter().rev()).take_while(same).count();
    let bytes = |words: &[&str]| words.iter().map(|word| word.len() + " ".len()).sum::<usize>();
    let range =
        bytes(&words[..start])..new.len().saturating_sub(bytes(&words[words.len() - end..]));
    new.get(range).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_shown_by_its_new_words_and_all_of_them() {
        let old = "The quick brown fox jumps over the lazy dog, and then it goes home to rest.";
        let shown = |new: &str| new_lines(old, new).into_iter().map(|it| it.1).collect::<Vec<_>>();
        assert_eq!(shown(&format!("{old} #tag")), ["…#tag…"]);
        assert_eq!(
            shown(&old.replace("brown", "röd").replace("lazy", "4711")),
            ["…röd fox jumps over the 4711…"]
        );
        assert_eq!(shown(&format!("{old}\n\nnew")), ["new"]);
        assert!(shown(&old.replace("quick ", "")).is_empty());
    }
}
