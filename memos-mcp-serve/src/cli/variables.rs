//! Saying at start which of a generated server's variables are set to no effect.

use memos_mcp_tools::{Credentials, Error, Tools};

/// The variables that are neither a flag's nor a credential.
const OTHERS: [&str; 2] = ["HEADERS", "OAUTH_KEY"];

/// Logs a warning for each. `is_remote` says that callers bring their own credentials.
pub fn warn_of_unused(
    prefix: &str,
    command: &clap::Command,
    tools: &Tools,
    is_remote: bool,
) -> Result<(), Error> {
    let flags = command.get_subcommands().chain([command]).flat_map(clap::Command::get_arguments);
    let flags: Vec<_> = flags.filter_map(clap::Arg::get_env).collect();
    let credentials = Credentials::variables(prefix, tools.schemes());
    for (variable, value) in std::env::vars_os() {
        let name = variable.to_string_lossy();
        let Some(ending) = name.strip_prefix(&format!("{prefix}_")) else { continue };
        if value.is_empty() || OTHERS.contains(&ending) || flags.contains(&&*variable) {
            continue;
        }
        if !credentials.iter().any(|known| *known == name) {
            tracing::warn!("{name} is set, but it is no setting and no tool's credential");
        } else if is_remote {
            tracing::warn!("{name} is set but will never be sent: `serve` uses each caller's own");
        }
    }
    if !is_remote {
        for unsent in Credentials::from_env(prefix, tools.schemes())?.unsent(prefix, tools) {
            tracing::warn!("{unsent}");
        }
    }
    Ok(())
}
