//! Where a program keeps its own files between runs.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use memos_mcp_tools::Error;

/// The user's folder for the state of the program called `name`. It may not exist yet.
///
/// That is `$XDG_STATE_HOME/NAME`, or else `~/.local/state/NAME`. On Windows it is
/// `%LOCALAPPDATA%\NAME`.
///
/// ```
/// assert!(memos_mcp_serve::state_folder("my-server")?.ends_with("my-server"));
/// # Ok::<(), memos_mcp_tools::Error>(())
/// ```
pub fn state_folder(name: &str) -> Result<PathBuf, Error> {
    let folders = etcetera::choose_base_strategy()
        .map_err(|_| Error::other("This user has no home folder to keep files in. Set HOME."))?;
    // Windows has no state folder. What etcetera calls its cache is the local application data.
    Ok(folders.state_dir().unwrap_or_else(|| folders.cache_dir()).join(name))
}
