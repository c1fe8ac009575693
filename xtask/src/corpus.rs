//! Generates, compiles and calls every operation of a folder of real documents.
//!
//! Each tool is called with its required arguments and with all of them. A recorder on loopback
//! takes the requests, and another project's validator checks them against the original document.
//! The recorder then answers with replies made from the document's schemas, and with ones that
//! differ from them. All of their data must reach the caller, within the output schema.

mod calls;
mod portable;
mod recorder;
mod replies;
mod sample;
mod validator;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, ensure};
use memos_mcp_codegen::{Checked, document::Document};

use self::{recorder::Recorder, validator::Validator};
use crate::{generated, python, workspace};

/// With `--small`, a document with more types than this is only generated.
const SMALL_TYPES: usize = 150;

/// The calls that are known not to pass, each with its cause.
const GAPS: &str = include_str!("corpus/gaps.txt");

#[derive(clap::Args)]
pub struct Args {
    /// Documents, or folders of them. The default is the corpus beside the repository.
    documents: Vec<PathBuf>,
    /// Compile and call only the small documents, as CI does.
    #[arg(long)]
    small: bool,
    /// Show every attempt that fails, with its arguments.
    #[arg(long)]
    verbose: bool,
}

/// A call or a schema that is not as it should be.
struct Failure {
    tool: String,
    /// `schema`, `reply`, or the arguments that were given: `required` or `all`.
    check: &'static str,
    cause: String,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<()> {
    let beside = workspace::root().join("../shared/specs");
    ensure!(
        !args.documents.is_empty() || beside.is_dir(),
        "there is no corpus beside the repository: name a folder of documents"
    );
    let places = if args.documents.is_empty() { &[beside][..] } else { &args.documents };
    let mut documents = Vec::new();
    for place in places {
        documents.extend(documents_in(&std::path::absolute(place)?, 2)?);
    }
    ensure!(!documents.is_empty(), "no document was found");
    let corpus =
        Corpus { python: python::install("corpus")?, recorder: Recorder::start().await?, args };
    println!(
        "| Document | Operations | Tools | Untyped values | Calls | Valid | At first try \
         | Replies | Delivered | Generate (s) | Compile (s) |\n|---|{}",
        "--:|".repeat(10)
    );
    let mut problems = Vec::new();
    for path in documents {
        let failed = |error| vec![format!("{}: {error:#}", path.display())];
        problems.extend(corpus.check(&path).await.unwrap_or_else(failed));
    }
    ensure!(problems.is_empty(), "{}\n{} problems", problems.join("\n"), problems.len());
    Ok(())
}

/// The documents at most `levels` down. A document of many files has its root in its own folder.
fn documents_in(path: &Path, levels: usize) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    if !path.is_dir() {
        let extension = path.extension().and_then(OsStr::to_str);
        found.extend(matches!(extension, Some("json" | "yaml" | "yml")).then(|| path.to_owned()));
    } else if levels > 0 {
        for entry in fs::read_dir(path)? {
            found.extend(documents_in(&entry?.path(), levels - 1)?);
        }
    }
    found.sort();
    Ok(found)
}

struct Corpus {
    args: Args,
    python: PathBuf,
    recorder: Recorder,
}

impl Corpus {
    /// Prints the document's row, and returns what is wrong beyond the known gaps.
    async fn check(&self, path: &Path) -> Result<Vec<String>> {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let name = file.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next();
        let name = name.unwrap_or_default().to_ascii_lowercase();

        let started = Instant::now();
        let document = Document::load(path)?;
        let checked = Checked::all(&document);
        checked.expand()?;
        let generate = started.elapsed().as_secs_f64();
        let (operations, tools) = (checked.listings().len(), checked.tools());
        let row = format!("| {name} | {operations} | {tools} | {}", checked.untyped_places());
        if self.args.small && checked.types() > SMALL_TYPES {
            println!("{row} | | | | | | {generate:.1} | |");
            return Ok(Vec::new());
        }

        let started = Instant::now();
        let binary = generated::build(&format!("corpus-{name}"), path, None)?;
        let compile = started.elapsed().as_secs_f64();
        let validator = Validator::start(&self.python, path)?;
        let calls::Tally { calls, valid, at_first_try, replies, delivered, failures } =
            calls::call_all(
                &binary,
                document.root(),
                &checked,
                &self.recorder,
                validator,
                self.args.verbose,
            )
            .await?;
        let counts = format!("{calls} | {valid} | {at_first_try} | {replies} | {delivered}");
        println!("{row} | {counts} | {generate:.1} | {compile:.0} |");
        Ok(against_gaps(&name, failures))
    }
}

/// The failures that are not known gaps, and the gaps that have closed.
fn against_gaps(document: &str, failures: Vec<Failure>) -> Vec<String> {
    let mut gaps: Vec<_> =
        GAPS.lines().filter(|it| it.split(' ').next() == Some(document)).collect();
    let mut problems = Vec::new();
    for Failure { tool, check, cause } in failures {
        let entry = format!("{document} {tool} {check}");
        match gaps.iter().position(|gap| *gap == entry) {
            Some(known) => drop(gaps.remove(known)),
            None => problems.push(format!("{entry}: {cause}")),
        }
    }
    problems
        .extend(gaps.iter().map(|gap| format!("{gap}: passes now, so remove it from gaps.txt")));
    problems
}
