//! Taking text out of one note and putting it into another, so that it reads there as it did.

use std::ops::Range;

use super::{Document, containing, passages::fold, spliced, whole_lines, with_line_endings_of};

/// What ends each kind of HTML block that a blank line does not.
const HTML_ENDS: [&str; 7] = ["-->", "</pre>", "</script>", "</style>", "</textarea>", "?>", "]]>"];

/// Lines on their way to another note.
pub(crate) struct Excerpt {
    pub text: String,
    /// The note without them.
    pub rest: String,
}

/// Takes these whole lines out of a note, with the footnotes and link definitions that they use.
/// `mark` is left where the first stood. `None` if that would turn a task or a tag into code.
pub(crate) fn take(content: &str, ranges: &[Range<usize>], mark: &str) -> Option<Excerpt> {
    let (document, first) = (Document::parse(content), ranges.first()?);
    let (needed, unused) = definitions(&document, ranges, true);
    let mut text = String::new();
    for range in ranges.iter().chain(&needed) {
        let lines = unindented(&document, range.clone());
        text = join(&text, &lines, continues(&text, &lines))?;
    }
    let mut gaps = [ranges, &unused].concat();
    gaps.sort_by_key(|gap| gap.start);
    let edits = gaps.into_iter().map(|gap| match gap == *first && !mark.is_empty() {
        true => (gap, mark),
        false => (with_its_ending(content, gap), ""),
    });
    let mut rest = spliced(content, edits).trim_start_matches(['\r', '\n']).trim_end().to_owned();
    // What stays may use a definition that stood among the lines.
    for definition in definitions(&document, ranges, false).0 {
        rest = join(&rest, &content[definition], false)?;
    }
    (tasks_and_tags(&rest) + tasks_and_tags(&text) >= tasks_and_tags(content))
        .then(|| Excerpt { text, rest: with_line_endings_of(content, &rest) })
}

/// The definitions that the text `inside` the ranges, or outside them, needs from the other side.
/// Also those of them that the other side does not use itself.
fn definitions(
    document: &Document<'_>,
    ranges: &[Range<usize>],
    inside: bool,
) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (defined, uses): (Vec<_>, Vec<_>) =
        document.labels.iter().partition(|label| label.definition.is_some());
    let mut needed: Vec<(&str, Range<usize>)> = Vec::new();
    // A label at the very end of a line is empty, so its last byte is the one before it.
    let is_on_side = |label: &Range<usize>, needed: &[(&str, Range<usize>)]| {
        let at = label.end.saturating_sub(1);
        containing(ranges, at).is_some() == inside || needed.iter().any(|(_, it)| it.contains(&at))
    };
    // A footnote may itself use a label, which is defined after it as a rule.
    for label in defined {
        let is_used = uses.iter().any(|it| it.name == label.name && is_on_side(&it.range, &needed));
        if is_used && !is_on_side(&label.range, &needed) {
            needed.extend(label.definition.clone().map(|range| (&*label.name, range)));
        }
    }
    let is_unused = |(name, _): &&(&str, Range<usize>)| {
        uses.iter().all(|it| it.name != *name || is_on_side(&it.range, &needed))
    };
    let unused = needed.iter().filter(is_unused).map(|(_, range)| range.clone()).collect();
    (needed.into_iter().map(|(_, range)| range).collect(), unused)
}

/// A nested item becomes one of the first level. Anything else keeps its indentation.
fn unindented(document: &Document<'_>, range: Range<usize>) -> String {
    let lines = &document.text[range.clone()];
    let indent = &lines[..lines.len() - lines.trim_start_matches([' ', '\t']).len()];
    if !document.list_items.iter().any(|item| item.contains(&(range.start + indent.len()))) {
        return lines.to_owned();
    }
    lines.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)).collect()
}

/// Lines with their ending, and with the blank line below them if there is one above.
fn with_its_ending(content: &str, lines: Range<usize>) -> Range<usize> {
    let (above, below) = (&content[..lines.start], &content[lines.end..]);
    let below = match above.ends_with("\n\n") || above.ends_with("\n\r\n") {
        true => below.trim_start_matches(['\r', '\n']),
        false => below.strip_prefix("\r\n").or(below.strip_prefix('\n')).unwrap_or(below),
    };
    lines.start..content.len() - below.len()
}

