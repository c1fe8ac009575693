//! The memo that a Markdown file stands for.

use std::{collections::HashMap, ops::Range};

use memos_mcp_tools::Error;
use percent_encoding::percent_decode_str;
use pulldown_cmark::LinkType;

use super::vault::{Vault, file_name, note_title};
use crate::{
    client::{self, stable_hash},
    markdown::{self, Document, Link, spliced, tag_edits},
    transfer::format::{self, File, FrontMatter, Origin, path_key},
};

pub(super) struct Note {
    pub text: String,
    pub front: FrontMatter,
    /// With the files and references that its links add.
    pub origin: Origin,
    pub warnings: Vec<String>,
}

/// Reads the note at `path`. `names` has the memo's name for each note in the vault.
pub(super) fn read(
    vault: &Vault,
    names: &HashMap<String, String>,
    path: &str,
) -> Result<Note, Error> {
    let mut parts = vault.parts(path)?;
    let is_exported = parts.known.memos.is_some();
    let mut origin = parts.known.memos.take().unwrap_or_default();
    origin.name = names.get(path).cloned().unwrap_or_default();
    let mut links = Links { vault, names, path, origin, warnings: parts.warnings };
    links.find_listed_files();

    let mut text = match is_exported {
        true => links.rewrite(&format::text_in(&parts.body)),
        false => with_title(path, &links.rewrite(&parts.body)),
    };
    let unknown = parts.unknown.trim_matches('\n');
    if !unknown.trim().is_empty() {
        // As code it keeps its lines and makes no tags. Its `[[links]]` still count.
        for (_, rest) in unknown.split("]]").filter_map(|part| part.rsplit_once("[[")) {
            links.address(rest.split(['|', '#']).next().unwrap_or_default());
        }
        let fence = if unknown.contains("```") { "~~~~" } else { "```" };
        text = format!("{text}\n\n{fence}yaml\n{unknown}\n{fence}");
    }
    for tag in &parts.tags {
        text = tag_edits::add(&text, &[], tag).unwrap_or_else(|| format!("#{tag}\n\n{text}"));
    }
    Ok(Note { text, front: parts.known, origin: links.origin, warnings: links.warnings })
}

/// A memo has no name of its own, so the file's opens the text, unless the text begins with it.
fn with_title(path: &str, body: &str) -> String {
    let body = body.trim_end();
    let body =
        &body[body[..body.len() - body.trim_start().len()].rfind('\n').map_or(0, |at| at + 1)..];
    let title = note_title(path).unwrap_or(path);
    let letters = |text: &str| path_key(text).replace(|it: char| !it.is_alphanumeric(), "");
    let first_line = body.lines().next().unwrap_or_default();
    if letters(first_line) == letters(title) && !letters(title).is_empty() {
        return body.to_owned();
    }
    format!("# {}\n\n{body}", without_tags(title)).trim_end().to_owned()
}

fn without_tags(text: &str) -> String {
    let tags = Document::parse(text).tags().into_iter();
    markdown::spliced(text, tags.map(|tag| (tag.start..tag.start, "\\")))
}

/// Follows the links of one note, and gathers the files and notes that they lead to.
struct Links<'a> {
    vault: &'a Vault,
    names: &'a HashMap<String, String>,
    path: &'a str,
    origin: Origin,
    warnings: Vec<String>,
}

