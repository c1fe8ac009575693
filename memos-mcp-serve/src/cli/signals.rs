//! What SIGTERM and Ctrl-C do.

use std::time::Duration;

use memos_mcp_tools::Error;
use tokio::time::sleep;

use crate::shutdown::Shutdown;

const UNTIL_CANCELLED: Duration = Duration::from_secs(20);
const UNTIL_ABANDONED: Duration = Duration::from_secs(10);

/// Runs `work`, which is to wind up once the shutdown has begun. A second signal, or work that
/// goes on even after its calls were cancelled, ends the wait.
pub async fn finish(
    shutdown: &Shutdown,
    work: impl Future<Output = Result<(), Error>>,
) -> Result<(), Error> {
    let abandon = async {
        requested().await;
        shutdown.begun.cancel();
        let deadline = async {
            sleep(UNTIL_CANCELLED).await;
            shutdown.cancel_calls.cancel();
            sleep(UNTIL_ABANDONED).await;
        };
        tokio::select! {
            () = deadline => {}
            () = requested() => {}
        }
    };
    tokio::select! {
        // The signals are caught before any work starts.
        biased;
        () = abandon => Err(Error::other("Stopped with calls in flight, whose outcome is unknown.")),
        result = work => result,
    }
}

/// Waits for a signal to stop. Where none can be caught, the system's default stays in force.
pub async fn requested() {
    #[cfg(unix)]
    let terminate = async {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::terminate()).ok()?.recv().await
    };
    #[cfg(not(unix))]
    let terminate = std::future::ready(None::<()>);
    tokio::select! {
        Some(()) = terminate => {}
        Ok(()) = tokio::signal::ctrl_c() => {}
        else => std::future::pending().await,
    }
}
