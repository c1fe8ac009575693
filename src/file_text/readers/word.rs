//! A Word document's text, with what the library's own leaves out: the numbers of clauses, the
//! addresses of links, and what fonts and styles say.

use std::{
    collections::{HashMap, HashSet},
    io::Cursor,
};

use office_oxide::{
    core::opc::OpcReader,
    docx::{
        BlockElement, DocxDocument, HyperlinkTarget, NumberFormat, NumberingDefinitions, Paragraph,
        ParagraphContent, Run, RunContent, StyleSheet, VerticalAlign,
    },
};

use super::spelling;

/// Markup that the library does not understand, and what is lost with it.
const LOSSES: [(&str, &str); 2] = [
    ("<m:oMath", "the layout of its equations: a half reads as 12"),
    ("<w:ruby>", "the words that have a phonetic guide"),
];

pub(super) fn losses(file: &[u8]) -> impl Iterator<Item = String> {
    let markup = OpcReader::new(Cursor::new(file))
        .and_then(|mut package| package.read_part(&package.main_document_part()?));
    let markup = String::from_utf8(markup.unwrap_or_default()).unwrap_or_default();
    LOSSES.into_iter().filter(move |(tag, _)| markup.contains(tag)).map(|(_, loss)| loss.to_owned())
}

pub(super) fn text(mut document: DocxDocument) -> String {
    let mut speller = Speller {
        styles: document.styles.clone().unwrap_or_default(),
        numbering: document.numbering.take().unwrap_or_default(),
        counts: HashMap::new(),
        begun: HashSet::new(),
    };
    speller.blocks(&mut document.body.elements);
    for margin in &mut document.headers_footers {
        speller.blocks(&mut margin.content);
    }
    for notes in [&mut document.footnotes, &mut document.endnotes, &mut document.comments] {
        notes.iter_mut().for_each(|note| speller.blocks(&mut note.content));
    }
    // Word splits a struck-out number into runs wherever it was edited.
    document.plain_text().replace("~~~~", "")
}

struct Speller {
    styles: StyleSheet,
    numbering: NumberingDefinitions,
    /// The latest number at each level. Lists with one definition count together.
    counts: HashMap<(u32, u8), u32>,
    /// The levels of each list that have had a paragraph.
    begun: HashSet<(u32, u8)>,
}

impl Speller {
    fn blocks(&mut self, blocks: &mut [BlockElement]) {
        for block in blocks {
            match block {
                BlockElement::Paragraph(paragraph) => self.paragraph(paragraph),
                BlockElement::Table(table) => {
                    let cells = table.rows.iter_mut().flat_map(|row| &mut row.cells);
                    cells.for_each(|cell| self.blocks(&mut cell.content));
                }
            }
        }
    }

    fn paragraph(&mut self, Paragraph { properties, content }: &mut Paragraph) {
        let plain = |text: String| Run { properties: None, content: vec![RunContent::Text(text)] };
        let list = self.styles.effective_paragraph_properties(properties.as_ref()).numbering_ref;
        let label = list.and_then(|list| self.next_label(list.num_id, list.ilvl));
        let style = properties.as_ref().and_then(|properties| properties.style_id.as_deref());
        for item in content.iter_mut() {
            match item {
                ParagraphContent::Run(run) => self.run(run, style),
                ParagraphContent::Hyperlink(link) => {
                    link.runs.iter_mut().for_each(|run| self.run(run, style));
                    if let HyperlinkTarget::External(address) = &link.target {
                        link.runs.push(plain(format!(" ({address})")));
                    }
                }
            }
        }
        if let Some(label) = label {
            content.insert(0, ParagraphContent::Run(plain(format!("{label} "))));
        }
    }

    fn run(&mut self, run: &mut Run, paragraph_style: Option<&str>) {
        let style = self.styles.effective_run_properties(paragraph_style, run.properties.as_ref());
        let is_raised = style.vertical_align == Some(VerticalAlign::Superscript);
        let is_struck = style.strike.or(style.dstrike) == Some(true);
        for content in &mut run.content {
            match content {
                RunContent::Text(text) => {
                    *text = spelling::styled(text, style.font_name.as_deref(), is_raised, is_struck)
                }
                RunContent::TextBox(blocks) => self.blocks(blocks),
                _ => {}
            }
        }
    }

    /// Counts a paragraph of a list, and gives its label, such as `7.2` or `(a)`.
    fn next_label(&mut self, list: u32, depth: u8) -> Option<String> {
        let instance = self.numbering.instances.get(&list)?;
        let definition = instance.abstract_num_id;
        let start = |depth| self.numbering.resolve_start(list, depth).unwrap_or(1);
        let starts_again =
            self.begun.insert((list, depth)) && instance.start_overrides.contains_key(&depth);
        let last = self.counts.get(&(definition, depth)).filter(|_| !starts_again);
        self.counts.insert((definition, depth), last.map_or(start(depth), |n| n.saturating_add(1)));

        let level = self.numbering.resolve_level(list, depth)?;
        let mut label = level.level_text.clone();
        // Word has nine levels.
        for other in 0..9 {
            if other > depth {
                self.counts.remove(&(definition, other));
            } else if let Some(level) = self.numbering.resolve_level(list, other) {
                let count = *self.counts.entry((definition, other)).or_insert(start(other));
                label = label.replace(&format!("%{}", other + 1), &numeral(count, &level.format));
            }
        }
        Some(if level.format == NumberFormat::Bullet { "-".to_owned() } else { label })
    }
}

fn numeral(count: u32, format: &NumberFormat) -> String {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    const TENS: [&str; 10] = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
    let count = count as usize;
    match format {
        NumberFormat::None => String::new(),
        // After z, Word goes on with aa and bb.
        NumberFormat::LowerLetter if (1..100).contains(&count) => {
            char::from(b'a' + ((count - 1) % 26) as u8).to_string().repeat(count.div_ceil(26))
        }
        NumberFormat::LowerRoman if (1..100).contains(&count) => {
            format!("{}{}", TENS[count / 10], UNITS[count % 10])
        }
        NumberFormat::UpperLetter => {
            numeral(count as u32, &NumberFormat::LowerLetter).to_uppercase()
        }
        NumberFormat::UpperRoman => numeral(count as u32, &NumberFormat::LowerRoman).to_uppercase(),
        _ => count.to_string(),
    }
}
