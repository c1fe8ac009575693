//! The command line: the shared commands, with Memos' flags and `doctor`.

mod doctor;
mod history;
mod settings;
mod transfer;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};
use memos_mcp_serve::{
    Server,
    cli::{self, App},
};
use memos_mcp_tools::Error;

use crate::{Options, address};

const APP: App = App {
    name: env!("CARGO_PKG_NAME"),
    version: env!("CARGO_PKG_VERSION"),
    about: "Gives an AI client the notes on a Memos server. Set MEMOS_URL and MEMOS_TOKEN.",
    env_prefix: "MEMOS",
    default_url: Some("http://localhost:5230"),
};

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    shared: cli::Options,
    #[command(flatten)]
    memos: Options,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Shared(cli::Command),
    /// Check the address, the token and the version, and say how to fix what is wrong
    Doctor,
    /// Show the changes that were made through these tools, newest first
    History(history::Arguments),
    /// Take a change back
    Undo {
        /// The change, as `history` shows it
        id: String,
    },
    /// Save your memos in a folder, as Markdown with their files and comments
    Export {
        /// The folder. A later run writes only what changed
        dir: PathBuf,
    },
    /// Make private memos of an export, an Obsidian vault or a folder of Markdown files
    Import {
        /// The folder. A later run adds only what is missing
        dir: PathBuf,
        /// Say what would happen, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Read one file for another process of this program
    #[cfg(feature = "file-readers")]
    #[command(hide = true)]
    ReadFile { job: String },
}

/// Runs the program.
pub fn main() -> ExitCode {
    let Arguments { shared, mut memos, command } = APP.parse();
    let command = match command {
        Some(Command::Doctor) => return APP.block_on(&shared, doctor::run(&shared, memos)),
        Some(Command::History(arguments)) => {
            return APP.block_on(&shared, history::show(&shared, memos, arguments));
        }
        Some(Command::Undo { id }) => {
            return APP.block_on(&shared, history::undo(&shared, memos, id));
        }
        Some(Command::Export { dir }) => {
            return APP.block_on(&shared, transfer::export(&shared, memos, dir));
        }
        Some(Command::Import { dir, dry_run }) => {
            return APP.block_on(&shared, transfer::import(&shared, memos, dir, dry_run));
        }
        #[cfg(feature = "file-readers")]
        Some(Command::ReadFile { job }) => {
            return crate::file_text::process::serve(&job)
                .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
        }
        Some(Command::Shared(command)) => Some(command),
        None => None,
    };
    let is_personal = !matches!(command, Some(cli::Command::Serve(_)));
    // No caller of `serve` may use the folder, so it lists no tool that needs one.
    memos.files.take_if(|_| !is_personal);
    APP.run::<Arguments>(command, &shared, || {
        server(&shared, settings::with_history(memos, is_personal)?)
    })
}

fn home_page(shared: &cli::Options) -> Result<String, Error> {
    address::home_page(shared.url()?).map_err(with_url_advice)
}

fn with_url_advice(error: Error) -> Error {
    error.advise("The address comes from MEMOS_URL or --url.")
}

fn server(shared: &cli::Options, options: Options) -> Result<Server, Error> {
    let url = home_page(shared)?;
    let backend = APP.backend(&url, shared)?;
    let options = settings::checked(options, &url)?;
    Ok(crate::server(backend, &options)?)
}
