//! A PDF, page by page, by unpdf.

use std::ops::ControlFlow;

use unpdf::{
    ErrorKind, ErrorMode, Page, PageSelection, PageStreamOptions, ParseEvent, PdfParser,
    parser::{
        LayoutAnalyzer,
        backend::{PdfBackend, RawBackend},
        raw::RawDocument,
    },
};

use super::{FileText, Job, Message, Receiver, Unreadable, ocr, part, pdf_page, short};

/// Reading a drawing takes about seventy times its size in memory.
const MAX_PAGE_BYTES: usize = 6 << 20;
/// A page that is mostly a picture is a scan unless it has more text than a stamp or a caption.
const CHARACTERS_ON_A_SCAN: u32 = 100;

/// The library's three views of one file. None can be had from another.
struct Pdf {
    parser: PdfParser,
    backend: RawBackend,
    objects: RawDocument,
}

pub(super) fn read(job: &Job, file: &[u8], send: Receiver) -> Result<(), Unreadable> {
    // Viewers allow other bytes before the header.
    let start = file.windows(5).take(1024).position(|bytes| bytes == b"%PDF-").unwrap_or(0);
    let pdf = Pdf::open(&file[start..]).map_err(|error| match error.kind() {
        ErrorKind::Encrypted | ErrorKind::InvalidPassword => Unreadable::Encrypted,
        _ => Unreadable::Damaged,
    })?;
    let found = pdf.objects.page_count();
    // A page that cannot be found is reported as damaged.
    let count = found + u32::from(found == 0 || pdf.backend.integrity().pages_incomplete());
    send(Message::PageCount(count as usize))?;
    for number in (1..=count).skip(job.pages_to_skip) {
        let page = match pdf.page(number, job.ocr.as_deref()) {
            Err(Unreadable::ReaderFailed) => return Err(Unreadable::ReaderFailed),
            Err(reason) => part("", vec![reason.to_string()]),
            Ok(page) => page,
        };
        if !send(Message::Part(page))? {
            break;
        }
    }
    Ok(())
}

impl Pdf {
    fn open(file: &[u8]) -> unpdf::Result<Self> {
        let (parser, backend) = (PdfParser::from_bytes(file)?, RawBackend::load_bytes(file)?);
        Ok(Self { parser, backend, objects: RawDocument::load(file)? })
    }

    fn page(&self, number: u32, ocr: Option<&str>) -> Result<FileText, Unreadable> {
        let id = *self.backend.pages().get(&number).ok_or(Unreadable::Damaged)?;
        if self.backend.page_content(id).is_ok_and(|content| content.len() > MAX_PAGE_BYTES) {
            return Err(Unreadable::TooHeavy);
        }
        let page = self.parse(number, false)?;
        let annotations = pdf_page::annotations(&self.objects, id);
        let mut text = pdf_page::text(&page, &LayoutAnalyzer::new(&self.backend), annotations);

        let mut unread = Vec::new();
        if page.undecodable_content_streams > 0 {
            unread.push(Unreadable::Damaged.to_string());
        }
        if let Some(font) = page.unreadable_fonts.first() {
            let others = page.unreadable_fonts.iter().any(|other| other.name != font.name);
            let others = if others { " and others" } else { "" };
            unread.push(format!("text in the font {}{others}", short(&font.name)));
        } else if page.undecoded_text_codes > 0 {
            unread.push("some characters".to_owned());
        }
        if page.clipped_text_runs > 0 {
            unread.push("text that seems to be cropped away".to_owned());
        }
        let mut is_machine_read = false;
        if is_scan(&page) {
            let words = ocr.map(|languages| self.words_in_pictures(number, languages));
            match words.transpose()?.filter(|words| !words.is_empty()) {
                Some(words) => (text, is_machine_read) = (format!("{words}\n{text}"), true),
                None => unread.push("scanned or drawn".to_owned()),
            }
        }
        Ok(FileText { is_machine_read, ..part(&text, unread) })
    }

    fn words_in_pictures(&self, number: u32, languages: &str) -> Result<String, Unreadable> {
        let mut texts = Vec::new();
        for (_, picture) in self.parse(number, true)?.images {
            match ocr::read(&picture.data, languages) {
                Ok(read) => texts.push(read.text),
                Err(Unreadable::ReaderFailed) => return Err(Unreadable::ReaderFailed),
                // The page then counts as not read.
                Err(_) => return Ok(String::new()),
            }
        }
        Ok(texts.join("\n").trim().to_owned())
    }

    /// The page with either its text or its pictures.
    fn parse(&self, number: u32, for_pictures: bool) -> Result<Page, Unreadable> {
        // The default options would start a pool of threads.
        let options = PageStreamOptions {
            error_mode: ErrorMode::Lenient,
            extract_text: !for_pictures,
            extract_resources: for_pictures,
            min_image_dimension: 64,
            pages: PageSelection::Pages(vec![number]),
            password: None,
            parallel: false,
            suppress_low_confidence_ocr: true,
            window_size: 1,
            emit_progress_every: 1,
        };
        let mut parsed = None;
        let outcome = self.parser.for_each_page(options, |event| {
            if let ParseEvent::PageParsed(page) = event {
                parsed = Some(page);
            }
            ControlFlow::Continue(())
        });
        outcome.ok().and(parsed).ok_or(Unreadable::Damaged)
    }
}

/// Whether the page shows something, and has no text for it beyond a header, footer or stamp.
fn is_scan(page: &Page) -> bool {
    let has_hidden_text = page.invisible_text_chars > 0 && !page.ocr_text_suppressed;
    let characters = page.painted_text_chars.saturating_sub(page.margin_text_chars);
    let is_mostly_picture = page.image_coverage > 0.5 && characters < CHARACTERS_ON_A_SCAN;
    let is_only_drawn = characters == 0 && (page.image_op_count > 0 || page.fill_op_count > 1);
    !has_hidden_text && (is_mostly_picture || is_only_drawn)
}
