//! Merges some of the tools into an rmcp server that has tools and state of its own.

use std::sync::atomic::{AtomicU32, Ordering};

use memos_mcp::{Backend, Credentials, Options};
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::CallToolRequestParams;
use rmcp::{ServerHandler, ServiceExt, object, tool, tool_handler, tool_router};

use crate::Outcome;
use notes_server::ANA_TOKEN;

struct Desk {
    tickets: AtomicU32,
    router: ToolRouter<Self>,
}

#[tool_router]
impl Desk {
    #[tool(description = "Take the next ticket number.")]
    fn next_ticket(&self) -> String {
        self.tickets.fetch_add(1, Ordering::Relaxed).to_string()
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Desk {}

pub async fn run(backend: Backend) -> Outcome {
    let mut tools = memos_mcp::tools(backend, &Options::default())?;
    tools.retain_named(&["memo_create_memo", "search_memos"])?;
    let mut router = Desk::tool_router();
    tools.merge_into(&mut router, &Credentials::bearer(ANA_TOKEN)?)?;

    let desk = Desk { tickets: AtomicU32::new(1), router };
    let (client_end, server_end) = tokio::io::duplex(1 << 16);
    let (server, client) = tokio::join!(desk.serve(server_end), ().serve(client_end));
    let (_server, client) = (server?, client?);
    let names: Vec<_> = client.list_all_tools().await?.into_iter().map(|tool| tool.name).collect();
    println!("merge: {}", names.join(", "));
    assert_eq!(names, ["memo_create_memo", "next_ticket", "search_memos"]);

    let note = CallToolRequestParams::new("memo_create_memo")
        .with_arguments(object!({"body": {"content": "Ticket 1"}}));
    for call in [CallToolRequestParams::new("next_ticket"), note] {
        assert_eq!(client.call_tool(call).await?.is_error, Some(false));
    }
    Ok(())
}
