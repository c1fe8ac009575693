//! The command line: its arguments, and what each command prints.

mod crates;
mod files;
mod next_steps;
mod project;
mod readme;
mod tags;
mod update;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Args, Parser};
use memos_mcp_codegen::{
    Checked, Inputs, Listing,
    document::Document,
    report::{Diagnostic, Report, Source},
};

/// Past this many types, compiling them is worth a warning.
const MANY_TYPES: usize = 1000;

/// Generates typed MCP tools from an OpenAPI document and a curation file.
///
/// SPEC is OpenAPI 3.0 or 3.1 or Swagger 2.0, as YAML or JSON, or a folder of .proto files.
#[derive(Parser)]
#[command(version)]
pub enum Command {
    /// Show each operation with its tool's name, or the reason why it cannot be a tool
    List {
        /// The API's document
        spec: PathBuf,
        /// Print an array of {operation, tool, unsupported}
        #[arg(long)]
        json: bool,
    },
    /// Check a document and a curation as a build would
    Check {
        /// The API's document
        spec: PathBuf,
        #[command(flatten)]
        selection: Selection,
    },
    /// Print the Rust that a build would generate
    Expand {
        /// The API's document
        spec: PathBuf,
        #[command(flatten)]
        selection: Selection,
    },
    /// Show what a change of the API does to the tools, and exit with 1 if it breaks one
    Diff {
        /// The document that the tools were made from
        old: PathBuf,
        /// The changed document
        new: PathBuf,
        /// Count only changes to the tools of this curation as breaks
        #[arg(long, value_name = "FILE")]
        tools: Option<PathBuf>,
    },
    /// Write a project that serves an API's operations as MCP tools
    New(project::Project),
    /// Move a project to a new version of its document, and say what is new and gone
    Update(update::Update),
}

#[derive(Args)]
#[group(required = true, multiple = true)]
pub struct Selection {
    /// The curation file that chooses the operations
    #[arg(long, value_name = "FILE", conflicts_with_all = ["all", "tags"])]
    tools: Option<PathBuf>,
    /// Take every operation that can be a tool
    #[arg(long)]
    all: bool,
    /// Take only the operations with one of these tags, with commas between
    #[arg(long, alias = "tag", value_name = "TAGS", value_delimiter = ',')]
    tags: Vec<String>,
}

impl Command {
    pub fn run(self) -> Result<ExitCode, Report> {
        match self {
            Self::List { spec, json } => {
                let document = Document::load(spec)?;
                warn(&document.warnings());
                let checked = Checked::all(&document);
                print(&if json {
                    as_json(checked.listings())
                } else {
                    as_table(checked.listings())
                })?;
            }
            Self::Check { spec, selection } => {
                let inputs = selection.load(&spec)?;
                let checked = check(&inputs)?;
                print(&format!("{}{}", summary(&checked), checked.advice()))?;
            }
            Self::Expand { spec, selection } => print(&check(&selection.load(&spec)?)?.expand()?)?,
            Self::Diff { old, new, tools } => {
                let diff = Inputs::load(&old, tools.as_deref())?.diff(&Document::load(new)?)?;
                print(&diff.to_string())?;
                if diff.breaks() {
                    return Ok(ExitCode::FAILURE);
                }
            }
            Self::New(project) => print(&project.write()?)?,
            Self::Update(update) => update.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Selection {
    fn load(&self, spec: &Path) -> Result<Inputs, Report> {
        let mut inputs = Inputs::load(spec, self.tools.as_deref())?;
        if !self.tags.is_empty() {
            let listings = tags::tagged(&inputs.document, &self.tags)?;
            inputs.curation = Some(Source::new("tools.toml", project::curation(&listings)));
        }
        Ok(inputs)
    }
}

/// Checks the inputs, and warns of what a user would not expect.
fn check(inputs: &Inputs) -> Result<Checked<'_>, Report> {
    let checked = inputs.check()?;
    warn(&inputs.document.warnings());
    warn(checked.warnings());
    warn(&checked.curation_warnings);
    let skipped =
        checked.listings().iter().filter_map(|Listing { operation, unsupported, .. }| {
            Some(Diagnostic::warning(format!(
                "`{operation}` is left out: {}",
                unsupported.as_ref()?
            )))
        });
    let size = (checked.types() > MANY_TYPES).then(|| {
        Diagnostic::warning(format!(
            "{} types take minutes and gigabytes to compile",
            checked.types()
        ))
        .help(
            "start from fewer with `--tags`, or keep only the tools that you need in the curation",
        )
    });
    warn(&skipped.chain(size).collect());
    Ok(checked)
}

fn summary(checked: &Checked) -> String {
    let count =
        |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    format!(
        "{} from {}, {}, {}\n",
        count(checked.tools(), "tool"),
        count(checked.listings().len(), "operation"),
        count(checked.types(), "type"),
        count(checked.untyped_places(), "untyped value"),
    )
}

fn as_json(listings: &[Listing]) -> String {
    format!("{:#}\n", serde_json::json!(listings))
}

fn as_table(listings: &[Listing]) -> String {
    let width = |cell: fn(&Listing) -> &str| {
        listings.iter().map(|it| cell(it).len()).max().unwrap_or(0).min(60)
    };
    let (tools, operations) = (width(|it| &it.tool), width(|it| &it.operation));
    let row = |Listing { operation, tool, unsupported, route, .. }: &Listing| {
        let route = if route == operation { "" } else { route };
        let reason =
            unsupported.as_ref().map(|why| format!("  unsupported: {why}")).unwrap_or_default();
        let row = format!("{tool:tools$}  {operation:operations$}  {route}");
        one_line(&format!("{}{reason}", row.trim_end())) + "\n"
    };
    listings.iter().map(row).collect()
}

/// Keeps a document's text from starting a line of its own or steering a terminal.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn warn(report: &Report) {
    if !report.is_empty() {
        eprintln!("{report}");
    }
}

fn print(text: &str) -> Result<(), Report> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}
