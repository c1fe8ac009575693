//! Replacing a word or phrase throughout a note.

use std::ops::Range;

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::{Document, spliced};

/// Replaces `old` where it stands as whole words, in the same case, outside URLs. Where the text
/// already reads `new`, it is left, so that a second run changes nothing.
pub(crate) fn replace(content: &str, old: &str, new: &str) -> String {
    let mut kept = urls(content);
    if new.contains(old) {
        kept.extend(whole_words(content, new));
    }
    let mut is_kept = vec![false; content.len()];
    kept.into_iter().for_each(|range| is_kept[range].fill(true));

    let (mut replaced, mut copied) = (String::with_capacity(content.len()), 0);
    for found in whole_words(content, old).filter(|found| !is_kept[found.clone()].contains(&true)) {
        replaced.push_str(&content[copied..found.start]);
        replaced.push_str(new);
        copied = found.end;
    }
    replaced + &content[copied..]
}

fn whole_words<'a>(content: &'a str, words: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_edge = |at: usize| {
        let sides = content[..at].chars().next_back().zip(content[at..].chars().next());
        sides.is_none_or(|(before, after)| !joins(before) || !joins(after))
    };
    let found = content.match_indices(words).map(|(at, words)| at..at + words.len());
    found.filter(move |found| is_edge(found.start) && is_edge(found.end))
}

/// Whether a character makes one word with its neighbours. Thai, Lao, Chinese and Japanese have
/// no spaces, so a word may end anywhere in them.
fn joins(letter: char) -> bool {
    let has_no_spaces = matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    let is_mark = letter.general_category_group() == GeneralCategoryGroup::Mark;
    !has_no_spaces && (letter.is_alphanumeric() || letter == '_' || is_mark)
}

/// Whether `after` has nothing but words and signs of `before`, in their order, and ticks.
pub(crate) fn only_ticks_or_removes(before: &str, after: &str) -> bool {
    let [before, after] = [before, after].map(|text| {
        spliced(text, Document::parse(text).tasks.into_iter().map(|task| (task.checkbox, "[]")))
    });
    let mut known = words_and_signs(&before);
    words_and_signs(&after).all(|word| known.any(|old| old == word))
}

fn words_and_signs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let word = text.len() - text.trim_start_matches(joins).len();
        let (next, rest) = text.split_at(word.max(text.chars().next()?.len_utf8()));
        text = rest;
        Some(next)
    })
}

/// Bare URLs, and the targets of links.
fn urls(content: &str) -> Vec<Range<usize>> {
    let is_in_url = |letter: char| {
        letter.is_alphanumeric() || (letter.is_ascii_graphic() && !"<>()[]`\"".contains(letter))
    };
    let mut urls: Vec<Range<usize>> = Vec::new();
    for marker in ["://", "www.", "mailto:", "](", "]: "] {
        let mut searched = 0;
        while let Some(at) = content[searched..].find(marker).map(|at| searched + at) {
            let scheme = content[searched..at].trim_end_matches(|c: char| c.is_ascii_alphabetic());
            let start = if marker == "://" { searched + scheme.len() } else { at };
            searched =
                content.len() - content[at + marker.len()..].trim_start_matches(is_in_url).len();
            urls.push(start..searched);
        }
    }
    urls
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_in_their_case_outside_urls() {
        let kept =
            "Lease release lease_id https://a.example/lease?x=lease www.lease.example [a](/lease)";
        assert_eq!(
            replace(&format!("lease, (lease's) [lease](x) {kept}"), "lease", "rent"),
            format!("rent, (rent's) [rent](x) {kept}")
        );
        assert_eq!(replace("我喜欢拉面馆", "拉面", "饺子"), "我喜欢饺子馆");
        assert_eq!(replace("cafe\u{301} cafe", "cafe", "bar"), "cafe\u{301} bar");
    }

    #[test]
    fn a_second_run_changes_nothing() {
        let once = replace("Ada and Ada Byron", "Ada", "Ada Byron");
        assert_eq!(once, "Ada Byron and Ada Byron");
        assert_eq!(replace(&once, "Ada", "Ada Byron"), once);
    }
}