impl Links<'_> {
    fn find_listed_files(&mut self) {
        for file in std::mem::take(&mut self.origin.files) {
            match self.vault.resolve(self.path, &format!("/{}", file.path)) {
                Some(path) => self.origin.files.push(File { path: path.to_owned(), ..file }),
                None => self.warn_of_missing(&file.path),
            }
        }
    }

    fn warn_of_missing(&mut self, target: &str) {
        self.warnings.push(format!("It shows {target:?}, which is not among the files."));
    }

    fn rewrite(&mut self, text: &str) -> String {
        let links = Document::with_wiki_links(text).links;
        let paths = links.iter().filter(|link| format::is_path(link));
        let mut edits: Vec<_> = paths.flat_map(|link| self.edits(text, link)).collect();
        edits.sort_by_key(|(range, _)| range.start);
        spliced(text, edits)
    }

    fn edits(&mut self, text: &str, link: &Link) -> Vec<(Range<usize>, String)> {
        if let Some(original) = self.origin.links.get(&text[link.target.clone()]) {
            return vec![(link.target.clone(), original.clone())];
        }
        let is_wiki = matches!(link.form, LinkType::WikiLink { .. });
        // In a table, the bar before a link's text has a backslash.
        let url = link.url.trim_end_matches('\\');
        let (target, section) = url.split_once('#').unwrap_or((url, ""));
        let decoded = percent_decode_str(target.split('?').next().unwrap_or_default());
        let found = self.address(target).or_else(|| self.address(&decoded.decode_utf8_lossy()));
        let written = &text[link.range.clone()];
        let (address, is_picture) = match found {
            // Memos has no address for a block, such as `#^a1`.
            Some((memo, _)) if memo.starts_with("/memos/") && !section.starts_with('^') => (
                memo + anchor(&percent_decode_str(section).decode_utf8_lossy())
                    .trim_end_matches('#'),
                false,
            ),
            Some(found) => found,
            None if is_wiki && target.is_empty() => (anchor(section), false),
            None => {
                if link.is_picture {
                    self.warn_of_missing(target);
                }
                let kept = is_wiki.then(|| (link.range.clone(), written.replace('#', "\\#")));
                return Vec::from_iter(kept);
            }
        };
        // Memos can show only a picture in the text.
        let shows = link.is_picture && is_picture;
        let own_words = || [target, section].join("#").trim_matches('#').replace('#', " > ");
        if is_wiki {
            let given = written.trim_end_matches("]]").split_once('|').map(|(_, words)| words);
            let is_size = |words: &str| words.chars().all(|it| it.is_ascii_digit() || it == 'x');
            let words = match given.filter(|words| !(link.is_picture && is_size(words))) {
                Some(words) => words.to_owned(),
                None if shows => file_name(target).to_owned(),
                None => own_words(),
            };
            let mark = if shows { "!" } else { "" };
            return vec![(link.range.clone(), format!("{mark}[{words}]({address})"))];
        }
        let mut edits = vec![(link.target.clone(), address)];
        if link.is_picture && !shows {
            let words = if written.starts_with("![]") { file_name(target) } else { "" };
            edits.push((link.range.start..link.range.start + "![".len(), format!("[{words}")));
        }
        edits
    }

    /// Where Memos will have what `target` means, and whether that is a picture.
    fn address(&mut self, target: &str) -> Option<(String, bool)> {
        let path = self.vault.resolve(self.path, target.trim())?;
        let Origin { name: own_name, references, files, .. } = &mut self.origin;
        if let Some(name) = self.names.get(path) {
            if name != own_name && !references.contains(name) {
                references.push(name.clone());
            }
            return Some((format!("/{name}"), false));
        }
        let file = files.iter().find(|file| file.path == path).cloned().unwrap_or_else(|| File {
            // A file belongs to one memo, so each note that has it gets a copy.
            name: format!("attachments/{:016x}", stable_hash(&[own_name.as_str(), path].concat())),
            filename: file_name(path).replace('\\', "_").trim_matches([' ', '.']).to_owned(),
            r#type: mime_guess::from_path(path).first_raw().unwrap_or_default().to_owned(),
            path: path.to_owned(),
        });
        // Some versions refuse a picture whose address has an escape, and none reads the name there.
        let plain = file.filename.replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "-");
        let found = (client::file_path(&file.name, &plain), file.r#type.starts_with("image/"));
        if files.iter().all(|known| known.path != path) {
            files.push(file);
        }
        Some(found)
    }
}

/// The address of a heading in the same memo.
fn anchor(heading: &str) -> String {
    let heading =
        heading.rsplit('#').next().unwrap_or_default().to_lowercase().replace(['-', '_'], " ");
    let kept = heading.replace(|it: char| !it.is_alphanumeric() && it != ' ', "");
    format!("#{}", kept.split_whitespace().collect::<Vec<_>>().join("-"))
}
