//! `serve --oauth` as a process: its key, its log, and the documents that it fetches.

use std::{fs, process::Stdio};

use axum::{Json, Router, extract::Path, response::Redirect, routing::get};
use http::{Request, Response};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::Command,
};

use crate::{
    certificate::Certificate,
    support::{
        Client, Memos, Output, Served, assert_mentions, http_transport,
        instance::rest::http_client, listen, program,
    },
};

const FLAGS: [&str; 3] = ["--oauth", "--public-url", "https://notes.example/mcp"];
const CLAUDE_CODE: &str = "https://claude.ai/oauth/claude-code-client-metadata";
const CALLBACK: &str = "http://localhost/callback";
/// The example in RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

fn with_state(memos_url: &str, folder: &TempDir) -> Command {
    let mut command = program(memos_url, "");
    command.env("XDG_STATE_HOME", folder.path()).env("LOCALAPPDATA", folder.path());
    command
}

async fn send(url: &str, request: http::request::Builder, body: String) -> Response<String> {
    let whole = format!("{url}{}", request.uri_ref().unwrap());
    let reply = http_client().request(request.uri(whole).body(body.into()).unwrap());
    let (head, body) = reply.await.unwrap().into_parts();
    let body = body.collect().await.unwrap().to_bytes();
    Response::from_parts(head, String::from_utf8(body.into()).unwrap())
}

/// `request` is the client's own part of the query.
async fn page_for(url: &str, request: &str) -> Response<String> {
    let query = format!(
        "response_type=code&code_challenge={CHALLENGE}&code_challenge_method=S256&{request}"
    );
    send(url, Request::get(format!("/oauth/authorize?{query}")), String::new()).await
}

fn request_of(client: &str) -> String {
    format!("client_id={client}&redirect_uri={CALLBACK}")
}

async fn page(url: &str, client: &str) -> Response<String> {
    page_for(url, &request_of(client)).await
}

fn between<'a>(text: &'a str, start: &str, end: char) -> &'a str {
    let rest = text.split_once(start).unwrap_or_else(|| panic!("no {start} in {text}")).1;
    rest.split(end).next().unwrap()
}

