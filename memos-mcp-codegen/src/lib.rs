//! Generates typed MCP tools from an OpenAPI document and a curation file.
//!
//! A build script calls [`build`], or uses a [`Builder`] for more choices:
//!
//! ```no_run
//! memos_mcp_codegen::Builder::new("api.yaml", "tools.toml").file_name("books.rs").build();
//! ```

mod api;
mod builder;
mod curation;
mod emit;
mod generate;
mod inputs;
mod model;
mod names;
#[cfg(feature = "proto")]
mod proto;

pub use self::{
    builder::{Builder, build},
    report::{Diagnostic, Report},
};

// The stages are reachable for this workspace's command, chores and tests. They are no part of the
// public API, and change without notice.
#[doc(hidden)]
pub mod compare;
#[doc(hidden)]
pub mod document;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub use self::{
    api::{Place, Scheme},
    generate::Checked,
    inputs::Inputs,
    model::{Advice, Listing, Sample},
};
