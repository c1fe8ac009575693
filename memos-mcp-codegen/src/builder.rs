//! The entry from a build script. Files and Cargo are dealt with here.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process,
};

use crate::{
    Inputs,
    document::Document,
    report::{Diagnostic, Report},
};

/// Generates tools from a build script, for `memos_mcp_tools::include_tools!()` to include.
///
/// On any problem it prints them all and ends the build script.
///
/// ```no_run
/// memos_mcp_codegen::build("api.yaml", "tools.toml");
/// ```
pub fn build(document: impl Into<PathBuf>, curation: impl Into<PathBuf>) {
    Builder::new(document, curation).build();
}

/// [`build`], with more choices.
#[derive(Debug, Clone)]
#[must_use]
pub struct Builder {
    document: PathBuf,
    curation: PathBuf,
    overlay_variables: Vec<String>,
    file_name: String,
}

impl Builder {
    /// Relative paths start at the package's root.
    pub fn new(document: impl Into<PathBuf>, curation: impl Into<PathBuf>) -> Self {
        let (document, curation) = (document.into(), curation.into());
        Self { document, curation, overlay_variables: Vec::new(), file_name: "tools.rs".into() }
    }

    /// If this environment variable is set, it names another version of the API, as a document or
    /// a folder of `.proto` files, to lay over the document.
    pub fn overlay_from_env(mut self, variable: &str) -> Self {
        self.overlay_variables.push(variable.to_owned());
        self
    }

    /// Names the generated file, for a package with several APIs. Give `include_tools!` that name.
    pub fn file_name(self, name: &str) -> Self {
        Self { file_name: name.to_owned(), ..self }
    }

    /// Writes the module and tells Cargo what to watch, or prints every problem and exits.
    pub fn build(self) {
        if let Err(report) = self.try_build() {
            eprintln!("{report}");
            process::exit(1);
        }
    }

    /// As [`build`](Self::build), but returns the problems.
    pub fn try_build(self) -> Result<(), Report> {
        let folder = env::var_os("OUT_DIR").ok_or_else(|| {
            Diagnostic::error("`OUT_DIR` is not set").help("call this from a build script")
        })?;
        let mut inputs = Inputs::load(&self.document, Some(&self.curation))?;
        for variable in &self.overlay_variables {
            println!("cargo::rerun-if-env-changed={variable}");
            if let Some(path) = env::var_os(variable).filter(|path| !path.is_empty()) {
                let other = load_named_by(variable, Path::new(&path))?;
                watch(other.path());
                inputs = inputs.overlaid_with(&other)?;
            }
        }
        watch(&self.curation);
        watch(&self.document);
        // Cargo would rerun every build for a file that is missing.
        inputs.document.files().iter().filter(|file| file.exists()).for_each(|file| watch(file));
        let checked = inputs.check()?;
        for line in checked.curation_warnings.to_string().lines() {
            println!("cargo::warning={}", line.trim_start_matches("warning: "));
        }
        write_if_changed(&Path::new(&folder).join(&self.file_name), &checked.expand()?)
    }
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn load_named_by(variable: &str, path: &Path) -> Result<Document, Report> {
    if !path.exists() {
        let error = Diagnostic::error(format!(
            "`{variable}` is `{}`, which does not exist",
            path.display()
        ));
        return Err(error.help("give an absolute path, or unset the variable").into());
    }
    Document::load(path)
}

fn write_if_changed(path: &Path, text: &str) -> Result<(), Report> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    fs::write(path, text).map_err(|error| {
        Diagnostic::error(format!("cannot write `{}`: {error}", path.display())).into()
    })
}
