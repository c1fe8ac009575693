//! Serves a set of MCP tools over stdio, Streamable HTTP and the shell.
//!
//! A [`Server`] holds the tools, and any [`Resources`] and [`Prompts`]. It becomes an HTTP
//! [`Endpoint`] that nests in an axum app, or an rmcp [`Handler`] for any other transport. The
//! `cli` feature adds a whole command line around it, and the `oauth` feature adds a sign-in.
//!
//! ```
//! use memos_mcp_serve::{EndpointOptions, Server};
//! use memos_mcp_tools::{Backend, Tools};
//!
//! // Generated code gives these as `api::tools(backend)`.
//! let tools = Tools::new(Backend::http("http://localhost:8080")?);
//! let server = Server::new("library", "1.0", tools).instructions("Finds books.");
//! let endpoint = server.into_endpoint(EndpointOptions::default());
//! let app = axum::Router::<()>::new().nest_service("/mcp", endpoint);
//! # Ok::<(), memos_mcp_tools::Error>(())
//! ```

mod cancellations;
mod checks;
#[cfg(feature = "cli")]
pub mod cli;
mod endpoint;
mod handler;
mod identity;
mod lines;
mod message;
mod narrowing;
#[cfg(feature = "oauth")]
mod oauth;
mod prompts;
mod resources;
mod server;
mod shutdown;
mod sign_in_page;
mod splice;
#[cfg(feature = "state-folder")]
mod state;
mod subscriber;
pub mod testing;
mod tool_search;

pub use futures_util::future::BoxFuture;
use memos_mcp_tools::unpoisoned as lock;

#[cfg(feature = "oauth")]
pub use crate::oauth::{OAuthEndpoint, OAuthOptions};
#[cfg(feature = "state-folder")]
pub use crate::state::state_folder;
pub use crate::{
    endpoint::{Endpoint, EndpointOptions, PublicUrl},
    handler::Handler,
    identity::UserId,
    prompts::Prompts,
    resources::{Resources, Watch, Watcher},
    server::Server,
    sign_in_page::{RiskyWords, SignIn, SignInField},
    subscriber::Changes,
    tool_search::ToolSearchMode,
};
