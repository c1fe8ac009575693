//! Checking the settings at start, so that a mistake does not wait for the first call.

use std::path::{Path, PathBuf};

use memos_mcp_tools::Error;

use crate::{Options, address, zone};

/// The options for the Memos at `address`, with their paths and URLs completed.
pub(super) fn checked(mut options: Options, address: &str) -> Result<Options, Error> {
    zone::time_zone()?;
    options.address = Some(address.to_owned());
    if let Some(url) = &mut options.web_url {
        *url = address::home_page(url).map_err(|error| error.advise("It is that of --web-url."))?;
    }
    if let Some(folder) = &mut options.files {
        *folder = expand_home(folder);
        std::fs::read_dir(&folder).map_err(|error| {
            Error::other(format!(
                "The --files folder {} cannot be read: {error}. Name a folder that exists.",
                folder.display()
            ))
        })?;
    }
    Ok(options)
}

/// A client's settings reach us through no shell, so nothing else expands `~`.
fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
