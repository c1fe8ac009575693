//! Mounts the tools on a small notes server in this process, and calls them as an MCP client does.
//!
//! Run it with `cargo run --example tour`.

use std::error::Error;

use memos_mcp::{Backend, Credentials, Options};
use rmcp::model::CallToolRequestParams;
use rmcp::{Peer, RoleClient, ServiceExt};
use serde_json::{Value, json};

use notes_server::{ANA_TOKEN, NotesServer};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    // For a real Memos: `memos_mcp::connect("https://memos.example.com")?`.
    let backend = Backend::in_process(NotesServer::default().router());
    let server = memos_mcp::server(backend, &Options::default())?;

    let (client_end, server_end) = tokio::io::duplex(1 << 16);
    let (input, output) = tokio::io::split(server_end);
    tokio::spawn(server.serve_lines(Credentials::bearer(ANA_TOKEN)?, input, output));
    let client = ().serve(client_end).await?;
    println!("{} tools\n", client.list_all_tools().await?.len());

    let body = json!({"content": "Pack for #travel\n- [ ] passport"});
    call(&client, "memo_create_memo", json!({"memoId": "trip", "body": body})).await?;
    call(
        &client,
        "attach_file",
        json!({"memo": "trip", "filename": "ticket.txt", "text": "Seat 12A"}),
    )
    .await?;
    call(
        &client,
        "memo_list_memos",
        json!({"filter": "has_incomplete_tasks", "fields": ["name", "tags"]}),
    )
    .await?;
    call(&client, "memo_update_memo", json!({"memo": "trip", "body": {"pinned": true}})).await?;

    println!("Memos would delete the ticket with the memo, so a guard refuses the next call.\n");
    let deletion = call(&client, "memo_delete_memo", json!({"memo": "trip"})).await;
    assert!(deletion.is_err_and(|error| error.to_string().contains("ticket.txt")));
    Ok(())
}

/// Prints a call and its result. A tool error is printed and returned.
async fn call(
    client: &Peer<RoleClient>,
    tool: &'static str,
    arguments: Value,
) -> Result<(), Box<dyn Error>> {
    println!("> {tool} {arguments}");
    let request =
        CallToolRequestParams::new(tool).with_arguments(serde_json::from_value(arguments)?);
    let result = client.call_tool(request).await?;
    let text: String = result
        .content
        .iter()
        .filter_map(|block| block.as_text())
        .map(|block| block.text.as_str())
        .collect();
    let refused = result.is_error == Some(true);
    println!("{}{text}\n", if refused { "refused: " } else { "" });
    if refused { Err(text.into()) } else { Ok(()) }
}
