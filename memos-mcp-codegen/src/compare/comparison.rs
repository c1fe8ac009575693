//! The state of one comparison, and the order in which it visits the operations.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::{
    Change, Kind, Subject,
    exposure::ToolView,
    routes::{self, Named},
    schemas::{Pair, Visits},
};
use crate::{api::Api, document::Document, model::Model};

/// A change, and where the two documents have it.
pub(super) struct Finding<'d> {
    pub change: Change,
    /// The index of the curated tool that meets it.
    pub tool: Option<usize>,
    pub nodes: Nodes<'d>,
}

/// What holds a subject in the old document, and the subject or its holder in the new one.
#[derive(Clone, Copy, Default)]
pub(super) struct Nodes<'d> {
    pub old: Option<&'d Value>,
    pub new: Option<&'d Value>,
    /// The subject's key in its holder, if it is a field.
    pub key: Option<&'d str>,
}

impl<'d> Nodes<'d> {
    pub fn new(old: Option<&'d Value>, new: Option<&'d Value>) -> Self {
        Self { old, new, key: None }
    }
}

pub(super) struct Comparison<'d> {
    pub old: Api<'d>,
    pub new: Api<'d>,
    pub findings: Vec<Finding<'d>>,
    pub root: Option<(String, String)>,
    pub routes: HashMap<String, String>,
    /// The old name of each new schema that stands where an old one stood.
    pub counterparts: HashMap<&'d str, &'d str>,
    /// The name of the operation that is being compared.
    pub operation: String,
    tool: Option<usize>,
    /// Breadth first, so that a change is reported by its shortest path, and without recursion.
    pub queue: VecDeque<Pair<'d>>,
    pub visits: Visits,
}

impl<'d> Comparison<'d> {
    /// The operations named in `last` are compared last, so that a change to a shared type is
    /// traced to the other operations first.
    pub fn run(
        old: &'d Document,
        new: &'d Document,
        curated: Option<&'d Model<'d>>,
        last: &[&str],
    ) -> Self {
        let (old, new) = (Api::new(old), Api::new(new));
        let (before, after) = (Named::all(&old), Named::all(&new));
        let matches = routes::matches(&before, &after);
        let (old_root, new_root) = matches.roots;
        let mut comparison = Self {
            old,
            new,
            findings: Vec::new(),
            root: (old_root != new_root).then(|| (old_root.to_owned(), new_root.to_owned())),
            routes: (before.iter().zip(&matches.successors))
                .filter_map(|(old, new)| Some((old.route(), after[(*new)?].route())))
                .collect(),
            counterparts: HashMap::new(),
            operation: String::new(),
            tool: None,
            queue: VecDeque::new(),
            visits: Visits::default(),
        };
        let mut wanted = wanted(&before, curated);
        wanted.sort_by_cached_key(|(at, _)| last.contains(&&*before[*at].name()));
        for (at, view) in wanted {
            comparison.operation = before[at].name();
            comparison.tool = view.map(|view| view.index);
            let successor = matches.successors[at].map(|index| &after[index]);
            comparison.operation(&before[at], successor, matches.roots, view);
            comparison.compare_queued();
        }
        comparison.tool = None;
        let taken: HashSet<_> = matches.successors.iter().flatten().collect();
        for (_, added) in after.iter().enumerate().filter(|(index, _)| !taken.contains(index)) {
            comparison.operation = added.name();
            comparison.note_operation(Kind::New { required: false }, Nodes::default());
        }
        comparison
    }

    pub fn note(&mut self, subject: Subject, name: String, kind: Kind, nodes: Nodes<'d>) {
        let change = Change { operation: self.operation.clone(), name, subject, kind };
        self.findings.push(Finding { change, tool: self.tool, nodes });
    }

    pub fn note_operation(&mut self, kind: Kind, nodes: Nodes<'d>) {
        self.note(Subject::Operation, self.operation.clone(), kind, nodes);
    }
}

/// The index of each old operation to compare, with its tool if there is a curation.
fn wanted<'d>(
    operations: &[Named],
    curated: Option<&'d Model<'d>>,
) -> Vec<(usize, Option<ToolView<'d>>)> {
    let Some(model) = curated else {
        return (0..operations.len()).map(|at| (at, None)).collect();
    };
    let by_route: HashMap<_, _> = operations.iter().map(Named::route).zip(0..).collect();
    // A curation that passes its checks has a tool for each listing.
    let tools = model.listings.iter().zip(&model.tools).enumerate();
    tools
        .filter_map(|(index, (listing, tool))| {
            Some((*by_route.get(&listing.route)?, Some(ToolView { index, model, tool })))
        })
        .collect()
}
