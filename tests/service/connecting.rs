//! Reaching Memos behind an access proxy, and through a forward proxy.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    extract::Request,
    middleware::{Next, from_fn},
    response::{Html, IntoResponse, Redirect, Response},
};
use http::StatusCode;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    process::Command,
};

use crate::certificate::Certificate;
use crate::support::{
    Memos, Output, Release, Served, assert_mentions, listen,
    notes_server::{ANA_TOKEN, NotesServer},
    program,
};

const SECRET: &str = "the-access-secret";
const HEADERS: &str = r#"{"CF-Access-Client-Secret": "the-access-secret"}"#;
const LIST: [&str; 2] = ["call", "memo_list_memos"];

/// A Memos that gives `refusal` to every request without the secret.
async fn behind_access_proxy(refusal: fn() -> Response) -> String {
    let gate = from_fn(move |request: Request, next: Next| async move {
        match request.headers().get("cf-access-client-secret") {
            Some(secret) if secret == SECRET => next.run(request).await,
            _ => refusal(),
        }
    });
    listen(NotesServer::new(Release::V0_30).router().layer(gate)).await
}

fn sign_in_page() -> Response {
    Redirect::to("https://team.example/cdn-cgi/access/login/memos?kid=1").into_response()
}

async fn failure(command: &mut Command) -> String {
    let output = Output::of(command).await;
    assert_eq!(output.code, Some(1), "{output:?}");
    assert!(!output.all().contains(SECRET), "{output:?}");
    output.stderr
}

async fn succeeds(command: &mut Command) {
    let output = Output::of(command).await;
    assert_eq!(output.code, Some(0), "{output:?}");
}

#[tokio::test]
async fn an_access_proxy_is_named_in_errors_and_passed_with_headers() {
    let refusals: [fn() -> Response; 4] = [
        sign_in_page,
        || (StatusCode::FORBIDDEN, Html("<html>Forbidden</html>")).into_response(),
        || (StatusCode::UNAUTHORIZED, Html("<html>Sign in</html>")).into_response(),
        || (StatusCode::FORBIDDEN, [("cf-access-domain", "memos")], "{}").into_response(),
    ];
    for refusal in refusals {
        let url = behind_access_proxy(refusal).await;
        for arguments in [&LIST[..], &["doctor"]] {
            let error = failure(program(&url, ANA_TOKEN).args(arguments)).await;
            assert_mentions(&error, &["access proxy", "MEMOS_HEADERS"]);
            assert!(!error.contains("use that address") && !error.contains("expired"), "{error}");
            succeeds(program(&url, ANA_TOKEN).args(arguments).env("MEMOS_HEADERS", HEADERS)).await;
        }
        let wrong = ("MEMOS_HEADERS", r#"'{"CF-Access-Client-Secret": "old"}'"#);
        let error = failure(program(&url, ANA_TOKEN).args(LIST).envs([wrong])).await;
        assert_mentions(&error, &["Check the names and values in MEMOS_HEADERS"]);
    }
}

#[tokio::test]
async fn serve_lends_the_headers_only_to_callers_with_a_token() {
    let mut command = program(&behind_access_proxy(sign_in_page).await, "");
    command.env("MEMOS_HEADERS", HEADERS);
    let served = Served::start(command, &[]).await;
    served.client(ANA_TOKEN).await.ok("memo_list_memos", json!({})).await;
    let error = served.client("").await.refused("memo_list_memos", json!({})).await;
    assert_mentions(&error, &["Send a token"]);
}

#[tokio::test]
async fn a_header_value_reaches_no_error() {
    let quote = async || (StatusCode::BAD_REQUEST, Json(json!({"message": HEADERS})));
    let url = listen(Router::new().fallback(quote)).await;
    for (headers, advice) in [
        (HEADERS, "[secret]"),
        ("CF-Access-Client-Secret: the-access-secret", "MEMOS_HEADERS: Give one JSON object"),
        (r#""the-access-secret""#, "one JSON object"),
        (r#"{"Name: the-access-secret": ""}"#, "name"),
        (r#"{"Name": "the-access-secret\nOther: 1"}"#, "line break"),
        (r#"{"AUTHORIZATION": "Bearer the-access-secret"}"#, "`authorization` cannot be set"),
        (r#"{"Name": "the-access-secret", "name": "b"}"#, "twice"),
    ] {
        let mut command = program(&url, ANA_TOKEN);
        command.args(LIST).args(["--log-level", "trace"]).env("MEMOS_HEADERS", headers);
        assert_mentions(&failure(&mut command).await, &[advice]);
    }
}

/// A forward proxy that takes `ana:p@ss`, and sends everything to `target`. Returns its address,
/// and the first request of each connection.
async fn http_proxy(target: &str) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, heads) = (listener.local_addr().unwrap(), Arc::new(Mutex::new(Vec::new())));
    let (target, seen) = (target.split_once("://").unwrap().1.to_owned(), Arc::clone(&heads));
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                head.push(client.read_u8().await.unwrap().into());
            }
            seen.lock().unwrap().push(head.clone());
            if !head.contains("Basic YW5hOnBAc3M=") {
                client.write_all(b"HTTP/1.1 407 No\r\ncontent-length: 0\r\n\r\n").await.unwrap();
                continue;
            }
            let mut server = TcpStream::connect(&target).await.unwrap();
            if head.starts_with("CONNECT") {
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            } else {
                server.write_all(head.as_bytes()).await.unwrap();
            }
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut server).await });
        }
    });
    (address.to_string(), heads)
}

