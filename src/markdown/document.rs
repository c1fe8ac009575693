//! The one parse of a note. Every range is of bytes in its text, and every list is in text order.

use std::ops::Range;

use linkify::LinkFinder;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::passages::fold;

#[derive(Default)]
pub(crate) struct Document<'a> {
    pub text: &'a str,
    /// Running text: not code, HTML, a formula, a link or a picture.
    pub prose: Vec<Range<usize>>,
    /// Spans and blocks, with their backticks.
    pub code: Vec<Range<usize>>,
    pub html: Vec<Range<usize>>,
    /// Links and pictures. An address that is simply typed is in [`Self::addresses`].
    pub links: Vec<Link>,
    pub labels: Vec<Label>,
    pub tasks: Vec<Task>,
    pub headings: Vec<Heading>,
    /// Those that are in no list or quotation.
    pub paragraphs: Vec<Range<usize>>,
    /// With what is nested in them.
    pub list_items: Vec<Range<usize>>,
    pub tables: Vec<Range<usize>>,
    /// Marks of emphasis, code and escapes, each with what a reader sees in its place.
    pub(super) marks: Vec<(Range<usize>, String)>,
}

pub(crate) struct Link {
    pub range: Range<usize>,
    /// Where `url` is written, without any `<>`. For `[text][label]` that is in the definition, so
    /// several links may have the same target.
    pub target: Range<usize>,
    /// With its escapes and entities read. Percent signs are as they were written.
    pub url: String,
    pub is_picture: bool,
    pub form: LinkType,
}

/// A use or the definition of a footnote, `[^1]`, or of a link's label, `[home]`.
pub(crate) struct Label {
    /// In folded case. A footnote's starts with `^`.
    pub name: String,
    /// With its brackets. Empty after a link whose text is its label.
    pub range: Range<usize>,
    /// All of the definition, if this is it.
    pub definition: Option<Range<usize>>,
}

pub(crate) struct Task {
    /// The `[ ]` or `[x]`.
    pub checkbox: Range<usize>,
    pub is_done: bool,
}

pub(crate) struct Heading {
    pub range: Range<usize>,
    pub level: usize,
}

