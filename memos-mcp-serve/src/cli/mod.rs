//! The command line that every server shares.
//!
//! [`App::main`] is a whole program. An application with flags or commands of its own flattens
//! [`Options`] and [`Command`] into its parser, and calls [`App::parse`] and [`App::run`].
//!
//! ```no_run
//! use memos_mcp_serve::cli::App;
//! # mod api { pub fn tools(backend: memos_mcp_tools::Backend) -> memos_mcp_tools::Tools {
//! #     memos_mcp_tools::Tools::new(backend)
//! # } }
//!
//! fn main() -> std::process::ExitCode {
//!     let app = App {
//!         name: "library",
//!         version: "1.0",
//!         about: "Gives an AI client the library's catalogue.",
//!         env_prefix: "LIBRARY",
//!         default_url: None,
//!     };
//!     app.main(api::tools)
//! }
//! ```

mod arguments;
mod listener;
mod shell;
#[cfg(feature = "oauth")]
mod sign_in;
mod signals;
mod stdio;
mod variables;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use clap::{Arg, ArgAction, CommandFactory, Parser, builder::BoolishValueParser};
use memos_mcp_tools::{Backend, Credentials, Error, ExtraHeaders, HttpOptions, ReplyBody, Tools};
use tokio::runtime::Builder;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

pub use self::arguments::{Command, Options, Serve};
use crate::{PublicUrl, Server};

/// What a program calls itself, and where its settings come from.
#[derive(Debug, Clone, Copy)]
pub struct App {
    /// The name of the binary and of the server.
    pub name: &'static str,
    /// Its version.
    pub version: &'static str,
    /// One line for `--help`.
    pub about: &'static str,
    /// With `MY`, `--read-only` is also `MY_READ_ONLY`, and the token is `MY_TOKEN`.
    pub env_prefix: &'static str,
    /// The API's address when `--url` is not given.
    pub default_url: Option<&'static str>,
}

#[derive(Parser)]
struct Plain {
    #[command(flatten)]
    options: Options,
    /// Let tools upload files from this folder and save downloads in it; not with `serve`
    #[arg(long, global = true, value_name = "DIR")]
    files: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

impl App {
    /// Runs the program for the tools that `tools` makes over the API at `--url`.
    pub fn main(&self, tools: impl FnOnce(Backend) -> Tools) -> ExitCode {
        let Plain { options, files, command } = self.parse();
        let only_lists = matches!(command, Some(Command::Tools { .. }));
        let is_remote = matches!(command, Some(Command::Serve(_)));
        self.run::<Plain>(command, &options, || {
            let backend = match options.url() {
                Err(error) if only_lists => Backend::new(tower::service_fn(move |_| {
                    std::future::ready(Err::<http::Response<ReplyBody>, _>(error.clone()))
                })),
                url => self.backend(url?, &options)?,
            };
            let mut tools = tools(backend);
            if let Some(folder) = files {
                if is_remote {
                    return Err(Error::other(
                        "`serve` gives its callers no files: leave out --files.",
                    ));
                }
                tools.set_files(folder)?;
            }
            variables::warn_of_unused(
                self.env_prefix,
                &self.command::<Plain>(),
                &tools,
                is_remote,
            )?;
            let server = Server::new(self.name, self.version, tools);
            // People may not know the API by --url. A curation's `page`, if it is a URL, says how.
            let known = [server.page.token_page.as_deref(), options.url().ok()];
            let address = known.into_iter().flatten().find_map(|url| url.parse::<PublicUrl>().ok());
            Ok(server
                .api_address(move |_| std::future::ready(address.as_ref().map(PublicUrl::origin))))
        })
    }

    /// The parser `P` under this program's name, with an environment variable for each flag of
    /// the program and of `serve`.
    pub fn command<P: CommandFactory>(&self) -> clap::Command {
        let command = P::command().name(self.name).version(self.version);
        command
            .about(self.about)
            .long_about(None)
            .mut_args(|flag| match (flag.get_long(), self.default_url) {
                (Some("url"), Some(url)) => self.with_variable(flag).default_value(url),
                _ => self.with_variable(flag),
            })
            .mut_subcommands(|command| match command.get_name() {
                "serve" => command.mut_args(|flag| self.with_variable(flag)),
                _ => command,
            })
    }

