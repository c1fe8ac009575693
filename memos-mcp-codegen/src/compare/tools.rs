//! Adds what becomes of each tool as a whole: its name, and whether it can still be made.

use std::collections::{HashMap, HashSet};

use super::{Change, Diff, Kind, Subject};
use crate::{Listing, report::Report};

impl Change {
    fn of_operation(operation: &str, kind: Kind) -> Self {
        let (operation, name) = (operation.to_owned(), operation.to_owned());
        Self { operation, name, subject: Subject::Operation, kind }
    }
}

impl Diff {
    /// Adds the errors that the new document gives the curation in `file`.
    pub(crate) fn add_errors(&mut self, file: &str, errors: &Report) {
        for error in errors.iter() {
            self.changes.push(Change::of_operation(file, Kind::Rejected(error.message.clone())));
        }
    }

    /// Adds the tools that are renamed or lost, unless their operation is known to break.
    pub(crate) fn add_tools(&mut self, old: &[Listing], new: &[Listing]) {
        let by_route: HashMap<_, _> = new.iter().map(|it| (&it.route, it)).collect();
        let broken: HashSet<_> = (self.changes.iter())
            .filter(|change| change.subject == Subject::Operation && change.is_break())
            .map(|change| change.operation.clone())
            .collect();
        for before in old {
            if before.unsupported.is_some() || broken.contains(&before.operation) {
                continue;
            }
            let after = self.routes.get(&before.route).and_then(|route| by_route.get(route));
            if let Some(kind) = after.and_then(|after| fate(before, after)) {
                self.changes.push(Change::of_operation(&before.operation, kind));
            }
        }
    }
}

fn fate(before: &Listing, after: &Listing) -> Option<Kind> {
    let renamed = || Kind::ToolRenamed(before.tool.clone(), after.tool.clone());
    after.unsupported.clone().map(Kind::Unsupported).or((before.tool != after.tool).then(renamed))
}
