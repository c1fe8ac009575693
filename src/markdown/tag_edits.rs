//! Adding and removing a note's tags, changing nothing else in it.

use std::ops::Range;

use super::{
    Document,
    tags::{is_tag_character, occurrences},
    whole_lines,
};

fn is_tag(word: &str) -> bool {
    word.strip_prefix('#').is_some_and(|tag| !tag.is_empty() && tag.chars().all(is_tag_character))
}

/// Whether the text has tags and nothing else.
pub(crate) fn is_only_tags(text: &str) -> bool {
    !text.trim().is_empty() && text.split_whitespace().all(is_tag)
}

/// Where the lines of tags that close a note begin. The note's length if it has none.
pub(crate) fn closing_tags(content: &str) -> usize {
    let in_prose = Document::parse(content).hashes();
    let mut start = content.len();
    loop {
        let end = content[..start].trim_end().len();
        let line = whole_lines(content, end..end);
        let hash = line.start + content[line.clone()].find('#').unwrap_or(0);
        if !is_only_tags(&content[line.start..end]) || in_prose.binary_search(&hash).is_err() {
            return start;
        }
        start = line.start;
    }
}

/// Adds a tag to the note's closing line of tags, or starts one. `None` if Memos would not read
/// it there, as after a code block that is never closed.
pub(crate) fn add(content: &str, tag: &str) -> Option<String> {
    let text = content.trim_end();
    let gap = match (text.is_empty(), closing_tags(content) < content.len()) {
        (true, _) => "",
        (false, true) => " ",
        (false, false) if content.contains("\r\n") => "\r\n\r\n",
        (false, false) => "\n\n",
    };
    let tagged = format!("{text}{gap}#{tag}{}", &content[text.len()..]);
    Document::parse(&tagged).hashes().contains(&(text.len() + gap.len())).then_some(tagged)
}

/// Removes a tag, but not its children. Within a sentence its word stays, and only the `#` goes.
/// `known` is Memos' own list of this note's tags.
pub(crate) fn remove(content: &str, known: &[String], tag: &str) -> String {
    let mut text = content.to_owned();
    for found in occurrences(content, known, tag).into_iter().rev() {
        text.replace_range(with_its_spaces(&text, found), "");
    }
    text
}

fn with_its_spaces(text: &str, tag: Range<usize>) -> Range<usize> {
    let line = whole_lines(text, tag.clone());
    let (before, after) = (&text[line.start..tag.start], &text[tag.end..line.end]);
    let has_words = |part: &str| !part.split_whitespace().all(is_tag);
    let stands_apart = before.chars().next_back().is_none_or(char::is_whitespace)
        && after.chars().next().is_none_or(char::is_whitespace);
    if !stands_apart || (has_words(before) && has_words(after)) {
        return tag.start..tag.start + 1;
    }
    if !after.trim().is_empty() {
        return tag.start..line.end - after.trim_start().len();
    }
    if !before.trim().is_empty() {
        return line.start + before.trim_end().len()..tag.end;
    }
    // The line had nothing else, so it goes, with the blank lines that set it apart.
    let (above, below) =
        (text[..line.start].trim_end(), text[line.end..].trim_start_matches(['\r', '\n']));
    if above.is_empty()
        || (!below.is_empty() && text[above.len()..line.start].matches('\n').count() > 1)
    {
        line.start..text.len() - below.len()
    } else {
        above.len()..line.end
    }
}

/// Whether two texts differ in their tags and in nothing else but spacing.
pub(crate) fn is_only_change(before: &str, after: &str) -> bool {
    let (before, after) = (words_and_tags(before), words_and_tags(after));
    before.0 == after.0 && before.1 != after.1
}

fn words_and_tags(content: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut words, mut tags, mut copied) = (Vec::new(), Vec::new(), 0);
    for tag in Document::parse(content).tags() {
        // `#1` and `C#7` are more often a number or a name than a tag.
        if content[tag.start + 1..tag.end].contains(|letter: char| !letter.is_ascii_digit()) {
            words.extend(content[copied..tag.start].split_whitespace());
            copied = tag.end;
            tags.push(&content[tag]);
        }
    }
    words.extend(content[copied..].split_whitespace());
    (words, tags)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_joins_the_closing_line_and_removing_it_restores_the_note() {
        for (note, tagged) in [
            ("text", "text\n\n#new"),
            ("- a\r\n- b\r\n", "- a\r\n- b\r\n\r\n#new\r\n"),
            ("text\n\n#a #b\n", "text\n\n#a #b #new\n"),
            ("```\n#include\n```", "```\n#include\n```\n\n#new"),
            ("", "#new"),
        ] {
            assert_eq!(add(note, "new").unwrap(), tagged);
            assert_eq!(remove(tagged, &["new".to_owned()], "new"), note);
            assert!(is_only_change(note, tagged));
        }
        assert_eq!(add("```\ncode", "new"), None);
    }

    #[test]
    fn removing_keeps_words_children_and_code() {
        let known = ["old", "old/child", "x"].map(str::to_owned);
        for (note, expected) in [
            ("Met #old for lunch", "Met old for lunch"),
            ("#old Plan #old #x", "Plan #x"),
            ("#old\n\nPlan", "Plan"),
            ("a\n\n#old\n\nb\n#old\nc", "a\n\nb\nc"),
            ("(#old) #old/child `#old`", "(old) #old/child `#old`"),
        ] {
            assert_eq!(remove(note, &known, "old"), expected);
        }
    }

    #[test]
    fn other_changes_are_not_changes_of_tags() {
        for (before, after) in [("a #x", "b #y"), ("a  #x", "a #x"), ("`#a`", "`#b`"), ("#1", "#2")]
        {
            assert!(!is_only_change(before, after), "{before}");
        }
    }

    #[test]
    fn any_text_keeps_its_words() {
        let pieces = ["#old", "#old/é", "#", "`", "\n", "\r\n", " ", "word", "日", "\t", "- "];
        let mut random = fastrand::Rng::with_seed(23);
        for _ in 0..3000 {
            let note: String =
                (0..random.usize(..14)).filter_map(|_| random.choice(pieces)).collect();
            let without = remove(&note, &["old".to_owned(), "old/é".to_owned()], "old");
            for word in ["word", "日", "é"] {
                assert_eq!(without.matches(word).count(), note.matches(word).count(), "{note:?}");
            }
            assert!(add(&note, "new").is_none_or(|tagged| tagged.starts_with(note.trim_end())));
        }
    }
}
