//! What an application implements to offer prompts.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use memos_mcp_tools::{Context, Error, Tools};
use rmcp::model::{GetPromptResult, Prompt};

/// Prompts. `tools` holds the tools that this request may call, so that none names another.
pub trait Prompts: Send + Sync + 'static {
    /// The prompts that can be carried out with these tools.
    fn list(&self, tools: &Tools) -> Vec<Prompt>;

    /// One of the listed prompts. Its arguments are declared ones, the required ones are there,
    /// and blank ones have been left out.
    fn get(
        &self,
        cx: Context,
        tools: Tools,
        name: String,
        arguments: BTreeMap<String, String>,
    ) -> BoxFuture<'_, Result<GetPromptResult, Error>>;

    /// Values for an argument of a prompt, given what has been typed so far.
    fn complete(
        &self,
        cx: Context,
        prompt: String,
        argument: String,
        typed: String,
    ) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        let _ = (cx, prompt, argument, typed);
        Box::pin(async { Ok(Vec::new()) })
    }
}
