//! Stopping without losing the calls in flight.

use tokio_util::{sync::CancellationToken, task::TaskTracker};

#[derive(Default)]
pub struct Shutdown {
    /// Ends the streams that would otherwise stay open for ever.
    pub begun: CancellationToken,
    /// Cancels the calls that are still running, so that each can say how far it came.
    pub cancel_calls: CancellationToken,
    /// No call is running, and none will start.
    pub drained: CancellationToken,
    /// The calls that are running.
    pub calls: TaskTracker,
}

impl Shutdown {
    /// For when no answer can be delivered any more: no call starts, and those running are
    /// cancelled.
    pub fn client_has_gone(&self) {
        self.cancel_calls.cancel();
        self.begun.cancel();
    }

    /// Waits for every call, even one whose client has gone.
    pub async fn idle(&self) {
        self.calls.close();
        self.calls.wait().await;
    }
}
