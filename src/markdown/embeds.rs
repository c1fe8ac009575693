//! What a note makes Memos' web app fetch from elsewhere, as soon as someone looks at it.
//!
//! The web app has another Markdown parser than ours. Where the two may differ, this reports too
//! much rather than too little.

use std::{collections::BTreeSet, ops::Range};

use html5gum::{Token, Tokenizer};
use pulldown_cmark::LinkType;

use super::{Document, Link, containing, line_marks, spliced};

/// The elements with an address that the web app lets through. A browser reads `image` as `img`.
const ELEMENTS: [&str; 5] = ["<img", "<image", "<source", "<iframe", "<a"];
/// More places than this are reported unread, since each costs a pass over its paragraph.
const MOST_PLACES: usize = 1000;

impl Document<'_> {
    /// The addresses of remote pictures and embeds, in Markdown, HTML and diagrams. Where the
    /// address is not certain, the source that may hold one stands for it.
    pub fn remote_embeds(&self) -> BTreeSet<String> {
        let pictures = self.links.iter().filter(|link| link.is_picture && is_remote(&link.url));
        let mut found: BTreeSet<String> = pictures.map(|link| link.url.clone()).collect();
        let dispute = self.first_dispute();
        let lower = self.text.to_ascii_lowercase();
        let live = |marks: &'static str| {
            let places = lower.match_indices(marks).map(|(at, _)| at);
            places.filter(move |&at| at > dispute || containing(&self.code, at).is_none())
        };
        let elements: Vec<usize> = ELEMENTS.into_iter().flat_map(live).collect();
        let pictures: Vec<usize> = live("![").filter(|&at| !self.is_plain_picture(at)).collect();
        if elements.len() + pictures.len() > MOST_PLACES {
            return BTreeSet::from([self.text.to_owned()]);
        }
        for at in elements {
            let source = &self.text[at..];
            found.extend(element_addresses(source));
            // In a quotation, the `>` that opens each line does not close the element.
            if self.text[..at].rsplit(['\n', '\r']).next().is_some_and(|it| it.contains('>')) {
                let lines = rest_of_paragraph(source).split_inclusive(['\n', '\r']);
                let lines = lines.map(|line| line.trim_start_matches(['>', ' ', '\t']));
                found.extend(element_addresses(&lines.collect::<String>()));
            }
        }
        if dispute < self.text.len() && !pictures.is_empty() {
            let inline = pictures.iter().map(|&at| rest_of_paragraph(&self.text[at..]));
            let defined = live("]:").map(|at| rest_of_paragraph(&self.text[at..]));
            let sources = inline.filter(|source| source.contains("](")).chain(defined);
            // By the line and without its checkbox, so that other edits nearby find nothing new.
            let lines = sources.flat_map(str::lines).map(|it| &it[line_marks(it).len()..]);
            found.extend(lines.filter(|line| may_hold_address(line)).map(str::to_owned));
        }
        for code in &self.code {
            let source = &self.text[code.clone()];
            let names_language =
                if code.end > dispute { Some(source) } else { source.lines().next() };
            if names_language.is_some_and(|it| it.contains("mermaid")) {
                found.extend(source.lines().filter(|line| may_load(line)).map(str::to_owned));
            }
        }
        found
    }

    /// Where the parsers may begin to disagree on what is code: at a formula, HTML, a table, a
    /// footnote or an underlined heading.
    fn first_dispute(&self) -> usize {
        let may_have_formula = self.text.matches('$').count() > 1;
        let dollars = self.text.match_indices('$').filter(|_| may_have_formula);
        let marks = dollars.chain(self.text.match_indices("[^"));
        let marks = marks.map(|(at, _)| at).filter(|&at| containing(&self.code, at).is_none());
        let mut start = 0;
        let underline = self.text.split_inclusive(['\n', '\r']).find_map(|line| {
            let (at, line_marks) = (start, line.trim_matches(['>', ' ', '\t', '\r', '\n']));
            start += line.len();
            let is_underline =
                !line_marks.is_empty() && line_marks.trim_matches(['=', '-']).is_empty();
            let is_under_text =
                !self.text[..at].ends_with("\n\n") && containing(&self.code, at).is_none();
            (is_underline && is_under_text).then(|| self.text[..at].rfind("\n\n").unwrap_or(0))
        });
        let blocks = self.html.first().into_iter().chain(self.tables.first()).map(|it| it.start);
        marks.chain(underline).chain(blocks).min().unwrap_or(self.text.len())
    }

    /// Whether every parser reads the picture at this place as we do.
    fn is_plain_picture(&self, at: usize) -> bool {
        let found = self.links.binary_search_by_key(&at, |link| link.range.start);
        found.map(|index| &self.links[index]).is_ok_and(|link| {
            link.form == LinkType::Inline
                && !self.text[at..link.target.start].contains(['$', '`', '<', '|'])
        })
    }

    /// Each paragraph that is only a link which shows its own address, with that address. The web
    /// app loads a preview of these.
    pub fn lone_links(&self) -> Vec<(Range<usize>, String)> {
        self.paragraphs.iter().filter_map(|paragraph| self.lone_link(paragraph.clone())).collect()
    }

    fn lone_link(&self, mut paragraph: Range<usize>) -> Option<(Range<usize>, String)> {
        let source = self.text[paragraph.clone()].trim_end();
        // A rule may stand directly below it.
        let above_rule = source.trim_end_matches('-').trim_end_matches([' ', '\t']);
        let source = if above_rule.ends_with(['\n', '\r']) { above_rule } else { source };
        paragraph.end = paragraph.start + source.trim_end().len();
        let shown = self.shown(paragraph.clone());
        let shown = shown.trim();
        let scheme = shown.split_once("://")?.0.to_ascii_lowercase();
        let is_address = ["http", "https"].contains(&&*scheme) && !shown.contains([' ', '\n']);
        let is_its_own = self.links_in(paragraph.clone()).iter().all(|link| link.url == shown);
        (is_address && is_its_own).then(|| (paragraph, shown.to_owned()))
    }

    fn links_in(&self, range: Range<usize>) -> &[Link] {
        let index = |at| self.links.partition_point(|link| link.range.start < at);
        &self.links[index(range.start)..index(range.end)]
    }

    /// The text of a paragraph without its HTML, and without what makes a link of its only link.
    fn shown(&self, paragraph: Range<usize>) -> String {
        let source = match self.links_in(paragraph.clone()) {
            [link] if link.range.end <= paragraph.end => {
                let written = &self.text[link.range.clone()];
                let end = written.rfind("](").or(written.rfind("][")).unwrap_or(written.len() - 1);
                let around = [paragraph.start..link.range.start, link.range.end..paragraph.end];
                let [before, after] = around.map(|part| &self.text[part]);
                [before, &written[1..end], after].concat()
            }
            _ => self.text[paragraph].to_owned(),
        };
        let inner = Document::parse(&source);
        spliced(&source, inner.html.iter().map(|html| (html.clone(), "")))
    }
}

