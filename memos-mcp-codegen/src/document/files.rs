//! The files of a document, and following a `$ref` between them. Nothing is ever fetched.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::node::{File, Node};
use super::{Flaw, Origin, ancestors};
use crate::report::{Diagnostic, MAX_FILE_BYTES};

/// How many files one document may name.
const MAX_FILES: usize = 10_000;

/// How many references may lead straight to another reference.
const MAX_HOPS: usize = 64;

/// The root file and every file that a reference names.
pub(super) struct Files {
    /// All but the root. One that cannot be read matters only if it is reached.
    files: Vec<(PathBuf, Result<File, Diagnostic>)>,
    by_path: HashMap<PathBuf, usize>,
    root: File,
    pub repeated_keys: Vec<Flaw>,
}

impl Files {
    pub fn read(root: &Path) -> Result<Self, Diagnostic> {
        let mut named = Vec::new();
        let mut repeated_keys = Vec::new();
        let file = read_file(root, 0, &mut named, &mut repeated_keys)?;
        let mut bytes = file.bytes();
        let by_path = HashMap::from([(tidy(root), 0)]);
        let mut files = Self { files: Vec::new(), by_path, root: file, repeated_keys };
        while let Some(path) = named.pop() {
            if files.by_path.contains_key(&path) {
                continue;
            }
            let number = files.by_path.len();
            // Only a regular file is sure to end.
            let file = if path.exists() && !path.is_file() {
                Err(Diagnostic::error(format!("`{}` is not a file", path.display())))
            } else {
                read_file(&path, number, &mut named, &mut files.repeated_keys)
            };
            bytes += file.as_ref().map_or(0, |file| file.bytes());
            if number >= MAX_FILES || bytes > MAX_FILE_BYTES {
                return Err(Diagnostic::error(format!(
                    "`{}` and the files it refers to are over the limit of {MAX_FILES} files or {} MiB",
                    root.display(),
                    MAX_FILE_BYTES >> 20
                )));
            }
            files.by_path.insert(path.clone(), number);
            files.files.push((path, file));
        }
        Ok(files)
    }

    pub fn root(&self) -> Node<'_> {
        self.root.node()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        let others = self.files.iter().map(|(path, _)| path.clone());
        std::iter::once(self.root().path().to_owned()).chain(others).collect()
    }

    /// What `node` stands for: itself, or the end of its chain of references.
    pub fn follow<'a>(&'a self, node: &Node<'a>) -> Result<Node<'a>, Flaw> {
        let mut target = node.clone();
        for _ in 0..MAX_HOPS {
            match target.get("$ref") {
                Some(reference) => target = self.resolve(&reference)?,
                None => return Ok(target),
            }
        }
        Err(node.flaw("this `$ref` only leads to other references, in a circle"))
    }

    /// The target of the reference whose text is `reference`.
    pub fn resolve<'a>(&'a self, reference: &Node<'a>) -> Result<Node<'a>, Flaw> {
        let Some(text) = reference.value.as_str().map(str::trim) else {
            return Err(reference
                .flaw("a `$ref` must be text")
                .help("in YAML, put quotes around a reference that starts with `#`"));
        };
        let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
        let home = reference.file.node();
        let base = match reference.file.named.get(address) {
            _ if address.is_empty() => home,
            Some(pointer) => home.at(pointer).unwrap_or(home),
            None => self.file(reference, address)?.node(),
        };
        let decoded = percent_decode_str(fragment).decode_utf8_lossy();
        let anchored = || base.file.node().at(base.file.named.get(&format!("#{decoded}"))?);
        // A schema pasted into a document often still refers to its own `$defs` from the root.
        let nested = || {
            let inside = address.is_empty()
                && (fragment.starts_with("/$defs/") || fragment.starts_with("/definitions/"));
            let mut around = ancestors(&reference.pointer).filter(|_| inside);
            around.find_map(|outer| base.at(&format!("{outer}{decoded}")))
        };
        // A document that was converted between 2.0 and 3.0 often keeps some old references.
        let converted = || {
            let homes = ["/definitions/", "/components/schemas/"];
            let name = homes.iter().find_map(|home| decoded.strip_prefix(home))?;
            homes.iter().find_map(|home| base.at(&format!("{home}{name}")))
        };
        base.at(&decoded)
            .or_else(|| base.at(fragment))
            .or_else(anchored)
            .or_else(nested)
            .or_else(converted)
            .or_else(|| base.at(&format!("/{decoded}")))
            .ok_or_else(|| dangling(reference, text, &base, &decoded))
    }

    fn file(&self, reference: &Node, address: &str) -> Result<&File, Flaw> {
        let Some(path) = beside(reference.path(), address) else {
            return Err(reference
                .flaw(format!("`{address}` is a URL or an absolute path, which is never fetched"))
                .help("save that file beside the document and refer to it by a relative path"));
        };
        match self.by_path.get(&path).map(|number| number.checked_sub(1)) {
            Some(None) => Ok(&self.root),
            Some(Some(index)) => self.files[index].1.as_ref().map_err(|problem| {
                let origin = problem.location().cloned().map_or(reference.origin(), Origin::Known);
                Flaw { help: problem.help.clone(), ..Flaw::new(&problem.message, origin) }
            }),
            None => Err(reference.flaw(format!("`{address}` names no schema and no file"))),
        }
    }
}

fn dangling(reference: &Node, text: &str, base: &Node, pointer: &str) -> Flaw {
    let name = pointer.rsplit('/').next().unwrap_or(pointer);
    let help = format!("define `{name}` in `{}`, or correct the reference", base.path().display());
    let flaw = reference.flaw(format!("the reference `{text}` leads nowhere")).help(help);
    Flaw { missing: Some(Box::new(base.origin_below(pointer))), ..flaw }
}

/// The file that a relative address names, seen from the file `from`.
fn beside(from: &Path, address: &str) -> Option<PathBuf> {
    let address = percent_decode_str(address).decode_utf8_lossy().replace('\\', "/");
    let has_scheme = address.split('/').next().is_some_and(|first| first.contains(':'));
    (!has_scheme && !address.starts_with('/')).then(|| tidy(&from.with_file_name("").join(address)))
}

/// Removes `.` and `..` as a URL would, so that each file has one name.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}

/// Reads a file, and adds the files that it names to `others`.
fn read_file(
    path: &Path,
    number: usize,
    others: &mut Vec<PathBuf>,
    repeated_keys: &mut Vec<Flaw>,
) -> Result<File, Diagnostic> {
    let file = File::read(path, number, repeated_keys)?;
    others.extend(file.addresses.iter().filter_map(|address| beside(path, address)));
    Ok(file)
}
