//! Five ways to use the tools inside a program of your own, one to a file.
//!
//! Run them with `cargo run --example embedding`.

mod merge;
mod nest;
mod own_tool;
mod typed;
mod wrap;

use memos_mcp::Backend;

use notes_server::NotesServer;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> Outcome {
    // For a real Memos: `memos_mcp::connect("https://memos.example.com")?`.
    let backend = || Backend::in_process(NotesServer::default().router());
    typed::run(backend()).await?;
    wrap::run(backend()).await?;
    own_tool::run(backend()).await?;
    merge::run(backend()).await?;
    nest::run(NotesServer::default().router()).await
}
