//! A PDF page's text, with what the library's own leaves out or runs together.

use std::collections::{BTreeMap, HashMap};

use unpdf::{
    Block, Page, TableCell,
    parser::{
        LayoutAnalyzer, TextLine, TextSpan,
        raw::{PdfDict, PdfObject, RawDocument},
    },
};

use super::spelling;

/// The size that a form's values are taken to have.
const FIELD_FONT_SIZE: f32 = 10.0;

/// What was added to a page after it was set.
#[derive(Default)]
pub(super) struct Annotations {
    /// The values of a form, each at its place.
    fields: Vec<TextSpan>,
    /// Typed-on text, comments and the addresses of links.
    remarks: Vec<String>,
}

pub(super) fn text(page: &Page, layout: &LayoutAnalyzer, annotations: Annotations) -> String {
    let mut spans = layout.extract_page_spans(page.number).unwrap_or_default();
    let is_overprinted = remove_overprints(&mut spans);
    let is_sideways = spans.iter().filter(|span| span.is_rotated()).count() > spans.len() / 2;
    // The library's layout repeats overprinted text, scatters a sideways table, and has no place
    // for a form's values.
    let is_form = !annotations.fields.is_empty();
    let mut text = if is_overprinted || is_sideways || is_form || has_merged_rows(page) {
        in_rows([spans.clone(), annotations.fields].concat(), is_sideways)
    } else {
        format!("{}\n{}", page.plain_text(), numbers_at_the_edge(&spans, layout, page.number))
    };
    for ((plain, raised), count) in superscripts(&spans) {
        // With more matches than that, some are right as they are.
        if text.matches(&plain).count() <= count {
            text = text.replace(&plain, &raised);
        }
    }
    // Elsewhere such an accent is more likely a mistyped apostrophe.
    if spans.iter().any(|span| span.font_name.rsplit('+').next().is_some_and(is_from_tex)) {
        text = spelling::with_accents_joined(&text);
    }
    let lines = layout.group_spans_into_lines_pub(spans);
    text = spelling::with_words_joined(&text, lines.iter().map(TextLine::text));
    for remark in annotations.remarks {
        if !text.contains(&remark) {
            text = format!("{}\n{remark}", text.trim_end());
        }
    }
    text
}

/// Where a table has a rule only every few rows, the library makes those rows one. That shows as
/// cells with several numbers in them.
fn has_merged_rows(page: &Page) -> bool {
    let extra_numbers = |cell: &TableCell| {
        let text = cell.plain_text();
        let numbers = text.split_whitespace().filter(|word| word.contains(char::is_numeric));
        if text.contains(char::is_alphabetic) { 0 } else { numbers.skip(1).count() }
    };
    page.elements.iter().any(|block| {
        let Block::Table(table) = block else { return false };
        table.rows.iter().any(|row| row.cells.iter().map(extra_numbers).sum::<usize>() > 2)
    })
}

fn is_from_tex(font: &str) -> bool {
    font.starts_with("CM") || font.starts_with("LM")
}

/// One line for each baseline, from the top.
fn in_rows(mut spans: Vec<TextSpan>, is_sideways: bool) -> String {
    for span in spans.iter_mut().filter(|span| is_sideways && span.is_rotated()) {
        let [cos, sin] = span.direction;
        (span.x, span.y) = (span.x * cos + span.y * sin, span.y * cos - span.x * sin);
        // Its width was that of its box on the page. With none, a space follows it.
        (span.direction, span.width) = (TextSpan::LEFT_TO_RIGHT, 0.0);
        span.text.push(' ');
    }
    spans.sort_by(|a, b| b.y.total_cmp(&a.y));
    let rows = spans.chunk_by(|a, b| a.y - b.y < a.font_size.min(b.font_size) / 2.0);
    Vec::from_iter(rows.map(|row| TextLine::from_spans(row.to_vec()).text())).join("\n")
}

/// The library drops these as page numbers, but one may be a total.
fn numbers_at_the_edge(spans: &[TextSpan], layout: &LayoutAnalyzer, page: u32) -> String {
    let mut kept = spans.to_vec();
    layout.filter_spans_for_page(&mut kept, page);
    let mut kept = kept.iter().map(|span| (span.x, span.y)).peekable();
    let dropped = spans.iter().filter(|span| kept.next_if_eq(&(span.x, span.y)).is_none());
    in_rows(dropped.cloned().collect(), false)
}

