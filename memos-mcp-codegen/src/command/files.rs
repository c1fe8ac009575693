//! Writing into a project's folder.

use std::{fs, io, path::Path};

use memos_mcp_codegen::{
    document::Document,
    report::{Diagnostic, Report},
};

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Report> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, bytes))
        .map_err(|error| failure("write", path, &error))
}

pub fn copy(from: &Path, to: &Path) -> Result<(), Report> {
    write(to, fs::read(from).map_err(|error| failure("read", from, &error))?)
}

/// Copies all the files of a document to the project's `api` folder. Returns its path from `dir`.
pub fn copy_document(document: &Document, dir: &Path) -> Result<String, Report> {
    let root =
        document.path().canonicalize().map_err(|error| failure("read", document.path(), &error))?;
    let files = document.files().iter().filter_map(|file| file.canonicalize().ok());
    let files: Vec<_> = files.filter(|file| file.is_file()).collect();
    let holds_all = |dir: &&Path| dir.is_dir() && files.iter().all(|file| file.starts_with(dir));
    let common = root.ancestors().find(holds_all).unwrap_or(&root);
    let place = |file: &Path| Path::new("api").join(file.strip_prefix(common).unwrap_or(file));
    for file in &files {
        copy(file, &dir.join(place(file)))?;
    }
    Ok(place(&root).iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
}

fn failure(verb: &str, path: &Path, error: &io::Error) -> Report {
    Diagnostic::error(format!("cannot {verb} `{}`: {error}", path.display())).into()
}
