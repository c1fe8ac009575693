//! The note tools, resources and prompts, as a client sees them.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "this is test code")]

#[path = "../support/mod.rs"]
mod support;

mod bulk;
mod edit;
mod files;
mod former_server;
mod generated;
mod listener;
mod manual;
mod moving;
mod profile;
mod prompts;
mod replacing;
mod resources;
mod search;
mod subscriptions;
mod tags;
