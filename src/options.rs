//! The operator's choices that are particular to Memos.

use std::{path::PathBuf, sync::LazyLock};

use memos_mcp_tools::Context;

/// The file that marks a folder as an export.
pub(crate) const EXPORT_LEDGER: &str = ".memos-export";

/// Which tools there are, and what they may do.
///
/// Later versions add fields, so end a literal with `..Default::default()`.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), group(id = "memos"))]
pub struct Options {
    /// Which set of tools to offer
    #[cfg_attr(feature = "cli", arg(long, global = true, value_enum, default_value_t))]
    pub profile: Profile,
    /// The folder for `attach_file`, `export_notes` and `import_notes`, over stdio and the shell
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "DIR"))]
    pub files: Option<PathBuf>,
    /// Let an admin's token change and delete other people's memos
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    pub edit_others: bool,
    /// Keep memos with these tags or their children from the model, with their comments and files
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "A,B"))]
    pub hide_tags: Vec<String>,
    /// Creating and editing at up to this audience is not risky. Widening a memo still is
    #[cfg_attr(feature = "cli", arg(long, global = true, value_enum, default_value_t))]
    pub trusted: Trusted,
    /// Read public memos with no token, over stdio and the shell
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    pub anonymous: bool,
    /// Where people open Memos, for the links in results and arguments
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "URL"))]
    pub web_url: Option<String>,
    /// The folder in which changes are kept for undo, or `off`. Over stdio and the shell, the
    /// default is the user's state folder
    #[cfg(feature = "history")]
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "DIR"))]
    pub history: Option<PathBuf>,
    /// How many days changes are kept. The default is 30
    #[cfg(feature = "history")]
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "N"))]
    #[cfg_attr(feature = "cli", arg(value_parser = clap::value_parser!(u16).range(1..)))]
    pub history_days: Option<u16>,
    /// Whether search keeps a sealed copy of the notes beside the history. Over stdio and the
    /// shell, the default is on
    #[cfg(feature = "history")]
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "on|off"))]
    #[cfg_attr(feature = "cli", arg(value_parser = clap::builder::BoolishValueParser::new()))]
    #[cfg_attr(feature = "cli", arg(hide_possible_values = true))]
    pub cache: Option<bool>,
    /// Read the text in your own pictures and scans with `tesseract`, in these languages, such as
    /// eng+deu
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "LANGUAGES"))]
    pub ocr: Option<String>,
    /// A `memos-mcp` program, to read files in child processes with limits on time and memory.
    /// Without one, they are read in this process.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub file_reader: Option<PathBuf>,
    /// Where the backend reaches Memos. It tells this Memos' locks and history from another's.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub address: Option<String>,
}

impl Options {
    pub(crate) fn of(cx: &Context) -> &Self {
        static DEFAULT: LazyLock<Options> = LazyLock::new(Options::default);
        cx.get().unwrap_or(&DEFAULT)
    }
}

/// A set of tools. Both have the task tools.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Profile {
    /// One tool for each operation of the API
    #[default]
    Api,
    /// The tools of the server that Memos had built in up to 0.29
    Notes,
}

/// The widest audience that may be written to without asking.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Trusted {
    /// Only the person
    #[default]
    Private,
    /// The members of a Space
    Space,
    /// Every signed-in user
    Protected,
}
