//! A Gitea of its own on loopback, with an admin and a guest.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    instance::{
        process::{Process, free_address},
        rest::Rest,
    },
    served,
};

pub const OWNER: &str = "ana";

/// Stopped when dropped.
pub struct Gitea {
    /// With the admin's token.
    pub rest: Rest,
    pub guest_token: String,
    _process: Process,
    folder: TempDir,
}

impl Gitea {
    pub fn start(binary: &Path) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let address = free_address();
        fs::write(folder.path().join("app.ini"), settings(address.port()))?;
        let gitea = |arguments: &str| -> Result<Command> {
            let paths = std::env::var_os("PATH").unwrap_or_default();
            let paths = binary
                .parent()
                .map(Path::to_owned)
                .into_iter()
                .chain(std::env::split_paths(&paths));
            let mut command = Command::new(binary);
            command.env("PATH", std::env::join_paths(paths)?).env("GITEA_WORK_DIR", folder.path());
            command.arg("--config").arg(folder.path().join("app.ini")).args(arguments.split(' '));
            Ok(command)
        };
        let output = |arguments: &str| -> Result<String> {
            let output = gitea(arguments)?.output().with_context(|| {
                format!("cannot run {}: install Gitea, and name it in GITEA_BIN", binary.display())
            })?;
            ensure!(output.status.success(), "gitea failed: {output:?}");
            Ok(String::from_utf8(output.stdout)?)
        };
        output("migrate")?;
        let add_user = |name: &str, is_admin: bool| -> Result<String> {
            output(&format!(
                "admin user create --admin={is_admin} --username {name} \
                 --email {name}@example.invalid --random-password --must-change-password=false"
            ))?;
            let token = output(&format!(
                "admin user generate-access-token --username {name} --scopes all --raw"
            ))?;
            Ok(token.split_whitespace().last().context("no token")?.to_owned())
        };
        let (token, guest_token) = (add_user(OWNER, true)?, add_user("ben", false)?);

        let log = folder.path().join("log");
        let file = File::create(&log)?;
        let process =
            served::listening(gitea("web")?.stdout(file.try_clone()?).stderr(file), address);
        let _process = process.with_context(|| fs::read_to_string(&log).unwrap_or_default())?;
        let rest = Rest::new(&format!("http://{address}"), "/api/v1").with_token(&token);
        Ok(Self { rest, guest_token, _process, folder })
    }

    /// The file that holds the document which this Gitea serves.
    pub async fn save_document(&self) -> Result<PathBuf> {
        let path = self.folder.path().join("gitea.json");
        fs::write(&path, self.bytes("/swagger.v1.json").await?)?;
        Ok(path)
    }

    /// The body of a successful GET.
    pub async fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        let reply = self.rest.raw("GET", path, &Value::Null).await;
        ensure!(reply.status().is_success(), "GET {path}: {}", reply.status());
        Ok(reply.into_body().into())
    }

    /// A POST that must make something.
    pub async fn create(&self, path: &str, body: Value) -> Result<Value> {
        let (status, reply) = self.rest.send("POST", path, body).await;
        ensure!(status == 201, "POST {path}: {status} {reply}");
        Ok(reply)
    }

    /// Makes a repository with one commit on `main`, and returns its path in the API.
    pub async fn repository(&self, name: &str) -> Result<String> {
        self.create(
            "user/repos",
            json!({"name": name, "auto_init": true, "default_branch": "main"}),
        )
        .await?;
        Ok(format!("repos/{OWNER}/{name}"))
    }

    /// Waits for the check that Gitea runs on a new pull request.
    pub async fn wait_until_mergeable(&self, pull: &str) -> Result<()> {
        for _ in 0..300 {
            if self.rest.get(pull).await["mergeable"] == true {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        bail!("{pull} never became mergeable")
    }

    /// The method of each request to a repository so far.
    pub async fn requests(&self) -> Result<Vec<String>> {
        // Gitea logs a request after it has replied, so this waits for the line of a later one.
        let mark = format!("version?mark={}", fastrand::u64(..));
        tokio::time::sleep(Duration::from_millis(100)).await;
        self.rest.get(&mark).await;
        for _ in 0..100 {
            if let Some((log, _)) = self.log()?.split_once(&mark) {
                let lines = log.lines().filter_map(|line| line.split_once("router: completed "));
                let methods = lines.filter_map(|(_, line)| line.split_once(" /api/v1/repos/"));
                return Ok(methods.map(|(method, _)| method.to_owned()).collect());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        bail!("Gitea does not log its requests")
    }

    fn log(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.folder.path().join("log"))?).into_owned())
    }

    pub fn check_log(&self) -> Result<()> {
        let log = self.log()?;
        ensure!(log.contains("page=2"), "the log has no queries, so it could show no token");
        ensure!(!log.contains(&self.rest.token), "the token is in Gitea's log");
        Ok(())
    }
}

fn settings(port: u16) -> String {
    // CI runs as root, which Gitea allows only when it is told to.
    format!(
        "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"
    )
}
