//! Registering the tools with an rmcp server that has tools of its own.

use rmcp::{
    handler::server::{
        router::tool::{ToolRoute, ToolRouter},
        tool::ToolCallContext,
    },
    model::CallToolRequestParams,
};

use crate::{Answer, Asking, Caller, Credentials, NameClash, Tools};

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
        let over_mcp = Caller { is_model: true, ..Caller::default() };
        let approve =
            self.approve_tool(&over_mcp, self.iter()).filter(|it| !router.has_route(&it.name));
        let mut tools = self.clone();
        tools.offers_approve &= approve.is_some();
        for definition in self.iter().map(|tool| tool.definition().clone()).chain(approve) {
            let (tools, operator) = (tools.clone(), operator.clone());
            router.add_route(ToolRoute::new_dyn(
                definition,
                move |call: ToolCallContext<'_, S>| {
                    let (tools, request) = (tools.clone(), call.request_context);
                    let caller = Caller::from_request(&request, tools.schemes(), &operator);
                    let mut params = CallToolRequestParams::new(call.name);
                    (params.arguments, params.input_responses, params.request_state) =
                        (call.arguments, call.input_responses, call.request_state);
                    Box::pin(async move {
                        let can_reach_client = caller.local || caller.session.is_some();
                        let asking = Asking { params, request: &request, can_reach_client };
                        let tools = &tools;
                        let run = |name: String, arguments, caller| async move {
                            tools.call(&name, arguments, caller).await
                        };
                        Ok(match tools.answer(asking, caller, run).await {
                            Answer::Done(outcome) => outcome.into_result().into(),
                            Answer::Form(form) => form.into(),
                        })
                    })
                },
            ));
        }
        Ok(())
    }
}