/// The extensions that Memos' web app has.
const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_MATH);

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self::with_options(text, EXTENSIONS)
    }

    /// Also reads `[[note|text]]` and `![[picture]]`, which to Memos are plain text.
    #[cfg(any(test, feature = "transfer"))]
    pub fn with_wiki_links(text: &'a str) -> Self {
        Self::with_options(text, EXTENSIONS | Options::ENABLE_WIKILINKS)
    }

    fn with_options(text: &'a str, options: Options) -> Self {
        let mut document = Self { text, ..Self::default() };
        let mut events = Parser::new_ext(text, options).into_offset_iter();
        let mut open: Vec<Tag<'_>> = Vec::new();
        // How many of the open elements keep their text from being prose, and how many indent it.
        let (mut hiding, mut indenting) = (0, 0);
        let mut previous_end = 0;
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(tag) => {
                    hiding += usize::from(hides(tag.to_end()));
                    indenting += usize::from(indents(tag.to_end()));
                    document.add_element(&tag, range.clone(), indenting > 0);
                    open.push(tag);
                    previous_end = range.start;
                    continue;
                }
                Event::End(end) => {
                    hiding -= usize::from(hides(end));
                    indenting -= usize::from(indents(end));
                    if let Some(tag) = open.pop() {
                        let defined = |id: &str| {
                            events.reference_definitions().get(id).map(|it| it.span.clone())
                        };
                        document.add_link(tag, range.clone(), previous_end, defined);
                    }
                }
                Event::Text(read) => {
                    document.add_text(&read, range.clone(), previous_end, hiding == 0);
                }
                Event::Code(_) => {
                    let ticks = text[range.clone()].bytes().take_while(|&it| it == b'`').count();
                    document.add_marks(range.clone(), ticks);
                    document.code.push(range.clone());
                }
                Event::InlineHtml(_) => document.html.push(range.clone()),
                Event::FootnoteReference(name) => {
                    document.add_label(&format!("^{name}"), range.clone(), None);
                }
                Event::TaskListMarker(is_done) => {
                    document.tasks.push(Task { checkbox: range.clone(), is_done });
                }
                _ => {}
            }
            previous_end = range.end;
        }
        for (name, definition) in events.reference_definitions().iter() {
            document.add_definition(name, definition.span.clone());
        }
        document.labels.sort_by_key(|label| label.range.start);
        document.links.sort_by_key(|link| link.range.start);
        document.marks.sort_by_key(|(range, _)| range.start);
        document
    }

    fn add_element(&mut self, tag: &Tag<'_>, range: Range<usize>, is_indented: bool) {
        match tag {
            // Memos shows a line above `---` or `===` as a paragraph.
            Tag::Heading { level, .. } if !self.text[range.clone()].trim_end().contains('\n') => {
                self.headings.push(Heading { range, level: *level as usize });
            }
            Tag::Paragraph | Tag::Heading { .. } if !is_indented => self.paragraphs.push(range),
            Tag::CodeBlock(_) => self.code.push(range),
            Tag::HtmlBlock => self.html.push(range),
            Tag::Item => self.list_items.push(range),
            Tag::Table(_) => self.tables.push(range),
            Tag::FootnoteDefinition(name) => self.add_definition(&format!("^{name}"), range),
            Tag::Emphasis => self.add_marks(range, 1),
            Tag::Strong => self.add_marks(range, 2),
            Tag::Strikethrough => {
                let is_double = self.text[range.clone()].starts_with("~~");
                self.add_marks(range, 1 + usize::from(is_double));
            }
            _ => {}
        }
    }

    fn add_marks(&mut self, Range { start, end }: Range<usize>, width: usize) {
        self.marks.push((start..start + width, String::new()));
        self.marks.push((end - width..end, String::new()));
    }

    fn add_text(&mut self, read: &str, range: Range<usize>, previous_end: usize, is_prose: bool) {
        let written = &self.text[range.clone()];
        if range.start > previous_end && self.text[..range.start].ends_with('\\') {
            self.marks.push((range.start - 1..range.start, String::new()));
        } else if written != read && written.starts_with('&') {
            self.marks.push((range.clone(), read.replace(['\r', '\n'], " ")));
        }
        match self.prose.last_mut() {
            _ if !is_prose => {}
            Some(run) if run.end == range.start => run.end = range.end,
            _ => self.prose.push(range),
        }
    }

    fn add_label(&mut self, name: &str, range: Range<usize>, definition: Option<Range<usize>>) {
        self.labels.push(Label { name: fold(name), range, definition });
    }

    fn add_definition(&mut self, name: &str, range: Range<usize>) {
        let start = self.after("[", range.start).saturating_sub(1).max(range.start);
        let end = self.after("]:", start).saturating_sub(1).max(start);
        let range = start..start + self.text[start..range.end].trim_end().len();
        self.add_label(name, start..end, Some(range));
    }

    fn add_link(
        &mut self,
        tag: Tag<'_>,
        mut range: Range<usize>,
        text_end: usize,
        definition_of: impl Fn(&str) -> Option<Range<usize>>,
    ) {
        let is_picture = matches!(tag, Tag::Image { .. });
        let (Tag::Link { link_type: form, dest_url, id, .. }
        | Tag::Image { link_type: form, dest_url, id, .. }) = tag
        else {
            return;
        };
        let target = match form {
            LinkType::Autolink | LinkType::Email => range.start + 1..range.end - 1,
            LinkType::Inline => self.target(self.after("](", text_end)..range.end - 1),
            LinkType::WikiLink { .. } => {
                let start = self.after("[[", range.start);
                start..start + self.text[start..range.end].find(['|', ']']).unwrap_or(0)
            }
            _ => {
                // The parser leaves the `[]` of `[label][]` out of the link.
                if form == LinkType::Collapsed && self.text[range.end..].starts_with("[]") {
                    range.end += 2;
                }
                let label = match form {
                    LinkType::Shortcut => range.end,
                    _ => self.text[..range.end].rfind('[').unwrap_or(range.end),
                };
                self.add_label(&id, label..range.end, None);
                let Some(definition) = definition_of(&id) else { return };
                self.target(self.after("]:", definition.start)..definition.end)
            }
        };
        self.links.push(Link { range, target, url: dest_url.into_string(), is_picture, form });
    }

    /// The place after the next `marks`.
    fn after(&self, marks: &str, from: usize) -> usize {
        self.text[from..].find(marks).map_or(from, |at| from + at + marks.len())
    }

    /// The address that opens this range. A title may follow it.
    pub(super) fn target(&self, within: Range<usize>) -> Range<usize> {
        let written = self.text.get(within.clone()).unwrap_or_default().trim_ascii_start();
        let start = within.end - written.len();
        match written.strip_prefix('<').and_then(|rest| rest.find('>')) {
            Some(length) => start + 1..start + 1 + length,
            None => start..start + written.split_ascii_whitespace().next().map_or(0, str::len),
        }
    }

    /// All that is typed like a web or mail address, wherever it stands, such as `example.com/a`.
    pub fn addresses(&self) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        // With no `https://` to mark its start, a whole Chinese sentence would pass for a host.
        for has_scheme in [true, false] {
            let mut finder = LinkFinder::new();
            finder.url_must_have_scheme(has_scheme).url_can_be_iri(has_scheme);
            found.extend(finder.links(self.text).map(|link| link.start()..link.end()));
        }
        found.sort_by_key(|address| (address.start, usize::MAX - address.end));
        found.dedup_by(|next, kept| next.start < kept.end);
        for address in &mut found {
            // The finder stops at a fragment that follows the host directly.
            if let Some(fragment) = self.text[address.end..].strip_prefix('#') {
                let is_in_fragment = |c: char| c.is_alphanumeric() || "-_/=".contains(c);
                address.end = self.text.len() - fragment.trim_start_matches(is_in_fragment).len();
            }
        }
        found
    }
}

fn hides(element: TagEnd) -> bool {
    matches!(element, TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::Link | TagEnd::Image)
}

fn indents(element: TagEnd) -> bool {
    matches!(element, TagEnd::Item | TagEnd::BlockQuote(_))
}
