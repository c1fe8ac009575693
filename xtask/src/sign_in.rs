//! Signs in to `serve --oauth` through the official clients and Chromium, on a real Memos.
//!
//! Each client prints the URL that a person would open. Chromium fills in the page, and the client
//! is given the URL that the browser returned to. It runs on loopback, and then behind nginx.
//! The clients that cannot be run have their requests sent by the service tests.

mod nginx;

use std::{
    env,
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use xshell::cmd;

use crate::{
    conformance,
    instance::{
        process::free_address,
        real::{self, RealMemos},
        rest::Rest,
    },
    interop::Scripts,
    served::{self, Served},
    workspace,
};

#[derive(clap::Args)]
pub struct Args {
    /// Chromium or Chrome, by its path or its name on the PATH.
    #[arg(long, value_name = "PROGRAM", default_value = "chromium")]
    browser: PathBuf,
}

#[tokio::main]
pub async fn run(Args { browser }: Args) -> Result<()> {
    let path = env::var_os("PATH").unwrap_or_default();
    let browser = env::split_paths(&path).map(|dir| dir.join(&browser)).find(|it| it.is_file());
    let browser = browser.context("this needs Chromium: install it, or give --browser")?;
    let scripts = Scripts::install()?;
    conformance::require_node(&scripts.sh)?;
    let binary = workspace::binary("memos-mcp", false)?;
    let sh = workspace::shell()?;
    cmd!(sh, "cargo test --workspace --test service -- sign_in::")
        .env("MEMOS_TEST", "live")
        .run()?;

    let memos = RealMemos::start(&real::binary()).await;
    let callback = served::router(axum::Router::new().fallback("Back")).await? + "/callback";
    let serve = |flags: &[&str]| {
        let mut command = Command::new(&binary);
        command.env_clear().env("MEMOS_OAUTH_KEY", "a key that is used for one run only");
        Served::of(command.args(["serve", "--oauth", "--url", &memos.url]).args(flags))
    };
    let (address, folder) = (free_address(), tempfile::tempdir()?);
    let public = format!("https://localhost:{}/notes/mcp", address.port());
    let (direct, proxied) = (serve(&[])?, serve(&["--public-url", &public])?);
    let upstream = proxied.url.trim_start_matches("http://").trim_end_matches("/mcp");
    let _nginx = nginx::start(folder.path(), address, upstream)?;

    let mut flows = Flows { scripts, browser, memos, callback, certificate: None };
    flows.run_all("direct", &direct.url, &direct).await?;
    flows.certificate = Some(folder.path().join(nginx::CERTIFICATE));
    flows.run_all("nginx", &public, &proxied).await
}

struct Flows {
    scripts: Scripts,
    browser: PathBuf,
    memos: RealMemos,
    /// For the clients that do not listen themselves.
    callback: String,
    certificate: Option<PathBuf>,
}

impl Flows {
    async fn run_all(&self, setting: &str, url: &str, served: &Served) -> Result<()> {
        let Scripts { sh, python } = &self.scripts;
        let screenshots = sh.create_dir(workspace::root().join("target/sign-in").join(setting))?;
        let rmcp = workspace::outside_binary("rmcp-client")?;
        for (name, client, folder) in [
            ("typescript1", cmd!(sh, "node node_modules/.built/sign_in.js 1"), Some(&screenshots)),
            ("typescript2", cmd!(sh, "node node_modules/.built/sign_in.js 2"), None),
            ("python", cmd!(sh, "{python} -W error sign_in.py"), None),
            ("rmcp", cmd!(sh, "{rmcp}"), None),
        ] {
            let id = format!("{name}-{setting}");
            let client = client.args([url, &id, &self.callback]);
            self.sign_in(client.into(), folder).context(id.clone())?;
            let memo = self.memos.ben.get(&format!("memos/{id}")).await;
            ensure!(memo["content"] == "Signed in", "{id} made {memo}");
            println!("{name}, {setting}: signed in and wrote to Memos {}", self.memos.version);
        }

        let port = free_address().port().to_string();
        let metadata = json!({"redirect_uris": [format!("http://127.0.0.1:{port}/callback")]});
        let registrar = Rest::new(&served.url, "/oauth");
        let (_, client) = registrar.send("POST", "register", metadata).await;
        let id = client["client_id"].as_str().context("the registration failed")?;
        let (suite, issuer) = (conformance::SUITE, url.trim_end_matches("/mcp"));
        let suite = cmd!(sh, "npx --yes {suite} authorization --url {issuer} --resource {url}");
        self.sign_in(suite.args([&format!("--client-id={id}"), "--port", &port]).into(), None)?;
        println!("The screenshots are in {}", screenshots.display());
        Ok(())
    }

    /// Runs a client to its end, and signs in as ben when it prints a URL.
    fn sign_in(&self, mut client: Command, screenshots: Option<&PathBuf>) -> Result<()> {
        if let Some(file) = &self.certificate {
            client.env("NODE_EXTRA_CA_CERTS", file).env("SSL_CERT_FILE", file);
        }
        let mut client = client.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut input = client.stdin.take();
        for line in BufReader::new(client.stdout.take().context("no stdout")?).lines() {
            let line = line?;
            let Some(mut input) = input.take_if(|_| line.starts_with("http")) else {
                println!("{line}");
                continue;
            };
            let (browser, token) = (&self.browser, &self.memos.ben.token);
            let job =
                json!({"browser": browser, "url": line, "token": token, "folder": screenshots});
            let browser = cmd!(self.scripts.sh, "node node_modules/.built/browser.js");
            let returned = browser.stdin(job.to_string()).read();
            let returned = returned.inspect_err(|_| drop(client.kill()))?;
            // A client that listens for the browser itself may have ended already.
            input.write_all(returned.as_bytes()).ok();
        }
        ensure!(client.wait()?.success(), "the client failed");
        ensure!(input.is_none(), "the client never asked to sign in");
        Ok(())
    }
}
