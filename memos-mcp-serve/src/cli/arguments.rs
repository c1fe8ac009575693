//! The flags and commands. Their doc comments are the text of `--help`.

use std::{path::PathBuf, time::Duration};

use clap::{Args, Subcommand};
use memos_mcp_tools::{Error, Limits, Proxy, Risky};
use tracing::level_filters::LevelFilter;

use crate::{EndpointOptions, PublicUrl, Server, ToolSearchMode};

/// The flags of every command.
#[derive(Debug, Clone, Args)]
pub struct Options {
    /// The address of the API
    #[arg(long, global = true)]
    url: Option<String>,
    /// Reach the API through this proxy: `http://HOST:PORT` or `socks5://HOST:PORT`
    // Parsed later, since clap would quote a wrong value with its password.
    #[arg(long, global = true, value_name = "URL")]
    proxy: Option<String>,
    /// Offer only these toolsets, with commas between; `default` and `all` are groups
    #[arg(long, global = true, value_name = "NAMES")]
    toolsets: Vec<String>,
    /// Offer only the tools that change nothing
    #[arg(long, global = true)]
    read_only: bool,
    /// What becomes of a risky write: `ask` the person, `refuse` or `allow`. The default is `ask`
    /// over MCP, and `allow` on the shell
    #[arg(long, global = true, value_name = "WHAT")]
    risky: Option<Risky>,
    /// Add a line of JSON to this file for each write
    #[arg(long, global = true, value_name = "FILE")]
    audit: Option<PathBuf>,
    /// List four tools that find, describe and call the others, in their place
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    tool_search: ToolSearchMode,
    /// Cut results at this size; 0 for no limit
    #[arg(long, global = true, value_name = "BYTES")]
    #[arg(default_value_t = Limits::default().max_result_bytes)]
    max_result_bytes: usize,
    /// How long to wait for each reply from the API
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    #[arg(default_value = Limits::default().timeout.as_secs().to_string())]
    timeout: Duration,
    /// What to log on stderr: off, error, warn, info or debug
    #[arg(long, global = true, value_name = "LEVEL", default_value = "info")]
    pub(super) log_level: LevelFilter,
}

impl Options {
    /// The address of the API.
    pub fn url(&self) -> Result<&str, Error> {
        self.url.as_deref().ok_or_else(|| Error::other("Give the address of the API with --url."))
    }

    pub(super) fn proxy(&self) -> Result<Option<Proxy>, Error> {
        self.proxy.as_deref().map(str::parse).transpose()
    }

    /// The server with these limits, offering only the tools that were asked for.
    pub fn apply(&self, mut server: Server) -> Result<Server, Error> {
        let Self { max_result_bytes, timeout, .. } = *self;
        server.tools.set_limits(Limits { max_result_bytes, timeout, ..server.tools.limits() });
        if let Some(file) = &self.audit {
            server.tools.set_audit(file)?;
        }
        if let Some(risky) = self.risky {
            server = server.with_risky(risky);
        }
        server = server.tool_search(self.tool_search);
        if !self.toolsets.is_empty() {
            server = server.toolsets(self.toolsets.iter().map(String::as_str))?;
        }
        Ok(if self.read_only { server.read_only() } else { server })
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.trim().parse().ok().and_then(|text| Duration::try_from_secs_f64(text).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

/// The commands of every server.
#[derive(Debug, Clone, Subcommand)]
pub enum Command {
    /// Serve one client over stdin and stdout (the default)
    Stdio,
    /// Serve Streamable HTTP at /mcp, with each caller's own credentials
    Serve(Serve),
    /// List the tools
    Tools {
        /// Print their definitions, in the form of `tools/list`
        #[arg(long)]
        json: bool,
    },
    /// Call one tool and print its result
    Call {
        /// The tool's name
        tool: String,
        /// Its arguments as a JSON object, or - to read them from stdin
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
        /// Print the request, without secrets, and do not send it
        #[arg(long)]
        dry_run: bool,
    },
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The flags of `serve`.
#[derive(Debug, Clone, Args)]
pub struct Serve {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:5231")]
    pub(super) listen: String,
    /// The URL that clients use, if it is not on loopback
    #[arg(long, value_name = "URL")]
    pub(super) public_url: Option<PublicUrl>,
    /// Keep sessions, which clients before MCP 2026-07-28 need to subscribe
    #[arg(long)]
    sessions: bool,
    /// Refuse requests over this size
    #[arg(long, value_name = "BYTES")]
    #[arg(default_value_t = EndpointOptions::default().max_request_bytes)]
    max_request_bytes: usize,
    #[cfg(feature = "oauth")]
    #[command(flatten)]
    pub(super) sign_in: super::sign_in::Flags,
}

impl From<Serve> for EndpointOptions {
    fn from(Serve { public_url, sessions, max_request_bytes, .. }: Serve) -> Self {
        Self { public_url, sessions, max_request_bytes, ..Self::default() }
    }
}
