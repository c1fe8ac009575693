//! The stages in order: API model, curation, tool model, Rust.

use std::{collections::HashSet, path::Path, sync::Arc};

use crate::{
    api::{Api, Scheme},
    curation::Curation,
    document::Document,
    emit,
    model::{self, Advice, Listing, Model, Sample},
    report::{Diagnostic, Report, Source},
};

/// Tools that have passed every check.
pub struct Checked<'d> {
    pub(crate) model: Model<'d>,
    origin: String,
    /// What a build warns of.
    pub curation_warnings: Report,
}

impl<'d> Checked<'d> {
    /// A tool for every operation that can be one. [`listings`](Self::listings) names the rest.
    pub fn all(document: &'d Document) -> Self {
        let model = model::build(&mut Api::new(document), None, &mut Report::default());
        Self { model, origin: file_name(document.path()), curation_warnings: Report::default() }
    }

    /// The tools that a curation asks for, or everything that is wrong with it.
    pub fn curated(document: &'d Document, curation: &Arc<Source>) -> Result<Self, Report> {
        let (mut tools, report) = Self::as_far_as_possible(document, curation);
        if report.has_errors() {
            return Err(report);
        }
        tools.curation_warnings = report;
        Ok(tools)
    }

    /// With errors in the report, these are only the tools that could be made.
    pub(crate) fn as_far_as_possible(
        document: &'d Document,
        curation: &Arc<Source>,
    ) -> (Self, Report) {
        let mut report = Report::default();
        let parsed = Curation::parse(curation, &mut report);
        if parsed.tools.is_empty() && !report.has_errors() {
            let error = format!("`{}` chooses no tools", curation.path().display());
            report.push(Diagnostic::error(error).help(
                "add a `[[tool]]` table with `operation = \"…\"`; `memos-mcp-codegen list` shows the operations",
            ));
        }
        let model = model::build(&mut Api::new(document), Some(&parsed), &mut report);
        let origin = format!("{} and {}", file_name(document.path()), file_name(curation.path()));
        (Self { model, origin, curation_warnings: Report::default() }, report)
    }

    /// What became of each operation that was asked for.
    pub fn listings(&self) -> &[Listing] {
        &self.model.listings
    }

    /// The choices that the generator made and that a curation may want to change.
    pub fn warnings(&self) -> &Report {
        &self.model.warnings
    }

    /// What to look at in the curation, each with the line to add. It prints as a short list.
    pub fn advice(&self) -> Advice {
        self.model.advice()
    }

    /// A call for a new project's test, if any tool's arguments can be made up.
    pub fn sample(&self) -> Option<Sample> {
        self.model.sample()
    }

    /// The number of tools.
    pub fn tools(&self) -> usize {
        self.model.tools.len()
    }

    /// The number of structs and enums.
    pub fn types(&self) -> usize {
        self.model.reached.len()
    }

    /// The number of fields and replies that hold untyped JSON.
    pub fn untyped_places(&self) -> usize {
        self.model.untyped_places()
    }

    /// The server that the document names for these tools, which may be a relative URL.
    pub fn server_url(&self) -> Option<&str> {
        self.model.server_url.as_deref()
    }

    /// The security schemes that the tools use.
    pub fn schemes(&self) -> Vec<&Scheme> {
        let sets = self.model.tools.iter().flat_map(|tool| &tool.endpoint.security);
        let mut names = HashSet::new();
        sets.flatten().filter(|scheme| names.insert(&scheme.name)).collect()
    }

    /// The Rust source of the tools. Equal inputs give equal bytes.
    pub fn expand(&self) -> Result<String, Report> {
        emit::module(&self.model, &self.origin).map_err(|bug| Report::from(*bug))
    }
}

/// The output must not depend on where the inputs are.
fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