/// `answer` is what the person fills in.
async fn approve(url: &str, request: &str, answer: &str) -> Response<String> {
    let page = page_for(url, request).await;
    let sealed = between(page.body(), r#"name="request" value=""#, '"');
    let cookie = between(page.headers()["set-cookie"].to_str().unwrap(), "", ';');
    let form = format!("request={sealed}&{answer}&decision=approve");
    send(url, Request::post("/oauth/authorize").header("cookie", cookie), form).await
}

/// The code and the access token of a sign-in.
async fn sign_in(url: &str, client: &str, token: &str) -> (String, String) {
    sign_in_with(url, &request_of(client), &format!("token={token}&access=write")).await
}

async fn sign_in_with(url: &str, request: &str, answer: &str) -> (String, String) {
    let back = approve(url, request, answer).await;
    let code = between(back.headers()["location"].to_str().unwrap(), "code=", '&');
    let form =
        format!("grant_type=authorization_code&code={code}&code_verifier={VERIFIER}&{request}");
    let reply = send(url, Request::post("/oauth/token"), form).await;
    let reply: Value = serde_json::from_str(reply.body()).unwrap();
    (code.to_owned(), reply["access_token"].as_str().unwrap().to_owned())
}

async fn is_accepted(served: &Served, token: &str) -> bool {
    let request = Request::post("/").header("authorization", format!("Bearer {token}"));
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"}).to_string();
    send(&served.url, request.header("content-type", "application/json"), ping).await.status()
        == 200
}

#[tokio::test]
async fn a_signed_in_client_works_as_its_user_and_holds_nothing_that_memos_takes() {
    let (memos, state) = (Memos::start().await, TempDir::new().unwrap());
    memos.ana.memo("anas", "private").await;
    let served = Served::start(with_state(&memos.url, &state), &FLAGS).await;
    let link = format!(r#"href="{}/setting#access-token""#, memos.url);
    assert_mentions(page(&served.url, CLAUDE_CODE).await.body(), &["to Memos", &link]);

    let (_, token) = sign_in(&served.url, CLAUDE_CODE, &memos.ben.token).await;
    let ben = served.client(&token).await;
    ben.ok("memo_create_memo", json!({"memoId": "bens", "body": {"content": "mine"}})).await;
    assert_eq!(memos.ben.content("bens").await, "mine");
    ben.refused("memo_get_memo", json!({"memo": "anas"})).await;
    assert!(!is_accepted(&served, &memos.ben.token).await);
    let direct = Output::of(program(&memos.url, &token).args(["call", "memo_list_memos"])).await;
    assert_mentions(&direct.stderr, &["401"]);

    memos.revoke(&memos.ben).await;
    let error = ben.refused("list_tags", json!({})).await;
    assert!(error.contains("Sign in again") && !error.contains("MEMOS_TOKEN"), "{error}");
    // A new process remembers no check, which spares this test the 30 seconds.
    assert!(
        !is_accepted(&Served::start(with_state(&memos.url, &state), &FLAGS).await, &token).await
    );
}

#[tokio::test]
async fn the_tags_that_a_person_hides_add_to_the_operators() {
    let (memos, state) = (Memos::start().await, TempDir::new().unwrap());
    for tag in ["diary", "health", "money", "work"] {
        memos.ana.memo(tag, &format!("tea #{tag}")).await;
    }
    let flags = [&FLAGS[..], &["--hide-tags", "diary"]].concat();
    let served = Served::start(with_state(&memos.url, &state), &flags).await;
    for (typed, total) in [("", 3), ("%23Health%EF%BC%8Cmoney", 1), ("", 3)] {
        let answer = format!("token={}&access=read&field-hide_tags={typed}", memos.ana.token);
        let (_, token) = sign_in_with(&served.url, &request_of(CLAUDE_CODE), &answer).await;
        let found = served.client(&token).await.ok("search_memos", json!({"query": "tea"})).await;
        assert_eq!(found["total"], total, "{typed}");
    }
}

/// No redirect is followed, so no client's host is contacted.
#[tokio::test]
async fn each_well_known_client_s_requests_end_in_a_memo() {
    let (memos, state) = (Memos::start().await, TempDir::new().unwrap());
    let served = Served::start(with_state(&memos.url, &state), &FLAGS).await;
    let flows = include_str!("../../memos-mcp-serve/tests/protocol/oauth/hosted.json");
    let flows = flows.replace("{url}", FLAGS[2]).replace("{origin}", "https://notes.example");
    for (number, mut flow) in
        serde_json::from_str::<Vec<Value>>(&flows).unwrap().into_iter().enumerate()
    {
        if let Some(metadata) = flow.get("registration") {
            let reply =
                send(&served.url, Request::post("/oauth/register"), metadata.to_string()).await;
            flow["id"] = serde_json::from_str::<Value>(reply.body()).unwrap()["client_id"].take();
        }
        let mut request = form_urlencoded::Serializer::new(String::new());
        for (name, key) in [("client_id", "id"), ("redirect_uri", "redirect"), ("scope", "scope")] {
            request.append_pair(name, flow[key].as_str().unwrap());
        }
        for url in flow.get("resources").unwrap_or(&json!([FLAGS[2]])).as_array().unwrap() {
            request.append_pair("resource", url.as_str().unwrap());
        }
        let answer = format!("token={}&access=write", memos.ben.token);
        let (_, token) = sign_in_with(&served.url, &request.finish(), &answer).await;
        let (id, client) = (format!("flow{number}"), served.client(&token).await);
        client
            .ok("memo_create_memo", json!({"memoId": id, "body": {"content": flow["client"]}}))
            .await;
        assert_eq!(flow["client"], memos.ben.content(&id).await);
    }
}

#[tokio::test]
async fn the_page_s_choices_decide_whether_a_memo_is_shared() {
    let (memos, state) = (Memos::start().await, TempDir::new().unwrap());
    let mut command = with_state(&memos.url, &state);
    command.env("MEMOS_RISKY", "allow");
    let served = Served::start(command, &FLAGS).await;
    assert_mentions(
        page(&served.url, CLAUDE_CODE).await.body(),
        &["never share", "ask before sharing"],
    );
    for access in ["refuse", "ask", "write"] {
        let answer = format!("token={}&access={access}", memos.ana.token);
        let (_, token) = sign_in_with(&served.url, &request_of(CLAUDE_CODE), &answer).await;
        let (client, name) = (served.client(&token).await, format!("memos/{access}"));
        client.ok("memo_create_memo", json!({"memoId": access, "body": {"content": "Mine"}})).await;
        let publish = json!({"memo": access, "body": {"visibility": "PUBLIC"}});
        let result = client.call("memo_update_memo", publish).await;
        assert_eq!(client.questions().len(), usize::from(access == "ask"), "{access}");
        assert_eq!(memos.ben.can_read(&name).await, access != "refuse", "{access}: {result:?}");
    }
}

#[tokio::test]
async fn the_page_names_memos_by_the_address_that_people_use() {
    let profile = json!({"version": "26.11.2", "instanceUrl": "https://own.example/"});
    let public = listen(Router::new().fallback(Json(profile))).await;
    let hanging = listen(Router::new().fallback(std::future::pending::<()>)).await;
    let state = TempDir::new().unwrap();
    for (url, web_url, shown) in [
        (&public, "", "https://own.example"),
        (&public, "https://web.example/notes/", "https://web.example/notes"),
        (&hanging, "", &hanging),
    ] {
        let mut command = with_state(url, &state);
        command.env("MEMOS_WEB_URL", web_url);
        let served = Served::start(command, &FLAGS).await;
        let parts =
            [format!("<dd>{shown}</dd>"), format!(r#"href="{shown}/setting#access-token""#)];
        assert_mentions(page(&served.url, CLAUDE_CODE).await.body(), &[&parts[0], &parts[1]]);
    }
}

#[tokio::test]
async fn the_kept_key_outlives_a_restart_and_opens_nothing_for_another_api() {
    let (memos, state) = (Memos::start().await, TempDir::new().unwrap());
    let first = Served::start(with_state(&memos.url, &state), &FLAGS).await;
    let (_, token) = sign_in(&first.url, CLAUDE_CODE, &memos.ana.token).await;
    drop(first);
    let second = Served::start(with_state(&format!("{}/", memos.url), &state), &FLAGS).await;
    assert!(is_accepted(&second, &token).await);
    let other_api = Memos::start().await;
    let third = Served::start(with_state(&other_api.url, &state), &FLAGS).await;
    assert!(!is_accepted(&third, &token).await);

    let file = state.path().join("memos-mcp/oauth-key");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0);
    fs::write(file, "\n").unwrap();
    let mut command = with_state(&memos.url, &state);
    let output = Output::of(command.args(["serve", "--listen", "127.0.0.1:0", "--oauth"])).await;
    assert_mentions(&output.stderr, &["oauth-key", "too short", "MEMOS_OAUTH_KEY"]);
}

#[tokio::test]
async fn replicas_share_a_given_key_store_nothing_and_log_no_secret() {
    let (memos, state) = (Memos::start().await, TempDir::new().unwrap());
    let key = "0123456789abcdef0123456789abcdef";
    let replica = || {
        let mut command = with_state(&memos.url, &state);
        command.env("MEMOS_OAUTH_KEY", key).env("MEMOS_LOG_LEVEL", "trace");
        command.env("MEMOS_OAUTH_DAYS", "7").env("MEMOS_HISTORY", "off");
        command
    };
    let mut command = replica();
    command.args(["serve", "--listen", "127.0.0.1:0"]).args(FLAGS).stderr(Stdio::piped());
    let mut first = command.spawn().unwrap();
    let (mut stderr, mut log) = (BufReader::new(first.stderr.take().unwrap()), String::new());
    stderr.read_line(&mut log).await.unwrap();
    let url = between(&log, "listening on ", '\n').to_owned();
    let (code, token) = sign_in(&url, CLAUDE_CODE, &memos.ana.token).await;
    assert!(is_accepted(&Served::start(replica(), &FLAGS).await, &token).await);
    Client::over(http_transport(&url, &token, &[])).await.ok("list_tags", json!({})).await;
    let again = approve(&url, &request_of(CLAUDE_CODE), "token=a-wrong-paste").await;
    assert!(again.headers()["location"].to_str().unwrap().starts_with("/mcp/oauth/authorize?"));
    assert_mentions(page(&url, CLAUDE_CODE).await.body(), &["at most 7 days"]);
    assert_eq!(fs::read_dir(state.path()).unwrap().count(), 0);

    first.kill().await.unwrap();
    stderr.read_to_string(&mut log).await.unwrap();
    assert_mentions(&log, &["approved a sign-in"]);
    for secret in [key, &code, &token, &memos.ana.token, VERIFIER, "a-wrong-paste"] {
        assert!(!log.contains(secret), "{log}");
    }
}

#[tokio::test]
async fn beyond_loopback_it_needs_an_https_url() {
    let (memos, state) = (Memos::start().await, TempDir::new().unwrap());
    for flags in [&["0.0.0.0:0"][..], &["127.0.0.1:0", "--public-url", "http://notes.example"]] {
        let mut command = with_state(&memos.url, &state);
        let output = Output::of(command.args(["serve", "--oauth", "--listen"]).args(flags)).await;
        assert_eq!(output.code, Some(1));
        assert_mentions(&output.stderr, &["https --public-url"]);
    }
}

#[tokio::test]
async fn a_document_is_read_from_a_listed_host_and_checked() {
    let document = async |Path(name): Path<String>, headers: http::HeaderMap| {
        let id = format!("https://{}/{name}", headers["host"].to_str().unwrap());
        let mut document =
            json!({"client_id": id, "client_name": "Editor", "redirect_uris": [CALLBACK]});
        match &*name {
            "other" => document["client_id"] = CLAUDE_CODE.into(),
            "large" => document["logo_uri"] = "x".repeat(20_000).into(),
            "nameless" => document["client_name"] = Value::Null,
            "keyed" => document["token_endpoint_auth_method"] = "private_key_jwt".into(),
            _ => {}
        }
        Json(document)
    };
    let moved = get(async || Redirect::to("/good"));
    let documents = Router::new().route("/moved", moved).route("/{name}", get(document));
    let certificate = Certificate::new();
    let host = certificate.in_front_of(&listen(documents).await).await;

    let (memos, state) = (Memos::start().await, TempDir::new().unwrap());
    let mut command = with_state(&memos.url, &state);
    command.env("SSL_CERT_FILE", certificate.file()).env("MEMOS_OAUTH_HOSTS", &host);
    let served = Served::start(command, &FLAGS).await;
    let (_, token) = sign_in(&served.url, &format!("{host}/good"), &memos.ana.token).await;
    assert!(is_accepted(&served, &token).await);
    for (name, problem) in [
        ("other", "another client"),
        ("large", "too large"),
        ("keyed", "client authentication"),
        ("nameless", "client_name"),
        ("moved", "303"),
        ("a/../good", "plain path"),
    ] {
        let page = page(&served.url, &format!("{host}/{name}")).await;
        assert_eq!(page.status(), 400);
        assert_mentions(page.body(), &[problem]);
    }
    for _ in 0..3 {
        assert_eq!(page(&served.url, &format!("{host}/good")).await.status(), 200);
    }
    assert_mentions(page(&served.url, &format!("{host}/good")).await.body(), &["too many"]);
}
