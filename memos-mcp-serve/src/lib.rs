//! Serves a set of MCP tools over stdio, Streamable HTTP and the shell.
//!
//! A [`Server`] holds the tools, and any [`Resources`] and [`Prompts`]. It becomes an HTTP
//! [`Endpoint`] that nests in an axum app, or an rmcp [`Handler`] for any other transport. The
//! `cli` feature adds a whole command line around it.

mod checks;
#[cfg(feature = "cli")]
pub mod cli;
mod endpoint;
mod handler;
mod lines;
mod message;
mod narrowing;
mod prompts;
mod resources;
mod server;
mod shutdown;
mod splice;
mod subscriber;

pub use futures_util::future::BoxFuture;

pub use crate::{
    endpoint::{Endpoint, EndpointOptions, PublicUrl},
    handler::Handler,
    prompts::Prompts,
    resources::{Resources, Watch, Watcher},
    server::Server,
    subscriber::Changes,
};

/// Locks a mutex whose contents stay valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
