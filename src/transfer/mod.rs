//! Notes in and out, as a folder of Markdown files. No text passes through a model.

mod export;
mod format;
mod import;

use std::{io, path::Path};

use cap_std::{ambient_authority, fs::Dir};
use memos_mcp_tools::{Context, Cut, Error, Hints, NameClash, ToolInfo, Tools, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Options,
    api::{MemoListMemosInput, State},
    client,
    tasks::walk::Walk,
};

const EXPORT: ToolInfo = ToolInfo {
    name: "export_notes",
    title: "Export Notes",
    description: "Save all your memos as Markdown files, with their files and comments. A repeat \
                  writes only what changed.",
    toolset: "memos",
    hints: Hints::REPLACE,
};

pub(crate) const IMPORT: ToolInfo = ToolInfo {
    name: "import_notes",
    title: "Import Notes",
    description: "Make private memos of a folder of Markdown files, such as an export or an \
                  Obsidian vault. A repeat adds only what is missing.",
    toolset: "memos",
    hints: Hints::ENSURE,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExportInput {
    /// A folder in the server's --files folder.
    pub path: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ImportInput {
    /// A folder in the server's --files folder.
    path: String,
    /// Only say what would happen.
    dry_run: Option<bool>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Summary {
    /// The memos and comments that were written.
    pub notes: usize,
    pub files: usize,
    pub unchanged: usize,
    /// How many of the imported notes others could read before. All are private now.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub were_shared: usize,
    /// Left out for a hidden tag.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub hidden: usize,
    /// Notes from earlier exports that stay, although their memos are deleted or hidden.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub gone: usize,
    pub failed: Vec<Remark>,
    /// Left out on purpose.
    pub skipped: Vec<Remark>,
    pub warnings: Vec<Remark>,
    /// Why the run ended early. A repeat goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Remark {
    pub file: String,
    pub why: String,
}

impl Remark {
    fn new(file: &str, why: impl ToString) -> Self {
        Self { file: file.to_owned(), why: why.to_string() }
    }
}

/// Adds the tools, if the operator has named a folder for them.
pub(crate) fn add(tools: &mut Tools, options: &Options) -> Result<(), NameClash> {
    if options.files.is_some() {
        tools.add(EXPORT, export_notes)?.add(IMPORT, import_notes)?;
    }
    Ok(())
}

pub(crate) async fn export_notes(cx: Context, input: ExportInput) -> Result<Summary, Error> {
    if cx.caller().dry_run {
        return Err(Error::refused("An export has no dry run. It changes nothing in Memos."));
    }
    client::me(&cx).await?;
    let folder = open(&cx, &input.path, |files, path| {
        files.create_dir_all(path)?;
        files.open_dir(path)
    })?;
    Box::pin(export::run(&cx, folder)).await
}

async fn import_notes(cx: Context, input: ImportInput) -> Result<Summary, Error> {
    let folder = open(&cx, &input.path, |files, path| files.open_dir(path))?;
    let is_dry = input.dry_run == Some(true) || cx.caller().dry_run;
    Box::pin(import::run(&cx, folder, is_dry)).await
}

/// The system resolves each path beneath the folder, so neither `..` nor a symbolic link leads out.
fn open(
    cx: &Context,
    path: &str,
    open_within: impl Fn(&Dir, &Path) -> io::Result<Dir>,
) -> Result<Dir, Error> {
    let Some(files) = Options::of(cx).files.as_ref().filter(|_| cx.is_local()) else {
        return Err(Error::refused("Only a client on the server's own machine can use its files."));
    };
    for list in ["/warnings", "/skipped", "/failed"] {
        cx.may_cut(Cut::list(list, "The memos-mcp command prints them all."));
    }
    let opened = std::path::absolute(files).and_then(|files| {
        let within = Path::new(path).strip_prefix(&files).unwrap_or(Path::new(path));
        open_within(
            &Dir::open_ambient_dir(files, ambient_authority())?,
            &Path::new(".").join(within),
        )
    });
    opened.map_err(|error| {
        let files = files.display();
        Error::arguments(format!("{path:?} cannot be opened: {error}. Name a folder in {files}."))
    })
}

/// The listings of the caller's own memos: the active ones, and the archived ones.
async fn own_memos(cx: &Context) -> Result<[Walk<'_>; 2], Error> {
    const FIRST_PAGE: usize = 250;
    let filter = Some(format!("creator == {}", client::quote(&client::me(cx).await?.name)));
    Ok([None, Some(State::Archived)].map(|state| {
        let listing = MemoListMemosInput { filter: filter.clone(), state, ..Default::default() };
        Walk::new(cx, listing, FIRST_PAGE)
    }))
}

/// Call this between notes. Files are read and written on the thread that other calls need too.
async fn take_turns(cx: &Context) -> Result<(), Error> {
    tokio::task::yield_now().await;
    if cx.is_cancelled() || cx.time_left().is_some_and(|left| left.is_zero()) {
        return Err(Error::other("It was cancelled, or ran out of time."));
    }
    Ok(())
}
