//! The `.proto` files under a folder, and which of them an import means.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::report::{Diagnostic, MAX_FILE_BYTES, Source};

const MAX_FILES: usize = 10_000;

#[derive(Clone)]
pub(super) struct Folder {
    pub path: PathBuf,
    /// By path from the folder, with `/` between its parts.
    pub files: BTreeMap<String, Arc<Source>>,
}

impl Folder {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let mut files = BTreeMap::new();
        let mut bytes = 0;
        let mut folders = vec![(path.to_owned(), String::new())];
        while let Some((folder, prefix)) = folders.pop() {
            let unreadable =
                |error| Diagnostic::error(format!("cannot read `{}`: {error}", folder.display()));
            for entry in fs::read_dir(&folder).map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.starts_with('.') {
                    continue;
                }
                // A link to a folder is not followed, since it may lead in a circle.
                if entry.file_type().map_err(unreadable)?.is_dir() {
                    folders.push((entry.path(), format!("{prefix}{name}/")));
                } else if name.ends_with(".proto") && entry.path().is_file() {
                    let source = Source::read(&entry.path())?;
                    bytes += source.text().len() as u64;
                    files.insert(format!("{prefix}{name}"), source);
                }
                if files.len() > MAX_FILES || bytes > MAX_FILE_BYTES {
                    return Err(Diagnostic::error(format!(
                        "`{}` is over the limit of {MAX_FILES} `.proto` files or {} MiB",
                        path.display(),
                        MAX_FILE_BYTES >> 20
                    )));
                }
            }
        }
        Ok(Self { path: path.to_owned(), files })
    }

    /// The file that `importer` means by `import`. Protoc is given several include paths, which
    /// a folder does not record, so the import may be relative to a folder below or above this one.
    pub fn find(&self, importer: &str, import: &str) -> Option<&str> {
        let beside = importer.rsplit_once('/').map(|(folder, _)| format!("{folder}/{import}"));
        let known = |name: &str| self.files.get_key_value(name).map(|(name, _)| name.as_str());
        let names = || self.files.keys().map(String::as_str);
        let from_above = || {
            let folder = std::path::absolute(&self.path).ok()?;
            names().find(|name| folder.join(name).ends_with(import))
        };
        known(import)
            .or_else(|| known(&beside?))
            .or_else(|| names().find(|name| Path::new(name).ends_with(import)))
            .or_else(from_above)
    }

    /// The files, and the folder itself, so that a new file is noticed too.
    pub fn watched(&self) -> Vec<PathBuf> {
        let files = self.files.values().map(|source| source.path().to_owned());
        std::iter::once(self.path.clone()).chain(files).collect()
    }
}
