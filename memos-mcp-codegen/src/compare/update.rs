//! Rewrites a curation for the next version of its document, and leaves the rest of its text alone.

use std::{collections::HashMap, ops::Range, sync::Arc};

use serde_json::json;

use super::{Diff, routes::Named};
use crate::{
    Checked,
    api::Api,
    curation::{Curation, Located},
    document::Document,
    model::preferred_name,
    report::{Report, Source},
};

impl Diff {
    /// Works out the curation for `new` from `source`, whose tools are `before`.
    pub(crate) fn update(&mut self, source: &Arc<Source>, before: &Checked, new: &Document) {
        let mut text = self.rewritten(source, before, new);
        let (after, problems) =
            Checked::as_far_as_possible(new, &Source::new(source.path(), &text));
        text += &rules_against_less_care(before, &after);
        if problems.has_errors() {
            self.add_errors(&source.path().display().to_string(), &problems);
        }
        self.curation = Some(Source::new(source.path(), text));
    }

    /// Each tool keeps its name, and one that is gone becomes a comment.
    fn rewritten(&self, source: &Arc<Source>, before: &Checked, new: &Document) -> String {
        let (text, curation) = (source.text(), Curation::parse(source, &mut Report::default()));
        let operations = Named::all(&Api::new(new));
        let by_route: HashMap<_, _> = operations.iter().map(|it| (it.route(), it)).collect();
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        let mut renames = HashMap::new();
        // A curation that passes its checks has a listing and a tool for each table.
        let tools = before.model.listings.iter().zip(&before.model.tools);
        for (entry, (listing, tool)) in curation.tools.iter().zip(tools) {
            let Some(after) = self.routes.get(&listing.route).and_then(|it| by_route.get(it))
            else {
                edits.push(commented_out(text, entry.span.clone()));
                continue;
            };
            renames.insert(&listing.operation, after.name());
            renames.insert(&listing.route, after.route());
            let written = &entry.operation;
            let name = if written.value == listing.route { after.route() } else { after.name() };
            edits.extend(replaced(written, &name));

            if entry.choices.name.is_none() && preferred_name(&after.heading) != tool.name {
                let (end, name) = (written.at.span.end, json!(tool.name));
                let line_end = text[end..].find('\n').map_or(text.len(), |length| end + length);
                edits.push(match text[entry.span.clone()].starts_with('{') {
                    true => (end..end, format!(", name = {name}")),
                    false => (line_end..line_end, format!("\nname = {name}")),
                });
            }
        }
        for pattern in curation.rules.iter().flat_map(|rule| &rule.tools).chain(&curation.varies) {
            let is_tool = before.model.tools.iter().any(|tool| tool.name == pattern.value);
            let renamed = renames.get(&pattern.value).filter(|_| !is_tool);
            edits.extend(renamed.and_then(|name| replaced(pattern, name)));
        }
        edits.sort_by_key(|(span, _)| span.start);
        let mut text = text.to_owned();
        for (span, replacement) in edits.into_iter().rev() {
            text.replace_range(span, &replacement);
        }
        text
    }
}

/// Keeps a write a write, and a risky one risky, where a new method or id would change that.
fn rules_against_less_care(before: &Checked, after: &Checked) -> String {
    let old: HashMap<_, _> = before.model.tools.iter().map(|tool| (&tool.name, tool)).collect();
    let mut rules = String::new();
    for new in &after.model.tools {
        let Some(old) = old.get(&new.name).filter(|old| !old.hints.read_only) else { continue };
        if new.hints.read_only || old.endpoint.confirm && !new.endpoint.confirm {
            rules += &format!(
                "\n# As it was before the API changed.\n[[rule]]\ntools = [{}]\n\
                 hints = {{ read_only = false }}\nconfirm = {}\n",
                json!(new.name),
                old.endpoint.confirm,
            );
        }
    }
    rules
}

fn replaced(written: &Located, name: &str) -> Option<(Range<usize>, String)> {
    (written.value != name).then(|| (written.at.span.clone(), json!(name).to_string()))
}

/// A table as a comment. One in a list takes its comma along, and may share its line with others.
fn commented_out(text: &str, mut span: Range<usize>) -> (Range<usize>, String) {
    if let Some(rest) = text[span.end..].trim_start().strip_prefix(',') {
        span.end = text.len() - rest.len();
    }
    let comment = text[span.clone()].replace('\n', "\n# ");
    let line_end = if text[span.end..].starts_with('\n') { "" } else { "\n" };
    (span, format!("# The API no longer has this operation.\n# {comment}{line_end}"))
}
