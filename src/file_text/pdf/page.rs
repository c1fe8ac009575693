//! Follows a page's drawing instructions, and puts spaces and line breaks where the text has gaps.

use std::{collections::HashMap, ptr, rc::Rc};

use lopdf::{Dictionary, Document, Object, ObjectId, content::Content, decode_text_string};

use super::{MAX_DRAWING_BYTES, MAX_STREAM_BYTES, Unreadable, font::Font};

/// Gaps, as parts of the font's size.
const WORD_GAP: f32 = 0.15;
const LINE_GAP: f32 = 0.6;
/// A form is a drawing within a drawing, and may contain itself.
const MAX_FORM_DEPTH: usize = 4;
/// Charged for each drawing, so that millions of empty ones reach the limit too.
const LEAST_DRAWING_BYTES: usize = 256;

type Matrix = [f32; 6];
const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

pub(super) struct Pages<'a> {
    pub(super) text: String,
    pub(super) has_undecoded_text: bool,
    document: &'a Document,
    max_bytes: usize,
    drawing_bytes: usize,
    fonts: HashMap<*const Dictionary, Rc<Font<'a>>>,
    /// Where on the page the last text ended.
    end: Option<(f32, f32)>,
    /// What the glyphs now being shown really say, if the file tells. It is empty once used.
    actual_text: Option<String>,
}

#[derive(Clone)]
struct State<'a> {
    to_page: Matrix,
    line: Matrix,
    /// How far along the line the next glyph goes.
    along: f32,
    font: Option<Rc<Font<'a>>>,
    size: f32,
    leading: f32,
    letter_gap: f32,
    word_gap: f32,
    stretch: f32,
}

impl<'a> Pages<'a> {
    pub(super) fn new(document: &'a Document, max_bytes: usize) -> Self {
        Self {
            text: String::new(),
            has_undecoded_text: false,
            document,
            max_bytes,
            drawing_bytes: 0,
            fonts: HashMap::new(),
            end: None,
            actual_text: None,
        }
    }

    pub(super) fn read(&mut self, page: ObjectId) -> Result<(), Unreadable> {
        let (own, inherited) = self.document.get_page_resources(page)?;
        let inherited =
            inherited.into_iter().filter_map(|id| self.document.get_dictionary(id).ok());
        let resources: Vec<&Dictionary> = own.into_iter().chain(inherited).collect();
        let state = State {
            to_page: IDENTITY,
            line: IDENTITY,
            along: 0.0,
            font: None,
            size: 1.0,
            leading: 0.0,
            letter_gap: 0.0,
            word_gap: 0.0,
            stretch: 1.0,
        };
        let drawing = self.document.get_page_content_with_limit(page, MAX_STREAM_BYTES)?;
        self.draw(&drawing, &resources, state, 0)?;
        if self.end.take().is_some() {
            self.text.push('\n');
        }
        Ok(())
    }

