//! The `stdio` command.

use std::{io, sync::Arc};

use memos_mcp_tools::{Credentials, Error};

use super::signals;
use crate::{Server, lines};

pub async fn serve(server: Arc<Server>, operator: Credentials) -> Result<(), Error> {
    if io::IsTerminal::is_terminal(&io::stdin()) {
        let name = &server.identity.name;
        eprintln!("Waiting for an MCP client on stdin. `{name} --help` has the rest.");
    }
    #[cfg(unix)]
    tokio::spawn(stop_when_stdout_closes(Arc::clone(&server)));
    let (input, output) = rmcp::transport::io::stdio_pipes();
    let serving = lines::serve(Arc::clone(&server), operator, input, output);
    signals::finish(&server.shutdown, serving).await
}

/// A failed write also stops the server, but by then a long call has done all its work unheard.
#[cfg(unix)]
async fn stop_when_stdout_closes(server: Arc<Server>) -> io::Result<()> {
    use std::os::fd::AsFd;

    use tokio::{io::Interest, net::unix::pipe::Sender};

    // Nothing is written through this handle. It fails for a file, which has no reader to lose.
    let stdout = Sender::from_owned_fd_unchecked(io::stdout().as_fd().try_clone_to_owned()?)?;
    while !stdout.ready(Interest::WRITABLE).await?.is_write_closed() {
        // This makes `ready` wait for the next event.
        stdout.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into())).ok();
    }
    server.shutdown.client_has_gone();
    Ok(())
}