/// Some programs make bold by printing twice, slightly apart. Says whether this page did.
fn remove_overprints(spans: &mut Vec<TextSpan>) -> bool {
    let count = spans.len();
    let mut places: HashMap<String, Vec<(f32, f32)>> = HashMap::new();
    spans.retain(|span| {
        let earlier = places.entry(span.text.trim_end().to_owned()).or_default();
        let is_here = |(x, y): &(f32, f32)| (span.x - x).hypot(span.y - y) < span.font_size / 10.0;
        let is_repeat = !span.text.trim().is_empty() && earlier.iter().any(is_here);
        earlier.push((span.x, span.y));
        !is_repeat
    });
    spans.len() < count
}

/// Each raised text with what is before it, as `103` and as `10³`, and how often it occurs.
fn superscripts(spans: &[TextSpan]) -> BTreeMap<(String, String), usize> {
    let mut found = BTreeMap::new();
    for (before, span) in spans.iter().zip(spans.iter().skip(1)) {
        let rise = (span.y - before.y) / before.font_size;
        let (base, raised) = (before.text.trim_start(), span.text.trim_end());
        if span.font_size < 0.9 * before.font_size && (0.2..0.7).contains(&rise) && !base.is_empty()
        {
            let spellings =
                (format!("{base}{raised}"), format!("{base}{}", spelling::raised(raised)));
            *found.entry(spellings).or_default() += 1;
        }
    }
    found
}

pub(super) fn annotations(objects: &RawDocument, page: (u32, u16)) -> Annotations {
    let get = |from: &PdfDict, key: &str| Some(objects.resolve(from.get(key.as_bytes())?).clone());
    let inner = |from: &PdfDict, outer: &str, key: &str| get(get(from, outer)?.as_dict()?, key);
    let name = |from: &PdfDict, key: &str| get(from, key)?.as_name().map(<[u8]>::to_vec);
    let all = objects.get_dict(page).ok().and_then(|page| get(page, "Annots"));
    let all = all.as_ref().and_then(PdfObject::as_array).unwrap_or_default();

    let mut found = Annotations::default();
    for annotation in all.iter().filter_map(|entry| objects.resolve(entry).as_dict()) {
        if name(annotation, "Subtype").is_none_or(|kind| kind != b"Widget") {
            let remarks = [get(annotation, "Contents"), inner(annotation, "A", "URI")];
            found.remarks.extend(remarks.iter().flatten().filter_map(string));
            continue;
        }
        let value = match name(annotation, "AS") {
            Some(state) => Some(if state == b"Off" { "☐" } else { "☒" }.to_owned()),
            None => {
                get(annotation, "V").or(inner(annotation, "Parent", "V")).as_ref().and_then(string)
            }
        };
        let corners = get(annotation, "Rect");
        let corners = corners.as_ref().and_then(PdfObject::as_array).unwrap_or_default();
        let corners: Vec<f32> = corners.iter().filter_map(PdfObject::as_f32).collect();
        if let (Some(value), &[left, bottom, right, top]) = (value, &corners[..]) {
            let (x, y) = (left.min(right), (bottom + top - FIELD_FONT_SIZE) / 2.0);
            found.fields.push(TextSpan::new(
                format!(" {value} "),
                x,
                y,
                FIELD_FONT_SIZE,
                String::new(),
            ));
        }
    }
    found
}

/// A string outside the page's content, or the choices of a list.
fn string(object: &PdfObject) -> Option<String> {
    /// PDF's own encoding from 0x80 to 0xa0. The rest is Latin-1.
    const HIGH_CODES: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";
    let text = match object {
        PdfObject::Array(choices) => Vec::from_iter(choices.iter().filter_map(string)).join(", "),
        _ => match object.as_str_bytes()? {
            [0xef, 0xbb, 0xbf, bytes @ ..] => String::from_utf8_lossy(bytes).into_owned(),
            [0xfe, 0xff, bytes @ ..] => {
                let units = bytes.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair));
                String::from_utf16_lossy(&Vec::from_iter(units))
            }
            bytes => {
                let high = |byte: u8| HIGH_CODES.chars().nth(byte.checked_sub(0x80)?.into());
                bytes.iter().map(|&byte| high(byte).unwrap_or(byte.into())).collect()
            }
        },
    };
    Some(text.replace('\r', "\n").trim().to_owned()).filter(|text| !text.is_empty())
}
