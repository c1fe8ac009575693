//! Starts a real Memos with empty data and two users.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

use super::process::{Process, free_address};
use super::rest::Rest;

const PASSWORD: &str = "scratch-password-1";

/// `MEMOS_BIN`, or else `memos` on the PATH.
pub fn binary() -> PathBuf {
    std::env::var_os("MEMOS_BIN").unwrap_or_else(|| "memos".into()).into()
}

/// Stopped, and its data removed, when dropped.
pub struct RealMemos {
    pub url: String,
    /// What its profile reports.
    pub version: String,
    /// An administrator.
    pub ana: Rest,
    pub ben: Rest,
    process: Process,
    data: TempDir,
}

impl RealMemos {
    pub async fn start(binary: &Path) -> Self {
        Self::start_with(binary, false).await
    }

    /// A `private` one refuses anonymous reads, from 0.30 on.
    pub async fn start_with(binary: &Path, private: bool) -> Self {
        let data = TempDir::with_prefix("memos-").expect("a temporary folder");
        let (process, url) = listen(binary, data.path(), private).await;
        let (_, profile) =
            Rest::new(&url, "/api").send("GET", "instance/profile", json!(null)).await;
        let anonymous =
            Rest::new(&url, if profile["version"].is_string() { "/api" } else { "/api/v1" });
        let version = anonymous.get("instance/profile").await["version"]
            .as_str()
            .expect("a version")
            .to_owned();
        let ana = add_user(&anonymous, "ana").await;
        let ben = add_user(&ana, "ben").await;
        Self { url, version, ana, ben, process, data }
    }

    pub fn pid(&self) -> u32 {
        self.process.0.id()
    }
}

/// Memos cannot pick its own port, and another process may take ours first, hence the tries.
async fn listen(binary: &Path, data: &Path, private: bool) -> (Process, String) {
    let log_path = data.join("log");
    let log = || fs::read_to_string(&log_path).unwrap_or_default();
    let database = new_database();
    for _ in 0..3 {
        let address = free_address();
        let url = format!("http://{address}");
        let output = File::create(&log_path).expect("a log file");
        let mut command = Command::new(binary);
        command
            .args(["--addr", "127.0.0.1", "--port", &address.port().to_string(), "--data"])
            .arg(data);
        command.args(["--instance-url", &url].iter().filter(|_| !private));
        command.args(&database);
        command.stderr(output.try_clone().expect("a log file")).stdout(output);
        let spawned = command.spawn().unwrap_or_else(|error| {
            panic!("cannot run {}: {error}; set MEMOS_BIN", binary.display())
        });
        let mut process = Process(spawned);
        for _ in 0..1500 {
            if log().contains("started successfully") {
                return (process, url);
            }
            if !matches!(process.0.try_wait(), Ok(None)) {
                break;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
    panic!("{} did not start:\n{}", binary.display(), log())
}

/// Memos' flags for a new, empty database on the server in `MEMOS_TEST_DATABASE`. With no such
/// server there are none, and Memos uses SQLite.
fn new_database() -> Vec<String> {
    let Ok(server) = std::env::var("MEMOS_TEST_DATABASE") else { return Vec::new() };
    let name = format!("memos_{}", fastrand::u64(..));
    let parts = server.split_once("://").and_then(|(driver, rest)| {
        let (user, address) = rest.split_once('@')?;
        Some((driver, user, address.split_once(':')?))
    });
    let (driver, user, (host, port)) =
        parts.expect("MEMOS_TEST_DATABASE is DRIVER://USER@HOST:PORT");
    // MariaDB's usual collation takes all emoji for one, and Memos then refuses a second reaction.
    let collation = if driver == "postgres" { "" } else { "COLLATE utf8mb4_unicode_520_ci" };
    let create = format!("CREATE DATABASE {name} {collation}");
    let (client, flags, dsn) = match driver {
        "postgres" => (
            "psql",
            ["-U", user, "-h", host, "-p", port, "-c", &create],
            format!("{server}/{name}?sslmode=disable"),
        ),
        _ => (
            "mysql",
            ["-u", user, "-h", host, "-P", port, "-e", &create],
            format!("{user}@tcp({host}:{port})/{name}"),
        ),
    };
    let created = Command::new(client).args(flags).output().expect("the database's client");
    assert!(created.status.success(), "{}", String::from_utf8_lossy(&created.stderr));
    ["--driver", driver, "--dsn", &dsn].map(str::to_owned).into()
}

/// The first user, who needs no `creator`, becomes the administrator.
async fn add_user(creator: &Rest, username: &str) -> Rest {
    creator.post("users", json!({"username": username, "password": PASSWORD})).await;
    token_for(creator, username).await
}

async fn token_for(anyone: &Rest, username: &str) -> Rest {
    let (session, tokens) = sign_in(anyone, username).await;
    let made = session.post(&tokens, json!({"description": "scratch"})).await;
    anyone.with_token(made["token"].as_str().expect("a personal access token"))
}

/// The same user with another token.
pub async fn new_token(user: &Rest) -> Rest {
    let me = user.get("auth/me").await;
    token_for(user, me["user"]["username"].as_str().expect("a username")).await
}

/// A session, and the path of its user's tokens.
async fn sign_in(anyone: &Rest, username: &str) -> (Rest, String) {
    let credentials = json!({"passwordCredentials": {"username": username, "password": PASSWORD}});
    let reply = anyone.with_token("").post("auth/signin", credentials).await;
    let session = anyone.with_token(reply["accessToken"].as_str().expect("an access token"));
    (session, format!("users/{username}/personalAccessTokens"))
}

/// Deletes a user's token, and returns once Memos refuses it.
pub async fn revoke(user: &Rest) {
    let me = user.get("auth/me").await;
    let (session, tokens) =
        sign_in(user, me["user"]["username"].as_str().expect("a username")).await;
    let listed = session.get(&tokens).await;
    session.delete(listed["personalAccessTokens"][0]["name"].as_str().expect("a token")).await;
    assert_eq!(user.send("GET", "auth/me", json!(null)).await.0, 401);
}
