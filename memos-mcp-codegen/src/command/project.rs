//! `new`: writes a project that serves an API's tools.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use clap::Args;
use heck::ToShoutySnakeCase;
use memos_mcp_codegen::{
    Listing,
    document::Document,
    report::{Diagnostic, Report},
};

use super::{Selection, check, next_steps, one_line, readme};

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

/// Where a project gets the generator and the runtime.
enum Crates {
    Checkout(PathBuf),
    Git(String),
    Registry,
}

impl Project {
    /// Writes nothing unless everything checks. Returns what to tell the user.
    pub fn write(&self) -> Result<String, Report> {
        let name = self.name()?;
        let crates = Crates::find(self.crates.as_deref())?;
        let inputs = self.selection.load(&self.spec)?;
        let checked = check(&inputs)?;
        let (spec, mut copies) = copies(&inputs.document)?;
        if let Crates::Checkout(root) = &crates {
            // The versions that the checkout is tested with.
            let lock = root.join("Cargo.lock");
            copies.extend(lock.exists().then(|| (lock, "Cargo.lock".into())));
        }
        let curation = match &inputs.curation {
            Some(source) => source.text().to_owned(),
            None => curation(checked.listings()),
        };
        let prefix = name.to_shouty_snake_case();
        let default_url = checked.server_url().filter(|url| is_complete(url));
        let url = example_url(checked.server_url());
        let about = format!("MCP tools for the API at --url, such as {url}");
        let files = [
            (".gitignore", "/target\n".to_owned()),
            ("tools.toml", curation),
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
        for (from, to) in copies {
            let bytes = fs::read(&from).map_err(|error| failure("read", &from, &error))?;
            self.create(&to, &bytes)?;
        }
        for (path, text) in files {
            self.create(Path::new(path), text.as_bytes())?;
        }
        Ok(next_steps::after_new(&self.dir, &prefix, &url, &inputs.document, &checked))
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

    fn create(&self, path: &Path, bytes: &[u8]) -> Result<(), Report> {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.dir))
            .and_then(|()| fs::write(&path, bytes))
            .map_err(|error| failure("write", &path, &error))
    }
}

impl Crates {
    fn find(given: Option<&str>) -> Result<Self, Report> {
        let checkout = |root: &Path| {
            let root = root.canonicalize().ok()?;
            root.join("memos-mcp-tools/Cargo.toml").exists().then_some(Self::Checkout(root))
        };
        match given {
            Some(url) if url.contains("://") => Ok(Self::Git(url.to_owned())),
            Some(path) => checkout(Path::new(path)).ok_or_else(|| {
                Diagnostic::error(format!("`{path}` is not a checkout of memos-mcp"))
                    .help("give the folder that holds `memos-mcp-tools`, or a URL with its scheme")
                    .into()
            }),
            None => Ok(checkout(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))
                .unwrap_or(Self::Registry)),
        }
    }

    fn source(&self, package: &str) -> String {
        match self {
            Self::Checkout(root) => {
                format!("path = {}", quoted(&root.join(package).to_string_lossy()))
            }
            Self::Git(url) => format!("git = {}", quoted(url)),
            Self::Registry => format!("version = {}", quoted(env!("CARGO_PKG_VERSION"))),
        }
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

fn failure(verb: &str, path: &Path, error: &io::Error) -> Report {
    Diagnostic::error(format!("cannot {verb} `{}`: {error}", path.display())).into()
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// The document's path in the project, and each of its files with its place there.
fn copies(document: &Document) -> Result<(String, Vec<(PathBuf, PathBuf)>), Report> {
    let root =
        document.path().canonicalize().map_err(|error| failure("read", document.path(), &error))?;
    let files = document.files().iter().filter_map(|file| file.canonicalize().ok());
    let files: Vec<_> = files.filter(|file| file.is_file()).collect();
    let holds_all = |dir: &&Path| dir.is_dir() && files.iter().all(|file| file.starts_with(dir));
    let common = root.ancestors().find(holds_all).unwrap_or(&root);
    let place = |file: &Path| Path::new("api").join(file.strip_prefix(common).unwrap_or(file));
    let spec = place(&root).iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    Ok((spec, files.iter().map(|file| (file.clone(), place(file))).collect()))
}

pub fn curation(listings: &[Listing]) -> String {
    let table =
        |Listing { operation, tool, unsupported, route, inferred }: &Listing| match unsupported {
            Some(reason) => {
                format!("\n# {}\n", one_line(&format!("`{operation}` cannot be a tool: {reason}")))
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
