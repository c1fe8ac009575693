//! The runtime behind generated MCP tools.
//!
//! A call goes from arguments to a typed input, through its wrappers, to a [`Backend`], and
//! comes back as a typed output and then an [`Outcome`]. [`Tools`] holds the tools and has the
//! three doors for changing them: [`wrap`](Tools::wrap), [`add`](Tools::add) and
//! [`replace`](Tools::replace).

mod arguments;
mod backend;
mod budget;
mod call;
mod caller;
mod context;
mod credentials;
pub mod endpoint;
mod error;
mod exchange;
mod media;
mod operation;
mod outcome;
mod repair;
mod reply;
mod request;
mod router;
mod schema;
mod selection;
pub mod support;
mod token_check;
mod tool;
mod tools;

pub use rmcp;
pub use schemars;
pub use serde;
pub use serde_json;

pub use crate::{
    backend::{Backend, BaseUrl, ExtraHeaders, HttpOptions, Proxy, ReplyBody},
    budget::{CUT_NOTICE, NOTICE_KEY},
    call::ToolCall,
    caller::{Caller, Progress},
    context::Context,
    credentials::Credentials,
    error::{Error, ErrorKind, NameClash},
    exchange::{Limits, read_body},
    media::Media,
    operation::{Hints, Next, Operation, ToolInfo},
    outcome::{Content, Outcome, ToolOutput},
    reply::{Empty, FromReply},
    request::resource_id,
    support::{Extra, File, Nullable},
    token_check::TokenCheck,
    tool::Tool,
    tools::Tools,
};
