//! `App::main`, as a generated server calls it. This program starts itself as that server.

#![allow(clippy::unwrap_used, reason = "this is test code")]

use std::{
    env,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, ExitCode, Stdio},
};

use memos_mcp_serve::cli::App;
use memos_mcp_tools::{
    Hints, Operation, TokenCheck, ToolInfo, Tools, endpoint::Endpoint, schemars::JsonSchema,
};
use serde::{Deserialize, Serialize};

const APP: App =
    App { name: "library", version: "1", about: "", env_prefix: "LIBRARY", default_url: None };
const PUBLIC: [&str; 2] = ["--public-url", "https://library.example/mcp"];

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[schemars(crate = "memos_mcp_tools::schemars")]
struct Me {}

impl Operation for Me {
    type Output = serde_json::Value;
    const INFO: ToolInfo =
        ToolInfo { name: "me", title: "Me", description: "Me.", toolset: "me", hints: Hints::READ };
    const ENDPOINT: Endpoint = Endpoint::new("GET", "/me");
}

fn main() -> ExitCode {
    let Ok(kind) = env::var("SERVER_UNDER_TEST") else {
        without_a_token_check_it_refuses_sign_in_and_public_headers();
        with_one_its_page_links_to_the_apis_host();
        return ExitCode::SUCCESS;
    };
    APP.main(|backend| {
        let mut tools = Tools::new(backend);
        tools.operation::<Me>();
        if kind == "checking" {
            tools.provide(TokenCheck::new::<Me>(Some("/settings/tokens")));
        }
        tools
    })
}

/// Stopped when dropped.
struct Running {
    process: Child,
    first_line: String,
}

impl Running {
    /// Nothing is sent to its API.
    fn start(kind: &str, flags: &[&str]) -> Self {
        let mut process = Command::new(env::current_exe().unwrap())
            .args(["serve", "--listen", "127.0.0.1:0", "--url", "https://api.invalid/v1"])
            .args(flags)
            .env("SERVER_UNDER_TEST", kind)
            .env("LIBRARY_OAUTH_KEY", "k".repeat(32))
            .env("LIBRARY_HEADERS", r#"{"X-Access": "secret"}"#)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut first_line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut first_line).unwrap();
        Self { process, first_line }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn without_a_token_check_it_refuses_sign_in_and_public_headers() {
    for (flags, said) in [
        (&[][..], "listening on"),
        (&["--oauth"], "Sign-in needs a way to check a token"),
        (&PUBLIC, "a made-up one could use LIBRARY_HEADERS"),
    ] {
        let server = Running::start("plain", flags);
        assert!(server.first_line.contains(said), "{}", server.first_line);
    }
}

fn with_one_its_page_links_to_the_apis_host() {
    let server = Running::start("checking", &["--oauth", PUBLIC[0], PUBLIC[1]]);
    let url = server.first_line.split_once("listening on http://").unwrap().1;
    let mut stream = TcpStream::connect(url.trim().trim_end_matches("/mcp")).unwrap();
    let query = "client_id=https://chatgpt.com/oauth/client.json&response_type=code\
        &code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM&code_challenge_method=S256";
    write!(stream, "GET /mcp/oauth/authorize?{query} HTTP/1.0\r\nhost: localhost\r\n\r\n").unwrap();
    let mut page = String::new();
    stream.read_to_string(&mut page).unwrap();
    assert!(page.contains(r#"href="https://api.invalid/settings/tokens""#), "{page}");
    assert!(page.contains("<dd>https://api.invalid</dd>"), "{page}");
}
