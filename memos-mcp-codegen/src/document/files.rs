//! The files of a document, and following a `$ref` between them. Nothing is ever fetched.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::keywords::text;
use super::node::{File, Node};
use super::{Flaw, Origin, ancestors};
use crate::report::{Diagnostic, MAX_FILE_BYTES};

/// How many files one document may name.
const MAX_FILES: usize = 10_000;

/// How many overlays may extend one another.
const MAX_OVERLAYS: usize = 16;

/// How many references may lead straight to another reference.
const MAX_HOPS: usize = 64;

/// The root file and every file that a reference names.
pub(super) struct Files {
    /// All but the root. One that cannot be read matters only if it is reached.
    files: Vec<(PathBuf, Result<File, Diagnostic>)>,
    by_path: HashMap<PathBuf, usize>,
    root: File,
    /// The overlays that changed the root, in the order in which they did.
    overlays: Vec<PathBuf>,
    pub repeated_keys: Vec<Flaw>,
}

impl Files {
    pub fn read(root: &Path) -> Result<Self, Diagnostic> {
        let mut repeated_keys = Vec::new();
        let (file, overlays) = read_root(root, &mut repeated_keys)?;
        let mut named = referred_to(&file);
        let mut bytes = file.bytes();
        let by_path = HashMap::from([(tidy(file.node().path()), 0)]);
        let mut files = Self { files: Vec::new(), by_path, root: file, overlays, repeated_keys };
        while let Some(path) = named.pop() {
            if files.by_path.contains_key(&path) {
                continue;
            }
            let number = files.by_path.len();
            // Only a regular file is sure to end.
            let file = if path.exists() && !path.is_file() {
                Err(Diagnostic::error(format!("`{}` is not a file", path.display())))
            } else {
                File::read(&path, number, &mut files.repeated_keys)
            };
            named.extend(file.iter().flat_map(referred_to));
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

    /// The file that the user named: the last overlay, or else the root.
    pub fn named(&self) -> &Path {
        self.overlays.last().map_or(self.root().path(), PathBuf::as_path)
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        let others = self.files.iter().map(|(path, _)| path).chain(&self.overlays).cloned();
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

/// The files that a file's references name.
fn referred_to(file: &File) -> Vec<PathBuf> {
    file.addresses.iter().filter_map(|address| beside(file.node().path(), address)).collect()
}

/// Reads a document. If `path` is an overlay, that is the document it extends, as it changes it.
fn read_root(path: &Path, repeated: &mut Vec<Flaw>) -> Result<(File, Vec<PathBuf>), Diagnostic> {
    let mut file = File::read(path, 0, repeated)?;
    let mut overlays = Vec::new();
    while file.node().get("overlay").is_some() && file.node().get("paths").is_none() {
        let extended = extended(&file.node(), overlays.len()).map_err(|flaw| flaw.diagnostic())?;
        overlays.insert(0, std::mem::replace(&mut file, File::read(&extended, 0, repeated)?));
    }
    if !overlays.is_empty() {
        file = file.overlaid(&overlays).map_err(|flaw| flaw.diagnostic())?;
    }
    Ok((file, overlays.iter().map(|overlay| overlay.node().path().to_owned()).collect()))
}

/// The file that an overlay extends, below `depth` other overlays.
fn extended(overlay: &Node, depth: usize) -> Result<PathBuf, Flaw> {
    let help = "write `extends: api.yaml`, with the path from this file to the API's document";
    if let Some(version) = overlay.get("overlay")
        && text(version.value).is_none_or(|version| version.split('.').next() != Some("1"))
    {
        return Err(version.flaw("only version 1 of OpenAPI Overlay is supported"));
    }
    let Some(extends) = overlay.get("extends") else {
        return Err(overlay.flaw("this overlay does not say which document it changes").help(help));
    };
    let address = extends.value.as_str().unwrap_or_default();
    let problem = match beside(overlay.path(), address) {
        None => "is a URL or an absolute path, which is never fetched".to_owned(),
        Some(path) if !path.is_file() => "is not a file".to_owned(),
        Some(_) if depth == MAX_OVERLAYS => format!("leads through over {MAX_OVERLAYS} overlays"),
        Some(path) => return Ok(path),
    };
    Err(extends.flaw(format!("`{address}` {problem}")).help(help))
}
