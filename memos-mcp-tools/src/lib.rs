//! The runtime behind generated MCP tools.
//!
//! A call goes from arguments to a typed input, through its wrappers, to a [`Backend`], and
//! comes back as a typed output and then an [`Outcome`]. [`Tools`] holds the tools, and you
//! change them with [`wrap`](Tools::wrap), [`add`](Tools::add) and
//! [`replace`](Tools::replace).

// The folders, in the order in which a call passes them.
mod tools;

mod arguments;

mod call;

mod request;

mod backend;

mod reply;

mod results;

// What generated code is made of.
#[doc(hidden)]
pub mod endpoint;
mod schema;
#[doc(hidden)]
pub mod support;

mod error;
mod pointer;
#[doc(hidden)]
pub mod secrets;

pub use rmcp;
pub use schemars;
pub use serde;
pub use serde_json;

pub use crate::{
    backend::{Backend, BaseUrl, ExtraHeaders, HttpOptions, Proxy, ReplyBody},
    call::{
        Approval, Callable, Caller, Context, Credentials, Hints, Limits, Next, Operation, Progress,
        Risk, Risky, ToolInfo,
    },
    error::{Error, ErrorKind, NameClash},
    reply::{Empty, FromReply},
    request::resource_id,
    results::{Content, Cut, Delivered, Media, Outcome, ToolOutput, WayOn},
    support::{Extra, File, Float, Nullable, Number},
    tools::{Answer, Asking, Listing, Page, Permit, TokenCheck, Tool, ToolCall, ToolSearch, Tools},
};
// For the Memos package. They are no part of the public API.
#[doc(hidden)]
pub use crate::{
    call::read_body,
    request::{json_bytes, read_upload},
    results::size as json_size,
};

/// Locks a mutex whose value stays valid even if its last holder panicked.
#[doc(hidden)]
pub fn unpoisoned<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
