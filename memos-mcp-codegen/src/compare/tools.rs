//! Adds the breaks that show in the tools, and that comparing the documents did not find.

use std::collections::HashMap;

use super::{Change, Diff, Kind, Subject, types};
use crate::{
    Listing,
    model::{Model, Tool},
    report::Report,
};

impl Change {
    pub(super) fn of_tool(operation: &str, name: String, subject: Subject, kind: Kind) -> Self {
        let (operation, old_holder, new_pointer) =
            (operation.to_owned(), String::new(), String::new());
        Self { operation, name, subject, kind, curated: None, old_holder, new_pointer }
    }

    /// Whether this break accounts for another of the same operation. The two comparisons may
    /// reach one field by different paths.
    fn explains(&self, other: &Self) -> bool {
        let ((side, path), (other_side, other_path)) =
            (self.subject.position(), other.subject.position());
        let field = other_path.rsplit('.').next();
        let is_above = path.is_empty()
            || other_path.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'));
        let is_new_name = matches!(&self.kind, Kind::Renamed(name) if field == Some(name));
        self.subject != Subject::Operation
            && side == other_side
            && (is_above || is_new_name || path.rsplit('.').next() == field)
    }
}

fn by_name<'m>(model: &'m Model) -> HashMap<&'m str, &'m Tool<'m>> {
    model.tools.iter().map(|tool| (&*tool.name, tool)).collect()
}

impl Diff {
    /// Adds the errors that the new document gives the curation in `file`.
    pub(crate) fn add_errors(&mut self, file: &str, errors: &Report) {
        for error in errors.iter() {
            let kind = Kind::Rejected(error.message.clone());
            self.changes.push(Change::of_tool(file, file.into(), Subject::Operation, kind));
        }
    }

    /// Adds what differs between the tools of the two documents.
    pub(crate) fn add_tools(&mut self, old: &Model, new: &Model, is_curated: bool) {
        let (old_tools, new_tools) = (by_name(old), by_name(new));
        let by_route: HashMap<_, _> = new.listings.iter().map(|it| (&it.route, it)).collect();
        let mut known = HashMap::<_, Vec<_>>::new();
        for change in self.changes.iter().filter(|change| change.is_break()) {
            known.entry(&change.operation).or_default().push(change);
        }
        let mut found = Vec::new();
        for (at, before) in old.listings.iter().enumerate() {
            let after = match is_curated {
                true => new.listings.get(at),
                false => self.routes.get(&before.route).and_then(|it| by_route.get(it).copied()),
            };
            let (Some(tool), Some(after)) = (old_tools.get(&*before.tool), after) else { continue };
            let (operation, known) = (&before.operation, known.get(&before.operation));
            let mut known = known.into_iter().flatten();
            let changes = match new_tools.get(&*after.tool) {
                Some(successor) => types::breaks(operation, (old, tool), (new, successor)),
                None => Vec::new(),
            };
            found.extend(changes.into_iter().filter(|it| !known.clone().any(|k| k.explains(it))));
            if !known.any(|change| change.subject == Subject::Operation) {
                found.extend(fate(before, after).map(|kind| {
                    Change::of_tool(operation, operation.clone(), Subject::Operation, kind)
                }));
            }
        }
        self.changes.extend(found);
    }
}

fn fate(before: &Listing, after: &Listing) -> Option<Kind> {
    let renamed = || Kind::ToolRenamed(before.tool.clone(), after.tool.clone());
    after.unsupported.clone().map(Kind::Unsupported).or((before.tool != after.tool).then(renamed))
}
