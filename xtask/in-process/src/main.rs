//! The notes server at the address given, and the Memos tools on stdio, calling it in process.
//!
//! It is apart from the other chores so that it can be built as the product is.

use axum::{Json, routing::post, serve::ListenerExt};
use memos_mcp::{Backend, Credentials, Options, Profile, runtime::rmcp};
use notes_server::{ANA_TOKEN, NotesServer, Release};
use tokio::net::TcpListener;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, address, part] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: in-process ADDRESS api|notes|spaces".into());
    };
    let notes = NotesServer::new(if part == "spaces" { Release::V0_31 } else { Release::V0_30 });
    let profile = if part == "notes" { Profile::Notes } else { Profile::Api };
    let options =
        Options { profile, web_url: Some(format!("http://{address}")), ..Options::default() };
    let server = memos_mcp::server(Backend::in_process(notes.router()), &options)?;

    let api = notes.router();
    let count = async move || Json(notes.take_requests().len());
    let listener = TcpListener::bind(address).await?.tap_io(|tcp| drop(tcp.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, api.route("/take-requests", post(count))).into_future());

    let (input, output) = rmcp::transport::io::stdio_pipes();
    Ok(server
        .toolsets(["all"])?
        .serve_lines(Credentials::bearer(ANA_TOKEN)?, input, output)
        .await?)
}