    fn draw(
        &mut self,
        drawing: &[u8],
        resources: &[&'a Dictionary],
        mut state: State<'a>,
        depth: usize,
    ) -> Result<(), Unreadable> {
        self.drawing_bytes += drawing.len().max(LEAST_DRAWING_BYTES);
        self.check_limits()?;
        let mut saved = Vec::new();
        for operation in Content::decode(drawing)?.operations {
            let operands = operation.operands.as_slice();
            let number =
                |at: usize| operands.get(at).and_then(|n| n.as_float().ok()).unwrap_or(0.0);
            match operation.operator.as_str() {
                "q" => saved.push(state.clone()),
                "Q" => state = saved.pop().unwrap_or(state),
                "cm" => state.to_page = multiply(std::array::from_fn(number), state.to_page),
                "BT" => (state.line, state.along) = (IDENTITY, 0.0),
                "Tm" => (state.line, state.along) = (std::array::from_fn(number), 0.0),
                "Td" => state.next_line(number(0), number(1)),
                "TD" => {
                    state.leading = -number(1);
                    state.next_line(number(0), number(1));
                }
                "T*" => state.next_line(0.0, -state.leading),
                "TL" => state.leading = number(0),
                "Tc" => state.letter_gap = number(0),
                "Tw" => state.word_gap = number(0),
                "Tz" => state.stretch = number(0) / 100.0,
                "Tf" => (state.font, state.size) = (self.font(resources, operands), number(1)),
                "Tj" | "TJ" => self.show(&mut state, operands)?,
                "'" | "\"" => {
                    state.next_line(0.0, -state.leading);
                    self.show(&mut state, operands)?;
                }
                "BDC" => {
                    let said = operands
                        .get(1)
                        .and_then(|marks| marks.as_dict().ok()?.get(b"ActualText").ok());
                    self.actual_text = said.and_then(|said| decode_text_string(said).ok());
                }
                "EMC" => self.actual_text = None,
                "Do" if depth < MAX_FORM_DEPTH => {
                    self.draw_form(resources, operands, state.clone(), depth)?
                }
                _ => {}
            }
            self.check_limits()?;
        }
        Ok(())
    }

    fn check_limits(&self) -> Result<(), Unreadable> {
        let is_over = self.drawing_bytes > MAX_DRAWING_BYTES || self.text.len() > self.max_bytes;
        if is_over { Err(Unreadable::TooLarge) } else { Ok(()) }
    }

    fn draw_form(
        &mut self,
        resources: &[&'a Dictionary],
        operands: &[Object],
        mut state: State<'a>,
        depth: usize,
    ) -> Result<(), Unreadable> {
        let Some(Object::Stream(form)) = self.resource(resources, b"XObject", operands) else {
            return Ok(());
        };
        if let Ok(matrix) = form.dict.get(b"Matrix").and_then(Object::as_array) {
            let number = |at: usize| matrix.get(at).and_then(|n| n.as_float().ok()).unwrap_or(0.0);
            state.to_page = multiply(std::array::from_fn(number), state.to_page);
        }
        let own = form.dict.get_deref(b"Resources", self.document).and_then(Object::as_dict);
        let resources: Vec<&Dictionary> =
            own.into_iter().chain(resources.iter().copied()).collect();
        self.draw(
            &form.get_plain_content_with_limit(MAX_STREAM_BYTES)?,
            &resources,
            state,
            depth + 1,
        )
    }

    /// The font or form that an instruction's first operand names.
    fn resource(
        &self,
        resources: &[&'a Dictionary],
        kind: &[u8],
        operands: &[Object],
    ) -> Option<&'a Object> {
        let name = operands.first()?.as_name().ok()?;
        resources.iter().find_map(|resources| {
            let named = resources.get_deref(kind, self.document).ok()?.as_dict().ok()?;
            named.get_deref(name, self.document).ok()
        })
    }

    fn font(&mut self, resources: &[&'a Dictionary], operands: &[Object]) -> Option<Rc<Font<'a>>> {
        let dictionary = self.resource(resources, b"Font", operands)?.as_dict().ok()?;
        let font = self.fonts.entry(ptr::from_ref(dictionary)).or_insert_with(|| {
            let font = Font::new(self.document, dictionary);
            self.drawing_bytes += font.cost;
            Rc::new(font)
        });
        Some(font.clone())
    }

    /// The last operand is a string of codes, or a list of such strings and the gaps between them.
    fn show(&mut self, state: &mut State<'a>, operands: &[Object]) -> Result<(), Unreadable> {
        let (Some(font), Some(last)) = (state.font.clone(), operands.last()) else { return Ok(()) };
        for piece in last.as_array().map_or(std::slice::from_ref(last), Vec::as_slice) {
            let Object::String(codes, _) = piece else {
                state.along -=
                    piece.as_float().unwrap_or(0.0) / 1000.0 * state.size * state.stretch;
                continue;
            };
            let said = self.actual_text.as_mut().map(std::mem::take).or_else(|| font.decode(codes));
            self.has_undecoded_text |= said.is_none();
            let said = said.unwrap_or_default();
            if !said.is_empty() {
                self.mark_gap(state, &said);
            }
            self.text.extend(said.chars().filter(|c| !c.is_control()));
            self.check_limits()?;
            state.along +=
                font.advance(codes, state.size, state.letter_gap, state.word_gap) * state.stretch;
            let [.., x, y] = state.on_page();
            self.end = Some((x, y));
        }
        Ok(())
    }

    fn mark_gap(&mut self, state: &State<'a>, next: &str) {
        let Some((end_x, end_y)) = self.end else { return };
        // (a, b) is the direction of the line, which need not be level.
        let [a, b, _, _, x, y] = state.on_page();
        let size = (a * a + b * b) * state.size.abs();
        let along = ((x - end_x) * a + (y - end_y) * b) / size;
        let across = ((y - end_y) * a - (x - end_x) * b) / size;
        let has_space = self.text.ends_with(' ') || next.starts_with(' ');
        if across.abs() > LINE_GAP {
            self.text.push('\n');
        } else if !has_space && !(-2.0..=WORD_GAP).contains(&along) {
            self.text.push(' ');
        }
    }
}

impl State<'_> {
    fn next_line(&mut self, x: f32, y: f32) {
        (self.line, self.along) = (multiply([1.0, 0.0, 0.0, 1.0, x, y], self.line), 0.0);
    }

    fn on_page(&self) -> Matrix {
        multiply(multiply([1.0, 0.0, 0.0, 1.0, self.along, 0.0], self.line), self.to_page)
    }
}

fn multiply([a, b, c, d, x, y]: Matrix, by: Matrix) -> Matrix {
    [
        a * by[0] + b * by[2],
        a * by[1] + b * by[3],
        c * by[0] + d * by[2],
        c * by[1] + d * by[3],
        x * by[0] + y * by[2] + by[4],
        x * by[1] + y * by[3] + by[5],
    ]
}
