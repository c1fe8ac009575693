//! The results of `find_tools` and `describe_tool`.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::OnceLock,
};

use rmcp::model::JsonObject;
use serde::Serialize;

use super::{
    Permit,
    definitions::{CALL_READ, CALL_WRITE},
    index::{Entry, Index, split_summary},
    signature,
};
use crate::{Tool, Tools, endpoint::Lookup, error::excerpt, support::is_unset};

const MAX_HITS: usize = 8;
/// A search costs time for each word.
const MAX_TASK_CHARS: usize = 500;
const MIN_SCOPE_USES: usize = 20;
const MAX_SUMMARY_CHARS: usize = 200;

/// The tools by number, in the order of their names.
pub(super) struct Catalog {
    names: Vec<&'static str>,
    index: OnceLock<Index>,
    /// The tools whose ids a large part of the API needs, such as an account's. A caller mostly
    /// has those already, so they come last.
    scopes: HashSet<&'static str>,
    /// The arguments and the result of each tool that has been a hit, in brief.
    signatures: Vec<OnceLock<(String, Option<String>)>>,
}

#[derive(Serialize)]
pub(super) struct Found<'a> {
    pub tools: Vec<Hit<'a>>,
}

#[derive(Serialize)]
pub(super) struct Hit<'a> {
    name: &'a str,
    description: String,
    #[serde(skip_serializing_if = "is_unset")]
    destroys: bool,
    call_with: &'a str,
    arguments: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    returns: Option<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    ids: BTreeMap<&'a str, String>,
}

#[derive(Serialize)]
pub(super) struct Description<'a> {
    name: &'a str,
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "is_unset")]
    destroys: bool,
    call_with: &'a str,
    input_schema: &'a JsonObject,
    #[serde(skip_serializing_if = "Option::is_none")]
    returns: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    ids: BTreeMap<&'a str, String>,
}

impl Catalog {
    pub fn new(tools: &Tools) -> Self {
        let mut uses = HashMap::<_, usize>::new();
        for lookup in tools.iter().flat_map(lookups) {
            *uses.entry(lookup.supplier).or_default() += 1;
        }
        uses.retain(|_, count| *count > MIN_SCOPE_USES.max(tools.iter().count() / 3));
        Self {
            scopes: uses.into_keys().collect(),
            names: tools.iter().map(|tool| tool.info().name).collect(),
            index: OnceLock::new(),
            signatures: tools.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The best tools for a task, each followed by what supplies its ids.
    pub fn find<'a>(&'a self, tools: &'a Tools, task: &str, permit: Permit) -> Vec<Hit<'a>> {
        let index = self.index.get_or_init(|| Index::new(tools.iter().map(entry)));
        let ranked = index.rank(&excerpt(task, MAX_TASK_CHARS)).into_iter();
        // A tool that is asked for by its name comes first.
        let ranked = tools
            .get(task.trim())
            .into_iter()
            .chain(ranked.filter_map(|at| tools.get(self.names[at])));
        let (mut chosen, mut last) = (Vec::new(), None);
        for (rank, tool) in ranked.filter(|tool| permit(tool.info()).is_ok()).enumerate() {
            add_new(&mut chosen, tool);
            let end = chosen.len() + if rank == 0 { 2 } else { 1 };
            for (_, supplier) in self.suppliers(tools, tool, permit) {
                if self.scopes.contains(supplier.info().name) {
                    last = last.or(Some(supplier));
                } else if chosen.len() < end {
                    add_new(&mut chosen, supplier);
                }
            }
            if chosen.len() >= MAX_HITS {
                break;
            }
        }
        if let Some(last) = last {
            chosen.truncate(MAX_HITS - 1);
            add_new(&mut chosen, last);
        }
        chosen.into_iter().take(MAX_HITS).filter_map(|tool| self.hit(tools, tool, permit)).collect()
    }

    fn hit<'a>(&'a self, tools: &Tools, tool: &'a Tool, permit: Permit) -> Option<Hit<'a>> {
        let info = tool.info();
        let (arguments, returns) = self.signatures[self.names.binary_search(&info.name).ok()?]
            .get_or_init(|| {
                let returns = info.hints.read_only.then(|| signature::result_in_brief(tool));
                (signature::arguments(tool), returns.flatten())
            });
        Some(Hit {
            name: info.name,
            description: summary(info.description),
            destroys: destroys(tool),
            call_with: caller_of(tool),
            arguments,
            returns: returns.as_deref(),
            ids: self.ids(tools, tool, permit),
        })
    }

    pub fn describe<'a>(&self, tools: &Tools, tool: &'a Tool, permit: Permit) -> Description<'a> {
        let definition = tool.definition();
        Description {
            name: tool.info().name,
            description: definition.description.as_deref(),
            destroys: destroys(tool),
            call_with: caller_of(tool),
            input_schema: &definition.input_schema,
            returns: signature::result(tool),
            ids: self.ids(tools, tool, permit),
        }
    }

    fn ids(&self, tools: &Tools, tool: &Tool, permit: Permit) -> BTreeMap<&'static str, String> {
        let suppliers = self.suppliers(tools, tool, permit).into_iter();
        suppliers
            .map(|(Lookup { argument, supplier, field }, _)| {
                (argument, format!("{field} from {supplier}"))
            })
            .collect()
    }

    fn suppliers<'t>(
        &self,
        tools: &'t Tools,
        tool: &Tool,
        permit: Permit,
    ) -> Vec<(Lookup, &'t Tool)> {
        // A tool that has been replaced by hand has other arguments and another result.
        (lookups(tool).iter())
            .filter_map(|lookup| Some((*lookup, tools.get(lookup.supplier)?)))
            .filter(|(_, supplier)| {
                supplier.endpoint().is_some() && permit(supplier.info()).is_ok()
            })
            .collect()
    }
}

fn lookups(tool: &Tool) -> &'static [Lookup] {
    tool.endpoint().map_or(&[], |endpoint| endpoint.lookups)
}

fn add_new<'t>(chosen: &mut Vec<&'t Tool>, tool: &'t Tool) {
    if !chosen.iter().any(|known| std::ptr::eq(*known, tool)) {
        chosen.push(tool);
    }
}

fn entry(tool: &Tool) -> Entry<'_> {
    let info = tool.info();
    let (method, path) = tool.endpoint().map_or(("", ""), |it| (it.method, it.path));
    let (name, description, toolset) = (info.name, info.description, info.toolset);
    let keywords = tool.endpoint().map_or("", |it| it.keywords);
    Entry {
        name,
        description,
        toolset,
        method,
        path,
        keywords,
        read_only: info.hints.read_only,
        is_listing: tool.is_listing(),
        destroys: destroys(tool),
    }
}

/// `confirm = false` only says that nobody is asked.
fn destroys(tool: &Tool) -> bool {
    tool.endpoint().is_some_and(|it| it.confirm || it.method == "DELETE")
}

fn caller_of(tool: &Tool) -> &'static str {
    if tool.info().hints.read_only { CALL_READ } else { CALL_WRITE }
}

/// The first sentence, with the second if the first is only a heading.
fn summary(description: &str) -> String {
    const HEADING_CHARS: usize = 30;
    let (first, rest) = split_summary(description);
    let second = if first.len() < HEADING_CHARS { split_summary(rest.trim_start()).0 } else { "" };
    excerpt(format!("{first} {second}").trim_end(), MAX_SUMMARY_CHARS)
}
