//! Does everyday jobs on a real Gitea through generated servers, and checks each through REST.

mod care;
mod curated;
mod four_tools;
mod instance;
mod jobs;

use std::{
    cell::Cell,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use self::instance::Gitea;
use crate::{client::Client, generated, workspace};

#[derive(clap::Args)]
pub struct Args {
    /// The Gitea binary, such as conda-forge's. It needs `git` beside it or on the PATH.
    #[arg(long, env = "GITEA_BIN", default_value = "gitea")]
    gitea: PathBuf,
    /// Try only the manual's curation, which compiles much faster than all of the API.
    #[arg(long)]
    curated_only: bool,
    /// Also use the four tools through the official clients. It needs Node and Python.
    #[arg(long, conflicts_with = "curated_only")]
    clients: bool,
}

#[tokio::main]
pub async fn run(args: Args) -> Result<()> {
    let gitea = Gitea::start(&args.gitea)?;
    let (document, files) = (gitea.save_document().await?, tempfile::tempdir()?);

    let curation = workspace::root().join("examples/gitea.toml");
    let binary = generated::build("gitea-curated", &document, Some(&curation))?;
    let server = Server::start(&binary, &gitea, files.path()).await?;
    curated::run(&gitea, &server).await?;

    if !args.curated_only {
        let binary = generated::build("gitea-all", &document, None)?;
        let server = Server::start(&binary, &gitea, files.path()).await?;
        let call = async |tool: &str, arguments| server.call(tool, arguments).await;
        jobs::run(&gitea, "direct", files.path(), &call).await?;
        println!("{} calls, the largest result {} bytes", server.calls.get(), server.largest.get());
        care::run(&gitea, "direct-care", &server, &call).await?;
        jobs::report("tell two people's writes apart", care::audit(&gitea, &binary).await)?;

        let files = tempfile::tempdir()?;
        let server = Server::start(&binary, &gitea, files.path()).await?;
        four_tools::run(&gitea, &server, files.path()).await?;
        if args.clients {
            four_tools::through_clients(&gitea, &binary)?;
        }
    }
    gitea.check_log()?;
    println!("no token is in Gitea's log");
    Ok(())
}

/// A generated server over stdio, with nothing set but its URL, its token and its folder.
pub struct Server {
    client: Client,
    calls: Cell<usize>,
    /// The bytes of the largest result.
    largest: Cell<usize>,
}

impl Server {
    async fn start(binary: &Path, gitea: &Gitea, files: &Path) -> Result<Self> {
        let name = binary.file_name().unwrap_or_default().to_string_lossy();
        let prefix = name.to_ascii_uppercase().replace('-', "_");
        let mut command = Command::new(binary);
        command.env_clear().env(format!("{prefix}_TOKEN"), &gitea.rest.token);
        command.args(["--url", &format!("{}/api/v1", gitea.rest.url), "--files"]).arg(files);
        let client = Client::stdio(command)?.initialized().await?;
        Ok(Self { client, calls: Cell::new(0), largest: Cell::new(0) })
    }

    /// A successful call's JSON, or its text as `{"text": …}`.
    async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        const BUDGET: usize = 25_000;
        let mut result = self.client.call(tool, arguments).await?;
        let text = result["content"][0]["text"].take();
        let bytes = text.as_str().map_or(0, str::len);
        ensure!(bytes <= BUDGET, "{tool} gave {bytes} bytes");
        self.calls.set(self.calls.get() + 1);
        self.largest.set(self.largest.get().max(bytes));
        Ok(result.get("structuredContent").cloned().unwrap_or_else(|| json!({ "text": text })))
    }
}
