//! Where a call starts: a set of tools, and the way from a tool's name to what a model reads.

mod asking;
mod effect;
mod generated;
mod held;
mod pages;
mod query;
mod router;
mod run;
mod search;
mod set;
mod token_check;
mod tool;
mod tool_call;

pub use self::{
    asking::{Answer, Asking},
    pages::{Listing, Page},
    search::{Permit, ToolSearch},
    set::Tools,
    token_check::TokenCheck,
    tool::Tool,
    tool_call::ToolCall,
};
