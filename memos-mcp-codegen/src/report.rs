//! Problems in the user's files, collected and shown against their source.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// The largest input file that is read.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// A report shows this many diagnostics and counts the rest.
const MAX_SHOWN: usize = 100;

/// The text of one input file.
#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
}

impl Source {
    /// Reads a UTF-8 file of at most [`MAX_FILE_BYTES`].
    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        let problem = |cause: &dyn fmt::Display| {
            Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))
        };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => problem(&"there is no such file").help("check the path"),
                _ => problem(&error),
            })?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(problem(&format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20))
                .help("remove what the tools do not need"));
        }
        let text = String::from_utf8(bytes).map_err(|_| {
            problem(&"it is not UTF-8 text").help("save it with the UTF-8 encoding")
        })?;
        Ok(Self::new(path, text))
    }

    /// Wraps text, without its byte-order mark and with Unix line ends.
    pub fn new(path: impl Into<PathBuf>, text: impl AsRef<str>) -> Arc<Self> {
        let text = text.as_ref().trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Arc::new(Self { path: path.into(), text })
    }

    /// The path as the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text that spans refer to.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// A stretch of an input file.
#[derive(Clone)]
pub struct Location {
    /// The file.
    pub source: Arc<Source>,
    /// Byte offsets into its text.
    pub span: Range<usize>,
}

impl Location {
    /// The bytes `span` of `source`.
    pub fn new(source: &Arc<Source>, span: Range<usize>) -> Self {
        Self { source: Arc::clone(source), span }
    }

    /// One character, by its line and column, both counted from 1.
    pub fn at_line(source: &Arc<Source>, line: usize, column: usize) -> Self {
        let mut lines = source.text().split_inclusive('\n');
        let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
        let characters = lines.next().unwrap_or_default().char_indices();
        let (at, character) = characters.take(column.max(1)).last().unwrap_or((0, ' '));
        Self::new(source, start + at..start + at + character.len_utf8())
    }

    /// The span, moved inside the text and onto character boundaries.
    fn clamped(&self) -> Range<usize> {
        let text = self.source.text();
        let floor = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let start = floor(self.span.start).unwrap_or(0);
        start..floor(self.span.end).unwrap_or(0).max(start)
    }

    fn snippet<'a>(
        &'a self,
        kind: AnnotationKind,
        label: Option<&'a str>,
    ) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        Snippet::source(self.source.text())
            .path(self.source.path().to_string_lossy())
            .annotation(kind.span(self.clamped()).label(label))
    }
}

/// Writes `file:line`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.source.text()[..self.clamped().start].matches('\n').count() + 1;
        write!(f, "{}:{line}", self.source.path().display())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One problem: what is wrong, where, and the way out.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// The way out.
    pub help: Option<String>,
    is_error: bool,
    location: Option<Location>,
    label: Option<Box<str>>,
    also: Vec<(Location, String)>,
}

impl Diagnostic {
    /// A problem that stops generation.
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self { message, help: None, is_error: true, location: None, label: None, also: Vec::new() }
    }

    /// A problem that generation survives.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(message) }
    }

    /// Says where the problem is.
    pub fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self { location: location.into(), ..self }
    }

    /// Adds a few words under the excerpt.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into().into()), ..self }
    }

    /// Says what to do.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Replaces the help with the candidate nearest to `name`, if one is near.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, candidates) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Shows a second place that is involved.
    pub fn also(mut self, location: impl Into<Option<Location>>, label: impl Into<String>) -> Self {
        self.also.extend(location.into().map(|location| (location, label.into())));
        self
    }

    /// Where the problem is.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    fn order(&self) -> (Option<(&Path, usize)>, &str) {
        (self.location.as_ref().map(|at| (at.source.path(), at.span.start)), &self.message)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_error { Level::ERROR } else { Level::WARNING };
        let primary = self.location.as_ref();
        let group = Group::with_title(level.primary_title(&self.message))
            .elements(primary.map(|at| at.snippet(AnnotationKind::Primary, self.label.as_deref())))
            .elements(
                self.also
                    .iter()
                    .map(|(at, label)| at.snippet(AnnotationKind::Context, Some(label))),
            )
            .elements(self.help.as_ref().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// Every problem that a stage found. It prints them in source order, each once.
#[derive(Clone, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
}

impl Report {
    /// Adds a problem.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Whether any problem stops generation.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.is_error)
    }

    /// Whether there is nothing to show.
    pub fn is_empty(&self) -> bool {
        self.diagnostics.is_empty()
    }

    /// The problems, in the order in which they were found.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter()
    }
}

impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl FromIterator<Diagnostic> for Report {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self { diagnostics: diagnostics.into_iter().collect() }
    }
}

impl Extend<Diagnostic> for Report {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.diagnostics.extend(diagnostics);
    }
}

impl IntoIterator for Report {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.diagnostics.into_iter()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sorted: Vec<_> = self.diagnostics.iter().collect();
        // Errors go last, where a terminal leaves them in view, and are the last to be left out.
        sorted.sort_by_key(|diagnostic| (!diagnostic.is_error, diagnostic.order()));
        sorted.dedup_by_key(|diagnostic| diagnostic.order());
        let left_out = sorted.len().saturating_sub(MAX_SHOWN);
        sorted.truncate(MAX_SHOWN);
        sorted.sort_by_key(|diagnostic| diagnostic.is_error);
        let mut blocks: Vec<_> = sorted.iter().map(ToString::to_string).collect();
        if left_out > 0 {
            blocks.push(format!("... and {left_out} more"));
        }
        f.write_str(&blocks.join("\n\n"))
    }
}

/// The same as `Display`, so that a report returned from `main` stays readable.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Report {}

/// The candidate that `name` is most likely a slip for, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Case and separators are the commonest slips, so they cost nothing.
    let fold = |text: &str| -> String {
        let letters = text.chars().filter(|c| !matches!(c, '_' | '-' | ' '));
        letters.flat_map(char::to_lowercase).take(200).collect()
    };
    let wanted = fold(name);
    let allowed = wanted.chars().count().max(3) / 3;
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name)
        .map(|candidate| (strsim::osa_distance(&wanted, &fold(candidate)), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
