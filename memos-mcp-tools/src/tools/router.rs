//! Registering the tools with an rmcp server that has tools of its own.

use rmcp::handler::server::{
    router::tool::{ToolRoute, ToolRouter},
    tool::ToolCallContext,
};

use crate::{Caller, Credentials, NameClash, Tools};

impl Tools {
    /// Adds the tools to an rmcp router, such as one from `#[tool_router]`.
    ///
    /// A call that came over HTTP carries its own credentials. Any other uses `operator`.
    /// A name that the router already has is an error, where rmcp would replace it in silence.
    pub fn merge_into<S: Send + Sync + 'static>(
        &self,
        router: &mut ToolRouter<S>,
        operator: &Credentials,
    ) -> Result<(), NameClash> {
        if let Some(tool) = self.iter().find(|tool| router.has_route(tool.info().name)) {
            return Err(NameClash::Taken(tool.info().name));
        }
        for tool in self.iter() {
            let (tools, operator) = (self.clone(), operator.clone());
            router.add_route(ToolRoute::new_dyn(
                tool.definition().clone(),
                move |call: ToolCallContext<'_, S>| {
                    let tools = tools.clone();
                    let caller =
                        Caller::from_request(&call.request_context, tools.schemes(), &operator);
                    let (name, arguments) = (call.name, call.arguments.unwrap_or_default());
                    Box::pin(async move {
                        Ok(tools.call(&name, arguments, caller).await.into_result().into())
                    })
                },
            ));
        }
        Ok(())
    }
}
