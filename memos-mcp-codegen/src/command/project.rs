//! `new`: writes a project that serves an API's tools.

use std::{fs, path::PathBuf};

use clap::Args;
use heck::ToShoutySnakeCase;
use memos_mcp_codegen::{
    Checked, Listing, Sample,
    document::Document,
    report::{Diagnostic, Report},
};

use super::{Selection, check, crates::Crates, files, next_steps, one_line, readme};

/// Names that Cargo refuses for a binary, or that the project's dependencies have.
const TAKEN: [&str; 7] = [
    "build",
    "deps",
    "examples",
    "incremental",
    "memos-mcp-codegen",
    "memos-mcp-serve",
    "memos-mcp-tools",
];

#[derive(Args)]
pub struct Project {
    /// The folder to make, which also names the binary
    dir: PathBuf,
    /// The API's document, which is copied into the project
    #[arg(long)]
    spec: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// A checkout or git URL of memos-mcp [default: the source that this command was built from]
    #[arg(long, value_name = "PATH_OR_GIT_URL")]
    crates: Option<String>,
}

impl Project {
    /// Writes nothing unless everything checks. Returns what to tell the user.
    pub fn write(&self) -> Result<String, Report> {
        let name = self.name()?;
        let crates = Crates::find(self.crates.as_deref())?;
        let inputs = self.selection.load(&self.spec)?;
        let checked = check(&inputs)?;
        let spec = files::copy_document(&inputs.document, &self.dir)?;
        if let Crates::Checkout(root) = &crates
            && root.join("Cargo.lock").exists()
        {
            // The versions that the checkout is tested with.
            files::copy(&root.join("Cargo.lock"), &self.dir.join("Cargo.lock"))?;
        }
        let curation = match &inputs.curation {
            Some(source) => source.text().to_owned(),
            None => curation(checked.listings()),
        };
        let prefix = name.to_shouty_snake_case();
        let default_url = checked.server_url().filter(|url| is_complete(url));
        let url = example_url(checked.server_url());
        let about = format!("MCP tools for the API at --url, such as {url}");
        let texts = [
            (".gitignore", "/target\n".to_owned()),
            ("tools.toml", curation),
            ("src/tests.rs", test(&checked)),
            (
                "Cargo.toml",
                format!(
                    include_str!("templates/Cargo.toml.in"),
                    name = name,
                    codegen = crates.source("memos-mcp-codegen"),
                    serve = crates.source("memos-mcp-serve"),
                    tools = crates.source("memos-mcp-tools"),
                    features = features(&inputs.document),
                ),
            ),
            ("build.rs", format!(include_str!("templates/build.rs.in"), spec = spec)),
            (
                "src/main.rs",
                format!(
                    include_str!("templates/main.rs.in"),
                    about = about,
                    prefix = prefix,
                    default_url = if default_url.is_some() { "api::SERVER_URL" } else { "None" },
                ),
            ),
            (
                "README.md",
                format!(
                    include_str!("templates/README.md.in"),
                    name = name,
                    prefix = prefix,
                    spec = spec,
                    url = url,
                    credentials = readme::credentials(&prefix, &checked),
                ),
            ),
        ];
        for (path, text) in texts {
            files::write(&self.dir.join(path), text)?;
        }
        Ok(next_steps::after_new(&self.dir, &prefix, &url, &crates, &inputs.document, &checked))
    }

    fn name(&self) -> Result<String, Report> {
        let dir = self.dir.display();
        if self.dir.is_file() || fs::read_dir(&self.dir).is_ok_and(|mut dir| dir.next().is_some()) {
            let error = Diagnostic::error(format!("`{dir}` exists and is not an empty folder"));
            return Err(error.help("name a new folder").into());
        }
        let absolute = std::path::absolute(&self.dir).unwrap_or_default();
        let name = absolute.file_name().unwrap_or_default().to_string_lossy();
        let is_fit = name.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
        if !is_fit || TAKEN.contains(&&*name) {
            let error = Diagnostic::error(format!("a Rust binary cannot be called `{name}`"));
            return Err(error.help("give the folder a name such as `books-mcp`").into());
        }
        Ok(name.into_owned())
    }
}

/// What the generator needs, beyond OpenAPI, to read this document.
fn features(document: &Document) -> &'static str {
    if document.path().is_dir() {
        ", features = [\"proto\"]"
    } else if document.is_overlaid() {
        ", features = [\"overlay\"]"
    } else {
        ""
    }
}

pub fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn test(checked: &Checked) -> String {
    let Some(Sample { tool, arguments, request, reply, pointer }) = checked.sample() else {
        return "// `memos_mcp_serve::testing::call` calls a tool against a canned reply.\n"
            .to_owned();
    };
    let check = pointer
        .map(|it| format!("    assert_eq!(result.pointer({it:?}), Some(&json!(\"example\")));\n"));
    format!(
        include_str!("templates/tests.rs.in"),
        tool = tool,
        arguments = arguments,
        request = request,
        reply = reply,
        check = check.as_deref().unwrap_or("    assert!(result.is_object());\n"),
    )
}

pub fn curation(listings: &[Listing]) -> String {
    let table =
        |Listing { operation, tool, unsupported, route, inferred }: &Listing| match unsupported {
            Some(reason) => {
                format!("\n# {}\n", one_line(&format!("`{operation}` is left out: {reason}")))
            }
            None => {
                let route = if route == operation {
                    String::new()
                } else {
                    format!("# {}\n", one_line(route))
                };
                format!(
                    "\n{route}[[tool]]\noperation = {}\nname = {}\n{}",
                    quoted(operation),
                    quoted(tool),
                    inferred.iter().map(|line| format!("{line}\n")).collect::<String>(),
                )
            }
        };
    include_str!("templates/tools.toml.in").to_owned()
        + &listings.iter().map(table).collect::<String>()
}

fn is_complete(url: &str) -> bool {
    (url.starts_with("http://") || url.starts_with("https://")) && !url.contains('{')
}

/// A document's server may be only the path of the API on some host.
fn example_url(server: Option<&str>) -> String {
    one_line(&match server {
        Some(url) if is_complete(url) => url.to_owned(),
        Some(path) if path.starts_with('/') && !path.starts_with("//") => {
            format!("http://localhost:8080{path}")
        }
        _ => "http://localhost:8080".to_owned(),
    })
}
