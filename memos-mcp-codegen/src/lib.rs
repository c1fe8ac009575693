//! Generates typed MCP tools from an OpenAPI document and a curation file.
//!
//! A build script calls [`build`]. The stages behind it are also public: [`Inputs`] reads a
//! [`document`] and its curation, and [`Checked`] holds the tools and writes the Rust.

mod api;
mod builder;
pub mod compare;
mod curation;
pub mod document;
mod emit;
mod generate;
mod inputs;
mod model;
mod names;
#[cfg(feature = "proto")]
mod proto;
pub mod report;

pub use self::{
    api::{Place, Scheme},
    builder::{Builder, build},
    generate::Checked,
    inputs::Inputs,
    model::Listing,
};