/// The note with `text` at the end of the part `within`, or as it is if that part has the text.
/// Labels that the note uses get a number. `None` if tasks or tags would be lost there.
pub(crate) fn put(
    content: &str,
    within: Range<usize>,
    text: &str,
    may_continue: bool,
) -> Option<String> {
    let text = text.trim_start_matches(['\u{feff}', '\r', '\n']).trim_end();
    let text = with_line_endings_of(content, &text.replace("\r\n", "\n"));
    let (labels, folded) = (Document::parse(&text).labels, fold(content));
    let defined: Vec<&str> =
        labels.iter().filter(|it| it.definition.is_some()).map(|it| &*it.name).collect();
    for number in 1..=content.len() + 1 {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let renamed = labels.iter().filter(|it| number > 1 && defined.contains(&&*it.name));
        let text =
            spliced(&text, renamed.map(|it| (it.range.clone(), format!("[{}{suffix}]", it.name))));
        if text.is_empty() || has_lines(content, within.clone(), &text) {
            return Some(content.to_owned());
        }
        if defined.iter().all(|name| !folded.contains(&format!("[{name}{suffix}]"))) {
            let (above, below) = content.split_at(within.end);
            let joined = join(above, &text, may_continue && continues(above, &text))?;
            return Some(with_line_endings_of(content, &join(&joined, below, false)?));
        }
    }
    None
}

/// Whether these whole lines are in that part of the note, and not as part of some code.
fn has_lines(content: &str, within: Range<usize>, lines: &str) -> bool {
    let document = Document::parse(content);
    content[within.clone()].match_indices(lines).any(|(at, _)| {
        let found = within.start + at..within.start + at + lines.len();
        let mut blocks = [&document.code, &document.html]
            .into_iter()
            .filter_map(|it| containing(it, found.start));
        content[whole_lines(content, found.clone())].trim_end() == lines
            && blocks.all(|block| block.start == found.start)
    })
}

/// Whether `below` goes on with the list or the table that `above` ends in.
fn continues(above: &str, below: &str) -> bool {
    let (above, next) = (Document::parse(above.trim_end()), Document::parse(below));
    let is_last = |block: &Range<usize>| block.end == above.text.len();
    let is_list = next.list_items.first().is_some_and(|item| item.start == 0);
    let is_row = below.starts_with('|') && next.tables.is_empty();
    (is_list && above.list_items.iter().any(is_last))
        || (is_row && above.tables.iter().any(is_last))
}

/// One text below the other, with what it takes for each to keep its tasks and tags.
fn join(above: &str, below: &str, is_tight: bool) -> Option<String> {
    if above.trim().is_empty() || below.trim().is_empty() {
        return Some(if above.trim().is_empty() { below } else { above }.to_owned());
    }
    let (above, count) = (closed(above.trim_end()), tasks_and_tags(above) + tasks_and_tags(below));
    // A rule ends a list, which would take in an indented line.
    let gaps = ["\n", "\n\n", "\n\n---\n\n"].into_iter().skip(usize::from(!is_tight));
    gaps.map(|gap| [&above, gap, below].concat()).find(|joined| tasks_and_tags(joined) == count)
}

/// The text with an end for a code or HTML block that it leaves open.
fn closed(text: &str) -> String {
    let is_closed = |text: &str| {
        let probe = format!("{text}\n\nx");
        Document::parse(&probe).prose.last().is_some_and(|last| last.end == probe.len())
    };
    if is_closed(text) {
        return text.to_owned();
    }
    let block = Document::parse(text).code.pop().map_or("", |block| text[block].trim_start());
    let fence = &block[..block.len() - block.trim_start_matches(['`', '~']).len()];
    let mut endings = [fence].into_iter().chain(HTML_ENDS).map(|end| format!("{text}\n{end}"));
    endings.find(|ended| is_closed(ended)).unwrap_or_else(|| text.to_owned())
}

fn tasks_and_tags(text: &str) -> usize {
    let document = Document::parse(text);
    document.tasks.len() + document.tags().len()
}
