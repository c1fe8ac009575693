//! The comment and the position of each declaration.

use std::collections::HashMap;
use std::sync::Arc;

use prost_reflect::prost_types::source_code_info::Location as Declaration;
use prost_reflect::{DescriptorPool, FileDescriptor};

use super::folder::Folder;
use crate::document::{Flaw, Origin};
use crate::report::{Location, Source};

/// In a descriptor's path, the step from a declaration to its name.
const NAME: i32 = 1;

pub(super) struct Places {
    files: HashMap<String, File>,
    /// For what is declared outside the folder.
    nowhere: Location,
}

struct File {
    source: Arc<Source>,
    line_starts: Vec<usize>,
    declarations: HashMap<Vec<i32>, Declaration>,
}

impl Places {
    pub fn new(pool: &DescriptorPool, folder: &Folder) -> Self {
        let files = pool.files().filter_map(|file| {
            let source = Arc::clone(folder.files.get(file.name())?);
            let ends = source.text().match_indices('\n').map(|(at, _)| at + 1);
            let line_starts = std::iter::once(0).chain(ends).collect();
            let locations = &file.file_descriptor_proto().source_code_info.as_ref()?.location;
            let declarations = locations.iter().map(|it| (it.path.clone(), it.clone())).collect();
            Some((file.name().to_owned(), File { source, line_starts, declarations }))
        });
        Self {
            files: files.collect(),
            nowhere: Location::new(&Source::new(&folder.path, ""), 0..0),
        }
    }

    /// The comment above a declaration, or else the one after it.
    pub fn comment(&self, file: &FileDescriptor, path: &[i32]) -> Option<String> {
        let declaration = self.files.get(file.name())?.declarations.get(path)?;
        let text =
            declaration.leading_comments.as_ref().or(declaration.trailing_comments.as_ref())?;
        // By convention, `(-- ... --)` is for the API's authors and its linter.
        let mut pieces = text.split("(--");
        let public =
            pieces.next().into_iter().chain(pieces.filter_map(|it| Some(it.split_once("--)")?.1)));
        let public: String = public.collect();
        let lines = public.lines().map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end());
        let lines: Vec<_> = lines.filter(|line| !line.starts_with("buf:lint:")).collect();
        Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Where a declaration's name is.
    pub fn origin(&self, file: &FileDescriptor, path: &[i32]) -> Origin {
        let location = || {
            let file = self.files.get(file.name())?;
            let span = file.declarations.get(&[path, &[NAME]].concat())?.span.iter();
            let span: Vec<_> = span.filter_map(|it| usize::try_from(*it).ok()).collect();
            let [line, start, end] = span[..] else { return None };
            let line = file.line_starts.get(line)?;
            Some(Location::new(&file.source, line + start..line + end))
        };
        Origin::Known(location().unwrap_or_else(|| self.nowhere.clone()))
    }

    pub fn flaw(&self, file: &FileDescriptor, path: &[i32], message: String) -> Flaw {
        Flaw::new(message, self.origin(file, path))
    }
}
