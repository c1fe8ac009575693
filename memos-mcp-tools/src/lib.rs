//! The runtime behind generated MCP tools.
//!
//! A call goes from arguments to a typed input, through its wrappers, to a [`Backend`], and
//! comes back as a typed output and then an [`Outcome`]. [`Tools`] holds the tools, and you
//! change them with [`wrap`](Tools::wrap), [`add`](Tools::add) and
//! [`replace`](Tools::replace).

mod arguments;
mod backend;
mod budget;
mod call;
mod caller;
mod context;
mod credentials;
#[doc(hidden)]
pub mod endpoint;
mod error;
mod exchange;
mod files;
#[cfg(feature = "files")]
mod folder;
mod generated;
mod media;
mod media_type;
mod operation;
mod operation_call;
mod outcome;
mod paging;
mod pointer;
mod query;
mod record;
mod repair;
mod reply;
mod request;
mod result;
mod router;
mod schema;
#[doc(hidden)]
pub mod support;
mod token_check;
mod tool;
mod tool_search;
mod tools;

pub use rmcp;
pub use schemars;
pub use serde;
pub use serde_json;

#[cfg(feature = "files")]
#[doc(hidden)]
pub use crate::folder::read_beneath;
pub use crate::{
    backend::{Backend, BaseUrl, ExtraHeaders, HttpOptions, Proxy, ReplyBody},
    call::ToolCall,
    caller::{Caller, Progress},
    context::Context,
    credentials::Credentials,
    error::{Error, ErrorKind, NameClash},
    exchange::Limits,
    media::Media,
    operation::{Callable, Hints, Next, Operation, ToolInfo},
    outcome::{Content, Outcome, ToolOutput},
    paging::{Listing, Page},
    reply::{Empty, FromReply},
    request::resource_id,
    support::{Extra, File, Float, Nullable, Number},
    token_check::TokenCheck,
    tool::Tool,
    tool_search::{Permit, ToolSearch},
    tools::Tools,
};
// For the Memos package, which shapes its own results. They are no part of the public API.
#[doc(hidden)]
pub use crate::{
    budget::{CUT_NOTICE, NOTICE_KEY},
    exchange::read_body,
};
