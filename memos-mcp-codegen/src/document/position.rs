//! Finds where a JSON pointer is in a file's text.
//!
//! Values carry no positions, which keeps loading fast. The first question about a file goes
//! through its text again as YAML events, which also covers JSON.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde_saphyr::granit_parser::{Event, Parser};

use super::edits::{Edit, trace_back};
use super::{ancestors, child};
use crate::report::{Location, Source};

const MAX_SPELLING: usize = 64;

/// A YAML or JSON file.
pub(crate) struct Text {
    pub(super) source: Arc<Source>,
    /// What overlays have since done to its value.
    edits: Vec<Edit>,
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    /// Of the key, or of `key: value` for a short scalar.
    spans: BTreeMap<String, Range<usize>>,
    /// The text of each short scalar, which may have been read as a number or boolean.
    spellings: BTreeMap<String, String>,
    repeated: Vec<(String, Range<usize>)>,
}

/// A collection that is being read.
enum Open {
    Mapping { pointer: String, key: Option<(String, Range<usize>)> },
    Sequence { pointer: String, length: usize },
}

impl Text {
    pub(super) fn new(source: Arc<Source>, edits: Vec<Edit>) -> Arc<Self> {
        Arc::new(Self { source, edits, index: OnceLock::new() })
    }

    /// The place of `pointer`, or of the nearest value around it.
    pub(super) fn locate(&self, pointer: &str) -> Option<Location> {
        let (overlay, pointer) = trace_back(&self.edits, pointer);
        let text = overlay.unwrap_or(self);
        let span = ancestors(&pointer).find_map(|pointer| text.index().spans.get(pointer))?;
        Some(Location::new(&text.source, span.clone()))
    }

    /// The short scalar at `pointer`, as it was written.
    pub(super) fn spelling(&self, pointer: &str) -> Option<&str> {
        let (overlay, pointer) = trace_back(&self.edits, pointer);
        overlay.unwrap_or(self).index().spellings.get(&pointer).map(String::as_str)
    }

    /// The keys of the mapping at `pointer`, sorted.
    pub(super) fn keys(&self, pointer: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{pointer}/");
        let below = self.index().spans.range(prefix.clone()..);
        below.map_while(move |(it, _)| it.strip_prefix(&prefix)).filter(|key| !key.contains('/'))
    }

    /// Each key that its mapping already had.
    pub(super) fn repeated_keys(&self) -> impl Iterator<Item = (&str, Location)> {
        let repeated = self.index().repeated.iter();
        repeated.map(|(key, span)| (key.as_str(), Location::new(&self.source, span.clone())))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(self.source.text()))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.path().fmt(f)
    }
}

impl Index {
    fn of(text: &str) -> Self {
        let mut index = Self::default();
        let mut open = Vec::new();
        for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
            let span = span.byte_range().unwrap_or_default();
            match event {
                Event::Scalar { value, .. } => match open.last_mut() {
                    Some(Open::Mapping { key: key @ None, .. }) => {
                        *key = Some((value.into_owned(), span));
                    }
                    parent => {
                        let pointer = index.add(text, parent, span);
                        if value.len() <= MAX_SPELLING {
                            index.spellings.insert(pointer, value.into_owned());
                        }
                    }
                },
                Event::Alias { .. } => drop(index.add(text, open.last_mut(), span)),
                Event::MappingStart { .. } => {
                    let pointer = index.add(text, open.last_mut(), span.start..span.start);
                    open.push(Open::Mapping { pointer, key: None });
                }
                Event::SequenceStart { .. } => {
                    let pointer = index.add(text, open.last_mut(), span.start..span.start);
                    open.push(Open::Sequence { pointer, length: 0 });
                }
                Event::MappingEnd { .. } | Event::SequenceEnd { .. } => drop(open.pop()),
                _ => {}
            }
        }
        index
    }

    /// Records the next value of `parent` and returns its pointer.
    fn add(&mut self, text: &str, parent: Option<&mut Open>, value: Range<usize>) -> String {
        let (pointer, span) = match parent {
            None => (String::new(), value),
            Some(Open::Sequence { pointer, length }) => {
                *length += 1;
                (child(pointer, &(*length - 1).to_string()), value)
            }
            Some(Open::Mapping { pointer, key }) => {
                let (key, span) = key.take().unwrap_or_default();
                let pointer = child(pointer, &key);
                let whole = span.start..value.end;
                let one_line = !value.is_empty()
                    && text.get(whole.clone()).is_some_and(|entry| !entry.contains('\n'));
                let inside_repeated = self.repeated.last().is_some_and(|(_, last)| {
                    ancestors(&pointer).skip(1).any(|outer| self.spans.get(outer) == Some(last))
                });
                let span = if one_line { whole } else { span };
                if self.spans.contains_key(&pointer) && !inside_repeated && key != "<<" {
                    self.repeated.push((key, span.clone()));
                }
                (pointer, span)
            }
        };
        self.spans.insert(pointer.clone(), span);
        pointer
    }
}
