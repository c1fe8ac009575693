//! Stopping without losing the calls in flight.

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Shutdown {
    /// Ends the streams that would otherwise stay open for ever.
    pub begun: CancellationToken,
    /// Cancels the calls that are still running, so that each can say how far it came.
    pub overdue: CancellationToken,
    /// No call is running, and none will start.
    pub drained: CancellationToken,
    running: watch::Sender<()>,
}

impl Shutdown {
    /// Keeps [`idle`](Self::idle) waiting until it is dropped.
    pub fn hold(&self) -> impl Send + use<> {
        self.running.subscribe()
    }

    /// Waits for every call, even one whose client has gone.
    pub async fn idle(&self) {
        self.running.closed().await;
    }
}
