//! A whole call of a tool, as a wrapper around calls sees it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use rmcp::model::JsonObject;

use super::run::Run;
use crate::{Context, Error, Outcome, Tool, Tools, call::CallState};

pub(super) type CallWrapper =
    Arc<dyn Fn(Context, ToolCall) -> BoxFuture<'static, Result<Outcome, Error>> + Send + Sync>;

/// A call whose arguments have not been checked yet. See [`Tools::wrap_calls`](crate::Tools::wrap_calls).
pub struct ToolCall {
    /// The arguments, as the client sent them.
    pub arguments: JsonObject,
    pub(super) tool: Arc<Tool>,
    /// The set that has the tool's paired read, if it has one.
    pub(super) tools: Option<Box<Tools>>,
    pub(super) state: Arc<CallState>,
    /// The wrappers still to run, the next one last.
    pub(super) wrappers: Vec<CallWrapper>,
}

impl ToolCall {
    /// The tool that is called.
    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    /// Carries the call on.
    pub async fn run(mut self, cx: Context) -> Result<Outcome, Error> {
        match self.wrappers.pop() {
            Some(wrapper) => wrapper(cx, self).await,
            None => {
                Run::new(&self.tool, &cx, &self.state, self.arguments)?.finish(self.tools).await
            }
        }
    }
}
