//! A document and its curation, read together so that the problems of both are reported at once.

use std::{path::Path, sync::Arc};

use crate::{
    Checked,
    compare::{self, Diff},
    curation::Curation,
    document::Document,
    report::{Report, Source},
};

/// What the generator works from.
pub struct Inputs {
    /// The API's description.
    pub document: Document,
    /// The curation file. Without one, every operation is wanted.
    pub curation: Option<Arc<Source>>,
}

impl Inputs {
    /// Reads a document, or a folder of `.proto` files, and perhaps a curation.
    pub fn load(document: &Path, curation: Option<&Path>) -> Result<Self, Report> {
        match (Document::load(document), curation.map(Source::read).transpose()) {
            (Ok(document), Ok(curation)) => Ok(Self { document, curation }),
            (document, curation) => {
                let mut report = document.err().unwrap_or_default();
                report.extend(curation.err());
                Err(report)
            }
        }
    }

    /// The tools, or everything that is wrong with the curation.
    pub fn check(&self) -> Result<Checked<'_>, Report> {
        match &self.curation {
            Some(curation) => Checked::curated(&self.document, curation),
            None => Ok(Checked::all(&self.document)),
        }
    }

    /// What a change to the `new` document does to the tools, once their curation is updated.
    pub fn diff(&self, new: &Document) -> Result<Diff, Report> {
        let before = self.check()?;
        let mut diff =
            compare::diff(&self.document, new, self.curation.as_ref().and(Some(&before)));
        match &self.curation {
            None => diff.add_tools(before.listings(), Checked::all(new).listings()),
            Some(source) => diff.update(source, &before, new),
        }
        Ok(diff)
    }

    /// Adds what another version of the API adds to the curated operations.
    pub fn overlaid_with(self, other: &Document) -> Result<Self, Report> {
        let Some(source) = &self.curation else { return Ok(self) };
        let curation = Curation::parse(source, &mut Report::default());
        let document = compare::overlay(&self.document, other, &curation, &self.check()?)?;
        Ok(Self { document, ..self })
    }
}
