//! Finds and renames `#tags` in a note's text.
//!
//! Versions of Memos disagree on where a tag ends (`#a=b`, `#it's`), but each lists the tags that
//! it read in a note. So that list says what a tag is, and the parser says only where one can be.

use std::ops::Range;

use unicode_properties::{
    GeneralCategory, GeneralCategoryGroup, UnicodeEmoji, UnicodeGeneralCategory,
};

use super::{Document, containing, spliced};

/// Some versions of Memos end a tag after this many characters.
const MAX_CHARS: usize = 100;

/// A tag as people type it, with or without `#` and a last `/`.
pub(crate) fn bare(typed: &str) -> &str {
    let tag = typed.trim().trim_start_matches('#').trim_end_matches('/');
    if tag.chars().all(is_invisible) { "" } else { tag }
}

/// What follows `parent` in `tag`, if `tag` is `parent` (then `""`) or lies under it (`"/child"`).
pub(crate) fn under<'a>(tag: &'a str, parent: &str) -> Option<&'a str> {
    after(tag, parent).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Some versions leave these out of the tag that they list, such as the non-joiner in Persian words.
pub(crate) fn is_invisible(c: char) -> bool {
    !c.is_ascii() && (is_variation_selector(c) || c.general_category() == GeneralCategory::Format)
}

fn is_variation_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

/// What follows `tag` at the start of `text`, whatever invisible characters either has.
fn after<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let mut visible = tag.chars().filter(|&c| !is_invisible(c));
    let rest =
        visible.try_fold(text, |rest, c| rest.trim_start_matches(is_invisible).strip_prefix(c))?;
    // They are the last part of an emoji, but after a word they may be what ended the tag.
    let is_word = tag.ends_with(char::is_alphanumeric);
    Some(rest.trim_start_matches(if is_word { is_variation_selector } else { is_invisible }))
}

/// Says why not, unless every version of Memos reads `#tag` as exactly `tag`.
pub(crate) fn check(tag: &str) -> Result<(), String> {
    if let Some(character) = tag.chars().find(|&c| !is_tag_character(c)) {
        Err(format!("{character:?} cannot be in a tag: use letters, digits, emoji and _ - / & +"))
    } else if tag.split('/').any(str::is_empty) {
        Err("a tag, and each part of it between slashes, cannot be empty".to_owned())
    } else if tag.chars().count() > MAX_CHARS {
        Err(format!("a tag has at most {MAX_CHARS} characters"))
    } else {
        Ok(())
    }
}

pub(crate) fn is_tag_character(c: char) -> bool {
    const EMOJI_JOINER: char = '\u{200d}';
    matches!(c, '_' | '-' | '/' | '&' | '+' | EMOJI_JOINER)
        || matches!(
            c.general_category_group(),
            GeneralCategoryGroup::Letter | GeneralCategoryGroup::Mark
        )
        || matches!(
            c.general_category(),
            GeneralCategory::DecimalNumber | GeneralCategory::LetterNumber
        )
        || (c.general_category_group() == GeneralCategoryGroup::Symbol && c.is_emoji_char())
}

/// Rewrites `from` and its children to `to`, changing no other byte. `known` is Memos' own list of
/// this note's tags.
pub(crate) fn rename(content: &str, known: &[String], from: &str, to: &str) -> String {
    let places = family(content, known, from).into_iter();
    spliced(content, places.map(|(found, _)| (found.start + 1..found.end, to)))
}

/// Each place where the note has exactly this tag, with its `#`.
pub(crate) fn occurrences(content: &str, known: &[String], tag: &str) -> Vec<Range<usize>> {
    let exact = family(content, known, tag).into_iter().filter(|(_, is_child)| !is_child);
    exact.map(|(found, _)| found).collect()
}

/// Each `#parent` that is a tag or begins one, and whether a child follows it.
fn family(content: &str, known: &[String], parent: &str) -> Vec<(Range<usize>, bool)> {
    let member = |hash: usize| {
        let text = &content[hash + 1..];
        let child = under(tag_at(text, known)?, parent)?;
        Some((hash..content.len() - after(text, parent)?.len(), !child.is_empty()))
    };
    Document::parse(content).hashes().into_iter().filter_map(member).collect()
}

impl Document<'_> {
    /// Each tag with its `#`, as every version of Memos reads it. Some read on, as in `#a=b`.
    pub fn tags(&self) -> Vec<Range<usize>> {
        let end = |hash: usize| {
            self.text.len() - self.text[hash + 1..].trim_start_matches(is_tag_character).len()
        };
        self.hashes().into_iter().map(|hash| hash..end(hash)).filter(|tag| tag.len() > 1).collect()
    }

    /// The position of each `#` in prose that is neither escaped, nor an entity's, nor an address's.
    pub(super) fn hashes(&self) -> Vec<usize> {
        let addresses = self.addresses();
        // Memos ends an address at a Chinese comma.
        let ends_address = |c: char| !c.is_ascii() && !c.is_alphanumeric();
        let opens_a_tag = |&hash: &usize| {
            let before = &self.text[..hash];
            let backslashes = before.len() - before.trim_end_matches('\\').len();
            containing(&self.prose, hash).is_some()
                && backslashes.is_multiple_of(2)
                && !is_entity(self.text, hash)
                && containing(&addresses, hash)
                    .is_none_or(|address| before[address.start..].contains(ends_address))
        };
        self.text.match_indices('#').map(|(at, _)| at).filter(opens_a_tag).collect()
    }
}

