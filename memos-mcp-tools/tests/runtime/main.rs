//! The runtime, through its public interface, over a small API written by hand.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, missing_docs)]

mod arguments;
mod budget;
mod changing;
mod library;
mod network;
mod schemas;
