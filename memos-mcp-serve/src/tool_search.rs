//! When a server lists four tools in place of its own, and how calls reach either.

use memos_mcp_tools::{Caller, Error, Outcome, ToolInfo, ToolSearch};
use rmcp::model::{JsonObject, Tool};

use crate::{Server, narrowing::Narrowing};

/// Cursor takes no more tools than this.
const MAX_LISTED: usize = 80;

/// Whether a server lists `find_tools`, `describe_tool`, `call_read_tool` and `call_write_tool` in
/// place of its tools. Each tool can still be called by its own name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ToolSearchMode {
    /// When more than 80 tools are on offer.
    #[default]
    Auto,
    /// Always.
    On,
    /// Never.
    Off,
}

impl ToolSearchMode {
    fn applies_to(self, tools: usize) -> bool {
        self == Self::On || (self == Self::Auto && tools > MAX_LISTED)
    }
}

impl Server {
    /// Chooses when four tools for searching take the place of the list.
    #[must_use]
    pub fn tool_search(mut self, mode: ToolSearchMode) -> Self {
        self.search_mode = mode;
        self
    }

    /// Made on first use, when the tools can no longer change.
    fn search(&self) -> &ToolSearch {
        self.search.get_or_init(|| ToolSearch::new(self.tools.clone()))
    }

    /// The four tools and the pinned ones, if they stand in for this request's list.
    pub(crate) fn short_list(&self, request: &Narrowing, caller: &Caller) -> Option<Vec<Tool>> {
        let offered =
            self.tools.iter().filter(|tool| self.withheld(tool.info(), request).is_none());
        let permit = |tool: &ToolInfo| self.permit(tool, request);
        let approve = self.approve_tool(request, caller);
        let is_short = self.search_mode.applies_to(offered.count() + approve.iter().count());
        is_short.then(|| self.search().definitions(&permit).into_iter().chain(approve).collect())
    }

    /// The four answer even a request whose own list is short, which may have been told of them.
    fn search_tool(&self, name: &str) -> Option<&'static ToolInfo> {
        let approve = self.tools.iter().any(|tool| tool.may_be_risky());
        let most = self.tools.iter().count() + usize::from(approve);
        self.search_mode.applies_to(most).then(|| ToolSearch::info(name))?
    }

    /// The tool that a call names, or what to say of a name that no tool has. With it comes the
    /// refusal, if the tool is not on offer to this request.
    pub(crate) fn resolve(
        &self,
        name: &str,
        request: &Narrowing,
    ) -> Result<(&'static str, Result<(), Error>), Error> {
        if let Some(tool) = self.search_tool(name) {
            return Ok((tool.name, Ok(())));
        }
        let tool = self.find(name, request)?.info();
        Ok((tool.name, self.permit(tool, request)))
    }

    /// The tool that a call runs, which `call_read_tool` and `call_write_tool` name.
    pub(crate) fn acting_tool(&self, name: &'static str, arguments: &JsonObject) -> &'static str {
        let is_caller = name.starts_with("call_") && self.search_tool(name).is_some();
        let inner = arguments.get("name").filter(|_| is_caller);
        inner.and_then(|it| self.tools.get(it.as_str()?)).map_or(name, |tool| tool.info().name)
    }

    /// Calls a tool that [`resolve`](Self::resolve) has passed.
    pub(crate) async fn call(
        &self,
        name: &'static str,
        arguments: JsonObject,
        mut caller: Caller,
        request: &Narrowing,
    ) -> Outcome {
        let read = self.tools.get(self.acting_tool(name, &arguments)).and_then(|it| it.read_with());
        let read = read.and_then(|name| self.tools.get(name)).map(|tool| tool.info());
        caller
            .withheld
            .extend(read.filter(|it| self.withheld(it, request).is_some()).map(|it| it.name));
        if self.search_tool(name).is_none() {
            return self.tools.call(name, arguments, caller).await;
        }
        let permit = |tool: &ToolInfo| self.permit(tool, request);
        // Boxed, so that an ordinary call's future stays small.
        Box::pin(self.search().call(name, arguments, caller, &permit)).await
    }
}
