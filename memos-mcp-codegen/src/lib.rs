//! Generates typed MCP tools from an OpenAPI document and a curation file.
//!
//! A build script calls [`build`]. The stages behind it are also public: [`document`] reads the
//! API's description, and [`Checked`] joins it to a curation and writes the Rust.

mod api;
mod builder;
mod curation;
pub mod compare;
pub mod document;
#[cfg(feature = "proto")]
mod proto;
mod emit;
mod generate;
mod model;
mod names;
pub mod report;

pub use self::{
    api::{Place, Scheme},
    builder::{Builder, build},
    generate::Checked,
    model::Listing,
};
