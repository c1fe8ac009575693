//! What a handler works with: who is calling, the typed operations, and the way to the API.

mod caller;
mod context;
mod credentials;
mod exchange;
mod operation;
mod state;

pub use self::{
    caller::{Caller, Progress},
    context::Context,
    credentials::Credentials,
    exchange::{Limits, read_body},
    operation::{Callable, Hints, Next, Operation, ToolInfo},
};
pub(crate) use self::{
    context::Shared,
    exchange::{Upstream, too_large},
    state::{CallState, Delivery, View},
};
