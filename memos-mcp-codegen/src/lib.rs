//! Generates typed MCP tools from an OpenAPI document and a curation file.

pub mod document;
pub mod report;
