//! Four tools that stand in for a list too long for a client: find, describe, read and write.

mod definitions;
mod hits;
mod index;
mod signature;

use std::{collections::BTreeSet, sync::OnceLock};

use rmcp::model::JsonObject;
use serde_json::json;

use self::{
    definitions::{CALL_READ, CALL_WRITE, DESCRIBE, Describe, FIND, FOUR, Find, Read, Write},
    hits::Catalog,
};
use super::query::Query;
use crate::{Caller, Error, Outcome, Tool, ToolInfo, Tools};

/// Refuses a tool that is not on offer to a caller.
pub type Permit<'a> = &'a (dyn Fn(&ToolInfo) -> Result<(), Error> + Sync);

/// `find_tools`, `describe_tool`, `call_read_tool` and `call_write_tool` over a set of tools.
///
/// Each method takes a [`Permit`], and neither shows nor calls a tool that it refuses.
pub struct ToolSearch {
    tools: Tools,
    catalog: OnceLock<Catalog>,
}

impl ToolSearch {
    /// Nothing is indexed until the first search.
    pub fn new(tools: Tools) -> Self {
        Self { tools, catalog: OnceLock::new() }
    }

    /// The one of the four tools that has this name.
    pub fn info(name: &str) -> Option<&'static ToolInfo> {
        FOUR.iter().map(|tool| &tool.info).find(|info| info.name == name)
    }

    /// What `tools/list` shows: the four tools and the pinned ones. `call_write_tool` is left out
    /// if no write is on offer.
    pub fn definitions(&self, permit: Permit<'_>) -> Vec<rmcp::model::Tool> {
        let has_writes = self.offered(permit).any(|info| !info.hints.read_only);
        let four = FOUR.iter().filter(|tool| has_writes || tool.info.hints.read_only);
        let mut definitions: Vec<_> = four.map(|tool| tool.definition()).collect();
        if let Some(find) = definitions.first_mut() {
            let description = find.description.as_deref().unwrap_or_default();
            find.description = Some(format!("{description} {}", self.overview(permit)).into());
        }
        let pinned = self.tools.iter().filter(|tool| tool.parts.is_pinned);
        let pinned = pinned.filter(|tool| Self::info(tool.info().name).is_none());
        let pinned = pinned.filter(|tool| permit(tool.info()).is_ok());
        definitions.extend(pinned.map(|tool| tool.definition().clone()));
        definitions
    }

    /// Calls one of the four tools.
    pub async fn call(
        &self,
        name: &str,
        arguments: JsonObject,
        caller: Caller,
        permit: Permit<'_>,
    ) -> Outcome {
        self.try_call(name, arguments, caller, permit).await.unwrap_or_else(Outcome::Failure)
    }

    async fn try_call(
        &self,
        name: &str,
        given: JsonObject,
        caller: Caller,
        permit: Permit<'_>,
    ) -> Result<Outcome, Error> {
        match name {
            FIND => Ok(self.find(&definitions::read::<Find>(name, given)?.query, permit)),
            DESCRIBE => {
                let tool = self.tool(&definitions::read::<Describe>(name, given)?.name, permit)?;
                Ok(Outcome::json(&self.catalog().describe(&self.tools, tool, permit)))
            }
            CALL_READ => {
                let Read { name, arguments, query } = definitions::read(name, given)?;
                let tool = self.tool(&name, permit)?;
                if !tool.info().hints.read_only {
                    return Err(Error::refused(format!(
                        "`{name}` may change something, so call it through `{CALL_WRITE}`."
                    )));
                }
                query.answer(&self.tools, tool, arguments, caller).await
            }
            CALL_WRITE => {
                let Write { name, arguments, fields } = definitions::read(name, given)?;
                let tool = self.tool(&name, permit)?;
                Query::selecting(fields).answer(&self.tools, tool, arguments, caller).await
            }
            _ => Err(self.unknown(name, permit)),
        }
    }

    fn find(&self, task: &str, permit: Permit<'_>) -> Outcome {
        let hits = self.catalog().find(&self.tools, task, permit);
        if hits.is_empty() {
            let notice =
                format!("No tool has these words, so try others. {}", self.overview(permit));
            return Outcome::json(&json!({"tools": [], "notice": notice}));
        }
        Outcome::json(&hits::Found { tools: hits })
    }

    fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| Catalog::new(&self.tools))
    }

    fn tool(&self, name: &str, permit: Permit<'_>) -> Result<&Tool, Error> {
        let tool = self.tools.get(name).ok_or_else(|| self.unknown(name, permit))?;
        permit(tool.info())?;
        Ok(tool)
    }

    fn unknown(&self, name: &str, permit: Permit<'_>) -> Error {
        let mut offered = self.tools.clone();
        offered.retain(|info| permit(info).is_ok());
        offered.unknown(name).advise(format!("`{FIND}` finds a tool by what it does."))
    }

    fn offered<'a>(&'a self, permit: Permit<'a>) -> impl Iterator<Item = &'a ToolInfo> {
        self.tools.iter().map(Tool::info).filter(move |info| permit(info).is_ok())
    }

    /// Tells a model what there is to find.
    fn overview(&self, permit: Permit<'_>) -> String {
        let toolsets: BTreeSet<_> = self.offered(permit).map(|info| info.toolset).collect();
        let toolsets = crate::error::excerpt(&Vec::from_iter(toolsets).join(", "), 400);
        format!("There are {} tools, for: {toolsets}.", self.offered(permit).count())
    }
}
