//! The `memos-mcp-codegen` command.

mod command;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    command::Command::parse().run().unwrap_or_else(|report| {
        eprintln!("{report}");
        ExitCode::FAILURE
    })
}