#[tokio::test]
async fn an_http_proxy_forwards_plain_requests_and_tunnels_tls() {
    let memos = Memos::start().await;
    let certificate = Certificate::new();
    for url in [memos.url.clone(), certificate.in_front_of(&memos.url).await] {
        let (proxy, heads) = http_proxy(&url).await;
        let through = |login: &str| {
            let mut command = program(&url, &memos.ana.token);
            command.args(LIST).env("SSL_CERT_FILE", certificate.file());
            command.arg(format!("--proxy=http://{login}@{proxy}"));
            command
        };
        succeeds(&mut through("ana:p%40ss")).await;
        let head = heads.lock().unwrap()[0].clone();
        match url.strip_prefix("https://") {
            Some(host) => {
                assert!(head.starts_with(&format!("CONNECT {host} ")), "{head}");
                assert!(!head.contains(&memos.ana.token));
            }
            None => assert!(head.starts_with(&format!("GET {url}/api/")), "{head}"),
        }
        let error = failure(&mut through(&format!("ana:{SECRET}"))).await;
        assert_mentions(&error, &["Check --proxy", "password"]);
    }
    let refusing = Router::new().fallback((StatusCode::UNAUTHORIZED, Html("<html>No</html>")));
    let error =
        failure(memos.program().args(LIST).args(["--proxy", &listen(refusing).await])).await;
    assert_mentions(&error, &["Check --proxy"]);
    let unknown = format!("ftp://ana:{SECRET}@localhost");
    let error = failure(memos.program().args(LIST).env("MEMOS_PROXY", unknown)).await;
    assert_mentions(&error, &["http://HOST:PORT"]);
}

#[tokio::test]
async fn no_proxy_variable_is_read() {
    let memos = Memos::start().await;
    let certificate = Certificate::new();
    for url in [memos.url.clone(), certificate.in_front_of(&memos.url).await] {
        let (proxy, heads) = http_proxy(&url).await;
        let proxy = format!("http://ana:p%40ss@{proxy}");
        let mut command = program(&url, &memos.ana.token);
        command.args(LIST).env("SSL_CERT_FILE", certificate.file());
        for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
            command.env(name, &proxy).env(name.to_lowercase(), &proxy);
        }
        succeeds(command.env("NO_PROXY", "").env("no_proxy", "")).await;
        assert_eq!(*heads.lock().unwrap(), [""; 0]);

        succeeds(command.env("NO_PROXY", "*").env("no_proxy", "*").args(["--proxy", &proxy])).await;
        assert!(!heads.lock().unwrap().is_empty());
    }
}

#[tokio::test]
async fn a_socks_proxy_is_given_the_hosts_name() {
    let memos = Memos::start().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let proxy = format!("socks5://{}", listener.local_addr().unwrap());
    let target = memos.url.trim_start_matches("http://").to_owned();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            client.read_exact(&mut [0; 3]).await.unwrap();
            client.write_all(&[5, 0]).await.unwrap();
            let mut request = [0; 20];
            client.read_exact(&mut request).await.unwrap();
            assert_eq!(&request[3..], b"\x03\x0dmemos.invalid\x00\x50");
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await.unwrap();
            let mut server = TcpStream::connect(&target).await.unwrap();
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut server).await });
        }
    });
    let mut command = program("http://memos.invalid", &memos.ana.token);
    succeeds(command.args(LIST).args(["--proxy", &proxy])).await;
}
