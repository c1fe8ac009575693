//! What a font's codes say, and how wide they are.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Document, Encoding, Object};

use super::MAX_STREAM_BYTES;

/// The standard fonts come with no widths. This is about their average, in thousandths of the size.
const USUAL_WIDTH: f32 = 500.0;
/// As many as two bytes can number.
const MAX_WIDTHS: usize = 1 << 16;

pub(super) struct Font<'a> {
    /// `None` if the file does not say which letters the codes stand for.
    encoding: Option<Encoding<'a>>,
    code_bytes: usize,
    /// The last code and the width of each run of codes, by its first code.
    widths: BTreeMap<i64, (i64, f32)>,
    default_width: f32,
    /// The part of the font's size that one unit of width is.
    unit: f32,
    /// Roughly how many bytes were read to make it.
    pub(super) cost: usize,
}

impl<'a> Font<'a> {
    pub(super) fn new(document: &'a Document, font: &'a Dictionary) -> Self {
        let resolve = |object| document.dereference(object).map_or(object, |(_, object)| object);
        let get = |dictionary: &'a Dictionary, key: &str| {
            dictionary.get(key.as_bytes()).ok().map(resolve)
        };
        let list = |dictionary, key| {
            get(dictionary, key)
                .and_then(|list| list.as_array().ok())
                .map_or(&[][..], Vec::as_slice)
        };
        let number = |object| resolve(object).as_float().unwrap_or(0.0);

        let mut widths = BTreeMap::new();
        let mut add = |first: f32, each: &'a [Object]| {
            for (code, width) in
                (i64::from(first as i32)..).zip(each).take(MAX_WIDTHS.saturating_sub(widths.len()))
            {
                widths.insert(code, (code, number(width)));
            }
        };
        let mut runs = Vec::new();
        let composite =
            list(font, "DescendantFonts").first().and_then(|font| resolve(font).as_dict().ok());
        if let Some(composite) = composite {
            // Each entry is `first [width width …]` or `first last width`.
            let mut entries = list(composite, "W").iter().take(MAX_WIDTHS).map(resolve);
            while let (Some(first), Some(second)) = (entries.next(), entries.next()) {
                match second {
                    Object::Array(each) => add(number(first), each),
                    last => {
                        let width = entries.next().map_or(0.0, number);
                        runs.push((number(first) as i64, (number(last) as i64, width)));
                    }
                }
            }
        } else {
            add(get(font, "FirstChar").map_or(0.0, number), list(font, "Widths"));
        }
        widths.extend(runs);

        // For a composite font, a table of single bytes is lopdf's guess, and gives nonsense.
        let encoding = font.get_font_encoding_with_limit(document, MAX_STREAM_BYTES).ok();
        let is_guess =
            composite.is_some() && matches!(encoding, Some(Encoding::OneByteEncoding(_)));
        let table = get(font, "ToUnicode").and_then(|table| table.as_stream().ok());
        let table_bytes = table.map_or(0, |table| {
            table
                .get_plain_content_with_limit(MAX_STREAM_BYTES)
                .map_or(MAX_STREAM_BYTES, |table| table.len())
        });
        Self {
            cost: size_of::<Self>() + table_bytes + widths.len() * size_of::<(i64, i64, f32)>(),
            encoding: encoding.filter(|_| !is_guess),
            code_bytes: if composite.is_some() { 2 } else { 1 },
            widths,
            default_width: composite
                .map_or(USUAL_WIDTH, |font| get(font, "DW").map_or(1000.0, number)),
            unit: list(font, "FontMatrix").first().map_or(0.001, number),
        }
    }

    pub(super) fn decode(&self, codes: &[u8]) -> Option<String> {
        self.encoding.as_ref()?.bytes_to_string(codes).ok()
    }

    /// How far showing `codes` moves along the line.
    pub(super) fn advance(&self, codes: &[u8], size: f32, letter_gap: f32, word_gap: f32) -> f32 {
        let advance = |bytes: &[u8]| {
            let code = bytes.iter().fold(0, |code, &byte| code << 8 | i64::from(byte));
            let run = self.widths.range(..=code).next_back().filter(|(_, (last, _))| code <= *last);
            let width = run.map_or(self.default_width, |(_, (_, width))| *width);
            width * self.unit * size + letter_gap + if bytes == b" " { word_gap } else { 0.0 }
        };
        codes.chunks(self.code_bytes).map(advance).sum()
    }
}
