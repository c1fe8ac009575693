//! What a handler works with: who is calling, the typed operations, the gate, and the way to the
//! API.

mod audit;
mod caller;
mod context;
mod credentials;
mod describe;
mod exchange;
mod gate;
mod operation;
mod state;

pub(crate) use self::{
    audit::Audit,
    context::Shared,
    describe::take_secrets,
    exchange::{Upstream, too_large},
    state::{CallState, Delivery, View},
};
pub use self::{
    caller::{Caller, Progress},
    context::Context,
    credentials::Credentials,
    exchange::{Limits, read_body},
    gate::{Approval, Risk, Risky},
    operation::{Callable, Hints, Next, Operation, ToolInfo},
};
