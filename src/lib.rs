//! Typed, guarded MCP tools for the [Memos](https://github.com/usememos/memos) notes server.
//!
//! [`api`] has a struct and a handler for each operation. [`tools`] puts them over a [`Backend`],
//! the same on every supported version and with the guards against losing a note, and [`server`]
//! adds resources and prompts.
//!
//! ```
//! use memos_mcp::{Caller, Credentials, Options, api, tasks::EditMemoInput};
//!
//! # tokio::runtime::Runtime::new()?.block_on(async {
//! let backend = memos_mcp::connect("http://localhost:5230")?;
//! # let backend = memos_mcp::Backend::in_process(notes_server::NotesServer::default().router());
//! # let token = notes_server::ANA_TOKEN;
//! let tools = memos_mcp::tools(backend, &Options::default())?;
//! let cx = tools.context(Caller::local(Credentials::bearer(token)?));
//!
//! let mut create = api::MemoCreateMemoInput::default();
//! create.body.content = "Shopping".into();
//! let name = api::memo_create_memo(&cx, create).await?.name;
//!
//! let append = Some("- tea".to_owned());
//! let edited = cx.call(EditMemoInput { name, append, ..Default::default() }).await?;
//! assert_eq!(edited.lines, ["- tea"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! # })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod arguments;
mod calls;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod client;
mod file_text;
mod guards;
#[cfg(feature = "history")]
mod history;
mod instructions;
mod markdown;
mod notes_profile;
mod options;
mod prompts;
mod resources;
mod search;
mod sign_in;
pub mod tasks;
#[cfg(feature = "transfer")]
mod transfer;
mod zone;

mod generated {
    memos_mcp_tools::include_tools!();
}

/// The operations, generated from `openapi/`. Call them with a context from [`crate::tools`].
pub mod api {
    pub use crate::generated::*;

    /// Hides the generated `tools`, which has no guards.
    #[allow(dead_code, hidden_glob_reexports)]
    fn tools() {}
}

pub use memos_mcp_serve::{self as serve, Server};
pub use memos_mcp_tools::{
    self as runtime, Backend, Caller, Context, Credentials, Error, NameClash, Tools,
};

pub use crate::{
    address::connect,
    client::{StorageLimits, limits, version},
    guards::read_for_change,
    options::{Options, Profile, Trusted},
};

/// The toolsets that are off unless they are asked for. One deletes other people's memos, and the
/// other makes links that show private ones.
const OPTIONAL: [&str; 2] = ["space-admin", "share"];
/// Never tools, since a link's name has its secret token.
const SHARE_LINKS: &str = "share-links";

/// The tools of a profile, over the Memos behind `backend`. Nothing is sent until one is called.
///
/// The toolsets `space-admin` and `share` are left out; their typed handlers work all the same.
pub fn tools(backend: Backend, options: &Options) -> Result<Tools, NameClash> {
    let mut tools = all_tools(backend, options)?;
    tools.retain(|tool| !OPTIONAL.contains(&tool.toolset));
    Ok(tools)
}

/// The whole server: tools, resources, prompts and instructions.
pub fn server(backend: Backend, options: &Options) -> Result<Server, NameClash> {
    Ok(OPTIONAL
        .into_iter()
        .fold(server_with(all_tools(backend, options)?), Server::optional_toolset))
}

/// The whole server around what [`tools`] returned, once you have wrapped or added to it.
pub fn server_with(tools: Tools) -> Server {
    let instructions = instructions::of(&tools);
    sign_in::describe(Server::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), tools))
        .instructions(instructions)
        .resources(resources::MemoResources)
        .watcher(resources::MemoWatcher::default())
        .prompts(prompts::MemoPrompts)
        .identify_callers(|cx| async move { Ok(Some(client::me(&cx).await?.name.clone())) })
}

fn all_tools(backend: Backend, options: &Options) -> Result<Tools, NameClash> {
    let mut tools = generated::tools(backend);
    tools.retain(|tool| tool.toolset != SHARE_LINKS).provide(options.clone());
    guards::add(&mut tools);
    if options.profile == Profile::Notes {
        // The generated tools go; their guarded handlers stay.
        notes_profile::add(tools.retain(|_| false))?;
    }
    tasks::add(&mut tools)?;
    #[cfg(feature = "transfer")]
    transfer::add(&mut tools, options)?;
    #[cfg(feature = "history")]
    if let Some(folder) = history::folder(options) {
        history::add(&mut tools, folder, options.history_days);
        tasks::add_history_tools(&mut tools)?;
    }
    calls::add(&mut tools);
    Ok(tools)
}
