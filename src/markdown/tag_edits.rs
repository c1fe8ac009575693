//! Adding and removing a note's tags, changing nothing else in it.

use std::ops::Range;

use super::{
    Document, line_marks,
    tags::{is_tag_character, occurrences},
    whole_lines,
};

/// What people put between the tags of a list.
const SEPARATORS: [char; 7] = [' ', '\t', ',', ';', '，', '、', '·'];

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

/// Where new text goes: above the closing tags, unless the note has nothing else.
pub(crate) fn end_of_text(content: &str) -> usize {
    let tags = closing_tags(content);
    if content[..tags].trim().is_empty() { content.len() } else { tags }
}

/// Adds a tag that the note lacks to its closing line of tags, or starts one. `None` if Memos would
/// not read it there, as after a code block that is never closed.
pub(crate) fn add(content: &str, known: &[String], tag: &str) -> Option<String> {
    if !occurrences(content, &[known, &[tag.to_owned()]].concat(), tag).is_empty() {
        return Some(content.to_owned());
    }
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

/// Whether [`remove`] takes the tag whole from a line with words, where it may be one of them.
pub(crate) fn removal_takes_words(content: &str, known: &[String], tag: &str) -> bool {
    occurrences(content, known, tag).into_iter().any(|found| {
        let (before, after) = sides(content, &found);
        (has_words(before) || has_words(after)) && with_its_spaces(content, found).len() > 1
    })
}

/// Removes the repeats of a tag that are only labels: on a line of tags, or beside the same tag.
pub(crate) fn without_repeats(content: &str, known: &[String], tag: &str) -> String {
    let mut text = content.to_owned();
    let places = occurrences(content, known, tag);
    let mut count = places.len();
    for found in places.into_iter().rev() {
        let (before, after) = sides(&text, &found);
        let is_label = (!has_words(before) && !has_words(after))
            || before.trim_end_matches(SEPARATORS).ends_with(&text[found.clone()]);
        let gap = with_its_spaces(&text, found);
        if count > 1 && is_label && gap.len() > 1 {
            text.replace_range(gap, "");
            count -= 1;
        }
    }
    text
}

/// What the tag's line has before and after it, without the marks that open the line.
fn sides<'a>(text: &'a str, tag: &Range<usize>) -> (&'a str, &'a str) {
    let line = whole_lines(text, tag.clone());
    let before = &text[line.start..tag.start];
    (&before[line_marks(before).len()..], &text[tag.end..line.end])
}

fn has_words(part: &str) -> bool {
    let is_tags =
        |word: &str| word.starts_with('#') && is_tag(&format!("#{}", word.replace('#', "")));
    !part
        .split(SEPARATORS)
        .all(|word| word.trim().is_empty() || is_tags(word.trim_end_matches('.')))
}

fn with_its_spaces(text: &str, tag: Range<usize>) -> Range<usize> {
    let (line, (before, after)) = (whole_lines(text, tag.clone()), sides(text, &tag));
    let (left, right) = (before.trim_end_matches(SEPARATORS), after.trim_start_matches(SEPARATORS));
    let follows_tag =
        left.rsplit(SEPARATORS).next().is_some_and(|word| !word.is_empty() && !has_words(word));
    let precedes_tag =
        right.split(SEPARATORS).next().is_some_and(|word| !word.is_empty() && !has_words(word));
    let ends_list = right.is_empty() || (follows_tag && right == ".");
    let stands_apart = (follows_tag || left.len() < before.len() || before.is_empty())
        && (precedes_tag || ends_list || after.starts_with(char::is_whitespace));
    let only_the_hash = tag.start..tag.start + 1;
    if !stands_apart || (has_words(before) && has_words(after) && !ends_list) {
        return only_the_hash;
    }
    if !ends_list {
        return tag.start..line.end - right.len();
    }
    if !left.is_empty() {
        return tag.start - before.len() + left.len()..line.end - right.len();
    }
    // A task, a heading or an item with others under it needs its word.
    let has_nested = |item: &Range<usize>| {
        line.contains(&item.start) && text[..item.end].trim_end().len() > line.end
    };
    if text[line.start..tag.start].contains(['[', '#'])
        || Document::parse(text).list_items.iter().any(has_nested)
    {
        return only_the_hash;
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
            assert_eq!(add(note, &[], "new").unwrap(), tagged);
            assert_eq!(remove(tagged, &["new".to_owned()], "new"), note);
            assert!(is_only_change(note, tagged));
        }
        assert_eq!(add("```\ncode", &[], "new"), None);
    }

    #[test]
    fn removing_keeps_words_children_and_code() {
        let known = ["old", "old/child", "x"].map(str::to_owned);
        for (note, expected) in [
            ("Met #old for lunch", "Met old for lunch"),
            ("#old Plan #old #x", "Plan #x"),
            ("#old\n\nPlan", "Plan"),
            ("#x, #old, #x\n#old, #x\nTags: #x; #old.", "#x, #x\n#x\nTags: #x."),
            ("#x#old\n#old, are you there?\nI saw #old.", "#x\nold, are you there?\nI saw old."),
            (
                "- a\n- #old\n- [ ] #old\n- #old\n  - b\n\n## #old",
                "- a\n- [ ] old\n- old\n  - b\n\n## old",
            ),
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
            assert!(
                add(&note, &[], "new").is_none_or(|tagged| tagged.starts_with(note.trim_end()))
            );
        }
    }
}