/// The longest known tag that `text` opens with, unless the word goes on.
fn tag_at<'a>(text: &str, known: &'a [String]) -> Option<&'a str> {
    let readings = known.iter().filter_map(|tag| Some((tag.as_str(), after(text, tag)?)));
    let (tag, rest) = readings.min_by_key(|(_, rest)| rest.len())?;
    (!rest.starts_with(char::is_alphanumeric)).then_some(tag)
}

fn is_entity(content: &str, hash: usize) -> bool {
    content[..hash].ends_with('&')
        && content[hash + 1..]
            .trim_start_matches(|c: char| c.is_ascii_hexdigit() || c == 'x')
            .starts_with(';')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renamed(content: &str, known: &[&str]) -> String {
        let known: Vec<String> = known.iter().map(|&tag| tag.to_owned()).collect();
        rename(content, &known, "work", "job")
    }

    #[test]
    fn renames_tags_wherever_prose_can_be() {
        for note in [
            "#work",
            "a#work, #work/x. (#work)\r\n#work",
            "# Title #work\n\n> - [ ] **#work** _#work_ ~~#work~~",
            "| a |\n|---|\n| #work |",
            "\\\\#work ##work R&#work",
            "[a](https://example.com)#work <https://example.com>#work https://example.com，#work",
            "$5 for #work and $6",
        ] {
            assert_eq!(renamed(note, &["work", "work/x"]), note.replace("#work", "#job"));
        }
    }

    #[test]
    fn leaves_everything_else() {
        for other in [
            "`#work`",
            "```\n#work\n```",
            "    #work",
            "https://example.com/a#work (www.example.com/#work) https://example.com/*a*/日本#work",
            "[#work](https://example.com/#work) ![#work](a.png#work) <https://example.com/#work>",
            "[a]: /page#work",
            "<a href=\"#work\">a</a> <!-- #work -->",
            "\\#work $#work$",
            "#workshop #work-out #Work #home/work work",
        ] {
            let known = ["work", "workshop", "work-out", "Work", "home/work"];
            assert_eq!(renamed(&format!("#work\n\n{other}"), &known), format!("#job\n\n{other}"));
        }
    }

    #[test]
    fn memos_own_list_says_where_a_tag_ends() {
        assert_eq!(renamed("#work=5 #work's", &["work=5", "work"]), "#work=5 #job's");
        assert_eq!(renamed("#work=5 #work's", &["work", "work's"]), "#job=5 #work's");
    }

    #[test]
    fn invisible_characters_are_part_of_the_tag_that_is_replaced() {
        let (typed, listed) = ("می\u{200c}خواهم", "میخواهم");
        for from in [typed, listed] {
            assert_eq!(
                rename(&format!("#{typed}/a b"), &[format!("{listed}/a")], from, "x"),
                "#x/a b"
            );
        }
        assert_eq!(rename("#❤\u{fe0f} b", &["❤\u{fe0f}".to_owned()], "❤", "x"), "#x b");
        assert_eq!(renamed("#work\u{200b}b", &["work"]), "#job\u{200b}b");
    }

    #[test]
    fn an_entity_is_no_tag() {
        assert_eq!(rename("&#39; #39", &["39".to_owned()], "39", "x"), "&#39; #x");
    }

    #[test]
    fn new_tags_must_read_back_whole() {
        for tag in ["a", "R&D/c++", "日本語", "हिन्दी", "👩‍💻", "2027"] {
            assert_eq!(check(tag), Ok(()));
        }
        for tag in ["", "a b", "a.b", "a=b", "a#b", "a*", "a//b", "/a", "a\nb", &"a".repeat(101)] {
            assert!(check(tag).is_err(), "{tag}");
        }
    }

    #[test]
    fn renaming_any_text_is_undone_by_the_reverse() {
        let pieces = [
            "#work", "#work/é", "#", "`", "```", "\n", "\r\n", " ", "\\", "[", "](", ")", "*", "$",
            "<", "> ", "|", "&", "http://a", "日", "\t",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let note: String =
                (0..random.usize(..20)).filter_map(|_| random.choice(pieces)).collect();
            let there = rename(&note, &["work".to_owned(), "work/é".to_owned()], "work", "task");
            assert_eq!(
                rename(&there, &["task".to_owned(), "task/é".to_owned()], "task", "work"),
                note
            );
        }
    }
}
