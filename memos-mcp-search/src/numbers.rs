//! Numbers as people write them: `2,760`, `2.760` and `2'760` are all 2760.

use std::borrow::Cow;

use crate::words::{has_whole, joins_a_word};

const MARKS: [char; 3] = [',', '.', '\''];

/// Each run of digits with single marks between them, and the byte at which it starts.
pub(crate) fn runs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let is_digit = move |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let is_mark = move |at: usize| bytes.get(at).is_some_and(|&byte| MARKS.contains(&byte.into()));
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = (end..bytes.len()).find(|&at| is_digit(at))?;
        end = start;
        while is_digit(end) || (is_mark(end) && is_digit(end + 1)) {
            end += 1;
        }
        Some((start, &text[start..end]))
    })
}

/// The run without the marks between its thousands, if it has such. A date or an address has none.
fn without_groups(run: &str) -> Option<String> {
    let mark = run.chars().find(|c| MARKS.contains(c))?;
    let is_other_mark = |c: char| c != mark && MARKS.contains(&c);
    let (whole, fraction) = run.split_once(is_other_mark).unwrap_or((run, ""));
    let groups: Vec<&str> = whole.split(mark).collect();
    let (first, rest) = groups.split_first()?;
    let is_address = mark == '.' && groups.len() == 4 && fraction.is_empty();
    let is_grouped = first.len() <= 3
        && !first.starts_with('0')
        && rest.iter().all(|group| group.len() == 3)
        && !fraction.contains(MARKS)
        && !is_address;
    let point = if fraction.is_empty() { "" } else { "." };
    is_grouped.then(|| [&groups.concat(), point, fraction].concat())
}

/// The text with no marks between thousands, so that such a number is one word.
pub(crate) fn ungrouped(text: &str) -> Cow<'_, str> {
    let (mut plain, mut copied) = (String::new(), 0);
    for (at, run) in runs(text) {
        if let Some(number) = without_groups(run) {
            plain.extend([&text[copied..at], &number]);
            copied = at + run.len();
        }
    }
    if copied == 0 { text.into() } else { (plain + &text[copied..]).into() }
}

/// The first run in `text` that is the number `wanted`, or that has it before the decimal mark.
/// A part of a date or a version counts too, but not a part of `1.340,50`.
pub(crate) fn find<'a>(text: &'a str, wanted: &str) -> Option<&'a str> {
    let value = |run: &str| without_groups(run).unwrap_or_else(|| run.replace(',', "."));
    let last_digit = wanted.chars().next_back()?;
    let mut candidates = runs(text).filter(|(_, run)| run.contains(last_digit)).peekable();
    let wanted_value = candidates.peek().map(|_| value(wanted))?;
    let is_wanted = |&(at, run): &(usize, &str)| {
        let mut around = at..at + run.len();
        around.start -= text[..at].chars().next_back().map_or(0, char::len_utf8);
        around.end += text[around.end..].chars().next().map_or(0, char::len_utf8);
        let is_alone = !text[..at].ends_with(joins_a_word)
            && !text[at + run.len()..].starts_with(joins_a_word);
        match without_groups(run) {
            Some(number) => {
                number == wanted_value || number.split('.').next() == Some(&wanted_value)
            }
            None => has_whole(&text[around], wanted) || (is_alone && value(run) == wanted_value),
        }
    };
    candidates.find(is_wanted).map(|(_, run)| run)
}
