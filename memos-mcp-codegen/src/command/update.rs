//! `update`: moves a project to a new version of its API's document.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::Args;
use memos_mcp_codegen::{
    Checked, Inputs,
    document::Document,
    report::{Diagnostic, Report, Source},
};

use super::{files, print, summary};

#[derive(Args)]
pub struct Update {
    /// The project's folder
    dir: PathBuf,
    /// The new document, which is copied into the project
    #[arg(long)]
    spec: PathBuf,
}

impl Update {
    /// Writes nothing unless the project builds as it is. Fails if its curation then needs a hand.
    pub fn run(&self) -> Result<(), Report> {
        let script = Source::read(&self.dir.join("build.rs"))?;
        let (old_spec, curation) = self.inputs_named_in(script.text())?;
        let old = Inputs::load(&self.dir.join(old_spec), Some(&self.dir.join(curation)))?;
        let new = Document::load(&self.spec)?;
        if old.document.is_overlaid() && !new.is_overlaid() {
            let error = Diagnostic::error(format!("the corrections in `{old_spec}` would be lost"));
            return Err(error
                .help("give `--spec` a copy of it that extends the new document")
                .into());
        }
        let diff = old.diff(&new)?;
        let Some(updated) = &diff.curation else { return Ok(()) };

        let new_spec = files::copy_document(&new, &self.dir)?;
        files::write(updated.path(), updated.text())?;
        if new_spec != old_spec {
            let text = script.text().replace(&format!("{old_spec:?}"), &format!("{new_spec:?}"));
            files::write(script.path(), text)?;
            let readme = self.dir.join("README.md");
            if let Ok(text) = fs::read_to_string(&readme) {
                files::write(&readme, text.replace(old_spec, &new_spec))?;
            }
        }
        print(&format!("{diff}\nThe project now builds from {new_spec}. No tool was added.\n"))?;
        let checked = Checked::curated(&new, updated)?;
        print(&format!("{}{}", summary(&checked), checked.advice()))
    }

    /// The document and the curation: the first two strings of the build script that are paths.
    fn inputs_named_in<'s>(&self, script: &'s str) -> Result<(&'s str, &'s str), Report> {
        let strings = script.split('"').skip(1).step_by(2);
        let mut paths = strings.filter(|it| !it.is_empty() && self.dir.join(it).exists());
        let is_toml = |path: &&str| Path::new(path).extension().is_some_and(|it| it == "toml");
        paths.next().zip(paths.find(is_toml)).ok_or_else(|| {
            Diagnostic::error("`build.rs` does not name a document and a curation")
                .help("it needs a line such as `memos_mcp_codegen::build(\"api.yaml\", \"tools.toml\")`")
                .into()
        })
    }
}
