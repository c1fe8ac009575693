//! Checks that a tool can take `all_pages`, `where`, `count_by` and `fields`.

use super::{Tool, lower::Lowering};
use crate::curation::Choices;

const ARGUMENTS: [&str; 4] = ["all_pages", "where", "count_by", "fields"];

impl Lowering<'_, '_> {
    pub fn allow_queries(&mut self, tool: &mut Tool, choices: &Choices) {
        let Some(key) = &choices.queries else { return };
        let endpoint = &mut tool.endpoint;
        let mut arguments = self.definitions[tool.input.0].fields().iter().map(|field| &field.key);
        let taken = arguments.find(|it| {
            ARGUMENTS.contains(&it.as_str()) && Some(*it) != endpoint.selection.as_ref()
        });
        if let Some(name) = taken {
            let error = key.error(format!("`{}` already has an argument `{name}`", tool.name));
            self.report.push(error.help("give that one another name with `rename`"));
        } else if endpoint.paging.is_none() || !tool.hints.read_only {
            let error = key.error(format!("`{}` is not a read that gives a list", tool.name));
            self.report.push(error.help("name its list with `paging`, or remove `queries`"));
        }
        endpoint.queries = true;
    }
}
