//! Where a new project gets the generator and the runtime.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use memos_mcp_codegen::report::{Diagnostic, Report};

use super::project::quoted;

pub enum Crates {
    Checkout(PathBuf),
    Git { url: String, revision: Option<String> },
    Registry,
}

impl Crates {
    /// What was given, or else the source that this command was built from.
    pub fn find(given: Option<&str>) -> Result<Self, Report> {
        let checkout = |root: &Path| {
            root.canonicalize().ok().filter(|it| it.join("memos-mcp-tools/Cargo.toml").exists())
        };
        match given {
            Some(url) if url.contains("://") => {
                Ok(Self::Git { url: url.to_owned(), revision: None })
            }
            Some(path) => checkout(Path::new(path)).map(Self::Checkout).ok_or_else(|| {
                Diagnostic::error(format!("`{path}` is not a checkout of memos-mcp"))
                    .help("give the folder that holds `memos-mcp-tools`, or a URL with its scheme")
                    .into()
            }),
            None => Ok(match checkout(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")) {
                Some(root) => Self::published(&root).unwrap_or(Self::Checkout(root)),
                None => Self::Registry,
            }),
        }
    }

    /// A clone's origin, if that has exactly what the clone has.
    fn published(root: &Path) -> Option<Self> {
        let git = |arguments: &str| {
            let output =
                Command::new("git").current_dir(root).args(arguments.split(' ')).output().ok()?;
            output
                .status
                .success()
                .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        let url = match git("config remote.origin.url")? {
            url if url.starts_with("git@") => format!("ssh://{}", url.replacen(':', "/", 1)),
            // A URL with a user in it may have a password too.
            url if url.starts_with("https://") && !url.contains('@') => url,
            _ => return None,
        };
        let is_pushed = !git("branch --remotes --contains HEAD origin/*")?.is_empty();
        let is_clean = git("status --porcelain --untracked-files=no")?.is_empty();
        (is_pushed && is_clean).then(|| Self::Git { url, revision: git("rev-parse HEAD") })
    }

    /// The keys of a dependency on one of the packages.
    pub fn source(&self, package: &str) -> String {
        match self {
            Self::Checkout(root) => {
                format!("path = {}", quoted(&root.join(package).to_string_lossy()))
            }
            Self::Git { url, revision: None } => format!("git = {}", quoted(url)),
            Self::Git { url, revision: Some(it) } => {
                format!("git = {}, rev = {}", quoted(url), quoted(it))
            }
            Self::Registry => format!("version = {}", quoted(env!("CARGO_PKG_VERSION"))),
        }
    }
}