    /// Reads the command line and the environment, or exits with a message.
    pub fn parse<P: Parser>(&self) -> P {
        P::from_arg_matches(&self.command::<P>().get_matches()).unwrap_or_else(|error| error.exit())
    }

    /// Carries out a command, or `stdio` if there is none. `options` are applied to the server.
    pub fn run<P: CommandFactory>(
        &self,
        command: Option<Command>,
        options: &Options,
        server: impl FnOnce() -> Result<Server, Error>,
    ) -> ExitCode {
        let command = command.unwrap_or(Command::Stdio);
        let runtime = match command {
            Command::Serve(_) => Builder::new_multi_thread(),
            _ => Builder::new_current_thread(),
        };
        let server = || options.apply(server()?).map(Arc::new);
        self.block_on_runtime(runtime, options, async {
            match command {
                Command::Stdio => {
                    let server = server()?;
                    let operator = self.credentials(&server)?;
                    stdio::serve(server, operator).await
                }
                Command::Serve(serve) => listener::serve(self, options, server()?, serve).await,
                Command::Tools { json } => shell::list(&*server()?, json),
                Command::Call { tool, arguments, dry_run } => {
                    let server = server()?;
                    shell::call(&server, self.credentials(&server)?, &tool, arguments, dry_run)
                        .await
                }
                Command::Completions { shell } => {
                    let mut script = Vec::new();
                    clap_complete::generate(
                        shell,
                        &mut self.command::<P>(),
                        self.name,
                        &mut script,
                    );
                    shell::print(script.trim_ascii_end())
                }
            }
        })
    }

    /// Carries out a command of the application's own. An error is printed, and the status is 1.
    pub fn block_on(
        &self,
        options: &Options,
        command: impl Future<Output = Result<(), Error>>,
    ) -> ExitCode {
        self.block_on_runtime(Builder::new_current_thread(), options, command)
    }

    /// The API at `url`, reached through `--proxy` and with the headers in `PREFIX_HEADERS`.
    pub fn backend(&self, url: &str, options: &Options) -> Result<Backend, Error> {
        let headers = ExtraHeaders::from_env(self.env_prefix)?;
        Backend::http_with(url, HttpOptions { headers, proxy: options.proxy()? })
    }

    /// The operator's credentials, from the environment.
    pub fn credentials(&self, server: &Server) -> Result<Credentials, Error> {
        Credentials::from_env(self.env_prefix, server.tools.schemes())
    }

    fn block_on_runtime(
        &self,
        mut runtime: Builder,
        options: &Options,
        command: impl Future<Output = Result<(), Error>>,
    ) -> ExitCode {
        start_logging(options.log_level);
        let result = match runtime.enable_all().build() {
            Ok(runtime) => {
                let result = runtime.block_on(command);
                // A thread that is still reading stdin would hold up the exit.
                runtime.shutdown_background();
                result
            }
            Err(error) => Err(Error::other(format!("Cannot start: {error}"))),
        };
        result.map_or_else(
            |error| {
                // `eprintln!` would panic if stderr had been closed.
                writeln!(io::stderr(), "{error}").ok();
                ExitCode::FAILURE
            },
            |()| ExitCode::SUCCESS,
        )
    }

    fn with_variable(&self, flag: Arg) -> Arg {
        let Some(long) = flag.get_long() else { return flag };
        let variable = format!("{}_{}", self.env_prefix, long.replace('-', "_").to_uppercase());
        // Launchers pass a setting that was left blank as an empty variable.
        if std::env::var_os(&variable).is_some_and(|value| value.is_empty()) {
            return flag;
        }
        let flag = flag.env(variable).hide_env_values(true);
        match flag.get_action() {
            ArgAction::SetTrue => flag.value_parser(BoolishValueParser::new()),
            _ => flag,
        }
    }
}

fn start_logging(level: LevelFilter) {
    // rmcp logs whole messages and errors, which hold what users wrote.
    let filter = Targets::new().with_default(level).with_target("rmcp", LevelFilter::OFF);
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    // An application may have set up its own.
    tracing_subscriber::registry().with(filter).with(lines).try_init().ok();
}