/// The remote addresses that the HTML element at the start of `source` loads.
fn element_addresses(source: &str) -> Vec<String> {
    let mut tokens = Tokenizer::new(source).flatten();
    let Some(Token::StartTag(element)) = tokens.next() else { return Vec::new() };
    let attribute = |name: &str| {
        let value = element.attributes.get(name.as_bytes());
        value.map(|value| String::from_utf8_lossy(value).into_owned()).unwrap_or_default()
    };
    let mut addresses = vec![attribute("src")];
    addresses.extend(attribute("srcset").split([',', ' ', '\t', '\n', '\r']).map(str::to_owned));
    // A link that shows its own address may get a preview.
    let href = attribute("href");
    if matches!(tokens.next(), Some(Token::String(shown)) if shown.as_slice() == href.as_bytes()) {
        addresses.push(href);
    }
    addresses.retain(|address| is_remote(address));
    addresses
}

/// Whether a browser would ask for this address somewhere else than where the page came from.
fn is_remote(address: &str) -> bool {
    let address = address.replace(['\t', '\n', '\r'], "").replace('\\', "/").to_ascii_lowercase();
    let address = address.trim_start_matches(|c| c <= ' ');
    ["//", "http:", "https:"].iter().any(|start| address.starts_with(start))
}

fn rest_of_paragraph(source: &str) -> &str {
    let lines = source.split_inclusive('\n').take_while(|line| !line.trim_ascii().is_empty());
    source[..lines.map(str::len).sum()].trim_end()
}

/// An address may be spelled with entities and escapes.
fn may_hold_address(source: &str) -> bool {
    source.contains(['&', '\\']) || source.contains("//") || source.to_lowercase().contains("http")
}

/// Whether a line of a Mermaid diagram may name a picture or a style sheet.
fn may_load(line: &str) -> bool {
    let line = line.to_lowercase();
    ["//", "http:", "https:", "img", "url(", "@import"].iter().any(|marks| line.contains(marks))
}
