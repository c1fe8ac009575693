//! Checking the settings at start, so that a mistake does not wait for the first call.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use memos_mcp_tools::Error;

use crate::{Options, address, history, zone};

/// The options for the Memos at `address`, with their paths and URLs completed.
pub(super) fn checked(mut options: Options, address: &str) -> Result<Options, Error> {
    zone::time_zone()?;
    options.address = Some(address.to_owned());
    options.file_reader = Some(std::env::current_exe().unwrap_or(env!("CARGO_PKG_NAME").into()));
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

/// The options with the history's folder settled, and seen to work. `by_default` is for the
/// commands that keep a history unless they are told not to.
pub(super) fn with_history(mut options: Options, by_default: bool) -> Result<Options, Error> {
    options.cache.get_or_insert(by_default);
    if let Some(folder) = history::folder(&options).as_deref().map(expand_home) {
        history::create_file(&folder).map_err(|error| {
            Error::other(format!(
                "The --history folder {} cannot be written: {error}. Name another, or use \
                 --history off.",
                folder.display()
            ))
        })?;
        options.history = Some(folder);
    } else if options.history.is_none() && by_default {
        let folder = memos_mcp_serve::state_folder(env!("CARGO_PKG_NAME")).ok();
        // A full disk may have room later, and until then a delete must be refused.
        let is_usable = |folder: &PathBuf| match history::create_file(folder) {
            Ok(_) => true,
            Err(error) => matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded),
        };
        options.history = folder.filter(is_usable);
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
